//! `gatepost fetch`

use std::num::NonZeroUsize;

use gatepost_agent::{FetchOptions, Form, Prefer, Selection};

use super::agent::AgentFlags;
use super::{Answer, block_on};
use crate::error::Error;
use crate::flags::count;
use crate::output::{self, Output};
use crate::render::page;

#[derive(clap::Args)]
#[command(
    after_help = "The page goes to standard output, and what is known of it to standard error. If the site says no, the exit status is 1.\n\nExamples:\n  gatepost fetch example.com/docs/start --agent MyBot --purpose ai-use\n  gatepost fetch example.com/docs/api --section Errors --max-tokens 2000"
)]
pub(crate) struct Args {
    /// A bare domain means https://
    url: String,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// The form to try first
    #[arg(long, value_enum, ignore_case = true)]
    prefer: Option<Preferred>,
    /// Keep navigation, sidebars and footer
    #[arg(long)]
    full_page: bool,
    /// Give HTML as it came
    #[arg(long, conflicts_with_all = ["outline", "section"])]
    raw: bool,
    /// Only the headings, each with the tokens of its section
    #[arg(long)]
    outline: bool,
    /// Only the section under this heading: its title, its anchor, or some of its words
    #[arg(long, value_name = "HEADING")]
    section: Option<String>,
    /// Cut between blocks after at most this many tokens
    #[arg(long, value_name = "N", value_parser = count::<NonZeroUsize>(1_000_000_000), allow_negative_numbers = true)]
    max_tokens: Option<NonZeroUsize>,
    /// Skip this many characters, to go on after a cut
    #[arg(long, value_name = "N", default_value_t = 0)]
    start_index: usize,
    #[command(flatten)]
    agent: AgentFlags,
}

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
enum Format {
    /// Markdown
    #[default]
    #[value(alias = "markdown")]
    Text,
    /// The same, with all that is known of it
    Json,
    /// A Semantic Object Model that we compile from the HTML
    Som,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Preferred {
    /// The publisher's own
    Markdown,
    /// The site's Semantic Object Model
    Som,
    /// Our own extraction
    Html,
}

impl Args {
    fn options(&self) -> FetchOptions {
        let mut options = FetchOptions::default();
        (options.purpose, options.full_page) = (self.agent.purpose, self.full_page);
        options.prefer = self.prefer.map(|preferred| match preferred {
            Preferred::Markdown => Prefer::Markdown,
            Preferred::Som => Prefer::Som,
            Preferred::Html => Prefer::Html,
        });
        options.form = match self.format {
            Format::Som => Form::Som,
            _ if self.raw => Form::Raw,
            _ => Form::Markdown,
        };
        options
    }

    fn selection(&self) -> Selection {
        let mut selection = Selection::default();
        (selection.section, selection.outline) = (self.section.clone(), self.outline);
        (selection.start_index, selection.max_tokens) =
            (self.start_index, self.max_tokens.map(usize::from));
        selection
    }
}

pub(crate) fn run(args: Args, output: &mut Output) -> Result<Answer, Error> {
    let (options, selection) = (args.options(), args.selection());
    if args.format == Format::Som && (args.raw || !selection.is_whole()) {
        return Err(Error::Usage(
            "a SOM is one JSON document, so it cannot be raw, outlined or cut".to_owned(),
        ));
    }
    let client = args.agent.client()?;
    std::thread::spawn(gatepost_page::load_tokeniser);
    let fetched = match block_on(client.fetch_with(&args.url, &options)) {
        Err(Error::Agent(gatepost_agent::Error::Refused(refusal)))
            if args.format == Format::Json =>
        {
            output.json(&page::refusal_json(&args.url, &refusal))?;
            output::report_refusal(&refusal);
            return Ok(Answer::No);
        }
        outcome => outcome?,
    };
    let excerpt = fetched.excerpt(&selection)?;
    match args.format {
        Format::Json => output.json(&page::json(&fetched, &excerpt))?,
        Format::Text | Format::Som => page::write(&fetched, &excerpt, output)?,
    }
    Ok(Answer::Yes)
}
