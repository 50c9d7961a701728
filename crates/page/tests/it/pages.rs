//! The real pages of `../shared`, and their score. The benchmark shares this file.

use std::collections::{BTreeSet, HashMap};
use std::fs::File;
use std::io::read_to_string;
use std::path::{Path, PathBuf};

use flate2::read::GzDecoder;
use serde_json::Value;
use url::Url;

pub(crate) struct RealPage {
    /// `article`, `forum`, `product` and so on.
    pub kind: String,
    pub url: Url,
    pub html: String,
    pub main_text: String,
}

pub(crate) fn shared(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/data").join(path)
}

/// `set` is `pages` or `pages-more`.
pub(crate) fn real_pages(set: &str) -> Vec<RealPage> {
    let unpack =
        |path: &str| read_to_string(GzDecoder::new(File::open(shared(path)).unwrap())).unwrap();
    let page = |line: &str| {
        let truth: Value = serde_json::from_str(line).unwrap();
        let text = |key: &str| truth[key].as_str().unwrap_or_default();
        RealPage {
            kind: text("type").to_owned(),
            url: text("url").parse().unwrap_or_else(|_| "https://a.test".parse().unwrap()),
            html: unpack(&format!(
                "{set}/html/{}.html.gz",
                truth["id"].to_string().trim_matches('"')
            )),
            main_text: text("main_content").to_owned(),
        }
    };
    unpack(&format!("{set}/truth.jsonl.gz")).lines().map(page).collect()
}

/// Without images, the destinations of links, and backslash escapes.
pub(crate) fn plain(markdown: &str) -> String {
    let mut parts = markdown.split("](");
    let mut text = parts.next().unwrap().to_owned();
    for part in parts {
        if let Some(image) = text.rfind('[').filter(|&at| text[..at].ends_with('!')) {
            text.truncate(image);
        }
        text.extend([" ", part.split_once(')').map_or(part, |(_, after)| after)]);
    }
    text.replace("\\_", "_")
}

/// Of `text`'s words, and of `truth`'s, how many there are, then how many they share.
pub(crate) fn overlap(text: &str, truth: &str) -> [usize; 3] {
    let mut counts = HashMap::<String, [usize; 2]>::new();
    for (side, text) in [text, truth].into_iter().enumerate() {
        for word in
            text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
        {
            counts.entry(word.to_lowercase()).or_default()[side] += 1;
        }
    }
    counts.values().fold([0; 3], |sums, &[ours, theirs]| {
        [sums[0] + ours, sums[1] + theirs, sums[2] + ours.min(theirs)]
    })
}

/// The mean over pages and their outputs, as the data set scores it.
pub(crate) fn f1<'a>(pages: impl IntoIterator<Item = (&'a RealPage, &'a String)>) -> f64 {
    let score =
        |(page, output): (&RealPage, &String)| match overlap(&plain(output), &page.main_text) {
            [0, 0, _] => 1.0,
            [ours, theirs, shared] => 2.0 * shared as f64 / (ours + theirs) as f64,
        };
    let scores = Vec::from_iter(pages.into_iter().map(score));
    scores.iter().sum::<f64>() / scores.len() as f64
}

/// A Markdown table of F1 by type of page, for all pages and for every third, on which nothing is tuned.
pub(crate) fn f1_by_kind(pages: &[RealPage], outputs: &[String]) -> String {
    let kinds = BTreeSet::from_iter(pages.iter().map(|page| page.kind.as_str()));
    let row = |kind: &str| {
        let [all, held_out] = [1, 3].map(|step| {
            let some = pages.iter().zip(outputs).step_by(step);
            let of_kind =
                Vec::from_iter(some.filter(|(page, _)| ["all", &page.kind].contains(&kind)));
            format!("{:.3} ({})", f1(of_kind.iter().copied()), of_kind.len())
        });
        format!("| {kind} | {all} | {held_out} |\n")
    };
    let rows = String::from_iter(kinds.into_iter().chain(["all"]).map(row));
    format!("| F1 (pages) | All | Held out |\n|---|---|---|\n{rows}")
}

/// The median of how many times more tokens the HTML has.
pub(crate) fn tokens_saved(pages: &[RealPage], outputs: &[String]) -> f64 {
    let tokens = |text: &str| gatepost_page::count_tokens(text).max(1) as f64;
    let mut ratios = Vec::from_iter(
        pages.iter().zip(outputs).map(|(page, output)| tokens(&page.html) / tokens(output)),
    );
    ratios.sort_by(f64::total_cmp);
    ratios[ratios.len() / 2]
}
