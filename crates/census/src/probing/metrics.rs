//! `--metrics`: Prometheus metrics and health routes. Every series exists from the start, and no
//! label comes from a site, so a scrape is as large after a million hosts as after none.

use std::time::Duration;

use gatepost_evidence::{Reason, State};
use gatepost_metrics::{Monitored, Scrape};
use strum::{IntoEnumIterator, VariantNames};

use super::monitor::{Monitor, Progress};
use crate::model::{File, Notice, Tally};

/// The main loop counts as hung if it has not reported progress for this long.
const HUNG_AFTER: Duration = Duration::from_secs(120);

impl Monitored for Monitor {
    /// Before its first report a job is always live, since importing a long list takes a while.
    fn liveness(&self) -> Result<(), &'static str> {
        let is_hung = self.state().reported_at.is_some_and(|at| at.elapsed() > HUNG_AFTER);
        if is_hung { Err("the main loop hangs") } else { Ok(()) }
    }

    fn readiness(&self) -> Result<(), &'static str> {
        match self.progress().ok_or("starting")? {
            Progress { is_paused: true, .. } => Err("our network is down"),
            Progress { queue: Some(queue), .. } if !queue.is_connected => {
                Err("Redis does not answer")
            }
            _ => Ok(()),
        }
    }

    fn scrape(&self) -> String {
        let monitor = self.state();
        let (first, last) = (&monitor.first_tally, &monitor.progress);
        let scrape = Scrape::named("gatepost_census");
        let tally = &last.tally;
        let queue = last.queue.unwrap_or_default();
        let of_file = |tally: &Tally, file, state| {
            tally.files.get(&file).map_or(0, |counts| counts.of(state))
        };
        let of_reason =
            |tally: &Tally, reason: &str| tally.unknown_reasons.get(reason).copied().unwrap_or(0);
        let files =
            File::ALL.into_iter().flat_map(|file| State::iter().map(move |state| (file, state)));

        let version = [([env!("CARGO_PKG_VERSION")], 1)];
        scrape.gauge("build_info", "The version of gatepost", ["version"], version);
        let help = "Domains stored, or on a worker delivered, by this process";
        scrape.counter("probed_total", help, [], [([], tally.probed - first.probed)]);
        let states = files.map(|(file, state)| {
            ([file.into(), state.into()], of_file(tally, file, state) - of_file(first, file, state))
        });
        scrape.counter(
            "files_total",
            "Files of the probed domains, by state",
            ["file", "state"],
            states,
        );
        let reasons = Reason::all()
            .map(Reason::name)
            .map(|reason| ([reason], of_reason(tally, reason) - of_reason(first, reason)));
        scrape.counter("unknown_total", "Why llms.txt had no definite state", ["reason"], reasons);
        let notices = Notice::VARIANTS.iter().map(|&kind| [kind]).zip(monitor.notices);
        scrape.counter("notices_total", "Warnings about our own side", ["kind"], notices);
        let batches =
            [(["ready"], queue.ready), (["leased"], queue.leased), (["results"], queue.results)];
        let help = "Batches on the queue, as the coordinator sees them";
        scrape.gauge("queue_batches", help, ["state"], batches);
        for (name, help, value) in [
            ("domains", "Domains of the whole pass; 0 on a worker", tally.domains),
            ("domains_left", "Domains not stored yet", tally.domains.saturating_sub(tally.probed)),
            ("in_flight", "Domains in flight in this process", last.in_flight),
            ("waiting", "Domains that wait for their address, or for a retry", last.waiting),
            ("paused", "1 while our own network is down", last.is_paused.into()),
            ("queue_connected", "1 while Redis answers", queue.is_connected.into()),
            ("queue_workers", "Workers that hold a batch; 0 on a worker", queue.workers),
        ] {
            scrape.gauge(name, help, [], [([], value)]);
        }
        scrape.into_text()
    }
}
