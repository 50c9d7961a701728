//! `gatepost convert` turns a saved HTML page or a PDF into Markdown or a SOM.

use std::path::PathBuf;

use gatepost_agent::{Page, Url};
use gatepost_evidence::web_address;
use gatepost_files::Input;
use gatepost_page::MAX_HTML_BYTES;
use gatepost_pdf::MAX_PDF_BYTES;

use super::Answer;
use super::part::PartFlags;
use crate::error::Error;
use crate::output::Output;

#[derive(clap::Args)]
#[command(
    override_usage = "gatepost convert [OPTIONS] <FILE>",
    after_help = "The Markdown goes to standard output, and notes on what was left out to standard error. Nothing is requested.\n\nExamples:\n  gatepost convert page.html --url https://example.com/docs/page\n  gatepost convert page.html --outline 2"
)]
pub(crate) struct Args {
    /// A saved HTML page or a PDF, or - for standard input
    file: Option<PathBuf>,
    /// The page's address, against which its relative links are resolved
    #[arg(long, value_name = "URL", value_parser = web_address)]
    url: Option<Url>,
    #[command(flatten)]
    part: PartFlags,
}

pub(crate) fn run(mut args: Args, output: &mut Output) -> Result<Answer, Error> {
    let input = Input::named(args.part.operand(args.file, "FILE")?);
    let selection = args.part.selection()?;
    let page = Page::from_html(
        &input.read(MAX_HTML_BYTES.max(MAX_PDF_BYTES))?,
        args.url.as_ref(),
        &args.part.options(),
    )?;
    args.part.write(&page, &selection, output)
}
