//! `gatepost completions` and `gatepost man`, which are generated from the arguments' definitions.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::Command;
use clap_complete::Shell;
use clap_mangen::Man;
use gatepost_files::AtomicFile;

use super::Answer;
use crate::error::Error;
use crate::output::Output;

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  gatepost completions bash > ~/.local/share/bash-completion/completions/gatepost\n  gatepost completions fish > ~/.config/fish/completions/gatepost.fish"
)]
pub(crate) struct CompletionsArgs {
    /// The shell to print completions for
    #[arg(value_enum, ignore_case = true)]
    shell: Shell,
}

#[derive(clap::Args)]
#[command(after_help = "Example:\n  gatepost man --out ~/.local/share/man/man1")]
pub(crate) struct ManArgs {
    /// Write a page for each command into this folder [default: print the first page]
    #[arg(short, long, value_name = "FOLDER")]
    out: Option<PathBuf>,
}

pub(crate) fn complete(
    args: &CompletionsArgs,
    mut root: Command,
    output: &mut Output,
) -> Result<Answer, Error> {
    // The script is buffered, since the generator would panic at a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut root, "gatepost", &mut script);
    output.write_all(&script)?;
    Ok(Answer::Yes)
}

pub(crate) fn write_man(
    args: &ManArgs,
    root: Command,
    output: &mut Output,
) -> Result<Answer, Error> {
    let mut root = root.disable_help_subcommand(true);
    root.build();
    let Some(folder) = &args.out else {
        output.write_all(&page(&root)?)?;
        return Ok(Answer::Yes);
    };
    let mut commands = vec![&root];
    while let Some(command) = commands.pop() {
        let path = folder.join(Man::new(command.clone()).get_filename());
        AtomicFile::with_contents(&path, page(command)?)?.commit()?;
        commands.extend(command.get_subcommands());
    }
    Ok(Answer::Yes)
}

fn page(command: &Command) -> io::Result<Vec<u8>> {
    let mut page = Vec::new();
    let source = concat!("gatepost ", env!("CARGO_PKG_VERSION"));
    Man::new(command.clone()).source(source).render(&mut page)?;
    Ok(page)
}
