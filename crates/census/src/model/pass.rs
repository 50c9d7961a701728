//! A pass is a set of domains that are each probed once: the run, a recheck or a cross-check.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Eq, PartialEq, Serialize, strum::Display, strum::EnumString)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum PassKind {
    Run,
    Recheck,
    Crosscheck,
}

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) struct Pass {
    pub id: i64,
    pub kind: PassKind,
}

impl Pass {
    pub(crate) const RUN: Self = Self { id: 0, kind: PassKind::Run };
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub(crate) struct Domain {
    pub id: i64,
    pub name: String,
}
