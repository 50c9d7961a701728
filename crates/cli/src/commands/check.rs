//! `gatepost check` audits a site, a build folder or a single file.

use std::io::Write;
use std::num::NonZeroU8;
use std::path::PathBuf;

use gatepost_audit::{CheckSettings, Deny, Fixes, ReportFormat, Rule, Target, UrlPattern};
use gatepost_evidence::{FileKind, web_address};
use gatepost_files::Input;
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
    after_help = "Examples:\n  gatepost check example.com\n  gatepost check dist --base-url https://example.com --deny warnings\n  gatepost check dist --base-url https://example.com --fix --diff"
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
    /// Neither request nor report the URLs that match this pattern, such as /drafts/ or example.com/*.pdf; repeatable
    #[arg(long, value_name = "PATTERN")]
    ignore_url: Vec<UrlPattern>,
    /// Report only the findings that this file does not have
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Write all of today's findings to the baseline file
    #[arg(long)]
    update_baseline: bool,
    /// Fix links and misspelt keys in the local files, where the fix is certain
    #[arg(long)]
    fix: bool,
    /// With --fix, print the changes and write nothing
    #[arg(long, requires = "fix", conflicts_with = "update_baseline")]
    diff: bool,
    /// With --fix, also make the fixes that could change what a crawler may do
    #[arg(long, requires = "fix")]
    unsafe_fixes: bool,
    /// The lowest severity that makes the exit status 1 [default: errors]
    #[arg(long, value_name = "LEVEL", value_parser = one_of::<Deny>(Deny::VARIANTS.iter().copied()))]
    deny: Option<Deny>,
    /// The URL at which the folder or file will be published; for a live preview, the production site that its links name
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
    /// How many pages of a live site to compare with their Markdown copies; larger sites are sampled [default: 500]
    #[arg(long, value_name = "N")]
    max_pages: Option<usize>,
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
    fn applied_to(&self, file: CheckSettings, target: &Target) -> CheckSettings {
        // The file's `base-url` is for its own folder, and would make a preview of any live site.
        let stated_base = file.base_url.filter(|_| !matches!(target, Target::Site(_)));
        let external = (self.external || self.no_external).then_some(self.external);
        CheckSettings {
            format: self.format.unwrap_or(file.format),
            ignore: [file.ignore, self.ignore.clone()].concat(),
            deny: self.deny.unwrap_or(file.deny),
            base_url: self.base_url.clone().or(stated_base),
            ignore_url: [file.ignore_url, self.ignore_url.clone()].concat(),
            baseline: self.baseline.clone().or(file.baseline),
            updates_baseline: self.update_baseline,
            max_pages: self.max_pages.unwrap_or(file.max_pages),
            external: external.or(file.external),
            max_links: self.max_links.unwrap_or(file.max_links),
            max_chars: self.max_chars.unwrap_or(file.max_chars),
            concurrency: self.concurrency.and_then(NonZeroU8::new).unwrap_or(file.concurrency),
            ..file
        }
    }

    fn refuse_misuse(&self, settings: &CheckSettings, target: &Target) -> Result<(), Error> {
        let is_one_document = matches!(
            settings.format,
            ReportFormat::Json | ReportFormat::Sarif | ReportFormat::Html
        );
        let is_local = matches!(target, Target::Folder(_) | Target::File(Input::File(_), _));
        let problems = [
            (
                self.targets.len() > 1 && is_one_document,
                "JSON, SARIF and HTML describe one target; check each by itself",
            ),
            (
                self.targets.len() > 1 && self.update_baseline,
                "--update-baseline takes one target; give each a baseline of its own",
            ),
            (
                self.update_baseline && settings.baseline.is_none(),
                "--update-baseline needs the file to write; name it with --baseline",
            ),
            (self.fix && !is_local, "--fix changes files on disk; name a folder or a file"),
        ];
        problems
            .into_iter()
            .find(|(applies, _)| *applies)
            .map_or(Ok(()), |(_, problem)| Err(Error::usage(problem)))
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
    let folder = if let Target::Folder(folder) = &target { Some(&**folder) } else { None };
    let config = args.config.load(folder)?;
    let settings =
        CheckSettings { policy: config.policy, ..args.applied_to(config.check, &target) };
    args.refuse_misuse(&settings, &target)?;
    let run_check = |settings: &CheckSettings| {
        block_on(gatepost_audit::check(
            &target,
            settings,
            &config.registry,
            args.network.clone().into(),
        ))
    };
    if args.fix {
        // A finding is mended even if the baseline has it.
        let all = run_check(&CheckSettings { baseline: None, ..settings.clone() })?;
        let fixes = Fixes::plan(&all.findings, args.unsafe_fixes)?;
        if args.diff {
            render::fixes::write_diff(&fixes, output)?;
            render::fixes::report(&fixes, "to mend");
            return Ok(fixes.files.is_empty().into());
        }
        fixes.apply()?;
        render::fixes::report(&fixes, "mended");
    }
    let report = run_check(&settings)?;
    match settings.format {
        ReportFormat::Json => output.json(&report)?,
        ReportFormat::Sarif => output.json(&render::sarif::log(&report))?,
        ReportFormat::Html => render::check_document::of(&report).write_html(output)?,
        ReportFormat::Markdown => render::check_document::of(&report).write_markdown(output)?,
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
