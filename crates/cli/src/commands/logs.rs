//! `gatepost logs`: reports on the crawlers in access logs.

use std::io::IsTerminal;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use gatepost_audit::{Loaded, Target, load_robots};
use gatepost_files::Input;
use gatepost_logs::{LogSettings, Ranges, RobotsPolicy, check_json_field, check_log_format};
use gatepost_net::parse_network;
use gatepost_robots::{DEFAULT_MAX_BYTES, Dialect};
use gatepost_text::{parse_time, parse_time_as_end};
use ipnet::IpNet;
use jiff::{Timestamp, tz::Offset};

use super::{Answer, block_on};
use crate::config::ConfigFlags;
use crate::error::Error;
use crate::flags::{NetworkFlags, count};
use crate::output::{self, Output};
use crate::render::logs::{CsvTable, report_document, write_csv};

#[derive(clap::Args)]
#[command(
    after_help = "Formats: combined and common (nginx, Apache, Varnish, Traefik, gatepost serve), Nginx Proxy Manager, Caddy, Envoy, \
HAProxy, IIS, AWS ALB, CloudFront, and the JSON of Cloudflare, Fastly, Google Cloud, Netlify, Vercel, Traefik and nginx; plain, gzip or zstd.\n\n\
Examples:\n  gatepost logs /var/log/nginx/access.log*\n  gatepost logs access.log --robots dist/robots.txt --ranges ranges --format html > crawlers.html"
)]
pub(crate) struct Args {
    /// Access logs, in any order [default: -, standard input]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Format of the report
    #[arg(long, value_enum, default_value_t)]
    format: LogReportFormat,
    /// Which table to write with --format csv [default: crawlers]
    #[arg(long, value_enum, value_name = "ROWS")]
    table: Option<CsvTable>,
    /// How many paths to report for each crawler and answer engine
    #[arg(long, value_name = "N", default_value = "10", value_parser = count::<NonZeroUsize>(10_000))]
    top: NonZeroUsize,
    /// Leave out requests before this date or time; UTC unless it has an offset
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    since: Option<Timestamp>,
    /// Leave out requests from this time on, or after this date
    #[arg(long, value_name = "TIME", value_parser = parse_time_as_end)]
    until: Option<Timestamp>,
    /// Count only requests for this host; repeatable
    #[arg(long = "host", value_name = "NAME")]
    hosts: Vec<String>,
    /// Also report each host separately
    #[arg(long)]
    by_host: bool,
    /// Count the requests that this robots.txt disallows
    #[arg(long, value_name = "FILE|URL", help_heading = "Violations")]
    robots: Option<String>,
    /// When that robots.txt was published; requests are judged from a day later
    #[arg(long, value_name = "TIME", value_parser = parse_time, requires = "robots", help_heading = "Violations")]
    policy_since: Option<Timestamp>,
    /// Check client addresses against the ranges in this folder, from `gatepost crawlers update`
    #[arg(long, value_name = "FOLDER", help_heading = "Identity")]
    ranges: Option<PathBuf>,
    /// Check client addresses by forward-confirmed reverse DNS
    #[arg(long, help_heading = "Identity")]
    verify_dns: bool,
    /// Behind a proxy, the logged header or field with the client's address, like X-Forwarded-For
    #[arg(long, value_name = "NAME", help_heading = "Identity")]
    real_ip: Option<String>,
    /// Trust the forwarding header only from this range, and skip this range's addresses in it; repeatable
    #[arg(long = "trusted-proxy", value_name = "CIDR", value_delimiter = ',', value_parser = parse_network, help_heading = "Identity")]
    trusted_proxies: Vec<IpNet>,
    /// The format of the lines, as in nginx's log_format, like '$remote_addr [$time_local] "$request" $status "$http_user_agent"'
    #[arg(long, value_name = "FORMAT", value_parser = check_log_format, allow_hyphen_values = true, help_heading = "Other formats")]
    log_format: Option<String>,
    /// Which key of a JSON log holds a field, like user-agent=http.ua; repeat the flag, or separate them by commas
    #[arg(
        long = "json-field",
        alias = "json-fields",
        value_name = "FIELD=KEY",
        value_delimiter = ',', value_parser = check_json_field,
        help_heading = "Other formats"
    )]
    json_fields: Vec<String>,
    /// The request headers that HAProxy captures, in order, like Host,Referer,User-Agent
    #[arg(long, value_name = "NAMES", value_delimiter = ',', help_heading = "HAProxy")]
    captures: Vec<String>,
    /// The UTC offset of HAProxy's times, which state none
    #[arg(long, value_name = "+HH:MM", default_value = "+00:00", value_parser = parse_offset, allow_hyphen_values = true, help_heading = "HAProxy")]
    utc_offset: Offset,
    #[command(flatten)]
    config: ConfigFlags,
    #[command(flatten)]
    network: NetworkFlags,
}

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
enum LogReportFormat {
    #[default]
    Text,
    Json,
    Csv,
    Html,
}

