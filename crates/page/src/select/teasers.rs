//! Teasers: cards that lead to other pages. They are the content of a listing, and boilerplate
//! beside a page that has a text of its own.

use std::collections::HashSet;

use super::PageKind;
use super::sweep::is_essential;
use crate::tree::{Element, Prune};

/// A longer card is a section of the text, such as an entry in a list of the best kettles.
const MAX_TEASER_BYTES: usize = 600;
const MIN_TEASER_BYTES: usize = 10;
/// The share of a feed's text that is in teasers. The rest is its heading.
const MIN_SHARE_IN_TEASERS: f64 = 0.8;
/// A page has a text of its own if it has this much prose beside its feeds. One that declares
/// itself an article needs less, and an `article` element with the title least.
const MIN_OWN_PROSE: usize = 3000;
const MIN_ARTICLE_PROSE: usize = 1000;
const MIN_STORY_PROSE: usize = 200;

pub(super) fn drop_feeds(body: &mut Element<'_>, kind: PageKind) {
    let candidates = body.descendants_within(|it| it.size.links > 1 && !is_feed(it));
    let feeds = Vec::from_iter(candidates.filter(|it| is_feed(it)));
    let own_prose = body.size.prose.saturating_sub(feeds.iter().map(|it| it.size.prose).sum());
    let is_story = |it: &Element<'_>| {
        it.name == "article"
            && it.size.has_title
            && it.size.prose > MIN_STORY_PROSE
            && !it.descendants().any(is_feed)
    };
    let has_own_text = match kind {
        PageKind::Product => true,
        PageKind::Manual => false,
        PageKind::Article if own_prose > MIN_ARTICLE_PROSE => true,
        _ => own_prose > MIN_OWN_PROSE && 2 * own_prose > feeds.iter().map(|it| it.size.text).sum(),
    };
    let has_own_text =
        has_own_text || body.descendants_within(|it| it.size.has_title).any(is_story);
    if has_own_text && !feeds.is_empty() {
        let feeds: HashSet<_> = feeds.into_iter().filter_map(Element::key).collect();
        body.prune(&mut |it| match it.key() {
            Some(key) if feeds.contains(&key) => Prune::Drop,
            _ if it.size.links < 2 => Prune::Keep,
            _ => Prune::LookInside,
        });
    }
}

/// Whether it has little but teasers as its children.
pub(super) fn is_feed(element: &Element<'_>) -> bool {
    let is_table = matches!(element.name, "table" | "tbody" | "tr");
    if is_essential(element) || element.size.links < 2 || is_table {
        return false;
    }
    let is_enough = |cards: &mut dyn Iterator<Item = &Element<'_>>| {
        let (count, text) =
            cards.fold((0, 0), |(count, text), it| (count + 1, text + it.size.text));
        count > 1 && text as f64 > MIN_SHARE_IN_TEASERS * element.size.text as f64
    };
    let cards = element.elements().filter(|it| has_the_size_of_a_card(it));
    is_enough(&mut cards.clone()) && is_enough(&mut cards.filter(|it| leads_to_another_page(it)))
}

fn has_the_size_of_a_card(element: &Element<'_>) -> bool {
    let size = element.size;
    size.links > 0
        && size.blocks > 1
        && size.headings <= 2
        && (MIN_TEASER_BYTES..=MAX_TEASER_BYTES).contains(&size.text)
}

/// Whether its heading or its picture is a link. One that opens a new window cites another site.
fn leads_to_another_page(card: &Element<'_>) -> bool {
    let is_link = |it: &Element<'_>| {
        it.name == "a"
            && it.size.links > 0
            && it.fragment().is_none()
            && it.attribute("target") != Some("_blank")
    };
    let is_pictured = |it: &Element<'_>| card.size.linked > MIN_TEASER_BYTES && it.size.images > 0;
    card.descendants_within(|it| it.size.links > 0).any(|it| match it.is_heading() {
        true => it.size.linked_share() > MIN_SHARE_IN_TEASERS && it.descendants().any(is_link),
        false => is_link(it) && (it.size.headings > 0 || is_pictured(it)),
    })
}
