//! Prints a robots.txt as its dialect reads it.

use std::io::{self, Write};

use gatepost_robots::{Key, Record, Robots, SomFormat};
use gatepost_text::{printable, shorten};

use super::written::Written;
use crate::output::{BOLD, Output};

pub(crate) fn write(robots: &Robots, output: &mut Output) -> io::Result<()> {
    let written = Written::of(robots);
    for group in robots.groups() {
        let agents = group.agents().map(|agent| match (agent.value(), agent.token()) {
            (value, _) if agent.is_usage_token() => {
                (agent.line(), format!("User-agent: {value}  (a use, not a crawler)"))
            }
            (value, token) if value == token => (agent.line(), format!("User-agent: {value}")),
            (value, token) => (agent.line(), format!("User-agent: {value}  (token \"{token}\")")),
        });
        let rules = group.rules().map(|rule| (rule.line(), format!("  {}", written.rule(&rule))));
        let records = group.records().filter(|record| !record.is_global());
        let records = records.map(|record| (record.line(), format!("  {}", describe(&record))));
        write_block("Group", agents.chain(rules).chain(records).collect(), output)?;
    }
    let global = robots.records().filter(Record::is_global).map(|it| (it.line(), describe(&it)));
    write_block("Outside the groups", global.collect(), output)?;
    if let Some(usage) = super::usage::in_words(&robots.for_agent("*").usage("/")) {
        let heading = output.styled(BOLD, "Usage of / for *");
        writeln!(output, "{heading}  {usage}\n")?;
    }
    let Some(som) = robots.som() else { return Ok(()) };
    let budget =
        som.token_budget.map(|tokens| format!(", about {tokens} tokens")).unwrap_or_default();
    let format = som.format.as_ref().map_or("no format", SomFormat::name);
    let (url, scope, seconds) =
        (som.request_url("PAGE"), som.scope.name(), som.freshness.as_secs());
    let text = format!("{url}: {format}, {scope}, fresh for {seconds} s{budget}");
    let heading = output.styled(BOLD, "SOM");
    writeln!(output, "{heading}  {}\n", printable(&text))
}

fn describe(record: &Record<'_>) -> String {
    let note = if record.key() == Key::Unknown { "  (unknown)" } else { "" };
    format!("{}: {}{note}", record.name(), record.value())
}

fn write_block(
    heading: &str,
    mut lines: Vec<(usize, String)>,
    output: &mut Output,
) -> io::Result<()> {
    if lines.is_empty() {
        return Ok(());
    }
    lines.sort_by_key(|(line, _)| *line);
    let heading = output.styled(BOLD, heading);
    writeln!(output, "{heading}")?;
    lines.iter().try_for_each(|(line, text)| {
        writeln!(output, "{line:>5}  {}", printable(&shorten(text, 300)))
    })?;
    writeln!(output)
}
