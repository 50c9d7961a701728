//! Estimates shares of a population from the counts in a stratified sample of it.

use serde::Serialize;

use super::sample::BAND_NAMES;

/// The normal quantile for 95%.
const Z: f64 = 1.959_964;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Share {
    pub fraction: f64,
    /// The 95% confidence interval, or `None` if the whole population was probed.
    pub interval: Option<[f64; 2]>,
}

/// How many domains each probed one stands for, by stratum.
#[derive(Clone, Copy, Debug)]
pub(crate) struct StratumWeights<const N: usize> {
    weights: [f64; N],
}

/// The weights of a census, whose strata are the rank bands.
pub(crate) type Weights = StratumWeights<{ BAND_NAMES.len() }>;

impl<const N: usize> StratumWeights<N> {
    /// The weights when nothing was sampled: every domain stands for itself.
    pub(crate) const WHOLE: Self = Self { weights: [1.0; N] };

    pub(crate) fn stratified(populations: [usize; N], probed: [usize; N]) -> Self {
        let weight = |nth: usize| (populations[nth] as f64 / probed[nth].max(1) as f64).max(1.0);
        Self { weights: std::array::from_fn(weight) }
    }

    pub(crate) fn weight(&self, stratum: usize) -> f64 {
        self.weights[stratum]
    }

    pub(crate) fn total(&self, counts: [usize; N]) -> f64 {
        self.weights.iter().zip(counts).map(|(weight, count)| weight * count as f64).sum()
    }

    /// Returns the ratio estimate with Wilson's interval, or `None` if `whole` is empty.
    pub(crate) fn share(&self, part: [usize; N], whole: [usize; N]) -> Option<Share> {
        let total = Some(self.total(whole)).filter(|&total| total > 0.0)?;
        let fraction = self.total(part) / total;
        let (mut linearised, mut kish) = (0.0, 0.0);
        for ((weight, hits), size) in self.weights.into_iter().zip(part).zip(whole) {
            // The finite population correction makes this 0 for a stratum that was probed whole.
            let scale = weight * (weight - 1.0) / (total * total);
            let (hits, misses) = (hits as f64, size.saturating_sub(hits) as f64);
            linearised += scale * (hits * (1.0 - fraction).powi(2) + misses * fraction.powi(2));
            kish += scale * (hits + misses);
        }
        // A heavy stratum with no hit shows no variance, so Kish's size caps the effective size.
        let inverse_size = (linearised / (fraction * (1.0 - fraction))).max(kish);
        Some(Share { fraction, interval: (kish > 0.0).then(|| wilson(fraction, inverse_size)) })
    }
}

fn wilson(fraction: f64, inverse_size: f64) -> [f64; 2] {
    let spread = Z * Z * inverse_size;
    let half_width = (spread * fraction * (1.0 - fraction) + spread * spread / 4.0).sqrt();
    let bound = |offset: f64| (fraction + spread / 2.0 + offset) / (1.0 + spread);
    [bound(-half_width).clamp(0.0, fraction), bound(half_width).clamp(fraction, 1.0)]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_simple_sample_has_the_textbook_interval() {
        let share = StratumWeights::stratified([usize::MAX], [100]).share([10], [100]).unwrap();
        assert_eq!(
            share.interval.unwrap().map(|bound| format!("{bound:.4}")),
            ["0.0552", "0.1744"]
        );
        let none = StratumWeights::stratified([usize::MAX], [100]).share([0], [100]).unwrap();
        assert_eq!(none.interval.unwrap().map(|bound| format!("{bound:.4}")), ["0.0000", "0.0370"]);
    }

    #[test]
    fn what_was_probed_whole_has_no_interval() {
        let weights = StratumWeights::stratified([10, 900], [10, 100]);
        assert_eq!(weights.share([5, 0], [10, 0]), Some(Share { fraction: 0.5, interval: None }));
        assert_eq!(weights.share([10, 0], [10, 10]).unwrap().fraction, 0.1);
        assert_eq!(weights.share([0, 0], [0, 0]), None);
    }

    #[test]
    fn intervals_hold_the_truth_95_times_in_100() {
        let (populations, definite) = ([9_000, 90_000, 900_000], [0.9, 0.8, 0.6]);
        let mut rng = fastrand::Rng::with_seed(1);
        for rates in [[0.3, 0.15, 0.1], [0.2, 0.02, 0.005], [0.01, 0.1, 0.5]] {
            let size = |nth: usize| populations[nth] as f64 * definite[nth];
            let truth = (0..3).map(|nth| size(nth) * rates[nth]).sum::<f64>()
                / (0..3).map(size).sum::<f64>();
            let holds = |_: &usize| {
                let mut draw =
                    |size: usize, rate: f64| (0..size).filter(|_| rng.f64() < rate).count();
                let whole = definite.map(|rate| draw(200, rate));
                let part = [0, 1, 2].map(|nth| draw(whole[nth], rates[nth]));
                let share =
                    StratumWeights::stratified(populations, [200; 3]).share(part, whole).unwrap();
                share.interval.is_some_and(|[low, high]| (low..=high).contains(&truth))
            };
            let held = (0..1000).filter(holds).count();
            assert!((935..=995).contains(&held), "{rates:?}: {held}");
        }
    }
}
