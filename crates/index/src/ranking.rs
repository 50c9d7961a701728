//! Ranks passages for a query: first by FTS5's BM25, and then the best of those by their sentences.

use std::collections::{BTreeMap, HashMap, HashSet};

use rusqlite::{Result, params};

use crate::coverage::{WeightedTerm, coverages};
use crate::query::Query;
use crate::tables::Index;

/// The fewest passages that are ranked by their sentences.
const MIN_CANDIDATES: usize = 60;
/// Lists of links match many questions, so this many times more passages are fetched than are kept once they are weighted.
const OVERFETCH: usize = 4;
/// Terms are added, rarest first, until this many passages have one for each that is kept.
const SCORED_PER_CANDIDATE: usize = 30;
/// How many words of the text one word of a heading counts for.
const HEADING_WEIGHT: f64 = 2.0;
/// What a sentence with the whole question adds, where the best BM25 score is 1. Coverage is
/// squared, since a sentence with a third of the words is mostly chance.
const COVERAGE_WEIGHT: f64 = 1.5;
/// Each further passage of one section keeps this share of its score. They all match by its heading, and would crowd out the rest.
const SAME_SECTION_DECAY: f64 = 0.93;
/// The factor for a passage with no word in the question's script. A Chinese question that names an
/// identifier would otherwise be answered from the English page, which is shorter in terms.
const OTHER_SCRIPT_WEIGHT: f64 = 0.5;
/// Phrasings are joined by reciprocal rank fusion. With so small an offset, each one's best stays near the top.
const FUSION_OFFSET: f64 = 2.0;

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

struct Candidate {
    hit: Hit,
    weight: f64,
    score: f64,
}

impl Index<'_> {
    /// At least the `wanted` best passages, if so many match, of all pages but the `excluded`. The best comes first.
    pub fn search(self, query: &Query, excluded: &HashSet<i64>, wanted: usize) -> Result<Vec<Hit>> {
        let excluded = serde_json::Value::from_iter(excluded.iter().copied()).to_string();
        let mut fused = BTreeMap::<i64, Candidate>::new();
        for phrasing in &query.phrasings {
            let terms = &self.weighted(phrasing)?;
            if terms.is_empty() {
                continue;
            }
            let mut candidates = self.best_by_bm25(terms, &excluded, wanted.max(MIN_CANDIDATES))?;
            rank_by_sentences(terms, &mut candidates)?;
            for (rank, candidate) in candidates.into_iter().enumerate() {
                let entry =
                    fused.entry(candidate.hit.id).or_insert(Candidate { score: 0.0, ..candidate });
                entry.score += 1.0 / (FUSION_OFFSET + rank as f64);
            }
        }
        let mut ranked = Vec::from_iter(fused.into_values());
        sort(&mut ranked);
        Ok(ranked.into_iter().map(|it| it.hit).collect())
    }

    fn best_by_bm25(
        self,
        terms: &[WeightedTerm<'_>],
        excluded: &str,
        wanted: usize,
    ) -> Result<Vec<Candidate>> {
        let mut statement = self.0.prepare_cached(
            "SELECT id, page, headings, anchor, content, weight, score
             FROM (
                 SELECT rowid AS found, -bm25(passage_terms, ?5, ?5, 1) AS score FROM passage_terms
                 WHERE passage_terms MATCH ?1
                     AND +rowid IN (SELECT rowid FROM passage_terms WHERE passage_terms MATCH ?6)
                     AND +rowid NOT IN (SELECT id FROM passages WHERE page IN (SELECT value FROM json_each(?2)))
                 ORDER BY score DESC LIMIT ?3 * ?4
             ) JOIN passages ON id = found
             ORDER BY score * weight DESC, id LIMIT ?3",
        )?;
        let rows = statement.query_map(
            params![
                any_of(terms),
                excluded,
                wanted,
                OVERFETCH,
                HEADING_WEIGHT,
                any_of(rarest(terms, wanted))
            ],
            |row| {
                let headings = serde_json::from_str(row.get_ref(2)?.as_str()?).unwrap_or_default();
                let hit = Hit {
                    id: row.get(0)?,
                    page: row.get(1)?,
                    headings,
                    anchor: row.get(3)?,
                    content: row.get(4)?,
                };
                Ok(Candidate { hit, weight: row.get(5)?, score: row.get(6)? })
            },
        )?;
        rows.collect()
    }

    /// Weighs each term by its inverse document frequency. The rarest comes first, and one that no passage has is left out.
    fn weighted<'q>(self, terms: &'q [String]) -> Result<Vec<WeightedTerm<'q>>> {
        let passages: f64 =
            self.0.query_row("SELECT count(*) FROM passage_terms_docsize", [], |row| row.get(0))?;
        let mut count = self
            .0
            .prepare_cached("SELECT count(*) FROM passage_terms WHERE passage_terms MATCH ?")?;
        let mut weighted = Vec::new();
        for expression in terms {
            let found: f64 = count.query_row([expression], |row| row.get(0))?;
            let share = ((passages - found + 0.5) / (found + 0.5)).ln_1p();
            weighted.extend((found > 0.0).then_some(WeightedTerm {
                expression,
                share,
                passages: found as usize,
            }));
        }
        let total: f64 = weighted.iter().map(|term| term.share).sum();
        weighted.iter_mut().for_each(|term| term.share /= total);
        weighted.sort_by_key(|term| term.passages);
        Ok(weighted)
    }
}

