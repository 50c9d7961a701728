//! The summary of a present file that is stored as JSON in the `details` column.

use std::collections::BTreeMap;

use gatepost_evidence::{BodyEnd, Content, Exchange, Response};
use gatepost_llms::DepartureKind;
use gatepost_robots::{Robots, Som, SomFormat, Statement, USAGE_VOCABULARY, Use};
use gatepost_text::shorten;
use serde::{Deserialize, Serialize};

const MAX_TEXT_CHARS: usize = 300;
const MAX_STATEMENTS: usize = 50;

#[derive(Serialize)]
pub(crate) struct RobotsDetails {
    size: usize,
    /// Whether `/` is disallowed for `*`.
    closes_root: bool,
    /// The preference for each use of `/`, for the agent `*`.
    usage: BTreeMap<&'static str, &'static str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    usage_statements: Vec<StatementDetails>,
    #[serde(skip_serializing_if = "Option::is_none")]
    usage_vocabulary: Option<&'static str>,
    /// What the training opt-out alone says of `/`, if the file has that group.
    #[serde(skip_serializing_if = "Option::is_none")]
    training_opt_out: Option<&'static str>,
    som: Option<SomDetails>,
}

#[derive(Serialize)]
struct StatementDetails {
    field: &'static str,
    line: Option<usize>,
    path: Option<String>,
    text: String,
}

#[derive(Serialize)]
struct SomDetails {
    endpoint: String,
    format: Option<String>,
    scope: &'static str,
    freshness: u64,
    token_budget: Option<u64>,
}

pub(crate) fn robots_details(response: &Response, policy: &Robots) -> RobotsDetails {
    let statement = |Statement { field, line, path, text, .. }| StatementDetails {
        field: field.name(),
        line,
        path: path.as_deref().map(brief),
        text: brief(&text),
    };
    // The limit is for each field, so that a long opt-out group cannot hide that another field is used.
    let mut counts = BTreeMap::new();
    let is_within_limit = |it: &Statement| {
        *counts.entry(it.field).and_modify(|count| *count += 1).or_insert(1) <= MAX_STATEMENTS
    };
    let usage_statements =
        Vec::from_iter(policy.usage_statements().filter(is_within_limit).map(statement));
    let usage = policy.for_agent("*").usage("/");
    let som = |som: Som| SomDetails {
        endpoint: brief(&som.endpoint),
        format: som.format.as_ref().map(SomFormat::name).map(brief),
        scope: som.scope.name(),
        freshness: som.freshness.as_secs(),
        token_budget: som.token_budget,
    };
    RobotsDetails {
        size: response.body.len(),
        closes_root: !policy.is_allowed("*", "/"),
        usage: Use::ALL.iter().map(|&kind| (kind.label(), usage.preference(kind).name())).collect(),
        usage_vocabulary: (!usage_statements.is_empty()).then_some(USAGE_VOCABULARY),
        usage_statements,
        training_opt_out: policy
            .training_opt_out()
            .map(|rules| rules.usage("/").preference(Use::TrainAi).name()),
        som: policy.som().map(som),
    }
}

#[derive(Serialize)]
pub(crate) struct LlmsDetails {
    title: Option<String>,
    size: usize,
    /// Whether the counts are of the whole file, and not only of the start that was read.
    whole: bool,
    links: usize,
    tokens: usize,
    grade: Grade,
    departures: Vec<DepartureKind>,
}

/// The stored details of an llms.txt, with the outcome of its control request.
#[derive(Serialize)]
pub(crate) struct DetailsWithControl<'d> {
    #[serde(flatten)]
    details: &'d LlmsDetails,
    #[serde(flatten)]
    control: ControlOutcome,
}

/// The part of an llms.txt's stored details that the merge rule reads.
#[derive(Deserialize, Serialize)]
pub(crate) struct ControlOutcome {
    /// Whether the control request (for a random name beside the file) got an answer. That rules
    /// out a catch-all: a site that serves the same page at every path.
    pub controlled: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Grade {
    /// The file follows the llms.txt format.
    Strict,
    /// The file has the H1, which is all that the format requires, but departs from the rest.
    Loose,
    Untitled,
}

impl LlmsDetails {
    pub(crate) fn of(response: &Response, content: &Content<'_>) -> Self {
        let file = content.as_llms_txt();
        let mut departures = Vec::new();
        for departure in &file.departures {
            if !departures.contains(&departure.kind) {
                departures.push(departure.kind);
            }
        }
        Self {
            title: file.title.as_deref().map(brief),
            size: response.body.len(),
            whole: response.end != BodyEnd::Capped,
            links: file.links().count(),
            tokens: estimate_tokens(&content.text),
            grade: match file.title {
                None => Grade::Untitled,
                Some(_) if departures.is_empty() => Grade::Strict,
                Some(_) => Grade::Loose,
            },
            departures,
        }
    }

    pub(crate) fn with_control(&self, control: Option<&Exchange>) -> DetailsWithControl<'_> {
        let controlled =
            control.is_some_and(|control| control.response.is_some() && !control.is_retryable());
        DetailsWithControl { details: self, control: ControlOutcome { controlled } }
    }
}

/// Estimates four bytes of UTF-8 to a token, which favours no model's tokeniser.
fn estimate_tokens(text: &str) -> usize {
    text.len().div_ceil(4)
}

fn brief(text: &str) -> String {
    shorten(text, MAX_TEXT_CHARS).into_owned()
}
