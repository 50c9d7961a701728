//! Measures how much of a question one sentence of a passage has. BM25 cannot tell a passage that
//! states the answer from one whose sentences each have a word of the question.

use std::collections::BTreeMap;

use rusqlite::{Connection, Result};

use crate::retrieval::FoundTerm;
use crate::terms::{TOKENIZER, indexed_form};

/// How much of a term a synonym of it covers.
const SYNONYM_CREDIT: f64 = 0.8;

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
    terms: &[FoundTerm],
) -> Result<Vec<Coverage>> {
    let scratch = Connection::open_in_memory()?;
    scratch.execute_batch(&format!(
        "BEGIN; CREATE VIRTUAL TABLE texts USING fts5 (text, content = '', columnsize = 0, {TOKENIZER})"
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
    // For each row, the share of the question that it has by each term, with that term's position.
    let mut shares = vec![BTreeMap::new(); rows];
    let mut select = scratch.prepare("SELECT rowid FROM texts WHERE texts MATCH ?")?;
    let total: f64 = terms.iter().map(|term| term.exact.idf).sum();
    for (nth, FoundTerm { exact, synonyms }) in terms.iter().enumerate() {
        for (matches, credit) in
            synonyms.iter().map(|it| (it, SYNONYM_CREDIT)).chain([(exact, 1.0)])
        {
            for row in select.query_map([&matches.expression], |row| row.get::<_, usize>(0))? {
                shares[row?].insert(nth, credit * exact.idf / total);
            }
        }
    }
    let coverage = |rows: std::ops::Range<usize>| {
        let (in_headings, mut best) = (&shares[rows.start], Coverage::default());
        for found in &shares[rows.start + 1..rows.end] {
            let alone: f64 = found.values().sum();
            let added = in_headings.iter().map(|(nth, it)| it - found.get(nth).unwrap_or(&0.0));
            let added: f64 = added.filter(|it| *it > 0.0).sum();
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
