//! `gatepost census sample`

use std::io::Write;
use std::path::PathBuf;

use gatepost_census::Census;
use gatepost_text::grouped;

use super::flags::{ExtentFlags, FilterFlags};
use crate::commands::Answer;
use crate::error::Error;
use crate::flags::{Format, count};
use crate::output::{self, Output};
use crate::render::census::evidence;

#[derive(clap::Args)]
#[command(
    after_help = "JSON is one object a line.\n\nExample:\n  gatepost census sample --db run.db --state absent --reason other-text"
)]
pub(crate) struct Args {
    /// The census; it may still be running
    #[arg(long, value_name = "FILE")]
    db: PathBuf,
    /// How many domains to draw
    #[arg(short = 'n', long, value_name = "N", default_value_t = 10, value_parser = count::<usize>(1_000_000), allow_negative_numbers = true)]
    count: usize,
    /// Decides which domains are drawn
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    extent: ExtentFlags,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    filter: FilterFlags,
}

pub(super) fn run(args: Args, output: &mut Output) -> Result<Answer, Error> {
    let (filter, census) = (args.filter.load()?, Census::open(&args.db)?);
    let specimens =
        census.specimens(&filter, args.count, args.seed, args.extent.extent(args.format))?;
    let [drawn, admitted] = [specimens.drawn, specimens.admitted].map(grouped);
    output::report_note(&format!("{drawn} drawn of the {admitted} that match"));
    for specimen in specimens.each {
        match args.format {
            Format::Json => output.json_line(&specimen?)?,
            Format::Text => {
                evidence::of_specimen(&specimen?).write_text(output)?;
                writeln!(output)?;
            }
        }
    }
    Ok(Answer::Yes)
}
