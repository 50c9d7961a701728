//! What sites put around their content, known by its tag, its role or its name.

use scraper::ElementRef;

use super::{PageKind, names, teasers};
use crate::tree::{Construct, Element, Mark, Node, Prune};

/// Whatever it is called, a part with more than this share of the page's weight is content.
const MAX_LANDMARK_SHARE: f64 = 0.6;
const MAX_NAMED_SHARE: f64 = 0.5;
/// A part with more than this share of its text in links is there to lead elsewhere.
const MAX_LINKED_SHARE: f64 = 0.3;
const MAX_PAGER_BYTES: usize = 300;
/// A shorter text on a button is a command, and not a question that unfolds its answer.
const MIN_QUESTION_BYTES: usize = 16;

/// Whether it holds something that selection never drops.
pub(super) fn is_essential(element: &Element<'_>) -> bool {
    let size = element.size;
    size.has_title || size.code_blocks + size.footnotes + size.mains > 0
}

/// Whether it has paragraphs or the title as children, and so holds a text and not a layout.
pub(super) fn is_text_flow(element: &Element<'_>) -> bool {
    let is_only_title = |it: &Element<'_>| {
        let is_all_of_it =
            |inner: &Element<'_>| inner.is_heading() && inner.size.text == it.size.text;
        it.size.has_title && std::iter::once(it).chain(it.openers()).any(is_all_of_it)
    };
    element.elements().any(|it| it.name == "p" && it.size.prose > 0 || is_only_title(it))
}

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

/// Where an element stands.
#[derive(Clone, Copy, Default)]
struct Place {
    /// Within the main element, an article or a text.
    is_in_content: bool,
    /// Within a text, at any depth.
    is_in_text: bool,
    /// Directly among the paragraphs of a text, or beside the title.
    is_among_paragraphs: bool,
    /// Its parent holds the title.
    is_beside_title: bool,
    /// Its parent is a quotation or a figure.
    is_in_quote: bool,
}

pub(super) fn drop_landmarks(body: &mut Element<'_>, kind: PageKind) {
    let (most, has_title) = (MAX_LANDMARK_SHARE * body.size.weight(), body.size.has_title);
    let is_manual = kind == PageKind::Manual;
    sweep(body, Place::default(), &mut |element, place| {
        let interrupts_text = place.is_among_paragraphs && place.is_in_content;
        let is_in_manual =
            is_manual && (interrupts_text || place.is_in_text && !place.is_beside_title);
        let is_boilerplate = match element.name {
            "footer" if place.is_in_quote => false,
            _ if has_title && is_footer_or_dialog(element) => true,
            _ if element.size.weight() > most => false,
            "aside" if is_in_manual => false,
            "aside" if interrupts_text => element.size.linked_share() > 0.5,
            "nav" if is_in_manual => !links_only_within_page(element),
            "header" if !place.is_in_content => element.size.prose < element.size.linked,
            _ => is_landmark(element) || is_control(element),
        };
        if is_boilerplate { Prune::Drop } else { Prune::LookInside }
    });
}

fn links_only_within_page(element: &Element<'_>) -> bool {
    let leads_away = |it: &Element<'_>| it.attribute("href").is_some() && it.fragment().is_none();
    element.size.links > 0 && !element.descendants().any(leads_away)
}

fn is_control(element: &Element<'_>) -> bool {
    let is_for_typing = |it: &Element<'_>| {
        it.name == "textarea" || it.is_input(&["email", "password", "search", "tel", "text"])
    };
    let size = element.size;
    match element.name {
        "select" | "textarea" => true,
        "label" => size.text > 0 && !is_question(element),
        "form" => size.prose_share() < 0.5 && element.descendants().any(is_for_typing),
        // A tab, or a value to choose, says something about the page's subject.
        "button"
            if element.has_role(&["tab"]) || element.elements().any(|it| it.name == "code") =>
        {
            false
        }
        "button" => {
            let unfolds = element.attribute("aria-expanded").is_some() || size.blocks > 0;
            let is_title = size.text >= MIN_QUESTION_BYTES || is_before_its_text(element);
            !(unfolds && is_title || size.headings > 0 || is_question(element))
        }
        // Texinfo's links to the next and the previous node.
        "div"
            if size.blocks <= 2
                && size.links > 1
                && size.text < MAX_PAGER_BYTES
                && element.descendants().any(|it| {
                    it.attribute("accesskey").is_some() && it.attribute("rel").is_some()
                }) =>
        {
            true
        }
        _ => element.has_role(&["menu", "menubar", "toolbar", "tooltip"]),
    }
}

fn is_question(control: &Element<'_>) -> bool {
    control.size.text < MAX_PAGER_BYTES && control.text().ends_with(['?', '？'])
}

