//! `--metrics`: Prometheus metrics and health routes. Every series exists from the start, and no
//! label comes from a site, so a scrape is as large after a million hosts as after none.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use gatepost_evidence::{Reason, State};
use gatepost_metrics::{Monitored, Scrape};
use strum::{IntoEnumIterator, VariantNames};

use crate::{Event, File, Notice, Progress, Tally};

/// A loop that has not reported for this long is taken to hang.
const SILENCE: Duration = Duration::from_secs(120);

#[derive(Default)]
struct Seen {
    /// Counters start from it, so that a resumed run shows no burst.
    first: Option<Progress>,
    last: Option<(Progress, Instant)>,
    notices: [usize; Notice::VARIANTS.len()],
}

#[derive(Default)]
pub struct Metrics(Mutex<Seen>);

impl Metrics {
    pub fn observe(&self, event: &Event<'_>) {
        let mut seen = self.seen();
        match *event {
            Event::Progress(progress) => {
                seen.first.get_or_insert_with(|| progress.clone());
                seen.last = Some((progress.clone(), Instant::now()));
            }
            Event::Notice(notice) => {
                let kind = Notice::VARIANTS.iter().position(|&kind| kind == <&str>::from(notice));
                kind.into_iter().for_each(|kind| seen.notices[kind] += 1);
            }
            Event::Listed(_) => {}
        }
    }

    fn seen(&self) -> MutexGuard<'_, Seen> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Monitored for Metrics {
    /// Reading a long list takes long, and is not a hang.
    fn hang(&self) -> Option<&'static str> {
        self.seen()
            .last
            .as_ref()
            .filter(|(_, at)| at.elapsed() > SILENCE)
            .map(|_| "the main loop hangs")
    }

    fn hindrance(&self) -> Option<&'static str> {
        match &self.seen().last {
            None => Some("starting"),
            Some((progress, _)) if progress.is_paused => Some("our network is down"),
            Some((progress, _)) => {
                progress.queue.filter(|queue| !queue.is_connected).map(|_| "Redis does not answer")
            }
        }
    }

    fn scrape(&self) -> String {
        let (seen, none) = (self.seen(), Progress::default());
        let (first, last) = (
            &seen.first.as_ref().unwrap_or(&none).tally,
            seen.last.as_ref().map_or(&none, |(last, _)| last),
        );
        let (scrape, tally, queue) =
            (Scrape::named("gatepost_census"), &last.tally, last.queue.unwrap_or_default());
        let of_file = |tally: &Tally, file, state| {
            tally.files.get(&file).map_or(0, |counts| counts.of(state))
        };
        let of_reason =
            |tally: &Tally, reason: &str| tally.unknown_reasons.get(reason).copied().unwrap_or(0);
        let files =
            File::ALL.into_iter().flat_map(|file| State::iter().map(move |state| (file, state)));

        scrape.gauge(
            "build_info",
            "The version of gatepost",
            ["version"],
            [([env!("CARGO_PKG_VERSION")], 1)],
        );
        scrape.counter(
            "probed_total",
            "Domains stored, or on a worker delivered, by this process",
            [],
            [([], tally.probed - first.probed)],
        );
        let states = files.map(|(file, state)| {
            ([file.into(), state.into()], of_file(tally, file, state) - of_file(first, file, state))
        });
        scrape.counter("files_total", "Their files, by state", ["file", "state"], states);
        let reasons = Reason::all()
            .map(Reason::name)
            .map(|reason| ([reason], of_reason(tally, reason) - of_reason(first, reason)));
        scrape.counter("unknown_total", "Why llms.txt had no definite state", ["reason"], reasons);
        scrape.counter(
            "notices_total",
            "Warnings about our own side",
            ["kind"],
            Notice::VARIANTS.iter().map(|&kind| [kind]).zip(seen.notices),
        );
        let batches =
            [(["ready"], queue.ready), (["leased"], queue.leased), (["results"], queue.results)];
        scrape.gauge(
            "queue_batches",
            "Batches on the queue, as the coordinator sees them",
            ["state"],
            batches,
        );
        for (name, help, value) in [
            ("domains", "Domains of the whole pass; 0 on a worker", tally.domains),
            (
                "domains_left",
                "Those that are not stored yet",
                tally.domains.saturating_sub(tally.probed),
            ),
            ("in_flight", "Domains under way in this process", last.in_flight),
            ("waiting", "Domains that wait for their address, or for another try", last.waiting),
            ("paused", "1 while our own network is down", last.is_paused.into()),
            ("queue_connected", "1 while Redis answers", queue.is_connected.into()),
            (
                "queue_workers",
                "Workers that hold a batch, as the coordinator sees them",
                queue.workers,
            ),
        ] {
            scrape.gauge(name, help, [], [([], value)]);
        }
        scrape.into_text()
    }
}
