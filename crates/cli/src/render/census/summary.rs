//! Renders the counts that are printed when a run, a worker or a merge ends.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::time::Duration;

use gatepost_census::{MergeSummary, RunSummary, SessionStats, StateCounts, Tally};
use gatepost_evidence::State;
use gatepost_text::{count, grouped, join_some};
use strum::IntoEnumIterator;

use super::anomalies::add_unmended;
use super::progress::roughly;
use crate::render::document::{Document, row};

const REASONS_SHOWN: usize = 6;

pub(crate) fn of_run(
    RunSummary { stats, tally, controls, anomalies, .. }: &RunSummary,
) -> Document {
    let mut document = Document::default();
    document.say(progress(tally.probed, tally.domains, *stats));
    add_states(&mut document, tally);
    for (name, tally) in controls {
        let [probed, domains] = [tally.probed, tally.domains].map(grouped);
        document.say(format!("Control group {name}, counted apart: {probed} of {domains} probed"));
        add_states(&mut document, tally);
    }
    add_unmended(&mut document, anomalies);
    document
}

pub(crate) fn of_merge(MergeSummary { shard, tally, .. }: &MergeSummary) -> Document {
    let mut document = Document::default();
    let shards = shard.as_ref().map_or("All shards".to_owned(), |shard| format!("Shards {shard}"));
    let (probed, domains) = (grouped(tally.probed), count(tally.domains, "domain"));
    document.say(format!("{shards} merged; {probed} of {domains} probed"));
    add_states(&mut document, tally);
    document
}

pub(crate) fn of_worker(tally: &Tally) -> Document {
    let mut document = Document::default();
    document.say(format!("{} delivered", count(tally.probed, "domain")));
    add_states(&mut document, tally);
    document
}

pub(super) fn progress(probed: usize, domains: usize, stats: SessionStats) -> String {
    let time = roughly(Duration::from_secs_f64(stats.seconds));
    let rate = grouped((stats.probed_now as f64 / stats.seconds).round() as usize);
    let now = match stats.probed_now {
        0 => "none in this session".to_owned(),
        probed_now => format!("{} in the last {time}, {rate} a second", grouped(probed_now)),
    };
    format!("{} of {} probed; {now}", grouped(probed), count(domains, "domain"))
}

fn add_states(document: &mut Document, tally: &Tally) {
    add_state_counts(document, "", tally.files.iter().map(|(file, it)| (file.file_name(), *it)));
    add_reasons(document, "Reasons why llms.txt is unknown", &tally.unknown_reasons);
}

pub(super) fn add_reasons(document: &mut Document, lead: &str, counts: &BTreeMap<String, usize>) {
    let mut reasons = Vec::from_iter(counts);
    reasons.sort_by_key(|&(_, count)| Reverse(count));
    let reasons = reasons.iter().map(|&(reason, &count)| format!("{} {reason}", grouped(count)));
    if !counts.is_empty() {
        document.say(format!("{lead}: {}", join_some(&Vec::from_iter(reasons), REASONS_SHOWN)));
    }
    if let Some(&refused) = counts.get("guard") {
        document.say(format!(
            "The guard refused {} for an address that is not public; --allow-net permits a range.",
            count(refused, "domain")
        ));
    }
}

/// Adds a table with a column for each state.
pub(super) fn add_state_counts<'n>(
    document: &mut Document,
    heading: &'static str,
    rows: impl Iterator<Item = (&'n str, StateCounts)>,
) {
    let headings = Vec::from_iter([heading].into_iter().chain(State::iter().map(Into::into)));
    document.grid(
        &headings,
        rows.map(|(name, counts)| row![name; State::iter().map(|it| counts.of(it))]),
    );
}
