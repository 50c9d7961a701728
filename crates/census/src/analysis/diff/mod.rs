//! `census diff`: what changed between two runs. An unknown state is never a gain or a loss.

mod explanations;

use std::collections::{BTreeMap, BTreeSet};

use gatepost_evidence::State;
use serde::Serialize;

use self::explanations::{Change, off_site_host};
pub use self::explanations::{Explanation, Source};
use super::report::find_bursts;
use crate::error::{StoreError, StoreResult};
use crate::model::{File, History, StoredAccess, StoredVerdict, Transitions};
use crate::store::{self, Census, Scope};

/// Pairs of stance ids are counted first and looked up later, at most this many at a time.
const PAIRS_HELD: usize = 100_000;

/// A domain's stance ids in both runs, and the other site that gave its robots.txt, if any did.
type StancePair = ((i64, i64), Option<String>);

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
    #[serde(flatten)]
    pub all: StateChanges,
    /// The same without the domains whose answer came from another site in either run.
    pub of_own_site: StateChanges,
    /// The hosts and vendors that account for many of the changes, the largest first.
    pub explained_by: Vec<Explanation>,
}

#[derive(Debug, Default, Serialize)]
pub struct StateChanges {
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
    /// The other site that answered for the domain, in either run.
    pub off_site_host: Option<&'h str>,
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
    let (mut pairs, mut sources) = (BTreeMap::new(), File::ALL.map(|_| Default::default()));
    store::each_history::<E>(b, Scope::All, |new| {
        let old = store::find_history(a, Scope::Name(&new.name))?
            .filter(|old| old.is_listed && new.is_listed);
        let Some(old) = old else {
            diff.only_in_b += usize::from(new.is_listed);
            return Ok(());
        };
        diff.in_both += 1;
        let differences = File::ALL.map(|file| diff.add(&old, new, file));
        for difference @ &Difference { file, change, .. } in differences.iter().flatten() {
            let sources: &mut explanations::Counter = &mut sources[file as usize];
            match change {
                Direction::Gained => sources.add_file(Change::Gained, file, (b, new), &old)?,
                Direction::Lost => sources.add_file(Change::Lost, file, (a, &old), new)?,
                Direction::Unknown => {}
            }
            take(difference)?;
        }
        if let Some(ids) = old.stances().zip(new.stances()) {
            let host = off_site_host([new, &old], File::Robots).map(str::to_owned);
            *pairs.entry((ids, host)).or_default() += 1;
        }
        if pairs.len() == PAIRS_HELD {
            let pairs = std::mem::take(&mut pairs);
            diff.add_stances(a, b, pairs, &mut sources[File::Robots as usize])?;
        }
        Ok(())
    })?;
    diff.add_stances(a, b, pairs, &mut sources[File::Robots as usize])?;
    diff.only_in_a = store::tally_of_list(a)?.probed.saturating_sub(diff.in_both);
    for (&file, changes) in &mut diff.files {
        changes.all.sum_up();
        changes.of_own_site.sum_up();
        changes.explained_by = std::mem::take(&mut sources[file as usize]).finish();
    }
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
        let (changes, off_site_host) =
            (self.files.entry(file).or_default(), off_site_host([old, new], file));
        changes.all.transitions.add(from.state, to.state);
        if off_site_host.is_none() {
            changes.of_own_site.transitions.add(from.state, to.state);
        }
        let change = match (from.state, to.state) {
            (from, to) if from == to => return None,
            (State::Absent, State::Present) => Direction::Gained,
            (State::Present, State::Absent) => Direction::Lost,
            _ => Direction::Unknown,
        };
        Some(Difference { domain: &new.name, file, change, from, to, off_site_host })
    }

    fn add_stances(
        &mut self,
        a: &Census,
        b: &Census,
        pairs: BTreeMap<StancePair, usize>,
        sources: &mut explanations::Counter,
    ) -> StoreResult<()> {
        for (((old, new), host), domains) in pairs {
            let (old, mut changes) = (store::stance_set(a, old)?, BTreeSet::new());
            for (token, new) in store::stance_set(b, new)? {
                let Some(old) = old.get(&token).filter(|old| old.access != new.access) else {
                    continue;
                };
                let diff = self.stances.entry(token).or_default();
                let is_tighter =
                    new.access == StoredAccess::Blocked || old.access == StoredAccess::Allowed;
                *if is_tighter { &mut diff.tightened } else { &mut diff.loosened } += domains;
                changes.insert(if is_tighter { Change::Tightened } else { Change::Loosened });
            }
            changes.into_iter().for_each(|it| sources.add_domains(it, host.as_deref(), domains));
        }
        Ok(())
    }
}

impl StateChanges {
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
    let [old_start, new_start] = [a, b].map(store::first_probed_at);
    let mut caveats = Vec::new();
    let mut add_if = |applies: bool, text: &str| caveats.extend(applies.then(|| text.to_owned()));
    add_if(new_start? < old_start?, "B was begun before A, so gains and losses read backwards.");
    let has_other_list = old.list_sha256 != new.list_sha256;
    add_if(has_other_list, "The lists differ; only the domains that are in both are compared.");
    let is_sample = old.sample.or(new.sample).is_some();
    add_if(is_sample, "A sample over-represents the top ranks, and these counts are not weighted.");
    add_if(
        store::is_import(a)? != store::is_import(b)?,
        "Only one of the two is from an archive, whose crawler made no control request and may have been answered differently.",
    );
    add_if(
        [a, b]
            .map(find_bursts)
            .into_iter()
            .collect::<StoreResult<Vec<_>>>()?
            .iter()
            .flatten()
            .any(|it| it.recheck.is_some()),
        "In part of a run our own network seems to have answered for the sites; `census report` prints the recheck that mends it.",
    );
    add_if(old.ignore_robots != new.ignore_robots, "Only one of the two obeyed robots.txt.");
    let is_mixed = store::analyser_versions(a)? != store::analyser_versions(b)?;
    add_if(is_mixed, "Different analysers judged the two; run `census reanalyze` on both first.");
    Ok(caveats)
}
