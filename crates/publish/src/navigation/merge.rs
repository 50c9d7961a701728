//! Merges menus into one tree of pages.
//!
//! One menu rarely shows a whole site: groups are collapsed, each part has a sidebar of its own, or
//! each chapter lists its sections. So the largest menu is the start, and the others add the pages
//! that it lacks. Pages in no menu are placed by their folders.

use std::cmp::Reverse;
use std::collections::{HashMap, VecDeque};

use gatepost_page::MenuKind;

use super::menus::{Item, SiteMenu, retain_pages};
use super::tree::{Branch, ROOT, Tree};

/// Arranges the pages of one edition. `paths` has each one's segments below the edition's folder,
/// and `may_use` says whether a page's menus tell how the site is arranged.
pub(crate) fn arrange(
    paths: &HashMap<usize, &[String]>,
    home: Option<usize>,
    menus: &[&SiteMenu],
    may_use: impl Fn(usize) -> bool,
) -> Vec<Branch> {
    let is_wanted = |page: usize| paths.contains_key(&page) && Some(page) != home;
    let usable = menus.iter().filter(|menu| may_use(menu.source));
    let mut menus = Vec::from_iter(usable.map(|menu| OwnMenu::new(menu, home, &is_wanted)));
    let home_ranks = ranks(menus.iter().filter(|menu| menu.is_on_home_page));
    menus.sort_by_key(|menu| Reverse(menu.pages.len()));

    let mut contents = HashMap::new();
    for menu in menus.iter().filter(|menu| menu.kind == MenuKind::Contents) {
        contents.entry(menu.source).or_insert(&menu.items);
    }
    let mut tree = Tree::default();
    for (part, menu) in menus.iter().filter(|menu| menu.arranges_site(paths.len())).enumerate() {
        let mut added = VecDeque::new();
        tree.add_items(&menu.items, ROOT, part, &mut added);
        while let Some((page, node)) = added.pop_front() {
            if let Some(items) = contents.remove(&page) {
                tree.add_items(items, node, part, &mut added);
            }
        }
    }
    tree.order_parts(&home_ranks);

    let ranks =
        ranks(menus.iter().filter(|menu| !menu.is_aside || menu.pages.len() * 2 >= paths.len()));
    let mut rest =
        Vec::from_iter(paths.iter().filter(|(page, _)| is_wanted(**page) && !tree.has(**page)));
    rest.sort_by_key(|&(page, path)| {
        (path.len(), ranks.get(page).unwrap_or(&usize::MAX), path, page)
    });
    tree.add_by_folders(rest.into_iter().map(|(&page, &path)| (page, path)), paths);
    tree.into_branches()
}

/// A menu with only the pages that are being arranged.
struct OwnMenu {
    kind: MenuKind,
    source: usize,
    is_on_home_page: bool,
    /// Whether it is a box of links to other pages, such as related posts, and no part of the navigation.
    is_aside: bool,
    items: Vec<Item>,
    pages: Vec<usize>,
}

impl OwnMenu {
    fn new(menu: &SiteMenu, home: Option<usize>, is_wanted: &impl Fn(usize) -> bool) -> Self {
        // A logo that links to the home page often stands above a whole sidebar.
        let without_logo = menu.items.iter().flat_map(|item| match item.page {
            Some(page) if Some(page) == home => &item.children[..],
            _ => std::slice::from_ref(item),
        });
        let mut items = Vec::from_iter(
            without_logo
                .flat_map(|it| retain_pages(std::slice::from_ref(it), menu.source, is_wanted)),
        );
        // A name above several groups, and nothing else, is the menu's own.
        while let [only] = &mut items[..]
            && only.page.is_none()
            && only.children.iter().filter(|it| !it.children.is_empty()).count()
                >= only.children.len().min(2)
        {
            items = std::mem::take(&mut only.children);
        }
        let pages = items.iter().flat_map(Item::pages).collect();
        Self {
            kind: menu.kind,
            source: menu.source,
            is_on_home_page: Some(menu.source) == home,
            is_aside: menu.kind != MenuKind::Contents
                && !menu.includes_source
                && Some(menu.source) != home,
            items,
            pages,
        }
    }

    /// A flat menu gives only an order, since folders tell more about groups than it does.
    fn arranges_site(&self, all_pages: usize) -> bool {
        let is_nested = self.items.iter().any(|item| !item.children.is_empty());
        match self.kind {
            MenuKind::Contents if self.is_on_home_page => true,
            MenuKind::Navigation if !self.is_aside => is_nested,
            _ => is_nested && self.pages.len() * 3 >= all_pages * 2,
        }
    }
}

/// The position at which `menus` first link to each page.
fn ranks<'m>(menus: impl Iterator<Item = &'m OwnMenu>) -> HashMap<usize, usize> {
    let mut ranks = HashMap::new();
    for (rank, &page) in menus.flat_map(|menu| &menu.pages).enumerate() {
        ranks.entry(page).or_insert(rank);
    }
    ranks
}
