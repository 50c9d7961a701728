//! `gatepost census sample`

use std::io::Write;
use std::path::PathBuf;

use gatepost_census::{Census, sample_files};
use gatepost_text::grouped;

use super::flags::{BodyLimitFlags, FilterFlags};
use crate::commands::Answer;
use crate::error::Error;
use crate::flags::{Format, count};
use crate::output::Output;
use crate::render::census::evidence;

#[derive(clap::Args)]
#[command(
    after_help = "With --format json, each domain is one object on its own line.\n\nExample:\n  gatepost census sample --db run.db --state absent --reason other-text"
)]
pub(crate) struct Args {
    /// Census file to read; its run may still be in progress
    #[arg(long, value_name = "FILE")]
    db: PathBuf,
    /// How many domains to draw
    #[arg(short = 'n', long, value_name = "N", default_value_t = 10, value_parser = count::<usize>(1_000_000), allow_negative_numbers = true)]
    count: usize,
    /// Seed that decides which domains are drawn
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    body_limit: BodyLimitFlags,
    /// Format of the output
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    filter: FilterFlags,
}

pub(super) fn run(args: Args, output: &mut Output) -> Result<Answer, Error> {
    let (filter, census) = (args.filter.load()?, Census::open(&args.db)?);
    let limit = args.body_limit.body_limit(args.format);
    let sample = sample_files(&census, &filter, args.count, args.seed, limit)?;
    let [drawn, matching] = [sample.drawn, sample.matching].map(grouped);
    tracing::info!("{drawn} drawn of the {matching} that match");
    for sampled in sample.each {
        match args.format {
            Format::Json => output.json_line(&sampled?)?,
            Format::Text => {
                evidence::of_sampled_file(&sampled?).write_text(output)?;
                writeln!(output)?;
            }
        }
    }
    Ok(Answer::Yes)
}
