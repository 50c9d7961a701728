//! `--expect`: compares a file that the site serves with the one that it should serve.

use std::path::PathBuf;

use gatepost_audit::{FetchedFile, guess_kind};
use gatepost_crawlers::Registry;
use gatepost_evidence::{FileKind, Reason};
use gatepost_files::{Input, MAX_INPUT_BYTES};
use gatepost_text::decode;

use crate::alert::Fault;
use crate::effects;
use crate::error::WatchError;

pub(crate) struct ExpectedFile {
    pub kind: FileKind,
    /// The path, as the user typed it.
    name: String,
    text: String,
}

impl ExpectedFile {
    pub(crate) fn read_all(paths: &[PathBuf]) -> Result<Vec<Self>, WatchError> {
        let mut all: Vec<Self> = Vec::new();
        for input in paths.iter().cloned().map(Input::File) {
            let bytes = input.read(MAX_INPUT_BYTES)?;
            let kind = guess_kind(&input, &bytes);
            if all.iter().any(|known| known.kind == kind) {
                return Err(WatchError::TwoExpected(kind));
            }
            all.push(Self { kind, name: input.to_string(), text: decode(&bytes, None).text });
        }
        Ok(all)
    }

    /// Says how `served` differs from this file. Encodings, line ends and trailing space do not count.
    pub(crate) fn compare(&self, served: &FetchedFile, registry: &Registry) -> Option<Fault> {
        let Self { kind, name, text } = self;
        if !served.verdict.is_present()
            && !matches!(served.verdict.reason, Reason::Empty | Reason::CommentsOnly)
        {
            return Some(Fault::new("not-served", &format!("{name} is not served as {kind}")));
        }
        let served = &served.decoded.text;
        let [expected_lines, served_lines] = [text, served]
            .map(|text| text.trim_end().lines().map(|line| Some(line.trim_end())).chain([None]));
        let line = 1 + expected_lines.zip(served_lines).position(|(one, other)| one != other)?;
        let message = format!("{kind} differs from {name} at line {line}");
        if *kind != FileKind::Robots {
            return Some(Fault::new(Fault::DIFFERS, &message));
        }
        Some(match effects::between(text, served, registry) {
            Some(effects) => Fault::new(Fault::DIFFERS_IN_EFFECT, &format!("{message}: {effects}")),
            None => Fault::new(
                Fault::DIFFERS,
                &format!("{message}, with no effect on what crawlers may do"),
            ),
        })
    }
}