fn rank_by_sentences(terms: &[WeightedTerm<'_>], candidates: &mut [Candidate]) -> Result<()> {
    let texts = candidates.iter().map(|it| (it.hit.headings.join(" "), &*it.hit.content));
    let coverages = coverages(texts, terms)?;
    if terms.iter().any(|term| has_non_latin_letter(term.expression)) {
        let in_other_script =
            candidates.iter_mut().filter(|it| !has_non_latin_letter(&it.hit.content));
        in_other_script.for_each(|it| it.weight *= OTHER_SCRIPT_WEIGHT);
    }
    let best = candidates.iter().map(|it| it.score * it.weight).fold(f64::MIN_POSITIVE, f64::max);
    for (candidate, coverage) in candidates.iter_mut().zip(coverages) {
        let covered = coverage.alone.powi(2) + coverage.with_headings.powi(2);
        candidate.score = candidate.weight * (candidate.score / best + COVERAGE_WEIGHT * covered);
    }
    sort(candidates);
    let mut factors = HashMap::new();
    for Candidate { hit, score, .. } in candidates.iter_mut() {
        *score *= *factors
            .entry((hit.page, hit.headings.clone()))
            .and_modify(|it| *it *= SAME_SECTION_DECAY)
            .or_insert(1.0);
    }
    sort(candidates);
    Ok(())
}

/// The terms of which a passage must have one to be scored. One that has only the commonest words
/// of a long question cannot rank, and scoring all those would take most of the time.
fn rarest<'t, 'q>(terms: &'t [WeightedTerm<'q>], wanted: usize) -> &'t [WeightedTerm<'q>] {
    let totals =
        terms.iter().scan(0, |total, term| Some(std::mem::replace(total, *total + term.passages)));
    &terms[..totals.take_while(|&before| before < wanted * SCORED_PER_CANDIDATE).count()]
}

fn any_of(terms: &[WeightedTerm<'_>]) -> String {
    Vec::from_iter(terms.iter().map(|term| term.expression)).join(" OR ")
}

fn sort(candidates: &mut [Candidate]) {
    candidates.sort_by(|one, other| other.score.total_cmp(&one.score));
}

fn has_non_latin_letter(text: &str) -> bool {
    text.contains(|c: char| c >= '\u{370}' && c.is_alphabetic())
}