/// Whether the panel that a button unfolds follows it directly, and is a text and not a menu.
fn is_before_its_text(button: &Element<'_>) -> bool {
    let next = button.source.and_then(|it| it.next_siblings().find_map(ElementRef::wrap));
    next.is_some_and(|panel| panel.child_elements().any(|it| it.value().name() == "p"))
}

/// Drops the parts that are named as boilerplate, unless they are sections of the page's content.
/// Those are marked as suspects.
pub(super) fn drop_named(body: &mut Element<'_>, kind: PageKind) {
    let most = MAX_NAMED_SHARE * body.size.weight();
    let mut mains = body.descendants_within(|it| it.size.mains > 0);
    let has_titled_main = mains.any(|it| it.is_main() && it.size.has_title);
    drop(mains);
    sweep(body, Place::default(), &mut |element, place| {
        let may_be_content = place.is_in_content || !has_titled_main;
        if element.size.weight() > most && may_be_content || !names::is_boilerplate(element, kind) {
            return Prune::LookInside;
        }
        if place.is_in_text && place.is_among_paragraphs && is_written_text(element) {
            return Prune::LookInside;
        }
        if kind == PageKind::Manual && place.is_in_text {
            return judge_in_manual(element, place);
        }
        let is_section = element.size.headings > 0 && place.is_in_content;
        if !is_section || kind != PageKind::Manual && is_built_as_boilerplate(element) {
            return Prune::Drop;
        }
        element.mark = Some(Mark::Suspect);
        Prune::LookInside
    });
}

/// Whether it is sentences that lead nowhere and ask for nothing, as a box among paragraphs is.
fn is_written_text(element: &Element<'_>) -> bool {
    let may_have_links = matches!(element.name, "aside" | "details");
    (element.size.links == 0 || may_have_links && element.size.linked_share() < MAX_LINKED_SHARE)
        && element.size.headings == 0
        && element
            .descendants()
            .any(|it| it.name == "p" && it.raw_text().trim_end().ends_with(['.', '。']))
        && !is_built_as_boilerplate(element)
}

/// A manual may be about menus, filters or cookies, and has tables of contents in its text. What goes
/// is a generator's own control, or a bar of links or buttons beside the text.
fn judge_in_manual(element: &Element<'_>, place: Place) -> Prune {
    let size = element.size;
    let is_bar = size.prose + size.headings == 0
        && element.name != "p"
        && (place.is_beside_title
            || !place.is_among_paragraphs && size.links > 5 && size.linked_share() > 0.7);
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
pub(super) fn is_built_as_boilerplate(element: &Element<'_>) -> bool {
    let is_no_text = |it: &Element<'_>| matches!(it.name, "input" | "form") || teasers::is_feed(it);
    let size = element.size;
    let has_pictured_links = size.links > 1 && size.headings > 1 && size.images > 1;
    size.linked_share() > MAX_LINKED_SHARE
        || has_pictured_links
        || element.descendants().any(is_no_text)
}

/// Asks `judge` about each element that may be boilerplate.
fn sweep(
    parent: &mut Element<'_>,
    outer: Place,
    judge: &mut impl FnMut(&mut Element<'_>, Place) -> Prune,
) {
    let is_flow = is_text_flow(parent);
    // A stray paragraph in the body, such as a notice, does not make all of that a text.
    let is_text = is_flow && (parent.size.has_title || parent.name != "body");
    let place = Place {
        is_in_content: outer.is_in_content
            || is_text
            || parent.is_main()
            || parent.name == "article",
        is_in_text: outer.is_in_text && !parent.is_main()
            || is_text
            || outer.is_in_content && parent.name == "li",
        is_among_paragraphs: is_flow,
        is_beside_title: parent.size.has_title,
        is_in_quote: matches!(parent.name, "blockquote" | "figure"),
    };
    parent.children.retain_mut(|child| {
        let Node::Element(element) = child else { return true };
        let verdict = match element {
            _ if element.size.blocks + element.size.text == 0 || is_indivisible(element) => {
                Prune::Keep
            }
            _ if is_essential(element) => Prune::LookInside,
            _ => judge(element, place),
        };
        // Nothing is taken out of a sentence.
        if verdict == Prune::LookInside && !is_sentence(element) {
            sweep(element, place, judge);
        }
        verdict != Prune::Drop
    });
    parent.measure();
}

fn is_sentence(element: &Element<'_>) -> bool {
    let is_in_writing =
        matches!(element.name, "li" | "dd" | "td" | "blockquote") && element.size.blocks == 1;
    (element.name == "p" || is_in_writing) && element.has_own_text()
}

/// Whether it is content if its parent is, and has no boilerplate inside.
fn is_indivisible(element: &Element<'_>) -> bool {
    // Without one of its cells, a row would slip under the wrong headings.
    let is_cell = matches!(element.name, "td" | "th") && element.size.blocks == 1;
    let is_construct = !matches!(element.construct, None | Some(Construct::Admonition(_)));
    is_cell || is_construct || element.name == "code" || element.is_heading()
}
