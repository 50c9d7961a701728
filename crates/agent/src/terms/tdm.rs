//! TDMRep's `/.well-known/tdmrep.json`.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::Url;

use crate::site::path_matches;

const MAX_RULES: usize = 1000;

#[derive(Debug, Deserialize, Serialize)]
pub(crate) struct TdmRules(Vec<TdmRule>);

#[derive(Debug, Deserialize, Serialize)]
pub(crate) struct TdmRule {
    location: String,
    pub is_reserved: bool,
    pub policy: Option<String>,
}

impl TdmRules {
    pub(crate) const PATH: &str = "/.well-known/tdmrep.json";

    pub(crate) fn parse(json: &str) -> Option<Self> {
        let rule = |rule: &Value| {
            let is_reserved = match rule["tdm-reservation"].to_string().trim_matches('"') {
                "1" => true,
                "0" => false,
                _ => return None,
            };
            let location =
                rule["location"].as_str().filter(|location| !location.contains(['\n', '\r']))?;
            Some(TdmRule {
                location: location.to_owned(),
                is_reserved,
                policy: rule["tdm-policy"].as_str().map(str::to_owned),
            })
        };
        let rules: Vec<Value> = serde_json::from_str(json).ok()?;
        Some(Self(rules.iter().filter_map(rule).take(MAX_RULES).collect()))
    }

    /// Its patterns are those of robots.txt, but the first that matches wins, and not the longest.
    pub(crate) fn first_for(&self, url: &Url) -> Option<&TdmRule> {
        self.0.iter().find(|rule| path_matches(&rule.location, url))
    }
}
