//! `gatepost census recheck`

use std::io::Write;
use std::path::PathBuf;

use gatepost_census::{Choice, count_chosen, parse_contact, recheck};
use gatepost_files::Input;
use gatepost_text::count;
use serde_json::json;

use super::flags::{FilterFlags, FleetFlags, ProbingFlags};
use super::{WithEffort, ending, print, probe};
use crate::commands::Answer;
use crate::error::Error;
use crate::flags::Format;
use crate::output::Output;
use crate::render::census::changes;
use crate::signals::asked_to_stop;

#[derive(clap::Args)]
#[command(
    group = clap::ArgGroup::new("selection").required(true).multiple(true).args(["state", "reason", "kind", "uncontrolled", "since", "until", "worker", "list"]),
    after_help = "A later definite answer replaces an earlier one, and no other state replaces a definite one. The same command resumes a recheck that was stopped.\n\nExample:\n  gatepost census recheck --db run.db --state error,unreachable --until 2026-12-25T14:00"
)]
pub(crate) struct Args {
    /// The census
    #[arg(long, value_name = "FILE")]
    db: PathBuf,
    /// Only these domains, in any form that `census run` reads; - is standard input
    #[arg(long, value_name = "FILE")]
    list: Option<PathBuf>,
    /// Only count the domains that would be probed
    #[arg(long)]
    dry_run: bool,
    /// A URL or e-mail address at which site owners can reach you; it goes into the User-Agent
    #[arg(long, value_name = "URL", value_parser = parse_contact)]
    contact: Option<String>,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    probing: ProbingFlags,
    #[command(flatten)]
    fleet: FleetFlags,
    #[command(flatten)]
    filter: FilterFlags,
}

pub(super) fn run(args: Args, output: &mut Output) -> Result<Answer, Error> {
    let choice = Choice { filter: args.filter.load()?, list: args.list.map(Input::named) };
    if args.dry_run {
        let selected = probe(None, async |tell| count_chosen(&args.db, &choice, tell))?;
        match args.format {
            Format::Json => output.json(&json!({ "selected": selected }))?,
            Format::Text => writeln!(output, "{} would be probed", count(selected, "domain"))?,
        }
        return Ok(Answer::Yes);
    }
    let probing = args.fleet.apply(args.probing.load(args.contact)?)?;
    let (result, effort) = probe(args.fleet.metrics.address, async |tell| {
        recheck(&args.db, choice, probing, asked_to_stop(), tell).await
    })?;
    print(
        args.format,
        &WithEffort { result: &result, effort },
        || changes::of_recheck(&result, effort),
        output,
    )?;
    Ok(ending(result.complete, effort))
}
