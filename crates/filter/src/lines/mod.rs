//! The rows of a list of URLs, or of JSON Lines.

mod json;
mod reader;

use std::borrow::Cow;
use std::io::{self, Read, Write};

use gatepost_files::Input;
use gatepost_text::count;
use serde_json::json;

pub(crate) use self::json::ANNOTATION_KEY;
use self::json::Object;
use self::reader::LineReader;
use crate::error::{CorpusProblem, FilterError};
use crate::target::Target;
use crate::{Columns, Decision, RowDate};

/// The format and the columns are checked on this many rows, before any is passed on.
const ROWS_TO_CHECK: usize = 1000;
const ROWS_IN_BATCH: usize = 8192;

pub(crate) struct Row<'l> {
    /// The line as it came, with its line end.
    pub line: &'l [u8],
    pub url: Cow<'l, str>,
    pub date: RowDate,
    text: &'l str,
    object: Option<Object<'l>>,
    is_json: bool,
}

/// Calls `take` with a few thousand rows at a time.
pub(crate) fn each_batch(
    input: &Input,
    text: Box<dyn Read>,
    columns: &Columns,
    mut take: impl FnMut(&[Row<'_>]) -> Result<(), FilterError>,
) -> Result<(), FilterError> {
    let mut reader = LineReader::new(text);
    let mut is_json = None;
    loop {
        let lines = reader.next_lines(ROWS_IN_BATCH).map_err(|problem| problem.of(input))?;
        if lines.is_empty() {
            return Ok(());
        }
        let first = &lines[..lines.len().min(ROWS_TO_CHECK)];
        let checked = is_json.map_or_else(|| check(first, columns), Ok);
        let is_json = *is_json.insert(checked.map_err(|problem| problem.of(input))?);
        let texts = Vec::from_iter(lines.iter().map(|line| text_of(line)));
        let rows =
            lines.iter().zip(&texts).map(|(line, text)| Row::of(line, text, is_json, columns));
        take(&Vec::from_iter(rows))?;
    }
}

#[inline(always)]
fn text_of(line: &[u8]) -> Cow<'_, str> {
    let text = str::from_utf8(line).map_or_else(|_| String::from_utf8_lossy(line), Cow::from);
    if text.starts_with('{') { json::with_finite_numbers(text) } else { text }
}

/// Returns whether the lines are JSON, or why no row of them could be decided.
fn check(lines: &[&[u8]], columns: &Columns) -> Result<bool, CorpusProblem> {
    let texts = Vec::from_iter(lines.iter().map(|line| text_of(line)));
    let Some(first) = texts.first() else { return Ok(false) };
    let first_object = texts.iter().find_map(|text| Object::parse(text));
    let is_json = first_object.is_some();
    if first.trim_start().starts_with('[') || first.trim() == "{" {
        return Err(CorpusProblem::WrongFormat(
            "one JSON value, which `jq -c '.[]'` turns into lines",
        ));
    }
    if !is_json && texts.iter().take(20).any(|line| is_table_header(line)) {
        return Err(CorpusProblem::WrongFormat("a table with several columns"));
    }
    let rows = Vec::from_iter(
        lines.iter().zip(&texts).map(|(line, text)| Row::of(line, text, is_json, columns)),
    );
    let has_url = rows.iter().any(|row| Target::of(&row.url).is_some());
    match first_object {
        None if columns.url.is_some() || columns.date.is_some() => Err(CorpusProblem::NoColumns),
        None if !has_url => Err(CorpusProblem::NoUrl(count(rows.len(), "line"))),
        Some(object) if !has_url => Err(columns.no_url(&object.names())),
        Some(object) if rows.iter().all(|row| row.date == RowDate::Invalid) => {
            Err(columns.no_date(&object.names()))
        }
        _ => Ok(is_json),
    }
}

/// The rest of such a table's row would be taken for a part of its URL.
fn is_table_header(line: &str) -> bool {
    let cells = line
        .split([',', ';', '\t', '|'])
        .map(|cell| cell.trim().trim_matches('"'))
        .filter(|it| !it.is_empty());
    !line.contains("://")
        && cells.clone().count() > 1
        && cells.into_iter().any(|it| it.eq_ignore_ascii_case("url"))
}

impl<'l> Row<'l> {
    #[inline(always)]
    fn of(line: &'l [u8], text: &'l str, is_json: bool, columns: &Columns) -> Self {
        if !is_json {
            // What follows a tab or a space is a note on the URL.
            let text = text.trim_ascii();
            let url = &text[..memchr::memchr2(b'\t', b' ', text.as_bytes()).unwrap_or(text.len())];
            return Self {
                line,
                url: url.into(),
                date: RowDate::NotAsked,
                text,
                object: None,
                is_json,
            };
        }
        let object = Object::parse(text);
        let column = |name: &str| object.as_ref()?.text(name);
        let url = columns.url_names().find_map(column).unwrap_or_default();
        let date = columns
            .date
            .as_deref()
            .map_or(RowDate::NotAsked, |name| RowDate::parse(&column(name).unwrap_or_default()));
        Self { line, url, date, text, object, is_json }
    }

    /// Writes the row as a line of JSON with its decision.
    pub(crate) fn write_annotated(
        &self,
        decision: &Decision<'_>,
        mut output: impl Write,
    ) -> io::Result<()> {
        let written = str::from_utf8(self.line).unwrap_or(self.text);
        if let Some(object) = &self.object {
            return object.write_annotated(self.text, written, decision, output);
        }
        let key = if self.is_json { "row" } else { "url" };
        write!(output, "{{\"{key}\":{},\"{ANNOTATION_KEY}\":", json!(written.trim_ascii()))?;
        serde_json::to_writer(&mut output, decision)?;
        output.write_all(b"}\n")
    }
}
