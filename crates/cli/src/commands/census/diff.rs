//! `gatepost census diff`

use std::path::PathBuf;

use gatepost_census::{Census, diff};

use crate::commands::Answer;
use crate::error::Error;
use crate::output::Output;
use crate::render::census::changes;

#[derive(clap::Args)]
#[command(
    override_usage = "gatepost census diff [OPTIONS] <A> <B>",
    after_help = "Only a change from absent to present counts as a gain, and only the reverse as a loss.\n\nExample:\n  gatepost census diff june.db december.db"
)]
pub(crate) struct Args {
    /// The earlier census file, and then the later one
    #[arg(value_name = "A B")]
    files: Vec<PathBuf>,
    /// Census file, as an alternative to A and B; give it twice, the earlier first
    #[arg(long, value_name = "FILE")]
    db: Vec<PathBuf>,
    /// Format of the output
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
    /// One line for each file whose state differs
    Jsonl,
}

pub(super) fn run(args: &Args, output: &mut Output) -> Result<Answer, Error> {
    let [a, b] = Vec::from_iter(args.db.iter().chain(&args.files))[..] else {
        return Err(Error::Usage("name two census files, the earlier first".to_owned()));
    };
    let diff =
        diff::<Error>(&Census::open(a)?, &Census::open(b)?, |difference| match args.format {
            Format::Jsonl => Ok(output.json_line(difference)?),
            Format::Text | Format::Json => Ok(()),
        })?;
    match args.format {
        Format::Text => changes::of_diff(&diff).write_text(output)?,
        Format::Json => output.json(&diff)?,
        Format::Jsonl => diff.caveats.iter().for_each(|caveat| tracing::warn!("{caveat}")),
    }
    Ok(Answer::Yes)
}
