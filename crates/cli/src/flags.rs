//! Flags that several commands share.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use gatepost_files::Input;
use gatepost_net::{
    ConnectTo, KeyError, MAX_RETRIES, Proxies, Settings, SignatureForm, Signer, SigningKey,
    parse_network, parse_resolver, parse_signature_agent, parse_timeout, parse_user_agent,
};
use ipnet::IpNet;
use strum::VariantNames;

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
pub(crate) enum Format {
    #[default]
    Text,
    Json,
}

/// Makes a parser for another crate's enum, which lists its values in help and errors.
pub(crate) fn one_of<T>(
    words: impl IntoIterator<Item: Into<PossibleValue>>,
) -> impl TypedValueParser<Value = T>
where
    T: FromStr<Err: std::error::Error + Send + Sync + 'static> + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(words).try_map(|word| word.to_lowercase().parse())
}

/// A parser for a number from 1 to `most`.
pub(crate) fn count<T: FromStr>(most: usize) -> impl Fn(&str) -> Result<T, String> + Clone {
    move |text| {
        let is_within = text.parse().is_ok_and(|number: usize| number <= most);
        let number = text.parse().ok().filter(|_| is_within);
        number.ok_or_else(|| format!("expected a number from 1 to {most}"))
    }
}

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Network")]
pub(crate) struct NetworkFlags {
    /// Use this DNS resolver instead of the system's; repeatable
    #[arg(long, value_name = "ADDR:PORT", value_parser = parse_resolver)]
    dns: Vec<SocketAddr>,
    /// Also trust the root certificates in this PEM file; repeatable
    #[arg(long, value_name = "FILE")]
    cacert: Vec<PathBuf>,
    /// Connect to HOST2:PORT2 in place of HOST:PORT, as curl does; an empty part matches anything or stays unchanged; repeatable
    #[arg(long, value_name = "HOST:PORT:HOST2:PORT2")]
    connect_to: Vec<ConnectTo>,
    /// Permit requests to this range of non-public addresses; repeatable
    #[arg(long, value_name = "CIDR", value_parser = parse_network)]
    allow_net: Vec<IpNet>,
    /// The time limit for one whole request, including its body [default: 15]
    #[arg(long, value_name = "SECONDS", value_parser = parse_timeout, allow_negative_numbers = true)]
    pub timeout: Option<Duration>,
    /// How many times to retry a request after a timeout, a 429 or a 5xx [default: 1]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(0..=i64::from(MAX_RETRIES)), allow_negative_numbers = true)]
    pub retries: Option<u32>,
    /// The User-Agent to send; its first word is the name under which robots.txt is obeyed
    #[arg(long, value_name = "TEXT", value_parser = parse_user_agent)]
    pub user_agent: Option<String>,
    /// Connect through this http://, socks5:// or socks5h:// proxy; `env` reads HTTP_PROXY, HTTPS_PROXY, ALL_PROXY and NO_PROXY
    #[arg(long, value_name = "URL", alias = "proxy-url")]
    proxy: Option<Proxies>,
    /// Let the proxy resolve names, as socks5h:// does; the proxy must then keep requests from private addresses
    #[arg(long, requires = "proxy")]
    proxy_dns: bool,
    /// Sign each request by Web Bot Auth with this key, which `gatepost keys new` makes
    #[arg(long, value_name = "FILE", value_parser = read_key, requires = "signature_agent")]
    sign_key: Option<SigningKey>,
    /// The URL of the key directory; for Cloudflare, give only its origin
    #[arg(long, value_name = "URL", value_parser = parse_signature_agent, requires = "sign_key")]
    signature_agent: Option<String>,
    /// Which variant of Web Bot Auth signature to send [default: draft]
    #[arg(long, value_name = "FORM", value_parser = one_of::<SignatureForm>(SignatureForm::VARIANTS.iter().copied()), requires = "sign_key")]
    signature_form: Option<SignatureForm>,
}

pub(crate) fn read_key(path: &str) -> Result<SigningKey, KeyError> {
    SigningKey::read(&Input::named(path))
}

impl From<NetworkFlags> for Settings {
    fn from(flags: NetworkFlags) -> Self {
        let (defaults, form) = (Self::default(), flags.signature_form.unwrap_or_default());
        let signing = flags.sign_key.zip(flags.signature_agent);
        Self {
            resolvers: flags.dns,
            cacerts: flags.cacert,
            connect_to: flags.connect_to,
            allow_nets: flags.allow_net,
            timeout: flags.timeout.unwrap_or(defaults.timeout),
            retries: flags.retries.unwrap_or(defaults.retries),
            user_agent: flags.user_agent.unwrap_or(defaults.user_agent),
            proxy: flags.proxy,
            proxy_dns: flags.proxy_dns,
            signer: signing.map(|(key, agent)| Signer { key, agent, form }),
            ..defaults
        }
    }
}

/// Parses an address to listen on. `:9090` means every address, and a bare port means loopback.
pub(crate) fn parse_listener(text: &str) -> Result<SocketAddr, &'static str> {
    let address = match text.rsplit_once(':') {
        None => format!("127.0.0.1:{text}"),
        Some(("localhost", port)) => format!("127.0.0.1:{port}"),
        Some(("", port)) => format!("0.0.0.0:{port}"),
        Some(_) => text.to_owned(),
    };
    address.parse().map_err(|_| "expected an IP address and a port, like 127.0.0.1:9090")
}
