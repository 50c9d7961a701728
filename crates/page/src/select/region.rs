//! Narrows a page to the region that holds its title and most of its prose. The introduction and
//! the other sections of that text stay beside the part that has the most.

use std::cmp::Ordering;

use super::PageKind;
use super::boilerplate::looks_like_boilerplate;
use super::sweep::{is_essential, is_text_flow};
use crate::tree::{Element, Mark, Node};

/// A main element with the title must have this much prose, and this share of the page's weight,
/// to stand for the page. One without the title needs the larger share.
const MIN_MAIN_PROSE: usize = 200;
const MIN_TITLED_MAIN_SHARE: f64 = 0.15;
const MIN_MAIN_SHARE: f64 = 0.3;
/// The share that an element must hold to be the core: one that is marked as the article, one that
/// has paragraphs as its children, and any other.
const MIN_ARTICLE_SHARE: f64 = 0.5;
const MIN_TEXT_SHARE: f64 = 0.7;
const MIN_OTHER_SHARE: f64 = 0.8;
const ARTICLE_CLASSES: &[&str] =
    &["article-body", "article-content", "entry-content", "post-body", "post-content"];

pub(super) fn narrow(body: &mut Element<'_>, kind: PageKind) {
    let is_manual = kind == PageKind::Manual;
    let core = match main(body, is_manual) {
        Some(main) if is_manual => main,
        main => core(main.unwrap_or(body)),
    };
    let mut path = Vec::new();
    path_to(body, core, &mut path);
    Narrowing { is_manual, is_after_title: false }.keep_around(body, &path);
}

/// The page's main element, if it has one that holds enough of the content.
fn main<'e, 'h>(body: &'e Element<'h>, is_manual: bool) -> Option<&'e Element<'h>> {
    let mains = || body.descendants_within(|it| it.size.mains > 0).filter(|it| it.is_main());
    let share = |it: &Element<'_>| it.size.trusted_weight() / body.size.trusted_weight();
    let is_substantial = |it: &Element<'_>| {
        let has_rival = body.size.mains > it.size.mains;
        it.size.prose >= MIN_MAIN_PROSE && (has_rival || share(it) > MIN_TITLED_MAIN_SHARE)
    };
    let titled = mains().filter(|it| it.size.has_title && (is_manual || is_substantial(it))).last();
    let heaviest = || mains().max_by(|one, other| share(one).total_cmp(&share(other)));
    titled.or_else(|| heaviest().filter(|it| share(it) > MIN_MAIN_SHARE))
}

/// The innermost element that holds nearly all of the content.
fn core<'e, 'h>(root: &'e Element<'h>) -> &'e Element<'h> {
    let share = |it: &Element<'_>| it.size.trusted_weight() / root.size.trusted_weight();
    let is_heavy = |it: &Element<'_>| share(it) > MIN_ARTICLE_SHARE;
    let holds_the_content = |it: &&Element<'_>| {
        let is_enough = is_article(it)
            || share(it) > MIN_OTHER_SHARE
            || share(it) > MIN_TEXT_SHARE && is_text_flow(it);
        let is_one_block = matches!(it.name, "pre" | "table" | "ul" | "ol" | "dl" | "blockquote");
        is_heavy(it) && is_enough && it.size.blocks > 3 && !is_one_block
    };
    // A list or a table is kept whole, however long one of its items is.
    let may_enter =
        |it: &Element<'_>| is_heavy(it) && !matches!(it.name, "ul" | "ol" | "dl" | "blockquote");
    root.descendants_within(may_enter).filter(holds_the_content).last().unwrap_or(root)
}

fn is_article(element: &Element<'_>) -> bool {
    element.name == "article" && element.size.has_title
        || element.attribute("itemprop") == Some("articleBody")
        || element.has_class(ARTICLE_CLASSES)
}

/// Adds the indices of the children that lead to `to`, and returns whether `from` holds it.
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
        || from.size.text >= to.size.text && from.children.iter().enumerate().any(leads_there)
}

