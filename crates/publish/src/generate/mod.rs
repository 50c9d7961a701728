//! `gatepost generate FOLDER`: robots.txt, llms.txt and twins for a built site.

mod output;
pub(crate) mod scan;
mod twins;

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use gatepost_crawlers::Registry;
use gatepost_robots::Robots;
use gatepost_text::{Input, MAX_INPUT_BYTES, decode};
use rayon::prelude::*;
use serde::Serialize;
use url::Url;

pub use self::output::Change;
pub(crate) use self::output::write_atomically;
use self::output::{Files, Folder};
use self::scan::{Scan, url_of};
use crate::index::{FULL, Index};
use crate::readers::Readers;
use crate::summary::{Summary, page_key};
use crate::{Policy, PublishError, Skip, robots_txt};

const SITEMAPS: [&str; 3] = ["sitemap-index.xml", "sitemap_index.xml", "sitemap.xml"];

pub struct Job<'a> {
    pub folder: &'a Path,
    /// By default, the folder itself.
    pub out: Option<&'a Path>,
    pub base: &'a Url,
    pub policy: &'a Policy,
    pub registry: &'a Registry,
    pub has_twins: bool,
    /// Replace the owner's files too.
    pub force: bool,
    /// Write nothing.
    pub check: bool,
}

/// Serialised, the output of `--format json`. Files are named by their path below the folder.
#[derive(Debug, Default, Serialize)]
pub struct Generated {
    pub pages: usize,
    /// How many files are ours, changed or not.
    pub files: usize,
    pub changes: BTreeMap<String, Change>,
    /// The owner's own.
    pub kept: Vec<String>,
    pub skipped: BTreeMap<Skip, Vec<String>>,
    /// The pages whose Markdown lacks a heading or much prose of their main element, with what it lacks.
    pub left_out: BTreeMap<String, String>,
    pub notes: Vec<String>,
}

pub fn generate(job: &Job<'_>) -> Result<Generated, PublishError> {
    let base = directory(job.base);
    let scan = Scan::of(job.folder, &base, job.policy)?;
    let folders = [Folder::open(job.out.unwrap_or(job.folder))?, Folder::open(job.folder)?];
    let mut plan = Plan {
        job,
        base: &base,
        folders: &folders,
        files: Files::new(),
        report: Generated::default(),
    };
    let robots = plan.add_robots_txt()?;
    let readers = Readers::of(&robots, job.registry, &base);
    let pages = plan.add_twins(scan.pages, &readers);
    if pages.is_empty() {
        plan.report.notes.push("no page may be listed, so there is no llms.txt".to_owned());
    } else {
        plan.add_index(&Index::of(&pages, &scan.contents, &job.policy.llms, &base), &readers);
    }
    let Plan { files, report, .. } = plan;
    let [out, _] = folders;
    let changes = out.changes(&files);
    if !job.check {
        out.apply(&files, &changes)?;
    }
    Ok(Generated { pages: pages.len(), files: files.len(), changes, ..report })
}

/// With a final slash, and nothing after it.
pub(crate) fn directory(url: &Url) -> Url {
    let mut base = url.clone();
    base.set_path(&format!("{}/", url.path().trim_end_matches('/')));
    base.set_query(None);
    base
}

struct Plan<'a> {
    job: &'a Job<'a>,
    base: &'a Url,
    folders: &'a [Folder; 2],
    files: Files,
    report: Generated,
}

