//! The record of how a census was made.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use serde_json::{Map, Value};

use super::{Census, StoreError, json, word};
use crate::estimate::Weights;
use crate::history::StoredVerdict;
use crate::labels::Comparison;
use crate::observation::to_json;
use crate::sample::{BAND_NAMES, PerBand, band_of};
use crate::{File, PassKind, Time};

#[derive(Debug, Serialize)]
pub struct ListRecord {
    pub name: String,
    pub domains: usize,
    pub duplicates: usize,
    pub bad_rows: usize,
}

#[derive(Debug, Serialize)]
pub struct Sitting {
    pub pass: PassKind,
    pub started_at: Time,
    /// `None` after a crash, or while it goes on.
    pub ended_at: Option<Time>,
    pub version: String,
    pub settings: Map<String, Value>,
}

#[derive(Debug, Serialize)]
pub struct NoticeCount {
    pub kind: String,
    pub times: usize,
    pub first_at: Time,
    /// The first one's.
    pub message: String,
}

/// A verdict that was replaced, and when.
#[derive(Debug, Serialize)]
pub struct Revision {
    pub file: File,
    pub replaced_at: Time,
    #[serde(flatten)]
    pub verdict: StoredVerdict,
}

impl Census {
    pub(crate) fn list_record(&self) -> Result<ListRecord, StoreError> {
        let query = "SELECT name, domains, duplicates, bad_rows FROM lists WHERE control IS NULL";
        let (name, domains, duplicates, bad_rows) =
            self.attempt(|connection| connection.query_row(query, [], |row| row.try_into()))?;
        Ok(ListRecord { name, domains, duplicates, bad_rows })
    }

    /// How many of the list's domains are in each rank band, if the census is a sample of them.
    pub(crate) fn band_populations(&self) -> Result<PerBand<usize>, StoreError> {
        let query = "SELECT band, population FROM strata";
        let strata: BTreeMap<String, usize> = self.rows(query, [], |row| row.try_into())?;
        Ok(BAND_NAMES.map(|band| strata.get(band).copied().unwrap_or(0)))
    }

    /// By the domains that have been probed, so that a part of a sample is a sample too.
    pub(crate) fn weights(&self) -> Result<Weights, StoreError> {
        if self.terms()?.sample.is_none() {
            return Ok(Weights::WHOLE);
        }
        let query = "SELECT rank FROM domains d WHERE listed AND EXISTS (SELECT 1 FROM observations WHERE domain_id = d.id)";
        let mut probed = PerBand::default();
        self.rows::<(), ()>(query, [], |row| row.get(0).map(|rank| probed[band_of(rank)] += 1))?;
        Ok(Weights::stratified(self.band_populations()?, probed))
    }

    pub(crate) fn sittings(&self) -> Result<Vec<Sitting>, StoreError> {
        let query = "SELECT kind, started_at, ended_at, version, settings
            FROM sittings s JOIN passes p ON p.id = pass_id ORDER BY started_at, s.id";
        self.rows(query, [], |row| {
            Ok(Sitting {
                pass: word(row, 0)?,
                started_at: row.get(1)?,
                ended_at: row.get(2)?,
                version: row.get(3)?,
                settings: json(row, 4)?,
            })
        })
    }

    /// Those of the run and its rechecks.
    pub(crate) fn notices(&self) -> Result<Vec<NoticeCount>, StoreError> {
        let query = "SELECT n.kind, count(*), min(at), text
            FROM notices n JOIN sittings s ON s.id = sitting_id JOIN passes p ON p.id = pass_id
            WHERE p.kind != 'crosscheck' GROUP BY n.kind ORDER BY 3";
        self.rows(query, [], |row| {
            let (kind, times, first_at, text) = row.try_into()?;
            Ok(NoticeCount { kind, times, first_at, message: text })
        })
    }

    pub(crate) fn revisions(&self, observation: i64) -> Result<Vec<Revision>, StoreError> {
        let query = "SELECT file, at, state, reason, kind FROM revisions WHERE observation_id = ? ORDER BY rowid";
        self.rows(query, [observation], |row| {
            let verdict =
                StoredVerdict { state: word(row, 2)?, reason: row.get(3)?, kind: row.get(4)? };
            Ok(Revision { file: word(row, 0)?, replaced_at: row.get(1)?, verdict })
        })
    }

    /// The versions that have judged any observation.
    pub(crate) fn analysers(&self) -> Result<BTreeSet<u32>, StoreError> {
        self.rows("SELECT DISTINCT analyser FROM observations", [], |row| row.get(0))
    }

    pub(crate) fn count_revisions(&self) -> Result<usize, StoreError> {
        self.value("SELECT count(*) FROM revisions", [])
    }

    /// It replaces any earlier comparison with the same table.
    pub(crate) fn keep_comparison(&self, comparison: &Comparison) -> Result<(), StoreError> {
        let row = (&comparison.sha256, to_json(comparison));
        self.execute("INSERT OR REPLACE INTO comparisons VALUES (NULL, ?, ?)", row).map(drop)
    }

    pub(crate) fn comparisons(&self) -> Result<Vec<Comparison>, StoreError> {
        self.rows("SELECT json FROM comparisons ORDER BY id", [], |row| json(row, 0))
    }
}
