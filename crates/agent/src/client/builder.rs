//! Builds a client from its settings.

use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use gatepost_files::Input;
use gatepost_net::{
    InvalidSetting, MAX_RETRIES, Settings, SignatureForm, Signer, SigningKey, parse_network,
    parse_signature_agent, parse_user_agent,
};
use gatepost_polite::{Limits, PoliteClient};

use super::{Client, web_address};
use crate::error::Error;
use crate::fetch::Fetcher;

const DAY: Duration = Duration::from_secs(86_400);

/// A client's settings. An invalid value is reported by [`Self::build`].
#[derive(Clone, Debug)]
#[must_use]
pub struct ClientBuilder {
    network: Settings,
    agent: Option<String>,
    cache_dir: Option<PathBuf>,
    limits: Limits,
    problem: Option<String>,
}

impl ClientBuilder {
    /// Starts from network settings that a front end has parsed already.
    #[doc(hidden)]
    pub fn on(network: Settings) -> Self {
        Self { network, agent: None, cache_dir: None, limits: Limits::LONG_LIVED, problem: None }
    }

    /// The product token to obey robots.txt as. By default it is the first word of the User-Agent.
    /// If no User-Agent is set, this token is put at the start of the default one.
    pub fn agent(self, token: &str) -> Self {
        let token = token.trim();
        let is_token = token.starts_with(|c: char| c.is_ascii_alphanumeric())
            && token.chars().all(|c| c.is_ascii_graphic() || c == ' ');
        let token =
            is_token.then(|| token.to_owned()).ok_or(InvalidSetting("a product token, like MyBot"));
        self.set("agent", token, |it, token| it.agent = Some(token))
    }

    /// The User-Agent to send. Say who you are and how to reach you.
    pub fn user_agent(self, text: &str) -> Self {
        self.set("User-Agent", parse_user_agent(text), |it, text| it.network.user_agent = text)
    }

    /// Caches robots.txt, llms.txt and each site's next permitted request time in this folder, for
    /// other processes to share. By default they are only cached in memory. Pages are never cached.
    pub fn cache_dir(self, folder: impl Into<PathBuf>) -> Self {
        Self { cache_dir: Some(folder.into()), ..self }
    }

    /// The longest pause to wait out for Crawl-delay or Retry-After, before [`Error::TooSoon`]. A minute by default.
    pub fn max_wait(self, wait: Duration) -> Self {
        Self { limits: Limits { max_wait: wait.min(DAY), ..self.limits }, ..self }
    }

    /// The deadline for one whole request, body included. 15 seconds by default.
    pub fn timeout(self, timeout: Duration) -> Self {
        let timeout = Some(timeout.min(DAY)).filter(|it| !it.is_zero());
        let timeout = timeout.ok_or(InvalidSetting("a time above zero"));
        self.set("timeout", timeout, |it, timeout| it.network.timeout = timeout)
    }

    /// How many times to retry after a timeout, a 429 or a 5xx. Once by default, and 10 times at most.
    pub fn retries(self, retries: u32) -> Self {
        let retries =
            (retries <= MAX_RETRIES).then_some(retries).ok_or(InvalidSetting("at most 10"));
        self.set("retries", retries, |it, retries| it.network.retries = retries)
    }

    /// Permits requests to an address that is not public, or to a range such as `10.0.0.0/8`.
    pub fn allow_net(self, range: &str) -> Self {
        self.set("range", parse_network(range), |it, range| it.network.allow_nets.push(range))
    }

    /// Adds a DNS resolver. If any is added, the system's resolvers are not used.
    pub fn dns(mut self, resolver: SocketAddr) -> Self {
        self.network.resolvers.push(resolver);
        self
    }

    /// Also trusts the root certificates in this PEM file.
    pub fn cacert(mut self, file: impl Into<PathBuf>) -> Self {
        self.network.cacerts.push(file.into());
        self
    }

    /// Connects to another host and port than the URL's, by a rule like curl's `HOST:PORT:HOST2:PORT2`.
    pub fn connect_to(self, rule: &str) -> Self {
        self.set("connect-to rule", rule.parse(), |it, rule| it.network.connect_to.push(rule))
    }

    /// Connects through this `http://`, `socks5://` or `socks5h://` proxy. With `env`, the proxies
    /// are those of `HTTP_PROXY`, `HTTPS_PROXY`, `ALL_PROXY` and `NO_PROXY`.
    pub fn proxy(self, url: &str) -> Self {
        self.set("proxy", url.parse(), |it, proxy| it.network.proxy = Some(proxy))
    }

    /// Lets the proxy resolve names, as `socks5h://` does. The guard against private addresses then
    /// covers only URLs that hold an address or `localhost`, and the rest is the proxy's job.
    pub fn proxy_dns(mut self, enabled: bool) -> Self {
        self.network.proxy_dns = enabled;
        self
    }

    /// Sends a header, such as `Authorization: Bearer …`, with each request to the origin of `url`,
    /// and to no other. It is never stored, and neither is any answer in the cache folder.
    pub fn header(mut self, url: &str, header: &str) -> Self {
        let added = web_address(url).map_err(|error| error.to_string()).and_then(|url| {
            self.network.headers.add(&url, header).map_err(|error| error.to_string())
        });
        self.set("header", added, |_, ()| ())
    }

    /// Signs each request by Web Bot Auth, with an Ed25519 key from a JWK or PEM file. The public key
    /// must be published at the URL `signature_agent`.
    pub fn sign(
        self,
        key_file: impl AsRef<Path>,
        signature_agent: &str,
        form: SignatureForm,
    ) -> Self {
        let key = SigningKey::read(&Input::named(key_file)).map_err(|error| error.to_string());
        let agent = parse_signature_agent(signature_agent).map_err(|error| error.to_string());
        let signer = key.and_then(|key| Ok(Signer { key, agent: agent?, form }));
        self.set("signer", signer, |it, signer| it.network.signer = Some(signer))
    }

    /// Builds the client, or reports the first invalid setting. No request is made.
    pub fn build(mut self) -> Result<Client, Error> {
        self.problem.map_or(Ok(()), |problem| Err(Error::Invalid(problem)))?;
        let has_default_user_agent = self.network.user_agent == Settings::default().user_agent;
        if has_default_user_agent && let Some(agent) = &self.agent {
            self.network.user_agent = format!("{agent} {}", self.network.user_agent);
        }
        let network = Settings { exempt: None, completes_chains: true, ..self.network };
        let network = gatepost_net::Client::new(network)
            .map_err(|error| Error::Invalid(error.to_string()))?;
        let agent = self.agent.as_deref().and_then(|agent| agent.split('/').next());
        let client = PoliteClient::new(&network, agent, self.limits).with_cache_dir(self.cache_dir);
        Ok(Client {
            fetcher: Arc::new(Fetcher::new(client)),
            #[cfg(feature = "search")]
            last_corpus: Arc::default(),
        })
    }

    /// Applies a value that has parsed, or keeps the first problem for `build` to report.
    fn set<T>(
        mut self,
        what: &str,
        value: Result<T, impl std::fmt::Display>,
        set: impl FnOnce(&mut Self, T),
    ) -> Self {
        match value {
            Ok(value) => set(&mut self, value),
            Err(error) => self.problem = self.problem.or(Some(format!("invalid {what}: {error}"))),
        }
        self
    }
}