impl Plan<'_> {
    fn owners(&self, name: &str) -> Option<PathBuf> {
        self.folders.iter().filter(|_| !self.job.force).find_map(|folder| folder.owners(name))
    }

    /// Unless the owner has one.
    fn add(&mut self, name: &str, text: String) {
        match self.owners(name) {
            Some(_) => self.report.kept.push(name.to_owned()),
            None => _ = self.files.insert(name.to_owned(), text),
        }
    }

    /// Gives the rules that will hold.
    fn add_robots_txt(&mut self) -> Result<Robots, PublishError> {
        let Job { folder, policy, registry, .. } = *self.job;
        let sitemap = SITEMAPS
            .into_iter()
            .find(|name| folder.join(name).is_file())
            .map(|name| url_of(self.base, name));
        let text = robots_txt(policy, registry, self.base, sitemap);
        let ours = Robots::parse(&text);
        self.add("robots.txt", text);
        if self.base.path() != "/" {
            self.report.notes.push(format!(
                "crawlers read robots.txt only at {}/robots.txt; put its rules there. Paths in a policy start at the host's root too",
                self.base.origin().ascii_serialization()
            ));
        }
        let Some(path) = self.owners("robots.txt") else { return Ok(ours) };
        let theirs = Robots::parse(decode(&Input::File(path).read(MAX_INPUT_BYTES)?, None).text);
        if policy.speaks_to_crawlers() && !registry.diff(&theirs, &ours).is_empty() {
            self.report.notes.push(
                "your robots.txt is obeyed, but differs from the policy; --force replaces it"
                    .to_owned(),
            );
        }
        Ok(theirs)
    }

    /// Gives the pages to list.
    fn add_twins(
        &mut self,
        scanned: Vec<(String, Result<Summary, Skip>)>,
        readers: &Readers<'_>,
    ) -> Vec<Summary> {
        let (mut pages, mut twins) = (Vec::new(), Vec::new());
        for (path, page) in scanned {
            let is_open = |page: &Summary| {
                let canonical =
                    page.canonical.iter().filter(|url| page_key(url) == page_key(&page.url));
                canonical
                    .chain([&page.url, &url_of(self.base, &path)])
                    .all(|url| readers.may_all_read(url))
            };
            let admit = |page: Summary| match is_open(&page) {
                false => Err(Skip::Disallowed),
                true if [&page.url, &url_of(self.base, &path)]
                    .into_iter()
                    .any(|url| self.job.policy.needs_signature(url)) =>
                {
                    Err(Skip::NeedsSignature)
                }
                true => Ok(page),
            };
            match page.and_then(admit) {
                Ok(mut page) => {
                    twins.push(self.place_twin(&path, &mut page, readers));
                    self.report
                        .left_out
                        .extend(page.omitted.as_ref().map(|it| (path, it.to_string())));
                    pages.push(page);
                }
                Err(skip) => self.report.skipped.entry(skip).or_default().push(path),
            }
        }
        let targets = HashMap::from_iter(
            pages
                .iter()
                .filter(|it| it.target != it.url)
                .map(|it| (page_key(&it.url), it.target.clone())),
        );
        pages
            .par_iter_mut()
            .for_each(|page| page.markdown = twins::relinked(&page.markdown, &targets));
        self.files.extend(
            twins
                .into_iter()
                .zip(&pages)
                .filter_map(|(name, page)| Some((name?, page.markdown.clone()))),
        );
        pages
    }

    /// Points the page at its twin, and gives the name if it is for us to write.
    fn place_twin(
        &mut self,
        path: &str,
        page: &mut Summary,
        readers: &Readers<'_>,
    ) -> Option<String> {
        let names = twins::names(path, page);
        let owners = names.iter().find(|name| self.owners(name).is_some());
        let name = owners.or(names.first().filter(|_| self.job.has_twins))?;
        page.target = Some(url_of(self.base, name)).filter(|twin| readers.may_all_read(twin))?;
        self.report.kept.extend(owners.cloned());
        owners.is_none().then(|| name.clone())
    }

    fn add_index(&mut self, index: &Index<'_>, readers: &Readers<'_>) {
        let is_open = |name: &str| readers.may_all_read(&url_of(self.base, name));
        let has_full_text = is_open(FULL);
        let (text, sections) =
            index.texts(|name| is_open(name) && (name == FULL || self.owners(name).is_none()));
        if self.owners("llms.txt").is_none() {
            self.files.extend(sections);
        }
        self.add("llms.txt", text);
        if has_full_text {
            self.add(FULL, index.full_text());
        }
    }
}
