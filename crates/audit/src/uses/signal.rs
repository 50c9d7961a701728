//! One way in which a site speaks of a use, and what it says.

use serde::Serialize;

#[derive(Clone, Copy, Debug, Eq, PartialEq, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Permitted {
    Yes,
    No,
    /// The answer is no for some pages or some crawlers.
    Partly,
    /// The site has not said, which is neither yes nor no.
    Unstated,
}

#[derive(Debug, Serialize)]
pub struct Signal {
    /// A field such as `Content-Signal`, a page's rule such as `noindex`, or `crawlers`.
    pub name: &'static str,
    pub says: Permitted,
    /// Its first line in robots.txt.
    pub line: Option<usize>,
    /// A sentence that says where the signal stands and what it says.
    pub description: String,
    #[serde(skip)]
    pub(super) tally: Tally,
}

/// How often a signal says yes, no or nothing, over some pages or crawlers.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Tally {
    pub yes: usize,
    pub no: usize,
    pub total: usize,
}

impl Tally {
    pub(super) fn answer(self) -> Permitted {
        match self {
            Self { yes: 0, no: 0, .. } => Permitted::Unstated,
            Self { no: 0, .. } => Permitted::Yes,
            Self { no, total, .. } if no == total => Permitted::No,
            _ => Permitted::Partly,
        }
    }

    /// Two signals that each say both yes and no may well draw the same line.
    pub(super) fn contradicts(self, other: Self) -> bool {
        self.yes > 0 && other.no > 0 && (self.no == 0 || other.yes == 0)
    }
}

impl Signal {
    pub(super) fn new(
        name: &'static str,
        line: Option<usize>,
        description: String,
        tally: Tally,
    ) -> Self {
        Self { name, says: tally.answer(), line, description, tally }
    }
}
