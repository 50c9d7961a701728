//! `gatepost classify`: judges whether saved responses are real robots.txt or llms.txt files.

use std::io::Write;
use std::path::PathBuf;

use gatepost_evidence::{ClassifiedFile, FileKind, MAX_FILE_BYTES, classify};
use gatepost_files::Input;
use gatepost_text::printable;

use super::Answer;
use crate::error::Error;
use crate::flags::{Format, one_of};
use crate::output::{self, Output};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  gatepost classify --as llms saved/*.txt")]
pub(crate) struct Args {
    /// Which file the saved responses were requested as
    #[arg(long = "as", value_name = "KIND", value_parser = one_of::<FileKind>(["robots", "llms"]))]
    kind: FileKind,
    /// Saved response bodies, each judged as if it had come with status 200; - is standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Format of the verdicts
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub(crate) fn run(args: &Args, output: &mut Output) -> Result<Answer, Error> {
    let mut answer = Answer::Yes;
    for input in args.files.iter().map(Input::named) {
        let verdict = match input.read_start(MAX_FILE_BYTES) {
            Ok(body) => classify(args.kind, &body),
            Err(error) => {
                output::report_error(&error);
                answer = Answer::Incomplete;
                continue;
            }
        };
        let classified = ClassifiedFile::new(input.to_string(), verdict);
        let ClassifiedFile { file, state, reason, kind, kind_guessed } = &classified;
        let kind =
            format!("{}{}", kind.unwrap_or("-"), if *kind_guessed { " (guess)" } else { "" });
        let file = printable(file);
        match args.format {
            Format::Json => output.json_line(&classified)?,
            Format::Text => writeln!(output, "{state:7}  {reason:14}  {kind:19}  {file}")?,
        }
    }
    Ok(answer)
}
