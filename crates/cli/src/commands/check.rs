//! `gatepost check` audits a site, a build folder or a single file.

use std::io::Write;
use std::num::NonZeroU8;

use gatepost_audit::{CheckSettings, Deny, ReportFormat, Rule, Target};
use gatepost_evidence::{FileKind, web_address};
use strum::VariantNames;
use url::Url;

use super::{Answer, block_on};
use crate::config::ConfigFlags;
use crate::error::Error;
use crate::flags::{NetworkFlags, one_of};
use crate::output::{self, Output};
use crate::render;

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  gatepost check example.com\n  gatepost check dist --base-url https://example.com --deny warnings"
)]
pub(crate) struct Args {
    /// A domain, a URL, a folder, a file, or - for standard input; several are checked in turn
    #[arg(value_name = "TARGET", required = true)]
    targets: Vec<String>,
    /// Format of the report [default: text]
    #[arg(long, value_parser = one_of::<ReportFormat>(ReportFormat::VARIANTS.iter().copied()))]
    format: Option<ReportFormat>,
    /// Skip this rule; repeat the flag, or separate rules by commas
    #[arg(long, value_name = "RULE", value_delimiter = ',', value_parser = Rule::named)]
    ignore: Vec<&'static Rule>,
    /// The lowest severity that makes the exit status 1 [default: errors]
    #[arg(long, value_name = "LEVEL", value_parser = one_of::<Deny>(Deny::VARIANTS.iter().copied()))]
    deny: Option<Deny>,
    /// The URL at which the folder or file will be published
    #[arg(long, value_name = "URL", value_parser = web_address)]
    base_url: Option<Url>,
    /// Request the links of a folder or file that lead outside it
    #[arg(long, overrides_with = "no_external")]
    external: bool,
    /// Request nothing from other hosts when checking a live site
    #[arg(long)]
    no_external: bool,
    /// Read a single file as this kind, if neither its name nor its content shows which it is
    #[arg(long = "as", value_name = "KIND", value_parser = one_of::<FileKind>(["robots", "llms"]))]
    kind: Option<FileKind>,
    /// How many links llms-too-long permits outside the Optional section [default: 200]
    #[arg(long, value_name = "N")]
    max_links: Option<usize>,
    /// How many characters llms-too-long permits outside the Optional section [default: 50000]
    #[arg(long, value_name = "N")]
    max_chars: Option<usize>,
    /// How many requests may be in flight at once, from 1 to 255 [default: 8]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..), allow_negative_numbers = true)]
    concurrency: Option<u8>,
    /// Show every repeat of a finding and every known crawler, and log each request and pause on standard error
    #[arg(short, long, action = clap::ArgAction::Count)]
    verbose: u8,
    #[command(flatten)]
    config: ConfigFlags,
    #[command(flatten)]
    network: NetworkFlags,
}

impl Args {
    /// Applies the flags to the settings of `gatepost.toml`. A flag wins, but ignored rules add up.
    fn applied_to(&self, file: CheckSettings) -> CheckSettings {
        let external = (self.external || self.no_external).then_some(self.external);
        CheckSettings {
            format: self.format.unwrap_or(file.format),
            ignore: [file.ignore, self.ignore.clone()].concat(),
            deny: self.deny.unwrap_or(file.deny),
            base_url: self.base_url.clone().or(file.base_url),
            external: external.or(file.external),
            max_links: self.max_links.unwrap_or(file.max_links),
            max_chars: self.max_chars.unwrap_or(file.max_chars),
            concurrency: self.concurrency.and_then(NonZeroU8::new).unwrap_or(file.concurrency),
            ..file
        }
    }
}

pub(crate) fn run(args: &Args, output: &mut Output) -> Result<Answer, Error> {
    if let [target] = &args.targets[..] {
        return check(target, args, output);
    }
    let mut worst = Answer::Yes;
    for target in &args.targets {
        worst = worst.max(match check(target, args, output) {
            Err(error @ (Error::Target(_) | Error::Check(_))) => {
                output::report_error(&error);
                Answer::Incomplete
            }
            answer => answer?,
        });
        writeln!(output)?;
        output.flush()?;
    }
    Ok(worst)
}

fn check(target: &str, args: &Args, output: &mut Output) -> Result<Answer, Error> {
    let target = match Target::parse(target)? {
        Target::File(input, _) => Target::File(input, args.kind),
        other => other,
    };
    if args.base_url.is_some() && matches!(target, Target::Site(_)) {
        let warning =
            "--base-url is for a folder or file; a live site's links are requested as written";
        output::report_warning(&warning);
    }
    let folder = if let Target::Folder(folder) = &target { Some(&**folder) } else { None };
    let config = args.config.load(folder)?;
    let settings = args.applied_to(config.check);
    let is_one_document = matches!(settings.format, ReportFormat::Json | ReportFormat::Sarif);
    if args.targets.len() > 1 && is_one_document {
        return Err(Error::usage("JSON and SARIF describe one target; check each by itself"));
    }
    let network = args.network.clone().into();
    let report = block_on(gatepost_audit::check(&target, &settings, &config.registry, network))?;
    match settings.format {
        ReportFormat::Json => output.json(&report)?,
        ReportFormat::Sarif => output.json(&render::sarif::log(&report))?,
        ReportFormat::Github => {
            for finding in &report.findings {
                writeln!(output, "{}", render::github::annotation(finding))?;
            }
        }
        ReportFormat::Text => {
            render::findings::write(&report.findings, args.verbose > 0, output)?;
            render::summary::write(&report, args.verbose > 0, output)?;
        }
    }
    Ok(report.passes(settings.deny).into())
}
