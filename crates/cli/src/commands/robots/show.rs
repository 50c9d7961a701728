//! `gatepost robots show`: prints a parsed robots.txt and each crawler's access.

use gatepost_crawlers::json::RobotsWithStances;
use gatepost_robots::json::RobotsJson;

use super::Common;
use crate::commands::Answer;
use crate::error::Error;
use crate::flags::Format;
use crate::output::Output;
use crate::render;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  gatepost robots show example.com --dialect google")]
pub(crate) struct Args {
    /// The robots.txt: a file, a URL, or - for standard input
    file: String,
    /// Show every known crawler, and not only the major ones; also log each request on standard error
    #[arg(short, long, action = clap::ArgAction::Count)]
    verbose: u8,
    #[command(flatten)]
    common: Common,
}

pub(super) fn run(args: &Args, output: &mut Output) -> Result<Answer, Error> {
    let registry = args.common.config.load(None)?.registry;
    let robots = args.common.read(&args.file)?;
    let stances = registry.stances(&robots);
    match args.common.format {
        Format::Json => output
            .json(&RobotsWithStances { robots: RobotsJson::new(&robots), stances: &stances })?,
        Format::Text => {
            render::robots::write(&robots, output)?;
            render::stances::write(&stances, args.verbose > 0, output)?;
        }
    }
    Ok(Answer::Yes)
}
