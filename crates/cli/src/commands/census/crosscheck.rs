//! `gatepost census crosscheck`

use std::num::NonZeroUsize;
use std::path::PathBuf;

use gatepost_census::{Comparison, Crosschecked, Draw, File, compare_labels, crosscheck};
use gatepost_files::Input;
use gatepost_net::Program;
use serde::Serialize;

use super::flags::{ProbingFlags, parse_file};
use super::{WithEffort, ending, print, probe};
use crate::commands::Answer;
use crate::error::Error;
use crate::flags::{Format, count};
use crate::output::Output;
use crate::render::census::checks;
use crate::signals::asked_to_stop;

#[derive(clap::Args)]
#[command(
    group = clap::ArgGroup::new("check").required(true).multiple(true).args(["sample", "labels"]),
    after_help = "The other client sends its own headers, unless --user-agent is given, and at most 16 of it run at once, unless --concurrency is. Results are kept for the report, and change no state.\n\nExamples:\n  gatepost census crosscheck --db run.db --sample 1200\n  gatepost census crosscheck --db run.db --labels other-parser.csv"
)]
pub(crate) struct Args {
    /// The census
    #[arg(long, value_name = "FILE")]
    db: PathBuf,
    /// Fetch this many domains again, drawn equally from each state
    #[arg(long, value_name = "N", value_parser = count::<NonZeroUsize>(1_000_000), allow_negative_numbers = true)]
    sample: Option<NonZeroUsize>,
    /// Decides which domains are drawn
    #[arg(long, value_name = "S", default_value_t = 0, requires = "sample")]
    seed: u64,
    /// The other client: curl, or a program that takes its flags, such as curl-impersonate's
    #[arg(long, value_name = "PROGRAM", default_value = "curl", requires = "sample")]
    client: PathBuf,
    /// Compare with this table of states, kinds or stances by domain; - is standard input
    #[arg(long, value_name = "FILE")]
    labels: Option<PathBuf>,
    /// The file whose states are drawn from, and that a bare `state` or `kind` column is about
    #[arg(long, value_name = "NAME", default_value = "llms", value_parser = parse_file)]
    file: File,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    probing: ProbingFlags,
}

#[derive(Serialize)]
struct Json<'a> {
    #[serde(flatten)]
    checked: Option<WithEffort<'a, Crosschecked>>,
    labels: Option<&'a Comparison>,
}

pub(super) fn run(args: Args, output: &mut Output) -> Result<Answer, Error> {
    let Args { db, file, seed, .. } = args;
    let program =
        Program { path: args.client, user_agent: args.probing.network.user_agent.clone() };
    let probing = args.probing.load(None)?;
    let labels =
        args.labels.map(|labels| compare_labels(&db, &Input::named(labels), file)).transpose()?;
    let fetch = |sample| {
        probe(None, async |tell| {
            crosscheck(&db, Draw { file, sample, seed }, program, probing, asked_to_stop(), tell)
                .await
        })
    };
    let checked = args.sample.map(fetch).transpose()?;
    let json = Json {
        checked: checked.as_ref().map(|(result, effort)| WithEffort { result, effort: *effort }),
        labels: labels.as_ref(),
    };
    print(args.format, &json, || checks::of_crosscheck(checked.as_ref(), labels.as_ref()), output)?;
    Ok(match checked {
        None => Answer::Yes,
        Some((result, _)) if result.complete && result.problem.is_some() => Answer::Incomplete,
        Some((result, effort)) => ending(result.complete, effort),
    })
}
