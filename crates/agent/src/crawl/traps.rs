//! Recognises crawler traps: calendars, endless queries, and paths that grow with each link.

use std::collections::HashSet;

use gatepost_site::page_path;
use sha2::{Digest, Sha256};
use url::Url;

const MAX_SEGMENTS: usize = 24;
/// How often a path may have one segment. A wrong relative link repeats it without end.
const MAX_SEGMENT_REPEATS: usize = 3;
/// The start of a text is enough to tell it from another.
const MAX_WORDS_IN_SHAPE: usize = 300;
const DATE_PARAMETERS: [&str; 6] = ["date", "day", "month", "week", "year", "ym"];
const DATE_WORDS: &str = "january february march april may june july august september october november \
    december jan feb mar apr jun jul aug sep oct nov dec monday tuesday wednesday thursday friday \
    saturday sunday mon tue wed thu fri sat sun";

/// A count that a pass keeps under `name`, and the value past which links are not followed.
pub(super) struct Budget {
    pub name: String,
    pub limit: usize,
}

pub(super) fn has_endless_path(url: &Url) -> bool {
    let segments = Vec::from_iter(url.path().split('/').filter(|it| !it.is_empty()));
    let repeats = |segment: &&str| segments.iter().filter(|it| *it == segment).count();
    segments.len() > MAX_SEGMENTS || segments.iter().any(|it| repeats(it) > MAX_SEGMENT_REPEATS)
}

/// A hash of a page's words, without its numbers, its dates and the words of its own URL. The
/// pages of a trap differ only in those.
pub(super) fn shape(url: &Url, content: &str) -> String {
    let words = |text| str::split(text, |c: char| !c.is_alphanumeric());
    let echoed = url[url::Position::BeforePath..].to_lowercase();
    let ignored = HashSet::<_>::from_iter(words(&echoed).chain(DATE_WORDS.split_whitespace()));
    // Link targets are left out, since they may hold session ids.
    let prose = content.split("](").enumerate().map(|(nth, part)| match part.split_once(')') {
        Some((_, after)) if nth > 0 => after,
        _ => part,
    });
    let mut hash = Sha256::new();
    for word in prose.flat_map(words).filter(|it| !it.is_empty()).take(MAX_WORDS_IN_SHAPE) {
        let word = word.to_lowercase();
        if !word.contains(char::is_numeric) && !ignored.contains(&*word) {
            hash.update(word);
        }
    }
    hex::encode(&hash.finalize()[..8])
}

/// How many pages of one shape may have their links followed. Pages that are only numbered, such as
/// a gallery's or a manual's versions, are often alike and still real.
pub(super) fn budget_of_shape(url: &Url, shape: &str) -> Budget {
    let is_only_numbered =
        url.query().is_none() && !is_dated(url) && url.path().contains(char::is_numeric);
    let limit = if is_only_numbered { 500 } else { 25 };
    Budget { name: format!("shape {shape}"), limit }
}

/// How many URLs of one series its own pages may lead to, if the link from `page` to `link` is
/// within a series. `is_used` says whether a budget of that name has been spent from.
pub(super) fn budget_of_series<E>(
    page: &Url,
    link: &Url,
    is_used: impl Fn(&str) -> Result<bool, E>,
) -> Result<Option<Budget>, E> {
    Ok(if is_dated(page) && is_dated(link) {
        let parts = link.path().split(char::is_numeric).filter(|it| !it.is_empty());
        Some(Budget { name: format!("dates {}", Vec::from_iter(parts).join("0")), limit: 500 })
    } else if page.query().is_some() && link.query().is_some() {
        // A list may lead to many items. It is a trap if those lead to new lists again.
        let (from, to) = (page_path(page), page_path(link));
        let is_cycle = from == to || is_used(&format!("queries {to} {from}"))?;
        Some(Budget {
            name: format!("queries {from} {to}"),
            limit: if is_cycle { 1000 } else { 20_000 },
        })
    } else {
        None
    })
}

/// Whether a URL has a year and a month, or a parameter that is named for a date.
fn is_dated(url: &Url) -> bool {
    let text = &url[url::Position::BeforePath..];
    let numbers =
        Vec::from_iter(text.split(|c: char| !c.is_ascii_digit()).filter(|it| !it.is_empty()));
    let is_month = |number: &str| {
        number.len() <= 2 && number.parse().is_ok_and(|it: u8| (1..=12).contains(&it))
    };
    numbers.windows(2).any(|pair| pair[0].len() == 4 && is_month(pair[1]))
        || url
            .query_pairs()
            .any(|(name, _)| DATE_PARAMETERS.iter().any(|it| name.to_lowercase().ends_with(it)))
        || !numbers.is_empty() && text.to_ascii_lowercase().contains("calendar")
}

#[test]
fn queries_that_lead_back_to_their_path_have_a_lower_limit_than_a_list_of_items() {
    let limit = |page: &str, link: &str| {
        let [page, link] =
            [page, link].map(|it| Url::parse(&format!("https://a.test{it}")).unwrap());
        budget_of_series(&page, &link, |name| Ok::<_, ()>(name == "queries /b /a"))
            .unwrap()
            .map(|it| it.limit)
    };
    assert_eq!([limit("/a?s=1", "/a?s=2"), limit("/a?s=1", "/b?s=2")], [Some(1000); 2]);
    assert_eq!(
        [limit("/list?p=1", "/item?id=2"), limit("/2026/12/", "/2027/01/")],
        [Some(20_000), Some(500)]
    );
    assert_eq!([limit("/", "/a?s=1"), limit("/1", "/2")], [None; 2]);
}
