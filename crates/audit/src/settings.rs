//! The `[check]` section of `gatepost.toml`. Each key has a flag of the same name.

use std::num::NonZeroU8;
use std::path::PathBuf;

use gatepost_evidence::web_address;
use gatepost_publish::SitePolicy;
use serde::{Deserialize, Deserializer, de::Error as _};
use strum::{EnumString, VariantNames};
use url::Url;

use crate::finding::Severity;
use crate::rules::Rule;
use crate::url_pattern::UrlPattern;

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct CheckSettings {
    /// The product token to obey the site's robots.txt as. It is set if the user does not own the site.
    #[serde(skip)]
    pub obeys_robots_as: Option<String>,
    /// Whether the SSRF guard applies to the target too, as it must if the target is untrusted
    /// input.
    #[serde(skip)]
    pub guards_target: bool,
    /// The site's own policy, which says what it leaves out on purpose.
    #[serde(skip)]
    pub policy: SitePolicy,
    /// Whether to check llms.txt's own links and nothing behind them, as `watch` does.
    #[serde(skip)]
    pub is_shallow: bool,
    pub format: ReportFormat,
    #[serde(deserialize_with = "rules")]
    pub ignore: Vec<&'static Rule>,
    /// URLs that are neither requested nor reported.
    #[serde(deserialize_with = "url_patterns")]
    pub ignore_url: Vec<UrlPattern>,
    /// A file of known findings, which are not reported again.
    pub baseline: Option<PathBuf>,
    /// Whether to write the findings to that file first.
    #[serde(skip)]
    pub updates_baseline: bool,
    #[serde(deserialize_with = "strictest")]
    pub deny: Deny,
    /// Where a folder or file will be published, or the production site of a live preview.
    #[serde(deserialize_with = "address")]
    pub base_url: Option<Url>,
    /// Whether links to other hosts are requested. By default only a live site's are.
    pub external: Option<bool>,
    pub max_links: usize,
    pub max_chars: usize,
    /// How many pages of a live site are compared with their twins. It also scales the other samples.
    pub max_pages: usize,
    /// How many requests may be in flight at once.
    #[serde(deserialize_with = "concurrency")]
    pub concurrency: NonZeroU8,
}

impl Default for CheckSettings {
    fn default() -> Self {
        Self {
            obeys_robots_as: None,
            guards_target: false,
            policy: SitePolicy::default(),
            is_shallow: false,
            format: ReportFormat::Text,
            ignore_url: Vec::new(),
            baseline: None,
            updates_baseline: false,
            ignore: Vec::new(),
            deny: Deny::Errors,
            base_url: None,
            external: None,
            max_links: 200,
            max_chars: 50_000,
            max_pages: 500,
            concurrency: const { NonZeroU8::new(8).unwrap() },
        }
    }
}

impl CheckSettings {
    /// Whether one of these rules is to be applied, so that the requests for it are worth making.
    pub(crate) fn wants_any(&self, rules: &[&Rule]) -> bool {
        !self.is_shallow && rules.iter().any(|rule| !rule.is_in(&self.ignore))
    }
}

#[derive(Clone, Copy, Debug, Deserialize, EnumString, Eq, PartialEq, VariantNames)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum ReportFormat {
    Text,
    Json,
    Sarif,
    Github,
    Html,
    Markdown,
}

/// The mildest findings that fail a check.
#[derive(Clone, Copy, Debug, EnumString, Eq, Ord, PartialEq, PartialOrd, VariantNames)]
#[strum(serialize_all = "lowercase")]
pub enum Deny {
    Errors,
    Warnings,
    Notes,
}

impl Deny {
    pub fn fails(self, severity: Severity) -> bool {
        match severity {
            Severity::Error => true,
            Severity::Warning => self >= Self::Warnings,
            Severity::Note => self >= Self::Notes,
        }
    }
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a word in quotes, or a list of them")]
enum Words {
    One(String),
    Many(Vec<String>),
}

fn words<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    Ok(match Words::deserialize(deserializer)? {
        Words::One(word) => vec![word],
        Words::Many(words) => words,
    })
}

fn rules<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<&'static Rule>, D::Error> {
    words(deserializer)?.iter().map(|name| Rule::named(name).map_err(D::Error::custom)).collect()
}

fn url_patterns<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<UrlPattern>, D::Error> {
    words(deserializer)?.iter().map(|text| text.parse().map_err(D::Error::custom)).collect()
}

fn strictest<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Deny, D::Error> {
    let mut strictest = Deny::Errors;
    for word in words(deserializer)? {
        let unknown = format!(r#"deny takes "errors", "warnings" or "notes", not {word:?}"#);
        strictest = strictest.max(word.to_lowercase().parse().or(Err(D::Error::custom(unknown)))?);
    }
    Ok(strictest)
}

fn address<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Url>, D::Error> {
    web_address(&String::deserialize(deserializer)?).map(Some).map_err(D::Error::custom)
}

fn concurrency<'de, D: Deserializer<'de>>(deserializer: D) -> Result<NonZeroU8, D::Error> {
    NonZeroU8::deserialize(deserializer)
        .map_err(|_| D::Error::custom("concurrency takes a number from 1 to 255"))
}
