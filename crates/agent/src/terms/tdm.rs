//! Reads `/.well-known/tdmrep.json`, in which a site reserves text and data mining rights by path.

use gatepost_polite::{Cacheable, HeapSize};
use gatepost_robots::Pattern;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::Url;

const MAX_RULES: usize = 1000;

#[derive(Debug, Deserialize, Serialize)]
pub(crate) struct TdmRules(Vec<TdmRule>);

#[derive(Debug, Deserialize, Serialize)]
pub(crate) struct TdmRule {
    location: String,
    pub is_reserved: bool,
    pub policy: Option<String>,
}

impl HeapSize for TdmRules {
    fn heap_size(&self) -> usize {
        let size =
            |rule: &TdmRule| rule.location.len() + rule.policy.as_ref().map_or(0, String::len);
        self.0.iter().map(|rule| size_of::<TdmRule>() + size(rule)).sum()
    }
}

impl Cacheable for TdmRules {}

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
            let policy = rule["tdm-policy"].as_str().map(str::to_owned);
            Some(TdmRule { location: location.to_owned(), is_reserved, policy })
        };
        let rules: Vec<Value> = serde_json::from_str(json).ok()?;
        Some(Self(rules.iter().filter_map(rule).take(MAX_RULES).collect()))
    }

    /// The first rule that matches `url`. The patterns are those of robots.txt, but there the
    /// longest wins.
    pub(crate) fn first_for(&self, url: &Url) -> Option<&TdmRule> {
        self.0.iter().find(|rule| Pattern::new(&rule.location).matches(url.as_str()))
    }
}
