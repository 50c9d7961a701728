//! Reads a page's sidebars and tables of contents as trees of links.
//!
//! Generators nest them in lists, definition lists or plain `div`s, and put a group's name in a
//! link, a label, a heading or a sibling. So the tree is taken from the order and shape of the
//! elements, and not from their names.

use std::collections::HashSet;

use ego_tree::NodeId;
use scraper::{ElementRef, Html};
use url::Url;

use crate::markdown::absolute;
use crate::tree::{Element, collapsed, is_any, words};

const MAX_LABEL_CHARS: usize = 120;
const LISTS: [&str; 4] = ["ul", "ol", "dl", "dd"];
const NAVIGATION_WORDS: &[&str] = &["sidebar", "sphinxsidebar", "sidenav"];
const CONTENTS_WORDS: &[&str] = &["toc", "toctree"];
/// These lists of links say where one page is, and not how the site is arranged.
const IGNORED_WORDS: &[&str] =
    &["breadcrumb", "breadcrumbs", "footer", "pager", "pagination", "related", "relations"];

#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub enum MenuKind {
    /// A sidebar or a navigation bar.
    Navigation,
    /// A table of contents, whose entries lie below the page that has it.
    Contents,
    /// Any other list.
    List,
}

#[derive(Clone, Debug)]
pub struct Menu {
    pub kind: MenuKind,
    pub items: Vec<MenuItem>,
}

/// A link, or the name of a group, or both.
#[derive(Clone, Debug, Default)]
pub struct MenuItem {
    pub label: String,
    pub url: Option<Url>,
    pub children: Vec<MenuItem>,
}

impl MenuItem {
    fn is_bare_label(&self) -> bool {
        self.url.is_none() && self.children.is_empty()
    }
}

/// All of a page's tables of contents are given as one menu.
pub(crate) fn of(html: &Html, base: &Url, page: &Url) -> Vec<Menu> {
    let root = html.root_element();
    let mut around_content = HashSet::new();
    for main in root.descendent_elements().filter(|it| Element::of(*it).is_main()) {
        let chain = [*main].into_iter().chain(main.ancestors());
        chain.take_while(|it| around_content.insert(it.id())).for_each(drop);
    }
    let mut reader = MenuReader {
        base,
        page,
        around_content,
        menus: Vec::new(),
        contents: vec![MenuItem::default()],
    };
    root.child_elements().filter(|it| it.value().name() == "body").for_each(|it| reader.search(it));
    reader.menus.push(Menu { kind: MenuKind::Contents, items: under_headings(reader.contents) });
    reader.menus.retain(|menu| !menu.items.iter().all(MenuItem::is_bare_label));
    reader.menus
}

struct MenuReader<'u> {
    base: &'u Url,
    page: &'u Url,
    /// The main element and its ancestors, which are no menus whatever their classes say.
    around_content: HashSet<NodeId>,
    menus: Vec<Menu>,
    /// The tables of contents, grouped by the last `h2` before them, which may be none.
    contents: Vec<MenuItem>,
}

/// What one child of an element adds to a menu.
struct Part<'h> {
    /// It is `None` for text.
    element: Option<ElementRef<'h>>,
    items: Vec<MenuItem>,
    /// Whether it is a list, or a wrapper around one, with no name of its own.
    is_list: bool,
}

impl MenuReader<'_> {
    fn search(&mut self, parent: ElementRef<'_>) {
        for child in parent.child_elements() {
            if self.around_content.contains(&child.id()) {
                self.search(child);
            } else if child.value().name() == "h2" {
                let label = label_of(child.text()).trim_end_matches(['¶', '#', ' ']).to_owned();
                self.contents.push(MenuItem { label, ..MenuItem::default() });
            } else if !is_ignored(child) {
                match kind_of(child) {
                    Some(MenuKind::Contents) => {
                        let items = self.read(child).items;
                        if let Some(group) = self.contents.last_mut() {
                            group.children.extend(items);
                        }
                    }
                    Some(kind) => self.menus.push(Menu { kind, items: self.read(child).items }),
                    None => self.search(child),
                }
            }
        }
    }

    fn read<'h>(&self, element: ElementRef<'h>) -> Part<'h> {
        let (name, part) = (element.value().name(), |items, is_list| Part {
            element: Some(element),
            items,
            is_list,
        });
        if let Some(href) = element.attr("href").filter(|_| name == "a") {
            return part(Vec::from_iter(self.link(element, href.trim())), false);
        }
        let parts = element.children().filter_map(|child| match ElementRef::wrap(child) {
            Some(child) => (!is_ignored(child)).then(|| self.read(child)),
            None => {
                let label = label_of([&**child.value().as_text()?].into_iter());
                let items = label
                    .chars()
                    .any(char::is_alphanumeric)
                    .then(|| MenuItem { label, ..MenuItem::default() });
                Some(Part { element: None, items: vec![items?], is_list: false })
            }
        });
        let parts = Vec::from_iter(parts.filter(|part| !part.items.is_empty()));
        if parts.iter().all(Part::is_label) {
            // A list of plain words names no group.
            let label = (!parts.is_empty() && !LISTS.contains(&name))
                .then(|| label_of(parts.iter().flat_map(|it| [&*it.items[0].label, " "])));
            let item = label.map(|label| MenuItem { label, ..MenuItem::default() });
            return part(Vec::from_iter(item), false);
        }
        let is_list = LISTS.contains(&name) || parts[0].is_list;
        part(nest(parts, matches!(name, "li" | "dt")), is_list)
    }

    /// A link to a part of the page is left out. `#` is the page itself, or a button that opens a group.
    fn link(&self, link: ElementRef<'_>, href: &str) -> Option<MenuItem> {
        let is_current =
            link.attr("aria-current").is_some() || Element::of(link).has_class(&["current"]);
        let url = match href {
            "" | "#" => (is_current || href.is_empty()).then(|| self.page.clone()),
            _ if href.starts_with('#') => return None,
            _ => absolute(self.base, href),
        };
        Some(MenuItem { label: label_of(link.text()), url, children: Vec::new() })
    }
}

