//! `gatepost census reanalyze`

use std::io::Write;
use std::path::PathBuf;

use gatepost_census::reanalyze;
use gatepost_files::AtomicFile;

use super::shared::print;
use crate::commands::Answer;
use crate::config::ConfigFlags;
use crate::error::Error;
use crate::flags::Format;
use crate::output::Output;
use crate::render::census::changes;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  gatepost census reanalyze --db run.db --dry-run")]
pub(crate) struct Args {
    /// Census file to judge again
    #[arg(long, value_name = "FILE")]
    db: PathBuf,
    /// Show what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Write the domains that only a recheck can decide to this file, one on each line
    #[arg(long, value_name = "FILE")]
    doubtful: Option<PathBuf>,
    /// Format of the output
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    config: ConfigFlags,
}

pub(super) fn run(args: &Args, output: &mut Output) -> Result<Answer, Error> {
    let registry = args.config.load(None)?.registry;
    let mut list = args.doubtful.as_deref().map(AtomicFile::create).transpose()?;
    let on_doubtful = |domain: &str| {
        list.iter_mut().try_for_each(|list| writeln!(list, "{domain}")).map_err(Error::from)
    };
    let reanalysis = reanalyze(&args.db, registry, args.dry_run, on_doubtful)?;
    list.map(AtomicFile::commit).transpose()?;
    print(args.format, &reanalysis, || changes::of_reanalysis(&reanalysis), output)?;
    Ok(Answer::Yes)
}
