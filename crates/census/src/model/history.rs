//! A domain's observations, and the merge rule that picks each file's current state among them.

use gatepost_evidence::{Reason, State};
use serde::{Deserialize, Serialize};

use super::details::ControlOutcome;
use super::file::File;
use super::pass::{Pass, PassKind};
use super::site::off_site_host;
use super::time::Time;

/// Captures within 31 days of each other are taken to be from one crawl.
pub(crate) const ONE_CRAWL_MS: i64 = 31 * 86_400_000;

/// A domain with all its observations.
#[derive(Debug, Default)]
pub(crate) struct History {
    pub id: i64,
    pub name: String,
    pub rank: Option<u32>,
    /// False for a domain that is only in a control group, and not in the run's own list.
    pub is_listed: bool,
    /// The observations in the order of `StoredObservation::order`.
    pub observations: Vec<StoredObservation>,
}

/// One probing of a domain, as read from the store, without its exchanges.
#[derive(Debug)]
pub(crate) struct StoredObservation {
    pub id: i64,
    pub pass: Pass,
    /// When the domain was dequeued, which is when its name was looked up.
    pub taken_at: Time,
    /// The delay in ms between its turn in the list and `taken_at`, such as after a crash.
    pub late_by: i64,
    /// When its requests began.
    pub probed_at: Time,
    pub worker: String,
    /// The `ANALYSER_VERSION` that gave the verdicts.
    pub analyser: u32,
    pub attempts: u32,
    /// The origin that answered, or `None` if there was no HTTP response.
    pub origin: Option<String>,
    /// The id of the stored row that says how much each crawler may fetch.
    pub stances: Option<i64>,
    /// Whether it is part of a burst, in which our own network probably answered for the sites.
    pub is_suspect: bool,
    pub results: Vec<FileResult>,
}

/// What one observation found for one file.
#[derive(Clone, Debug, Serialize)]
pub struct FileResult {
    #[serde(skip)]
    pub file: File,
    #[serde(flatten)]
    pub verdict: StoredVerdict,
    pub status: Option<u16>,
    pub error: Option<String>,
    pub final_url: Option<String>,
    #[serde(skip)]
    /// The id of the stored body.
    pub(crate) body: Option<i64>,
    /// The JSON of `RobotsDetails` or `LlmsDetails`, if the file is present.
    #[serde(skip)]
    pub(crate) details: Option<String>,
}

/// The reason and kind are strings, since another version of gatepost may have written them.
#[derive(Clone, Debug, Deserialize, Eq, Ord, PartialEq, PartialOrd, Serialize)]
pub struct StoredVerdict {
    pub state: State,
    pub reason: String,
    pub kind: Option<String>,
}

/// A file's result, with the observation that it belongs to.
#[derive(Clone, Copy)]
pub(crate) struct ObservedFile<'h> {
    pub observation: &'h StoredObservation,
    pub result: &'h FileResult,
}

impl History {
    pub(crate) fn current(&self, file: File) -> Option<ObservedFile<'_>> {
        current_among(&self.observations, file)
    }

    /// Returns the id of the stances that go with robots.txt's current state.
    pub(crate) fn stances(&self) -> Option<i64> {
        self.current(File::Robots)?.observation.stances
    }

    /// Returns what the run found, before any recheck.
    pub(crate) fn first(&self, file: File) -> Option<ObservedFile<'_>> {
        let of_run = self.observations.partition_point(|observation| observation.pass == Pass::RUN);
        current_among(&self.observations[..of_run], file)
    }

    /// Returns the result that was current before `pass`, and the result that `pass` found.
    pub(crate) fn before_and_in(&self, pass: Pass, file: File) -> Option<[ObservedFile<'_>; 2]> {
        let nth = self.observations.iter().position(|observation| observation.pass == pass)?;
        Some([current_among(&self.observations[..nth], file)?, self.observations[nth].file(file)?])
    }

    /// Returns the observations of the run and its rechecks, which probe failed domains again. A
    /// cross-check only compares our client with another, so it changes no state.
    pub(crate) fn counted_observations(&self) -> impl Iterator<Item = &StoredObservation> {
        without_crosschecks(&self.observations)
    }

    /// Whether the domain has ever given us an HTTP response.
    pub(crate) fn is_reachable(&self) -> bool {
        let has_trusted = self.counted_observations().any(|observation| !observation.is_suspect);
        self.counted_observations().any(|it| it.origin.is_some() && !(it.is_suspect && has_trusted))
    }

    /// Whether the file's current answer came from another registrable domain.
    pub(crate) fn is_off_site(&self, file: File) -> bool {
        self.current(file).is_some_and(|found| found.result.off_site_host(&self.name).is_some())
    }
}

fn without_crosschecks(
    observations: &[StoredObservation],
) -> impl Iterator<Item = &StoredObservation> {
    observations.iter().filter(|observation| observation.pass.kind != PassKind::Crosscheck)
}

fn current_among(observations: &[StoredObservation], file: File) -> Option<ObservedFile<'_>> {
    without_crosschecks(observations)
        .filter_map(|observation| observation.file(file))
        .reduce(ObservedFile::merged_with)
}

