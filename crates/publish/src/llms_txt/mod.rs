//! Writes llms.txt, a file for each section that is too long for it, and llms-full.txt.

mod sections;

use std::collections::{BTreeMap, HashMap, HashSet};

use gatepost_page::{as_inline_text, destination};
use gatepost_site::page_key;
use gatepost_text::count;
use url::Url;

use self::sections::{Layout, Section};
use crate::page_summary::{PageSummary, TableOfContents};
use crate::policy::LlmsSettings;

/// With this many links and their descriptions, the file still passes the rule `llms-too-long`.
const DEFAULT_MAX_LINKS: usize = 150;
const MAX_OPTIONAL_LINKS: usize = 30;
/// If there are more sections, the pages of the smallest ones move to Optional.
const MAX_SECTIONS: usize = 40;
pub(crate) const LLMS_FULL_TXT: &str = "llms-full.txt";

pub(crate) struct LlmsTxtWriter<'p> {
    title: String,
    summary: Option<String>,
    layout: Layout<'p>,
    /// Descriptions that three or more pages share. They say nothing about any one page.
    generic_descriptions: HashSet<&'p str>,
    max_links: usize,
    base: &'p Url,
}

pub(crate) struct LlmsTxtFiles {
    pub llms_txt: String,
    /// For each section that llms.txt has no room for, a file's name and its text.
    pub section_files: BTreeMap<String, String>,
}

impl<'p> LlmsTxtWriter<'p> {
    pub(crate) fn new(
        pages: &'p [PageSummary],
        contents: &TableOfContents,
        settings: &LlmsSettings,
        base: &'p Url,
    ) -> Self {
        let home = pages.iter().find(|page| page_key(&page.url) == page_key(base));
        let site_names = frequencies(pages.iter().filter_map(|page| page.site_name.as_deref()));
        let majority_name = site_names.into_iter().find(|&(_, times)| times * 2 > pages.len());
        let title = (settings.title.as_ref().map(|title| title.0.as_str()))
            .or(majority_name.map(|(name, _)| name))
            .or(home.map(|home| home.title.as_str()))
            .or(base.host_str());
        let summary = (settings.summary.as_ref().map(|summary| summary.0.as_str()))
            .or_else(|| home?.descriptions().next());
        let mut descriptions = frequencies(pages.iter().flat_map(PageSummary::descriptions));
        descriptions.retain(|_, times| *times > 2);
        let max_links = settings.max_links.map_or(DEFAULT_MAX_LINKS, usize::from);
        let mut layout = Layout::new(pages, contents, settings, base);
        layout.limit_sections(MAX_SECTIONS.min(max_links));
        Self {
            title: as_inline_text(title.unwrap_or_default()),
            summary: summary.map(as_inline_text),
            layout,
            generic_descriptions: descriptions.into_keys().collect(),
            max_links,
            base,
        }
    }

    /// `may_link` is asked, by file name, whether llms.txt may link to a section's file or to
    /// llms-full.txt.
    pub(crate) fn files(&self, may_link: impl Fn(&str) -> bool) -> LlmsTxtFiles {
        let mut text = format!("# {}\n", self.title);
        text.extend(self.summary.as_ref().map(|summary| format!("\n> {summary}\n")));
        let mut section_files = BTreeMap::new();
        // Writes a file with all the pages of a section, and returns the line that links to it.
        let mut add_section_file = |section: &str, pages: &[&PageSummary]| {
            let name = unused_file_name(section, &section_files).filter(|name| may_link(name))?;
            let url = destination(&self.base.join(&name).ok()?);
            let (section, links) = (as_inline_text(section), self.link_lines(pages));
            let file = format!("# {}: {section}\n\n## {section}\n\n{links}", self.title);
            section_files.insert(name, file);
            Some(format!("- [{section}: all {}]({url})\n", count(pages.len(), "page")))
        };
        let max_links = self.max_links_per_section();
        for section in &self.layout.sections {
            text += &format!("\n## {}\n\n", as_inline_text(&section.name));
            let all = Vec::from_iter(section.entries.iter().map(|entry| entry.page));
            if all.len() <= max_links {
                text += &self.link_lines(&all);
            } else {
                text += &self.link_lines(&shallowest_pages(section, max_links - 1));
                text.extend(add_section_file(&section.name, &all));
            }
        }
        let optional = &self.layout.optional;
        let mut lines = if optional.len() <= MAX_OPTIONAL_LINKS {
            self.link_lines(optional)
        } else {
            add_section_file("Other", optional)
                .unwrap_or_else(|| self.link_lines(&optional[..MAX_OPTIONAL_LINKS]))
        };
        if let Some(url) = self.base.join(LLMS_FULL_TXT).ok().filter(|_| may_link(LLMS_FULL_TXT)) {
            lines +=
                &format!("- [Full text]({}): the pages above in one file\n", destination(&url));
        }
        text.extend((!lines.is_empty()).then(|| format!("\n## Optional\n\n{lines}")));
        LlmsTxtFiles { llms_txt: text, section_files }
    }

