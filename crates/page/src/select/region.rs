//! Narrows a page to the region that holds its title and most of its prose. It finds the *core*,
//! the innermost element with most of the content. Then it walks from the body down to the core and
//! drops the siblings along that path, except those that belong to the same article.

use std::cmp::Ordering;

use super::PageKind;
use super::boilerplate::looks_like_boilerplate;
use super::sweep::{is_essential, is_text_flow};
use crate::markdown::table;
use crate::tree::{Element, Mark, Node};

/// To be chosen, a main element with the title needs this much prose and this share of the page's
/// weight. A main element without the title needs `MIN_MAIN_SHARE`.
const MIN_MAIN_PROSE: usize = 200;
const MIN_TITLED_MAIN_SHARE: f64 = 0.15;
const MIN_MAIN_SHARE: f64 = 0.3;
/// The share of the weight that an element needs to be the core: if it is marked as the article, if
/// it has paragraphs as children, and otherwise.
const MIN_ARTICLE_SHARE: f64 = 0.5;
const MIN_TEXT_SHARE: f64 = 0.7;
const MIN_OTHER_SHARE: f64 = 0.8;
const ARTICLE_CLASSES: &[&str] =
    &["article-body", "article-content", "entry-content", "post-body", "post-content"];

pub(super) fn narrow(body: &mut Element<'_>, kind: PageKind) {
    let is_docs = kind == PageKind::Docs;
    let core = match find_main_element(body, is_docs) {
        Some(main) if is_docs => main,
        main => find_core(main.unwrap_or(body)),
    };
    let mut path = Vec::new();
    path_to(body, core, &mut path);
    Narrowing { is_docs, is_after_title: false }.keep_around(body, &path);
}

/// The page's main element, if it has one that holds enough of the content.
fn find_main_element<'e, 'h>(body: &'e Element<'h>, is_docs: bool) -> Option<&'e Element<'h>> {
    let mains = || body.descendants_within(|it| it.stats.mains > 0).filter(|it| it.is_main());
    let share = |it: &Element<'_>| {
        it.stats.weight_without_suspects() / body.stats.weight_without_suspects()
    };
    let is_substantial = |it: &Element<'_>| {
        let has_other_main = body.stats.mains > it.stats.mains;
        it.stats.prose >= MIN_MAIN_PROSE && (has_other_main || share(it) > MIN_TITLED_MAIN_SHARE)
    };
    let titled = mains().filter(|it| it.stats.has_title && (is_docs || is_substantial(it))).last();
    let heaviest = || mains().max_by(|one, other| share(one).total_cmp(&share(other)));
    titled.or_else(|| heaviest().filter(|it| share(it) > MIN_MAIN_SHARE))
}

/// The innermost element that holds nearly all of the content.
fn find_core<'e, 'h>(root: &'e Element<'h>) -> &'e Element<'h> {
    let share = |it: &Element<'_>| {
        it.stats.weight_without_suspects() / root.stats.weight_without_suspects()
    };
    let is_heavy = |it: &Element<'_>| share(it) > MIN_ARTICLE_SHARE;
    let holds_the_content = |it: &&Element<'_>| {
        let is_enough = is_article(it)
            || share(it) > MIN_OTHER_SHARE
            || share(it) > MIN_TEXT_SHARE && is_text_flow(it);
        let is_one_block = matches!(it.name, "pre" | "table" | "ul" | "ol" | "dl" | "blockquote");
        is_heavy(it) && is_enough && it.stats.blocks > 3 && !is_one_block
    };
    // A list, a quote or a table of data is kept whole, however long one of its items is. Only in a
    // layout table can a cell be the core.
    let is_indivisible = |it: &Element<'_>| match it.name {
        "table" => table::grid(it).is_some(),
        name => matches!(name, "ul" | "ol" | "dl" | "blockquote"),
    };
    let may_enter = |it: &Element<'_>| is_heavy(it) && !is_indivisible(it);
    root.descendants_within(may_enter).filter(holds_the_content).last().unwrap_or(root)
}

fn is_article(element: &Element<'_>) -> bool {
    element.name == "article" && element.stats.has_title
        || element.attribute("itemprop") == Some("articleBody")
        || element.has_class(ARTICLE_CLASSES)
}

/// Appends to `path` the child indices from `from` down to `to`. Returns whether `to` was found.
fn path_to(from: &Element<'_>, to: &Element<'_>, path: &mut Vec<usize>) -> bool {
    let leads_there = |(nth, child): (usize, &Node<'_>)| {
        path.push(nth);
        let is_found = child.as_element().is_some_and(|child| path_to(child, to, path));
        if !is_found {
            path.pop();
        }
        is_found
    };
    std::ptr::eq(from, to)
        || from.stats.text >= to.stats.text && from.children.iter().enumerate().any(leads_there)
}

