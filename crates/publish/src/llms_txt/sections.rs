//! Decides which section of llms.txt each page goes in. The policy's sections come first. Other
//! pages follow the site's table of contents if it has one, and else its folders.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use gatepost_site::page_key;
use url::Url;

use crate::page_summary::{PageSummary, TableOfContents};
use crate::policy::{LlmsSettings, PathPattern};

const FIRST_SECTION: &str = "Overview";
const LAST_SECTION: &str = "More";
/// Top-level paths that go to Optional: pages that only list other pages, and legal notices.
const OPTIONAL_PATHS: &str = "_modules archive archives author authors categories category cookies \
    genindex imprint page privacy privacy-policy py-modindex search tag tags";
/// If one top-level folder has this share of the pages, its subfolders become the sections.
const DOMINANT_FOLDER_SHARE: f64 = 0.8;

#[derive(Clone, Copy)]
pub(super) struct Entry<'p> {
    pub page: &'p PageSummary,
    /// How deep the page lies in the table of contents, or else among the folders.
    pub depth: usize,
}

pub(super) struct Section<'p> {
    pub name: String,
    pub entries: Vec<Entry<'p>>,
}

impl Section<'_> {
    fn named(name: &str) -> Self {
        Self { name: name.to_owned(), entries: Vec::new() }
    }
}

pub(super) struct Layout<'p> {
    pub sections: Vec<Section<'p>>,
    /// The pages of the section Optional.
    pub optional: Vec<&'p PageSummary>,
}

impl<'p> Layout<'p> {
    pub(super) fn new(
        pages: &'p [PageSummary],
        contents: &TableOfContents,
        settings: &LlmsSettings,
        base: &Url,
    ) -> Self {
        let by_key: HashMap<_, _> = pages.iter().map(|page| (page_key(&page.url), page)).collect();
        let mut listed = Vec::from_iter(contents.iter().filter_map(|link| {
            Some(Entry { page: by_key.get(&page_key(&link.url))?, depth: link.depth })
        }));
        let mut unlisted = Vec::from_iter(
            pages.iter().map(|page| Entry { page, depth: path_segments(base, page).len() }),
        );
        unlisted.sort_by_key(|entry| (entry.depth, &entry.page.url));
        // This removes the listed pages from `unlisted`. It also removes copies, such as a book's
        // index page that repeats its first chapter.
        let mut seen = HashSet::new();
        let mut is_new = |&Entry { page, .. }: &Entry<'p>| {
            seen.insert((&page.title, page.first_sentence.as_ref().unwrap_or(&page.markdown)))
        };
        listed.retain(&mut is_new);
        unlisted.retain(&mut is_new);

        // A list is the site's table of contents if it is nested and covers two thirds of the text.
        let bytes = |entries: &[Entry<'_>]| -> usize {
            entries.iter().map(|entry| entry.page.markdown.len()).sum()
        };
        let follows_contents = listed.windows(2).any(|pair| pair[1].depth > pair[0].depth)
            && bytes(&listed) > 2 * bytes(&unlisted);

        let sections = settings.sections.iter().map(|it| Section::named(&it.name.0)).collect();
        let mut layout = Self { sections, optional: Vec::new() };
        listed.retain(|&entry| !layout.place_by_policy(entry, settings));
        unlisted.retain(|&entry| !layout.place_by_policy(entry, settings));
        if follows_contents {
            layout.sections.extend(sections_from_contents(&listed));
            layout.optional.extend(unlisted.iter().map(|entry| entry.page));
        } else {
            let is_optional = |page: &&PageSummary| {
                let segments = path_segments(base, page);
                segments.first().is_some_and(|top| OPTIONAL_PATHS.split(' ').any(|it| it == top))
            };
            let (optional, main): (Vec<_>, Vec<_>) =
                listed.iter().chain(&unlisted).map(|entry| entry.page).partition(is_optional);
            layout.sections.extend(sections_from_folders(&main, base));
            layout.optional.extend(optional);
        }
        layout.sections.retain(|section| !section.entries.is_empty());
        layout
    }

    /// Keeps the first section and the largest others, and moves the remaining pages to Optional.
    pub(super) fn limit_sections(&mut self, limit: usize) {
        let mut by_size = Vec::from_iter(0..self.sections.len());
        by_size.sort_by_key(|&index| (index > 0, Reverse(self.sections[index].entries.len())));
        for &index in by_size.iter().skip(limit) {
            self.optional.extend(self.sections[index].entries.drain(..).map(|entry| entry.page));
        }
        self.sections.retain(|section| !section.entries.is_empty());
    }

    /// Puts the page where the policy says. Returns false if the policy does not say.
    fn place_by_policy(&mut self, entry: Entry<'p>, settings: &LlmsSettings) -> bool {
        let matches = |paths: &[PathPattern]| paths.iter().any(|it| it.matches(&entry.page.url));
        if matches(&settings.optional) {
            self.optional.push(entry.page);
        } else if let Some(index) = settings.sections.iter().position(|it| matches(&it.paths)) {
            self.sections[index].entries.push(entry);
        } else {
            return false;
        }
        true
    }
}

