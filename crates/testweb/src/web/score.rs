//! A census's export, held against the truth.

use std::collections::HashSet;
use std::fmt;

use serde_json::Value;

use super::WebPlan;
use super::truth::number_in;

const EXAMPLES: usize = 10;

#[derive(Debug, Default, Eq, PartialEq)]
pub struct Score {
    /// Domains whose origin, states, reasons, kinds and `off_site` are all right.
    pub right: usize,
    /// Domains with a file that is `present` or `absent` and should not be.
    pub wrong_definite: usize,
    /// Domains that differ in any other way.
    pub otherwise_different: usize,
    pub stored_twice: usize,
    pub examples: Vec<String>,
}

impl Score {
    pub fn perfect(domains: usize) -> Self {
        Self { right: domains, ..Self::default() }
    }

    /// `lines` are those of `census export`.
    pub fn of(plan: &WebPlan, lines: impl Iterator<Item = impl AsRef<str>>) -> Self {
        let (mut score, mut seen) = (Self::default(), HashSet::new());
        for row in lines.map(|line| serde_json::from_str::<Value>(line.as_ref()).unwrap()) {
            let (number, _) = number_in(row["domain"].as_str().unwrap()).unwrap();
            score.stored_twice += usize::from(!seen.insert(number));
            let truth = plan.truth(number);
            let found = ["robots", "llms"].map(|file| verdict(&row[file]));
            let is_wrong = |(found, right): (&String, &String)| {
                ["present", "absent"]
                    .iter()
                    .any(|state| found.starts_with(state) && !right.starts_with(state))
            };
            if found.each_ref() == [&truth.robots, &truth.llms]
                && row["origin"].as_str() == truth.origin.as_deref()
                && ["robots", "llms"].iter().all(|file| row[file]["off_site"] == truth.is_off_site)
            {
                score.right += 1;
                continue;
            }
            let is_wrong = found.iter().zip([&truth.robots, &truth.llms]).any(is_wrong);
            *if is_wrong { &mut score.wrong_definite } else { &mut score.otherwise_different } += 1;
            if score.examples.len() < EXAMPLES {
                score.examples.push(format!(
                    "{}: {found:?} at {}, but {truth:?}",
                    row["domain"], row["origin"]
                ));
            }
        }
        score
    }
}

fn verdict(file: &Value) -> String {
    ["state", "reason", "kind"]
        .iter()
        .filter_map(|key| file[key].as_str())
        .collect::<Vec<_>>()
        .join(" ")
}

impl fmt::Display for Score {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { right, wrong_definite, otherwise_different, stored_twice, examples } = self;
        write!(
            f,
            "Against the truth: {right} right, {wrong_definite} with a wrong definite state, {otherwise_different} otherwise different, {stored_twice} stored twice"
        )?;
        examples.iter().try_for_each(|example| write!(f, "\n  {example}"))
    }
}
