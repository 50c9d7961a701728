//! `gatepost llms`: parses an llms.txt, or joins the pages that it lists.

use gatepost_audit::{Target, load_llms};

use super::{Answer, load};
use crate::error::Error;
use crate::flags::{Format, NetworkFlags};
use crate::output::Output;
use crate::render;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Show a file's title, summary, sections and links, and where it departs from the format
    #[command(after_help = "Example:\n  gatepost llms parse dist/llms.txt --format json")]
    Parse {
        /// The llms.txt: a file, a URL, or - for standard input
        file: String,
        /// Format of the output
        #[arg(long, value_enum, default_value_t)]
        format: Format,
        #[command(flatten)]
        network: Box<NetworkFlags>,
    },
    /// Fetch the pages that an llms.txt lists, and join them into one context for a model
    Context(Box<super::context::Args>),
}

pub(crate) fn run(command: Command, output: &mut Output) -> Result<Answer, Error> {
    let (file, format, network) = match command {
        Command::Parse { file, format, network } => (file, format, *network),
        Command::Context(args) => return super::context::run(*args, output),
    };
    let document = load(&file, load_llms(&Target::parse(&file)?, network.into()))?;
    match format {
        Format::Json => output.json(&document)?,
        Format::Text => render::llms::write(&document, output)?,
    }
    Ok(Answer::Yes)
}
