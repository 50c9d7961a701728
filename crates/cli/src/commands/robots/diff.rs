//! `gatepost robots diff`: compares two robots.txt files by their effect.

use gatepost_audit::Target;
use gatepost_crawlers::{json::DiffJson, record_changes};

use super::Common;
use crate::commands::Answer;
use crate::error::Error;
use crate::flags::Format;
use crate::output::Output;
use crate::render;

#[derive(clap::Args)]
#[command(
    after_help = "The exit status is 1 if the files differ in effect.\n\nExample:\n  gatepost robots diff public/robots.txt https://example.com/robots.txt"
)]
pub(crate) struct Args {
    /// The old robots.txt: a file, a URL, or - for standard input
    old: String,
    /// The new robots.txt: a file, a URL, or - for standard input
    new: String,
    /// Name every crawler and list every change; also log each request on standard error
    #[arg(short, long, action = clap::ArgAction::Count)]
    verbose: u8,
    #[command(flatten)]
    common: Common,
}

pub(super) fn run(args: &Args, output: &mut Output) -> Result<Answer, Error> {
    if args.old == "-" && args.new == "-" {
        return Err(Error::Usage("standard input can hold only one of the two files".to_owned()));
    }
    let registry = args.common.config.load(None)?.registry;
    let (old, new) = (args.common.read(&args.old)?, args.common.read(&args.new)?);
    let diffs = registry.diff(&old, &new);
    let origin_of = |file: &str| Target::parse(file).ok()?.origin();
    let origin = origin_of(&args.new).or_else(|| origin_of(&args.old)).unwrap_or_default();
    match args.common.format {
        Format::Json => output.json(&DiffJson::new(&diffs, &origin))?,
        Format::Text => render::diff::write(&diffs, &origin, args.verbose > 0, output)?,
    }
    for change in record_changes(&old, &new) {
        tracing::info!("apart from access and usage, this changed: {change}");
    }
    Ok(diffs.is_empty().into())
}
