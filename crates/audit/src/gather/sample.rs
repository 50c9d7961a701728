//! Takes a sample where a live site has more than a check may request.

use gatepost_text::grouped;

use crate::evidence::Evidence;

/// Keeps `limit` of `items`, spread evenly, so that every part of a site is looked at and each run
/// looks at the same. If that drops any, the evidence says so; `what` names the items.
pub(super) fn take<T>(
    items: Vec<T>,
    limit: usize,
    what: &str,
    evidence: &mut Evidence<'_>,
) -> Vec<T> {
    let all = items.len();
    if all <= limit {
        return items;
    }
    evidence.sampled.push(format!("{} of {} {what}", grouped(limit), grouped(all)));
    let is_taken = |nth: usize| (nth * limit) % all < limit;
    items.into_iter().enumerate().filter(|(nth, _)| is_taken(*nth)).map(|(_, item)| item).collect()
}
