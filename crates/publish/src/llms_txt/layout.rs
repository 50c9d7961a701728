//! Decides where each page of an edition goes: into a section, into Optional, or nowhere because it
//! is a copy. The policy's sections come first, and the rest follow the site's navigation.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use gatepost_site::primary_subtag;

use super::listed_page::{ListedPage, home_of, majority};
use super::sections::{self, Entry, Section};
use crate::listings::{is_compilation, is_listing};
use crate::navigation::{Placement, SiteMenu, arrange};
use crate::policy::{LlmsSettings, PathPattern};

#[derive(Default)]
pub(super) struct Layout<'p> {
    pub sections: Vec<Section<'p>>,
    /// The sections that llms.txt has no room for. Their pages are listed in Optional.
    pub overflow: Vec<Section<'p>>,
    /// The pages that the policy puts in Optional, and single pages in another language.
    pub optional: Vec<&'p ListedPage<'p>>,
    /// Tag, archive and index pages, and pages that only head a group or repeat others. They
    /// come last in Optional.
    pub listings: Vec<&'p ListedPage<'p>>,
    /// Each page whose text another has too, with that other.
    pub duplicates: Vec<(usize, usize)>,
}

impl<'p> Layout<'p> {
    pub(super) fn new(
        pages: &'p [ListedPage<'p>],
        menus: &[&SiteMenu],
        settings: &LlmsSettings,
    ) -> Self {
        let by_id: HashMap<_, _> = pages.iter().map(|page| (page.id, page)).collect();
        let paths = pages.iter().map(|page| (page.id, &page.path[..])).collect();
        let home = home_of(pages);
        // An index of terms is a large nested list too, but a page of contents is the real thing.
        let may_use = |source: usize| {
            by_id.get(&source).is_none_or(|it| {
                ["contents", "toc"].iter().any(|name| it.path == [*name])
                    || !is_listing(&it.path, false, true)
            })
        };
        let branches = arrange(&paths, home.map(|page| page.id), menus, may_use);
        let mut placed = Vec::from_iter(branches.iter().flat_map(|branch| branch.pages()));
        placed.splice(..0, home.map(|home| (home.id, 0, Placement::MainMenu)));

        let named = settings
            .sections
            .iter()
            .map(|it| Section { name: it.name.0.clone(), entries: Vec::new() });
        let mut layout = Self { sections: named.collect(), ..Self::default() };
        let originals = originals(placed.iter().map(|&(id, _, placement)| (by_id[&id], placement)));
        let language = majority(pages, |page| page.language).map(primary_subtag);
        let mut remaining = HashMap::new();
        let titles = HashSet::from_iter(pages.iter().map(|page| &*page.summary.title));
        for (nth, &(id, depth, placement)) in placed.iter().enumerate() {
            let has_children =
                placed.get(nth + 1).is_some_and(|(_, next_depth, _)| *next_depth > depth);
            let page = by_id[&id];
            let matches = |paths: &[PathPattern]| paths.iter().any(|it| it.matches(page.url));
            let original = originals[&*page.summary.markdown];
            if original != id {
                layout.duplicates.push((id, original));
            } else if matches(&settings.optional) {
                layout.optional.push(page);
            } else if let Some(nth) = settings.sections.iter().position(|it| matches(&it.paths)) {
                layout.sections[nth].entries.push(Entry { page, depth });
            } else if is_listing(
                &page.path,
                page.summary.is_mostly_links,
                placement == Placement::MainMenu,
            ) || has_children && page.summary.markdown.lines().count() == 1
                || is_compilation(&page.summary.markdown, &titles)
            {
                layout.listings.push(page);
            } else if placement == Placement::Folder
                && page
                    .language
                    .zip(language)
                    .is_some_and(|(own, main)| primary_subtag(own) != main)
            {
                layout.optional.push(page);
            } else {
                remaining.insert(id, page);
            }
        }
        let home = home.filter(|home| remaining.contains_key(&home.id));
        let own = sections::from_branches(branches, home, &by_id, &remaining);
        layout.sections = sections::with_distinct_names(std::mem::take(&mut layout.sections), own);
        layout
    }

    /// Keeps the first section and the largest others.
    pub(super) fn limit_sections(&mut self, limit: usize) {
        let mut by_size = Vec::from_iter(0..self.sections.len());
        by_size.sort_by_key(|&index| (index > 0, Reverse(self.sections[index].entries.len())));
        let kept = HashSet::<usize>::from_iter(by_size.into_iter().take(limit));
        for (index, section) in std::mem::take(&mut self.sections).into_iter().enumerate() {
            if kept.contains(&index) {
                self.sections.push(section)
            } else {
                self.overflow.push(section)
            }
        }
    }
}

/// For each text, the page that is listed for it: the first that a menu has, or else the first.
fn originals<'p>(
    pages: impl Iterator<Item = (&'p ListedPage<'p>, Placement)>,
) -> HashMap<&'p str, usize> {
    let mut pages = Vec::from_iter(pages);
    // A book's home page is often a copy of its first chapter, which then keeps its place.
    pages.sort_by_key(|(page, placement)| (*placement == Placement::Folder, page.path.is_empty()));
    pages.into_iter().rev().map(|(page, _)| (&*page.summary.markdown, page.id)).collect()
}
