//! Measures what selection removed from a page's main element, so that the reader can be told.

use std::collections::HashSet;
use std::fmt;

use ego_tree::NodeId;
use gatepost_text::{count, join_some, shorten};

use super::boilerplate::is_landmark;
use crate::Head;
use crate::tree::Element;

/// Removed prose is reported once it reaches this many bytes or this share of all prose.
const MUCH_PROSE_BYTES: usize = 1000;
const MUCH_PROSE_SHARE: f64 = 0.2;
const HEADINGS_NAMED: usize = 3;
const MAX_KEPT_CHARS: usize = 200;
const MAX_HEADING_CHARS: usize = 40;

#[derive(Clone, Debug, Eq, PartialEq)]
pub struct Omitted {
    pub headings: Vec<String>,
    /// The prose that was removed, in bytes without white space.
    pub prose: usize,
    /// The prose of the main element before selection.
    all_prose: usize,
}

/// The headings and the prose of the main element, or else of the body without the landmarks
/// outside its article.
pub(super) struct Inventory {
    headings: Vec<(Option<NodeId>, String)>,
    /// Each element's own prose, without that of its children.
    prose: Vec<(Option<NodeId>, usize)>,
}

impl Inventory {
    pub(super) fn of(body: &Element<'_>, head: &Head) -> Self {
        let mains = body.descendants_within(|it| it.stats.mains > 0 && !it.is_main());
        let mut roots = Vec::from_iter(mains.filter(|it| it.is_main() && it.stats.text > 0));
        let has_main = !roots.is_empty();
        let is_article = |it: &&Element<'_>| it.name == "article" && it.stats.has_title;
        let article = body.descendants_within(|it| it.stats.has_title).find(is_article);
        roots.extend((!has_main).then_some(body));
        let parts = article.filter(|_| !has_main).into_iter().flat_map(Element::descendants);
        let in_article: HashSet<_> = parts.filter(|it| is_landmark(it)).map(Element::key).collect();
        let is_outside =
            |it: &Element<'_>| !has_main && is_landmark(it) && !in_article.contains(&it.key());
        let may_enter =
            |it: &Element<'_>| it.stats.headings + it.stats.prose > 0 && !is_outside(it);
        let (mut headings, mut prose) = (Vec::new(), Vec::new());
        let has_parts = |it: &Element<'_>| may_enter(it) && !it.is_heading();
        let elements = roots.iter().flat_map(|root| root.descendants_within(has_parts));
        for element in elements.filter(|it| may_enter(it)) {
            if element.is_heading() {
                let title = shorten(&element.text(), MAX_KEPT_CHARS).into_owned();
                headings.push((element.key(), title));
            }
            let in_blocks =
                element.elements().filter(|it| it.stats.blocks > 0).map(|it| it.stats.prose);
            let own = element.stats.prose.saturating_sub(in_blocks.sum());
            prose.extend((own > 0 && element.stats.blocks > 0).then_some((element.key(), own)));
        }
        // Some themes put their sidebar, and the site's name above it, into the main element.
        headings.retain(|(_, text)| !super::title::is_site_name(text, &head.title));
        Self { headings, prose }
    }

    pub(super) fn missing_from(self, content: &Element<'_>) -> Option<Omitted> {
        let kept =
            content.descendants_within(|it| it.stats.blocks > 0).filter(|it| it.stats.blocks > 0);
        let kept = HashSet::<_>::from_iter(kept.map(Element::key));
        let headings = self.headings.into_iter().filter(|(key, _)| !kept.contains(key));
        let omitted = Omitted {
            headings: headings.map(|(_, title)| title).collect(),
            prose: self.prose.iter().filter(|(key, _)| !kept.contains(key)).map(|it| it.1).sum(),
            all_prose: self.prose.iter().map(|it| it.1).sum(),
        };
        let is_much = omitted.prose >= MUCH_PROSE_BYTES || omitted.share() >= MUCH_PROSE_SHARE;
        (is_much || !omitted.headings.is_empty()).then_some(omitted)
    }
}

impl Omitted {
    fn share(&self) -> f64 {
        self.prose as f64 / self.all_prose.max(1) as f64
    }
}

impl fmt::Display for Omitted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let quoted = |title: &String| format!("{:?}", shorten(title, MAX_HEADING_CHARS));
        let headings = (!self.headings.is_empty()).then(|| {
            let titles = Vec::from_iter(self.headings.iter().map(quoted));
            format!("{} ({})", count(titles.len(), "heading"), join_some(&titles, HEADINGS_NAMED))
        });
        let prose =
            (self.prose > 0).then(|| format!("{:.0}% of the prose", (100.0 * self.share()).ceil()));
        f.write_str(&Vec::from_iter(headings.into_iter().chain(prose)).join(" and "))
    }
}
