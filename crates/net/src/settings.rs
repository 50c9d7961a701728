//! The settings behind the network flags, and the parsers of their values.

use std::fmt;
use std::net::{IpAddr, SocketAddr};
use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

use ipnet::IpNet;
use url::{Host, Origin, Url};

use crate::proxy::Proxy;
use crate::{InvalidSetting, OriginHeaders, Proxies, Signer};

#[derive(Clone, Debug)]
pub struct Settings {
    /// If this is not empty, the system's resolvers are not used.
    pub resolvers: Vec<SocketAddr>,
    /// PEM files of roots to trust beside the usual ones.
    pub cacerts: Vec<PathBuf>,
    pub connect_to: Vec<ConnectTo>,
    pub allow_nets: Vec<IpNet>,
    /// The origin that the user named as the target. The SSRF guard lets it through.
    pub exempt: Option<Origin>,
    /// The time limit for one whole request, with every hop and the body.
    pub timeout: Duration,
    pub retries: u32,
    pub user_agent: String,
    pub headers: OriginHeaders,
    pub proxy: Option<Proxies>,
    /// Whether a proxy is given each host's name, in place of an address that the guard has checked.
    pub proxy_dns: bool,
    /// Signs each hop.
    pub signer: Option<Signer>,
    /// How many names may be looked up at once.
    pub max_lookups: usize,
    /// Whether to fetch missing intermediate certificates, as browsers do and crawlers do not.
    pub completes_chains: bool,
    /// An external program that makes each request, with its own headers.
    pub program: Option<Program>,
}

/// curl, or a program that takes its flags.
#[derive(Clone, Debug)]
pub struct Program {
    pub path: PathBuf,
    /// This replaces the program's own User-Agent.
    pub user_agent: Option<String>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            resolvers: Vec::new(),
            cacerts: Vec::new(),
            connect_to: Vec::new(),
            allow_nets: Vec::new(),
            exempt: None,
            timeout: Duration::from_secs(15),
            retries: 1,
            user_agent: concat!("gatepost/", env!("CARGO_PKG_VERSION")).to_owned(),
            headers: OriginHeaders::default(),
            proxy: None,
            proxy_dns: false,
            signer: None,
            max_lookups: 64,
            completes_chains: false,
            program: None,
        }
    }
}

impl Settings {
    /// Describes the settings that decide which server a URL reaches, and with what rights. Two
    /// clients may share cached responses only if their partitions are equal. Otherwise a response
    /// from a private address could reach a client whose SSRF guard forbids that address.
    pub fn cache_partition(&self) -> String {
        let Self { resolvers, cacerts, allow_nets, exempt, proxy, .. } = self;
        let proxy = proxy.as_ref().map(|proxies| (proxies, self.leaves_names_to_a_proxy()));
        let routes = Vec::from_iter(self.connect_to.iter().map(ToString::to_string));
        let signer = self.signer.as_ref().map(|signer| &signer.agent);
        format!(
            "{allow_nets:?} {exempt:?} {routes:?} {resolvers:?} {proxy:?} {cacerts:?} {signer:?}"
        )
    }

    /// Whether some proxy resolves names, so that the guard and a census see no address for them.
    pub fn leaves_names_to_a_proxy(&self) -> bool {
        self.proxy.iter().flat_map(Proxies::all).any(|proxy| self.gives_names_to(proxy))
    }

    pub(crate) fn gives_names_to(&self, proxy: &Proxy) -> bool {
        self.proxy_dns || proxy.wants_names
    }

    pub(crate) fn proxy_for(&self, url: &Url) -> Option<&Proxy> {
        Some(&self.proxy.as_ref()?.route_for(url)?.proxy)
    }

    /// Whether `host`, at which `url` is reached, goes to a proxy by name. An address never does,
    /// and neither does a name for this machine, so the guard still covers those.
    pub(crate) fn is_resolved_by_proxy(&self, url: &Url, host: &Host) -> bool {
        matches!(host, Host::Domain(name) if !is_localhost(name))
            && self.proxy_for(url).is_some_and(|proxy| self.gives_names_to(proxy))
    }
}

pub(crate) fn is_localhost(name: &str) -> bool {
    let name = name.trim_end_matches('.');
    name == "localhost" || name.ends_with(".localhost")
}

pub const MAX_RETRIES: u32 = 10;

pub fn parse_resolver(text: &str) -> Result<SocketAddr, InvalidSetting> {
    let on_port_53 = |_| text.parse().map(|address| SocketAddr::new(address, 53));
    let invalid = InvalidSetting("an IP address and port, like 127.0.0.1:53");
    text.parse().or_else(on_port_53).map_err(|_| invalid)
}

