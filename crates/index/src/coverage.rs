//! Measures how much of a question one sentence of a passage has. BM25 cannot tell a passage that
//! states the answer from one whose sentences each have a word of the question.

use rusqlite::{Connection, Result};

use crate::terms::{TOKENIZER, indexed_form};

/// A term of the question as an FTS5 expression, and its share of the question's weight.
pub(crate) struct WeightedTerm<'q> {
    pub expression: &'q str,
    pub share: f64,
    /// How many passages of the index have it.
    pub passages: usize,
}

/// The shares of a question that a passage's best sentence has, from 0 to 1.
#[derive(Clone, Copy, Default)]
pub(crate) struct Coverage {
    pub alone: f64,
    /// With the words of the passage's headings, which a sentence need not repeat.
    pub with_headings: f64,
}

/// Each of `passages` is its headings and its content. The sentences go into an FTS5 table of their
/// own, so that they match terms exactly as the index does.
pub(crate) fn coverages<'p>(
    passages: impl Iterator<Item = (String, &'p str)>,
    terms: &[WeightedTerm<'_>],
) -> Result<Vec<Coverage>> {
    let scratch = Connection::open_in_memory()?;
    scratch.execute_batch(&format!(
        "BEGIN; CREATE VIRTUAL TABLE texts USING fts5 (text, content = '', columnsize = 0, detail = none, {TOKENIZER})"
    ))?;
    let mut insert = scratch.prepare("INSERT INTO texts (rowid, text) VALUES (?, ?)")?;
    // The rows of each passage: its headings, and then its sentences.
    let (mut rows_of_passages, mut rows) = (Vec::new(), 0);
    for (headings, content) in passages {
        let first = rows;
        for text in [&*headings].into_iter().chain(sentences(content)) {
            insert.execute((rows, indexed_form(text)))?;
            rows += 1;
        }
        rows_of_passages.push(first..rows);
    }
    let mut terms_of_rows = vec![Vec::new(); rows];
    let mut select = scratch.prepare("SELECT rowid FROM texts WHERE texts MATCH ?")?;
    for (nth, term) in terms.iter().enumerate() {
        for row in select.query_map([term.expression], |row| row.get::<_, usize>(0))? {
            terms_of_rows[row?].push(nth);
        }
    }
    let coverage = |rows: std::ops::Range<usize>| {
        let (in_headings, mut best) = (&terms_of_rows[rows.start], Coverage::default());
        for found in &terms_of_rows[rows.start + 1..rows.end] {
            let alone: f64 = found.iter().map(|&nth| terms[nth].share).sum();
            let added: f64 = in_headings
                .iter()
                .filter(|it| !found.contains(it))
                .map(|&nth| terms[nth].share)
                .sum();
            best = Coverage {
                alone: best.alone.max(alone),
                with_headings: best.with_headings.max(alone + added),
            };
        }
        best
    };
    Ok(rows_of_passages.into_iter().map(coverage).collect())
}

/// A list item and a table row count as sentences too. A line break alone ends none, since authors wrap their Markdown.
fn sentences(content: &str) -> impl Iterator<Item = &str> {
    let bytes = content.as_bytes();
    let ends_sentence = move |at: usize, mark: &str| match mark {
        "\n" => {
            bytes[at + 1..].iter().find(|it| **it != b' ').is_none_or(|it| b"\n-*|".contains(it))
        }
        "。" => true,
        _ => matches!(bytes.get(at + 1), Some(b' ' | b'\n')),
    };
    let marks = content
        .match_indices(['\n', '.', '?', '!', '。'])
        .filter(move |(at, mark)| ends_sentence(*at, mark));
    let ends = marks.map(|(at, mark)| at + mark.len()).chain([content.len()]);
    let all = ends.scan(0, |start, end| Some(&content[std::mem::replace(start, end)..end]));
    all.filter(|sentence| !sentence.trim().is_empty())
}
