//! `gatepost census import`

use std::path::PathBuf;

use gatepost_census::{ImportOptions, import};
use gatepost_files::Input;

use super::shared::print;
use crate::commands::Answer;
use crate::config::ConfigFlags;
use crate::error::Error;
use crate::flags::Format;
use crate::output::Output;
use crate::render::census::{archives, progress::ImportReporter};

#[derive(clap::Args)]
#[command(
    after_help = "The same command resumes an import that was stopped, and another adds its archives to the same file.\n\nExample:\n  gatepost census import robotstxt/*.warc.gz --db archive.db --ranks top-1m.csv.zip"
)]
pub(crate) struct Args {
    /// WARC files, plain or gzip, or folders of them; - is standard input
    #[arg(required = true, value_name = "FILE")]
    archives: Vec<PathBuf>,
    /// SQLite file to create, or to add to
    #[arg(long, value_name = "FILE")]
    db: PathBuf,
    /// Rank list, in any format that `census run` reads; a host gets the rank of its name, whether or not either starts with www
    #[arg(long, value_name = "FILE", aliases = ["list", "rank-list"])]
    ranks: Option<PathBuf>,
    /// Format of the summary printed when the import ends
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    config: ConfigFlags,
}

pub(super) fn run(args: Args, output: &mut Output) -> Result<Answer, Error> {
    let (ranks, registry) = (args.ranks.map(Input::named), args.config.load(None)?.registry);
    let summary = {
        let mut reporter = ImportReporter::new();
        let options = ImportOptions { archives: args.archives, ranks, registry };
        import(&args.db, options, &mut |progress| reporter.show(progress))?
    };
    print(args.format, &summary, || archives::of_import(&summary), output)?;
    Ok(if summary.complete { Answer::Yes } else { Answer::Incomplete })
}
