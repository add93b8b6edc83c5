//! Estimates and intervals for timings, which drift, come in bursts and have outliers.

use serde::Serialize;

/// The fewest samples that give an interval.
pub const MIN_SAMPLES: usize = 5;

/// How many stretches a run is cut into. Few and long, so that each outlasts a burst of noise.
const BATCHES: usize = 6;

/// Student's t at 97.5%, for 1 to 9 degrees of freedom.
const STUDENT_T: [f64; 9] = [12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306, 2.262];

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

/// The mean of the middle half: as deaf to outliers as the median, and steadier.
fn midmean(values: &[f64]) -> f64 {
    let quarter = (values.len() + 1) / 4;
    mean(&sorted(values)[quarter..values.len() - quarter])
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

fn sorted(values: &[f64]) -> Vec<f64> {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted
}

/// The typical value of a series in time order.
///
/// Neighbouring samples are alike, so their scatter would promise too much. The interval comes
/// from how much long stretches of the run disagree instead: the method of batch means.
pub fn typical(series: &[f64]) -> Option<Interval> {
    if series.len() < MIN_SAMPLES {
        return None;
    }
    let count = BATCHES.min(series.len());
    let edge = |batch: usize| batch * series.len() / count;
    let batches: Vec<f64> =
        (0..count).map(|batch| midmean(&series[edge(batch)..edge(batch + 1)])).collect();
    let centre = mean(&batches);
    let variance =
        batches.iter().map(|batch| (batch - centre).powi(2)).sum::<f64>() / (count - 1) as f64;
    let half_width = STUDENT_T[count - 2] * (variance / count as f64).sqrt();
    let estimate = midmean(series);
    Some(Interval { estimate, low: estimate - half_width, high: estimate + half_width })
}

/// The typical value of positive numbers, such as times and ratios, whose noise multiplies.
pub fn typical_positive(series: impl IntoIterator<Item = f64>) -> Option<Interval> {
    let logs: Vec<f64> = series.into_iter().map(f64::ln).collect();
    Some(typical(&logs)?.map(f64::exp))
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;

    /// Paired ratios from a machine that drifts, has slow bursts that hit the two sides unequally,
    /// and now and then stalls.
    pub fn simulated_ratios(seed: u64, truth: f64, rounds: usize) -> Vec<f64> {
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
            time(truth * (1.0 + lean)) / time(1.0)
        };
        (0..rounds).map(|_| round()).collect()
    }

    #[test]
    fn intervals_hold_the_truth_about_95_times_in_100() {
        for (truth, rounds, widest) in [(1.0, 250, 0.015), (1.3, 250, 0.015), (0.8, 2000, 0.005)] {
            let runs: Vec<_> = (0..400)
                .map(|seed| typical_positive(simulated_ratios(seed, truth, rounds)).unwrap())
                .collect();
            let held = runs.iter().filter(|interval| interval.holds(truth)).count();
            assert!(held >= 368, "{held} of 400 held {truth}");
            let widths: Vec<_> = runs.iter().map(Interval::precision).collect();
            assert!(median(&widths).unwrap() < widest);
        }
    }

    #[test]
    fn too_few_samples_give_no_interval() {
        assert_eq!(typical(&[1.0; MIN_SAMPLES - 1]), None);
        assert_eq!(
            typical(&[2.0; MIN_SAMPLES]),
            Some(Interval { estimate: 2.0, low: 2.0, high: 2.0 })
        );
        assert_eq!(median(&[]), None);
        assert_eq!(median(&[9.0, 1.0, 2.0, 4.0]), Some(3.0));
    }
}
