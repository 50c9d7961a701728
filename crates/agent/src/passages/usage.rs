//! What a site says about the use of a page, in the short form that a passage carries.

use std::collections::BTreeMap;
use std::fmt;

use gatepost_robots::{Preference, Use};
use serde::{Deserialize, Serialize};
use url::Url;

use crate::refusal::Refusal;
use crate::terms::Terms;

/// What a site says about using a page. It displays as one line, which is empty if it says nothing.
#[derive(Clone, Debug, Default, Eq, PartialEq)]
pub struct PageUsage(pub(crate) StoredUsage);

/// This is the form that a crawl stores. Each use is named by its label.
#[derive(Clone, Debug, Default, Deserialize, Eq, PartialEq, Serialize)]
pub(crate) struct StoredUsage {
    /// Whether each use that has a stated preference is allowed.
    allowed: BTreeMap<String, bool>,
    closed_to: Vec<String>,
}

impl PageUsage {
    pub(crate) fn of(terms: &Terms, url: &Url) -> Self {
        let mut usage = StoredUsage::default();
        for &kind in Use::ALL {
            let preference =
                Some(terms.usage.preference(kind)).filter(|it| *it != Preference::Unknown);
            usage
                .allowed
                .extend(preference.map(|it| (kind.label().to_owned(), it == Preference::Allow)));
            let refusal = Refusal::of_purpose(url, Some(kind), terms);
            usage.closed_to.extend(refusal.map(|_| kind.label().to_owned()));
        }
        Self(usage)
    }

    /// Adds what a file that holds the page says. Any no wins.
    pub(crate) fn merge(&mut self, other: &Self) {
        for (label, is_allowed) in &other.0.allowed {
            *self.0.allowed.entry(label.clone()).or_insert(true) &= is_allowed;
        }
        let closed = Use::ALL.iter().filter(|&&it| self.is_closed_to(it) || other.is_closed_to(it));
        self.0.closed_to = closed.map(|kind| kind.label().to_owned()).collect();
    }

    /// The preference that robots.txt or the page's headers state.
    pub fn preference(&self, kind: Use) -> Preference {
        match self.0.allowed.get(kind.label()) {
            Some(true) => Preference::Allow,
            Some(false) => Preference::Disallow,
            None => Preference::Unknown,
        }
    }

    /// Whether a fetch for that purpose would be refused: by a preference, or by another signal such
    /// as `noai` or a TDM reservation.
    pub fn is_closed_to(&self, kind: Use) -> bool {
        self.0.closed_to.iter().any(|label| label == kind.label())
    }
}

impl fmt::Display for PageUsage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let stated = Use::ALL.iter().filter_map(|&kind| match self.preference(kind) {
            _ if self.is_closed_to(kind) => Some(format!("{kind}: {}", Preference::Disallow)),
            Preference::Unknown => None,
            preference => Some(format!("{kind}: {preference}")),
        });
        f.write_str(&Vec::from_iter(stated).join(", "))
    }
}
