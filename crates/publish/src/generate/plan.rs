//! Collects the generated files in memory, so that they can be compared with the folder before any
//! is written.

use std::collections::HashSet;
use std::fs::File;
use std::path::PathBuf;

use gatepost_files::{Input, MAX_INPUT_BYTES};
use gatepost_robots::Robots;
use gatepost_site::{Folder, read_sitemap, url_of_file};
use gatepost_text::{count, decode, join_some};
use rayon::prelude::*;
use url::Url;

use super::inject::{Announcement, Injection, inject};
use super::options::{GenerateOptions, GenerateReport};
use super::output_folder::{FileTexts, OutputFolder};
use super::twins::{twin_names, with_pointer};
use crate::admitted::AdmittedCrawlers;
use crate::error::PublishError;
use crate::llms_txt::{FileAccess, Site};
use crate::pages::{SitePage, SkipReason};
use crate::robots_txt::robots_txt;

/// The names that site generators give a sitemap. An index comes first, since it lists the others.
const SITEMAP_NAMES: [&str; 3] = ["sitemap-index.xml", "sitemap_index.xml", "sitemap.xml"];

pub(super) struct Plan<'a> {
    options: &'a GenerateOptions<'a>,
    base: &'a Url,
    /// The HTML file of each page.
    names: &'a [String],
    out: OutputFolder,
    /// Differs from `out` with `--out`. An earlier run may have written into either.
    site_folder: OutputFolder,
    files: FileTexts,
    report: GenerateReport,
}

impl<'a> Plan<'a> {
    pub(super) fn new(
        options: &'a GenerateOptions<'a>,
        base: &'a Url,
        names: &'a [String],
    ) -> Result<Self, PublishError> {
        Ok(Self {
            options,
            base,
            names,
            out: OutputFolder::open(options.out.unwrap_or(options.folder))?,
            site_folder: OutputFolder::open(options.folder)?,
            files: FileTexts::new(),
            report: GenerateReport::default(),
        })
    }

    /// The owner's own file of that name, if there is one and it must be kept.
    fn owner_file(&self, name: &str) -> Option<PathBuf> {
        if self.options.force {
            return None;
        }
        self.out.owner_file(name).or_else(|| self.site_folder.owner_file(name))
    }

    /// Adds a file, unless the owner has one of that name.
    fn add_file(&mut self, name: &str, text: String) {
        match self.owner_file(name) {
            Some(_) => self.report.kept.push(name.to_owned()),
            None => _ = self.files.insert(name.to_owned(), text),
        }
    }

    /// Returns the rules that will be published, which are the owner's if they have a robots.txt.
    pub(super) fn add_robots_txt(&mut self) -> Result<Robots, PublishError> {
        let GenerateOptions { policy, registry, .. } = *self.options;
        let sitemap = if policy.sitemaps.is_empty() { self.find_sitemap() } else { None };
        let text = robots_txt(policy, registry, self.base, sitemap);
        let generated = Robots::parse(&text);
        self.add_file("robots.txt", text);
        if self.base.path() != "/" {
            self.report.notes.push(format!(
                "crawlers read robots.txt only at {}/robots.txt; put its rules there. Paths in a policy start at the host's root too",
                self.base.origin().ascii_serialization()
            ));
        }
        let Some(path) = self.owner_file("robots.txt") else { return Ok(generated) };
        let kept = Robots::parse(decode(&Input::File(path).read(MAX_INPUT_BYTES)?, None).text);
        if policy.has_crawler_rules() && !registry.diff(&kept, &generated).is_empty() {
            self.report.notes.push(
                "your robots.txt is obeyed, but differs from the policy; --force replaces it"
                    .to_owned(),
            );
        }
        Ok(kept)
    }

    fn find_sitemap(&mut self) -> Option<Url> {
        for name in SITEMAP_NAMES {
            let path = self.options.folder.join(name);
            match path.is_file().then(|| File::open(path).map(read_sitemap)) {
                Some(Ok(Err(why))) => {
                    self.report.notes.push(format!("{name} is not taken for a sitemap: {why}"));
                }
                Some(_) => return Some(url_of_file(self.base, name)),
                None => {}
            }
        }
        None
    }

    /// Skips the pages that robots.txt or the policy rules out, and reports all that are skipped.
    pub(super) fn skip_pages(&mut self, pages: &mut [SitePage], crawlers: &AdmittedCrawlers<'_>) {
        let (folder, policy) =
            (Folder::new(self.options.folder, self.base.path()), self.options.policy);
        let mut without_selector = Vec::new();
        for (name, page) in self.names.iter().zip(pages) {
            page.resolve_aliases(&folder, self.base);
            let file_url = url_of_file(self.base, name);
            let canonical = page.summary.as_ref().ok().and_then(|it| it.canonical.as_ref());
            if !canonical
                .into_iter()
                .chain([&page.url, &file_url])
                .all(|url| crawlers.may_all_fetch(url))
            {
                page.skip(SkipReason::Disallowed);
            } else if policy.needs_signature(&file_url, Some(&folder)) {
                page.skip(SkipReason::NeedsSignature);
            } else if page.is_excluded(policy) {
                page.skip(SkipReason::Excluded);
            }
            match &page.summary {
                Ok(summary) => {
                    self.report.pages += 1;
                    self.report
                        .left_out
                        .extend(summary.omitted.as_ref().map(|it| (name.clone(), it.to_string())));
                    without_selector.extend(summary.misses_selector.then_some(name));
                }
                Err(reason) => self.report.skipped.entry(*reason).or_default().push(name.clone()),
            }
        }
        self.note_pages(
            "llms.content-selector matches nothing, so the content is found as usual, on",
            &without_selector,
        );
    }

