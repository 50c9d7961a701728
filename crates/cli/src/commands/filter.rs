//! `gatepost filter`

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use clap::builder::PossibleValue;
use gatepost_census::Time;
use gatepost_files::Input;
use gatepost_filter::{
    Columns, Destination, FilterOptions, Judge, JudgeOptions, Unknown, filter, list_hosts,
    parse_agent,
};
use gatepost_robots::Use;
use serde::Serialize;

use super::Answer;
use super::agent::parse_use;
use crate::config::ConfigFlags;
use crate::error::Error;
use crate::flags::one_of;
use crate::output::Output;
use crate::render::document::Document;
use crate::render::filter::{of_filter, of_hosts};

#[derive(clap::Args)]
#[command(
    after_help = "The rows go to standard output, and the summary to standard error. With --out, the summary goes to standard output.\n\nExamples:\n  gatepost filter docs.jsonl.gz --hosts --out hosts.txt\n  gatepost filter docs.jsonl.gz --db run.db --agent GPTBot,CCBot --purpose train-ai --out kept.jsonl.gz"
)]
pub(crate) struct Args {
    /// List of URLs, JSON Lines or Parquet; text may be in gzip or zstd; - is standard input
    file: PathBuf,
    /// Census file whose robots.txt answers decide; repeatable
    #[arg(long, value_name = "FILE", required_unless_present = "hosts")]
    db: Vec<PathBuf>,
    /// Crawlers that must all be allowed a row, such as GPTBot; repeatable
    #[arg(long, value_name = "TOKEN", num_args = 1.., value_delimiter = ',', value_parser = parse_agent, required_unless_present = "hosts")]
    agent: Vec<String>,
    /// Also drop the rows for which robots.txt disallows this use
    #[arg(long, value_name = "USE", ignore_case = true, value_parser = parse_use())]
    purpose: Option<Use>,
    /// What to do with a row whose host has no definite answer
    #[arg(long, value_name = "ACTION", default_value = "keep", ignore_case = true, value_parser = one_of::<Unknown>(["keep", "drop"].map(PossibleValue::new)))]
    unknown: Unknown,
    /// Pass on every row, with its decision in the key or column `gatepost`
    #[arg(long)]
    annotate: bool,
    /// Use the robots.txt that was in force at this time, or at the end of this date [default: the latest]
    #[arg(long, value_name = "TIME", value_parser = Time::parse_inclusive)]
    as_of: Option<Time>,
    /// Column with each row's own date, for which the robots.txt of that time is used
    #[arg(long, value_name = "NAME")]
    date_column: Option<String>,
    /// Column with the URL, such as metadata.source [default: url, or metadata.url]
    #[arg(long, value_name = "NAME")]
    url_column: Option<String>,
    /// Only list the hosts that have no definite answer yet, for `census run`; those with the most rows come first
    #[arg(long, conflicts_with = "annotate")]
    hosts: bool,
    /// Write to this file, which is compressed if its name ends in .gz or .zst
    #[arg(short, long, value_name = "FILE", alias = "output")]
    out: Option<PathBuf>,
    /// Format of the summary; json also prints the rows of a Parquet file as JSON Lines
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    config: ConfigFlags,
}

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    #[value(alias = "jsonl")]
    Json,
}

pub(crate) fn run(args: Args, output: &mut Output) -> Result<Answer, Error> {
    let Args { db: censuses, agent: agents, purpose, as_of, unknown, format, .. } = args;
    let registry = args.config.load(None)?.registry;
    let mut judge = Judge::new(JudgeOptions { censuses, agents, purpose, as_of }, &registry)?;
    let (input, columns) =
        (Input::named(args.file), Columns { url: args.url_column, date: args.date_column });
    let (out, mut stdout) = (args.out.filter(|out| out != Path::new("-")), io::stdout());
    let mut on_stderr = out.is_none().then(Output::stderr);
    let destination = match out {
        Some(path) => Destination::File(path),
        None => Destination::Stream { is_terminal: stdout.is_terminal(), writer: &mut stdout },
    };
    let output = on_stderr.as_mut().unwrap_or(output);
    if args.hosts {
        let counts = list_hosts(&input, &mut judge, &columns, destination)?;
        return print(format, &counts, of_hosts(&counts), output);
    }
    let options = FilterOptions {
        columns,
        unknown,
        annotates: args.annotate,
        prefers_json: format == Format::Json,
    };
    let summary = filter(&input, &mut judge, &options, destination)?;
    print(format, &summary, of_filter(&summary, args.annotate), output)
}

fn print(
    format: Format,
    json: &impl Serialize,
    text: Document,
    output: &mut Output,
) -> Result<Answer, Error> {
    match format {
        Format::Json => output.json(json)?,
        Format::Text => text.write_text(output)?,
    }
    Ok(io::Write::flush(output).map(|()| Answer::Yes)?)
}
