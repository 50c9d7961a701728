//! All that is known of one domain, and the rule that gives each file's current state.

use gatepost_evidence::{Reason, State};
use serde::Serialize;

use crate::{File, Time};

/// Why domains were probed. A pass probes each of its domains once.
#[derive(Clone, Copy, Debug, Eq, PartialEq, Serialize, strum::Display, strum::EnumString)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum PassKind {
    Run,
    Recheck,
    Crosscheck,
}

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) struct Pass {
    pub id: i64,
    pub kind: PassKind,
}

impl Pass {
    pub(crate) const RUN: Self = Self { id: 0, kind: PassKind::Run };
}

#[derive(Debug, Default)]
pub(crate) struct History {
    pub id: i64,
    pub name: String,
    pub rank: Option<u32>,
    pub is_listed: bool,
    /// In the order in which they were stored, which no clock can upset.
    pub observations: Vec<Stored>,
}

/// An observation without its exchanges.
#[derive(Debug)]
pub(crate) struct Stored {
    pub id: i64,
    pub pass: Pass,
    pub taken_at: Time,
    /// In milliseconds, how long after its turn in the list it was taken.
    pub late_by: i64,
    pub probed_at: Time,
    pub worker: String,
    pub analyser: u32,
    pub attempts: u32,
    pub origin: Option<String>,
    pub stances: Option<i64>,
    pub answers: Vec<Answer>,
}

/// What one observation found of one file.
#[derive(Clone, Debug, Serialize)]
pub struct Answer {
    #[serde(skip)]
    pub file: File,
    #[serde(flatten)]
    pub verdict: StoredVerdict,
    pub status: Option<u16>,
    pub error: Option<String>,
    pub final_url: Option<String>,
    #[serde(skip)]
    pub(crate) body: Option<i64>,
    /// As JSON.
    #[serde(skip)]
    pub(crate) details: Option<String>,
}

/// Its words are text, since another version of gatepost may have chosen them.
#[derive(Clone, Debug, Eq, Ord, PartialEq, PartialOrd, Serialize)]
pub struct StoredVerdict {
    pub state: State,
    pub reason: String,
    pub kind: Option<String>,
}

/// An answer, with the observation that it is part of.
#[derive(Clone, Copy)]
pub(crate) struct Found<'h> {
    pub observation: &'h Stored,
    pub answer: &'h Answer,
}

impl History {
    pub(crate) fn current(&self, file: File) -> Option<Found<'_>> {
        current_among(&self.observations, file)
    }

    /// Their id. They go with robots.txt's current state.
    pub(crate) fn stances(&self) -> Option<i64> {
        self.current(File::Robots)?.observation.stances
    }

    /// What the run found, before any recheck.
    pub(crate) fn first(&self, file: File) -> Option<Found<'_>> {
        self.observations.first()?.found(file)
    }

    /// What was current when `pass` came to this domain, and what it found.
    pub(crate) fn around(&self, pass: Pass, file: File) -> Option<[Found<'_>; 2]> {
        let nth = self.observations.iter().position(|observation| observation.pass == pass)?;
        Some([current_among(&self.observations[..nth], file)?, self.observations[nth].found(file)?])
    }

    /// Those of the run and its rechecks.
    pub(crate) fn own_observations(&self) -> impl Iterator<Item = &Stored> {
        own(&self.observations)
    }

    /// Whether it has ever given us an HTTP response.
    pub(crate) fn is_reachable(&self) -> bool {
        self.own_observations().any(|observation| observation.origin.is_some())
    }
}

fn own(observations: &[Stored]) -> impl Iterator<Item = &Stored> {
    observations.iter().filter(|observation| observation.pass.kind != PassKind::Crosscheck)
}

fn current_among(observations: &[Stored], file: File) -> Option<Found<'_>> {
    own(observations).filter_map(|observation| observation.found(file)).reduce(Found::then)
}

impl Stored {
    pub(crate) fn found(&self, file: File) -> Option<Found<'_>> {
        let answer = self.answers.iter().find(|answer| answer.file == file)?;
        Some(Found { observation: self, answer })
    }
}

impl Found<'_> {
    pub(crate) fn state(self) -> State {
        self.answer.verdict.state
    }

    /// The merge rule: a later answer replaces an earlier one, unless it says less.
    pub(crate) fn then(self, later: Self) -> Self {
        let is_unproven = self.answer.is_for(Reason::CatchAll) && later.answer.lacks_control();
        if later.weight() < self.weight() || is_unproven { self } else { later }
    }

    /// A definite answer says more than any other, and any other more than silence.
    fn weight(self) -> (bool, bool) {
        (self.state().is_definite(), self.observation.origin.is_some())
    }
}

impl Answer {
    pub(crate) fn is_for(&self, reason: Reason) -> bool {
        self.verdict.reason == reason.name()
    }

    /// Whether it passed for a file while the made-up name beside it went unanswered.
    pub(crate) fn lacks_control(&self) -> bool {
        // Inside a JSON string, the quotes would be escaped.
        self.details.as_ref().is_some_and(|details| details.contains(r#""controlled":false"#))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each step is `state`, then any of `catch-all`, `uncontrolled` and `crosscheck`.
    fn current(steps: &[&str]) -> usize {
        let observation = |(nth, step): (usize, &&str)| {
            let state = step.split(' ').next().unwrap().parse().unwrap();
            let kind =
                if step.contains("cross") { PassKind::Crosscheck } else { PassKind::Recheck };
            let reason = step.split(' ').nth(1).unwrap_or_default().to_owned();
            Stored {
                id: nth as i64,
                pass: Pass { id: nth as i64, kind },
                taken_at: Time(0),
                late_by: 0,
                probed_at: Time(0),
                worker: String::new(),
                analyser: 1,
                attempts: 1,
                origin: (state != State::Unreachable).then(String::new),
                stances: None,
                answers: vec![Answer {
                    file: File::Llms,
                    verdict: StoredVerdict { state, reason, kind: None },
                    status: None,
                    error: None,
                    final_url: None,
                    body: None,
                    details: Some(format!(r#"{{"controlled":{}}}"#, !step.contains("uncon"))),
                }],
            }
        };
        let observations: Vec<Stored> = steps.iter().enumerate().map(observation).collect();
        current_among(&observations, File::Llms).unwrap().observation.id as usize
    }

    #[test]
    fn only_a_definite_answer_replaces_a_definite_one() {
        for definite in ["present", "absent"] {
            for other in ["blocked", "error", "skipped", "unreachable"] {
                assert_eq!((current(&[definite, other]), current(&[other, definite])), (0, 1));
            }
            assert_eq!(current(&["present", "blocked", definite, "error"]), 2);
        }
    }

    #[test]
    fn among_unknowns_the_last_answer_stands_and_silence_is_none() {
        assert_eq!(current(&["unreachable", "error", "blocked", "unreachable"]), 2);
        assert_eq!(current(&["unreachable", "unreachable"]), 1);
    }

    #[test]
    fn a_catch_all_is_not_undone_by_a_control_that_went_unanswered() {
        assert_eq!(current(&["absent catch-all", "present uncontrolled"]), 0);
        assert_eq!(current(&["absent catch-all", "present"]), 1);
        assert_eq!(current(&["absent", "present uncontrolled"]), 1);
    }

    #[test]
    fn a_crosscheck_has_no_say() {
        assert_eq!(current(&["unreachable", "present crosscheck"]), 0);
    }
}
