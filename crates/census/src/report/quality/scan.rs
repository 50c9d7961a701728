//! Finding the stretches of a sequence in which some trouble is commoner than in the rest.

use std::ops::{Add, Range, Sub};

/// How many times the usual share is worth telling of.
const MIN_RATIO: f64 = 1.5;
const MIN_TROUBLED: usize = 5;
/// In standard deviations, above what searching all stretches of that length would find by chance.
const MARGIN: f64 = 2.0;
/// A stretch whose log-likelihood is within this of the best may just as well be the true one.
const PLAUSIBLE_WITHIN: f64 = 5.0;
const MAX_FINDINGS: usize = 5;

#[derive(Clone, Copy, Debug, Default, serde::Serialize)]
pub struct Rate {
    pub troubled: usize,
    pub domains: usize,
}

#[derive(Debug, Eq, PartialEq)]
pub(super) struct Stretch {
    pub likeliest: Range<usize>,
    /// Wide enough to hold the trouble wherever it really began and ended.
    pub widest: Range<usize>,
}

/// In order. Each is taken out before the next is looked for.
pub(super) fn abnormal_stretches(mut cells: Vec<Rate>) -> Vec<Stretch> {
    let mut found = Vec::new();
    while let Some(stretch) = worst_stretch(&cells).filter(|_| found.len() < MAX_FINDINGS) {
        cells[stretch.widest.clone()].fill(Rate::default());
        found.push(stretch);
    }
    found.sort_by_key(|stretch| stretch.likeliest.start);
    found
}

fn worst_stretch(cells: &[Rate]) -> Option<Stretch> {
    let mut sums = vec![Rate::default()];
    cells.iter().for_each(|&cell| sums.push(sums[sums.len() - 1] + cell));
    let (all, within) =
        (sums[cells.len()], |range: &Range<usize>| sums[range.end] - sums[range.start]);
    let score = |range: &Range<usize>| within(range).surprise(all - within(range));
    // The likeliest stretch begins and ends with trouble.
    let edges = Vec::from_iter((0..cells.len()).filter(|&nth| cells[nth].troubled > 0));
    let ranges = edges
        .iter()
        .enumerate()
        .flat_map(|(nth, &start)| edges[nth..].iter().map(move |&last| start..last + 1));
    let (best, likeliest) = ranges
        .filter(|range| within(range).is_abnormal(all - within(range)))
        .map(|range| (score(&range), range))
        .max_by(|one, other| one.0.total_cmp(&other.0))?;
    let is_plausible = |range: Range<usize>| score(&range) >= best - PLAUSIBLE_WITHIN;
    let start = (0..likeliest.start).find(|&start| is_plausible(start..likeliest.end));
    let end = (likeliest.end..=cells.len()).rfind(|&end| is_plausible(likeliest.start..end));
    Some(Stretch {
        widest: start.unwrap_or(likeliest.start)..end.unwrap_or(likeliest.end),
        likeliest,
    })
}

impl Rate {
    pub fn share(self) -> f64 {
        self.troubled as f64 / self.domains.max(1) as f64
    }

    /// There are more short stretches than long ones, so a short one must stand out further.
    pub(super) fn is_abnormal(self, rest: Self) -> bool {
        let pieces = (self.domains + rest.domains) as f64 / self.domains.min(rest.domains) as f64;
        self.troubled >= MIN_TROUBLED
            && self.share() >= MIN_RATIO * rest.share()
            && (2.0 * self.surprise(rest)).sqrt() > (2.0 * (1.0 + pieces.ln())).sqrt() + MARGIN
    }

    /// Whether chance would easily give this many at the usual share.
    pub(super) fn is_near(self, usual: f64) -> bool {
        let expected = usual * self.domains as f64;
        self.troubled as f64 <= (expected + 2.0 * expected.sqrt()).max(1.2 * expected) + 1.0
    }

    /// The log-likelihood ratio of a higher share here against one share for both.
    fn surprise(self, rest: Self) -> f64 {
        let gain = self.log_likelihood() + rest.log_likelihood() - (self + rest).log_likelihood();
        if self.share() > rest.share() { gain } else { 0.0 }
    }

    fn log_likelihood(self) -> f64 {
        let term =
            |count: usize| count as f64 * (count.max(1) as f64 / self.domains.max(1) as f64).ln();
        term(self.troubled) + term(self.domains - self.troubled)
    }
}

impl Add for Rate {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { troubled: self.troubled + other.troubled, domains: self.domains + other.domains }
    }
}

impl Sub for Rate {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self { troubled: self.troubled - other.troubled, domains: self.domains - other.domains }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// 100 cells, with `domains` in all.
    fn run(seed: u64, domains: usize, share_in: impl Fn(usize) -> f64) -> Vec<Stretch> {
        let mut dice = fastrand::Rng::with_seed(seed);
        let cell = |nth| {
            let troubled = (0..domains / 100).filter(|_| dice.f64() < share_in(nth)).count();
            Rate { troubled, domains: domains / 100 }
        };
        abnormal_stretches((0..100).map(cell).collect())
    }

    #[test]
    fn chance_alone_is_seldom_flagged() {
        for share in [0.006, 0.05, 0.2] {
            let flagged = (0..200).filter(|&seed| !run(seed, 3000, |_| share).is_empty()).count();
            assert!(flagged <= 3, "{share}: {flagged}");
        }
    }

    #[test]
    fn a_bad_first_half_is_flagged_and_its_recheck_takes_all_of_it_in() {
        let covers = |seed: &u64| {
            let found = run(*seed, 10_000, |nth| if nth < 50 { 0.024 } else { 0.006 });
            matches!(&found[..], [only] if only.widest.start == 0 && only.widest.end >= 50)
        };
        let covered = (0..100).filter(covers).count();
        assert!(covered >= 95, "{covered}");
    }

    #[test]
    fn two_bursts_are_two_findings() {
        let found = run(1, 10_000, |nth| if [10, 11, 80].contains(&nth) { 0.9 } else { 0.01 });
        assert_eq!(
            Vec::from_iter(found.into_iter().map(|stretch| stretch.widest)),
            [10..12, 80..81]
        );
    }

    #[test]
    fn trouble_everywhere_or_nowhere_is_no_window() {
        assert_eq!(
            (run(1, 1000, |_| 1.0), run(1, 1000, |_| 0.0), abnormal_stretches(vec![])),
            (vec![], vec![], vec![])
        );
    }
}
