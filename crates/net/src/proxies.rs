//! Chooses the proxy for a URL: the one that the user named, or those of the environment's variables.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use hyper_util::client::proxy::matcher::Matcher;
use url::Url;

use crate::InvalidSetting;
use crate::proxy::Proxy;

#[derive(Clone)]
pub struct Proxies {
    http: Option<Route>,
    https: Option<Route>,
    /// The value of `NO_PROXY`, and a matcher that intercepts every other host.
    no_proxy: Option<(String, Arc<Matcher>)>,
}

#[derive(Clone, Debug)]
pub(crate) struct Route {
    pub proxy: Proxy,
    /// The environment variable that names it, if one does.
    pub variable: Option<&'static str>,
}

/// It never repeats the value, which may hold a password.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{}{problem}", variable.map(|name| format!("in {name}, ")).unwrap_or_default())]
pub struct InvalidProxy {
    variable: Option<&'static str>,
    problem: InvalidSetting,
}

impl FromStr for Proxies {
    type Err = InvalidProxy;

    /// Takes a proxy's URL, or `env`.
    fn from_str(text: &str) -> Result<Self, InvalidProxy> {
        if text.eq_ignore_ascii_case("env") {
            return Self::of_environment();
        }
        let route = Some(Route::parse(text, None)?);
        Ok(Self { http: route.clone(), https: route, no_proxy: None })
    }
}

impl Route {
    fn parse(text: &str, variable: Option<&'static str>) -> Result<Self, InvalidProxy> {
        let proxy = text.trim().parse().map_err(|problem| InvalidProxy { variable, problem })?;
        Ok(Self { proxy, variable })
    }
}

impl Proxies {
    pub(crate) fn of_environment() -> Result<Self, InvalidProxy> {
        Self::of_variables(|name| std::env::var(name).ok())
    }

    /// A name in lower case wins, as in curl.
    fn of_variables(read: impl Fn(&str) -> Option<String>) -> Result<Self, InvalidProxy> {
        let first = |names: &[&'static str]| {
            names
                .iter()
                .find_map(|&name| Some((name, read(name).filter(|it| !it.trim().is_empty())?)))
        };
        let route = |names: [&'static str; 2]| {
            let found = first(&names).or_else(|| first(&["all_proxy", "ALL_PROXY"]));
            found.map(|(name, text)| Route::parse(&text, Some(name))).transpose()
        };
        // Under CGI, a client's `Proxy` header would set HTTP_PROXY.
        let upper_http = if read("REQUEST_METHOD").is_some() { "http_proxy" } else { "HTTP_PROXY" };
        let no_proxy = first(&["no_proxy", "NO_PROXY"]).map(|(_, hosts)| {
            let list = hosts.to_lowercase().replace("*.", ".").replace([' ', '[', ']'], ",");
            let matcher = Matcher::builder().all("http://proxy").no(list).build();
            (hosts, Arc::new(matcher))
        });
        let https = route(["https_proxy", "HTTPS_PROXY"])?;
        Ok(Self { http: route(["http_proxy", upper_http])?, https, no_proxy })
    }

    pub(crate) fn route_for(&self, url: &Url) -> Option<&Route> {
        let route = if url.scheme() == "https" { &self.https } else { &self.http };
        let Some((hosts, matcher)) = &self.no_proxy else { return route.as_ref() };
        let uri = url.origin().ascii_serialization().parse().ok()?;
        // The matcher knows no ports, and its `*` leaves out addresses.
        let with_port = format!("{}:{}", url.host_str()?, url.port_or_known_default()?);
        let is_listed =
            hosts.split([',', ' ']).any(|it| it == "*" || it.eq_ignore_ascii_case(&with_port));
        route.as_ref().filter(|_| !is_listed && matcher.intercept(&uri).is_some())
    }

    /// Says why the environment's variables give `url` no proxy, or returns `None` if it has one.
    pub(crate) fn why_direct(&self, url: &Url) -> Option<&'static str> {
        self.route_for(url).is_none().then(|| match (url.scheme(), &self.https, &self.http) {
            ("https", None, _) => "neither HTTPS_PROXY nor ALL_PROXY is set",
            ("http", _, None) => "neither HTTP_PROXY nor ALL_PROXY is set",
            _ => "NO_PROXY lists the host",
        })
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = &Proxy> {
        [&self.https, &self.http].into_iter().flatten().map(|route| &route.proxy)
    }
}

/// Says which requests go where, without any password.
impl fmt::Debug for Proxies {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let no_proxy = self.no_proxy.as_ref().map(|(hosts, _)| hosts);
        write!(f, "{:?} {:?} {no_proxy:?}", self.http, self.https)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn proxy_for(variables: &str, url: &str) -> Option<String> {
        let read = |name: &str| {
            let mut pairs = variables.split(';').filter_map(|pair| pair.split_once('='));
            pairs.find(|(it, _)| *it == name).map(|(_, value)| value.to_owned())
        };
        let proxies = Proxies::of_variables(read).unwrap();
        proxies.route_for(&url.parse().unwrap()).map(|route| format!("{:?}", route.proxy))
    }

    #[test]
    fn each_scheme_has_its_variables() {
        for (variables, url, expected) in [
            ("HTTPS_PROXY=a.test:1;HTTP_PROXY=b.test:2", "https://s.test", Some("a.test:1")),
            ("HTTPS_PROXY=a.test:1;HTTP_PROXY=b.test:2", "http://s.test", Some("b.test:2")),
            ("HTTPS_PROXY=a.test:1;https_proxy=b.test:2", "https://s.test", Some("b.test:2")),
            ("https_proxy=;ALL_PROXY=socks5://c.test", "https://s.test", Some("c.test:1080")),
            ("HTTPS_PROXY=a.test:1", "http://s.test", None),
            ("HTTP_PROXY=a.test:1;REQUEST_METHOD=GET", "http://s.test", None),
        ] {
            assert_eq!(proxy_for(variables, url).as_deref(), expected, "{variables} {url}");
        }
    }

    #[test]
    fn no_proxy_takes_domains_addresses_ranges_and_ports() {
        let list = "A.test, .b.test,*.c.test d.test:8443,192.0.2.0/24,[::1]";
        let is_direct = |list: &str, host: &str| {
            proxy_for(&format!("ALL_PROXY=p.test;NO_PROXY={list}"), &format!("https://{host}"))
                .is_none()
        };
        for host in
            ["a.test", "www.a.test", "b.test", "x.c.test", "d.test:8443", "192.0.2.7", "[::1]"]
        {
            assert!(is_direct(list, host), "{host}");
        }
        for host in ["aa.test", "d.test", "192.0.3.7"] {
            assert!(!is_direct(list, host) && is_direct("*", host), "{host}");
        }
    }

    #[test]
    fn a_bad_variable_is_named_and_not_shown() {
        let read = |name: &str| (name == "HTTPS_PROXY").then(|| "ftp://u:secret@p.test".to_owned());
        let error = Proxies::of_variables(read).unwrap_err().to_string();
        assert!(
            error.starts_with("in HTTPS_PROXY, expected") && !error.contains("secret"),
            "{error}"
        );
    }
}
