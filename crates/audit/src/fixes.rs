//! `check --fix`: applies the exact mends of a report to local files.
//!
//! A file is edited as bytes, so its encoding, byte-order mark and line ends stay as they are.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;

use gatepost_files::{AtomicFile, Input, MAX_INPUT_BYTES};
use gatepost_text::{Decoded, decode};

use crate::error::CheckError;
use crate::finding::{Finding, Fix};

/// The edits that a report calls for.
#[derive(Default)]
pub struct Fixes {
    pub files: Vec<FixedFile>,
    /// How many mends were held back because they could change what a crawler may do.
    pub held_back: usize,
    /// The files that could not be edited without changing something else.
    pub unfixable: Vec<String>,
}

pub struct FixedFile {
    pub path: String,
    pub lines: Vec<FixedLine>,
    /// How many findings the edits mend.
    pub mended: usize,
    bytes: Vec<u8>,
}

pub struct FixedLine {
    pub number: usize,
    pub old: String,
    pub new: String,
    /// Whether it ends in CR LF, which a patch must repeat.
    pub has_crlf: bool,
}

/// A file's mends by line and column. Two findings may call for the same one.
type FixesByPlace<'f> = BTreeMap<usize, BTreeMap<usize, &'f Fix>>;

impl Fixes {
    /// Reads the files, and works out their new contents. It writes nothing.
    pub fn plan(findings: &[Finding], allows_unsafe: bool) -> Result<Self, CheckError> {
        let (mut fixes, mut by_file) =
            (Self::default(), BTreeMap::<&String, FixesByPlace<'_>>::new());
        for finding in findings {
            let Some(((path, line), fix)) =
                finding.path.as_ref().zip(finding.line).zip(finding.fix.as_ref())
            else {
                continue;
            };
            if fix.is_unsafe && !allows_unsafe {
                fixes.held_back += 1;
            } else {
                by_file.entry(path).or_default().entry(line).or_default().insert(fix.column, fix);
            }
        }
        for (path, of_file) in by_file {
            let bytes = Input::File(path.into()).read(MAX_INPUT_BYTES)?;
            match FixedFile::new(path, &bytes, &of_file) {
                Some(file) => fixes.files.push(file),
                None => fixes.unfixable.push(path.clone()),
            }
        }
        Ok(fixes)
    }

    /// Each file is replaced atomically, and none before all have been written.
    pub fn apply(&self) -> Result<(), CheckError> {
        let write = |file: &FixedFile| AtomicFile::replacing(Path::new(&file.path), &file.bytes);
        let written = self.files.iter().map(write).collect::<Result<Vec<_>, _>>()?;
        Ok(written.into_iter().try_for_each(AtomicFile::commit)?)
    }

    pub fn mended(&self) -> usize {
        self.files.iter().map(|file| file.mended).sum()
    }
}

impl FixedFile {
    /// Gives `None` if the file has changed since it was checked, or if its new bytes do not decode
    /// to the intended text.
    fn new(path: &str, bytes: &[u8], fixes: &FixesByPlace<'_>) -> Option<Self> {
        let decoded = decode(bytes, None);
        let (mut texts, ranges) = (
            Vec::from_iter(decoded.text.split('\n').map(str::to_owned)),
            line_ranges(bytes, &decoded),
        );
        let mut file =
            Self { path: path.to_owned(), lines: Vec::new(), mended: 0, bytes: Vec::new() };
        let mut copied = 0;
        for (&number, of_line) in fixes {
            let (text, range) = (texts.get_mut(number - 1)?, ranges.get(number - 1)?);
            let (old, mut line) = (text.clone(), bytes[range.clone()].to_vec());
            // From right to left, so that the columns of the other mends stay valid.
            for (&column, fix) in of_line.iter().rev() {
                let span = column..column + fix.old.len();
                text.get(span.clone()).filter(|found| *found == fix.old)?;
                // The line may start with a byte-order mark, so the place is counted from its end.
                let end = line.len().checked_sub(decoded.encode(&text[span.end..]).len())?;
                let start = end.checked_sub(decoded.encode(&fix.old).len())?;
                line.splice(start..end, decoded.encode(&fix.new));
                text.replace_range(span, &fix.new);
            }
            file.bytes.extend(bytes[copied..range.start].iter().chain(&line));
            copied = range.end;
            file.mended += of_line.len();
            file.lines.push(FixedLine {
                number,
                old,
                new: text.clone(),
                has_crlf: bytes[range.end..].starts_with(b"\r\n"),
            });
        }
        file.bytes.extend(&bytes[copied..]);
        (decode(&file.bytes, None).text == texts.join("\n")).then_some(file)
    }
}

/// The bytes of each line, without its line end.
fn line_ranges(bytes: &[u8], decoded: &Decoded) -> Vec<Range<usize>> {
    let line_ends = ["\r\n", "\n", "\r"].map(|end| decoded.encode(end));
    let (unit, mut ranges, mut start, mut at) = (line_ends[1].len(), Vec::new(), 0, 0);
    while at < bytes.len() {
        match line_ends.iter().find(|end| bytes[at..].starts_with(end)) {
            Some(end) => {
                ranges.push(start..at);
                at += end.len();
                start = at;
            }
            None => at += unit,
        }
    }
    ranges.push(start..bytes.len());
    ranges
}