impl StoredObservation {
    /// Probes are ordered as they were stored, which does not depend on clocks. The captures of an
    /// import all belong to its run and may be stored in any order, so they are ordered by time.
    pub(crate) fn order(&self) -> impl Ord + use<> {
        let is_of_run = self.pass == Pass::RUN;
        // Of two captures in one second, HTTPS counts, and then a file that is present.
        let is_present = self.results.iter().any(|it| it.verdict.state == State::Present);
        (!is_of_run, is_of_run.then(|| (self.probed_at, self.is_https(), is_present)), self.id)
    }

    fn is_https(&self) -> bool {
        self.origin.as_ref().is_some_and(|origin| origin.starts_with("https:"))
    }

    pub(crate) fn file(&self, file: File) -> Option<ObservedFile<'_>> {
        let result = self.results.iter().find(|result| result.file == file)?;
        Some(ObservedFile { observation: self, result })
    }
}

impl ObservedFile<'_> {
    pub(crate) fn state(self) -> State {
        self.result.verdict.state
    }

    /// The merge rule: a later result replaces an earlier one, unless it is less certain. Only a
    /// control request can show a catch-all, so a result whose control failed does not replace that verdict.
    /// A suspect result replaces nothing, and anything else replaces it.
    pub(crate) fn merged_with(self, later: Self) -> Self {
        if self.observation.is_suspect || later.observation.is_suspect {
            return if later.observation.is_suspect { self } else { later };
        }
        let is_unproven = self.result.has_reason(Reason::CatchAll) && later.result.lacks_control();
        let stands = later.certainty() < self.certainty() || self.is_preferred_to(later);
        if stands || is_unproven { self } else { later }
    }

    /// Whether this is a definite capture over HTTPS, and `later` one over HTTP from the same crawl.
    /// A live run, too, tries HTTP only if HTTPS gives no answer.
    pub(crate) fn is_preferred_to(self, later: Self) -> bool {
        let (own, later) = (self.observation, later.observation);
        later.pass == Pass::RUN
            && own.is_https()
            && !later.is_https()
            && self.state().is_definite()
            && later.probed_at.0 - own.probed_at.0 <= ONE_CRAWL_MS
    }

    /// A definite state ranks highest, then any other HTTP response, then no response, and then no request.
    fn certainty(self) -> (bool, bool, bool) {
        let was_asked = !self.result.has_reason(Reason::NotAsked);
        (self.state().is_definite(), was_asked, self.observation.origin.is_some())
    }
}

impl FileResult {
    pub(crate) fn has_reason(&self, reason: Reason) -> bool {
        self.verdict.reason == reason.name()
    }

    /// The host that gave the last response, if that is on another registrable domain than `domain`.
    pub(crate) fn off_site_host(&self, domain: &str) -> Option<&str> {
        off_site_host(domain, self.final_url.as_deref()?)
    }

    /// Whether the file looked present but its control request, for a random name, failed.
    pub(crate) fn lacks_control(&self) -> bool {
        let outcome = self.details.as_deref().map(serde_json::from_str);
        matches!(outcome, Some(Ok(ControlOutcome { controlled: false })))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each step is `state`, then any of `catch-all`, `not-asked`, `uncontrolled`, `suspect` and `crosscheck`.
    fn observations(steps: &[&str]) -> Vec<StoredObservation> {
        let observation = |(nth, step): (usize, &&str)| {
            let state = step.split(' ').next().unwrap().parse().unwrap();
            let kind =
                if step.contains("cross") { PassKind::Crosscheck } else { PassKind::Recheck };
            let reason = step.split(' ').nth(1).unwrap_or_default().to_owned();
            StoredObservation {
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
                is_suspect: step.contains("suspect"),
                results: vec![FileResult {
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
        steps.iter().enumerate().map(observation).collect()
    }

    /// Returns the index of the step whose result is current.
    fn current(steps: &[&str]) -> usize {
        current_among(&observations(steps), File::Llms).unwrap().observation.id as usize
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
    fn only_the_controlled_field_says_that_a_control_is_lacking() {
        for (details, lacks_control) in [
            (r#"{"title":"A","controlled":false}"#, true),
            (r#"{ "controlled" : false }"#, true),
            (r#"{"title":"\"controlled\":false","controlled":true}"#, false),
            (r#"{"som":{"controlled":false},"controlled":true}"#, false),
            (r#"{"usage":{"controlled":false}}"#, false),
        ] {
            let mut history = observations(&["absent catch-all", "present"]);
            history[1].results[0].details = Some(details.to_owned());
            assert_eq!(history[1].results[0].lacks_control(), lacks_control, "{details}");
            let current = current_among(&history, File::Llms).unwrap().state();
            assert_eq!(current == State::Absent, lacks_control, "{details}");
        }
    }

    #[test]
    fn a_suspect_answer_replaces_nothing_and_anything_replaces_it() {
        for other in ["present", "blocked", "unreachable"] {
            assert_eq!(current(&[other, "absent suspect"]), 0);
            assert_eq!(current(&["absent suspect", other, "absent suspect"]), 1);
        }
    }

    #[test]
    fn a_file_that_was_not_asked_for_keeps_its_earlier_state() {
        assert_eq!(current(&["skipped not-asked", "blocked", "skipped not-asked"]), 1);
    }

    #[test]
    fn a_crosscheck_changes_no_state() {
        assert_eq!(current(&["unreachable", "present crosscheck"]), 0);
    }
}
