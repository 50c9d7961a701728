//! Exchanges in their stored form, which `docs/census-schema.md` describes. These types are
//! separate from `gatepost_evidence`'s, because every later version must be able to read them.

use std::borrow::Cow;
use std::net::SocketAddr;

use gatepost_evidence::BodyEnd;
use serde::{Deserialize, Serialize};

use super::file::File;

/// Why a request was made.
#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// A request for robots.txt at an origin that gave no response.
    Unanswered,
    /// A request whose redirect dropped its path, so that it was made again at the origin that it led to.
    DroppedPath,
    Robots,
    Llms,
    LlmsControl,
    LlmsFull,
    LlmsFullControl,
    /// A request for the robots.txt of another origin, to which a file redirects.
    OtherRobots,
}

impl Role {
    pub fn of(file: File) -> Self {
        match file {
            File::Robots => Self::Robots,
            File::Llms => Self::Llms,
            File::LlmsFull => Self::LlmsFull,
        }
    }

    pub(crate) fn control_of(file: File) -> Option<Self> {
        match file {
            File::Robots => None,
            File::Llms => Some(Self::LlmsControl),
            File::LlmsFull => Some(Self::LlmsFullControl),
        }
    }
}

#[derive(Debug, Deserialize, Serialize)]
pub struct StoredExchange<'a> {
    pub role: Role,
    pub url: Cow<'a, str>,
    pub started_at: i64,
    pub elapsed: u64,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub hops: Vec<StoredHop<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub response: Option<StoredResponse<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<StoredError<'a>>,
}

#[derive(Debug, Deserialize, Serialize)]
pub struct StoredHop<'a> {
    pub url: Cow<'a, str>,
    pub status: u16,
    pub target: Option<Cow<'a, str>>,
}

#[derive(Debug, Deserialize, Serialize)]
pub struct StoredResponse<'a> {
    pub url: Cow<'a, str>,
    pub address: Option<SocketAddr>,
    pub status: u16,
    pub headers: Vec<(Cow<'a, str>, Cow<'a, str>)>,
    /// The SHA-256 of the body, which is stored in the `bodies` table.
    pub body: Option<String>,
    pub end: StoredEnd,
}

#[derive(Debug, Deserialize, Serialize)]
pub struct StoredError<'a> {
    pub cause: Cow<'a, str>,
    pub detail: Cow<'a, str>,
}

#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum StoredEnd {
    Complete,
    Unconfirmed,
    Capped,
    Broken,
    Trimmed,
}

impl From<BodyEnd> for StoredEnd {
    fn from(end: BodyEnd) -> Self {
        match end {
            BodyEnd::Complete => Self::Complete,
            BodyEnd::Unconfirmed => Self::Unconfirmed,
            BodyEnd::Capped => Self::Capped,
            BodyEnd::Broken => Self::Broken,
            BodyEnd::Trimmed => Self::Trimmed,
        }
    }
}

impl From<StoredEnd> for BodyEnd {
    fn from(end: StoredEnd) -> Self {
        match end {
            StoredEnd::Complete => Self::Complete,
            StoredEnd::Unconfirmed => Self::Unconfirmed,
            StoredEnd::Capped => Self::Capped,
            StoredEnd::Broken => Self::Broken,
            StoredEnd::Trimmed => Self::Trimmed,
        }
    }
}
