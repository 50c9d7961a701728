//! Who gains and loses what between two files. `origin` turns example paths into URLs, and is
//! empty if neither file came from a site.

use std::io::{self, Write};

use gatepost_crawlers::json::{ChangeJson, Direction};
use gatepost_crawlers::{Differences, GroupDiff};
use gatepost_robots::Change;
use gatepost_text::{count, grouped, join_some, printable, shorten};

use super::table::{Cell, Table};
use crate::output::{BAD, BOLD, GOOD, Output};

const MOST_AGENTS: usize = 6;
const MOST_CHANGES: usize = 40;

pub(crate) fn write(
    diffs: &Differences,
    origin: &str,
    verbose: bool,
    output: &mut Output,
) -> io::Result<()> {
    if diffs.is_empty() {
        return writeln!(output, "No crawler gains or loses a path or a use.");
    }
    let (most_agents, most_changes) =
        if verbose { (usize::MAX, usize::MAX) } else { (MOST_AGENTS, MOST_CHANGES) };
    for (nth, GroupDiff { agents, old, new, diff }) in diffs.groups.iter().enumerate() {
        let names: Vec<&str> = agents
            .iter()
            .map(|agent| if agent == "*" { "* (any crawler not named)" } else { agent })
            .collect();
        let names = output.styled(BOLD, printable(&join_some(&names, most_agents)));
        let stance = if old == new { String::new() } else { format!(": {old} to {new}") };
        writeln!(output, "{}{names}{stance}", if nth == 0 { "" } else { "\n" })?;
        let mut table = Table::default();
        diff.changes.iter().take(most_changes).for_each(|change| table.row(row(change, origin)));
        table.write(output)?;
        if diff.changes.len() > most_changes {
            writeln!(
                output,
                "  and {} more; --verbose lists them",
                grouped(diff.changes.len() - most_changes)
            )?;
        }
        if !diff.is_complete {
            writeln!(
                output,
                "  the files have too many wildcard rules to compare in full; there may be more"
            )?;
        }
    }
    if diffs.uncompared > 0 {
        writeln!(
            output,
            "\nThe files are too large to compare for {} more.",
            count(diffs.uncompared, "crawler")
        )?;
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
    [
        if direction == Direction::Gained {
            Cell::styled(GOOD, "  gains")
        } else {
            Cell::styled(BAD, "  loses")
        },
        shorten(&what, 200).into(),
        format!("e.g. {origin}{}", shorten(&change.example, 200)).into(),
        lines.collect::<Vec<_>>().join(", ").into(),
    ]
}