pub fn parse_network(text: &str) -> Result<IpNet, InvalidSetting> {
    let single_address = |_| text.parse::<IpAddr>().map(IpNet::from);
    let invalid = InvalidSetting("a range like 127.0.0.0/8, or one address");
    text.parse().or_else(single_address).map_err(|_| invalid)
}

pub fn parse_timeout(text: &str) -> Result<Duration, InvalidSetting> {
    let seconds = text.parse().ok().filter(|seconds| (0.001..=86_400.0).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or(InvalidSetting("seconds, above 0 and at most 86400"))
}

pub fn parse_user_agent(text: &str) -> Result<String, InvalidSetting> {
    let is_valid = !text.trim().is_empty() && !text.contains(char::is_control);
    let invalid = InvalidSetting("one line of text, like MyBot/1.0");
    is_valid.then(|| text.trim().to_owned()).ok_or(invalid)
}

/// A rule like curl's `--connect-to`. An empty part matches anything in `from`, and changes nothing in `to`.
#[derive(Clone, Debug, Eq, PartialEq)]
pub struct ConnectTo {
    from: (Option<Host>, Option<u16>),
    to: (Option<Host>, Option<u16>),
}

impl ConnectTo {
    pub(crate) fn apply(&self, host: &Host, port: u16) -> Option<(Host, u16)> {
        let Self { from: (from_host, from_port), to: (to_host, to_port) } = self;
        let matches =
            from_host.as_ref().unwrap_or(host) == host && from_port.unwrap_or(port) == port;
        matches.then(|| (to_host.as_ref().unwrap_or(host).clone(), to_port.unwrap_or(port)))
    }
}

impl fmt::Display for ConnectTo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [from, to] = [&self.from, &self.to].map(|(host, port)| {
            let parts = [host.as_ref().map(Host::to_string), port.map(|port| port.to_string())];
            parts.map(Option::unwrap_or_default).join(":")
        });
        write!(f, "{from}:{to}")
    }
}

impl FromStr for ConnectTo {
    type Err = InvalidSetting;

    fn from_str(text: &str) -> Result<Self, InvalidSetting> {
        let invalid = InvalidSetting("HOST:PORT:HOST2:PORT2, like site.test:443:127.0.0.1:8443");
        let mut in_brackets = false;
        let is_separator = |c: char| {
            in_brackets = c == '[' || (in_brackets && c != ']');
            c == ':' && !in_brackets
        };
        let parts = Vec::from_iter(text.split(is_separator));
        let [from_host, from_port, to_host, to_port] = parts[..] else { return Err(invalid) };
        let endpoint = |host: &str, port: &str| {
            let host = (!host.is_empty()).then(|| Host::parse(host)).transpose().ok()?;
            Some((host, (!port.is_empty()).then(|| port.parse()).transpose().ok()?))
        };
        let from = endpoint(from_host, from_port).ok_or(invalid)?;
        Ok(Self { from, to: endpoint(to_host, to_port).ok_or(invalid)? })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn connect_to_matches_and_keeps_as_curl_does() {
        let apply = |rule: &str| {
            let routed =
                rule.parse::<ConnectTo>().unwrap().apply(&Host::parse("a.test").unwrap(), 443);
            routed.map(|(host, port)| format!("{host}:{port}"))
        };
        assert_eq!(apply("A.test:443:[::1]:8443").as_deref(), Some("[::1]:8443"));
        assert_eq!(apply("::b.test:").as_deref(), Some("b.test:443"));
        assert_eq!(apply(":443::1").as_deref(), Some("a.test:1"));
        assert_eq!([apply("b.test:::1"), apply(":80::1")], [None, None]);
        assert!(
            ["a:1:b", "a:x:b:1", "a:1:b:1:2", "a b:1::"]
                .iter()
                .all(|rule| rule.parse::<ConnectTo>().is_err())
        );
    }

    #[test]
    fn values_that_make_no_sense_are_refused() {
        assert!(
            ["0", "-1", "NaN", "inf", "1e30", "5s"].iter().all(|text| parse_timeout(text).is_err())
        );
        assert_eq!(parse_timeout("0.5"), Ok(Duration::from_millis(500)));
        assert!(parse_user_agent("a\r\nX-Injected: 1").is_err());
        assert_eq!(parse_resolver("::1").unwrap().port(), 53);
        assert_eq!(parse_network("127.0.0.2").unwrap().prefix_len(), 32);
    }
}
