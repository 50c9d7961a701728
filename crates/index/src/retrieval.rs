//! Finds the passages that have the most of a question's terms, and scores them by FTS5's BM25.

use std::collections::{HashMap, HashSet};

use rusqlite::{Result, params};
use serde_json::Value;

use crate::query::QueryTerm;
use crate::synonyms::Thesaurus;
use crate::tables::Index;

/// Lists of links match many questions, so this many times more passages are fetched than are kept once they are weighted.
const OVERFETCH: usize = 4;
/// BM25 is slow, so it scores only about this many passages for each that is kept.
const SCORED_PER_CANDIDATE: usize = 20;
/// How many words of the text one word of a heading counts for.
const HEADING_WEIGHT: f64 = 2.0;

/// A passage that matches.
#[derive(Clone, Debug)]
pub struct Hit {
    /// Passages that follow each other in a page have consecutive ids.
    pub id: i64,
    pub page: i64,
    pub headings: Vec<String>,
    pub anchor: Option<String>,
    pub content: String,
}

pub(crate) struct Candidate {
    pub hit: Hit,
    pub weight: f64,
    pub score: f64,
}

/// The passages that match one FTS5 expression.
pub(crate) struct Matches {
    pub expression: String,
    /// The inverse document frequency, which is about what BM25 gives for one occurrence.
    pub idf: f64,
    ids: Vec<i64>,
}

/// A term of the question, and where the index has it.
pub(crate) struct FoundTerm {
    pub exact: Matches,
    /// The passages that have only a synonym of it.
    pub synonyms: Option<Matches>,
}

impl Index<'_> {
    /// Looks for synonyms only if no passage has all the terms. Leaves out a term that is found nowhere.
    pub(crate) fn find_terms(self, terms: &[QueryTerm]) -> Result<Vec<FoundTerm>> {
        let passages: f64 =
            self.0.query_row("SELECT count(*) FROM passage_terms_docsize", [], |row| row.get(0))?;
        let idf = |count: usize| ((passages - count as f64 + 0.5) / (count as f64 + 0.5)).ln_1p();
        let mut statement = self.0.prepare_cached("SELECT rowid FROM passage_terms(?)")?;
        let expressions = Vec::from_iter(terms.iter().map(|it| &*it.expression));
        let needs_synonyms =
            terms.iter().any(|it| it.is_prose) && !statement.exists([expressions.join(" AND ")])?;
        let thesaurus = needs_synonyms.then(Thesaurus::new).transpose()?;
        let mut matches = |expression: String, other_passages: usize| -> Result<Matches> {
            let ids: Vec<i64> =
                statement.query_map([&expression], |row| row.get(0))?.collect::<Result<_>>()?;
            Ok(Matches { expression, idf: idf(ids.len() + other_passages), ids })
        };
        let (any_term, mut found) = (expressions.join(" OR "), Vec::new());
        for QueryTerm { expression, is_prose } in terms {
            let mut exact = matches(expression.clone(), 0)?;
            let others = match thesaurus.as_ref().filter(|_| *is_prose) {
                Some(thesaurus) => thesaurus.expression_for(expression, &any_term)?,
                None => None,
            };
            // A synonym is as common as all the words together, so it never outweighs the term.
            let synonyms = others.map(|it| matches(it, exact.ids.len())).transpose()?;
            let synonyms = synonyms.filter(|it| !it.ids.is_empty());
            if exact.ids.is_empty() {
                let Some(synonyms) = &synonyms else { continue };
                exact.idf = synonyms.idf;
            }
            found.push(FoundTerm { exact, synonyms });
        }
        Ok(found)
    }

    pub(crate) fn passages_of(self, pages: &HashSet<i64>) -> Result<HashSet<i64>> {
        let mut statement = self.0.prepare_cached(
            "SELECT id FROM passages WHERE page IN (SELECT value FROM json_each(?))",
        )?;
        statement.query_map([json_array(pages)], |row| row.get(0))?.collect()
    }

    /// The `wanted` best passages, other than the `excluded` ones.
    pub(crate) fn best_by_bm25(
        self,
        terms: &[FoundTerm],
        excluded: &HashSet<i64>,
        wanted: usize,
    ) -> Result<Vec<Candidate>> {
        let mut scores = shortlist(terms, excluded, wanted.saturating_mul(SCORED_PER_CANDIDATE));
        let mut statement = self.0.prepare_cached(
            "SELECT rowid, -bm25(passage_terms, ?1, ?1, 1) FROM passage_terms
             WHERE passage_terms MATCH ?2 AND +rowid IN (SELECT value FROM json_each(?3))",
        )?;
        let any_term = Vec::from_iter(terms.iter().map(|it| &*it.exact.expression)).join(" OR ");
        let values = params![HEADING_WEIGHT, any_term, json_array(scores.keys())];
        for row in statement.query_map(values, |row| <(i64, f64)>::try_from(row))? {
            let (id, bm25) = row?;
            *scores.entry(id).or_default() += bm25;
        }
        let mut scores = Vec::from_iter(scores);
        scores.sort_by(|one, other| other.1.total_cmp(&one.1).then(one.0.cmp(&other.0)));
        let best = scores.into_iter().take(wanted.saturating_mul(OVERFETCH));
        let mut candidates =
            best.map(|(id, score)| self.candidate(id, score)).collect::<Result<Vec<_>>>()?;
        candidates.sort_by(|one, other| {
            (other.score * other.weight).total_cmp(&(one.score * one.weight))
        });
        candidates.truncate(wanted);
        Ok(candidates)
    }

    fn candidate(self, id: i64, score: f64) -> Result<Candidate> {
        let mut statement = self.0.prepare_cached(
            "SELECT page, headings, anchor, content, weight FROM passages WHERE id = ?",
        )?;
        statement.query_row([id], |row| {
            let headings = serde_json::from_str(row.get_ref(1)?.as_str()?).unwrap_or_default();
            let (page, anchor, content) = (row.get(0)?, row.get(2)?, row.get(3)?);
            let hit = Hit { id, page, headings, anchor, content };
            Ok(Candidate { hit, weight: row.get(4)?, score })
        })
    }
}

/// The `wanted` passages whose terms are rarest in sum, and any that tie with the last. Each comes
/// with the score of its synonyms, which BM25 does not count.
fn shortlist(terms: &[FoundTerm], excluded: &HashSet<i64>, wanted: usize) -> HashMap<i64, f64> {
    #[derive(Default)]
    struct Sums {
        all: f64,
        synonyms: f64,
    }
    let mut sums = HashMap::<i64, Sums>::new();
    for FoundTerm { exact, synonyms } in terms {
        exact.ids.iter().for_each(|&id| sums.entry(id).or_default().all += exact.idf);
        let Some(Matches { ids, idf, .. }) = synonyms else { continue };
        for &id in ids {
            let sums = sums.entry(id).or_default();
            (sums.all, sums.synonyms) = (sums.all + idf, sums.synonyms + idf);
        }
    }
    sums.retain(|id, _| !excluded.contains(id));
    let mut totals = Vec::from_iter(sums.values().map(|it| it.all));
    if wanted < totals.len() {
        let (_, least, _) =
            totals.select_nth_unstable_by(wanted, |one, other| other.total_cmp(one));
        sums.retain(|_, it| it.all >= *least);
    }
    sums.into_iter().map(|(id, it)| (id, it.synonyms)).collect()
}

fn json_array<'i>(ids: impl IntoIterator<Item = &'i i64>) -> String {
    Value::from_iter(ids.into_iter().copied()).to_string()
}
