//! Prints what `generate` did, or with `--check` what it would do.

use std::io::{self, Write};

use gatepost_publish::{FileChange, GenerateReport};
use gatepost_text::{count, grouped, join_some, printable};

use crate::output::{self, Output};

const NAMES_SHOWN: usize = 3;

pub(crate) fn write(
    report: &GenerateReport,
    is_check: bool,
    output: &mut Output,
) -> io::Result<()> {
    let GenerateReport {
        pages,
        files,
        changes,
        kept,
        skipped,
        duplicates,
        editions,
        injected,
        left_out,
        notes,
    } = report;
    notes.iter().for_each(output::report_warning);
    let state = match (report.is_up_to_date(), is_check) {
        (true, _) => "up to date",
        (false, true) => "stale; run the same without --check",
        (false, false) => "written",
    };
    writeln!(output, "{} for {}: {state}", count(*files, "file"), count(*pages, "page"))?;
    let mut write_row = |label: String, mut names: Vec<&String>| {
        // Only a few names are shown, so twins (the Markdown copies of pages) go last.
        names.sort_by_key(|name| name.ends_with(".md"));
        if names.is_empty() {
            return Ok(());
        }
        let shown = join_some(&names, NAMES_SHOWN);
        writeln!(output, "{:>7} {label}: {}", grouped(names.len()), printable(&shown))
    };
    for change in [FileChange::New, FileChange::Changed, FileChange::Removed] {
        let files = changes.iter().filter(|(_, found)| **found == change);
        write_row(change.to_string(), files.map(|(name, _)| name).collect())?;
    }
    write_row("changed by --inject".to_owned(), injected.iter().collect())?;
    let editions = Vec::from_iter(editions.iter().map(|(file, name)| format!("{file} ({name})")));
    write_row("for other languages and versions".to_owned(), editions.iter().collect())?;
    let copies =
        Vec::from_iter(duplicates.iter().map(|(copy, original)| format!("{copy} (of {original})")));
    write_row("not listed, as copies".to_owned(), copies.iter().collect())?;
    write_row("yours, and kept".to_owned(), kept.iter().collect())?;
    for (reason, names) in skipped {
        write_row(format!("skipped as {reason}"), names.iter().collect())?;
    }
    write_row("with parts left out as boilerplate".to_owned(), left_out.keys().collect())?;
    for (name, what) in left_out.iter().take(NAMES_SHOWN) {
        writeln!(output, "{:10}{}", "", printable(&format!("{name}: {what}")))?;
    }
    if left_out.len() > NAMES_SHOWN {
        writeln!(output, "{:10}--format json lists them all", "")?;
    }
    Ok(())
}
