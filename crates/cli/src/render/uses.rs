//! Prints whether a site's pages may be used for training, in AI answers and in search.

use std::io::{self, Write};

use gatepost_audit::{Permitted, UseSummary};
use gatepost_robots::Use;

use super::table::{Cell, Table};
use crate::output::{BAD, BOLD, GOOD, MIXED, Output};

pub(crate) fn write(uses: &[UseSummary], output: &mut Output) -> io::Result<()> {
    let mut table = Table::default();
    table.row(["May pages be used", "Answer", "By these signals"].map(|it| Cell::styled(BOLD, it)));
    for summary in uses {
        let style = match summary.answer {
            Permitted::Yes => GOOD,
            Permitted::No => BAD,
            Permitted::Partly | Permitted::Unstated => MIXED,
        };
        let mut start =
            Some([question(summary.kind).into(), Cell::styled(style, summary.answer.to_string())]);
        for line in signal_lines(summary) {
            let start = start.take().unwrap_or_else(|| ["".into(), "".into()]);
            table.row(start.into_iter().chain([line.into()]));
        }
    }
    table.write(output)?;
    writeln!(output)
}

pub(super) fn question(kind: Use) -> &'static str {
    match kind {
        Use::TrainAi => "for training?",
        Use::AiUse => "in AI answers?",
        _ => "in search?",
    }
}

pub(super) fn signal_lines(summary: &UseSummary) -> Vec<String> {
    let mut lines = Vec::from_iter(summary.signals.iter().map(|it| it.description.clone()));
    let stated = summary.signals.iter().filter(|signal| signal.says != Permitted::Unstated);
    if !summary.agree {
        lines.push("these disagree, and any no wins".to_owned());
    } else if stated.count() > 1 {
        lines.push("these agree".to_owned());
    }
    lines
}
