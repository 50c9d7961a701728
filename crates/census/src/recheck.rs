//! `census recheck`: probing some domains again.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use gatepost_evidence::State;
use gatepost_files::Input;
use serde::{Deserialize, Serialize};

use crate::history::{History, Pass};
use crate::list::{self, Source};
use crate::store::{PassRecord, Scope};
use crate::{
    Census, CensusError, Effort, Event, File, Filter, Notice, PassKind, Probing, StoreError, Time,
    Transitions,
};

/// Which domains to probe again.
pub struct Choice {
    pub filter: Filter,
    /// Only these, if given.
    pub list: Option<Input>,
}

/// A choice as it is stored. The same one resumes an unfinished recheck.
#[derive(Debug, Deserialize, Serialize)]
pub struct Selection {
    #[serde(flatten)]
    pub filter: Filter,
    pub list_sha256: Option<String>,
}

/// What one recheck has done.
#[derive(Debug, Serialize)]
pub struct Rechecked {
    pub created_at: Time,
    pub selection: Selection,
    pub complete: bool,
    pub selected: usize,
    pub probed: usize,
    #[serde(flatten)]
    pub files: BTreeMap<File, Effect>,
}

#[derive(Debug, Default, Serialize)]
pub struct Effect {
    /// Of the current state.
    pub transitions: Transitions,
    /// New answers that the merge rule turned down, by their state.
    pub turned_down: BTreeMap<State, usize>,
    /// Why new answers were not definite, whether or not they were turned down.
    pub unknown_reasons: BTreeMap<String, usize>,
}

/// Needs a Tokio runtime, as a run does.
pub async fn recheck(
    db: &Path,
    choice: Choice,
    probing: Probing,
    stop: impl Future<Output = ()>,
    tell: &mut dyn FnMut(Event<'_>),
) -> Result<(Rechecked, Effort), CensusError> {
    let (equipped, census) = (probing.equip()?, Census::open_to_amend(db)?);
    let mut list = choice.list.as_ref().map(Source::open).transpose()?;
    let list_sha256 = list.as_mut().map(Source::sha256).transpose()?;
    let selection = Selection { filter: choice.filter.sorted(), list_sha256 };
    let pass = census.resume_or_begin(PassKind::Recheck, &selection, |pass| {
        each_chosen(&census, &selection.filter, list.as_mut(), tell, |history| {
            census.select(pass, history.id)
        })
    })?;
    let Some(pass) = pass else {
        return Ok((Rechecked::before_any(Time::now(), selection, 0), Effort::default()));
    };
    let (census, effort) = equipped.sit(census, pass, stop, tell).await?;
    Ok((Rechecked::of(&census, census.pass(pass)?)?, effort))
}

/// How many domains a new recheck would probe.
pub fn count_chosen(
    db: &Path,
    choice: &Choice,
    tell: &mut dyn FnMut(Event<'_>),
) -> Result<usize, CensusError> {
    let (census, mut count) = (Census::open(db)?, 0);
    let mut list = choice.list.as_ref().map(Source::open).transpose()?;
    each_chosen(&census, &choice.filter, list.as_mut(), tell, |_| {
        count += 1;
        Ok(())
    })?;
    Ok(count)
}

fn each_chosen(
    census: &Census,
    filter: &Filter,
    list: Option<&mut Source>,
    tell: &mut dyn FnMut(Event<'_>),
    mut take: impl FnMut(&History) -> Result<(), StoreError>,
) -> Result<(), CensusError> {
    census.require(filter.file)?;
    let mut consider =
        |history: &mut History| if filter.admits(history) { take(history) } else { Ok(()) };
    let Some(list) = list else { return Ok(census.each_history(Scope::All, consider)?) };
    let (mut seen, mut strangers) = (HashSet::new(), 0);
    let summary = list::read::<CensusError>(list, |entry| {
        let Some(mut history) = census.history(Scope::Name(&entry.name))? else {
            strangers += 1;
            return Ok(true);
        };
        Ok(seen.insert(history.id).then(|| consider(&mut history)).transpose()?.is_some())
    })?;
    tell(Event::Listed(&summary));
    if strangers > 0 {
        tell(Event::Notice(&Notice::NotInCensus { domains: strangers }));
    }
    Ok(())
}

impl Rechecked {
    pub(crate) fn of(census: &Census, record: PassRecord<Selection>) -> Result<Self, StoreError> {
        let mut rechecked = Self::before_any(record.created_at, record.selection, record.selected);
        census.each_history::<StoreError>(Scope::SelectedBy(record.pass), |history| {
            rechecked.add(history, record.pass);
            Ok(())
        })?;
        Ok(Self { complete: rechecked.probed == rechecked.selected, ..rechecked })
    }

    fn before_any(created_at: Time, selection: Selection, selected: usize) -> Self {
        let files = File::asked(false).iter().map(|&file| (file, Effect::default())).collect();
        Self { created_at, selection, complete: true, selected, probed: 0, files }
    }

    fn add(&mut self, history: &History, pass: Pass) {
        for file in File::ALL {
            let Some([before, found]) = history.around(pass, file) else { continue };
            let (effect, after) = (self.files.entry(file).or_default(), before.then(found));
            effect.transitions.add(before.state(), after.state());
            if after.observation.id != found.observation.id {
                *effect.turned_down.entry(found.state()).or_default() += 1;
            }
            if !found.state().is_definite() {
                *effect.unknown_reasons.entry(found.answer.verdict.reason.clone()).or_default() +=
                    1;
            }
            self.probed += usize::from(file == File::Robots);
        }
    }
}
