//! `gatepost census crosscheck`

use std::num::NonZeroUsize;
use std::path::PathBuf;

use gatepost_census::{
    CrosscheckOutput, CrosscheckSample, File, WithStats, compare_labels, crosscheck,
};
use gatepost_files::Input;
use gatepost_net::Program;

use super::flags::{ProbingFlags, parse_file};
use super::shared::{exit_status, print, run_monitored};
use crate::commands::Answer;
use crate::error::Error;
use crate::flags::{Format, count};
use crate::output::Output;
use crate::render::census::checks;
use crate::signals::asked_to_stop;

#[derive(clap::Args)]
#[command(
    group = clap::ArgGroup::new("check").required(true).multiple(true).args(["sample", "labels"]),
    after_help = "The other client sends its own headers, unless --user-agent is given. At most 16 of its processes run at once, unless --concurrency is given. Results are kept for the report, and change no state.\n\nExamples:\n  gatepost census crosscheck --db run.db --sample 1200\n  gatepost census crosscheck --db run.db --labels other-parser.csv"
)]
pub(crate) struct Args {
    /// Census file to check
    #[arg(long, value_name = "FILE")]
    db: PathBuf,
    /// Fetch this many domains again, drawn equally from each state
    #[arg(long, value_name = "N", value_parser = count::<NonZeroUsize>(1_000_000), allow_negative_numbers = true)]
    sample: Option<NonZeroUsize>,
    /// Seed that decides which domains are drawn
    #[arg(long, value_name = "S", default_value_t = 0, requires = "sample")]
    seed: u64,
    /// HTTP client to fetch with: curl, or a program that takes curl's flags, such as curl-impersonate
    #[arg(long, value_name = "PROGRAM", default_value = "curl", requires = "sample")]
    client: PathBuf,
    /// Compare with this table, which gives each domain's state, generator or access for crawlers; - is standard input
    #[arg(long, value_name = "FILE")]
    labels: Option<PathBuf>,
    /// File whose states the sample is drawn from, and that a plain `state` or `kind` column is about
    #[arg(long, value_name = "NAME", default_value = "llms", value_parser = parse_file)]
    file: File,
    /// Format of the output
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    options: ProbingFlags,
}

pub(super) fn run(args: Args, output: &mut Output) -> Result<Answer, Error> {
    let Args { db, file, seed, .. } = args;
    let program =
        Program { path: args.client, user_agent: args.options.network.user_agent.clone() };
    let options = args.options.load(None)?;
    let labels =
        args.labels.map(|labels| compare_labels(&db, &Input::named(labels), file)).transpose()?;
    let fetch = |sample| {
        let draw = CrosscheckSample { file, sample, seed };
        run_monitored(None, async |monitor| {
            crosscheck(&db, draw, program, options, asked_to_stop(), monitor).await
        })
    };
    let checked = CrosscheckOutput { sample: args.sample.map(fetch).transpose()?, labels };
    print(args.format, &checked, || checks::of_crosscheck(&checked), output)?;
    Ok(match checked.sample {
        None => Answer::Yes,
        Some(WithStats { result, .. }) if result.complete && result.problem.is_some() => {
            Answer::Incomplete
        }
        Some(WithStats { result, stats }) => exit_status(result.complete, stats),
    })
}