impl Args {
    fn inputs(&self) -> Result<Vec<Input>, Error> {
        let mut inputs = Vec::from_iter(self.files.iter().map(Input::named));
        inputs.extend(self.files.is_empty().then_some(Input::Stdin));
        let mistake = if self.files.is_empty() && std::io::stdin().is_terminal() {
            "name an access log, or pipe one in"
        } else if self.robots.as_deref() == Some("-") && inputs.contains(&Input::Stdin) {
            "standard input cannot be both the log and --robots; name one of them as a file"
        } else if self.table.is_some() && self.format != LogReportFormat::Csv {
            "--table is for --format csv; the other formats have every table"
        } else if matches!(self.table, Some(CsvTable::Violations)) && self.robots.is_none() {
            "--table violations needs --robots, the file to judge by"
        } else if self.since.zip(self.until).is_some_and(|(since, until)| since >= until) {
            "--since is not before --until, so no request could count"
        } else {
            return Ok(inputs);
        };
        Err(Error::Usage(mistake.to_owned()))
    }

    fn policy(&self, name: &str) -> Result<RobotsPolicy, Error> {
        let target = Target::parse(name)?;
        let network = self.network.clone().into();
        let Loaded { file, caveat } =
            block_on(load_robots(&target, Dialect::Rfc9309, DEFAULT_MAX_BYTES, network))?;
        let url = if let Target::Site(url) = &target { Some(url) } else { None };
        let mut policy = RobotsPolicy::new(file, name.to_owned(), url, self.policy_since)?;
        policy.caveat = caveat;
        Ok(policy)
    }
}

pub(crate) fn run(args: Args, output: &mut Output) -> Result<Answer, Error> {
    let (inputs, registry) = (args.inputs()?, args.config.load(None)?.registry);
    let settings = LogSettings {
        ranges: args.ranges.as_ref().map(|folder| Ranges::read(folder, &registry)).transpose()?,
        policy: args.robots.as_ref().map(|name| args.policy(name)).transpose()?,
        registry,
        since: args.since,
        until: args.until,
        utc_offset: args.utc_offset,
        hosts: args.hosts,
        by_host: args.by_host,
        real_ip: args.real_ip,
        trusted_proxies: args.trusted_proxies,
        captures: args.captures,
        log_format: args.log_format,
        json_fields: args.json_fields,
        verify_dns: args.verify_dns,
        top: args.top.get(),
    };
    let report = block_on(gatepost_logs::read(&inputs, &settings, args.network.into()))?;
    // The text report contains the warnings, so they are repeated only if it is incomplete and redirected.
    if args.format != LogReportFormat::Text
        || !report.is_complete() && !std::io::stdout().is_terminal()
    {
        report.warnings.iter().for_each(output::report_warning);
    }
    match args.format {
        LogReportFormat::Text => report_document(&report).write_text(output),
        LogReportFormat::Json => output.json(&report),
        LogReportFormat::Csv => write_csv(&report, args.table.unwrap_or_default(), output),
        LogReportFormat::Html => report_document(&report).write_html(output),
    }?;
    Ok(if report.is_complete() { Answer::Yes } else { Answer::Incomplete })
}

fn parse_offset(text: &str) -> Result<Offset, &'static str> {
    let parsed =
        ["%:z", "%z"].iter().find_map(|form| jiff::fmt::strtime::parse(form, text).ok()?.offset());
    parsed.ok_or("expected an offset from UTC, like +02:00 or -05:00")
}
