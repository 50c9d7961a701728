//! `gatepost census export`

use std::path::PathBuf;

use gatepost_census::Census;

use crate::commands::Answer;
use crate::error::Error;
use crate::output::Output;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  gatepost census export --db run.db > run.jsonl")]
pub(crate) struct Args {
    /// The census; it may still be running
    #[arg(long, value_name = "FILE")]
    db: PathBuf,
    #[arg(long, value_enum, default_value_t)]
    format: ExportFormat,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum ExportFormat {
    #[default]
    #[value(alias = "json")]
    Jsonl,
}

pub(super) fn run(args: &Args, output: &mut Output) -> Result<Answer, Error> {
    Census::open(&args.db)?.export(|row| match args.format {
        ExportFormat::Jsonl => output.json_line(row).map_err(Error::from),
    })?;
    Ok(Answer::Yes)
}
