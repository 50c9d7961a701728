//! Compares one label from an outside table with what the census found.

use std::cell::OnceCell;

use gatepost_evidence::State;
use gatepost_robots::Robots;
use gatepost_text::shorten;

use super::columns::LabelledField;
use crate::error::StoreResult;
use crate::model::{File, History, StanceSet, StoredAccess};
use crate::store::{self, Census};

pub(super) enum Outcome {
    /// Our value and the label, in the same vocabulary.
    Pair(String, String),
    Unknown,
    /// The label could not be parsed. The text says what was expected.
    Unreadable(&'static str),
}

/// What the census found for one domain.
pub(super) struct CensusSide<'a> {
    census: &'a Census,
    history: &'a History,
    stances: OnceCell<StanceSet>,
}

impl<'a> CensusSide<'a> {
    pub(super) fn of(census: &'a Census, history: &'a History) -> Self {
        Self { census, history, stances: OnceCell::new() }
    }

    pub(super) fn compare(&self, field: &LabelledField, label: &str) -> StoreResult<Outcome> {
        let label = label.trim_end_matches('.').to_lowercase();
        if ["unknown", "n/a", "#n/a", "na", "nan", "null", "?", "-"].contains(&label.as_str()) {
            return Ok(Outcome::Unknown);
        }
        match field {
            LabelledField::State(file) => Ok(self.state(*file, &label)),
            LabelledField::Kind(file) => Ok(self.kind(*file, &label)),
            LabelledField::Stance(token) => self.stance(token, &label),
        }
    }

    fn state(&self, file: File, label: &str) -> Outcome {
        let as_answer =
            yes_or_no(label).map(|has| if has { State::Present } else { State::Absent });
        let Some(theirs) = label.parse().ok().or(as_answer) else {
            return Outcome::Unreadable("a state, or yes or no");
        };
        match self.history.current(file).map(|found| found.state()) {
            Some(ours) if ours.is_definite() == theirs.is_definite() => {
                Outcome::Pair(ours.to_string(), theirs.to_string())
            }
            _ => Outcome::Unknown,
        }
    }

    /// A file that is not present is compared only if we recognised a kind, such as a bot wall.
    fn kind(&self, file: File, label: &str) -> Outcome {
        let verdict = self.history.current(file).map(|found| &found.result.verdict);
        match verdict.filter(|verdict| verdict.state == State::Present || verdict.kind.is_some()) {
            Some(verdict) => Outcome::Pair(
                verdict.kind.clone().unwrap_or("none".to_owned()),
                shorten(&label.replace([' ', '_'], "-"), 60).into_owned(),
            ),
            None => Outcome::Unknown,
        }
    }

    /// A yes or no is compared with access to `/`, which is what other parsers are asked about.
    fn stance(&self, token: &str, label: &str) -> StoreResult<Outcome> {
        let theirs = match (label, yes_or_no(label)) {
            (_, Some(true)) => "yes",
            (_, Some(false)) => "no",
            ("allowed" | "allow", _) => "allowed",
            ("partial", _) => "partial",
            ("blocked" | "disallowed" | "disallow", _) => "blocked",
            _ => return Ok(Outcome::Unreadable("allowed, partial, blocked, yes or no")),
        };
        let ours = match (self.access(token)?, yes_or_no(label)) {
            (None, _) => return Ok(Outcome::Unknown),
            (Some(access), None) => access.into(),
            (Some(StoredAccess::Allowed), _) => "yes",
            (Some(StoredAccess::Partial), _) if self.may_fetch_root(token)? => "yes",
            (Some(_), _) => "no",
        };
        Ok(Outcome::Pair(ours.to_owned(), theirs.to_owned()))
    }

    fn access(&self, token: &str) -> StoreResult<Option<StoredAccess>> {
        if let Some(id) = self.history.stances().filter(|_| self.stances.get().is_none()) {
            let _ = self.stances.set(store::stance_set(self.census, id)?);
        }
        Ok(self.stances.get().and_then(|stances| stances.get(token)).map(|stance| stance.access))
    }

    fn may_fetch_root(&self, token: &str) -> StoreResult<bool> {
        let body = store::current_body_of(self.census, self.history, File::Robots)?;
        Ok(Robots::parse(body).is_allowed(token, "/"))
    }
}

fn yes_or_no(label: &str) -> Option<bool> {
    match label {
        "yes" | "y" | "true" | "1" | "1.0" => Some(true),
        "no" | "n" | "false" | "0" | "0.0" => Some(false),
        _ => None,
    }
}
