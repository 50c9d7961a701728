//! What `generate` did, or would do.

use std::io::{self, Write};

use gatepost_publish::{Change, Generated};
use gatepost_text::{count, grouped, join_some, printable};

use crate::output::{self, Output};

const NAMES_SHOWN: usize = 3;

pub(crate) fn write(generated: &Generated, is_check: bool, output: &mut Output) -> io::Result<()> {
    let Generated { pages, files, changes, kept, skipped, left_out, notes } = generated;
    notes.iter().for_each(output::report_warning);
    let state = match (changes.is_empty(), is_check) {
        (true, _) => "up to date",
        (false, true) => "stale; run the same without --check",
        (false, false) => "written",
    };
    writeln!(output, "{} for {}: {state}", count(*files, "file"), count(*pages, "page"))?;
    let mut row = |label: String, mut names: Vec<&String>| {
        names.sort_by_key(|name| name.ends_with(".md"));
        match names.len() {
            0 => Ok(()),
            number => writeln!(
                output,
                "{:>7} {label}: {}",
                grouped(number),
                printable(&join_some(&names, NAMES_SHOWN))
            ),
        }
    };
    for change in [Change::New, Change::Changed, Change::Removed] {
        row(
            change.to_string(),
            changes.iter().filter(|(_, found)| **found == change).map(|(name, _)| name).collect(),
        )?;
    }
    row("yours, and kept".to_owned(), kept.iter().collect())?;
    for (skip, names) in skipped {
        row(format!("skipped as {skip}"), names.iter().collect())?;
    }
    row("with parts left out as boilerplate".to_owned(), left_out.keys().collect())?;
    for (name, what) in left_out.iter().take(NAMES_SHOWN) {
        writeln!(output, "{:10}{}", "", printable(&format!("{name}: {what}")))?;
    }
    if left_out.len() > NAMES_SHOWN {
        writeln!(output, "{:10}--format json lists them all", "")?;
    }
    Ok(())
}
