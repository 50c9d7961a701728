//! `gatepost census status`

use std::path::PathBuf;

use gatepost_census::{Census, StatusOutput, pass_status, queued_runs};

use super::flags::QueueFlag;
use super::shared::print;
use crate::commands::Answer;
use crate::error::Error;
use crate::flags::Format;
use crate::output::Output;
use crate::render::census::status;

#[derive(clap::Args)]
#[command(
    after_help = "With --queue it also shows the batches of each run on that queue.\n\nExample:\n  gatepost census status --db run.db"
)]
pub(crate) struct Args {
    /// Census file to read; its run may still be in progress
    #[arg(long, value_name = "FILE", required_unless_present = "queue")]
    db: Option<PathBuf>,
    #[command(flatten)]
    queue: QueueFlag,
    /// Also trust the root certificates in this PEM file, for rediss://
    #[arg(long, value_name = "FILE")]
    cacert: Vec<PathBuf>,
    /// Format of the output
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub(super) fn run(args: &Args, output: &mut Output) -> Result<Answer, Error> {
    let status = args.db.as_deref().map(|db| pass_status(&Census::open(db)?)).transpose()?;
    let runs = args.queue.load()?.map(|queue| queued_runs(queue, &args.cacert)).transpose();
    // The census file's status is still worth showing while Redis is down.
    let queue = match runs {
        Err(error) if status.is_some() => {
            tracing::warn!("{error}");
            None
        }
        runs => runs?,
    };
    let status = StatusOutput { status, queue };
    print(args.format, &status, || status::of_status(&status), output)?;
    Ok(Answer::Yes)
}
