//! What `generate` is asked to do, and its report of what it did.

use std::collections::BTreeMap;
use std::path::Path;

use gatepost_crawlers::Registry;
use serde::Serialize;
use url::Url;

use super::output_folder::FileChange;
use crate::pages::SkipReason;
use crate::policy::SitePolicy;

pub struct GenerateOptions<'a> {
    /// The built site.
    pub folder: &'a Path,
    /// Where to write the files, if not into `folder`.
    pub out: Option<&'a Path>,
    /// The URL at which `folder` will be published.
    pub base: &'a Url,
    pub policy: &'a SitePolicy,
    pub registry: &'a Registry,
    pub write_twins: bool,
    /// Add link relations and a pointer to llms.txt to the pages in `folder`.
    pub inject: bool,
    /// Also replace files that the owner wrote or edited.
    pub force: bool,
    /// Report what would change, and write nothing.
    pub dry_run: bool,
}

/// What `generate` did, and the output of `--format json`. A file is named by its path below the
/// folder.
#[derive(Debug, Default, Serialize)]
pub struct GenerateReport {
    /// How many pages were not skipped.
    pub pages: usize,
    /// How many files were generated, changed or not.
    pub files: usize,
    pub changes: BTreeMap<String, FileChange>,
    /// The owner's own files, which were kept in place of generated ones.
    pub kept: Vec<String>,
    pub skipped: BTreeMap<SkipReason, Vec<String>>,
    /// The pages that are not listed because another has the same text, each with that other.
    pub duplicates: BTreeMap<String, String>,
    /// The llms.txt of each other language and version, with the name of that language or version.
    pub editions: BTreeMap<String, String>,
    /// The pages that `--inject` changed.
    pub injected: Vec<String>,
    /// The pages whose Markdown lacks a heading or much prose of their main element, with what it lacks.
    pub left_out: BTreeMap<String, String>,
    pub notes: Vec<String>,
}

impl GenerateReport {
    pub fn is_up_to_date(&self) -> bool {
        self.changes.is_empty() && self.injected.is_empty()
    }
}
