//! Writes one llms.txt, and a file for each of its sections that it has no room for.

use std::collections::{BTreeMap, HashSet};

use gatepost_page::{as_inline_text, as_label, destination};
use gatepost_site::url_of_file;
use gatepost_text::count;
use url::Url;

use super::file_names::{FileNames, LLMS_FULL_TXT};
use super::layout::Layout;
use super::listed_page::{ListedPage, frequencies};
use super::sections::Section;
use crate::editions::Edition;
use crate::navigation::title_of_folder;
use crate::policy::LlmsSettings;

/// With this many links and their descriptions, the file still passes the rule `llms-too-long`.
const DEFAULT_MAX_LINKS: usize = 150;
/// Long URLs and descriptions lower the number of links, so that the sections stay below this size.
const MAX_SECTIONS_BYTES: usize = 42_000;
pub(super) const MAX_OPTIONAL_LINKS: usize = 30;
/// If there are more sections, the pages of the smallest ones move to Optional.
const MAX_SECTIONS: usize = 40;

/// A link in Optional to another file of ours.
pub(super) struct OptionalLink {
    title: String,
    file: String,
    notes: String,
}

impl OptionalLink {
    pub(super) fn to_full_text(is_split: bool) -> Self {
        let notes = if is_split {
            "the pages of each section in one file"
        } else {
            "the pages above in one file"
        };
        Self {
            title: "Full text".to_owned(),
            file: LLMS_FULL_TXT.to_owned(),
            notes: notes.to_owned(),
        }
    }

    pub(super) fn to_edition(edition: &Edition, file: String, pages: usize) -> Self {
        let kind = if edition.is_translation { "language" } else { "version" };
        let notes = format!("the index of {} in another {kind}", count(pages, "page"));
        Self { title: edition.name.replacen("version ", "Version ", 1), file, notes }
    }
}

pub(super) struct IndexWriter<'p> {
    /// The title and the summary are escaped as Markdown.
    pub title: String,
    summary: Option<String>,
    pub layout: Layout<'p>,
    /// Descriptions that three or more pages share. They say nothing about any one page.
    generic_descriptions: HashSet<&'p str>,
    max_links: usize,
    /// It does not apply if the owner has chosen the number of links.
    max_bytes: usize,
    base: &'p Url,
}

impl<'p> IndexWriter<'p> {
    pub(super) fn new(
        title: &str,
        summary: Option<&str>,
        mut layout: Layout<'p>,
        settings: &LlmsSettings,
        base: &'p Url,
    ) -> Self {
        let in_sections = layout.sections.iter().flat_map(|it| &it.entries).map(|it| it.page);
        let pages = in_sections.chain(layout.optional.iter().chain(&layout.listings).copied());
        let mut descriptions = frequencies(pages.flat_map(|page| page.summary.descriptions()));
        descriptions.retain(|_, times| *times > 2);
        let max_links = settings.max_links.map_or(DEFAULT_MAX_LINKS, usize::from);
        layout.limit_sections(MAX_SECTIONS.min(max_links));
        Self {
            title: as_label(title),
            summary: summary.map(as_inline_text),
            layout,
            generic_descriptions: descriptions.into_keys().collect(),
            max_links,
            max_bytes: settings.max_links.map_or(MAX_SECTIONS_BYTES, |_| usize::MAX),
            base,
        }
    }

