//! A file's attitude to one crawler, in a word.

use std::fmt;

use crate::AgentRules;
use crate::witness::Witnesses;

/// How much of a site a crawler may fetch.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub enum Access {
    /// Every URL.
    Allowed,
    /// Some URLs, but not all.
    Partial,
    /// No URL but `/robots.txt`.
    Blocked,
}

impl Access {
    /// `allowed`, `partial` or `blocked`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Allowed => "allowed",
            Self::Partial => "partial",
            Self::Blocked => "blocked",
        }
    }
}

impl fmt::Display for Access {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// How much a crawler may fetch, and whether the file says so by name.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
#[non_exhaustive]
pub struct Stance {
    /// How much the crawler may fetch.
    pub access: Access,
    /// False if the crawler inherits its rules from `*` or a fallback.
    pub is_named: bool,
}

impl AgentRules<'_> {
    /// Sums the rules up by matching: `Disallow: /*` blocks, and `Disallow: /` beside `Allow: /`
    /// does not.
    ///
    /// A file whose thousands of wildcard rules cancel each other can outlast the search, which
    /// stops at 20 million comparisons and answers [`Access::Partial`].
    pub fn stance(&self) -> Stance {
        let witnesses = Witnesses::among(self.page_rules().map(|rule| rule.pattern()));
        let may_decide = |allowed: bool| {
            let patterns = self
                .page_rules()
                .filter(|rule| rule.allows() == allowed)
                .map(|rule| rule.pattern());
            let mut paths =
                std::iter::once("/").chain(patterns).flat_map(|pattern| witnesses.of(pattern));
            paths.by_ref().take(witnesses.budget).any(|path| self.is_allowed(&path) == allowed)
                || paths.next().is_some()
        };
        let access = match may_decide(false) {
            false => Access::Allowed,
            true if may_decide(true) => Access::Partial,
            true => Access::Blocked,
        };
        Stance { access, is_named: self.is_named() }
    }
}
