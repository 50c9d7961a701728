//! What a robots.txt says to each crawler, as it is stored.

use std::collections::BTreeMap;

use gatepost_robots::{Access, Stance};
use serde::{Deserialize, Serialize};

/// A robots.txt's stance on each crawler, by token.
pub(crate) type StanceSet = BTreeMap<String, StoredStance>;

#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub(crate) struct StoredStance {
    pub access: StoredAccess,
    /// Whether a group names the crawler.
    pub named: bool,
    /// Whether `/` is disallowed although access is partial, as when only a few paths are allowed.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    closes_root: bool,
}

#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq, Serialize, strum::IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum StoredAccess {
    Allowed,
    Partial,
    Blocked,
}

impl StoredStance {
    pub(crate) fn new(stance: Stance, closes_root: bool) -> Self {
        let access = match stance.access {
            Access::Allowed => StoredAccess::Allowed,
            Access::Partial => StoredAccess::Partial,
            Access::Blocked => StoredAccess::Blocked,
        };
        let closes_root = closes_root && access == StoredAccess::Partial;
        Self { access, named: stance.is_named, closes_root }
    }

    pub(crate) fn is_blocked(self) -> bool {
        self.access == StoredAccess::Blocked
    }

    pub(crate) fn closes_root(self) -> bool {
        self.closes_root || self.is_blocked()
    }
}
