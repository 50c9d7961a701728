//! The distinct menus of a site, reduced to the links that lead to its pages.

use std::collections::{HashMap, HashSet};

use gatepost_page::{Menu, MenuItem, MenuKind};
use gatepost_site::page_key;
use url::Url;

/// These name a menu, or a page's neighbours, and no part of the site.
const GENERIC_LABELS: [&str; 12] = [
    "contents",
    "main navigation",
    "menu",
    "navigation",
    "next topic",
    "on this page",
    "previous topic",
    "recent posts",
    "related topics",
    "sidebar navigation",
    "table of contents",
    "this page",
];

/// The index of each page of the site, by [`page_key`].
pub(crate) struct PageIds(HashMap<String, usize>);

impl PageIds {
    pub(crate) fn new(urls: impl Iterator<Item = Url>) -> Self {
        let mut ids = HashMap::new();
        urls.enumerate().for_each(|(id, url)| _ = ids.entry(page_key(&url)).or_insert(id));
        Self(ids)
    }
}

#[derive(Clone, Debug, Eq, Hash, PartialEq)]
pub(super) struct Item {
    /// It is empty for a link without children, whose page has a title of its own.
    pub label: String,
    pub page: Option<usize>,
    pub children: Vec<Item>,
    /// Whether it also had links to other sites.
    has_other_links: bool,
}

pub(crate) struct SiteMenu {
    pub(super) kind: MenuKind,
    pub(super) items: Vec<Item>,
    /// The first page that has it.
    pub source: usize,
    /// Whether it links to a page that has it, as a sidebar does and a box of related links does not.
    pub(super) includes_source: bool,
}

/// A menu that many pages share is kept once, so that memory does not grow with their product.
#[derive(Default)]
pub(crate) struct MenuSet(HashMap<(MenuKind, Vec<Item>), Occurrences>);

#[derive(Clone, Copy)]
struct Occurrences {
    /// The first page that has the menu, and the menu's position on that page.
    first: (usize, usize),
    includes_source: bool,
}

impl MenuSet {
    pub(crate) fn of_page(source: usize, menus: Vec<Menu>, ids: &PageIds) -> Self {
        let mut set = Self::default();
        for (nth, Menu { kind, items }) in menus.into_iter().enumerate() {
            let mut seen = HashSet::new();
            let items = own_items(items, ids, &mut seen);
            if !items.is_empty() {
                let found =
                    Occurrences { first: (source, nth), includes_source: seen.contains(&source) };
                set.0.entry((kind, items)).or_insert(found);
            }
        }
        set
    }

    pub(crate) fn union(mut self, other: Self) -> Self {
        for (menu, found) in other.0 {
            let known = self.0.entry(menu).or_insert(found);
            known.first = known.first.min(found.first);
            known.includes_source |= found.includes_source;
        }
        self
    }

    /// In the order of the pages, and of the menus on each.
    pub(crate) fn into_menus(self) -> Vec<SiteMenu> {
        let mut menus = Vec::from_iter(self.0);
        menus.sort_unstable_by_key(|(_, found)| found.first);
        let menus = menus.into_iter().map(|((kind, items), found)| SiteMenu {
            kind,
            items,
            source: found.first.0,
            includes_source: found.includes_source,
        });
        menus.collect()
    }
}

/// Keeps the first link to each page of the site, and the groups that have one.
fn own_items(items: Vec<MenuItem>, ids: &PageIds, seen: &mut HashSet<usize>) -> Vec<Item> {
    let mut kept = Vec::new();
    for MenuItem { label, url, children } in items {
        let target = url.as_ref().and_then(|url| ids.0.get(&page_key(url))).copied();
        let page = target.filter(|&page| seen.insert(page));
        let links = children.len();
        let children = own_items(children, ids, seen);
        let has_other_links = children.len() < links;
        let is_part_of_page = page.is_none() && url.is_some_and(|url| url.fragment().is_some());
        if is_part_of_page || page.is_none() && names_no_group(&label) {
            kept.extend(children);
        } else if !children.is_empty() {
            kept.push(Item { label, page, children, has_other_links });
        } else if page.is_some() {
            kept.push(Item { label: String::new(), page, children, has_other_links: false });
        }
    }
    kept
}

/// A blog's list of posts is parted by years, which make poor sections.
fn names_no_group(label: &str) -> bool {
    let label = label.trim_end_matches(':').to_lowercase();
    GENERIC_LABELS.contains(&&*label) || !label.contains(char::is_alphabetic)
}

impl Item {
    /// Its page, and then those below it.
    pub(super) fn pages(&self) -> Vec<usize> {
        let (mut pages, mut pending) = (Vec::new(), vec![self]);
        while let Some(item) = pending.pop() {
            pages.extend(item.page);
            pending.extend(item.children.iter().rev());
        }
        pages
    }
}

/// Drops the links that `is_wanted` refuses. Their children stay, under the link's text. It also
/// drops each switch of language or version, which is a group whose other links all lead elsewhere
/// and leave only `source`, the page that has the menu.
pub(super) fn retain_pages(
    items: &[Item],
    source: usize,
    is_wanted: &impl Fn(usize) -> bool,
) -> Vec<Item> {
    let retain = |item: &Item| {
        let (page, children) = (
            item.page.filter(|&it| is_wanted(it)),
            retain_pages(&item.children, source, is_wanted),
        );
        let is_switch = (item.has_other_links || children.len() < item.children.len())
            && matches!(&children[..], [only] if only.page == Some(source) && only.children.is_empty());
        let is_kept = !is_switch && (page.is_some() || !children.is_empty());
        is_kept.then(|| Item { label: item.label.clone(), page, children, has_other_links: false })
    };
    items.iter().filter_map(retain).collect()
}
