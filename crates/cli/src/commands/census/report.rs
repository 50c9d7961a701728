//! `gatepost census report`

use std::path::PathBuf;

use gatepost_census::Census;
use gatepost_census::report::build_report;

use crate::commands::Answer;
use crate::config::ConfigFlags;
use crate::error::Error;
use crate::output::Output;
use crate::render::census::report::of_report;

#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  gatepost census report --db run.db --format html > report.html"
)]
pub(crate) struct Args {
    /// Census file to read; its run may still be in progress
    #[arg(long, value_name = "FILE")]
    db: PathBuf,
    /// Format of the output
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    config: ConfigFlags,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
    Html,
}

pub(super) fn run(args: &Args, output: &mut Output) -> Result<Answer, Error> {
    let report = build_report(&Census::open(&args.db)?, &args.config.load(None)?.registry)?;
    match args.format {
        Format::Text => of_report(&report).write_text(output),
        Format::Json => output.json(&report),
        Format::Html => of_report(&report).write_html(output),
    }?;
    Ok(Answer::Yes)
}
