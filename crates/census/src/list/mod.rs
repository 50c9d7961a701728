//! Reads lists of domains: published rankings, saved spreadsheets, and lists typed by hand.

mod cell;
mod layout;
mod source;
mod splitter;

use gatepost_files::{Input, LineBatches, NumberedLine};
use gatepost_text::{count, grouped, shorten};

use self::cell::CellError;
pub use self::cell::Entry;
pub(crate) use self::cell::domain;
use self::layout::Layout;
pub(crate) use self::layout::{DOMAIN_HEADINGS, HEADER_WITHIN, column_headed};
pub use self::source::ListFile;
pub(crate) use self::source::sha256_of;
pub(crate) use self::splitter::Splitter;
use crate::error::ListError;

/// The layout is inferred from this many rows.
const ROWS_TO_INFER_FROM: usize = 200;
/// Bad rows past this many are counted but not kept.
const BAD_ROWS_KEPT: usize = 1000;
/// A file with this many lines in a row without a domain is not a list, and is refused.
pub(crate) const MAX_LINES_WITHOUT_DOMAIN: usize = 100_000;
/// The limit is above the number of all registered domains.
const MAX_LINES: usize = 500_000_000;

#[derive(Clone, Debug, Default, Eq, PartialEq)]
pub struct ListSummary {
    pub name: String,
    /// The hash of the file as given, before any decompression.
    pub sha256: String,
    /// Distinct domains, before any sample or shard is taken.
    pub domains: usize,
    pub duplicates: usize,
    pub bad_rows: usize,

    pub first_bad_rows: Vec<BadRow>,
}

#[derive(Clone, Debug, Eq, PartialEq)]
pub struct BadRow {
    pub line: usize,
    pub text: String,
    pub problem: String,
}

/// Whether a list may have `name` as it is. An address, or a host with a port, is no domain.
pub fn is_domain(name: &str) -> bool {
    domain(name).is_ok_and(|domain| domain == name)
}

/// Describes a list, as in `9 domains, 1 duplicate, 0 bad rows`.
pub fn list_counts(domains: usize, duplicates: usize, bad_rows: usize) -> String {
    [count(domains, "domain"), count(duplicates, "duplicate"), count(bad_rows, "bad row")]
        .join(", ")
}

impl ListSummary {
    /// Reports the counts and the first bad rows as diagnostics.
    pub(crate) fn log(&self) {
        const BAD_ROWS_SHOWN: usize = 10;
        let Self { name, sha256, bad_rows, first_bad_rows, .. } = self;
        let counts = list_counts(self.domains, self.duplicates, *bad_rows);
        tracing::info!("{name}: {counts}; SHA-256 {sha256}");
        for BadRow { line, text, problem } in first_bad_rows.iter().take(BAD_ROWS_SHOWN) {
            tracing::warn!("{name}, line {line}: {problem}: {text}");
        }
        if *bad_rows > BAD_ROWS_SHOWN {
            let [more, kept] = [bad_rows - BAD_ROWS_SHOWN, first_bad_rows.len()].map(grouped);
            tracing::warn!("and {more} more; a run keeps the first {kept} in its `bad_rows` table");
        }
    }

    fn reject(&mut self, line: usize, text: &str, problem: CellError) {
        self.bad_rows += 1;
        if self.first_bad_rows.len() < BAD_ROWS_KEPT {
            let text = shorten(text, 100).into_owned();
            self.first_bad_rows.push(BadRow { line, text, problem: problem.to_string() });
        }
    }

    fn no_domain(&self, input: &Input, place: String) -> ListError {
        let example = self.first_bad_rows.first().filter(|_| self.domains == 0);
        let example = example.map(|row| {
            format!(" (line {}, {:?}: {})", row.line, shorten(&row.text, 40), row.problem)
        });
        ListError::NoDomain { input: input.clone(), place: place + &example.unwrap_or_default() }
    }
}

/// Passes each entry to `take`, which returns whether the domain is new or a duplicate.
pub fn read<E: From<ListError>>(
    source: &mut ListFile,
    mut take: impl FnMut(Entry) -> Result<bool, E>,
) -> Result<ListSummary, E> {
    let input = source.input.clone();
    let mut summary = ListSummary { name: source.input.file_name(), ..ListSummary::default() };
    with_lines(source, |first, rest| {
        let (mut layout, mut last_useful) = (Layout::infer(&first), 0);
        for line in first.into_iter().map(Ok).chain(rest) {
            let (number, line) = line?;
            if number - last_useful > MAX_LINES_WITHOUT_DOMAIN {
                let lines = count(MAX_LINES_WITHOUT_DOMAIN, "line");
                let place = format!(" in the {lines} from line {}", grouped(last_useful + 1));
                return Err(summary.no_domain(&input, place).into());
            }
            let entries = layout
                .read(number, &line)
                .inspect_err(|&problem| summary.reject(number, &line, problem));
            for entry in entries.into_iter().flatten() {
                last_useful = number;
                *if take(entry)? { &mut summary.domains } else { &mut summary.duplicates } += 1;
            }
        }
        Ok::<(), E>(())
    })?;
    if summary.domains == 0 {
        return Err(summary.no_domain(&input, String::new()).into());
    }
    Ok(ListSummary { sha256: source.sha256()?, ..summary })
}

/// Calls `read` with the first lines, from which to infer the layout, and the remaining lines.
pub(crate) fn with_lines<T, E: From<ListError>>(
    source: &mut ListFile,
    read: impl FnOnce(
        Vec<NumberedLine>,
        &mut dyn Iterator<Item = Result<NumberedLine, ListError>>,
    ) -> Result<T, E>,
) -> Result<T, E> {
    let input = source.input.clone();
    source.with_text(|text| {
        let mut lines = LineBatches::new(text).lines().map(|line| match line {
            Ok((number, _)) if number > MAX_LINES => Err(ListError::TooLong(input.clone())),
            line => line.map_err(|source| ListError::Damaged { input: input.clone(), source }),
        });
        let first: Vec<NumberedLine> =
            lines.by_ref().take(ROWS_TO_INFER_FROM).collect::<Result<_, _>>()?;
        if first.iter().any(|(_, line)| line.matches('\0').count() > 8) {
            return Err(ListError::WrongFormat { input: input.clone(), what: "not text" }.into());
        }
        read(first, &mut lines)
    })?
}

#[cfg(test)]
mod tests;
