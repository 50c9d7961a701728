//! Turns the top of a site's tree into the sections of llms.txt, and names them.

use std::collections::{HashMap, HashSet};

use super::listed_page::ListedPage;
use crate::navigation::{Branch, Placement, title_of_folder};

const FIRST_SECTION: &str = "Overview";
const LAST_SECTION: &str = "More";
/// Between two groups, up to this many single pages keep their place, each as a section.
const MAX_SINGLE_PAGE_SECTIONS: usize = 2;
/// If one branch has this share of the pages, its groups become sections.
const DOMINANT_SHARE: f64 = 0.8;

type Pages<'p> = HashMap<usize, &'p ListedPage<'p>>;

#[derive(Clone, Copy)]
pub(super) struct Entry<'p> {
    pub page: &'p ListedPage<'p>,
    /// How deep the page lies in its section.
    pub depth: usize,
}

pub(super) struct Section<'p> {
    pub name: String,
    pub entries: Vec<Entry<'p>>,
}

/// Makes a section of each top-level group. Single pages share one section if they come before
/// all the groups, and another if they come later. Only the `wanted` pages are listed.
pub(super) fn from_branches<'p>(
    mut branches: Vec<Branch>,
    home: Option<&'p ListedPage<'p>>,
    all: &Pages<'p>,
    wanted: &Pages<'p>,
) -> Vec<Section<'p>> {
    let entries = |branch: &Branch| {
        let pages = branch.pages().into_iter();
        Vec::from_iter(
            pages.filter_map(|(id, depth, _)| Some(Entry { page: wanted.get(&id)?, depth })),
        )
    };
    while split_dominant(&mut branches, |branch| entries(branch).len()) {}
    let has_menu = branches.iter().any(|branch| branch.placement == Placement::MainMenu);
    // Beside a site's main menu, one page in a folder or in a box of links is no section.
    let is_group = |branch: &Branch| match &entries(branch)[..] {
        [] => false,
        [only] => only.depth > 0 && (branch.placement == Placement::MainMenu || !has_menu),
        _ => true,
    };
    branches.retain(|branch| !entries(branch).is_empty());
    if !has_menu {
        branches.sort_by_cached_key(is_group);
    }
    let [mut first, mut last] = [FIRST_SECTION, LAST_SECTION]
        .map(|name| Section { name: name.to_owned(), entries: Vec::new() });
    first.entries.extend(home.map(|page| Entry { page, depth: 0 }));
    let kinds = Vec::from_iter(branches.iter().map(|branch| (branch, is_group(branch))));
    let runs = Vec::from_iter(kinds.chunk_by(|(_, one), (_, other)| one == other));
    let mut groups = Vec::new();
    for (nth, run) in runs.iter().enumerate() {
        let is_short_interlude = nth + 1 < runs.len() && run.len() <= MAX_SINGLE_PAGE_SECTIONS;
        for &(branch, is_group) in *run {
            let is_in_menu = branch.placement == Placement::MainMenu;
            if !is_group && nth == 0 && (is_in_menu || !has_menu) {
                first.entries.extend(entries(branch));
            } else if is_group || is_short_interlude && is_in_menu {
                let title = || branch.page.map(|id| &*all[&id].summary.title);
                let name = branch.label.as_deref().filter(|it| !it.is_empty()).or_else(title);
                groups.push(Section {
                    name: without_number(name.unwrap_or(LAST_SECTION)).to_owned(),
                    entries: entries(branch),
                });
            } else {
                last.entries.extend(entries(branch));
            }
        }
    }
    [first].into_iter().chain(groups).chain([last]).collect()
}

/// Lifts the groups out of a branch that has nearly all the pages, if they hold most of its pages.
/// Returns whether it did.
fn split_dominant(branches: &mut Vec<Branch>, size: impl Fn(&Branch) -> usize) -> bool {
    let sizes = Vec::from_iter(branches.iter().map(&size));
    let total: usize = sizes.iter().sum();
    let Some(nth) =
        sizes.iter().position(|&it| it > 1 && it as f64 >= DOMINANT_SHARE * total as f64)
    else {
        return false;
    };
    let is_group = |branch: &Branch| !branch.children.is_empty();
    let groups = Vec::from_iter(branches[nth].children.iter().filter(|it| is_group(it)));
    let in_groups: usize = groups.iter().map(|it| size(it)).sum();
    // The groups of a menu are the author's own, unless there is only one.
    let has_sibling_groups =
        branches.iter().filter(|it| is_group(it) && it.placement != Placement::Folder).count() > 1;
    if in_groups * 2 <= sizes[nth]
        || has_sibling_groups && branches[nth].placement != Placement::Folder
    {
        return false;
    }
    let groups = Vec::from_iter(branches[nth].children.extract_if(.., |it| is_group(it)));
    branches.splice(nth + 1..nth + 1, groups);
    true
}

/// Removes a chapter's number, as in `4. Syntax` or `II. The Language`.
fn without_number(name: &str) -> &str {
    let is_number = |text: &str| {
        !text.is_empty()
            && (text.chars().all(|c| c.is_ascii_digit() || c == '.')
                || text.chars().all(|c| "IVX".contains(c)))
    };
    name.split_once(". ").filter(|(number, _)| is_number(number)).map_or(name, |(_, rest)| rest)
}

/// The policy's sections and then the site's, without the empty ones. One of the site's joins the
/// policy's of the same name. Others that share a name are told apart by their folder, or by a number.
pub(super) fn with_distinct_names<'p>(
    stated: Vec<Section<'p>>,
    own: Vec<Section<'p>>,
) -> Vec<Section<'p>> {
    let (mut sections, mut stated_at) = (Vec::<Section<'_>>::new(), HashMap::<_, usize>::new());
    let stated_count = stated.len();
    for (nth, section) in stated.into_iter().chain(own).enumerate() {
        match stated_at.get(&section.name.to_lowercase()) {
            Some(&at) => sections[at].entries.extend(section.entries),
            None if nth < stated_count => {
                stated_at.insert(section.name.to_lowercase(), sections.len());
                sections.push(section);
            }
            None => sections.push(section),
        }
    }
    sections.retain(|section| !section.entries.is_empty());
    let mut uses = HashMap::from([("optional".to_owned(), 1)]);
    sections.iter().for_each(|it| *uses.entry(it.name.to_lowercase()).or_default() += 1);
    let mut taken = HashSet::from(["optional".to_owned()]);
    for section in &mut sections {
        let folder = section.folder().filter(|_| uses[&section.name.to_lowercase()] > 1);
        let name =
            folder.map_or(section.name.clone(), |folder| format!("{folder}: {}", section.name));
        let mut candidates =
            [name.clone()].into_iter().chain((2..).map(|number| format!("{name} ({number})")));
        section.name = candidates.find(|it| taken.insert(it.to_lowercase())).unwrap_or(name);
    }
    sections
}

impl Section<'_> {
    /// The deepest folder that has all its pages, and whose name is not the section's own.
    fn folder(&self) -> Option<String> {
        let first = &self.entries.first()?.page.path;
        let has_all = |depth: &usize| {
            self.entries.iter().all(|it| it.page.path.starts_with(&first[..*depth]))
        };
        let names =
            (1..=first.len()).rev().filter(has_all).map(|depth| title_of_folder(&first[depth - 1]));
        names.into_iter().find(|name| !name.eq_ignore_ascii_case(&self.name))
    }
}
