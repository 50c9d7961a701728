//! `gatepost fetch` gets one page, if the site allows it.

use gatepost_agent::json::PageJson;
use gatepost_agent::{FetchOptions, Form, Prefer};

use super::agent::AgentFlags;
use super::part::{Format, PartFlags};
use super::{Answer, block_on};
use crate::error::Error;
use crate::output::{self, Output};

#[derive(clap::Args)]
#[command(
    override_usage = "gatepost fetch [OPTIONS] <URL>",
    after_help = "The page goes to standard output, and what is known of it to standard error. If the site says no, the exit status is 1.\n\nExamples:\n  gatepost fetch example.com/docs/start --agent MyBot --purpose ai-use\n  gatepost fetch example.com/docs/api --section Errors --max-tokens 2000\n  gatepost fetch example.com/docs/api --query 'How do I page through results?'"
)]
pub(crate) struct Args {
    /// The page's URL; https:// is assumed if it has no scheme
    url: Option<String>,
    /// Which version of the page to try first
    #[arg(long, value_enum, ignore_case = true)]
    prefer: Option<Preferred>,
    /// Print HTML as the site sent it, or the bytes of a PDF or another file, without converting it
    #[arg(long, conflicts_with_all = ["outline", "section", "query"])]
    raw: bool,
    #[command(flatten)]
    part: PartFlags,
    #[command(flatten)]
    agent: AgentFlags,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Preferred {
    /// The Markdown that the site publishes
    Markdown,
    /// The site's own JSON description of the page, in the Semantic Object Model
    Som,
    /// The HTML page, from which gatepost extracts the content
    Html,
}

impl Args {
    fn options(&self) -> FetchOptions {
        let mut options = self.part.options();
        options.purpose = self.agent.purpose;
        options.prefer = self.prefer.map(|preferred| match preferred {
            Preferred::Markdown => Prefer::Markdown,
            Preferred::Som => Prefer::Som,
            Preferred::Html => Prefer::Html,
        });
        if self.raw {
            options.form = Form::Raw;
        }
        options
    }
}

pub(crate) fn run(mut args: Args, output: &mut Output) -> Result<Answer, Error> {
    let url = args.part.operand(args.url.take(), "URL")?;
    let (options, selection) = (args.options(), args.part.selection()?);
    if args.part.format == Format::Som && args.raw {
        return Err(Error::usage("--raw gives HTML and --format som gives a SOM; choose one"));
    }
    let client = args.agent.client(Some(&url))?;
    match block_on(client.fetch_with(&url, &options)) {
        Err(Error::Agent(gatepost_agent::Error::Refused(refusal)))
            if args.part.format == Format::Json =>
        {
            output.json(&PageJson::refused(&url, &refusal))?;
            output::report_refusal(&refusal);
            Ok(Answer::No)
        }
        outcome => args.part.write(&outcome?, &selection, output),
    }
}
