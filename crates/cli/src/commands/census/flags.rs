//! Flags that several `census` commands share.

use std::net::SocketAddr;
use std::num::{NonZeroU32, NonZeroUsize};
use std::time::Duration;

use gatepost_census::{
    BodyLimit, CensusError, CoordinatorOptions, File, Filter, Pacing, ProbeOptions, QueueAddress,
    Time, parse_vantage,
};
use gatepost_evidence::{Reason, State};
use gatepost_files::SettingsError;
use gatepost_net::parse_timeout;
use gatepost_text::join_some;
use strum::IntoEnumIterator;

use crate::config::ConfigFlags;
use crate::error::Error;
use crate::flags::{Format, NetworkFlags, count, one_of, parse_listener};

#[derive(clap::Args)]
pub(super) struct ProbingFlags {
    /// Name for this machine and its network, by which the report tells workers apart
    #[arg(long, value_name = "NAME", value_parser = parse_vantage)]
    vantage: Option<String>,
    #[command(flatten)]
    config: ConfigFlags,
    #[command(flatten)]
    pacing: PacingFlags,
    #[command(flatten)]
    pub network: NetworkFlags,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Politeness")]
struct PacingFlags {
    /// Most domains in flight at once [default: 256, or what the limit on open files allows]
    #[arg(long, value_name = "N", value_parser = count::<NonZeroUsize>(100_000), allow_negative_numbers = true)]
    concurrency: Option<NonZeroUsize>,
    /// Most domains in flight at once on one IP address
    #[arg(long, value_name = "N", default_value_t = Pacing::PER_IP, value_parser = count::<NonZeroUsize>(100_000), allow_negative_numbers = true)]
    per_ip: NonZeroUsize,
    /// Most domains to start in a second
    #[arg(long, value_name = "N", default_value_t = Pacing::RATE, value_parser = count::<NonZeroU32>(1_000_000), allow_negative_numbers = true)]
    rate: NonZeroU32,
}

impl ProbingFlags {
    pub(super) fn load(self, contact: Option<String>) -> Result<ProbeOptions, SettingsError> {
        let PacingFlags { concurrency, per_ip, rate } = self.pacing;
        Ok(ProbeOptions {
            pacing: Pacing { concurrency, per_ip, rate },
            contact,
            vantage: self.vantage,
            network: self.network.into(),
            registry: self.config.load(None)?.registry,
            coordinator: None,
        })
    }
}

#[derive(clap::Args)]
pub(super) struct QueueFlag {
    /// URL of Redis or Valkey, as redis://HOST:PORT or rediss://…; the password may be in GATEPOST_QUEUE_PASSWORD
    #[arg(long, value_name = "URL", env = "GATEPOST_QUEUE", hide_env_values = true)]
    queue: Option<String>,
}

impl QueueFlag {
    /// Parses the URL. clap does not do it, since its errors would print the password.
    pub(super) fn load(&self) -> Result<Option<QueueAddress>, CensusError> {
        let url = self.queue.as_deref().filter(|url| !url.is_empty());
        let password = std::env::var("GATEPOST_QUEUE_PASSWORD");
        Ok(url.map(|url| QueueAddress::new(url, password.as_deref().ok())).transpose()?)
    }
}

#[derive(clap::Args)]
pub(super) struct MetricsFlag {
    /// Serve Prometheus metrics, /healthz and /readyz on this address, like 127.0.0.1:9090 or :9090
    #[arg(long = "metrics", value_name = "ADDR", value_parser = parse_listener)]
    pub address: Option<SocketAddr>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Across machines")]
pub(super) struct FleetFlags {
    #[command(flatten)]
    queue: QueueFlag,
    /// With --queue, how long a worker may be silent before its work goes to another
    #[arg(long, value_name = "SECONDS", default_value = "30", value_parser = parse_lease, allow_negative_numbers = true)]
    lease: Duration,
    #[command(flatten)]
    pub metrics: MetricsFlag,
}

impl FleetFlags {
    pub(super) fn apply(&self, options: ProbeOptions) -> Result<ProbeOptions, CensusError> {
        let coordinator =
            self.queue.load()?.map(|queue| CoordinatorOptions { queue, lease: self.lease });
        let ProbeOptions { pacing, vantage, network, .. } = &options;
        let worker_flags = [
            ("--concurrency", pacing.concurrency.is_some()),
            ("--vantage", vantage.is_some()),
            ("--dns", !network.resolvers.is_empty()),
            ("--connect-to", !network.connect_to.is_empty()),
            ("--proxy", network.proxy.is_some()),
            ("--sign-key", network.signer.is_some()),
            ("--allow-net", !network.allow_nets.is_empty()),
        ];
        if coordinator.is_none() && network.leaves_names_to_a_proxy() {
            tracing::warn!(
                "the proxy resolves the names, so --per-ip limits each site and not each server, and a name that does not exist fails as `proxy`"
            );
        }
        if coordinator.is_some() {
            warn_unused(&worker_flags, "a coordinator probes nothing, so give each worker its own");
        }
        Ok(ProbeOptions { coordinator, ..options })
    }
}

pub(super) fn warn_unused(flags: &[(&str, bool)], why: &str) {
    let given =
        Vec::from_iter(flags.iter().filter(|(_, is_given)| *is_given).map(|(flag, _)| flag));
    if !given.is_empty() {
        tracing::warn!("{} will have no effect: {why}", join_some(&given, given.len()));
    }
}

fn parse_lease(text: &str) -> Result<Duration, &'static str> {
    let lease = parse_timeout(text).ok().filter(|lease| lease.as_secs() >= 1);
    lease.ok_or("expected seconds, from 1 to 86400")
}

#[derive(clap::Args)]
#[group(skip)]
#[command(next_help_heading = "Selection (a domain must match every flag given)")]
pub(super) struct FilterFlags {
    /// File that --state, --reason and --kind are about: llms, robots or llms-full
    #[arg(long, value_name = "NAME", default_value = "llms", value_parser = parse_file)]
    file: File,
    /// Select domains where the file's current state is one of these
    #[arg(long, value_name = "A,B", value_delimiter = ',', ignore_case = true, value_parser = one_of::<State>(State::iter().map(<&str>::from)))]
    state: Vec<State>,
    /// Select domains where the state's reason is one of these, such as dns-timeout or html
    #[arg(long, value_name = "A,B", value_delimiter = ',', value_parser = parse_reason)]
    reason: Vec<String>,
    /// Select domains where the answer came from one of these generators or bot challenges, such as shopify or cloudflare
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    kind: Vec<String>,
    /// Select files that count as present although the control request, for a random name, failed
    #[arg(long)]
    uncontrolled: bool,
    /// Select domains probed at or after this date or time, in UTC unless it has an offset
    #[arg(long, value_name = "TIME")]
    since: Option<Time>,
    /// Select domains probed before this time, or by the end of this date
    #[arg(long, value_name = "TIME", value_parser = Time::parse_end)]
    until: Option<Time>,
    /// Select domains probed by one of these workers
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    worker: Vec<String>,
}

impl FilterFlags {
    pub(super) fn load(self) -> Result<Filter, Error> {
        let Self { file, state: states, reason: reasons, uncontrolled, since, until, .. } = self;
        if since.zip(until).is_some_and(|(since, until)| since >= until) {
            return Err(Error::Usage(
                "--since is not before --until, so no time lies between".into(),
            ));
        }
        let kinds = self.kind.iter().map(|kind| kind.trim().to_lowercase()).collect();
        Ok(Filter {
            file,
            states,
            reasons,
            kinds,
            uncontrolled,
            since,
            until,
            workers: self.worker,
        })
    }
}

#[derive(clap::Args)]
pub(super) struct BodyLimitFlags {
    /// Show this many lines of each body [default: 15, and all in JSON]
    #[arg(long, value_name = "N")]
    lines: Option<usize>,
    /// Show all that is stored of each body
    #[arg(long, conflicts_with = "lines")]
    whole: bool,
}

impl BodyLimitFlags {
    pub(super) fn body_limit(&self, format: Format) -> BodyLimit {
        let by_default = (format == Format::Text && !self.whole).then_some(15);
        self.lines.or(by_default).map_or(BodyLimit::Whole, BodyLimit::Lines)
    }
}

pub(super) fn parse_file(name: &str) -> Result<File, &'static str> {
    let name = name.to_lowercase().replace('-', "_");
    name.trim_end_matches(".txt").parse().map_err(|_| "expected llms, robots or llms-full")
}

fn parse_reason(name: &str) -> Result<String, String> {
    let known = Vec::from_iter(Reason::all().map(Reason::name));
    let found = known.iter().find(|known| known.eq_ignore_ascii_case(name.trim()));
    found.map(ToString::to_string).ok_or_else(|| format!("expected one of {}", known.join(", ")))
}
