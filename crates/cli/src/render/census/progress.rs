//! Shows the progress of probing on standard error.

use std::collections::VecDeque;
use std::convert::Infallible;
use std::io::{self, IsTerminal};
use std::time::{Duration, Instant};

use gatepost_census::{ImportProgress, Monitor, Progress};
use gatepost_text::{count, grouped};

use crate::render::progress_bar::{Bar, LINE_EVERY, REFRESH_EVERY};

/// The rate is averaged over about this long.
const RATE_SPAN: Duration = Duration::from_secs(60);

/// Shows a job's progress until this future is dropped: a bar on a terminal, or else plain lines.
pub(crate) async fn follow(monitor: &Monitor) -> Infallible {
    let mut reporter = Reporter::default();
    loop {
        monitor.progress().inspect(|progress| reporter.show(progress));
        tokio::time::sleep(REFRESH_EVERY).await;
    }
}

#[derive(Default)]
struct Reporter {
    bar: Option<Bar>,
    /// The number of probed domains at each recent refresh, from which the rate is computed.
    samples: VecDeque<(Instant, usize)>,
    last_line: Option<Instant>,
}

impl Reporter {
    fn show(&mut self, progress: &Progress) {
        let (tally, now) = (&progress.tally, Instant::now());
        let (since, before) = *self.samples.front().unwrap_or(&(now, tally.probed));
        self.samples.pop_front_if(|(at, _)| now - *at > RATE_SPAN);
        self.samples.push_back((now, tally.probed));
        let rate = (tally.probed - before) as f64 / (now - since).as_secs_f64().max(0.001);
        let counts =
            tally.llms().iter().map(|(state, count)| format!("{} {state}", grouped(count)));
        let states = format!("llms.txt: {}", Vec::from_iter(counts).join(", "));
        let pace = describe_pace(progress, rate);
        // A worker knows no total, and prints nothing while it is idle.
        let is_worker = tally.domains == 0;
        if is_worker && progress.in_flight + progress.waiting == 0 {
            return;
        }
        if io::stderr().is_terminal() && !is_worker {
            let bar = self.bar.get_or_insert_with(|| {
                Bar::new(tally.domains, "{wide_bar:.green} {prefix}\n{wide_msg}")
            });
            bar.set_position(tally.probed as u64);
            bar.set_prefix(pace);
            bar.set_message(states);
        } else if now - *self.last_line.get_or_insert(now) >= LINE_EVERY {
            self.last_line = Some(now);
            tracing::info!("{pace}; {states}");
        }
    }
}

fn describe_pace(progress: &Progress, rate: f64) -> String {
    let Progress { tally, in_flight, waiting, is_paused, queue } = progress;
    let seconds_left = tally.domains.saturating_sub(tally.probed) as f64 / rate;
    let left = match Duration::try_from_secs_f64(seconds_left) {
        _ if *is_paused || queue.is_some_and(|queue| !queue.is_connected) => "paused".to_owned(),
        _ if tally.domains == 0 => "working".to_owned(),
        Ok(left) => format!("{} left", roughly(left)),
        Err(_) => "time left unknown".to_owned(),
    };
    let [probed, domains, rate, in_flight, waiting] =
        [tally.probed, tally.domains, rate.round() as usize, *in_flight, *waiting].map(grouped);
    let load = format!("{in_flight} in flight, {waiting} waiting");
    let (done, load) = match queue {
        Some(_) if tally.domains == 0 => (format!("{probed} delivered"), load),
        Some(queue) => (format!("{probed}/{domains}"), count(queue.workers, "busy worker")),
        None => (format!("{probed}/{domains}"), load),
    };
    format!("{done}, {rate}/s, {left}, {load}")
}

pub(super) fn roughly(time: Duration) -> String {
    match time.as_secs() {
        ..10 => format!("{:.1} s", time.as_secs_f64()),
        seconds @ ..120 => format!("{seconds} s"),
        seconds @ ..7200 => format!("{} min", seconds / 60),
        seconds => format!("{} h {} min", seconds / 3600, seconds / 60 % 60),
    }
}

/// Shows how much of an import's archives has been read: a bar on a terminal, or else plain lines.
pub(crate) struct ImportReporter {
    bar: Option<Bar>,
    last_line: Instant,
}

impl ImportReporter {
    pub(crate) fn new() -> Self {
        let bar = io::stderr()
            .is_terminal()
            .then(|| Bar::new(0, "{wide_bar:.green} {bytes}/{total_bytes}, {eta} left"));
        Self { bar, last_line: Instant::now() }
    }

    pub(crate) fn show(&mut self, ImportProgress { read, size }: ImportProgress) {
        if let Some(bar) = &self.bar {
            bar.set_length(size);
            bar.set_position(read);
        } else if self.last_line.elapsed() >= LINE_EVERY {
            self.last_line = Instant::now();
            let [read, size] = [read, size].map(|bytes| grouped((bytes / 1_000_000) as usize));
            tracing::info!("read {read} of {size} MB");
        }
    }
}
