//! `gatepost generate` writes robots.txt, llms.txt and Markdown twins for a site.

use std::io::Write;
use std::path::PathBuf;

use gatepost_audit::Target;
use gatepost_evidence::web_address;
use gatepost_publish::{GenerateOptions, generate, generate_for_live_site};
use url::Url;

use super::{Answer, block_on};
use crate::config::ConfigFlags;
use crate::error::Error;
use crate::flags::{Format, NetworkFlags};
use crate::output::{self, Output};
use crate::render;

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  gatepost generate dist --base-url https://example.com\n  gatepost generate dist --base-url https://example.com --check\n  gatepost generate https://example.com > llms.txt"
)]
pub(crate) struct Args {
    /// The folder of a built site, or the URL of a live site to print an llms.txt for
    target: String,
    /// The URL at which the folder will be published
    #[arg(long, value_name = "URL", value_parser = web_address)]
    base_url: Option<Url>,
    /// Write the files into this folder instead, to be published together with the site
    #[arg(short, long, value_name = "FOLDER")]
    out: Option<PathBuf>,
    /// Write nothing, and exit with status 1 if any file would change
    #[arg(long)]
    check: bool,
    /// Also replace files that gatepost did not write, or that you have edited
    #[arg(long)]
    force: bool,
    /// Write no Markdown copies of the pages ("twins"), and link to the HTML pages instead
    #[arg(long)]
    no_twins: bool,
    /// Add links to each page's HTML that point to its Markdown copy and to llms.txt
    #[arg(long, conflicts_with = "out")]
    inject: bool,
    /// Format of the report on what was written
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    config: ConfigFlags,
    #[command(flatten)]
    network: NetworkFlags,
}

pub(crate) fn run(args: Args, output: &mut Output) -> Result<Answer, Error> {
    let usage = Error::usage;
    let folder = match Target::parse(&args.target)? {
        Target::Folder(folder) => folder,
        Target::File(..) => {
            return Err(usage("that is a file; name the folder that your site was built into"));
        }
        Target::Site(_)
            if args.check || args.inject || args.out.is_some() || args.format == Format::Json =>
        {
            return Err(usage(
                "for a live site llms.txt is printed, so --check, --inject, --out and --format do not apply",
            ));
        }
        Target::Site(url) => {
            let config = args.config.load(None)?;
            let network = args.network.into();
            let report =
                block_on(generate_for_live_site(&url, &config.policy, &config.registry, network))?;
            report.notes.iter().for_each(output::report_warning);
            write!(output, "{}", report.llms_txt)?;
            return Ok(Answer::Yes);
        }
    };
    let config = args.config.load(Some(&folder))?;
    let base = args.base_url.or(config.check.base_url);
    let base = base.ok_or(usage("--base-url must say where the folder will be published"))?;
    let report = generate(&GenerateOptions {
        folder: &folder,
        out: args.out.as_deref(),
        base: &base,
        policy: &config.policy,
        registry: &config.registry,
        write_twins: !args.no_twins,
        inject: args.inject,
        force: args.force,
        dry_run: args.check,
    })?;
    match args.format {
        Format::Json => output.json(&report)?,
        Format::Text => render::generated::write(&report, args.check, output)?,
    }
    Ok((!args.check || report.is_up_to_date()).into())
}
