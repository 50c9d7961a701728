//! The result of a cross-check: how far the other client's results agree with ours.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;

use gatepost_evidence::{Cause, Reason, State};
use gatepost_text::{count, grouped};
use serde::{Deserialize, Serialize};

use super::excerpt::{BodyLimit, Excerpt};
use crate::error::{StoreError, StoreResult};
use crate::model::{File, ObservedFile, Pass, Share, StratumWeights, Time, Transitions};
use crate::store::{self, Census, Scope};

/// Disagreements past this many are counted but not listed.
const DISAGREEMENTS_KEPT: usize = 200;
const BODY_LIMIT: BodyLimit = BodyLimit::Lines(8);

/// Describes the sample of domains that a cross-check draws.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct CrosscheckSample {
    /// The sample is drawn equally from each state of this file.
    pub file: File,
    pub sample: NonZeroUsize,
    pub seed: u64,
}

/// The stored settings of a cross-check. A command with the same settings resumes it.
#[derive(Debug, Deserialize, Serialize)]
pub struct CrosscheckSetup {
    #[serde(flatten)]
    pub draw: CrosscheckSample,
    /// The other client's file name.
    pub client: String,
    pub client_version: String,
    /// `None` if the other client sent its own User-Agent.
    pub user_agent: Option<String>,
    #[serde(rename = "worker")]
    pub vantage: Option<String>,
    pub proxy: bool,
}

#[derive(Debug, Serialize)]
pub struct CrosscheckResult {
    pub created_at: Time,
    #[serde(flatten)]
    pub setup: CrosscheckSetup,
    pub complete: bool,
    pub selected: usize,
    pub probed: usize,
    /// Says why the result is useless, if the other client could not reach most live domains.
    pub problem: Option<String>,
    /// The agreement on each file, grouped by the state that we found.
    #[serde(flatten)]
    pub files: BTreeMap<File, BTreeMap<State, Agreement>>,
    /// Counts of each pair of our state and the other client's.
    pub transitions: BTreeMap<File, Transitions>,
    /// `None` if the sample has no unreachable domain, or if there is a `problem`.
    pub unreachable: Option<AliveEstimate>,
    /// Disagreements with a definite state of ours come first.
    pub disagreements: Vec<Disagreement>,
}

#[derive(Debug, Default, Serialize)]
pub struct Agreement {
    pub sampled: usize,
    pub agreed: usize,
    pub disagreed: usize,
    /// The other client was refused, which is no evidence against our result.
    pub refused: usize,
    /// The other client got an error or no response, where we have a definite state.
    pub unanswered: usize,
    /// `agreed / (agreed + disagreed)`
    pub agreement: Option<f64>,
}

/// Estimates how many of the domains that we could not reach do answer the other client.
#[derive(Debug, Serialize)]
pub struct AliveEstimate {
    pub population: usize,
    pub sampled: usize,
    pub answered: usize,
    pub share: Share,
    pub estimated_alive: usize,
}

#[derive(Debug, Serialize)]
pub struct Disagreement {
    pub domain: String,
    pub file: File,
    pub ours: Excerpt,
    pub theirs: Excerpt,
}

impl CrosscheckResult {
    pub(crate) fn of(census: &Census, pass: Pass) -> StoreResult<Self> {
        let record = store::pass_record(census, pass)?;
        let mut checked = Self {
            created_at: record.created_at,
            setup: record.selection,
            complete: false,
            selected: record.selected,
            probed: 0,
            problem: None,
            files: BTreeMap::new(),
            transitions: BTreeMap::new(),
            unreachable: None,
            disagreements: Vec::new(),
        };
        let (mut disagreements, mut connectivity) = (BTreeMap::new(), Connectivity::default());
        store::each_history::<StoreError>(census, Scope::SelectedBy(pass), |history| {
            for file in File::ALL {
                let Some([ours, theirs]) = history.before_and_in(pass, file) else { continue };
                if file == checked.setup.draw.file {
                    checked.probed += 1;
                    connectivity.add(ours, theirs);
                }
                if checked.count(ours, theirs) {
                    let is_other_file = file != checked.setup.draw.file;
                    let order = (!ours.state().is_definite(), is_other_file, history.id, file);
                    let excerpt = |found| Excerpt::of(census, found, BODY_LIMIT);
                    let (ours, theirs) = (excerpt(ours)?, excerpt(theirs)?);
                    let domain = history.name.clone();
                    disagreements.insert(order, Disagreement { domain, file, ours, theirs });
                    if disagreements.len() > DISAGREEMENTS_KEPT {
                        disagreements.pop_last();
                    }
                }
            }
            Ok(())
        })?;
        let population = store::populations(census, pass)?.get(&State::Unreachable).copied();
        let states = checked.files.get(&checked.setup.draw.file);
        let asked = states.and_then(|states| states.get(&State::Unreachable));
        let problem = connectivity.problem();
        let estimate =
            |it: &Agreement| AliveEstimate::of(population?, it.sampled, connectivity.only_theirs);
        let unreachable = asked.filter(|_| problem.is_none()).and_then(estimate);
        let complete = checked.probed == checked.selected;
        let disagreements = disagreements.into_values().collect();
        Ok(Self { problem, complete, unreachable, disagreements, ..checked })
    }

