//! `census diff`: what changed between two runs. An unknown state is never a gain or a loss.

use std::collections::BTreeMap;

use gatepost_evidence::State;
use serde::Serialize;

use crate::error::{StoreError, StoreResult};
use crate::model::{File, History, StoredVerdict, Transitions};
use crate::store::{self, Census, Scope, StoredAccess};

/// Pairs of stance ids are counted first and looked up later, at most this many at a time.
const PAIRS_HELD: usize = 100_000;

/// The changes among the domains that both runs probed.
#[derive(Debug, Default, Serialize)]
pub struct Diff {
    pub in_both: usize,
    pub only_in_a: usize,
    pub only_in_b: usize,
    #[serde(flatten)]
    pub files: BTreeMap<File, FileDiff>,
    /// The changes for each crawler whose access changed on any domain, by its token.
    pub stances: BTreeMap<String, StanceDiff>,
    /// Differences in how the runs were made, which could be mistaken for changes.
    pub caveats: Vec<String>,
}

#[derive(Debug, Default, Serialize)]
pub struct FileDiff {
    pub gained: usize,
    pub lost: usize,
    pub kept: usize,
    pub never_had: usize,
    /// Domains whose state is not definite in one run, or in both.
    pub unknown: usize,
    /// The unweighted share with the file in A and in B, among domains definite in both.
    pub shares_present: Option<[f64; 2]>,
    pub transitions: Transitions,
}

#[derive(Debug, Default, Serialize)]
pub struct StanceDiff {
    pub tightened: usize,
    pub loosened: usize,
}

/// One file whose state differs between the two runs.
#[derive(Debug, Serialize)]
pub struct Difference<'h> {
    pub domain: &'h str,
    pub file: File,
    pub change: Direction,
    pub from: &'h StoredVerdict,
    pub to: &'h StoredVerdict,
}

#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Direction {
    Gained,
    Lost,
    Unknown,
}

pub fn diff<E: From<StoreError>>(
    a: &Census,
    b: &Census,
    mut take: impl FnMut(&Difference<'_>) -> Result<(), E>,
) -> Result<Diff, E> {
    let mut diff = Diff { caveats: caveats(a, b)?, ..Diff::default() };
    let mut pairs = BTreeMap::new();
    store::each_history::<E>(b, Scope::All, |new| {
        let old = store::find_history(a, Scope::Name(&new.name))?
            .filter(|old| old.is_listed && new.is_listed);
        let Some(old) = old else {
            diff.only_in_b += usize::from(new.is_listed);
            return Ok(());
        };
        diff.in_both += 1;
        let differences = File::ALL.map(|file| diff.add(&old, new, file));
        differences.iter().flatten().try_for_each(&mut take)?;
        if let Some(pair) = old.stances().zip(new.stances()) {
            *pairs.entry(pair).or_default() += 1;
        }
        if pairs.len() == PAIRS_HELD {
            diff.add_stances(a, b, std::mem::take(&mut pairs))?;
        }
        Ok(())
    })?;
    diff.add_stances(a, b, pairs)?;
    diff.only_in_a = store::tally_of_list(a)?.probed.saturating_sub(diff.in_both);
    diff.files.values_mut().for_each(FileDiff::sum_up);
    Ok(diff)
}

impl Diff {
    fn add<'h>(
        &mut self,
        old: &'h History,
        new: &'h History,
        file: File,
    ) -> Option<Difference<'h>> {
        let (from, to) = (&old.current(file)?.result.verdict, &new.current(file)?.result.verdict);
        self.files.entry(file).or_default().transitions.add(from.state, to.state);
        let change = match (from.state, to.state) {
            (from, to) if from == to => return None,
            (State::Absent, State::Present) => Direction::Gained,
            (State::Present, State::Absent) => Direction::Lost,
            _ => Direction::Unknown,
        };
        Some(Difference { domain: &new.name, file, change, from, to })
    }

    fn add_stances(
        &mut self,
        a: &Census,
        b: &Census,
        pairs: BTreeMap<(i64, i64), usize>,
    ) -> StoreResult<()> {
        for ((old, new), domains) in pairs {
            let old = store::stance_set(a, old)?;
            for (token, new) in store::stance_set(b, new)? {
                let Some(old) = old.get(&token).filter(|old| old.access != new.access) else {
                    continue;
                };
                let diff = self.stances.entry(token).or_default();
                let is_tighter =
                    new.access == StoredAccess::Blocked || old.access == StoredAccess::Allowed;
                *if is_tighter { &mut diff.tightened } else { &mut diff.loosened } += domains;
            }
        }
        Ok(())
    }
}

impl FileDiff {
    fn sum_up(&mut self) {
        use State::{Absent, Present};
        [self.gained, self.lost, self.kept, self.never_had] =
            [(Absent, Present), (Present, Absent), (Present, Present), (Absent, Absent)]
                .map(|(from, to)| self.transitions.between(from, to));
        self.unknown = self.transitions.count(|from, to| !from.is_definite() || !to.is_definite());
        let definite = self.gained + self.lost + self.kept + self.never_had;
        let share = |changed: usize| (self.kept + changed) as f64 / definite as f64;
        self.shares_present = (definite > 0).then(|| [self.lost, self.gained].map(share));
    }
}

fn caveats(a: &Census, b: &Census) -> StoreResult<Vec<String>> {
    let (old, new) = (a.plan()?, b.plan()?);
    let [old_start, new_start] =
        [a, b].map(|census| Ok(store::run_sessions(census)?.first().map(|first| first.started_at)));
    let mut caveats = Vec::new();
    let mut add_if = |applies: bool, text: &str| caveats.extend(applies.then(|| text.to_owned()));
    add_if(new_start? < old_start?, "B was begun before A, so gains and losses read backwards.");
    let has_other_list = old.list_sha256 != new.list_sha256;
    add_if(has_other_list, "The lists differ; only the domains that are in both are compared.");
    let is_sample = old.sample.or(new.sample).is_some();
    add_if(is_sample, "A sample over-represents the top ranks, and these counts are not weighted.");
    add_if(old.ignore_robots != new.ignore_robots, "Only one of the two obeyed robots.txt.");
    let is_mixed = store::analyser_versions(a)? != store::analyser_versions(b)?;
    add_if(is_mixed, "Different analysers judged the two; run `census reanalyze` on both first.");
    Ok(caveats)
}
