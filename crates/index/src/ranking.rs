//! Ranks passages for a query: first by FTS5's BM25, and then the best of those by their sentences.

use std::collections::{BTreeMap, HashMap, HashSet};

use rusqlite::Result;

use crate::coverage::coverages;
use crate::query::Query;
use crate::retrieval::{Candidate, FoundTerm, Hit};
use crate::tables::Index;

/// The fewest passages that are ranked by their sentences.
const MIN_CANDIDATES: usize = 60;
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

impl Index<'_> {
    /// At least the `wanted` best passages, if so many match, of all pages but the `excluded`. The best comes first.
    pub fn search(self, query: &Query, excluded: &HashSet<i64>, wanted: usize) -> Result<Vec<Hit>> {
        let excluded = self.passages_of(excluded)?;
        let mut fused = BTreeMap::<i64, Candidate>::new();
        for phrasing in &query.phrasings {
            let terms = &self.find_terms(phrasing)?;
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
}

fn rank_by_sentences(terms: &[FoundTerm], candidates: &mut [Candidate]) -> Result<()> {
    let texts = candidates.iter().map(|it| (it.hit.headings.join(" "), &*it.hit.content));
    let coverages = coverages(texts, terms)?;
    if terms.iter().any(|term| has_non_latin_letter(&term.exact.expression)) {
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

fn sort(candidates: &mut [Candidate]) {
    candidates.sort_by(|one, other| other.score.total_cmp(&one.score));
}

fn has_non_latin_letter(text: &str) -> bool {
    text.contains(|c: char| c >= '\u{370}' && c.is_alphabetic())
}
