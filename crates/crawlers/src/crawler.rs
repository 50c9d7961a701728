//! What is known of one crawler.

use std::ops::Deref;

use gatepost_robots::{AgentRules, Dialect, Robots};
use ipnet::IpNet;
use serde::{Deserialize, Serialize};
use url::Url;

#[derive(Clone, Debug, Deserialize, Eq, PartialEq, Serialize)]
#[serde(deny_unknown_fields, rename_all(deserialize = "kebab-case"))]
pub struct Crawler {
    pub token: Token,
    pub operator: String,
    pub purpose: Purpose,
    /// For a control token, the use that it switches.
    pub controls: Option<Purpose>,
    /// Whether an audit shows it and asks about it.
    #[serde(default)]
    pub major: bool,
    /// What its operator says.
    #[serde(default)]
    pub obeys: Obedience,
    /// The token whose group it obeys when it has none of its own.
    pub fallback: Option<Token>,
    /// For a retired token, the one to name instead.
    pub successor: Option<Token>,
    pub docs: Option<String>,
    /// Other names that it gives in requests.
    #[serde(default)]
    pub aliases: Vec<Token>,
    /// Where its operator publishes its addresses.
    pub ranges: Option<Url>,
    /// Addresses that its operator states in prose.
    #[serde(default)]
    pub networks: Vec<IpNet>,
    /// The domains under which its addresses have their names.
    #[serde(default)]
    pub hostnames: Vec<String>,
    /// Programs that send its token, beside their own, from users' machines.
    #[serde(default)]
    pub local_tools: Vec<Token>,
}

#[derive(
    Clone, Copy, Debug, Deserialize, Eq, Ord, PartialEq, PartialOrd, Serialize, strum::Display,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Purpose {
    /// Collects text to train models on.
    Training,
    /// Indexes for an answer engine.
    Search,
    /// Fetches a page because a user asked.
    UserFetch,
    /// Indexes for a search engine.
    ClassicSearch,
    /// Appears in robots.txt but never in a request.
    ControlToken,
    Other,
    /// Retired.
    Legacy,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, Eq, PartialEq, Serialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Obedience {
    Yes,
    MayNot,
    No,
    CustomerDecides,
    OwnTokenOnly,
    #[default]
    Unknown,
}

impl Obedience {
    /// What the operator says, if that is anything but a plain yes.
    pub fn reservation(self) -> Option<&'static str> {
        match self {
            Self::Yes | Self::Unknown => None,
            Self::MayNot => Some("its operator says that robots.txt may not apply to it"),
            Self::No => Some("its operator says that it does not follow robots.txt"),
            Self::CustomerDecides => Some("its operator leaves robots.txt to each customer"),
            Self::OwnTokenOnly => {
                Some("its operator says that it follows only a group that names it")
            }
        }
    }
}

impl Crawler {
    /// The groups of `robots` that this crawler obeys. The other dialects stand for particular
    /// matchers, which know no fallbacks.
    pub fn rules<'r>(&self, robots: &'r Robots) -> AgentRules<'r> {
        let fallback = self.fallback.as_deref().filter(|_| robots.dialect() == Dialect::Rfc9309);
        robots.for_agent_or_fallback([&*self.token].into_iter().chain(fallback))
    }

    /// What it is for; for a control token, the use that it switches.
    pub fn serves(&self) -> Purpose {
        self.controls.unwrap_or(self.purpose)
    }

    pub fn has_ranges(&self) -> bool {
        self.ranges.is_some() || !self.networks.is_empty()
    }

    /// Whether it makes requests of its own for a model or an answer engine.
    pub fn fetches_for_ai(&self) -> bool {
        matches!(self.purpose, Purpose::Training | Purpose::Search | Purpose::UserFetch)
    }
}

/// A product token, safe to put in a header or a robots.txt.
#[derive(Clone, Debug, Deserialize, Eq, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(try_from = "String")]
pub struct Token(String);

impl TryFrom<String> for Token {
    type Error = String;

    fn try_from(token: String) -> Result<Self, String> {
        if !token.is_empty()
            && token.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
        {
            Ok(Self(token))
        } else {
            Err(format!("{token:?} is not a product token; write the name alone, like \"GPTBot\""))
        }
    }
}

impl Deref for Token {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}
