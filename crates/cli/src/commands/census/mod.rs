//! `gatepost census`

mod export;
mod run;

use super::Answer;
use crate::error::Error;
use crate::output::Output;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Probe every domain of a list into one SQLite file; the same command resumes it
    Run(Box<run::Args>),
    /// Print a census, one domain a line
    Export(export::Args),
}

pub(crate) fn run(command: Command, output: &mut Output) -> Result<Answer, Error> {
    match command {
        Command::Run(args) => run::run(*args, output),
        Command::Export(args) => export::run(&args, output),
    }
}
