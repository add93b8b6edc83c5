//! Estimates and intervals for timings, which drift, come in bursts and have outliers.

use serde::Serialize;

/// The fewest samples that give an interval.
pub const MIN_SAMPLES: usize = 5;

/// How many stretches a run is cut into. Few and long, so that each outlasts a burst of noise.
const BATCHES: usize = 6;

/// The share of a ratio's logarithm that varies between runs while staying put within each, as
/// measured on lavapipe. A control has no difference to vary, so it cannot show this.
const BETWEEN_RUNS: f64 = 0.007;

/// Student's t at 97.5%, for 1 to 5 degrees of freedom.
const STUDENT_T: [f64; BATCHES - 1] = [12.706, 4.303, 3.182, 2.776, 2.571];

/// An estimate with its 95% interval.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Interval {
    /// The best guess.
    pub estimate: f64,
    /// The lower end.
    pub low: f64,
    /// The upper end.
    pub high: f64,
}

impl Interval {
    /// Whether `value` lies within it.
    pub fn holds(&self, value: f64) -> bool {
        (self.low..=self.high).contains(&value)
    }

    /// Half its width, as a share of the estimate.
    pub fn precision(&self) -> f64 {
        (self.high - self.low) / 2.0 / self.estimate.abs()
    }

    /// The interval of a rising or falling function of the value.
    pub fn map(self, function: impl Fn(f64) -> f64) -> Self {
        let (a, b) = (function(self.low), function(self.high));
        Self { estimate: function(self.estimate), low: a.min(b), high: a.max(b) }
    }
}

