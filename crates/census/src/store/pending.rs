//! The domains that have no observation yet, in the list's order, a page at a time.

use super::{Census, StoreError};

const PAGE: usize = 1000;
/// How many names [`Pending::spread_of_names`] gives.
const SPREAD: usize = 16;

pub(crate) struct Domain {
    pub id: i64,
    pub name: String,
}

pub(crate) struct Pending {
    census: Census,
    /// Empty only when there are no more.
    page: std::vec::IntoIter<Domain>,
}

impl Pending {
    pub(crate) fn of(census: Census) -> Result<Self, StoreError> {
        Ok(Self { page: page_after(&census, 0)?.into_iter(), census })
    }

    pub(crate) fn is_exhausted(&self) -> bool {
        self.page.len() == 0
    }

    pub(crate) fn next(&mut self) -> Result<Option<Domain>, StoreError> {
        let domain = self.page.next();
        if let Some(last) = domain.as_ref().filter(|_| self.is_exhausted()) {
            self.page = page_after(&self.census, last.id)?.into_iter();
        }
        Ok(domain)
    }

    /// A few names from all over the list, probed or not.
    pub(crate) fn spread_of_names(&self) -> Result<Vec<String>, StoreError> {
        let query = "SELECT name FROM domains WHERE id > (SELECT max(id) FROM domains) * ? / ? ORDER BY id LIMIT 1";
        let mut names: Vec<String> = self.census.attempt(|connection| {
            let mut statement = connection.prepare(query)?;
            (0..SPREAD).map(|nth| statement.query_row([nth, SPREAD], |row| row.get(0))).collect()
        })?;
        names.dedup();
        Ok(names)
    }
}

fn page_after(census: &Census, id: i64) -> Result<Vec<Domain>, StoreError> {
    let query = "SELECT id, name FROM domains d
        WHERE id > ? AND NOT EXISTS (SELECT 1 FROM observations WHERE domain_id = d.id) ORDER BY id LIMIT ?";
    census.attempt(|connection| {
        connection
            .prepare_cached(query)?
            .query_map((id, PAGE), |row| Ok(Domain { id: row.get(0)?, name: row.get(1)? }))?
            .collect()
    })
}
