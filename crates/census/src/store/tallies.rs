//! Counting the stored states.

use std::collections::BTreeMap;

use gatepost_evidence::State;
use rusqlite::Params;

use super::{Census, StoreError, word};
use crate::history::Pass;
use crate::{Tally, Time};

impl Census {
    /// What a pass has found so far, in the list or in a control group.
    pub(crate) fn tally(&self, pass: Pass) -> Result<Tally, StoreError> {
        if pass == Pass::RUN {
            return self.tally_of("domains", "files WHERE is_current", []);
        }
        let files = "selected CROSS JOIN observations o USING (domain_id, pass_id)
            CROSS JOIN files ON observation_id = o.id WHERE pass_id = ?";
        self.tally_of("selected WHERE pass_id = ?", files, [pass.id])
    }

    pub(crate) fn tally_of_list(&self) -> Result<Tally, StoreError> {
        let files = "observations o CROSS JOIN domains d ON d.id = domain_id AND listed
            CROSS JOIN files ON observation_id = o.id AND is_current";
        self.tally_of("domains WHERE listed", files, [])
    }

    pub(crate) fn tallies_of_controls(&self) -> Result<BTreeMap<String, Tally>, StoreError> {
        let files = "controls CROSS JOIN observations o USING (domain_id)
            CROSS JOIN files ON observation_id = o.id AND is_current WHERE name = ?";
        let tally = |name: String| {
            self.tally_of("controls WHERE name = ?", files, [&name]).map(|tally| (name, tally))
        };
        self.terms()?.controls.into_keys().map(tally).collect()
    }

    pub(crate) fn count_domains(&self, pass: Pass) -> Result<usize, StoreError> {
        self.value("SELECT iif(?1, (SELECT count(*) FROM selected WHERE pass_id = ?1), (SELECT count(*) FROM domains))", [pass.id])
    }

    /// Gives each observation's worker, time, and state of llms.txt.
    pub(crate) fn each_probe(
        &self,
        pass: Pass,
        mut take: impl FnMut(String, Time, State),
    ) -> Result<(), StoreError> {
        let query = "SELECT worker, probed_at, state FROM observations o
            CROSS JOIN files ON observation_id = o.id AND file = 'llms' WHERE pass_id = ?";
        self.rows(query, [pass.id], |row| {
            take(row.get(0)?, row.get(1)?, word(row, 2)?);
            Ok(())
        })
    }

    /// How many of the list's domains are to be probed.
    pub(crate) fn count_listed(&self) -> Result<usize, StoreError> {
        self.value("SELECT count(*) FROM domains WHERE listed", [])
    }

    fn tally_of(
        &self,
        domains: &str,
        files: &str,
        parameters: impl Params + Clone,
    ) -> Result<Tally, StoreError> {
        let domains = self.value(&format!("SELECT count(*) FROM {domains}"), parameters.clone())?;
        let mut tally = Tally { domains, ..Tally::default() };
        // Counted here, since GROUP BY would sort every row first.
        self.rows::<(), ()>(
            &format!("SELECT file, state, reason FROM {files}"),
            parameters,
            |row| {
                tally.add(word(row, 0)?, word(row, 1)?, row.get_ref(2)?.as_str()?);
                Ok(())
            },
        )?;
        Ok(tally)
    }
}
