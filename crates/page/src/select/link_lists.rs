//! Lists of links. Those that the text introduces are content, and the others are navigation.

use std::collections::HashSet;

use super::region::{opens_with_heading, shape};
use super::sweep::is_essential;
use crate::tree::{Construct, Element, Node};

/// With a smaller share of prose, a page is an index, and its links are its content.
const MIN_PROSE_SHARE: f64 = 0.6;
/// A link list has more than this share of its text in links.
const MIN_LINK_DENSITY: f64 = 0.7;

pub(super) fn drop_all(content: &mut Element<'_>) {
    if content.stats.prose_share() >= MIN_PROSE_SHARE {
        drop_within(content);
    }
}

fn drop_within(parent: &mut Element<'_>) {
    let is_section = |it: &&Element<'_>| it.stats.prose > 0 && opens_with_heading(it);
    let series = HashSet::<_>::from_iter(parent.elements().filter(is_section).map(shape));
    let (mut is_introduced, mut follows_sentence) = (false, false);
    parent.children.retain_mut(|child| {
        let element = match child {
            Node::Element(element) if element.stats.text > 0 => element,
            Node::Element(_) => return true,
            Node::Text(text) => {
                is_introduced |= ends_in_colon(text);
                return true;
            }
        };
        // A plain list after a paragraph is the writer's, while a site's own has a wrapper or a class.
        let is_plain = matches!(element.name, "ul" | "ol" | "dl")
            && element.classes().all(|it| it.ends_with("list") || it == "simple");
        let is_section = series.contains(&shape(element)) && opens_with_heading(element);
        let is_kept = is_introduced || follows_sentence && is_plain || is_section;
        follows_sentence = element.name == "p" && element.has_own_text();
        is_introduced =
            element.is_heading() || element.stats.blocks <= 1 && ends_in_colon(&element.raw_text());
        let is_list = is_link_list(element);
        if element.stats.links > 1 && !is_list && !matches!(element.name, "pre" | "table") {
            drop_within(element);
        }
        !is_list || is_kept
    });
    parent.measure();
}

fn ends_in_colon(text: &str) -> bool {
    text.trim_end().ends_with([':', '：'])
}

/// A list of names of code, such as an index of functions, is never navigation.
fn is_link_list(element: &Element<'_>) -> bool {
    let is_code =
        |it: &Element<'_>| it.name == "code" || it.construct == Some(Construct::Signature);
    let stats = element.stats;
    stats.links > 1
        && stats.blocks > 1
        && stats.link_density() > MIN_LINK_DENSITY
        && element.name != "table"
        && !is_essential(element)
        && !element.descendants().any(is_code)
}
