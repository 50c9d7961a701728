//! Which page goes under which heading: as the policy says, or the site's own table of contents, or its folders.

use std::collections::{BTreeMap, HashMap, HashSet};

use url::Url;

use crate::policy::Llms;
use crate::summary::{Contents, Summary, page_key};

const FIRST: &str = "Overview";
const MORE: &str = "More";
/// Pages that only list others, and small print.
const MINOR_NAMES: [&str; 17] = [
    "_modules",
    "archive",
    "archives",
    "author",
    "authors",
    "categories",
    "category",
    "cookies",
    "genindex",
    "imprint",
    "page",
    "privacy",
    "privacy-policy",
    "py-modindex",
    "search",
    "tag",
    "tags",
];
/// A folder with this share of the pages is the site, and its own folders are the sections.
const DOMINANT: f64 = 0.8;

pub(super) struct Section<'p> {
    pub name: String,
    /// In order, each with how deep it lies.
    pub pages: Vec<(usize, &'p Summary)>,
}

pub(super) struct Arrangement<'p> {
    pub sections: Vec<Section<'p>>,
    pub optional: Vec<&'p Summary>,
}

impl<'p> Arrangement<'p> {
    pub(super) fn of(
        pages: &'p [Summary],
        contents: &Contents,
        settings: &Llms,
        base: &Url,
    ) -> Self {
        let by_key =
            HashMap::<_, _>::from_iter(pages.iter().map(|page| (page_key(&page.url), page)));
        let listed = Vec::from_iter(
            contents.iter().filter_map(|(depth, url)| Some((*depth, *by_key.get(&page_key(url))?))),
        );
        let mut unlisted = Vec::from_iter(pages.iter().map(|page| (below(base, page).len(), page)));
        unlisted.sort_by_key(|&(depth, page)| (depth, &page.url));
        // Of pages that are the same, such as a book's first chapter and its index, one is enough.
        let mut seen = HashSet::new();
        let [listed, unlisted] = [listed, unlisted].map(|mut pages| {
            pages.retain(|(_, page)| {
                seen.insert((&page.title, page.opening.as_ref().unwrap_or(&page.markdown)))
            });
            pages
        });
        let bytes = |pages: &[(usize, &Summary)]| {
            pages.iter().map(|(_, page)| page.markdown.len()).sum::<usize>()
        };
        let is_outline = listed.windows(2).any(|pair| pair[1].0 > pair[0].0)
            && bytes(&listed) > 2 * bytes(&unlisted);

        let mut this = Self {
            sections: Vec::from_iter(
                settings
                    .sections
                    .iter()
                    .map(|it| Section { name: it.name.0.clone(), pages: Vec::new() }),
            ),
            optional: Vec::new(),
        };
        let [listed, unlisted] =
            [listed, unlisted].map(|pages| this.take_assigned(pages, settings));
        if is_outline {
            this.sections.extend(by_outline(&listed));
            this.optional.extend(unlisted.into_iter().map(|(_, page)| page));
        } else {
            let is_minor = |page: &Summary| {
                below(base, page).first().is_some_and(|name| MINOR_NAMES.contains(&name.as_str()))
            };
            let (minor, major): (Vec<_>, Vec<_>) = listed
                .into_iter()
                .chain(unlisted)
                .map(|(_, page)| page)
                .partition(|page| is_minor(page));
            this.sections.extend(by_folder(major, base));
            this.optional.extend(minor);
        }
        this.sections.retain(|section| !section.pages.is_empty());
        this
    }

    /// Gives back those that the policy does not place.
    fn take_assigned(
        &mut self,
        mut pages: Vec<(usize, &'p Summary)>,
        settings: &Llms,
    ) -> Vec<(usize, &'p Summary)> {
        pages.retain(|&(depth, page)| {
            let section = settings
                .sections
                .iter()
                .position(|section| section.paths.iter().any(|path| path.matches(&page.url)));
            match section {
                _ if settings.optional.iter().any(|path| path.matches(&page.url)) => {
                    self.optional.push(page)
                }
                Some(nth) => self.sections[nth].pages.push((depth, page)),
                None => return true,
            }
            false
        });
        pages
    }
}

/// Each top entry is a section, but single pages at the start and at the end are gathered.
fn by_outline<'p>(pages: &[(usize, &'p Summary)]) -> Vec<Section<'p>> {
    let top = pages.iter().map(|(depth, _)| *depth).min().unwrap_or(0);
    let [mut first, mut more] =
        [FIRST, MORE].map(|name| Section { name: name.to_owned(), pages: Vec::new() });
    let mut chapters = Vec::new();
    let mut deeper_to_come = pages.iter().filter(|(depth, _)| *depth > top).count();
    for chapter in pages.chunk_by(|_, next| next.0 > top) {
        deeper_to_come -= chapter.iter().filter(|(depth, _)| *depth > top).count();
        match chapter {
            [alone] if chapters.is_empty() => first.pages.push(*alone),
            [alone] if deeper_to_come == 0 => more.pages.push(*alone),
            _ => {
                chapters.push(Section { name: chapter[0].1.title.clone(), pages: chapter.to_vec() })
            }
        }
    }
    [first].into_iter().chain(chapters).chain([more]).collect()
}

fn by_folder<'p>(pages: Vec<&'p Summary>, base: &Url) -> Vec<Section<'p>> {
    let paths = Vec::from_iter(pages.iter().map(|page| below(base, page)));
    let mut sizes = HashMap::<&[String], usize>::new();
    paths
        .iter()
        .flat_map(|path| (1..=path.len().min(2)).map(|depth| &path[..depth]))
        .for_each(|folder| *sizes.entry(folder).or_default() += 1);
    let (mut sections, mut places) =
        (vec![Section { name: FIRST.to_owned(), pages: Vec::new() }], BTreeMap::new());
    for (&page, path) in pages.iter().zip(&paths) {
        let size =
            |depth| path.get(..depth).and_then(|folder| sizes.get(folder)).copied().unwrap_or(0);
        let is_folder = |depth: usize| size(depth) > 1 || path.len() > depth;
        let depth = if size(1) as f64 >= DOMINANT * pages.len() as f64 && size(2) > 1 {
            2
        } else {
            usize::from(is_folder(1))
        };
        let place = match path[..depth].last() {
            None => 0,
            Some(name) => *places.entry(&path[..depth]).or_insert_with(|| {
                sections.push(Section { name: in_words(name), pages: Vec::new() });
                sections.len() - 1
            }),
        };
        // A folder's own page knows its name best.
        if depth > 0 && path.len() == depth {
            sections[place].name.clone_from(&page.title);
        }
        sections[place].pages.push((path.len(), page));
    }
    sections.iter_mut().for_each(|section| section.pages.sort_by_key(|&(depth, _)| depth));
    sections
}

/// The names on the way from the site's root to the page.
fn below(base: &Url, page: &Summary) -> Vec<String> {
    let (key, root) = (page_key(&page.url), page_key(base));
    key.strip_prefix(&root)
        .unwrap_or(&key)
        .split('/')
        .filter(|name| !name.is_empty())
        .map(str::to_owned)
        .collect()
}

fn in_words(folder: &str) -> String {
    let mut letters = folder.chars().map(|c| if c == '-' || c == '_' { ' ' } else { c });
    if ["api", "cli", "faq", "sdk"].contains(&folder) {
        folder.to_uppercase()
    } else {
        letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
    }
}
