//! A scan statistic: finds the spans of a run in which failures are commoner than in the rest.

use std::ops::{Add, Range, Sub};

/// A span is reported only if its failure rate is at least this many times that of the rest.
const MIN_RATIO: f64 = 1.5;
const MIN_FAILED: usize = 5;
/// A span must exceed what a search finds by chance by this many standard deviations.
const MARGIN: f64 = 2.0;
/// A span whose log-likelihood is within this of the best may just as well be the true one.
const PLAUSIBLE_WITHIN: f64 = 5.0;
const MAX_FINDINGS: usize = 5;
/// The rest must be this share of the run. A sliver, such as the top ranks, is no baseline.
pub(super) const MIN_REST: f64 = 0.1;

#[derive(Clone, Copy, Debug, Default, serde::Serialize)]
pub struct Rate {
    #[serde(rename = "troubled")]
    pub failed: usize,
    pub domains: usize,
}

#[derive(Debug, Eq, PartialEq)]
pub(super) struct Span {
    pub likeliest: Range<usize>,
    /// The range that covers the fault wherever it plausibly began and ended.
    pub widest: Range<usize>,
}

/// Returns the spans in order of time. Each is removed before the next is searched for.
pub(super) fn abnormal_spans(mut buckets: Vec<Rate>) -> Vec<Span> {
    let mut found = Vec::new();
    while let Some(span) = worst_span(&buckets).filter(|_| found.len() < MAX_FINDINGS) {
        buckets[span.widest.clone()].fill(Rate::default());
        found.push(span);
    }
    if found.is_empty() {
        found.extend(bad_ends(&buckets).into_iter().flatten());
    }
    found.sort_by_key(|span| span.likeliest.start);
    found
}

fn worst_span(buckets: &[Rate]) -> Option<Span> {
    let sums = PrefixSums::of(buckets);
    let split = |range: &Range<usize>| sums.inside_and_outside(range);
    let (min_score, likeliest) =
        likeliest(failing_bucket_pairs(buckets).map(|(first, last)| first..last + 1), split)?;
    let is_plausible = |range| score(split(&range)) >= min_score;
    let start = (0..likeliest.start).find(|&start| is_plausible(start..likeliest.end));
    let end = (likeliest.end..=buckets.len()).rfind(|&end| is_plausible(likeliest.start..end));
    Some(Span { widest: start.unwrap_or(likeliest.start)..end.unwrap_or(likeliest.end), likeliest })
}

/// Failures at both the start and the end of a run hide each other by raising the baseline, so this
/// searches for the normal span between them.
fn bad_ends(buckets: &[Rate]) -> Option<[Span; 2]> {
    let sums = PrefixSums::of(buckets);
    let split = |middle: &Range<usize>| {
        let (inside, outside) = sums.inside_and_outside(middle);
        (outside, inside)
    };
    let gaps = failing_bucket_pairs(buckets).filter(|(first, last)| first < last);
    let (min_score, middle) = likeliest(gaps.map(|(first, last)| first + 1..last), split)?;
    let is_plausible = |range| score(split(&range)) >= min_score;
    let start = middle.clone().rfind(|&start| is_plausible(start..middle.end))?;
    let end = (start..=middle.end).find(|&end| is_plausible(middle.start..end))?;
    Some([
        Span { likeliest: 0..middle.start, widest: 0..start },
        Span { likeliest: middle.end..buckets.len(), widest: end..buckets.len() },
    ])
}

/// Returns the candidate ends of a span. The likeliest span begins and ends with a failure.
fn failing_bucket_pairs(buckets: &[Rate]) -> impl Iterator<Item = (usize, usize)> {
    let from = |start| (start..buckets.len()).filter(|&nth| buckets[nth].failed > 0);
    from(0).flat_map(move |first| from(first).map(move |last| (first, last)))
}

/// Returns the lowest score that is still plausible, and the range that best splits the run into an
/// abnormal part and the rest.
fn likeliest(
    ranges: impl Iterator<Item = Range<usize>>,
    split: impl Fn(&Range<usize>) -> (Rate, Rate),
) -> Option<(f64, Range<usize>)> {
    let stands_out = |(part, rest): (Rate, Rate)| {
        rest.domains as f64 >= MIN_REST * (part + rest).domains as f64 && part.is_abnormal(rest)
    };
    ranges
        .filter(|range| stands_out(split(range)))
        .map(|range| (score(split(&range)) - PLAUSIBLE_WITHIN, range))
        .max_by(|one, other| one.0.total_cmp(&other.0))
}

fn score((part, rest): (Rate, Rate)) -> f64 {
    part.likelihood_ratio(rest)
}

