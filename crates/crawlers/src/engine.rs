//! The answer engines that send readers.

use serde::Deserialize;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Engine {
    pub name: String,
    /// Hosts, each perhaps with the start of a path.
    #[serde(default)]
    pub referrers: Vec<String>,
    pub utm_source: Option<String>,
    /// If there is one, the source counts only with it.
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
