//! `gatepost llms context`

use std::io::Write;
use std::num::NonZeroUsize;

use gatepost_agent::{Context, ContextFormat, ContextOptions, LlmsTxt};
use gatepost_audit::{Target, load_llms};
use gatepost_evidence::web_address;
use gatepost_text::{count, join_some, printable_lines};
use url::Url;

use super::agent::AgentFlags;
use super::{Answer, block_on, load};
use crate::error::Error;
use crate::flags;
use crate::output::{self, Output};

#[derive(clap::Args)]
#[command(
    after_help = "A link that is dead or refused is reported and left out. If every one is, the exit status is 1.\n\nExample:\n  gatepost llms context example.com/llms.txt --optional true --max-tokens 100000 > context.xml"
)]
pub(crate) struct Args {
    /// A file, a URL, or - for standard input
    file: String,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Include the links under the heading Optional
    #[arg(long, value_name = "BOOL", num_args = 0..=1, default_value = "false", default_missing_value = "true", value_parser = clap::builder::BoolishValueParser::new(), hide_possible_values = true, action = clap::ArgAction::Set)]
    optional: bool,
    /// Leave whole pages out until the output has at most this many tokens, the Optional ones first
    #[arg(long, value_name = "N", value_parser = flags::count::<NonZeroUsize>(1_000_000_000), allow_negative_numbers = true)]
    max_tokens: Option<NonZeroUsize>,
    /// The URL at which a local file is published, to resolve its relative links
    #[arg(long, value_name = "URL", value_parser = web_address)]
    base_url: Option<Url>,
    /// How many pages to fetch at once; at most 4 go to one site [default: 8]
    #[arg(long, value_name = "N", alias = "n-workers", value_parser = flags::count::<NonZeroUsize>(255), allow_negative_numbers = true)]
    concurrency: Option<NonZeroUsize>,
    #[command(flatten)]
    agent: AgentFlags,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    Xml,
    #[value(alias = "md")]
    Markdown,
}

pub(crate) fn run(args: Args, output: &mut Output) -> Result<Answer, Error> {
    let mut options = ContextOptions::default();
    (options.optional, options.purpose) = (args.optional, args.agent.purpose);
    (options.base_url, options.max_tokens) = (args.base_url, args.max_tokens.map(usize::from));
    options.concurrency = args.concurrency.map_or(options.concurrency, usize::from);
    options.format = match args.format {
        Format::Xml => ContextFormat::Xml,
        Format::Markdown => ContextFormat::Markdown,
    };
    let target = Target::parse(&args.file)?;
    let site = if let Target::Site(url) = &target { Some(url) } else { options.base_url.as_ref() };
    let client = args.agent.client(site.map(Url::as_str))?;
    let on_disk = match target {
        Target::Site(_) => None,
        _ => Some(load(&args.file, load_llms(&target, gatepost_net::Settings::default()))?),
    };
    let context = block_on(async {
        let file = match on_disk {
            Some(file) => file,
            None => {
                let served = client.llms_txt(&args.file).await?;
                let served = served.ok_or_else(|| {
                    Error::Usage(format!(
                        "{} has no llms.txt; `gatepost check` tells more",
                        args.file
                    ))
                })?;
                options.base_url = Some(served.url);
                LlmsTxt::parse(served.text)
            }
        };
        Ok::<_, Error>(client.context(&file, &options).await?)
    })?;
    output.write_all(printable_lines(&context.text).as_bytes())?;
    output.flush()?;
    report(&context);
    Ok((context.documents > 0 || context.failed.is_empty()).into())
}

fn report(Context { documents, failed, over_budget, .. }: &Context) {
    for (link, error) in failed.iter().filter_map(|link| Some((link, link.error.as_ref()?))) {
        let is_relative = matches!(error, gatepost_agent::Error::Invalid(_))
            && Url::parse(&link.url) == Err(url::ParseError::RelativeUrlWithoutBase);
        let message = if is_relative { format!("{error} (--base-url)") } else { error.with_flag() };
        output::report_warning(&format!("line {} is left out: {message}", link.line));
    }
    if !over_budget.is_empty() {
        let urls = Vec::from_iter(over_budget.iter().map(|link| &link.url));
        output::report_warning(&format!(
            "no room for {}: {}",
            count(urls.len(), "page"),
            join_some(&urls, 10)
        ));
    }
    output::report_note(&format!("{} in the context", count(*documents, "page")));
}