/// Makes a section of each top-level entry. Entries without children share one section if they
/// come before all those with children, and another if they come after.
fn sections_from_contents<'p>(entries: &[Entry<'p>]) -> Vec<Section<'p>> {
    let top = entries.iter().map(|entry| entry.depth).min().unwrap_or(0);
    let count_nested = |entries: &[Entry<'_>]| entries.iter().filter(|it| it.depth > top).count();
    let [mut first, mut last] = [FIRST_SECTION, LAST_SECTION].map(Section::named);
    let (mut chapters, mut nested_left) = (Vec::new(), count_nested(entries));
    for chapter in entries.chunk_by(|_, next| next.depth > top) {
        nested_left -= count_nested(chapter);
        match chapter {
            [single] if chapters.is_empty() => first.entries.push(*single),
            [single] if nested_left == 0 => last.entries.push(*single),
            _ => chapters
                .push(Section { name: chapter[0].page.title.clone(), entries: chapter.to_vec() }),
        }
    }
    [first].into_iter().chain(chapters).chain([last]).collect()
}

/// Makes a section of each folder. Pages outside any folder go in the first section.
fn sections_from_folders<'p>(pages: &[&'p PageSummary], base: &Url) -> Vec<Section<'p>> {
    let paths = Vec::from_iter(pages.iter().map(|page| path_segments(base, page)));
    let mut page_counts = HashMap::<&[String], usize>::new();
    for path in &paths {
        for depth in 1..=path.len().min(2) {
            *page_counts.entry(&path[..depth]).or_default() += 1;
        }
    }
    let (mut sections, mut index_of_folder) = (vec![Section::named(FIRST_SECTION)], HashMap::new());
    for (&page, path) in pages.iter().zip(&paths) {
        let pages_under = |depth| path.get(..depth).map_or(0, |folder| page_counts[folder]);
        let is_dominant = pages_under(1) as f64 >= DOMINANT_FOLDER_SHARE * pages.len() as f64;
        let folder = if is_dominant && pages_under(2) > 1 {
            &path[..2]
        } else if pages_under(1) > 1 || path.len() > 1 {
            &path[..1]
        } else {
            &[]
        };
        let index = folder.last().map_or(0, |name| {
            *index_of_folder.entry(folder).or_insert_with(|| {
                sections.push(Section::named(&title_of_folder(name)));
                sections.len() - 1
            })
        });
        // The title of a folder's index page is a better heading than the folder's name.
        if !folder.is_empty() && path == folder {
            sections[index].name.clone_from(&page.title);
        }
        sections[index].entries.push(Entry { page, depth: path.len() });
    }
    sections.iter_mut().for_each(|section| section.entries.sort_by_key(|entry| entry.depth));
    sections
}

/// The segments of the page's path below `base`, without `index.html` or `.html`.
fn path_segments(base: &Url, page: &PageSummary) -> Vec<String> {
    let (key, root) = (page_key(&page.url), page_key(base));
    let path = key.strip_prefix(&root).unwrap_or(&key);
    path.split('/').filter(|name| !name.is_empty()).map(str::to_owned).collect()
}

/// Turns `getting-started` into `Getting started`.
fn title_of_folder(name: &str) -> String {
    if ["api", "cli", "faq", "sdk"].contains(&name) {
        return name.to_uppercase();
    }
    let mut letters = name.chars().map(|c| if c == '-' || c == '_' { ' ' } else { c });
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
