//! `gatepost census worker`

use std::num::NonZeroUsize;

use gatepost_census::{Worker, parse_vantage};

use super::flags::{MetricsFlag, QueueFlag, warn_unused};
use super::shared::{print, run_monitored};
use crate::commands::Answer;
use crate::error::Error;
use crate::flags::{Format, NetworkFlags, count};
use crate::output::Output;
use crate::render::census::summary;
use crate::signals::asked_to_stop;

#[derive(clap::Args)]
#[command(
    after_help = "It waits while no run has work. SIGTERM or Ctrl-C lets it finish the domains in flight, for at most 25 seconds. The timeout, retries, User-Agent, --per-ip and --rate come from each run's coordinator.\n\nExample:\n  gatepost census worker --queue redis://queue.internal --vantage frankfurt --dns 127.0.0.1:53"
)]
pub(crate) struct Args {
    #[command(flatten)]
    queue: QueueFlag,
    /// Name for this machine and its network [default: the host's name and the process id]
    #[arg(long, value_name = "NAME", env = "GATEPOST_VANTAGE", value_parser = parse_vantage)]
    vantage: Option<String>,
    /// Most domains in flight at once [default: 256, or what the limit on open files allows]
    #[arg(long, value_name = "N", value_parser = count::<NonZeroUsize>(100_000), allow_negative_numbers = true)]
    concurrency: Option<NonZeroUsize>,
    #[command(flatten)]
    metrics: MetricsFlag,
    /// Format of the summary printed when the worker stops
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    network: NetworkFlags,
}

pub(super) fn run(args: Args, output: &mut Output) -> Result<Answer, Error> {
    let no_queue = || {
        Error::Usage("name Redis with --queue redis://HOST:PORT, or in GATEPOST_QUEUE".to_owned())
    };
    let queue = args.queue.load()?.ok_or_else(no_queue)?;
    let NetworkFlags { timeout, retries, user_agent, .. } = &args.network;
    let run_flags = [
        ("--timeout", timeout.is_some()),
        ("--retries", retries.is_some()),
        ("--user-agent", user_agent.is_some()),
    ];
    warn_unused(&run_flags, "each run sends its own with the work");
    let worker = Worker::connect(queue, args.vantage, args.concurrency, args.network.into())?;
    let tally = run_monitored(args.metrics.address, async |monitor| {
        tracing::info!("worker {} is connected", worker.name());
        worker.work(asked_to_stop(), monitor).await
    })?;
    print(args.format, &tally, || summary::of_worker(&tally), output)?;
    Ok(Answer::Yes)
}
