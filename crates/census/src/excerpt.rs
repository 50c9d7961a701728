//! An answer with the text of its body, for people to read.

use gatepost_text::{decode, shorten};
use serde::Serialize;

use crate::history::Found;
use crate::{Answer, Census, StoreError};

#[derive(Debug, Serialize)]
pub struct Excerpt {
    #[serde(flatten)]
    pub answer: Answer,
    /// Decoded. `None` if there was none.
    pub body: Option<String>,
    /// How many more lines are stored.
    pub lines_left_out: usize,
}

/// How much of a body is shown.
#[derive(Clone, Copy, Debug)]
pub enum Extent {
    /// So many lines, each cut to what a few rows of a terminal hold.
    Lines(usize),
    Whole,
}

impl Excerpt {
    pub(crate) fn of(
        census: &Census,
        found: Found<'_>,
        extent: Extent,
    ) -> Result<Self, StoreError> {
        let text = census.text_of(found.answer)?;
        let (body, lines_left_out) = match (text, extent) {
            (Some(text), Extent::Lines(most)) => {
                (Some(start_of(&text, most)), text.lines().skip(most).count())
            }
            (text, _) => (text, 0),
        };
        Ok(Self { answer: found.answer.clone(), body, lines_left_out })
    }
}

pub(crate) fn start_of(text: &str, lines: usize) -> String {
    const MAX_LINE_CHARS: usize = 240;
    Vec::from_iter(text.lines().take(lines).map(|line| shorten(line, MAX_LINE_CHARS))).join("\n")
}

impl Census {
    pub(crate) fn text_of(&self, answer: &Answer) -> Result<Option<String>, StoreError> {
        answer.body.map(|_| Ok(decode(&self.body_of(answer)?, None).text)).transpose()
    }
}
