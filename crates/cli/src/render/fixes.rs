//! Prints what `check --fix` changes.

use std::io::{self, Write};

use gatepost_audit::{FixedLine, Fixes};
use gatepost_text::{count, join_some, printable};

use crate::output::{self, BAD, BOLD, GOOD, Output};

/// Prints a unified diff without context.
pub(crate) fn write_diff(fixes: &Fixes, output: &mut Output) -> io::Result<()> {
    for file in &fixes.files {
        let path = printable(&file.path);
        writeln!(output, "{}", output.styled(BOLD, format!("--- {path}\n+++ {path}")))?;
        for FixedLine { number, old, new, has_crlf } in &file.lines {
            let end = if *has_crlf { "\r" } else { "" };
            writeln!(output, "@@ -{number} +{number} @@")?;
            writeln!(output, "{}{end}", output.styled(BAD, format!("-{}", printable(old))))?;
            writeln!(output, "{}{end}", output.styled(GOOD, format!("+{}", printable(new))))?;
        }
    }
    Ok(())
}

/// Says on standard error how many findings are `state`, and which mends were not made.
pub(crate) fn report(fixes: &Fixes, state: &str) {
    tracing::info!(
        "{} {state}, in {}",
        count(fixes.mended(), "finding"),
        count(fixes.files.len(), "file")
    );
    if fixes.held_back > 0 {
        let held_back = count(fixes.held_back, "more mend");
        output::report_warning(&format!(
            "{held_back} could change what a crawler may do; --unsafe-fixes includes such mends"
        ));
    }
    if !fixes.unfixable.is_empty() {
        let files = join_some(&fixes.unfixable, 3);
        output::report_warning(&format!(
            "{files} cannot be edited without changing other bytes; mend by hand"
        ));
    }
}
