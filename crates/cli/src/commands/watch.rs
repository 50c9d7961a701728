//! `gatepost watch` audits sites on an interval, and prints its alerts.

use std::cell::RefCell;
use std::io::{self, Write};
use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use gatepost_audit::{CheckSettings, Rule};
use gatepost_evidence::web_address;
use gatepost_text::printable;
use gatepost_watch::{
    Alert, Health, Transition, WatchError, WatchMetrics, WatchSettings, WebhookFormat, watch,
};
use jiff::{Span, SpanRelativeTo};
use strum::VariantNames;
use url::Url;

use super::{Answer, block_on, data_folder, serve_metrics};
use crate::config::ConfigFlags;
use crate::error::Error;
use crate::flags::{Format, NetworkFlags, one_of, parse_listener};
use crate::output::{BAD, GOOD, MIXED, Output};
use crate::signals::asked_to_stop;

const DEFAULT_PAUSE: Duration = Duration::from_secs(5);
const INVALID_WEBHOOK: &str =
    "--webhook takes an http:// or https:// URL, with no user name or password";

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  gatepost watch example.com --interval 5m --metrics 9090\n  gatepost watch example.com --once --expect dist/robots.txt"
)]
pub(crate) struct Args {
    /// The sites to watch, as domains or URLs
    #[arg(value_name = "TARGET", required = true, value_parser = web_address)]
    targets: Vec<Url>,
    /// The time between audits, in seconds or like 5m or 1h
    #[arg(long, value_name = "TIME", default_value = "5m", value_parser = parse_interval)]
    interval: Duration,
    /// Audit each site once and exit, as from cron; the exit status is 1 while a problem is open
    #[arg(long, conflicts_with = "metrics")]
    once: bool,
    /// The pause before a second audit confirms a change [default: 5s, or the interval if that is less]
    #[arg(long, value_name = "TIME", value_parser = parse_pause)]
    confirm_after: Option<Duration>,
    /// Alert when the served robots.txt or llms.txt differs from this file; give the flag once for each
    #[arg(long, value_name = "FILE")]
    expect: Vec<PathBuf>,
    /// Also post each alert to this URL, as JSON for Slack, Discord, Google Chat or Teams
    #[arg(long, value_name = "URL", env = "GATEPOST_WEBHOOK", hide_env_values = true)]
    webhook: Option<String>,
    /// The service that the webhook belongs to [default: known by its host, or else slack, which also has the whole alert]
    #[arg(long, value_name = "SERVICE", ignore_case = true, value_parser = one_of::<WebhookFormat>(WebhookFormat::VARIANTS.iter().copied()))]
    webhook_format: Option<WebhookFormat>,
    /// The folder that keeps what the last audit saw [default: gatepost/watch in the user's data folder]
    #[arg(long, value_name = "FOLDER")]
    state_dir: Option<PathBuf>,
    /// Serve Prometheus metrics and /healthz on this address
    #[arg(long, value_name = "ADDR", value_parser = parse_listener)]
    metrics: Option<SocketAddr>,
    /// Format of the alerts; json prints one object for each
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Skip link-broken, link-soft-404 or crawler-refused; repeat the flag, or separate rules by commas
    #[arg(long, value_name = "RULE", value_delimiter = ',', value_parser = Rule::named)]
    ignore: Vec<&'static Rule>,
    /// Request no link that leads to another host
    #[arg(long)]
    no_external: bool,
    #[command(flatten)]
    config: ConfigFlags,
    #[command(flatten)]
    network: NetworkFlags,
}

pub(crate) fn run(args: Args, output: &mut Output) -> Result<Answer, Error> {
    let config = args.config.load(None)?;
    // The URL is parsed here, since clap's error would print the secret in it.
    let webhook =
        args.webhook.as_deref().filter(|url| !url.is_empty()).map(web_address).transpose();
    let settings = WatchSettings {
        targets: args.targets,
        interval: (!args.once).then_some(args.interval),
        confirm_after: args.confirm_after.unwrap_or(DEFAULT_PAUSE.min(args.interval)),
        state_dir: args.state_dir.unwrap_or_else(|| data_folder("watch")),
        expected: args.expect,
        webhook: webhook.or(Err(Error::usage(INVALID_WEBHOOK)))?,
        webhook_format: args.webhook_format,
        check: CheckSettings {
            ignore: [args.ignore, config.check.ignore].concat(),
            external: args.no_external.then_some(false).or(config.check.external),
            is_shallow: true,
            base_url: None,
            ..config.check
        },
        registry: config.registry,
        network: args.network.into(),
    };
    let (metrics, output) = (Arc::<WatchMetrics>::default(), RefCell::new(output));
    let on_alert = |alert: &Alert| print(alert, args.format, &mut output.borrow_mut());
    serve_metrics(args.metrics, metrics.clone())?;
    block_on(async {
        tokio::select! {
            health = watch(&settings, &metrics, &on_alert) => match health {
                Ok(Health::Healthy) => Ok(Answer::Yes),
                Ok(Health::HasProblems) => Ok(Answer::No),
                Ok(Health::Unknown) => Ok(Answer::Incomplete),
                Err(WatchError::Output(error)) => Err(Error::Output(error)),
                Err(error) => Err(error.into()),
            },
            () = asked_to_stop() => Ok(if args.once { Answer::Incomplete } else { Answer::Yes }),
        }
    })
}

fn print(alert: &Alert, format: Format, output: &mut Output) -> io::Result<()> {
    let Alert { time, target, transition, message, .. } = alert;
    let style = match transition {
        Transition::Problem => BAD,
        Transition::Change => MIXED,
        Transition::Recovery => GOOD,
    };
    let transition = output.styled(style, transition);
    match format {
        Format::Json => output.json_line(alert)?,
        Format::Text => writeln!(output, "{time} {target} {transition}: {}", printable(message))?,
    }
    output.flush()
}

fn parse_pause(text: &str) -> Result<Duration, &'static str> {
    const WEEK: Duration = Duration::from_secs(7 * 86_400);
    let with_unit = || {
        let span: Span = text.parse().ok()?;
        span.to_duration(SpanRelativeTo::days_are_24_hours()).ok()?.try_into().ok()
    };
    let in_seconds = text.parse().ok().and_then(|it| Duration::try_from_secs_f64(it).ok());
    let pause = in_seconds.or_else(with_unit).filter(|&pause| pause <= WEEK);
    pause.ok_or("expected seconds, or a time like 30s, 5m or 1h, of at most a week")
}

fn parse_interval(text: &str) -> Result<Duration, &'static str> {
    let interval = parse_pause(text)?;
    if interval.as_millis() >= 100 { Ok(interval) } else { Err("expected at least 0.1 seconds") }
}
