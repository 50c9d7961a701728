//! `gatepost search` answers a question from a site or from a crawl's file.

use std::io::Write;
use std::num::NonZeroUsize;
use std::path::Path;

use gatepost_agent::json::SearchJson;
use gatepost_agent::{CrawlFile, SearchOptions};
use gatepost_text::printable_lines;

use super::agent::AgentFlags;
use super::{Answer, block_on};
use crate::error::Error;
use crate::flags::{Format, count};
use crate::output::{self, Output};

#[derive(clap::Args)]
#[command(
    after_help = "The passages go to standard output, and what was searched to standard error. If none matches, or the site says no, the exit status is 1. Words are matched and meanings are not, so give a second phrasing in the site's own terms. Put -- before a question that starts with a hyphen.\n\nExamples:\n  gatepost search example.com/docs 'How do I rotate an API key?'\n  gatepost search docs.db 'rows stay after DELETE' 'reclaim disk space' --max-tokens 1000"
)]
pub(crate) struct Args {
    /// A domain, a URL under whose path to search, or a file that `gatepost crawl` made
    #[arg(value_name = "SITE|DB")]
    site: String,
    /// The question, in quotes; more than one are phrasings of the same question
    #[arg(required = true)]
    question: Vec<String>,
    /// The most tokens to print, with each passage's URL and headings [default: 2000]
    #[arg(long, value_name = "N", value_parser = count::<NonZeroUsize>(1_000_000), allow_negative_numbers = true)]
    max_tokens: Option<NonZeroUsize>,
    /// The most pages to fetch from a site [default: 10]
    #[arg(long, value_name = "N", value_parser = count::<NonZeroUsize>(1000), allow_negative_numbers = true)]
    max_pages: Option<NonZeroUsize>,
    /// Format of the output
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    agent: AgentFlags,
}

pub(crate) fn run(args: Args, output: &mut Output) -> Result<Answer, Error> {
    let mut options = SearchOptions::default();
    options.max_tokens = args.max_tokens.map_or(options.max_tokens, usize::from);
    options.max_pages = args.max_pages.map_or(options.max_pages, usize::from);
    options.purpose = args.agent.purpose;
    let results = if names_a_file(&args.site) {
        CrawlFile::open(&args.site)?.search(&args.question, &options)?
    } else {
        block_on(args.agent.client(Some(&args.site))?.search(&args.site, &args.question, &options))?
    };
    let is_found = !results.passages.is_empty();
    match args.format {
        Format::Json => output.json(&SearchJson::from(results))?,
        Format::Text => {
            output.write_all(printable_lines(&results.text()).as_bytes())?;
            output.flush()?;
            results.summary().iter().for_each(|line| output::report_note(line));
        }
    }
    Ok(is_found.into())
}

/// A mistyped `docs.db` must not be looked up in DNS.
fn names_a_file(operand: &str) -> bool {
    let is_named_so = [".db", ".sqlite", ".sqlite3"].iter().any(|end| operand.ends_with(end));
    !operand.contains("://")
        && (is_named_so || operand.starts_with(['.', '/']) || Path::new(operand).is_file())
}
