//! Removes boilerplate that is known by its tag, its ARIA role, or its class or id.

use super::controls::is_control;
use super::sweep::{Surroundings, sweep};
use super::{PageKind, names, teasers};
use crate::tree::{Element, Mark, Prune};

/// A landmark, or a part with a boilerplate name, is content above this share of the page's weight.
const MAX_LANDMARK_SHARE: f64 = 0.6;
const MAX_NAMED_SHARE: f64 = 0.5;
/// A part with more than this share of its text in links is navigation.
const MAX_LINK_DENSITY: f64 = 0.3;

/// Whether its tag or its role says that it belongs to the site and not to the page.
pub(super) fn is_landmark(element: &Element<'_>) -> bool {
    matches!(element.name, "nav" | "aside")
        || element.has_role(&["navigation", "banner", "complementary", "search"])
        || is_footer_or_dialog(element)
}

fn is_footer_or_dialog(element: &Element<'_>) -> bool {
    matches!(element.name, "footer" | "dialog")
        || element.has_role(&["contentinfo", "dialog", "alertdialog"])
}

pub(super) fn drop_landmarks(body: &mut Element<'_>, kind: PageKind) {
    let (max_weight, has_title) = (MAX_LANDMARK_SHARE * body.stats.weight(), body.stats.has_title);
    let is_docs = kind == PageKind::Docs;
    sweep(body, Surroundings::default(), &mut |element, around| {
        let interrupts_text = around.is_among_paragraphs && around.is_in_content;
        let is_in_docs =
            is_docs && (interrupts_text || around.is_in_text && !around.is_beside_title);
        let is_boilerplate = match element.name {
            "footer" if around.is_in_quote => false,
            _ if has_title && is_footer_or_dialog(element) => true,
            _ if element.stats.weight() > max_weight => false,
            "aside" if is_in_docs => false,
            "aside" if interrupts_text => element.stats.link_density() > 0.5,
            "nav" if is_in_docs => !links_only_within_page(element),
            "header" if !around.is_in_content => element.stats.prose < element.stats.link_text,
            _ => is_landmark(element) || is_control(element),
        };
        if is_boilerplate { Prune::Drop } else { Prune::LookInside }
    });
}

fn links_only_within_page(element: &Element<'_>) -> bool {
    element.stats.links > 0 && !element.descendants().any(Element::leads_away)
}

/// Drops the parts that are named as boilerplate, unless they are sections of the page's content.
/// Such sections are marked `Mark::Suspect`.
pub(super) fn drop_named(body: &mut Element<'_>, kind: PageKind) {
    let max_weight = MAX_NAMED_SHARE * body.stats.weight();
    let has_titled_main = body
        .descendants_within(|it| it.stats.mains > 0)
        .any(|it| it.is_main() && it.stats.has_title);
    sweep(body, Surroundings::default(), &mut |element, around| {
        let may_be_content = around.is_in_content || !has_titled_main;
        if element.stats.weight() > max_weight && may_be_content
            || !names::is_boilerplate(element, kind)
        {
            return Prune::LookInside;
        }
        if around.is_in_text && is_authored_text(element) {
            return Prune::Keep;
        }
        if kind == PageKind::Docs && around.is_in_text {
            return judge_in_docs(element, around);
        }
        let is_section = element.stats.headings > 0 && around.is_in_content;
        if !is_section || kind != PageKind::Docs && looks_like_boilerplate(element) {
            return Prune::Drop;
        }
        element.mark = Some(Mark::Suspect);
        Prune::LookInside
    });
}

/// Whether it is sentences without links or forms, as a box that the author wrote is.
fn is_authored_text(element: &Element<'_>) -> bool {
    let stats = element.stats;
    let may_have_links = matches!(element.name, "aside" | "details");
    let is_sentence =
        |it: &Element<'_>| it.name == "p" && it.raw_text().trim_end().ends_with(['.', '。']);
    (stats.links == 0 || may_have_links && stats.link_density() < MAX_LINK_DENSITY)
        && stats.headings == 0
        && (element.name == "details" || element.descendants().any(is_sentence))
        && !looks_like_boilerplate(element)
}

/// A manual may be about menus, filters or cookies, and has tables of contents in its text. Only
/// two things are dropped: a generator's own control, and a bar of links or buttons beside the
/// text.
fn judge_in_docs(element: &Element<'_>, around: Surroundings) -> Prune {
    let stats = element.stats;
    let is_bar = stats.prose + stats.headings == 0
        && element.name != "p"
        && (around.is_beside_title
            || !around.is_among_paragraphs && stats.links > 5 && stats.link_density() > 0.7);
    if names::is_generators_control(element) {
        Prune::Drop
    } else if element.name == "aside" || element.has_class(&["toc"]) || element.id == Some("toc") {
        Prune::Keep
    } else if is_bar {
        Prune::Drop
    } else {
        Prune::LookInside
    }
}

/// Whether it is mostly links, or holds teasers, several pictured links or a form.
pub(super) fn looks_like_boilerplate(element: &Element<'_>) -> bool {
    let is_no_text = |it: &Element<'_>| matches!(it.name, "input" | "form") || teasers::is_feed(it);
    let stats = element.stats;
    let has_pictured_links = stats.links > 1 && stats.headings > 1 && stats.images > 1;
    stats.link_density() > MAX_LINK_DENSITY
        || has_pictured_links
        || element.descendants().any(is_no_text)
}