/// The middle value, if there is any.
pub fn median(values: &[f64]) -> Option<f64> {
    let sorted = sorted(values);
    Some((sorted.get(values.len() / 2)? + sorted[(values.len() - 1) / 2]) / 2.0)
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

fn sorted(values: &[f64]) -> Vec<f64> {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted
}

/// The median of a series of times.
pub fn typical(times: &[f64]) -> Option<Interval> {
    // Noise multiplies a time, so the interval is even about its logarithm.
    Some(batched(times, |times| median(times).map(f64::ln))?.map(f64::exp))
}

/// The second time of each pair over the first.
pub fn ratio(pairs: &[[f64; 2]]) -> Option<Interval> {
    let log = batched(pairs, |pairs| undisturbed(pairs, |[first, second]| (second / first).ln()))?;
    let unseen = BETWEEN_RUNS * log.estimate.abs();
    Some(Interval { low: log.low - unseen, high: log.high + unseen, ..log }.map(f64::exp))
}

/// Whether more samples would narrow a `ratio` by no more than about ±0.5%.
pub fn is_precise(ratio: Interval) -> bool {
    ratio.precision() <= 0.005 + BETWEEN_RUNS * ratio.estimate.ln().abs()
}

/// The second time of each pair less the first.
pub fn difference(pairs: &[[f64; 2]]) -> Option<Interval> {
    batched(pairs, |pairs| undisturbed(pairs, |[first, second]| second - first))
}

/// The median `contrast` in the third of the pairs where both sides ran quickest. A disturbance
/// only ever adds time, and time added to both sides pulls their ratio toward 1.
fn undisturbed(pairs: &[[f64; 2]], contrast: impl Fn([f64; 2]) -> f64) -> Option<f64> {
    let sides = [0, 1].map(|side| sorted(&pairs.iter().map(|pair| pair[side]).collect::<Vec<_>>()));
    let rank =
        |pair: &[f64; 2], side: usize| sides[side].partition_point(|&time| time < pair[side]);
    let mut pairs = pairs.to_vec();
    pairs.sort_by_cached_key(|pair| rank(pair, 0).max(rank(pair, 1)));
    pairs.truncate((pairs.len() / 3).max(MIN_SAMPLES));
    median(&pairs.into_iter().map(contrast).collect::<Vec<_>>())
}

/// Gives an interval to an `estimator` of a series in time order.
///
/// Neighbouring samples are alike, so their scatter would promise too much. The interval comes
/// from how much long stretches of the run disagree instead: the method of batch means.
fn batched<T>(series: &[T], estimator: impl Fn(&[T]) -> Option<f64>) -> Option<Interval> {
    if series.len() < MIN_SAMPLES {
        return None;
    }
    let count = BATCHES.min(series.len());
    let edge = |batch: usize| batch * series.len() / count;
    let batches: Vec<f64> = (0..count)
        .map(|batch| estimator(&series[edge(batch)..edge(batch + 1)]))
        .collect::<Option<_>>()?;
    let centre = mean(&batches);
    let variance =
        batches.iter().map(|batch| (batch - centre).powi(2)).sum::<f64>() / (count - 1) as f64;
    let half_width = STUDENT_T[count - 2] * (variance / count as f64).sqrt();
    let estimate = estimator(series)?;
    // The width belongs about the batches' mean, which is near the whole run's estimate but not it.
    Some(Interval {
        estimate,
        low: estimate.min(centre) - half_width,
        high: estimate.max(centre) + half_width,
    })
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;

    /// Pairs from a machine that drifts, has slow bursts that hit the two sides unequally,
    /// and now and then stalls.
    pub fn simulated_pairs(seed: u64, truth: f64, rounds: usize) -> Vec<[f64; 2]> {
        let mut rng = fastrand::Rng::with_seed(seed);
        let (mut drift, mut burst, mut lean) = (1.0, false, 0.0);
        let mut round = || {
            lean = 0.9 * lean + 0.008 * (rng.f64() - 0.5);
            let mut time = |cost: f64| {
                drift *= 1.0 + 0.01 * (rng.f64() - 0.5);
                burst ^= rng.f64() < if burst { 0.05 } else { 0.01 };
                let stall = if rng.f64() < 0.05 { 1.0 + 9.0 * rng.f64() } else { 1.0 };
                cost * drift
                    * stall
                    * if burst { 1.5 + 0.3 * rng.f64() } else { 1.0 + 0.04 * rng.f64() }
            };
            [time(1.0), time(truth * (1.0 + lean))]
        };
        (0..rounds).map(|_| round()).collect()
    }

    #[test]
    fn intervals_hold_the_truth_about_95_times_in_100() {
        for (truth, rounds, widest) in [(1.0, 250, 0.015), (1.3, 250, 0.015), (0.8, 2000, 0.006)] {
            let runs: Vec<_> = (0..400)
                .map(|seed| ratio(&simulated_pairs(seed, truth, rounds)).unwrap())
                .collect();
            let held = runs.iter().filter(|interval| interval.holds(truth)).count();
            assert!(held >= 368, "{held} of 400 held {truth}");
            let widths: Vec<_> = runs.iter().map(Interval::precision).collect();
            assert!(median(&widths).unwrap() < widest);
        }
    }

    #[test]
    fn time_added_to_both_sides_for_half_the_run_does_not_move_the_ratio() {
        let pair = |round: u32| [2.0, 3.0].map(|ms| if round < 110 { ms + 1.3 } else { ms });
        let found = ratio(&(0..200).map(pair).collect::<Vec<_>>()).unwrap();
        assert!((found.estimate - 1.5).abs() < 1e-9 && found.low < 1.45);
    }

    #[test]
    fn too_few_samples_give_no_interval() {
        assert_eq!(typical(&[1.0; MIN_SAMPLES - 1]), None);
        assert_eq!(
            difference(&[[1.0, 3.0]; MIN_SAMPLES]),
            Some(Interval { estimate: 2.0, low: 2.0, high: 2.0 })
        );
        assert_eq!(median(&[]), None);
        assert_eq!(median(&[9.0, 1.0, 2.0, 4.0]), Some(3.0));
    }
}
