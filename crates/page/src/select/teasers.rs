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
    let candidates = body.descendants_within(|it| it.stats.links > 1 && !is_feed(it));
    let feeds = Vec::from_iter(candidates.filter(|it| is_feed(it)));
    let own_prose = body.stats.prose.saturating_sub(feeds.iter().map(|it| it.stats.prose).sum());
    let is_story = |it: &Element<'_>| {
        it.name == "article"
            && it.stats.has_title
            && it.stats.prose > MIN_STORY_PROSE
            && !it.descendants().any(is_feed)
    };
    let has_own_text = match kind {
        PageKind::Product => true,
        PageKind::Docs => false,
        PageKind::Article if own_prose > MIN_ARTICLE_PROSE => true,
        _ => {
            own_prose > MIN_OWN_PROSE && 2 * own_prose > feeds.iter().map(|it| it.stats.text).sum()
        }
    };
    let has_own_text =
        has_own_text || body.descendants_within(|it| it.stats.has_title).any(is_story);
    if has_own_text && !feeds.is_empty() {
        let feeds: HashSet<_> = feeds.into_iter().filter_map(Element::key).collect();
        body.prune(&mut |it| match it.key() {
            Some(key) if feeds.contains(&key) => Prune::Drop,
            _ if it.stats.links < 2 => Prune::Keep,
            _ => Prune::LookInside,
        });
    }
}

/// Whether `element` is a feed: nearly all of its text is in children that are teasers.
pub(super) fn is_feed(element: &Element<'_>) -> bool {
    let is_table = matches!(element.name, "table" | "tbody" | "tr");
    if is_essential(element) || element.stats.links < 2 || is_table {
        return false;
    }
    let is_enough = |cards: &mut dyn Iterator<Item = &Element<'_>>| {
        let (count, text) =
            cards.fold((0, 0), |(count, text), it| (count + 1, text + it.stats.text));
        count > 1 && text as f64 > MIN_SHARE_IN_TEASERS * element.stats.text as f64
    };
    let cards = element.elements().filter(|it| has_the_size_of_a_card(it));
    is_enough(&mut cards.clone()) && is_enough(&mut cards.filter(|it| leads_to_another_page(it)))
}

fn has_the_size_of_a_card(element: &Element<'_>) -> bool {
    let stats = element.stats;
    stats.links > 0
        && stats.blocks > 1
        && stats.headings <= 2
        && (MIN_TEASER_BYTES..=MAX_TEASER_BYTES).contains(&stats.text)
}

/// Whether its heading or its picture is a link. A link that opens a new window cites another site,
/// and does not count.
fn leads_to_another_page(card: &Element<'_>) -> bool {
    let is_link = |it: &Element<'_>| {
        it.name == "a"
            && it.stats.links > 0
            && it.fragment().is_none()
            && it.attribute("target") != Some("_blank")
    };
    let is_pictured =
        |it: &Element<'_>| card.stats.link_text > MIN_TEASER_BYTES && it.stats.images > 0;
    card.descendants_within(|it| it.stats.links > 0).any(|it| match it.is_heading() {
        true => it.stats.link_density() > MIN_SHARE_IN_TEASERS && it.descendants().any(is_link),
        false => is_link(it) && (it.stats.headings > 0 || is_pictured(it)),
    })
}
