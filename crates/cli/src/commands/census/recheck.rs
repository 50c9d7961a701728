//! `gatepost census recheck`

use std::io::Write;
use std::path::PathBuf;

use gatepost_census::{RecheckTargets, parse_contact, preview_recheck, recheck};
use gatepost_files::Input;
use gatepost_text::count;

use super::flags::{FilterFlags, FleetFlags, ProbingFlags};
use super::shared::{exit_status, print, run_monitored};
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
    /// Census file whose domains are probed again
    #[arg(long, value_name = "FILE")]
    db: PathBuf,
    /// Consider only the domains in this list, in any format that `census run` reads; - is standard input
    #[arg(long, value_name = "FILE")]
    list: Option<PathBuf>,
    /// Accept this recheck's answers even if many in a row are alike, as a Wi-Fi portal's would be
    #[arg(long)]
    trust_bursts: bool,
    /// Only count the domains that would be probed
    #[arg(long)]
    dry_run: bool,
    /// A URL or e-mail address at which site owners can reach you; it goes into the User-Agent
    #[arg(long, value_name = "URL", value_parser = parse_contact)]
    contact: Option<String>,
    /// Format of the output
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    options: ProbingFlags,
    #[command(flatten)]
    fleet: FleetFlags,
    #[command(flatten)]
    filter: FilterFlags,
}

pub(super) fn run(args: Args, output: &mut Output) -> Result<Answer, Error> {
    let targets = RecheckTargets {
        filter: args.filter.load()?,
        list: args.list.map(Input::named),
        trust_bursts: args.trust_bursts,
    };
    if args.dry_run {
        let preview = preview_recheck(&args.db, &targets)?;
        let domains = count(preview.selected, "domain");
        match args.format {
            Format::Json => output.json(&preview)?,
            Format::Text => writeln!(output, "{domains} would be probed")?,
        }
        return Ok(Answer::Yes);
    }
    let options = args.fleet.apply(args.options.load(args.contact)?)?;
    let done = run_monitored(args.fleet.metrics.address, async |monitor| {
        recheck(&args.db, targets, options, asked_to_stop(), monitor).await
    })?;
    print(args.format, &done, || changes::of_recheck(&done), output)?;
    Ok(exit_status(done.result.complete, done.stats))
}
