//! `gatepost census merge`

use std::path::PathBuf;

use super::shared::print;
use crate::commands::Answer;
use crate::error::Error;
use crate::flags::Format;
use crate::output::Output;
use crate::render::census::summary;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  gatepost census merge --db run.db shard-*.db")]
pub(crate) struct Args {
    /// Files written by `census run --shard`; they are not changed
    #[arg(required = true)]
    shards: Vec<PathBuf>,
    /// Census file to create
    #[arg(long, value_name = "FILE")]
    db: PathBuf,
    /// Format of the output
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub(super) fn run(args: &Args, output: &mut Output) -> Result<Answer, Error> {
    let merged = gatepost_census::merge(&args.db, &args.shards)?;
    print(args.format, &merged, || summary::of_merge(&merged), output)?;
    if merged.shard.is_some() {
        tracing::warn!("some shards are missing; this file can be merged with them later");
    } else if !merged.complete {
        tracing::warn!(
            "some domains are not probed; `census run` without --shard carries on in this file"
        );
    }
    Ok(Answer::Yes)
}
