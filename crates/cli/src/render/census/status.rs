//! Renders `census status`.

use std::time::Duration;

use gatepost_census::{QueuedRun, Status, StatusOutput, WorkerStatus};
use gatepost_text::{count, grouped};

use super::progress::roughly;
use crate::render::document::{Block, Document, Entry, percent};

pub(crate) fn of_status(StatusOutput { status, queue }: &StatusOutput) -> Document {
    let mut document = Document::default();
    status.iter().for_each(|status| add_progress(&mut document, status));
    if queue.as_ref().is_some_and(Vec::is_empty) {
        document.say("No run is on the queue.");
    }
    let rows = queue.iter().flatten().map(|QueuedRun { id, state }| {
        vec![
            id.as_str().into(),
            state.workers.into(),
            state.ready.into(),
            state.leased.into(),
            state.results.into(),
        ]
    });
    document
        .grid(&["Run on the queue", "Busy workers", "Batches ready", "Leased", "Results"], rows);
    document
}

fn add_progress(document: &mut Document, status: &Status) {
    let Status { pass, domains, probed, rate_now, .. } = *status;
    let pace =
        match status.seconds_left.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()) {
            _ if status.complete => "complete".to_owned(),
            Some(left) => format!("{} a second, {} left", rate(rate_now), roughly(left)),
            None => "none in the last minute".to_owned(),
        };
    let share = percent(probed as f64 / domains.max(1) as f64);
    document.say(format!(
        "The {pass} has probed {} of {} ({share}); {pace}",
        grouped(probed),
        count(domains, "domain")
    ));
    let row = |worker: &WorkerStatus| {
        let rates =
            [worker.rate.map_or("-".to_owned(), rate), rate(worker.rate_now)].map(Entry::Number);
        let shares = [worker.error_share, worker.blocked_share, worker.unreachable_share]
            .map(|share| Entry::Percent(Some(share).into()));
        let name = [worker.worker.as_str().into(), worker.probed.into()];
        name.into_iter()
            .chain(rates)
            .chain(shares)
            .chain([worker.last_probed_at.to_the_second().into()])
            .collect()
    };
    document.grid(
        &["Worker", "Probed", "A second", "Now", "Errors", "Blocked", "Unreachable", "Last (UTC)"],
        status.workers.iter().map(row),
    );
    status.set_aside_messages.iter().for_each(|text| document.add(Block::Warning(text.clone())));
}

fn rate(rate: f64) -> String {
    if rate < 10.0 { format!("{rate:.1}") } else { grouped(rate.round() as usize) }
}
