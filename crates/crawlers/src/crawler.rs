//! One entry of the registry.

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
    /// For a control token, the use that it turns on or off.
    pub controls: Option<Purpose>,
    /// Whether `check` shows and tests this crawler by default.
    #[serde(default)]
    pub major: bool,
    /// Whether its operator says that it obeys robots.txt.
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
    /// Ranges that its operator lists only in its documentation.
    #[serde(default)]
    pub networks: Vec<IpNet>,
    /// The domains of its addresses' reverse DNS names.
    #[serde(default)]
    pub hostnames: Vec<String>,
    /// Programs on users' machines that send this token together with their own.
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
    /// Describes the operator's reservation about robots.txt, if it has stated one.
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
    /// The groups of `robots` that this crawler obeys. Only the RFC 9309 dialect uses the fallback,
    /// since the others copy matchers that have none.
    pub fn rules<'r>(&self, robots: &'r Robots) -> AgentRules<'r> {
        let fallback = self.fallback.as_deref().filter(|_| robots.dialect() == Dialect::Rfc9309);
        robots.for_agent_or_fallback([&*self.token].into_iter().chain(fallback))
    }

    /// The crawler's purpose or, for a control token, the use that it controls.
    pub fn serves(&self) -> Purpose {
        self.controls.unwrap_or(self.purpose)
    }

    pub fn has_ranges(&self) -> bool {
        self.ranges.is_some() || !self.networks.is_empty()
    }

    /// Whether it is an AI crawler, or a token that controls an AI use.
    pub fn serves_ai(&self) -> bool {
        matches!(self.serves(), Purpose::Training | Purpose::Search | Purpose::UserFetch)
    }

    /// Whether it makes requests of its own for a model or an answer engine.
    pub fn fetches_for_ai(&self) -> bool {
        matches!(self.purpose, Purpose::Training | Purpose::Search | Purpose::UserFetch)
    }
}

/// A crawler's name, safe to put in a header, a robots.txt or a server's configuration. RFC 9309
/// allows no digit, stop or space in a product token, but some operators' names have them.
#[derive(Clone, Debug, Deserialize, Eq, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(try_from = "String")]
pub struct Token(String);

impl TryFrom<String> for Token {
    type Error = String;

    fn try_from(token: String) -> Result<Self, String> {
        let is_allowed = |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c);
        if token.split(' ').all(|word| !word.is_empty() && word.chars().all(is_allowed)) {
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
