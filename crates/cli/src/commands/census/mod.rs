//! `gatepost census`

mod crosscheck;
mod diff;
mod export;
mod flags;
mod merge;
mod reanalyze;
mod recheck;
mod report;
mod run;
mod sample;
mod show;
mod status;
mod worker;

use std::net::SocketAddr;
use std::sync::Arc;

use gatepost_census::{CensusError, Effort, Event, Metrics};
use gatepost_text::count;
use serde::Serialize;

use super::{Answer, block_on};
use crate::error::Error;
use crate::flags::Format;
use crate::output::{self, Output};
use crate::render::census::progress::Reporter;
use crate::render::document::Document;
use crate::signals;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Probe every domain of a list into one SQLite file; the same command resumes it
    Run(Box<run::Args>),
    /// Probe for the runs on a queue, until stopped
    Worker(Box<worker::Args>),
    /// Show a run's progress, and each worker's rate and share of errors
    Status(status::Args),
    /// Say what a census found, how it was made, and how far it may be trusted
    Report(report::Args),
    /// Probe some domains again; a definite state gives way only to another
    Recheck(Box<recheck::Args>),
    /// Judge the stored exchanges again with today's analyser, with no request
    Reanalyze(reanalyze::Args),
    /// Have another client fetch a sample again, or compare with outside labels
    Crosscheck(Box<crosscheck::Args>),
    /// Show one domain's hops, errors, bodies and history
    Show(show::Args),
    /// Show the stored bodies of a few domains, drawn at random
    Sample(sample::Args),
    /// Write a census out, one domain a row, as JSON Lines, CSV or Parquet
    Export(export::Args),
    /// Say what changed between two runs
    Diff(diff::Args),
    /// Join the files of --shard runs into one
    Merge(merge::Args),
}

pub(crate) fn run(command: Command, output: &mut Output) -> Result<Answer, Error> {
    match command {
        Command::Run(args) => run::run(*args, output),
        Command::Worker(args) => worker::run(*args, output),
        Command::Status(args) => status::run(&args, output),
        Command::Report(args) => report::run(&args, output),
        Command::Recheck(args) => recheck::run(*args, output),
        Command::Reanalyze(args) => reanalyze::run(&args, output),
        Command::Crosscheck(args) => crosscheck::run(*args, output),
        Command::Show(args) => show::run(&args, output),
        Command::Sample(args) => sample::run(args, output),
        Command::Export(args) => export::run(&args),
        Command::Diff(args) => diff::run(&args, output),
        Command::Merge(args) => merge::run(&args, output),
    }
}

/// Runs a job that probes, with its progress on standard error.
fn probe<T>(
    address: Option<SocketAddr>,
    job: impl AsyncFnOnce(&mut dyn FnMut(Event<'_>)) -> Result<T, CensusError>,
) -> Result<T, Error> {
    let metrics = Arc::<Metrics>::default();
    super::serve_metrics(address, metrics.clone())?;
    let mut reporter = Reporter::default();
    let mut tell = |event: Event<'_>| {
        metrics.observe(&event);
        reporter.report(&event);
    };
    block_on(async {
        signals::survive_file_size_limit();
        job(&mut tell).await
    })
}

/// A pass's result, as JSON has it.
#[derive(Serialize)]
struct WithEffort<'a, T> {
    #[serde(flatten)]
    result: &'a T,
    #[serde(flatten)]
    effort: Effort,
}

fn print(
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

fn ending(is_complete: bool, effort: Effort) -> Answer {
    match effort.set_aside {
        _ if is_complete => return Answer::Yes,
        0 => output::report_warning(&"stopped before the end; the same command carries on"),
        domains => output::report_warning(&format!(
            "{} set aside, which `census status` names; the same command tries again",
            count(domains, "domain")
        )),
    }
    Answer::Incomplete
}