    fn note_pages(&mut self, what: &str, names: &[&String]) {
        if !names.is_empty() {
            self.report.notes.push(format!(
                "{what} {}: {}",
                count(names.len(), "page"),
                join_some(names, 3)
            ));
        }
    }

    /// Gives each page its twin, if it is to have one. Returns the names of those that we are to
    /// write, each with its page.
    pub(super) fn name_twins(
        &mut self,
        pages: &mut [SitePage],
        crawlers: &AdmittedCrawlers<'_>,
    ) -> Vec<(usize, String)> {
        let (mut taken, mut to_write) = (HashSet::new(), Vec::new());
        for (id, (page_name, page)) in self.names.iter().zip(pages).enumerate() {
            let Ok(page) = &mut page.summary else { continue };
            // `a.html` and `a/index.html` may both ask for `a.md`.
            let mut names =
                twin_names(page_name, page, self.base, self.options.policy.llms.twin_names);
            names.retain(|name| !taken.contains(name));
            let kept = names.iter().find(|name| self.owner_file(name).is_some());
            let Some(name) = kept.or(names.first().filter(|_| self.options.write_twins)) else {
                continue;
            };
            page.twin =
                Some(url_of_file(self.base, name)).filter(|twin| crawlers.may_all_fetch(twin));
            if page.twin.is_some() {
                taken.insert(name.clone());
                self.report.kept.extend(kept.cloned());
                to_write.extend(kept.is_none().then(|| (id, name.clone())));
            }
        }
        to_write
    }

    pub(super) fn add_llms_files(&mut self, site: &Site<'_>, crawlers: &AdmittedCrawlers<'_>) {
        self.report.notes.extend(site.editions.notes.iter().cloned());
        let written = site.llms_files(&|name| match self.owner_file(name) {
            _ if !crawlers.may_all_fetch(&url_of_file(self.base, name)) => FileAccess::Closed,
            Some(_) => FileAccess::Owned,
            None => FileAccess::Free,
        });
        if written.files.is_empty() {
            self.report.notes.push("no page may be listed, so there is no llms.txt".to_owned());
        }
        written.files.into_iter().for_each(|(name, text)| self.add_file(&name, text));
        let named = written
            .duplicates
            .into_iter()
            .map(|(copy, original)| (self.names[copy].clone(), self.names[original].clone()));
        self.report.duplicates = named.collect();
        self.report.editions = written.editions;
    }

    pub(super) fn add_twins(
        &mut self,
        site: &Site<'_>,
        twins: Vec<(usize, String)>,
        crawlers: &AdmittedCrawlers<'_>,
    ) {
        for (id, name) in twins {
            let Ok(page) = &site.pages[id].summary else { continue };
            let index = self
                .readable_index(site, id, crawlers)
                .filter(|_| site.settings.twin_pointer != Some(false));
            let text = match index {
                Some(index) => with_pointer(
                    &page.markdown,
                    &index,
                    self.report.editions.get(&site.index_of(id)),
                ),
                None => page.markdown.clone(),
            };
            self.files.insert(name, text);
        }
    }

    /// The llms.txt that lists a page, if crawlers may read it.
    fn readable_index(
        &self,
        site: &Site<'_>,
        page: usize,
        crawlers: &AdmittedCrawlers<'_>,
    ) -> Option<Url> {
        Some(url_of_file(self.base, &site.index_of(page))).filter(|url| crawlers.may_all_fetch(url))
    }

    /// Writes the files, and then makes the pages announce them.
    pub(super) fn carry_out(
        mut self,
        site: &Site<'_>,
        crawlers: &AdmittedCrawlers<'_>,
    ) -> Result<GenerateReport, PublishError> {
        let GenerateOptions { folder, dry_run, .. } = *self.options;
        self.report.changes = self.out.changes(&self.files);
        self.report.files = self.files.len();
        if !dry_run {
            self.out.apply(&self.files, &self.report.changes)?;
        }
        if !self.options.inject {
            return Ok(self.report);
        }
        let announcement = |id: usize| {
            use SkipReason::{Empty, Error, NeedsScript, Noindex, PrintAll};
            let twin = match &site.pages[id].summary {
                Ok(page) => page.twin.clone().filter(|twin| !page.announced_twins.contains(twin)),
                // An agent that lands on one of these needs the index all the more.
                Err(Noindex | PrintAll | Error | Empty | NeedsScript) if self.report.pages > 0 => {
                    None
                }
                Err(_) => return None,
            };
            Some(Announcement { twin, llms_txt: self.readable_index(site, id, crawlers)? })
        };
        let pages = Vec::from_iter(self.names.iter().zip((0..).map(announcement)));
        let outcomes = pages
            .par_iter()
            .map(|(name, it)| Ok((*name, inject(&folder.join(name), it.as_ref(), dry_run)?)));
        let outcomes: Vec<_> = outcomes.collect::<Result<_, PublishError>>()?;
        let with = |wanted: Injection| {
            outcomes.iter().filter(move |(_, it)| *it == wanted).map(|(name, _)| *name)
        };
        self.report.injected = with(Injection::Changed).cloned().collect();
        self.note_pages(
            "--inject cannot add to UTF-16, or where there is no body, as on",
            &Vec::from_iter(with(Injection::Impossible)),
        );
        Ok(self.report)
    }
}
