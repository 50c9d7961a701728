//! `gatepost census export`

use std::io::{self, BufWriter, IsTerminal};
use std::path::{Path, PathBuf};

use clap::builder::PossibleValue;
use gatepost_census::{Census, ExportFormat, ExportOptions, export, export_to_file};
use gatepost_text::count;

use crate::commands::Answer;
use crate::error::Error;
use crate::flags::one_of;

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  gatepost census export --db run.db > run.jsonl\n  gatepost census export --db run.db --out run.parquet"
)]
pub(crate) struct Args {
    /// Census file to read; its run may still be in progress
    #[arg(long, value_name = "FILE")]
    db: PathBuf,
    /// Format of the export [default: by the extension of --out, or else jsonl]
    #[arg(long, value_parser = one_of::<ExportFormat>([PossibleValue::new("jsonl").alias("json"), "csv".into(), "parquet".into()]))]
    format: Option<ExportFormat>,
    /// Write to this file, or into this folder, with a SHA-256 manifest beside it
    #[arg(short, long, value_name = "PATH", alias = "output")]
    out: Option<PathBuf>,
    /// Include the stored body of each response, as text
    #[arg(long)]
    bodies: bool,
}

pub(super) fn run(args: &Args) -> Result<Answer, Error> {
    let census = Census::open(&args.db)?;
    let out = args.out.as_deref().filter(|&out| out != Path::new("-"));
    let format = args.format.or(out.and_then(ExportFormat::of_file)).unwrap_or_default();
    let options = ExportOptions { format, has_bodies: args.bodies };
    if let Some(out) = out {
        let done = export_to_file(&census, options, out)?;
        let [file, manifest] = [&done.file, &done.manifest].map(|path| path.display());
        tracing::info!("{} in {file}; its SHA-256 is in {manifest}", count(done.rows, "domain"));
    } else if format == ExportFormat::Parquet && io::stdout().is_terminal() {
        return Err(Error::Usage("Parquet is binary; name a file with --out".to_owned()));
    } else {
        export::<Error>(&census, options, BufWriter::with_capacity(1 << 16, io::stdout()))?;
    }
    Ok(Answer::Yes)
}
