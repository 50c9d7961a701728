//! The answer engines whose referrals `logs` counts.

use serde::Deserialize;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Engine {
    pub name: String,
    /// Referrer hosts, each with an optional path prefix.
    #[serde(default)]
    pub referrers: Vec<String>,
    pub utm_source: Option<String>,
    /// If this is set, `utm_source` counts only together with it.
    pub utm_campaign: Option<String>,
}

impl Engine {
    pub fn all() -> Vec<Self> {
        #[derive(Deserialize)]
        struct File {
            engine: Vec<Engine>,
        }
        let file = toml::from_str::<File>(include_str!("../engines.toml"));
        file.expect("the built-in list is tested").engine
    }
}
