//! The domains that a pass has yet to probe, in the list's order, a page at a time.

use url::Url;

use super::{Census, StoreError};
use crate::history::Pass;

const PAGE: usize = 1000;
/// How many sites [`Pending::witnesses`] gives.
const SPREAD: usize = 16;

pub(crate) struct Domain {
    pub id: i64,
    pub name: String,
}

pub(crate) struct Pending {
    census: Census,
    pass: Pass,
    /// Empty only when there are no more.
    page: std::vec::IntoIter<Domain>,
}

impl Pending {
    pub(crate) fn of(census: Census, pass: Pass) -> Result<Self, StoreError> {
        let mut pending = Self { census, pass, page: Default::default() };
        pending.turn_page(0).map(|()| pending)
    }

    pub(crate) fn is_exhausted(&self) -> bool {
        self.page.len() == 0
    }

    pub(crate) fn next(&mut self) -> Result<Option<Domain>, StoreError> {
        let domain = self.page.next();
        if let Some(last) = domain.as_ref().filter(|_| self.is_exhausted()) {
            self.turn_page(last.id)?;
        }
        Ok(domain)
    }

    /// A few sites from all over the list. After the run they are sites that answered it, since a
    /// recheck may well be of the dead alone.
    pub(crate) fn witnesses(&self) -> Result<Vec<Url>, StoreError> {
        let query = if self.pass == Pass::RUN {
            "SELECT (SELECT 'https://' || name FROM domains
                WHERE id > (SELECT max(id) FROM domains) * ? / ? ORDER BY id)"
        } else {
            "SELECT (SELECT origin FROM observations
                WHERE id > (SELECT max(id) FROM observations) * ? / ? AND origin NOT NULL ORDER BY id)"
        };
        let mut sites = Vec::new();
        for nth in 0..SPREAD {
            let origin: Option<String> = self.census.value(query, [nth, SPREAD])?;
            sites.extend(origin.and_then(|origin| Url::parse(&origin).ok()));
        }
        sites.dedup();
        Ok(sites)
    }

    fn turn_page(&mut self, last: i64) -> Result<(), StoreError> {
        let domains = if self.pass == Pass::RUN {
            "SELECT id, name FROM domains"
        } else {
            "SELECT domain_id AS id, name FROM selected CROSS JOIN domains ON domains.id = domain_id WHERE pass_id = ?1"
        };
        let query = format!(
            "SELECT id, name FROM ({domains}) d WHERE id > ?2
            AND NOT EXISTS (SELECT 1 FROM observations WHERE domain_id = d.id AND pass_id = ?1) ORDER BY id LIMIT ?3"
        );
        let page: Vec<Domain> = self.census.rows(&query, (self.pass.id, last, PAGE), |row| {
            Ok(Domain { id: row.get(0)?, name: row.get(1)? })
        })?;
        self.page = page.into_iter();
        Ok(())
    }
}
