//! `gatepost generate FOLDER`: robots.txt, llms.txt and Markdown twins for a built site.

mod output_folder;
mod scan;
mod twins;

use std::collections::{BTreeMap, HashMap};
use std::fs::File;
use std::path::{Path, PathBuf};

use gatepost_crawlers::Registry;
use gatepost_files::{Input, MAX_INPUT_BYTES};
use gatepost_robots::Robots;
use gatepost_site::{Folder, as_directory, page_key, read_sitemap, url_of_file};
use gatepost_text::decode;
use rayon::prelude::*;
use serde::Serialize;
use url::Url;

pub use self::output_folder::FileChange;
use self::output_folder::{FileTexts, OutputFolder};
use self::scan::{ScannedPage, scan};
use self::twins::{link_to_twins, twin_names};
use crate::admitted::AdmittedCrawlers;
use crate::error::PublishError;
use crate::llms_txt::{LLMS_FULL_TXT, LlmsTxtWriter};
use crate::page_summary::{PageSummary, SkipReason};
use crate::policy::SitePolicy;
use crate::robots_txt::robots_txt;

/// The names that site generators give a sitemap. An index comes first, since it lists the others.
const SITEMAP_NAMES: [&str; 3] = ["sitemap-index.xml", "sitemap_index.xml", "sitemap.xml"];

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
    /// The pages whose Markdown lacks a heading or much prose of their main element, with what it lacks.
    pub left_out: BTreeMap<String, String>,
    pub notes: Vec<String>,
}

pub fn generate(options: &GenerateOptions<'_>) -> Result<GenerateReport, PublishError> {
    let base = as_directory(options.base);
    let site = scan(options.folder, &base, options.policy)?;
    let mut plan = Plan {
        options,
        base: &base,
        out: OutputFolder::open(options.out.unwrap_or(options.folder))?,
        site_folder: OutputFolder::open(options.folder)?,
        files: FileTexts::new(),
        report: GenerateReport::default(),
    };
    let robots = plan.add_robots_txt()?;
    let crawlers = AdmittedCrawlers::new(&robots, options.registry, &base);
    let pages = plan.add_pages(site.pages, &crawlers);
    if pages.is_empty() {
        plan.report.notes.push("no page may be listed, so there is no llms.txt".to_owned());
    } else {
        let writer = LlmsTxtWriter::new(&pages, &site.contents, &options.policy.llms, &base);
        plan.add_llms_txt(&writer, &crawlers);
    }
    let Plan { out, files, report, .. } = plan;
    let changes = out.changes(&files);
    if !options.dry_run {
        out.apply(&files, &changes)?;
    }
    Ok(GenerateReport { pages: pages.len(), files: files.len(), changes, ..report })
}

/// Collects the files in memory, so that they can be compared with the folder before any is written.
struct Plan<'a> {
    options: &'a GenerateOptions<'a>,
    base: &'a Url,
    out: OutputFolder,
    /// Differs from `out` with `--out`. An earlier run may have written into either.
    site_folder: OutputFolder,
    files: FileTexts,
    report: GenerateReport,
}

impl Plan<'_> {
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
    fn add_robots_txt(&mut self) -> Result<Robots, PublishError> {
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

    /// Adds the twins, reports the skipped pages, and returns the pages that llms.txt is to list.
    fn add_pages(
        &mut self,
        scanned: Vec<ScannedPage>,
        crawlers: &AdmittedCrawlers<'_>,
    ) -> Vec<PageSummary> {
        let folder = Folder::new(self.options.folder, self.base.path());
        let (mut pages, mut twins_to_write) = (Vec::new(), Vec::new());
        for ScannedPage { name, summary } in scanned {
            let check_access = |page: PageSummary| {
                let file_url = url_of_file(self.base, &name);
                let is_allowed = (page.canonical.iter().chain([&page.url, &file_url]))
                    .all(|url| crawlers.may_all_fetch(url));
                if !is_allowed {
                    Err(SkipReason::Disallowed)
                } else if self.options.policy.needs_signature(&file_url, Some(&folder)) {
                    Err(SkipReason::NeedsSignature)
                } else {
                    Ok(page)
                }
            };
            match summary.and_then(check_access) {
                Ok(mut page) => {
                    twins_to_write.push(self.choose_twin(&name, &mut page, crawlers));
                    let omitted = page.omitted.as_ref().map(|what| (name, what.to_string()));
                    self.report.left_out.extend(omitted);
                    pages.push(page);
                }
                Err(reason) => self.report.skipped.entry(reason).or_default().push(name),
            }
        }
        let twin_urls: HashMap<_, _> = pages
            .iter()
            .filter(|page| page.link_target != page.url)
            .map(|page| (page_key(&page.url), page.link_target.clone()))
            .collect();
        pages.par_iter_mut().for_each(|it| it.markdown = link_to_twins(&it.markdown, &twin_urls));
        for (name, page) in twins_to_write.into_iter().zip(&pages) {
            self.files.extend(name.map(|name| (name, page.markdown.clone())));
        }
        pages
    }

    /// Makes the page's twin its link target, if it is to have one. Returns the twin's name, unless
    /// the owner has already written that file.
    fn choose_twin(
        &mut self,
        page_name: &str,
        page: &mut PageSummary,
        crawlers: &AdmittedCrawlers<'_>,
    ) -> Option<String> {
        let names = twin_names(page_name, page);
        let kept = names.iter().find(|name| self.owner_file(name).is_some());
        let name = kept.or(names.first().filter(|_| self.options.write_twins))?;
        page.link_target =
            Some(url_of_file(self.base, name)).filter(|twin| crawlers.may_all_fetch(twin))?;
        self.report.kept.extend(kept.cloned());
        kept.is_none().then(|| name.clone())
    }

    fn add_llms_txt(&mut self, writer: &LlmsTxtWriter<'_>, crawlers: &AdmittedCrawlers<'_>) {
        let is_allowed = |name: &str| crawlers.may_all_fetch(&url_of_file(self.base, name));
        let has_full_text = is_allowed(LLMS_FULL_TXT);
        let files = writer.files(|name| {
            is_allowed(name) && (name == LLMS_FULL_TXT || self.owner_file(name).is_none())
        });
        if self.owner_file("llms.txt").is_none() {
            self.files.extend(files.section_files);
        }
        self.add_file("llms.txt", files.llms_txt);
        if has_full_text {
            self.add_file(LLMS_FULL_TXT, writer.full_text());
        }
    }
}
