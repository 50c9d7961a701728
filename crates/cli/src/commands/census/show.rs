//! `gatepost census show`

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

use gatepost_census::{Census, File, current_body, domain_details};
use gatepost_text::{decode, printable};

use super::flags::{BodyLimitFlags, parse_file};
use super::shared::print;
use crate::commands::Answer;
use crate::error::Error;
use crate::flags::Format;
use crate::output::Output;
use crate::render::census::evidence;

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  gatepost census show example.com --db run.db\n  gatepost census show example.com --db run.db --body robots > robots.txt"
)]
pub(crate) struct Args {
    /// Domain to show, or any URL on it
    domain: String,
    /// Census file to read; its run may still be in progress
    #[arg(long, value_name = "FILE")]
    db: PathBuf,
    /// Also show each response's headers
    #[arg(long)]
    headers: bool,
    /// Print only the stored body on which this file's current state rests: llms, robots or llms-full
    #[arg(long, value_name = "NAME", value_parser = parse_file, conflicts_with_all = ["headers", "format", "lines"])]
    body: Option<File>,
    #[command(flatten)]
    body_limit: BodyLimitFlags,
    /// Format of the output
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub(super) fn run(args: &Args, output: &mut Output) -> Result<Answer, Error> {
    let census = Census::open(&args.db)?;
    match args.body.map(|file| current_body(&census, &args.domain, file)).transpose()? {
        Some(body) if io::stdout().is_terminal() => {
            let text = decode(&body, None).text;
            text.lines().try_for_each(|line| writeln!(output, "{}", printable(line)))?;
        }
        Some(body) => output.write_all(&body)?,
        None => {
            let details =
                domain_details(&census, &args.domain, args.body_limit.body_limit(args.format))?;
            print(args.format, &details, || evidence::of_domain(&details, args.headers), output)?;
        }
    }
    Ok(Answer::Yes)
}
