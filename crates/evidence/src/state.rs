//! The states and reasons of a verdict. `docs/states.md` explains each.

use std::fmt;

use serde::{Deserialize, Serialize};
use strum::{Display, EnumCount, EnumIter, EnumString, IntoEnumIterator, IntoStaticStr};

use crate::{Cause, is_guessed};

/// What a site does when asked for a file. It is not the crawl policy: a 403 on robots.txt is
/// `Blocked`, and RFC 9309 then allows everything.
#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
#[derive(Display, EnumCount, EnumIter, EnumString, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum State {
    Present,
    Absent,
    Blocked,
    Error,
    Skipped,
    Unreachable,
}

impl State {
    /// Whether the state says for certain if the site has the file.
    pub fn is_definite(self) -> bool {
        matches!(self, Self::Present | Self::Absent)
    }
}

#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq, EnumIter, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Reason {
    Ok,
    NotFound,
    /// A 2xx whose text says "not found".
    SoftNotFound,
    Html,
    Json,
    Xml,
    Binary,
    Empty,
    CommentsOnly,
    /// robots.txt where llms.txt belongs, or the reverse.
    OtherFile,
    OtherText,
    Converted,
    CatchAll,
    /// Redirected to an ordinary page.
    Redirected,
    Challenge,
    /// Redirected to a page that asks for consent, as to cookies.
    Consent,
    /// Redirected to a page that asks the visitor to sign in.
    SignIn,
    Unauthorized,
    PaymentRequired,
    Forbidden,
    RateLimited,
    Legal,
    ServerError,
    /// Any other status.
    Status,
    /// The stored body was trimmed as junk, but its start classifies as present, so the truth is
    /// unknown.
    Trimmed,
    /// The target was another single file, or an archive holds no request for this one.
    NotAsked,
    #[strum(disabled)]
    Failed(Cause),
}

impl Reason {
    pub fn all() -> impl Iterator<Item = Self> {
        Self::iter().chain(Cause::iter().map(Self::Failed))
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Failed(cause) => cause.name(),
            other => other.into(),
        }
    }

    /// The reason as the end of a sentence that starts "the answer is".
    pub fn describe(self) -> &'static str {
        match self {
            Self::SoftNotFound => "a \"not found\" message",
            Self::Html => "an HTML page",
            Self::Json => "JSON",
            Self::Xml => "XML",
            Self::Binary => "binary data",
            Self::Empty => "empty",
            Self::CommentsOnly => "comments only",
            Self::OtherFile => "the site's other file",
            Self::OtherText => "some other text",
            Self::Converted => "a page converted to Markdown",
            Self::CatchAll => "what the site gives for any made-up name",
            Self::Redirected => "an ordinary page that the request is redirected to",
            Self::Challenge => "a bot wall",
            Self::Consent => "a redirect to a consent page",
            Self::SignIn => "a redirect to a sign-in page",
            other => other.name(),
        }
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub struct Verdict {
    pub state: State,
    pub reason: Reason,
    /// What produced the response, if a signature shows it: a generator, or a bot challenge's vendor.
    pub kind: Option<&'static str>,
}

impl Verdict {
    pub fn new(state: State, reason: Reason) -> Self {
        Self { state, reason, kind: None }
    }

    pub fn is_present(&self) -> bool {
        self.state == State::Present
    }

    /// Turns `Unreachable` into `Error`, for a site that is known to be up from another request.
    pub fn of_a_live_site(self) -> Self {
        let state = if self.state == State::Unreachable { State::Error } else { self.state };
        Self { state, ..self }
    }
}

/// The verdict on a saved file. Serialised, it is a line of `gatepost classify --format json`.
#[derive(Serialize)]
pub struct ClassifiedFile {
    pub file: String,
    pub state: &'static str,
    pub reason: &'static str,
    pub kind: Option<&'static str>,
    /// Whether `kind` is only inferred from the file's structure.
    pub kind_guessed: bool,
}

impl ClassifiedFile {
    pub fn new(file: String, Verdict { state, reason, kind }: Verdict) -> Self {
        let kind_guessed = kind.is_some_and(is_guessed);
        Self { file, state: state.into(), reason: reason.name(), kind, kind_guessed }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_reason_is_documented() {
        let docs =
            std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/states.md"))
                .unwrap();
        for reason in Reason::all() {
            assert!(docs.contains(&format!("`{reason}`")), "{reason}");
        }
    }
}
