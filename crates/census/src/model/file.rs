//! The three files that a census asks each domain for.

use gatepost_evidence::FileKind;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, Deserialize, Eq, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "snake_case")]
#[derive(strum::EnumString, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum File {
    Robots,
    #[default]
    Llms,
    LlmsFull,
}

impl File {
    pub const ALL: [Self; 3] = [Self::Robots, Self::Llms, Self::LlmsFull];

    pub(crate) fn asked(asks_for_full: bool) -> &'static [Self] {
        &Self::ALL[..2 + usize::from(asks_for_full)]
    }

    pub fn file_name(self) -> &'static str {
        self.kind().file_name()
    }

    pub(crate) fn kind(self) -> FileKind {
        match self {
            Self::Robots => FileKind::Robots,
            Self::Llms => FileKind::Llms,
            Self::LlmsFull => FileKind::LlmsFull,
        }
    }
}
