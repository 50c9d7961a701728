//! `gatepost census run`

use std::collections::HashSet;
use std::num::{NonZeroU32, NonZeroUsize};
use std::path::PathBuf;

use gatepost_census::{Control, Job, Pacing, Plan, Sample, Shard, parse_contact};
use gatepost_text::Input;

use crate::commands::{Answer, block_on};
use crate::config::ConfigFlags;
use crate::error::Error;
use crate::flags::{Format, NetworkFlags, count};
use crate::output::{self, Output};
use crate::render::census::{self, Reporter};
use crate::signals;

#[derive(clap::Args)]
#[command(
    after_help = "The exit status is 2 if the run stops before the end.\n\nExample:\n  gatepost census run top-1m.csv.zip --db run.db --contact https://example.com/census"
)]
pub(crate) struct Args {
    /// Domains or URLs, plain or as CSV, maybe in zip or gzip; - is standard input
    list: PathBuf,
    /// The SQLite file to make, or to carry on with
    #[arg(long, value_name = "FILE")]
    db: PathBuf,
    /// A URL or e-mail address at which site owners can reach you; it goes into the User-Agent
    #[arg(long, value_name = "URL", value_parser = parse_contact)]
    contact: Option<String>,
    /// Also read the start of llms-full.txt
    #[arg(long)]
    full: bool,
    /// Ask even where robots.txt disallows it; this is recorded with the run
    #[arg(long)]
    ignore_robots: bool,
    /// Of the closing summary
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    config: ConfigFlags,
    #[command(flatten)]
    selection: SelectionFlags,
    #[command(flatten)]
    pacing: PacingFlags,
    #[command(flatten)]
    network: NetworkFlags,
}

#[derive(clap::Args)]
#[command(next_help_heading = "The list")]
struct SelectionFlags {
    /// The publisher's name for this edition of the list, to record with the run
    #[arg(long, value_name = "ID")]
    list_id: Option<String>,
    /// Probe only part I of N; count from 0 or from 1
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Probe only N domains, drawn equally from each rank band
    #[arg(long, value_name = "N", value_parser = count::<NonZeroUsize>(1_000_000_000), allow_negative_numbers = true)]
    sample: Option<NonZeroUsize>,
    /// Decides which domains the sample draws
    #[arg(long, value_name = "S", default_value_t = 0, requires = "sample")]
    seed: u64,
    /// Also probe these domains, whose answer is known, and count them apart; repeatable
    #[arg(long, value_name = "NAME=FILE")]
    control: Vec<Control>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Politeness")]
struct PacingFlags {
    /// Domains under way at once [default: 256, or what the limit on open files allows]
    #[arg(long, value_name = "N", value_parser = count::<NonZeroUsize>(100_000), allow_negative_numbers = true)]
    concurrency: Option<NonZeroUsize>,
    /// Domains under way at once on one IP address
    #[arg(long, value_name = "N", default_value_t = Pacing::PER_IP, value_parser = count::<NonZeroUsize>(100_000), allow_negative_numbers = true)]
    per_ip: NonZeroUsize,
    /// Domains started in a second, at most
    #[arg(long, value_name = "N", default_value_t = Pacing::RATE, value_parser = count::<NonZeroU32>(1_000_000), allow_negative_numbers = true)]
    rate: NonZeroU32,
}

pub(super) fn run(args: Args, output: &mut Output) -> Result<Answer, Error> {
    let SelectionFlags { list_id, shard, sample, seed, control: controls } = args.selection;
    let mut names = HashSet::new();
    if let Some(twice) = controls.iter().find(|control| !names.insert(&control.name)) {
        return Err(Error::Usage(format!(
            "--control {} is given twice; give each group its own name",
            twice.name
        )));
    }
    let PacingFlags { concurrency, per_ip, rate } = args.pacing;
    let job = Job {
        db: args.db,
        plan: Plan {
            list: Input::named(args.list),
            list_id,
            shard,
            sample: sample.map(|size| Sample { size, seed }),
            controls,
            asks_for_full: args.full,
            ignores_robots: args.ignore_robots,
        },
        pacing: Pacing { concurrency, per_ip, rate },
        contact: args.contact,
        network: args.network.into(),
        registry: args.config.load(None)?.registry,
    };
    let mut reporter = Reporter::default();
    let outcome = block_on(async {
        signals::survive_file_size_limit();
        gatepost_census::run(job, signals::asked_to_stop(), &mut |event| reporter.report(&event))
            .await
    });
    drop(reporter);
    let summary = outcome?;
    match args.format {
        Format::Json => output.json(&summary)?,
        Format::Text => census::write_summary(&summary, output)?,
    }
    if !summary.complete {
        output::report_warning(&"stopped before the end; the same command carries on");
    }
    Ok(if summary.complete { Answer::Yes } else { Answer::Incomplete })
}
