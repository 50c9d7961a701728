//! What a recheck selected, and how it changed the current states.

use std::collections::BTreeMap;

use gatepost_evidence::State;
use serde::{Deserialize, Serialize};

use crate::error::{StoreError, StoreResult};
use crate::model::{File, Filter, History, Pass, Time, Transitions};
use crate::store::{self, Census, Scope};

/// The stored selection of a recheck. A command with the same selection resumes it.
#[derive(Debug, Deserialize, Serialize)]
pub struct StoredSelection {
    #[serde(flatten)]
    pub filter: Filter,
    pub list_sha256: Option<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub trust_bursts: bool,
}

/// What one recheck has done.
#[derive(Debug, Serialize)]
pub struct RecheckResult {
    pub created_at: Time,
    pub selection: StoredSelection,
    pub complete: bool,
    pub selected: usize,
    pub probed: usize,
    #[serde(flatten)]
    pub files: BTreeMap<File, RecheckEffect>,
}

#[derive(Debug, Default, Serialize)]
pub struct RecheckEffect {
    /// How the current states changed.
    pub transitions: Transitions,
    /// New results that the merge rule rejected, counted by their state.
    pub turned_down: BTreeMap<State, usize>,
    /// Why new results were not definite, whether or not the merge rule rejected them.
    pub unknown_reasons: BTreeMap<String, usize>,
}

impl RecheckResult {
    pub(crate) fn of(census: &Census, pass: Pass) -> StoreResult<Self> {
        let record = store::pass_record(census, pass)?;
        let mut rechecked = Self::empty(record.created_at, record.selection, record.selected);
        store::each_history::<StoreError>(census, Scope::SelectedBy(pass), |history| {
            rechecked.add(history, pass);
            Ok(())
        })?;
        Ok(Self { complete: rechecked.probed == rechecked.selected, ..rechecked })
    }

    pub(crate) fn empty(created_at: Time, selection: StoredSelection, selected: usize) -> Self {
        let files =
            File::asked(false).iter().map(|&file| (file, RecheckEffect::default())).collect();
        Self { created_at, selection, complete: true, selected, probed: 0, files }
    }

    fn add(&mut self, history: &History, pass: Pass) {
        for file in File::ALL {
            let Some([before, found]) = history.before_and_in(pass, file) else { continue };
            let (effect, after) = (self.files.entry(file).or_default(), before.merged_with(found));
            effect.transitions.add(before.state(), after.state());
            if after.observation.id != found.observation.id {
                *effect.turned_down.entry(found.state()).or_default() += 1;
            }
            if !found.state().is_definite() {
                let reason = found.result.verdict.reason.clone();
                *effect.unknown_reasons.entry(reason).or_default() += 1;
            }
            self.probed += usize::from(file == File::Robots);
        }
    }
}
