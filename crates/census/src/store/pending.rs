//! Reads the domains that a pass has yet to probe, in the list's order, a page at a time.

use url::Url;

use super::database::Census;
use crate::error::StoreResult;
use crate::model::{Domain, Pass};

const PAGE: usize = 1000;
/// How many sites [`Pending::canaries`] returns.
const CANARY_COUNT: usize = 16;

pub(crate) struct Pending {
    census: Census,
    pass: Pass,
    /// The loaded domains. It is empty only when there are no more.
    page: std::vec::IntoIter<Domain>,
}

impl Pending {
    pub(crate) fn of(census: Census, pass: Pass) -> StoreResult<Self> {
        let mut pending = Self { census, pass, page: Default::default() };
        pending.load_page_after(0).map(|()| pending)
    }

    /// Goes back to the first domain that still has no observation.
    pub(crate) fn rewind(&mut self) -> StoreResult<()> {
        self.load_page_after(0)
    }

    /// Picks a few sites from all over the list. For later passes they are sites that answered the
    /// run, since a recheck may consist only of dead domains.
    pub(crate) fn canaries(&self) -> StoreResult<Vec<Url>> {
        let query = if self.pass == Pass::RUN {
            "SELECT (SELECT 'https://' || name FROM domains
                WHERE id > (SELECT max(id) FROM domains) * ? / ? ORDER BY id)"
        } else {
            "SELECT (SELECT origin FROM observations
                WHERE id > (SELECT max(id) FROM observations) * ? / ? AND origin NOT NULL ORDER BY id)"
        };
        let mut sites = Vec::new();
        for nth in 0..CANARY_COUNT {
            let origin: Option<String> = self.census.query_value(query, [nth, CANARY_COUNT])?;
            sites.extend(origin.and_then(|origin| Url::parse(&origin).ok()));
        }
        sites.dedup();
        Ok(sites)
    }

    pub(crate) fn is_exhausted(&self) -> bool {
        self.page.len() == 0
    }

    pub(crate) fn next_domain(&mut self) -> StoreResult<Option<Domain>> {
        let domain = self.page.next();
        if let Some(last) = domain.as_ref().filter(|_| self.is_exhausted()) {
            self.load_page_after(last.id)?;
        }
        Ok(domain)
    }

    fn load_page_after(&mut self, last: i64) -> StoreResult<()> {
        let domains = if self.pass == Pass::RUN {
            "SELECT id, name FROM domains"
        } else {
            "SELECT domain_id AS id, name FROM selected CROSS JOIN domains ON domains.id = domain_id WHERE pass_id = ?1"
        };
        let query = format!(
            "SELECT id, name FROM ({domains}) d WHERE id > ?2
            AND NOT EXISTS (SELECT 1 FROM observations WHERE domain_id = d.id AND pass_id = ?1) ORDER BY id LIMIT ?3"
        );
        let page: Vec<Domain> =
            self.census.query_rows(&query, (self.pass.id, last, PAGE), |row| {
                Ok(Domain { id: row.get(0)?, name: row.get(1)? })
            })?;
        self.page = page.into_iter();
        Ok(())
    }
}

/// Whether the pass is to probe this domain, and has no observation of it yet.
pub(crate) fn is_pending(census: &Census, pass: Pass, domain: i64) -> StoreResult<bool> {
    let query = "SELECT iif(?1, EXISTS (SELECT 1 FROM selected WHERE pass_id = ?1 AND domain_id = ?2), EXISTS (SELECT 1 FROM domains WHERE id = ?2))
        AND NOT EXISTS (SELECT 1 FROM observations WHERE domain_id = ?2 AND pass_id = ?1)";
    census.query_value(query, [pass.id, domain])
}
