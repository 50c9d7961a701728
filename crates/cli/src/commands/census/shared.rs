//! What the `census` commands share: running a job, printing its result, and the exit status.

use std::net::SocketAddr;
use std::sync::Arc;

use gatepost_census::{CensusError, Monitor, SessionStats};
use gatepost_text::count;
use serde::Serialize;

use crate::commands::{Answer, block_on, serve_metrics};
use crate::error::Error;
use crate::flags::Format;
use crate::output::Output;
use crate::render::census::progress;
use crate::render::document::Document;
use crate::signals;

/// Runs a job that probes, and meanwhile shows its progress and serves its metrics.
pub(super) fn run_monitored<T>(
    metrics_address: Option<SocketAddr>,
    job: impl AsyncFnOnce(&Monitor) -> Result<T, CensusError>,
) -> Result<T, Error> {
    let monitor = Monitor::default();
    serve_metrics(metrics_address, Arc::new(monitor.clone()))?;
    block_on(async {
        signals::survive_file_size_limit();
        tokio::select! {
            biased;
            outcome = job(&monitor) => outcome,
            never = progress::follow(&monitor) => match never {},
        }
    })
}

pub(super) fn print(
    format: Format,
    json: &impl Serialize,
    text: impl FnOnce() -> Document,
    output: &mut Output,
) -> Result<(), Error> {
    match format {
        Format::Json => Ok(output.json(json)?),
        Format::Text => Ok(text().write_text(output)?),
    }
}

/// Returns the exit status of a pass, and warns if it is not complete.
pub(super) fn exit_status(is_complete: bool, stats: SessionStats) -> Answer {
    match stats.set_aside {
        _ if is_complete => return Answer::Yes,
        0 => tracing::warn!("stopped before the end; the same command carries on"),
        domains => tracing::warn!(
            "{} set aside, which `census status` names; the same command tries again",
            count(domains, "domain")
        ),
    }
    Answer::Incomplete
}
