//! Removes boilerplate that is known by its tag, its ARIA role, or its class or id.

use super::controls::is_control;
use super::sweep::{Surroundings, sweep};
use super::{PageKind, names, teasers};
use crate::tree::{Element, Mark, Prune};

/// Whatever it is called, a part with more than this share of the page's weight is content.
const MAX_LANDMARK_SHARE: f64 = 0.6;
const MAX_NAMED_SHARE: f64 = 0.5;
/// A part with more than this share of its text in links is there to lead elsewhere.
const MAX_LINKED_SHARE: f64 = 0.3;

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
    let (most, has_title) = (MAX_LANDMARK_SHARE * body.size.weight(), body.size.has_title);
    let is_manual = kind == PageKind::Manual;
    sweep(body, Surroundings::default(), &mut |element, around| {
        let interrupts_text = around.is_among_paragraphs && around.is_in_content;
        let is_in_manual =
            is_manual && (interrupts_text || around.is_in_text && !around.is_beside_title);
        let is_boilerplate = match element.name {
            "footer" if around.is_in_quote => false,
            _ if has_title && is_footer_or_dialog(element) => true,
            _ if element.size.weight() > most => false,
            "aside" if is_in_manual => false,
            "aside" if interrupts_text => element.size.linked_share() > 0.5,
            "nav" if is_in_manual => !links_only_within_page(element),
            "header" if !around.is_in_content => element.size.prose < element.size.linked,
            _ => is_landmark(element) || is_control(element),
        };
        if is_boilerplate { Prune::Drop } else { Prune::LookInside }
    });
}

fn links_only_within_page(element: &Element<'_>) -> bool {
    element.size.links > 0 && !element.descendants().any(Element::leads_away)
}

/// Drops the parts that are named as boilerplate, unless they are sections of the page's content.
/// Those are marked as suspects.
pub(super) fn drop_named(body: &mut Element<'_>, kind: PageKind) {
    let most = MAX_NAMED_SHARE * body.size.weight();
    let has_titled_main =
        body.descendants_within(|it| it.size.mains > 0).any(|it| it.is_main() && it.size.has_title);
    sweep(body, Surroundings::default(), &mut |element, around| {
        let may_be_content = around.is_in_content || !has_titled_main;
        if element.size.weight() > most && may_be_content || !names::is_boilerplate(element, kind) {
            return Prune::LookInside;
        }
        if around.is_in_text && is_authored_text(element) {
            return Prune::Keep;
        }
        if kind == PageKind::Manual && around.is_in_text {
            return judge_in_manual(element, around);
        }
        let is_section = element.size.headings > 0 && around.is_in_content;
        if !is_section || kind != PageKind::Manual && looks_like_boilerplate(element) {
            return Prune::Drop;
        }
        element.mark = Some(Mark::Suspect);
        Prune::LookInside
    });
}

/// Whether it is sentences without links or forms, as a box that the author wrote is.
fn is_authored_text(element: &Element<'_>) -> bool {
    let size = element.size;
    let may_have_links = matches!(element.name, "aside" | "details");
    let is_sentence =
        |it: &Element<'_>| it.name == "p" && it.raw_text().trim_end().ends_with(['.', '。']);
    (size.links == 0 || may_have_links && size.linked_share() < MAX_LINKED_SHARE)
        && size.headings == 0
        && (element.name == "details" || element.descendants().any(is_sentence))
        && !looks_like_boilerplate(element)
}

/// A manual may be about menus, filters or cookies, and has tables of contents in its text. What goes
/// is a generator's own control, or a bar of links or buttons beside the text.
fn judge_in_manual(element: &Element<'_>, around: Surroundings) -> Prune {
    let size = element.size;
    let is_bar = size.prose + size.headings == 0
        && element.name != "p"
        && (around.is_beside_title
            || !around.is_among_paragraphs && size.links > 5 && size.linked_share() > 0.7);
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
    let size = element.size;
    let has_pictured_links = size.links > 1 && size.headings > 1 && size.images > 1;
    size.linked_share() > MAX_LINKED_SHARE
        || has_pictured_links
        || element.descendants().any(is_no_text)
}