    /// The text of llms-full.txt. It has the Optional pages only if llms.txt lists them all.
    pub(crate) fn full_text(&self) -> String {
        let Layout { sections, optional } = &self.layout;
        let optional = optional.iter().copied().filter(|_| optional.len() <= MAX_OPTIONAL_LINKS);
        let pages = sections.iter().flat_map(|section| &section.entries).map(|entry| entry.page);
        let mut text = format!("# {}\n", self.title);
        for page in pages.chain(optional) {
            text += &format!("\n---\n\nSource: <{}>\n\n{}", page.url, page.markdown);
        }
        text
    }

    fn link_lines(&self, pages: &[&PageSummary]) -> String {
        let line = |page: &&PageSummary| {
            let description = page
                .descriptions()
                .find(|text| !self.generic_descriptions.contains(text) && *text != page.title)
                .map(|text| format!(": {}", as_inline_text(text)))
                .unwrap_or_default();
            let (title, url) = (as_inline_text(&page.title), destination(&page.link_target));
            format!("- [{title}]({url}){description}\n")
        };
        pages.iter().map(line).collect()
    }

    /// The most links that one section may have, if all sections together are to fit `max_links`.
    fn max_links_per_section(&self) -> usize {
        let sizes = self.layout.sections.iter().map(|section| section.entries.len());
        let total = |limit: usize| sizes.clone().map(|size| size.min(limit)).sum::<usize>();
        let longest = sizes.clone().max().unwrap_or(0);
        (1..=longest.min(self.max_links)).rfind(|&it| total(it) <= self.max_links).unwrap_or(1)
    }
}

/// A name like `llms-getting-started.txt` for a section's file, with a number if that is taken.
fn unused_file_name(section: &str, taken: &BTreeMap<String, String>) -> Option<String> {
    let words = section.split(|c: char| !c.is_ascii_alphanumeric()).filter(|it| !it.is_empty());
    let slug = Vec::from_iter(words.take(6)).join("-").to_lowercase();
    let name = |number| match number {
        1 if !slug.is_empty() => format!("llms-{slug}.txt"),
        _ => format!("llms-{slug}{number}.txt"),
    };
    (1..).map(name).find(|name| name != LLMS_FULL_TXT && !taken.contains_key(name))
}

/// The `limit` pages that lie least deep in a section, in the section's order.
fn shallowest_pages<'p>(section: &Section<'p>, limit: usize) -> Vec<&'p PageSummary> {
    let mut indexes = Vec::from_iter(0..section.entries.len());
    indexes.sort_by_key(|&index| section.entries[index].depth);
    indexes.truncate(limit);
    indexes.sort_unstable();
    indexes.into_iter().map(|index| section.entries[index].page).collect()
}

fn frequencies<'t>(texts: impl Iterator<Item = &'t str>) -> HashMap<&'t str, usize> {
    let mut counts = HashMap::new();
    texts.for_each(|text| *counts.entry(text).or_default() += 1);
    counts
}
