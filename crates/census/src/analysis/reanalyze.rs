//! `census reanalyze`: judges the stored exchanges again, with no request.

use std::collections::BTreeMap;
use std::path::Path;

use gatepost_crawlers::Registry;
use gatepost_evidence::{ANALYSER_VERSION, BodyEnd, Exchange, Reason, State};
use serde::Serialize;

use super::replay::replay;
use super::report::{Anomaly, find_bursts, mark_bursts};
use crate::error::{StoreError, StoreProblem, StoreResult};
use crate::model::{File, FileResult, History, StoredObservation, StoredVerdict, Transitions};
use crate::probing::{Analyser, JudgedProbe};
use crate::store::{self, Census, Scope, Writer};

const EXAMPLES: usize = 100;

/// The output of `census reanalyze`.
#[derive(Debug, Default, Serialize)]
pub struct Reanalysis {
    pub dry_run: bool,
    pub analyser: u32,
    pub observations: usize,
    /// How many files got another state, reason or kind.
    pub verdicts_changed: usize,
    pub details_changed: usize,
    pub stances_changed: usize,
    /// Old verdicts that were kept although the stored, trimmed body now reads differently.
    pub doubtful: usize,
    /// How the current states changed.
    pub transitions: BTreeMap<File, Transitions>,
    /// The first few changed verdicts.
    pub changes: Vec<Change>,
    /// The windows in which our own network seems to have answered for the sites.
    pub anomalies: Vec<Anomaly>,
}

#[derive(Debug, Serialize)]
pub struct Change {
    pub domain: String,
    pub file: File,
    pub from: StoredVerdict,
    pub to: StoredVerdict,
}

/// Works in one transaction. `on_doubtful` receives each domain that only a recheck can decide.
pub fn reanalyze<E: From<StoreError>>(
    db: &Path,
    registry: Registry,
    dry_run: bool,
    mut on_doubtful: impl FnMut(&str) -> Result<(), E>,
) -> Result<Reanalysis, E> {
    let census = if dry_run { Census::open(db) } else { Census::open_to_amend(db) }?;
    let mut reanalyser = Reanalyser {
        census: &census,
        analyser: Analyser::new(registry, census.plan()?.full),
        writer: Writer::new(&census),
        summary: Reanalysis { dry_run, analyser: ANALYSER_VERSION, ..Reanalysis::default() },
    };
    let mut reanalyse_all = || {
        store::each_history(&census, Scope::All, |history| {
            let doubtful_before = reanalyser.summary.doubtful;
            reanalyser.domain(history)?;
            let has_doubtful = reanalyser.summary.doubtful > doubtful_before;
            if has_doubtful { on_doubtful(&history.name) } else { Ok(()) }
        })
    };
    if dry_run { reanalyse_all() } else { census.atomically(reanalyse_all) }?;
    let anomalies = if dry_run { find_bursts(&census) } else { mark_bursts(&census) }?;
    Ok(Reanalysis { anomalies, ..reanalyser.summary })
}

struct Reanalyser<'c> {
    census: &'c Census,
    analyser: Analyser,
    writer: Writer<'c>,
    summary: Reanalysis,
}

impl Reanalyser<'_> {
    fn domain(&mut self, history: &mut History) -> StoreResult<()> {
        let states = |history: &History| File::ALL.map(|file| Some(history.current(file)?.state()));
        let before = states(history);
        for observation in &mut history.observations {
            self.observation(&history.name, observation)?;
        }
        for ((file, before), after) in File::ALL.into_iter().zip(before).zip(states(history)) {
            if let Some((before, after)) = before.zip(after) {
                self.summary.transitions.entry(file).or_default().add(before, after);
            }
        }
        if history.observations.len() > 1 && !self.summary.dry_run {
            store::mark_current(self.census, history)?;
        }
        Ok(())
    }

    fn observation(&mut self, domain: &str, stored: &mut StoredObservation) -> StoreResult<()> {
        if stored.analyser > ANALYSER_VERSION {
            return Err(self.census.error(StoreProblem::NewerAnalyser(stored.analyser)));
        }
        let (probes, is_older) = (replay(self.census, stored)?, stored.analyser < ANALYSER_VERSION);
        let mut judgement = self.analyser.judge(&probes);
        self.summary.observations += 1;
        for mut new in judgement.results {
            let Some(old) = stored.results.iter_mut().find(|old| old.file == new.file) else {
                continue;
            };
            let is_trimmed =
                probes.file(new.file).is_some_and(|judged| was_judged_on_more_bytes(old, judged));
            let is_settled = is_trimmed && is_settled_by_redirect(old, &new);
            if is_settled && new.has_reason(Reason::Redirected) {
                new.verdict.kind.clone_from(&old.verdict.kind);
            }
            if old.verdict != new.verdict && is_trimmed && !is_settled {
                self.summary.doubtful += usize::from(is_older);
                if new.file == File::Robots {
                    judgement.stances = self.analyser.stances_if(old.verdict.state, &probes);
                }
            } else if (&old.verdict, &old.details) != (&new.verdict, &new.details) {
                self.revise(domain, stored.id, old, new)?;
            }
        }
        let stances = judgement.stances.as_ref();
        let known = stances.map(|json| self.writer.known_stances_id(json)).transpose()?;
        let has_new_stances = known != stored.stances.map(Some);
        self.summary.stances_changed += usize::from(has_new_stances);
        if (has_new_stances || is_older) && !self.summary.dry_run {
            self.writer.set_stances(stored.id, stances)?;
        }
        Ok(())
    }

    fn revise(
        &mut self,
        domain: &str,
        observation: i64,
        old: &mut FileResult,
        new: FileResult,
    ) -> StoreResult<()> {
        let summary = &mut self.summary;
        if old.verdict == new.verdict {
            summary.details_changed += 1;
        } else {
            summary.verdicts_changed += 1;
            summary.changes.extend((summary.changes.len() < EXAMPLES).then(|| Change {
                domain: domain.to_owned(),
                file: new.file,
                from: old.verdict.clone(),
                to: new.verdict.clone(),
            }));
        }
        (old.verdict, old.details) = (new.verdict, new.details);
        if summary.dry_run { Ok(()) } else { self.writer.revise(observation, old) }
    }
}

/// Whether the body was trimmed after the stored verdict was reached. The start of a page can look
/// like a bot wall or like the file, so a verdict on a trimmed body never replaces the original.
fn was_judged_on_more_bytes(stored: &FileResult, JudgedProbe { probe, .. }: &JudgedProbe) -> bool {
    let is_trimmed = |exchange: &Exchange| {
        exchange.response.as_ref().is_some_and(|response| response.end == BodyEnd::Trimmed)
    };
    stored.verdict.state != State::Present && is_trimmed(&probe.file)
        || stored.has_reason(Reason::CatchAll) && probe.control.as_ref().is_some_and(is_trimmed)
}

/// Whether the new verdict follows from where a redirect led, which the rest of the body cannot change.
fn is_settled_by_redirect(old: &FileResult, new: &FileResult) -> bool {
    new.has_reason(Reason::Redirected) && old.verdict.state == State::Absent
        || [Reason::Consent, Reason::SignIn].into_iter().any(|reason| new.has_reason(reason))
            && !old.has_reason(Reason::Challenge)
}
