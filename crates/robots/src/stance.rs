//! Summarises a crawler's access as allowed, partial or blocked.

use std::fmt;

use crate::AgentRules;
use crate::examples::ExamplePaths;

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
    /// Summarises the crawler's access by what its rules match: `Disallow: /*` blocks everything,
    /// but `Disallow: /` together with `Allow: /` blocks nothing.
    ///
    /// The search stops after 20 million comparisons and then answers [`Access::Partial`]. Only a file
    /// with thousands of wildcard rules that cancel each other reaches that limit.
    pub fn stance(&self) -> Stance {
        let examples = ExamplePaths::among(self.page_rules().map(|rule| rule.pattern()));
        let may_decide = |allowed: bool| {
            let rules = self.page_rules().filter(|rule| rule.allows() == allowed);
            let patterns = std::iter::once("/").chain(rules.map(|rule| rule.pattern()));
            let mut paths = patterns.flat_map(|pattern| examples.of(pattern));
            paths.by_ref().take(examples.budget).any(|path| self.is_allowed(&path) == allowed)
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
