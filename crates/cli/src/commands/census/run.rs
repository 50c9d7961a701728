//! `gatepost census run`

use std::collections::HashSet;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use gatepost_census::{ControlGroup, Plan, Sample, Shard, parse_contact};
use gatepost_files::Input;

use super::flags::{FleetFlags, ProbingFlags};
use super::shared::{exit_status, print, run_monitored};
use crate::commands::Answer;
use crate::error::Error;
use crate::flags::{Format, count};
use crate::output::Output;
use crate::render::census::summary;
use crate::signals::asked_to_stop;

#[derive(clap::Args)]
#[command(
    after_help = "The exit status is 2 if the run stops before the end.\n\nExample:\n  gatepost census run top-1m.csv.zip --db run.db --contact https://example.com/census"
)]
pub(crate) struct Args {
    /// List of domains or URLs, as plain text or CSV, optionally in zip or gzip; - is standard input
    list: PathBuf,
    /// SQLite file to create, or to resume
    #[arg(long, value_name = "FILE")]
    db: PathBuf,
    /// A URL or e-mail address at which site owners can reach you; it goes into the User-Agent
    #[arg(long, value_name = "URL", value_parser = parse_contact)]
    contact: Option<String>,
    /// Also read the start of llms-full.txt
    #[arg(long)]
    full: bool,
    /// Request files even where robots.txt disallows them; this is recorded with the run
    #[arg(long)]
    ignore_robots: bool,
    /// Format of the summary printed when the run ends
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    options: ProbingFlags,
    #[command(flatten)]
    fleet: FleetFlags,
    #[command(flatten)]
    selection: SelectionFlags,
}

#[derive(clap::Args)]
#[command(next_help_heading = "The list")]
struct SelectionFlags {
    /// The publisher's name for this edition of the list, to record with the run
    #[arg(long, value_name = "ID")]
    list_id: Option<String>,
    /// Probe only shard I of N; shards may be numbered from 0 or from 1
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Probe only N domains, drawn equally from each rank band
    #[arg(long, value_name = "N", value_parser = count::<NonZeroUsize>(1_000_000_000), allow_negative_numbers = true)]
    sample: Option<NonZeroUsize>,
    /// Seed that decides which domains the sample draws
    #[arg(long, value_name = "S", default_value_t = 0, requires = "sample")]
    seed: u64,
    /// Also probe this control group of domains with a known result, and count it separately; repeatable
    #[arg(long, value_name = "NAME=FILE")]
    control: Vec<ControlGroup>,
}

pub(super) fn run(args: Args, output: &mut Output) -> Result<Answer, Error> {
    let SelectionFlags { list_id, shard, sample, seed, control: controls } = args.selection;
    let mut names = HashSet::new();
    if let Some(twice) = controls.iter().find(|control| !names.insert(&control.name)) {
        let problem =
            format!("--control {} is given twice; give each group its own name", twice.name);
        return Err(Error::Usage(problem));
    }
    let plan = Plan {
        list: Input::named(args.list),
        list_id,
        shard,
        sample: sample.map(|size| Sample { size, seed }),
        controls,
        asks_for_full: args.full,
        ignores_robots: args.ignore_robots,
    };
    let options = args.fleet.apply(args.options.load(args.contact)?)?;
    let summary = run_monitored(args.fleet.metrics.address, async |monitor| {
        gatepost_census::run(&args.db, &plan, options, asked_to_stop(), monitor).await
    })?;
    print(args.format, &summary, || summary::of_run(&summary), output)?;
    Ok(exit_status(summary.complete, summary.stats))
}