    /// Counts one pair of results, and returns whether they disagree.
    fn count(&mut self, ours: ObservedFile<'_>, theirs: ObservedFile<'_>) -> bool {
        let file = ours.result.file;
        self.transitions.entry(file).or_default().add(ours.state(), theirs.state());
        let counts = self.files.entry(file).or_default().entry(ours.state()).or_default();
        let disagreed = counts.disagreed;
        counts.sampled += 1;
        *match (ours.state(), theirs.state()) {
            (ours, theirs) if ours == theirs => &mut counts.agreed,
            (State::Unreachable, _) => &mut counts.disagreed,
            _ if is_refusal(theirs) => &mut counts.refused,
            (ours, theirs) if ours.is_definite() && !theirs.is_definite() => &mut counts.unanswered,
            _ => &mut counts.disagreed,
        } += 1;
        let judged = counts.agreed + counts.disagreed;
        counts.agreement = (judged > 0).then(|| counts.agreed as f64 / judged as f64);
        counts.disagreed > disagreed
    }
}

/// Whether the site refused the request, or its robots.txt was blocked or disallowed the file.
fn is_refusal(found: ObservedFile<'_>) -> bool {
    let is_robots_blocked =
        found.observation.file(File::Robots).is_some_and(|robots| robots.state() == State::Blocked);
    found.state() == State::Blocked
        || found.state() == State::Skipped
            && (is_robots_blocked || found.result.has_reason(Reason::Failed(Cause::Disallowed)))
}

impl AliveEstimate {
    fn of(population: usize, sampled: usize, answered: usize) -> Option<Self> {
        let share =
            StratumWeights::stratified([population], [sampled]).share([answered], [sampled])?;
        let estimated_alive = (share.fraction * population as f64).round() as usize;
        Some(Self { population, sampled, answered, share, estimated_alive })
    }
}

/// Checks that a cross-check's client had a working network. If not, its failures mean nothing.
#[derive(Default)]
struct Connectivity {
    /// How many domains answered us. `missed` counts those that did not answer the other client.
    alive: usize,
    missed: usize,
    /// How many domains answered only the other client.
    only_theirs: usize,
    /// The other client's first error on a domain that answered us, and its first on any other.
    errors: [Option<String>; 2],
}

impl Connectivity {
    fn add(&mut self, ours: ObservedFile<'_>, theirs: ObservedFile<'_>) {
        let [is_alive, has_answered] = [ours, theirs].map(|it| it.observation.origin.is_some());
        self.alive += usize::from(is_alive);
        self.missed += usize::from(is_alive && !has_answered);
        self.only_theirs += usize::from(!is_alive && has_answered);
        let error = &mut self.errors[usize::from(!is_alive)];
        if !has_answered && error.is_none() {
            *error = theirs.observation.file(File::Robots).and_then(|it| it.result.error.clone());
        }
    }

    fn problem(&self) -> Option<String> {
        let error = self.errors.iter().flatten().next()?;
        let finding = match (self.alive, self.only_theirs) {
            (0, 0) => "any domain".to_owned(),
            (alive, _) if self.missed * 2 > alive => {
                let [missed, alive] = [grouped(self.missed), count(alive, "domain")];
                format!("{missed} of the {alive} that answered gatepost")
            }
            _ => return None,
        };
        Some(format!(
            "The other client had no response from {finding} ({error}), so this shows nothing. Check --client, --proxy and the network flags."
        ))
    }
}
