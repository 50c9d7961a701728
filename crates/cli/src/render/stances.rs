//! Prints each crawler's access, grouped by purpose.

use std::io;

use gatepost_crawlers::{CrawlerStance, Obedience, Purpose, Stances};
use gatepost_robots::Access;

use super::table::{Cell, Table};
use crate::output::{BAD, BOLD, GOOD, MIXED, Output};

/// Prints only the major crawlers, unless `all` is set.
pub(crate) fn write(stances: &Stances, all: bool, output: &mut Output) -> io::Result<()> {
    let rows = by_purpose(stances, all);
    let mut table = Table::default();
    let headings = ["Purpose", "Crawler", "Operator", "Access", "By the group of"];
    table.row(headings.map(|heading| Cell::styled(BOLD, heading)));
    for same_purpose in rows.chunk_by(|one, other| one.crawler.serves() == other.crawler.serves()) {
        for (nth, CrawlerStance { crawler, stance, group }) in same_purpose.iter().enumerate() {
            let style = match stance.access {
                Access::Allowed => GOOD,
                Access::Partial => MIXED,
                Access::Blocked => BAD,
            };
            let group = group.as_ref().map(|(token, line)| format!("{token}, line {line}"));
            let caveat = match crawler.obeys {
                Obedience::No if stance.access != Access::Allowed => " (says it does not obey)",
                Obedience::MayNot if stance.access != Access::Allowed => " (says it may not obey)",
                _ => "",
            };
            let purpose = if nth == 0 { heading(crawler.serves()) } else { "" };
            table.row([
                purpose.into(),
                Cell::from(&*crawler.token),
                crawler.operator.as_str().into(),
                Cell::styled(style, stance.access.name()),
                format!("{}{caveat}", group.as_deref().unwrap_or("-")).into(),
            ]);
        }
    }
    table.write(output)
}

/// The major crawlers, or `all` of them, sorted by purpose.
pub(super) fn by_purpose(stances: &Stances, all: bool) -> Vec<&CrawlerStance> {
    let mut rows = Vec::from_iter(stances.0.iter().filter(|row| all || row.crawler.major));
    rows.sort_by_key(|row| row.crawler.serves());
    rows
}

pub(crate) fn heading(purpose: Purpose) -> &'static str {
    match purpose {
        Purpose::Training => "AI training",
        Purpose::Search => "AI search",
        Purpose::UserFetch => "User fetches",
        Purpose::ClassicSearch => "Search",
        Purpose::ControlToken => "Control tokens",
        Purpose::Other => "Other",
        Purpose::Legacy => "Retired",
    }
}
