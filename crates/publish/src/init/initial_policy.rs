//! The settings of a first `gatepost.toml`, and how they are written out.

use std::collections::BTreeMap;
use std::path::Path;

use gatepost_crawlers::Purpose;
use gatepost_files::AtomicFile;
use gatepost_robots::{Som, SomFormat, Use};
use serde_json::Value;

use crate::error::PublishError;
use crate::policy::Permission;

pub(super) const PURPOSES: [Purpose; 3] = [Purpose::Training, Purpose::Search, Purpose::UserFetch];
/// For each of [`PURPOSES`], its key and the comment beside it.
const PURPOSE_KEYS: [(&str, &str); 3] = [
    ("training", "collects text to train models on"),
    ("search", "indexes for an answer engine"),
    ("user-fetch", "fetches a page because a user asked"),
];

#[derive(Clone, Copy, Debug, Default, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum Preset {
    /// States nothing: every key is written as a comment.
    #[default]
    Neutral,
    Open,
    NoTraining,
    NoAi,
}

/// The keys that the file is to set. Every other key is written as a comment with an example.
#[derive(Default)]
pub struct InitialPolicy {
    /// In the order of [`PURPOSES`].
    pub(super) purposes: [Option<Permission>; 3],
    pub(super) others: Option<Permission>,
    pub(super) closed: Vec<String>,
    pub(super) open: Vec<String>,
    pub(super) sitemaps: Vec<String>,
    pub(super) exceptions: BTreeMap<String, Permission>,
    /// For `train-ai`, `ai-use` and `search`, in that order.
    pub(super) usage: [Option<Permission>; 3],
    pub(super) som: Option<Som>,
}

impl InitialPolicy {
    pub fn from_preset(preset: Preset) -> Self {
        let (allow, block) = (Some(Permission::Allow), Some(Permission::Block));
        let (purposes, usage) = match preset {
            Preset::Neutral => ([None; 3], [None; 3]),
            Preset::Open => ([allow; 3], [allow; 3]),
            Preset::NoTraining => ([block, allow, allow], [block, allow, allow]),
            Preset::NoAi => ([block; 3], [block, block, allow]),
        };
        Self { purposes, usage, ..Self::default() }
    }

    pub fn to_toml(&self) -> String {
        let permission = |key: &str, permission: Option<Permission>| {
            setting(key, permission.map(|it| it.to_string()), r#""allow""#)
        };
        let list = |key: &str, items: &[String], example: &str| {
            setting(key, (!items.is_empty()).then_some(items), example)
        };
        let purposes = PURPOSE_KEYS.iter().zip(self.purposes).map(|((key, comment), stated)| {
            format!("{:25} # {comment}\n", permission(key, stated))
        });
        let exceptions = self.exceptions.iter().map(|(token, permission)| {
            // In TOML, a bare key cannot have a space, and with a dot it would name a table.
            let quote = if token.contains(['.', ' ']) { "\"" } else { "" };
            format!("{quote}{token}{quote} = \"{permission}\"\n")
        });
        let usage = Use::ALL.iter().zip(self.usage).map(|(kind, stated)| {
            permission(kind.label(), stated).replace("block", "disallow") + "\n"
        });
        format!(
            include_str!("template.toml"),
            purposes = String::from_iter(purposes),
            others = permission("others", self.others),
            closed = list("closed", &self.closed, r#"["/admin/", "/*.pdf$"]"#),
            open = list("open", &self.open, r#"["/admin/help"]"#),
            sitemaps = list("sitemaps", &self.sitemaps, r#"["/sitemap.xml"]"#),
            exceptions = if self.exceptions.is_empty() {
                "# CCBot = \"block\"\n".to_owned()
            } else {
                exceptions.collect()
            },
            usage = String::from_iter(usage),
            som = som_section(self.som.as_ref()),
        )
    }

    /// An existing file is replaced only with `force`.
    pub fn write(&self, path: &Path, force: bool) -> Result<(), PublishError> {
        if path.exists() && !force {
            return Err(PublishError::Exists(path.to_owned()));
        }
        Ok(AtomicFile::with_contents(path, self.to_toml())?.commit_unsynced()?)
    }
}

/// Values that a policy would reject are left out, or capped.
fn som_section(som: Option<&Som>) -> String {
    let format =
        som.and_then(|som| som.format.as_ref()).filter(|it| !matches!(it, SomFormat::Other(_)));
    let freshness = som.map(|som| som.freshness.as_secs().min(u32::MAX.into()));
    let budget =
        som.and_then(|som| som.token_budget).filter(|it| (1..=u32::MAX.into()).contains(it));
    let lines = [
        if som.is_some() { "[policy.som]" } else { "# [policy.som]" }.to_owned(),
        setting("endpoint", som.map(|som| som.endpoint.as_str()), r#""/som""#),
        setting("format", format.map(SomFormat::name), r#""markdown""#),
        setting("scope", som.map(|som| som.scope.name()), r#""main-content""#),
        setting("freshness", freshness, "3600"),
        setting("token-budget", budget, "8000"),
    ];
    lines.join("\n")
}

/// The line that sets `key`, or without a value a comment that shows `example`. Values are written
/// as JSON, whose strings, numbers and lists are valid TOML.
fn setting(key: &str, value: Option<impl Into<Value>>, example: &str) -> String {
    match value.map(Into::into) {
        Some(Value::Array(items)) if items.len() > 3 => {
            format!("{key} = {:#}", Value::Array(items))
        }
        Some(value) => format!("{key} = {value}"),
        None => format!("# {key} = {example}"),
    }
}
