//! Prints a page: its content on standard output, and its summary on standard error.

use std::io::{self, Write};

use gatepost_agent::{Excerpt, Page};
use gatepost_text::{count, printable_lines};

use crate::output::{self, Output};

pub(crate) fn write(page: &Page, excerpt: &Excerpt, output: &mut Output) -> io::Result<()> {
    output.write_all(printable_lines(&excerpt.content).as_bytes())?;
    // On a terminal, the summary must start on a line of its own.
    if io::IsTerminal::is_terminal(&io::stdout()) && !excerpt.content.ends_with('\n') {
        writeln!(output)?;
    }
    output.flush()?;
    page.summary().iter().for_each(|line| output::report_note(line));
    excerpt.note_on_query().inspect(|note| output::report_note(&format!("note: {note}")));
    if let Some(index) = excerpt.next_index {
        let (tokens, whole) = (count(excerpt.tokens, "token"), excerpt.describe_whole());
        output::report_note(&format!(
            "cut after {tokens}, and the whole has {whole}; continue with --start-index {index}"
        ));
    }
    Ok(())
}
