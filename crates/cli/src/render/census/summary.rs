//! Renders the counts that are printed when a run, a worker or a merge ends.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::time::Duration;

use gatepost_census::{MergeSummary, RunSummary, SessionStats, Tally};
use gatepost_text::{count, grouped, join_some};

use super::progress::roughly;
use crate::render::document::{Document, Entry};

const REASONS_SHOWN: usize = 6;

pub(crate) fn of_run(RunSummary { stats, tally, controls, .. }: &RunSummary) -> Document {
    let mut document = Document::default();
    document.say(progress(tally.probed, tally.domains, *stats));
    add_states(&mut document, tally);
    for (name, tally) in controls {
        let [probed, domains] = [tally.probed, tally.domains].map(grouped);
        document.say(format!("Control group {name}, counted apart: {probed} of {domains} probed"));
        add_states(&mut document, tally);
    }
    document
}

pub(crate) fn of_merge(MergeSummary { shard, tally, .. }: &MergeSummary) -> Document {
    let mut document = Document::default();
    let shards = shard.as_ref().map_or("All shards".to_owned(), |shard| format!("Shards {shard}"));
    document.say(format!(
        "{shards} merged; {} of {} probed",
        grouped(tally.probed),
        count(tally.domains, "domain")
    ));
    add_states(&mut document, tally);
    document
}

pub(crate) fn of_worker(tally: &Tally) -> Document {
    let mut document = Document::default();
    document.say(format!("{} delivered", count(tally.probed, "domain")));
    add_states(&mut document, tally);
    document
}

pub(super) fn progress(
    probed: usize,
    domains: usize,
    SessionStats { probed_now, seconds, .. }: SessionStats,
) -> String {
    let now = match probed_now {
        0 => "none in this session".to_owned(),
        _ => format!(
            "{} in the last {}, {} a second",
            grouped(probed_now),
            roughly(Duration::from_secs_f64(seconds)),
            grouped((probed_now as f64 / seconds).round() as usize)
        ),
    };
    format!("{} of {} probed; {now}", grouped(probed), count(domains, "domain"))
}

fn add_states(document: &mut Document, tally: &Tally) {
    let states = tally.llms().iter().map(|(state, _)| state.into());
    let rows = tally.files.iter().map(|(file, counts)| {
        [Entry::from(file.file_name())]
            .into_iter()
            .chain(counts.iter().map(|(_, count)| count.into()))
            .collect()
    });
    document.grid(&Vec::from_iter([""].into_iter().chain(states)), rows);
    add_reasons(document, "Reasons why llms.txt is unknown", &tally.unknown_reasons);
}

pub(super) fn add_reasons(document: &mut Document, lead: &str, counts: &BTreeMap<String, usize>) {
    let mut reasons = Vec::from_iter(counts);
    reasons.sort_by_key(|&(_, count)| Reverse(count));
    let reasons = Vec::from_iter(
        reasons.iter().map(|&(reason, &count)| format!("{} {reason}", grouped(count))),
    );
    if !reasons.is_empty() {
        document.say(format!("{lead}: {}", join_some(&reasons, REASONS_SHOWN)));
    }
    if let Some(&refused) = counts.get("guard") {
        document.say(format!(
            "The guard refused {} for an address that is not public; --allow-net permits a range.",
            count(refused, "domain")
        ));
    }
}
