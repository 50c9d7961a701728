//! `gatepost robots show`

use super::Common;
use crate::commands::Answer;
use crate::error::Error;
use crate::flags::Format;
use crate::output::Output;
use crate::render;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  gatepost robots show example.com --dialect google")]
pub(crate) struct Args {
    /// A file, a URL, or - for standard input
    file: String,
    /// Show every known crawler, and not only the major ones
    #[arg(short, long)]
    verbose: bool,
    #[command(flatten)]
    common: Common,
}

pub(super) fn run(args: &Args, output: &mut Output) -> Result<Answer, Error> {
    let registry = args.common.config.load(None)?.registry;
    let robots = args.common.read(&args.file)?;
    let stances = registry.stances(&robots);
    match args.common.format {
        Format::Json => output.json(&render::robots::json(&robots, &stances))?,
        Format::Text => {
            render::robots::write(&robots, output)?;
            render::stances::write(&stances, args.verbose, output)?;
        }
    }
    Ok(Answer::Yes)
}
