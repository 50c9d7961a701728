//! Finds and reads `gatepost.toml`. The type of each section is in the crate that uses it.

use std::path::{Path, PathBuf};

use gatepost_audit::CheckSettings;
use gatepost_crawlers::Registry;
use gatepost_files::{Input, SettingsError, Version, read_settings};
use gatepost_publish::SitePolicy;
use serde::Deserialize;

pub(crate) const FILE_NAME: &str = "gatepost.toml";

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct ConfigFile {
    #[serde(rename = "version")]
    _version: Version,
    /// Files of more crawlers, relative to this file.
    crawlers: Vec<PathBuf>,
    check: CheckSettings,
    policy: SitePolicy,
}

pub(crate) struct Config {
    pub registry: Registry,
    pub check: CheckSettings,
    pub policy: SitePolicy,
    /// The files that all this was read from.
    pub files: Vec<PathBuf>,
}

#[derive(clap::Args)]
pub(crate) struct ConfigFlags {
    /// Read settings from this file instead of ./gatepost.toml
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Add the crawlers in this TOML file to the built-in list; repeatable
    #[arg(long, value_name = "FILE")]
    crawlers: Vec<PathBuf>,
}

impl ConfigFlags {
    /// Without `--config`, looks in the current folder and then in `target_folder`.
    pub(crate) fn load(&self, target_folder: Option<&Path>) -> Result<Config, SettingsError> {
        let mut usual =
            [Path::new("")].into_iter().chain(target_folder).map(|it| it.join(FILE_NAME));
        let path = self.config.clone().or_else(|| usual.find(|path| path.is_file()));
        let file = path.as_ref().map(|path| read_settings(&Input::named(path))).transpose()?;
        let file: ConfigFile = file.unwrap_or_default();
        let folder = path.as_deref().and_then(Path::parent).unwrap_or(Path::new(""));
        let mut registry = Registry::builtin();
        let listed = file.crawlers.iter().map(|relative| folder.join(relative));
        let mut files = Vec::from_iter(listed.chain(self.crawlers.iter().cloned()));
        for crawlers in &files {
            registry.extend_from(&Input::named(crawlers))?;
        }
        files.extend(path.clone());
        let baseline = file.check.baseline.as_ref().map(|relative| folder.join(relative));
        Ok(Config {
            registry,
            check: CheckSettings { baseline, ..file.check },
            policy: file.policy,
            files,
        })
    }
}