impl Part<'_> {
    fn is_label(&self) -> bool {
        matches!(&self.items[..], [only] if only.is_bare_label())
    }

    fn is_link(&self) -> bool {
        matches!(&self.items[..], [only] if only.url.is_some() && only.children.is_empty())
    }

    /// Whether the two look like items of one list, and not like a name and its group.
    fn is_peer_of(&self, other: &Self) -> bool {
        let Some([one, other]) =
            self.element.zip(other.element).map(|(a, b)| [a, b].map(Element::of))
        else {
            return false;
        };
        let have_no_class = one.classes().chain(other.classes()).next().is_none();
        one.name == other.name
            && (have_no_class || one.classes().any(|class| other.has_class(&[class])))
    }

    fn is_wrapper(&self) -> bool {
        self.element.is_some_and(|it| matches!(it.value().name(), "div" | "nav"))
    }
}

/// Puts each group below its name. A link names the list that follows it, and a label names
/// everything up to the next label.
fn nest(parts: Vec<Part<'_>>, is_one_item: bool) -> Vec<MenuItem> {
    let mut parts = parts.into_iter().peekable();
    let mut items = Vec::new();
    while let Some(mut part) = parts.next() {
        let mut group = Vec::new();
        if part.is_link() {
            // The words after an item's link describe it.
            while parts.next_if(|next| is_one_item && next.is_label()).is_some() {}
            let is_group = |next: &Part<'_>| {
                !next.is_label() && (next.is_list || next.is_wrapper() && !part.is_peer_of(next))
            };
            group.extend(parts.next_if(is_group));
        } else if part.is_label() {
            let is_member = |next: &Part<'_>| {
                !next.is_label()
                    && (next.is_list || !(part.is_peer_of(next) || is_one_item && next.is_link()))
            };
            group.extend(std::iter::from_fn(|| parts.next_if(is_member)));
        }
        if !group.is_empty() {
            part.items[0].children =
                without_repeated_name(&part.items[0].label, nest(group, false));
        }
        items.extend(part.items.into_iter().filter(|item| !item.is_bare_label()));
    }
    items
}

/// Headings name the tables of contents below them if there are several, unless those have captions.
fn under_headings(mut groups: Vec<MenuItem>) -> Vec<MenuItem> {
    groups.retain(|group| !group.children.is_empty());
    let is_one = groups.len() == 1;
    let lacks_name =
        |group: &MenuItem| is_one || group.label.is_empty() || group.children[0].url.is_none();
    groups
        .into_iter()
        .flat_map(|group| if lacks_name(&group) { group.children } else { vec![group] })
        .collect()
}

/// Menus for narrow screens repeat a group's name inside it.
fn without_repeated_name(name: &str, mut items: Vec<MenuItem>) -> Vec<MenuItem> {
    match &mut items[..] {
        [only] if only.url.is_none() && only.label == name => std::mem::take(&mut only.children),
        _ => items,
    }
}

fn label_of<'t>(texts: impl Iterator<Item = &'t str>) -> String {
    let letters = texts.flat_map(str::chars).skip_while(|it| it.is_whitespace());
    collapsed(&String::from_iter(letters.take(8 * MAX_LABEL_CHARS)))
        .chars()
        .take(MAX_LABEL_CHARS)
        .collect()
}

fn has_word(element: &Element<'_>, wanted: &[&str]) -> bool {
    let names = element.id.into_iter().chain(element.attribute("aria-label"));
    element.has_class_word(wanted) || names.flat_map(words).any(|word| is_any(word, wanted))
}

fn is_ignored(element: ElementRef<'_>) -> bool {
    match element.value().name() {
        "footer" | "noscript" | "pre" | "script" | "select" | "style" | "svg" | "template" => true,
        "div" | "nav" | "ol" | "ul" => has_word(&Element::of(element), IGNORED_WORDS),
        _ => false,
    }
}

fn kind_of(source: ElementRef<'_>) -> Option<MenuKind> {
    let element = Element::of(source);
    if matches!(element.name, "nav" | "aside")
        || element.has_role(&["navigation"])
        || element.name == "div" && element.has_class_word(NAVIGATION_WORDS)
    {
        Some(MenuKind::Navigation)
    } else if element.is_block() && element.has_class_word(CONTENTS_WORDS)
        || element.has_role(&["doc-toc"])
    {
        Some(MenuKind::Contents)
    } else {
        matches!(element.name, "ul" | "ol" | "dl").then_some(MenuKind::List)
    }
}
