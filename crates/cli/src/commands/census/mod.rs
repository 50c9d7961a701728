//! `gatepost census`

mod crosscheck;
mod diff;
mod export;
mod flags;
mod import;
mod merge;
mod reanalyze;
mod recheck;
mod report;
mod run;
mod sample;
mod shared;
mod show;
mod status;
mod worker;

use super::Answer;
use crate::error::Error;
use crate::output::Output;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Probe every domain of a list into one SQLite file; the same command resumes it
    Run(Box<run::Args>),
    /// Make a census of the robots.txt and llms.txt responses in web archives (WARC), without any request
    Import(import::Args),
    /// Probe domains for the runs on a Redis queue, until stopped
    Worker(Box<worker::Args>),
    /// Show a run's progress, and each worker's rate and share of errors
    Status(status::Args),
    /// Say what a census found, how it was made, and how far it may be trusted
    Report(report::Args),
    /// Ask some domains again; a failure never replaces a present or absent
    Recheck(Box<recheck::Args>),
    /// Judge the stored responses again with this version's analyser, without any request
    Reanalyze(reanalyze::Args),
    /// Have another HTTP client fetch a sample again, or compare with outside labels
    Crosscheck(Box<crosscheck::Args>),
    /// Show one domain's redirects, errors, bodies and history
    Show(show::Args),
    /// Show the stored bodies of a few domains, drawn at random
    Sample(sample::Args),
    /// Export a census with one row for each domain, as JSON Lines, CSV or Parquet
    Export(export::Args),
    /// Say what changed between two runs
    Diff(diff::Args),
    /// Join the files of --shard runs into one
    Merge(merge::Args),
}

pub(crate) fn run(command: Command, output: &mut Output) -> Result<Answer, Error> {
    match command {
        Command::Run(args) => run::run(*args, output),
        Command::Import(args) => import::run(args, output),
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