struct Narrowing {
    is_manual: bool,
    is_after_title: bool,
}

/// What the siblings of an element on the path to the core have in common.
struct Level<'h> {
    /// No main element lies further down the path.
    is_in_main: bool,
    /// The title or another heading stands above the core, at this level or a higher one.
    is_under_heading: bool,
    /// They are the paragraphs and parts of one text, so that all of them stay.
    is_text: bool,
    /// The element on the path is marked as the article, so what follows it is not part of that.
    is_article: bool,
    /// The shape of the element on the path, if that is a section.
    series: Option<Shape<'h>>,
}

impl Narrowing {
    /// Judges the siblings of each element on the path.
    fn keep_around(&mut self, parent: &mut Element<'_>, path: &[usize]) {
        let Some((&on_path, rest)) = path.split_first() else {
            self.is_after_title |= parent.size.has_title;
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
                // A manual's text begins with its first heading, even if that is not its title.
                self.is_after_title |= sibling.size.has_title
                    || self.is_manual && is_kept && sibling.size.headings > 0;
                is_kept
            }
            (Node::Text(_), _) => level.is_text,
        });
        parent.measure();
    }

    fn level<'h>(&self, parent: &Element<'h>, on_path: usize) -> Option<Level<'h>> {
        let inner = parent.children[on_path].as_element()?;
        let mut earlier = parent.children[..on_path].iter().filter_map(Node::as_element);
        let follows_heading = !inner.size.has_title && earlier.any(Element::is_heading);
        let follows_title = self.is_after_title || parent.size.has_title && !inner.size.has_title;
        let is_in_main = inner.size.mains == 0;
        let is_under_heading = is_in_main && (follows_heading || follows_title);
        Some(Level {
            is_in_main,
            is_under_heading,
            is_article: is_article(inner),
            is_text: is_under_heading
                && (follows_heading || self.is_manual || is_text_flow(parent)),
            series: (is_in_main && opens_with_heading(inner)).then(|| shape(inner)),
        })
    }

    fn keeps(&self, sibling: &Element<'_>, level: &Level<'_>, is_before_core: bool) -> bool {
        let size = sibling.size;
        let is_trusted = sibling.mark != Some(Mark::Suspect);
        let is_lead =
            is_before_core && self.is_after_title && is_trusted && size.prose > size.linked;
        let is_of_series = level.series == Some(shape(sibling));
        let is_of_text = level.is_in_main
            && self.is_after_title
            && (level.is_under_heading || is_trusted && !level.is_article)
            && size.prose_share() > 0.5
            && !looks_like_boilerplate(sibling);
        let is_of_manual =
            self.is_manual && level.is_in_main && is_trusted && size.prose + size.headings > 0;
        // Text right after the core is content if it has no links or controls.
        let is_plain = size.text == 0
            || !is_before_core
                && is_trusted
                && size.links == 0
                && size.prose > 0
                && !level.is_article
                && !looks_like_boilerplate(sibling);
        // Of several main elements, one was chosen.
        let is_rival = size.mains > 0 && !size.has_title;
        level.is_text
            || is_lead
            || opens_with_heading(sibling) && (is_of_series || is_of_text)
            || is_of_manual
            || is_plain && level.is_under_heading
            || is_essential(sibling) && !is_rival
            || is_list_of_notes(sibling)
    }
}

/// What the sections of one series have in common: their tag and their first class.
pub(super) type Shape<'h> = (&'h str, Option<&'h str>);

pub(super) fn shape<'h>(element: &Element<'h>) -> Shape<'h> {
    (element.name, element.classes().next())
}

pub(super) fn opens_with_heading(element: &Element<'_>) -> bool {
    element.size.headings > 0 && element.leading_descendants().any(Element::is_heading)
}

/// Whether it holds footnotes. Those whose markers are not links have not been normalised.
fn is_list_of_notes(element: &Element<'_>) -> bool {
    element.has_role(&["doc-endnotes"]) || element.has_class_word(&["endnotes", "footnotes"])
}
