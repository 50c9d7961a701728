//! The JSON of results, which the command line prints and the Python package reads. The keys are
//! stable, and these types are not.

#![allow(missing_docs, reason = "docs/robots.md describes the keys")]

use std::borrow::Cow;

use serde::{Serialize, Serializer};

use crate::{Basis, Decision, Record, Robots, Statement, USAGE_VOCABULARY, Usage, Use};

/// An object with one key for each use, such as `train-ai`.
#[derive(Default)]
pub struct ByUse<T>(Vec<(&'static str, T)>);

impl<T> ByUse<T> {
    pub fn new(value: impl Fn(Use) -> T) -> Self {
        Self(Use::ALL.iter().map(|&kind| (kind.label(), value(kind))).collect())
    }
}

impl<T: Serialize> Serialize for ByUse<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(label, value)| (label, value)))
    }
}

pub fn preferences(usage: &Usage) -> ByUse<&'static str> {
    ByUse::new(|kind| usage.preference(kind).name())
}

fn sources(usage: &Usage) -> ByUse<Option<StatementJson>> {
    ByUse::new(|kind| usage.source(kind).map(StatementJson::new))
}

#[derive(Serialize)]
pub struct StatementJson {
    source: &'static str,
    field: &'static str,
    line: Option<usize>,
    path: Option<String>,
    text: String,
}

impl StatementJson {
    pub fn new(statement: &Statement) -> Self {
        Self {
            source: if statement.line.is_some() { "robots.txt" } else { "header" },
            field: statement.field.name(),
            line: statement.line,
            path: statement.path.clone(),
            text: statement.text.clone(),
        }
    }
}

#[derive(Serialize)]
pub struct DecisionJson {
    url: String,
    allowed: bool,
    line: Option<usize>,
    usage: ByUse<&'static str>,
    rule: Option<String>,
    /// The line on which the deciding group starts.
    group: Option<usize>,
    basis: &'static str,
    usage_sources: ByUse<Option<StatementJson>>,
    usage_statements: Vec<StatementJson>,
    usage_vocabulary: &'static str,
}

impl DecisionJson {
    pub fn new(url: &str, decision: &Decision<'_>, usage: &Usage) -> Self {
        Self {
            url: url.to_owned(),
            allowed: decision.is_allowed(),
            line: decision.line(),
            usage: preferences(usage),
            rule: decision.rule().map(|rule| rule.to_string()),
            group: decision.group().map(|group| group.line()),
            basis: match decision.basis() {
                Basis::NoRule => "no-rule",
                Basis::NoGroup => "no-group",
                Basis::RobotsTxt => "robots-txt",
                Basis::Unavailable => "unavailable",
                Basis::Unreachable => "unreachable",
                Basis::Rule => "rule",
            },
            usage_sources: sources(usage),
            usage_statements: usage.statements().iter().map(StatementJson::new).collect(),
            usage_vocabulary: USAGE_VOCABULARY,
        }
    }
}

#[derive(Serialize)]
pub struct RobotsJson<'r> {
    dialect: &'static str,
    truncated: bool,
    groups: Vec<GroupJson<'r>>,
    records: Vec<RecordJson<'r>>,
    sitemaps: Vec<Cow<'r, str>>,
    som: Option<SomJson>,
    usage: ByUse<&'static str>,
    usage_sources: ByUse<Option<StatementJson>>,
    usage_vocabulary: &'static str,
}

impl<'r> RobotsJson<'r> {
    pub fn new(robots: &'r Robots) -> Self {
        let record = |record: Record<'r>| RecordJson {
            name: record.name(),
            value: record.value(),
            line: record.line(),
            group: record.group().filter(|_| !record.is_global()).map(|group| group.line()),
        };
        let usage = robots.for_agent("*").usage("/");
        Self {
            dialect: robots.dialect().name(),
            truncated: robots.is_truncated(),
            groups: groups(robots),
            records: robots.records().map(record).collect(),
            sitemaps: robots.sitemaps().collect(),
            som: som(robots),
            usage: preferences(&usage),
            usage_sources: sources(&usage),
            usage_vocabulary: USAGE_VOCABULARY,
        }
    }
}

#[derive(Serialize)]
struct RecordJson<'r> {
    name: Cow<'r, str>,
    value: Cow<'r, str>,
    line: usize,
    group: Option<usize>,
}

#[derive(Serialize)]
pub struct GroupJson<'r> {
    line: usize,
    agents: Vec<Cow<'r, str>>,
    rules: Vec<RuleJson<'r>>,
}

#[derive(Serialize)]
struct RuleJson<'r> {
    allow: bool,
    pattern: &'r str,
    line: usize,
}

pub fn groups(robots: &Robots) -> Vec<GroupJson<'_>> {
    let groups = robots.groups().map(|group| GroupJson {
        line: group.line(),
        agents: group.agents().map(|agent| agent.value()).collect(),
        rules: Vec::from_iter(group.rules().map(|rule| RuleJson {
            allow: rule.allows(),
            pattern: rule.pattern(),
            line: rule.line(),
        })),
    });
    groups.collect()
}

#[derive(Serialize)]
pub struct SomJson {
    endpoint: String,
    format: Option<String>,
    scope: &'static str,
    /// In seconds.
    freshness: u64,
    token_budget: Option<u64>,
}

pub fn som(robots: &Robots) -> Option<SomJson> {
    robots.som().map(|som| SomJson {
        format: som.format.as_ref().map(|format| format.name().to_owned()),
        scope: som.scope.name(),
        freshness: som.freshness.as_secs(),
        token_budget: som.token_budget,
        endpoint: som.endpoint,
    })
}
