//! `gatepost crawl` reads a site into a file, and writes its pages out.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use gatepost_agent::json::{ChunkJson, CrawlJson, CrawledPageJson};
use gatepost_agent::{CrawlFile, CrawlOptions, CrawlSummary};

use super::agent::AgentFlags;
use super::{Answer, block_on_cores};
use crate::error::Error;
use crate::flags::count;
use crate::output::{self, Output};
use crate::{render, signals};

/// A smaller chunk has no room for fences or a table's header beside its text.
const MIN_CHUNK_TOKENS: u64 = 16;

#[derive(clap::Args)]
#[command(
    after_help = "Give the same command again to resume after a kill, or to refresh the file. `gatepost search FILE` then answers from it. If no page can be read, the exit status is 1 for a refusal, and else 2.\n\nExamples:\n  gatepost crawl example.com/docs --db docs.db --agent MyBot\n  gatepost crawl example.com/docs --db docs.db --exclude /docs/v1/ --out docs\n  gatepost crawl --db docs.db --offline --format jsonl --chunk-tokens 500 > chunks.jsonl"
)]
pub(crate) struct Args {
    /// Where to start; every page under its path is read
    #[arg(required_unless_present = "offline")]
    url: Option<String>,
    /// The SQLite file that holds the crawl
    #[arg(long, value_name = "FILE")]
    db: PathBuf,
    /// Read only URLs that match this pattern, written as in robots.txt, like /docs/api/ or '*.pdf$'; repeatable
    #[arg(long, value_name = "PATTERN", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    include: Vec<String>,
    /// Do not read URLs that match this pattern; repeatable
    #[arg(long, value_name = "PATTERN", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    exclude: Vec<String>,
    /// Stop after this many pages [default: 100000]
    #[arg(long, value_name = "N", value_parser = count::<NonZeroUsize>(100_000_000), allow_negative_numbers = true)]
    max_pages: Option<NonZeroUsize>,
    /// Follow links that look endless, such as a calendar's, until --max-pages
    #[arg(long)]
    allow_endless: bool,
    /// Make no request, and only write out the pages that the file holds
    #[arg(long, conflicts_with_all = ["include", "exclude", "max_pages", "allow_endless", "purpose"])]
    offline: bool,
    /// Format of the output
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// With --format jsonl, print chunks of at most this many tokens instead of whole pages
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(MIN_CHUNK_TOKENS..=1_000_000), allow_negative_numbers = true)]
    chunk_tokens: Option<u64>,
    /// Also write each page to this folder, as a Markdown file
    #[arg(long, value_name = "FOLDER")]
    out: Option<PathBuf>,
    #[command(flatten)]
    agent: AgentFlags,
}

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
enum Format {
    /// A summary
    #[default]
    Text,
    /// The summary as a JSON object
    Json,
    /// A JSON object on a line for each page, once the crawl has ended; the summary goes to standard error
    Jsonl,
}

pub(crate) fn run(args: Args, output: &mut Output) -> Result<Answer, Error> {
    if args.chunk_tokens.is_some() && args.format != Format::Jsonl {
        return Err(Error::usage("--chunk-tokens applies to what --format jsonl prints; add that"));
    }
    if args.offline && args.format != Format::Jsonl && args.out.is_none() {
        return Err(Error::usage("--offline has nothing to do; add --format jsonl or --out"));
    }
    let mut options = CrawlOptions::default();
    (options.include, options.exclude) = (args.include, args.exclude);
    (options.purpose, options.allow_endless) = (args.agent.purpose, args.allow_endless);
    options.max_pages = args.max_pages.map_or(options.max_pages, usize::from);
    let url = args.url.filter(|_| !args.offline);
    let summary = url.map(|url| crawl(&url, &args.db, args.agent, &options)).transpose()?;
    let file = CrawlFile::open(&args.db)?;
    if !file.is_finished()? {
        output::report_warning(
            &"the crawl is not finished; run it again without --offline to resume it",
        );
    }
    match (&summary, args.format) {
        (Some(summary), Format::Text) => render::crawl::write(summary, output)?,
        (Some(summary), Format::Json) => output.json(&CrawlJson::new(summary))?,
        (_, Format::Jsonl) => summary.iter().for_each(render::crawl::report),
        (None, _) => {}
    }
    if let Some(folder) = &args.out {
        render::crawl::report_folder(folder, &file.write_folder(folder)?);
    }
    for page in file.pages().take_while(|_| args.format == Format::Jsonl) {
        match args.chunk_tokens {
            Some(tokens) => ChunkJson::all_of(&page?, tokens as usize)
                .iter()
                .try_for_each(|it| output.json_line(it))?,
            None => output.json_line(&CrawledPageJson::new(&page?))?,
        }
    }
    std::io::Write::flush(output)?;
    summary.and_then(|it| it.failure).map_or(Ok(Answer::Yes), |error| Err(error.into()))
}

fn crawl(
    url: &str,
    file: &Path,
    agent: AgentFlags,
    options: &CrawlOptions,
) -> Result<CrawlSummary, Error> {
    let client = agent.client(Some(url))?;
    let outcome = block_on_cores(async {
        signals::survive_file_size_limit();
        tokio::select! {
            outcome = client.crawl(url, file, options) => outcome.map_err(Error::from),
            never = render::crawl::follow(&options.progress) => match never {},
            () = signals::asked_to_stop() => Err(Error::usage("the crawl was interrupted")),
        }
    });
    if outcome.is_err() && options.progress.queued() > 0 {
        output::report_note("what was read is stored; give the same command again to resume");
    }
    outcome
}
