//! A robots.txt as its dialect reads it.

use std::io::{self, Write};

use gatepost_crawlers::Stances;
use gatepost_robots::{Group, Key, Record, Robots, SomFormat, USAGE_VOCABULARY};
use gatepost_text::{printable, shorten};
use serde_json::{Value, json};

use super::written::Written;
use crate::output::{BOLD, Output};

/// Records that speak for the whole file, wherever they stand.
fn is_global(record: &Record<'_>) -> bool {
    record.group().is_none()
        || matches!(record.key(), Key::Sitemap | Key::Host | Key::CleanParam | Key::Som)
}

pub(crate) fn json(robots: &Robots, stances: &Stances) -> Value {
    let record = |record: Record<'_>| {
        let group = record.group().filter(|_| !is_global(&record)).map(|group| group.line());
        json!({ "name": record.name(), "value": record.value(), "line": record.line(), "group": group })
    };
    json!({
        "dialect": robots.dialect().name(),
        "truncated": robots.is_truncated(),
        "groups": groups(robots),
        "records": Value::from_iter(robots.records().map(record)),
        "sitemaps": Value::from_iter(robots.sitemaps()),
        "som": som(robots),
        "usage": super::usage::preferences(&robots.for_agent("*").usage("/")),
        "usage_vocabulary": USAGE_VOCABULARY,
        "stances": stances,
    })
}

pub fn groups(robots: &Robots) -> Value {
    let group = |group: Group<'_>| {
        json!({
            "line": group.line(),
            "agents": Value::from_iter(group.agents().map(|agent| agent.value())),
            "rules": Value::from_iter(group.rules().map(|rule| json!({ "allow": rule.allows(), "pattern": rule.pattern(), "line": rule.line() }))),
        })
    };
    robots.groups().map(group).collect()
}

pub fn som(robots: &Robots) -> Value {
    let Some(som) = robots.som() else { return Value::Null };
    json!({
        "endpoint": som.endpoint,
        "format": som.format.as_ref().map(SomFormat::name),
        "scope": som.scope.name(),
        "freshness": som.freshness.as_secs(),
        "token_budget": som.token_budget,
    })
}

pub(crate) fn write(robots: &Robots, output: &mut Output) -> io::Result<()> {
    let written = Written::of(robots);
    for group in robots.groups() {
        let agents = group.agents().map(|agent| match (agent.value(), agent.token()) {
            (value, token) if value == token => (agent.line(), format!("User-agent: {value}")),
            (value, token) => (agent.line(), format!("User-agent: {value}  (token \"{token}\")")),
        });
        let rules = group.rules().map(|rule| (rule.line(), format!("  {}", written.rule(&rule))));
        let records = group
            .records()
            .filter(|record| !is_global(record))
            .map(|record| (record.line(), format!("  {}", describe(&record))));
        write_block("Group", agents.chain(rules).chain(records).collect(), output)?;
    }
    write_block(
        "Outside the groups",
        robots
            .records()
            .filter(is_global)
            .map(|record| (record.line(), describe(&record)))
            .collect(),
        output,
    )?;
    if let Some(wishes) = super::usage::in_words(&robots.for_agent("*").usage("/")) {
        let heading = output.styled(BOLD, "Usage of / for *");
        writeln!(output, "{heading}  {wishes}\n")?;
    }
    let Some(som) = robots.som() else { return Ok(()) };
    let budget =
        som.token_budget.map(|tokens| format!(", about {tokens} tokens")).unwrap_or_default();
    let format = som.format.as_ref().map_or("no format", SomFormat::name);
    let text = format!(
        "{}: {format}, {}, fresh for {} s{budget}",
        som.request_url("PAGE"),
        som.scope.name(),
        som.freshness.as_secs()
    );
    let heading = output.styled(BOLD, "SOM");
    writeln!(output, "{heading}  {}\n", printable(&text))
}

fn describe(record: &Record<'_>) -> String {
    format!(
        "{}: {}{}",
        record.name(),
        record.value(),
        if record.key() == Key::Unknown { "  (unknown)" } else { "" }
    )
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
