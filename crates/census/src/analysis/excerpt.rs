//! The result for a file together with the text of its body, for people to read.

use gatepost_text::shorten;
use serde::Serialize;

use crate::error::StoreResult;
use crate::model::{FileResult, ObservedFile};
use crate::store::{self, Census};

#[derive(Debug, Serialize)]
pub struct Excerpt {
    #[serde(flatten)]
    pub result: FileResult,
    /// The decoded body, or `None` if the response had none.
    pub body: Option<String>,
    /// How many stored lines `body` leaves out.
    pub lines_left_out: usize,
}

/// How much of a body is shown.
#[derive(Clone, Copy, Debug)]
pub enum BodyLimit {
    /// Show this many lines, and shorten very long ones.
    Lines(usize),
    Whole,
}

impl Excerpt {
    pub(crate) fn of(census: &Census, found: ObservedFile, limit: BodyLimit) -> StoreResult<Self> {
        let mut body = store::text_of(census, found.result)?;
        let mut lines_left_out = 0;
        if let (Some(text), BodyLimit::Lines(most)) = (&mut body, limit) {
            lines_left_out = text.lines().skip(most).count();
            *text = start_of(text, most);
        }
        Ok(Self { result: found.result.clone(), body, lines_left_out })
    }
}

pub(crate) fn start_of(text: &str, lines: usize) -> String {
    const MAX_LINE_CHARS: usize = 240;
    Vec::from_iter(text.lines().take(lines).map(|line| shorten(line, MAX_LINE_CHARS))).join("\n")
}