/// Prefix sums of the buckets.
struct PrefixSums(Vec<Rate>);

impl PrefixSums {
    fn of(buckets: &[Rate]) -> Self {
        let mut sums = vec![Rate::default()];
        buckets.iter().for_each(|&bucket| sums.push(sums[sums.len() - 1] + bucket));
        Self(sums)
    }

    fn inside_and_outside(&self, range: &Range<usize>) -> (Rate, Rate) {
        let inside = self.0[range.end] - self.0[range.start];
        (inside, self.0[self.0.len() - 1] - inside)
    }
}

impl Rate {
    pub fn share(self) -> f64 {
        self.failed as f64 / self.domains.max(1) as f64
    }

    /// The rate of the domains that are not in `part`, whose misses may have been counted as hits here.
    pub(super) fn without(self, part: Self) -> Self {
        let domains = self.domains.saturating_sub(part.domains);
        Self { failed: self.failed.saturating_sub(part.failed).min(domains), domains }
    }

    /// There are more short spans than long ones, so a short one must stand out further.
    pub(super) fn is_abnormal(self, rest: Self) -> bool {
        let pieces = (self.domains + rest.domains) as f64 / self.domains.min(rest.domains) as f64;
        self.failed >= MIN_FAILED
            && self.share() >= MIN_RATIO * rest.share()
            && (2.0 * self.likelihood_ratio(rest)).sqrt()
                > (2.0 * (1.0 + pieces.ln())).sqrt() + MARGIN
    }

    /// Whether chance would easily give this many failures at the baseline share.
    pub(super) fn is_near(self, baseline: f64) -> bool {
        let expected = baseline * self.domains as f64;
        self.failed as f64 <= (expected + 2.0 * expected.sqrt()).max(1.2 * expected) + 1.0
    }

    /// The log-likelihood ratio of a higher share here against one share for both.
    fn likelihood_ratio(self, rest: Self) -> f64 {
        let gain = self.log_likelihood() + rest.log_likelihood() - (self + rest).log_likelihood();
        if self.share() > rest.share() { gain } else { 0.0 }
    }

    fn log_likelihood(self) -> f64 {
        let term =
            |count: usize| count as f64 * (count.max(1) as f64 / self.domains.max(1) as f64).ln();
        term(self.failed) + term(self.domains - self.failed)
    }
}

impl Add for Rate {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { failed: self.failed + other.failed, domains: self.domains + other.domains }
    }
}

impl Sub for Rate {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self { failed: self.failed - other.failed, domains: self.domains - other.domains }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Simulates a run of 100 buckets, with `domains` in all.
    fn run(seed: u64, domains: usize, share_in: impl Fn(usize) -> f64) -> Vec<Span> {
        let mut rng = fastrand::Rng::with_seed(seed);
        let bucket = |nth| {
            let failed = (0..domains / 100).filter(|_| rng.f64() < share_in(nth)).count();
            Rate { failed, domains: domains / 100 }
        };
        abnormal_spans((0..100).map(bucket).collect())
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
    fn two_bad_ends_are_both_flagged() {
        let has_both = |seed: &u64| {
            let found = run(*seed, 3000, |nth| if (35..65).contains(&nth) { 0.01 } else { 0.053 });
            let covers = |nth| found.iter().any(|span| span.widest.contains(&nth));
            covers(10) && covers(90)
        };
        let flagged = (0..100).filter(has_both).count();
        assert!(flagged >= 85, "{flagged}");
    }

    #[test]
    fn a_tiny_good_part_is_no_baseline_but_a_fault_through_most_of_the_run_shows() {
        assert_eq!(run(1, 3000, |nth| if nth < 2 { 0.0 } else { 0.4 }), []);
        let found = run(1, 3000, |nth| if nth < 6 { 0.01 } else { 0.9 });
        assert!(
            matches!(&found[..], [only] if only.widest.end == 100 && only.widest.start <= 6),
            "{found:?}"
        );
    }

    #[test]
    fn two_bursts_are_two_findings() {
        let found = run(1, 10_000, |nth| if [10, 11, 80].contains(&nth) { 0.9 } else { 0.01 });
        assert_eq!(Vec::from_iter(found.into_iter().map(|span| span.widest)), [10..12, 80..81]);
    }

    #[test]
    fn failures_everywhere_or_nowhere_make_no_window() {
        assert_eq!(
            (run(1, 1000, |_| 1.0), run(1, 1000, |_| 0.0), abnormal_spans(vec![])),
            (vec![], vec![], vec![])
        );
    }
}
