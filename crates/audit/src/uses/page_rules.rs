//! The signals that single pages give, such as `noai` and `noindex`.

use gatepost_evidence::RobotsTag;
use gatepost_robots::Use;
use gatepost_text::count;

use super::signal::{Signal, Tally};
use crate::evidence::Evidence;
use crate::page_tags::PageTags;

type HasRule = fn(&PageTags, RobotsTag) -> bool;

/// Each rule's use and name, and whether a page has it, given its tag for one crawler.
const RULES: [(Use, &str, HasRule); 5] = [
    (Use::TrainAi, "noai", |_, tag| tag.noai),
    (Use::TrainAi, "ai-training:disallow", |_, tag| tag.no_ai_training),
    (Use::TrainAi, "tdm-reservation", |page, _| page.is_tdm_reserved),
    (Use::AiUse, "ai-grounding:disallow", |_, tag| tag.no_ai_grounding),
    (Use::Search, "noindex", |_, tag| tag.noindex),
];

pub(super) fn signals(evidence: &Evidence<'_>, kind: Use) -> Vec<Signal> {
    let pages = Vec::from_iter(evidence.own_pages().filter(|it| it.is_html()).map(|it| it.tags));
    let signal = |(_, name, has_rule): (Use, &'static str, HasRule)| {
        let for_all = pages.iter().filter(|page| has_rule(page, page.for_all)).count();
        let no = pages.iter().filter(|page| has_rule(page, page.for_bing)).count();
        let whom = if for_all < no { " to Bing" } else { "" };
        let description =
            format!("{name} says no{whom} on {no} of {} read", count(pages.len(), "page"));
        // A rule for Bing alone leaves the other crawlers untold, so it is never a whole no.
        let total = pages.len() + usize::from(for_all < no);
        (no > 0).then(|| Signal::new(name, None, description, Tally { yes: 0, no, total }))
    };
    RULES.into_iter().filter(|rule| rule.0 == kind).filter_map(signal).collect()
}
