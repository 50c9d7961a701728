//! Renders `census status`.

use std::time::Duration;

use gatepost_census::{QueuedRun, Status, StatusOutput, WorkerStatus};
use gatepost_text::{count, grouped};

use super::progress::roughly;
use crate::render::document::{Document, Entry, Percent, percent, row};

pub(crate) fn of_status(StatusOutput { status, queue }: &StatusOutput) -> Document {
    let mut document = Document::default();
    status.iter().for_each(|status| add_progress(&mut document, status));
    if queue.as_ref().is_some_and(Vec::is_empty) {
        document.say("No run is on the queue.");
    }
    let rows = queue.iter().flatten().map(|QueuedRun { id, state }| {
        row![&**id, state.workers, state.ready, state.leased, state.results]
    });
    document
        .grid(&["Run on the queue", "Busy workers", "Batches ready", "Leased", "Results"], rows);
    document
}

fn add_progress(document: &mut Document, status: &Status) {
    let Status { pass, domains, probed, rate_now, .. } = *status;
    let left = status.seconds_left.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    let pace = match left {
        _ if status.complete => "complete".to_owned(),
        Some(left) => format!("{} a second, {} left", rate(rate_now), roughly(left)),
        None => "none in the last minute".to_owned(),
    };
    let share = percent(probed as f64 / domains.max(1) as f64);
    let (probed, domains) = (grouped(probed), count(domains, "domain"));
    document.say(format!("The {pass} has probed {probed} of {domains} ({share}); {pace}"));
    let row = |it: &WorkerStatus| {
        let [mean, now] =
            [it.rate.map_or("-".to_owned(), rate), rate(it.rate_now)].map(Entry::Number);
        let shares = [it.error_share, it.blocked_share, it.unreachable_share];
        let [errors, blocked, unreachable] = shares.map(|share| Percent::from(Some(share)));
        let last = it.last_probed_at.to_the_second();
        row![&*it.worker, it.probed, mean, now, errors, blocked, unreachable, last]
    };
    document.grid(
        &["Worker", "Probed", "A second", "Now", "Errors", "Blocked", "Unreachable", "Last (UTC)"],
        status.workers.iter().map(row),
    );
    status.set_aside_messages.iter().for_each(|text| document.warn(text));
}

fn rate(rate: f64) -> String {
    if rate < 10.0 { format!("{rate:.1}") } else { grouped(rate.round() as usize) }
}
