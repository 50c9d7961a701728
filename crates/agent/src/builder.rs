//! A client's settings.

use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::time::Duration;

use gatepost_net::{
    InvalidSetting, MAX_RETRIES, Settings, SignatureForm, Signer, SigningKey, parse_network,
    parse_signature_agent, parse_user_agent,
};
use gatepost_text::Input;

use crate::cache::Disk;
use crate::site::Web;
use crate::{Client, Error};

const DAY: Duration = Duration::from_secs(86_400);

/// A client's settings. A value that makes no sense is reported by [`Self::build`].
#[derive(Clone, Debug)]
#[must_use]
pub struct ClientBuilder {
    network: Settings,
    agent: Option<String>,
    cache_dir: Option<PathBuf>,
    max_wait: Duration,
    problem: Option<String>,
}

impl ClientBuilder {
    #[doc(hidden)]
    pub fn on(network: Settings) -> Self {
        Self {
            network,
            agent: None,
            cache_dir: None,
            max_wait: Duration::from_secs(60),
            problem: None,
        }
    }

    /// The product token to obey robots.txt as. By default it is the first word of the User-Agent.
    /// Unless one is set, the User-Agent then begins with this token.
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

    /// Keep robots.txt, llms.txt and each site's pace in this folder, for other processes and later
    /// ones. By default they are kept in memory alone. Pages are never kept.
    pub fn cache_dir(self, folder: impl Into<PathBuf>) -> Self {
        Self { cache_dir: Some(folder.into()), ..self }
    }

    /// The longest pause to sit out for Crawl-delay or Retry-After, before [`Error::TooSoon`]. A minute by default.
    pub fn max_wait(self, wait: Duration) -> Self {
        Self { max_wait: wait.min(DAY), ..self }
    }

    /// The deadline for one whole request, body included. 15 seconds by default.
    pub fn timeout(self, timeout: Duration) -> Self {
        let timeout = Some(timeout.min(DAY))
            .filter(|it| !it.is_zero())
            .ok_or(InvalidSetting("a time above zero"));
        self.set("timeout", timeout, |it, timeout| it.network.timeout = timeout)
    }

    /// How often to ask again after a timeout, a 429 or a 5xx. Once by default, and 10 times at most.
    pub fn retries(self, retries: u32) -> Self {
        let retries =
            (retries <= MAX_RETRIES).then_some(retries).ok_or(InvalidSetting("at most 10"));
        self.set("retries", retries, |it, retries| it.network.retries = retries)
    }

    /// Permit requests to an address that is not public, or to a range such as `10.0.0.0/8`.
    pub fn allow_net(self, range: &str) -> Self {
        self.set("range", parse_network(range), |it, range| it.network.allow_nets.push(range))
    }

    /// Ask this resolver, and any other that is given, instead of the system's.
    pub fn dns(mut self, resolver: SocketAddr) -> Self {
        self.network.resolvers.push(resolver);
        self
    }

    /// Also trust the root certificates in this PEM file.
    pub fn cacert(mut self, file: impl Into<PathBuf>) -> Self {
        self.network.cacerts.push(file.into());
        self
    }

    /// Dial another host and port, by a rule like curl's `HOST:PORT:HOST2:PORT2`.
    pub fn connect_to(self, rule: &str) -> Self {
        self.set("connect-to rule", rule.parse(), |it, rule| it.network.connect_to.push(rule))
    }

    /// Connect through this `http://` or `socks5://` proxy.
    pub fn proxy(self, url: &str) -> Self {
        self.set("proxy", url.parse(), |it, proxy| it.network.proxy = Some(proxy))
    }

    /// Sign each request by Web Bot Auth, with an Ed25519 key from a JWK or PEM file, whose public half
    /// is at the URL `signature_agent`.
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

    /// It makes no request.
    pub fn build(mut self) -> Result<Client, Error> {
        self.problem.map_or(Ok(()), |problem| Err(Error::Invalid(problem)))?;
        if let Some(agent) = self
            .agent
            .as_ref()
            .filter(|_| self.network.user_agent == Settings::default().user_agent)
        {
            self.network.user_agent = format!("{agent} {}", self.network.user_agent);
        }
        let disk = self.cache_dir.map(|folder| {
            Disk::new(
                folder,
                Vec::from_iter(self.network.connect_to.iter().map(ToString::to_string)).join(" "),
            )
        });
        let network = Settings { exempt: None, completes_chains: true, ..self.network };
        let client = gatepost_net::Client::new(network)
            .map_err(|error| Error::Invalid(error.to_string()))?;
        let token = self
            .agent
            .as_deref()
            .and_then(|agent| agent.split('/').next())
            .unwrap_or(client.product_token());
        Ok(Client::on(Web::new(client.session(), token.to_owned(), self.max_wait, disk)))
    }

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
