//! Prints which crawlers gain or lose which paths between two robots.txt files.

use std::io::{self, Write};

use gatepost_crawlers::json::{ChangeJson, Direction};
use gatepost_crawlers::{Differences, GroupDiff};
use gatepost_robots::Change;
use gatepost_text::{count, grouped, join_some, printable, shorten};

use super::table::{Cell, Table};
use crate::output::{BAD, BOLD, GOOD, Output};

const MAX_AGENTS: usize = 6;
const MAX_CHANGES: usize = 40;

/// `origin` turns example paths into URLs. It is empty if neither file came from a site.
pub(crate) fn write(
    diffs: &Differences,
    origin: &str,
    verbose: bool,
    output: &mut Output,
) -> io::Result<()> {
    if diffs.is_empty() {
        return writeln!(output, "No crawler gains or loses a path or a use.");
    }
    let (max_agents, max_changes) =
        if verbose { (usize::MAX, usize::MAX) } else { (MAX_AGENTS, MAX_CHANGES) };
    for (nth, GroupDiff { agents, old, new, diff }) in diffs.groups.iter().enumerate() {
        let names =
            agents.iter().map(|it| if it == "*" { "* (any crawler not named)" } else { it });
        let names = Vec::from_iter(names);
        let names = output.styled(BOLD, printable(&join_some(&names, max_agents)));
        let stance = if old == new { String::new() } else { format!(": {old} to {new}") };
        writeln!(output, "{}{names}{stance}", if nth == 0 { "" } else { "\n" })?;
        let mut table = Table::default();
        diff.changes.iter().take(max_changes).for_each(|change| table.row(row(change, origin)));
        table.write(output)?;
        if diff.changes.len() > max_changes {
            let more = grouped(diff.changes.len() - max_changes);
            writeln!(output, "  and {more} more; --verbose lists them")?;
        }
        if !diff.is_complete {
            let problem = "the files have too many wildcard rules to compare in full";
            writeln!(output, "  {problem}; there may be more")?;
        }
    }
    if diffs.uncompared > 0 {
        let crawlers = count(diffs.uncompared, "crawler");
        writeln!(output, "\nThe files are too large to compare for {crawlers} more.")?;
    }
    Ok(())
}

fn row(change: &Change, origin: &str) -> [Cell; 4] {
    let ChangeJson { change: direction, kind, old, new, .. } = ChangeJson::new(change, origin);
    let what = match kind {
        Some(kind) => format!("{kind} at {} ({old} to {new})", change.pattern),
        None => change.pattern.clone(),
    };
    let lines = [("old", change.old_line), ("new", change.new_line)]
        .into_iter()
        .filter_map(|(file, line)| Some(format!("{file} line {}", line?)));
    let (style, verb) =
        if direction == Direction::Gained { (GOOD, "  gains") } else { (BAD, "  loses") };
    [
        Cell::styled(style, verb),
        shorten(&what, 200).into(),
        format!("e.g. {origin}{}", shorten(&change.example, 200)).into(),
        lines.collect::<Vec<_>>().join(", ").into(),
    ]
}
