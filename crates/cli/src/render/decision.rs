//! Prints one answer of `robots test`.

use std::io::{self, Write};

use gatepost_robots::{Basis, Decision, Usage};
use gatepost_text::printable;

use super::written::Written;
use crate::output::{BAD, GOOD, Output};

pub(crate) fn write(
    url: &str,
    decision: &Decision<'_>,
    usage: &Usage,
    written: &Written<'_>,
    output: &mut Output,
) -> io::Result<()> {
    let (style, verdict) =
        if decision.is_allowed() { (GOOD, "allowed   ") } else { (BAD, "disallowed") };
    let verdict = output.styled(style, verdict);
    let why = decision.rule().map_or(describe(decision.basis()).to_owned(), |rule| {
        format!("line {}: {}", rule.line(), written.rule(&rule))
    });
    let usage_text = super::usage::in_words(usage)
        .map(|usage_text| format!("  {usage_text}"))
        .unwrap_or_default();
    writeln!(output, "{verdict}  {}  ({}){usage_text}", printable(url), printable(&why))
}

fn describe(basis: Basis) -> &'static str {
    match basis {
        Basis::NoRule => "no rule matches",
        Basis::NoGroup => "no group is for this crawler",
        Basis::RobotsTxt => "robots.txt itself is always allowed",
        Basis::Unavailable => "the site gives no robots.txt",
        Basis::Unreachable => "robots.txt cannot be reached",
        _ => "by a rule",
    }
}
