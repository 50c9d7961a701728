//! Usage preferences and SOM directives, as shares of the robots.txt files that are present.

use std::collections::{BTreeMap, BTreeSet};

use gatepost_evidence::State;
use gatepost_robots::Use;
use serde::{Deserialize, Serialize};

use super::counts::{Count, CountAndShare, Outcomes};
use crate::model::Weights;

/// A site may write any SOM format, so values past this many are counted together.
const MAX_FORMATS: usize = 50;

#[derive(Debug, Serialize)]
pub struct Usage {
    /// Files that state any usage preference.
    pub stated: CountAndShare,
    /// Files that use each field, such as `Content-Signal`.
    pub fields: BTreeMap<String, CountAndShare>,
    /// For each use, the files that `allow` and that `disallow` it at `/`, for `*`.
    pub preferences: BTreeMap<String, PreferenceCounts>,
    pub training_opt_out: TrainingOptOut,
}

#[derive(Debug, Serialize)]
pub struct TrainingOptOut {
    /// Files that have a group for `__usage_ai-training`.
    pub named: CountAndShare,
    /// Files in which that group disallows `/`.
    pub disallow: CountAndShare,
}

#[derive(Debug, Serialize)]
pub struct PreferenceCounts {
    pub allow: CountAndShare,
    pub disallow: CountAndShare,
}

#[derive(Debug, Serialize)]
pub struct Som {
    /// Files that name a SOM endpoint.
    pub declared: CountAndShare,
    pub formats: BTreeMap<String, usize>,
    pub scopes: BTreeMap<String, usize>,
}

/// The part of a robots.txt's stored details that is needed here.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Details<'a> {
    /// Analysers before the third did not store this.
    pub closes_root: Option<bool>,
    #[serde(borrow)]
    usage: BTreeMap<&'a str, &'a str>,
    usage_statements: Vec<Statement>,
    training_opt_out: Option<&'a str>,
    som: Option<Directives>,
}

#[derive(Deserialize)]
struct Statement {
    field: String,
}

#[derive(Deserialize)]
struct Directives {
    format: Option<String>,
    scope: String,
}

#[derive(Default)]
pub(super) struct Counter {
    stated: Count,
    fields: BTreeMap<String, Count>,
    /// For each use, how many files allow it and how many disallow it.
    choices: [[Count; 2]; Use::ALL.len()],
    opt_out_named: Count,
    opted_out: Count,
    declared: Count,
    formats: BTreeMap<String, usize>,
    scopes: BTreeMap<String, usize>,
}

impl Counter {
    pub(super) fn add(&mut self, one: Count, details: Details<'_>) {
        let Details { usage, usage_statements, training_opt_out, som, .. } = details;
        if training_opt_out.is_some() {
            self.opt_out_named += one;
        }
        if training_opt_out == Some("disallow") {
            self.opted_out += one;
        }
        if !usage_statements.is_empty() {
            self.stated += one;
        }
        for field in BTreeSet::from_iter(usage_statements.into_iter().map(|it| it.field)) {
            *self.fields.entry(field).or_default() += one;
        }
        for (kind, [allowed, disallowed]) in Use::ALL.iter().zip(&mut self.choices) {
            match usage.get(kind.label()).copied() {
                Some("allow") => *allowed += one,
                Some("disallow") => *disallowed += one,
                _ => {}
            }
        }
        if let Some(Directives { format, scope }) = som {
            let format = format.unwrap_or("(not given)".to_owned());
            let has_room = self.formats.len() < MAX_FORMATS || self.formats.contains_key(&format);
            self.declared += one;
            let format = if has_room { format } else { "(others)".to_owned() };
            *self.formats.entry(format).or_default() += 1;
            *self.scopes.entry(scope).or_default() += 1;
        }
    }

    pub(super) fn finish(self, robots: &Outcomes, weights: &Weights) -> (Usage, Som) {
        let portion = |count: Count| count.of(robots.of(State::Present), weights);
        let choices = |(kind, counts): (&Use, [Count; 2])| {
            let [allow, disallow] = counts.map(portion);
            (kind.label().to_owned(), PreferenceCounts { allow, disallow })
        };
        let usage = Usage {
            stated: portion(self.stated),
            fields: self.fields.into_iter().map(|(field, count)| (field, portion(count))).collect(),
            preferences: Use::ALL.iter().zip(self.choices).map(choices).collect(),
            training_opt_out: TrainingOptOut {
                named: portion(self.opt_out_named),
                disallow: portion(self.opted_out),
            },
        };
        let declared = portion(self.declared);
        (usage, Som { declared, formats: self.formats, scopes: self.scopes })
    }
}
