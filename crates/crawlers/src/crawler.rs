//! What is known of one crawler.

use std::ops::Deref;

use gatepost_robots::{AgentRules, Dialect, Robots};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Deserialize, Eq, PartialEq, Serialize)]
#[serde(deny_unknown_fields)]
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

#[derive(Clone, Copy, Debug, Default, Deserialize, Eq, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Obedience {
    Yes,
    MayNot,
    No,
    CustomerDecides,
    OwnTokenOnly,
    #[default]
    Unknown,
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