/// The state of the walk from the body down to the core.
struct Narrowing {
    is_docs: bool,
    is_after_title: bool,
}

/// The context in which the siblings of one element on the path to the core are kept or dropped.
struct Level<'h> {
    /// The siblings are inside the main element, or the path has none: no main element lies below.
    is_inside_main: bool,
    /// The title or another heading stands above the core, at this level or a higher one.
    is_under_heading: bool,
    /// The siblings are the paragraphs and parts of one text, so all of them are kept.
    keeps_all_siblings: bool,
    /// The element on the path is marked as the article, so later siblings are outside the article.
    is_article: bool,
    /// The shape of the element on the path, if it is a section. Sections of that shape are kept.
    section_shape: Option<Shape<'h>>,
}

impl Narrowing {
    /// Drops the siblings of each element on `path` that are not content.
    fn keep_around(&mut self, parent: &mut Element<'_>, path: &[usize]) {
        let Some((&on_path, rest)) = path.split_first() else {
            self.is_after_title |= parent.stats.has_title;
            return;
        };
        let Some(level) = self.level(parent, on_path) else { return };
        let mut places = (0..).map(|nth: usize| nth.cmp(&on_path));
        parent.children.retain_mut(|child| match (child, places.next()) {
            (Node::Element(inner), Some(Ordering::Equal)) => {
                self.keep_around(inner, rest);
                true
            }
            (Node::Element(sibling), place) => {
                let is_kept = self.keeps(sibling, &level, place == Some(Ordering::Less));
                // Documentation begins at its first heading, even if that is not the title.
                self.is_after_title |= sibling.stats.has_title
                    || self.is_docs && is_kept && sibling.stats.headings > 0;
                is_kept
            }
            (Node::Text(_), _) => level.keeps_all_siblings,
        });
        parent.measure();
    }

    fn level<'h>(&self, parent: &Element<'h>, on_path: usize) -> Option<Level<'h>> {
        let inner = parent.children[on_path].as_element()?;
        let mut earlier = parent.children[..on_path].iter().filter_map(Node::as_element);
        let follows_heading = !inner.stats.has_title && earlier.any(Element::is_heading);
        let follows_title = self.is_after_title || parent.stats.has_title && !inner.stats.has_title;
        let is_inside_main = inner.stats.mains == 0;
        let is_under_heading = is_inside_main && (follows_heading || follows_title);
        Some(Level {
            is_inside_main,
            is_under_heading,
            is_article: is_article(inner),
            keeps_all_siblings: is_under_heading
                && (follows_heading || self.is_docs || is_text_flow(parent)),
            section_shape: (is_inside_main && opens_with_heading(inner)).then(|| shape(inner)),
        })
    }

    fn keeps(&self, sibling: &Element<'_>, level: &Level<'_>, is_before_core: bool) -> bool {
        let stats = sibling.stats;
        let is_unsuspected = sibling.mark != Some(Mark::Suspect);
        let is_introduction = is_before_core
            && self.is_after_title
            && is_unsuspected
            && stats.prose > stats.link_text;
        let has_section_shape = level.section_shape == Some(shape(sibling));
        let continues_prose = level.is_inside_main
            && self.is_after_title
            && (level.is_under_heading || is_unsuspected && !level.is_article)
            && stats.prose_share() > 0.5
            && !looks_like_boilerplate(sibling);
        let is_docs_content = self.is_docs
            && level.is_inside_main
            && is_unsuspected
            && stats.prose + stats.headings > 0;
        // Text right after the core is content if it has no links or controls.
        let is_plain = stats.text == 0
            || !is_before_core
                && is_unsuspected
                && stats.links == 0
                && stats.prose > 0
                && !level.is_article
                && !looks_like_boilerplate(sibling);
        // A main element that was not chosen is dropped, unless it has the title.
        let is_other_main = stats.mains > 0 && !stats.has_title;
        level.keeps_all_siblings
            || is_introduction
            || opens_with_heading(sibling) && (has_section_shape || continues_prose)
            || is_docs_content
            || is_plain && level.is_under_heading
            || is_essential(sibling) && !is_other_main
            || is_footnote_list(sibling)
    }
}

/// An element's tag and first class. Sibling sections of one article share them.
pub(super) type Shape<'h> = (&'h str, Option<&'h str>);

pub(super) fn shape<'h>(element: &Element<'h>) -> Shape<'h> {
    (element.name, element.classes().next())
}

pub(super) fn opens_with_heading(element: &Element<'_>) -> bool {
    element.stats.headings > 0 && element.leading_descendants().any(Element::is_heading)
}

/// Detects a footnote list by role or class. Normalisation only recognises footnotes that a marker
/// links to, so `is_essential` misses the rest.
fn is_footnote_list(element: &Element<'_>) -> bool {
    element.has_role(&["doc-endnotes"]) || element.has_class_word(&["endnotes", "footnotes"])
}