    /// The files, by name. `stem` is the name of llms.txt without `.txt`. The pages of a section
    /// that can have no file of its own are listed in Optional, so that each page is in some index.
    pub(super) fn files(
        &self,
        stem: &str,
        more: &[OptionalLink],
        names: &mut FileNames<'_>,
    ) -> BTreeMap<String, String> {
        let mut text = format!("# {}\n", self.title);
        text.extend(self.summary.as_ref().map(|summary| format!("\n> {summary}\n")));
        let mut files = BTreeMap::new();
        // Writes a file with all the lines of a section, and returns the line that links to it.
        let mut add_section_file = |section: &str, lines: &[String]| {
            let name = names.for_section(stem, section)?;
            let (section, url) = (as_label(section), self.link_to(&name));
            files.insert(
                name,
                format!("# {}: {section}\n\n## {section}\n\n{}", self.title, lines.concat()),
            );
            Some(format!("- [{section}: all {}]({url})\n", count(lines.len(), "page")))
        };
        let sections =
            Vec::from_iter(self.layout.sections.iter().map(|it| SectionLines::new(it, self)));
        let (max_links, mut optional) = (self.max_links_per_section(&sections), Vec::new());
        for section in &sections {
            text += &format!("\n## {}\n\n", as_label(section.name));
            if section.lines.len() <= max_links {
                text += &section.lines.concat();
                continue;
            }
            let link = add_section_file(section.name, &section.lines);
            let (shown, rest) = section.split(max_links - usize::from(link.is_some()));
            text.extend(shown.into_iter().map(String::as_str));
            optional.extend(rest.into_iter().filter(|_| link.is_none()).cloned());
            text.extend(link);
        }
        let Layout { overflow, optional: stated, listings, .. } = &self.layout;
        let overflow = overflow.iter().flat_map(|it| &it.entries).map(|it| it.page);
        optional.extend(
            self.link_lines(&Vec::from_iter(
                overflow.chain(stated.iter().chain(listings).copied()),
            )),
        );
        let is_long = optional.len() > MAX_OPTIONAL_LINKS;
        let mut lines = is_long
            .then(|| add_section_file("Other", &optional))
            .flatten()
            .unwrap_or_else(|| optional.concat());
        for OptionalLink { title, file, notes } in more {
            lines += &format!("- [{}]({}): {notes}\n", as_label(title), self.link_to(file));
        }
        text.extend((!lines.is_empty()).then(|| format!("\n## Optional\n\n{lines}")));
        files.insert(format!("{stem}.txt"), text);
        files
    }

    pub(super) fn link_to(&self, file: &str) -> String {
        destination(&url_of_file(self.base, file))
    }

    /// Pages of one title are told apart by their folders.
    fn link_lines(&self, pages: &[&ListedPage<'_>]) -> Vec<String> {
        let titles = frequencies(pages.iter().map(|page| &*page.summary.title));
        let line = |page: &&ListedPage<'_>| {
            let own_title = &page.summary.title;
            let description = (page.summary.descriptions())
                .find(|text| !self.generic_descriptions.contains(text) && text != own_title)
                .map(|text| format!(": {}", as_label(text)))
                .unwrap_or_default();
            let mut names = page.path.iter().rev().map(|name| title_of_folder(name));
            let title = match names
                .find(|name| titles[&**own_title] > 1 && !name.eq_ignore_ascii_case(own_title))
            {
                Some(name) => format!("{own_title} ({name})"),
                None => own_title.clone(),
            };
            let url = destination(page.summary.twin.as_ref().unwrap_or(page.url));
            format!("- [{}]({url}){description}\n", as_label(&title))
        };
        pages.iter().map(line).collect()
    }

    /// The most links that one section may have, if all sections together are to fit the limits.
    fn max_links_per_section(&self, sections: &[SectionLines<'_>]) -> usize {
        let fits = |limit: usize| {
            let shown = sections
                .iter()
                .flat_map(|it| it.by_depth.iter().take(limit).map(|&nth| it.lines[nth].len()));
            let (links, bytes) =
                shown.fold((0, 0), |(links, bytes), length| (links + 1, bytes + length));
            links <= self.max_links && bytes <= self.max_bytes
        };
        let longest = sections.iter().map(|it| it.lines.len()).max().unwrap_or(0);
        Vec::from_iter(1..=longest).partition_point(|&limit| fits(limit)).max(1)
    }
}

struct SectionLines<'s> {
    name: &'s str,
    lines: Vec<String>,
    /// The indexes of the lines, those of the least deep pages first.
    by_depth: Vec<usize>,
}

impl<'s> SectionLines<'s> {
    fn new(section: &'s Section<'_>, writer: &IndexWriter<'_>) -> Self {
        let lines = writer.link_lines(&Vec::from_iter(section.entries.iter().map(|it| it.page)));
        let mut by_depth = Vec::from_iter(0..lines.len());
        by_depth.sort_by_key(|&nth| section.entries[nth].depth);
        Self { name: &section.name, lines, by_depth }
    }

    /// The lines of the `limit` least deep pages, and the rest, both in the section's order.
    fn split(&self, limit: usize) -> (Vec<&String>, Vec<&String>) {
        let in_order = |indexes: &[usize]| {
            let mut indexes = indexes.to_vec();
            indexes.sort_unstable();
            indexes.into_iter().map(|nth| &self.lines[nth]).collect()
        };
        (in_order(&self.by_depth[..limit]), in_order(&self.by_depth[limit..]))
    }
}
