//! Estimates and intervals for timings, which drift, come in bursts and have outliers.

use std::array;
use std::collections::BTreeMap;

use serde::Serialize;

/// The fewest samples that give an interval.
pub const MIN_SAMPLES: usize = 5;

/// How many stretches a run is cut into. Few and long, so that each outlasts a burst of noise.
const BATCHES: usize = 6;

/// One round's times for some workloads, and which of their independent builds gave them.
pub type Round<const N: usize> = (usize, [f64; N]);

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

/// The slope of the least-squares line through `points`, if they settle one.
pub fn slope(points: &[[f64; 2]]) -> Option<f64> {
    let middle = points.iter().map(|[x, _]| x).sum::<f64>() / points.len() as f64;
    let along = |axis: usize| points.iter().map(|it| (it[0] - middle) * it[axis]).sum::<f64>();
    Some(along(1) / along(0)).filter(|slope| slope.is_finite())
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
pub fn typical(rounds: &[Round<1>]) -> Option<Interval> {
    // Noise multiplies a time, so the interval is even about its logarithm.
    Some(estimate(rounds, |times| median(times.as_flattened()).map(f64::ln))?.map(f64::exp))
}

/// A `ratio` of each round's times.
pub fn ratio<const N: usize>(
    rounds: &[Round<N>],
    ratio: impl Fn([f64; N]) -> f64,
) -> Option<Interval> {
    Some(difference(rounds, |times| ratio(times).ln())?.map(f64::exp))
}

/// A `difference` of each round's times.
pub fn difference<const N: usize>(
    rounds: &[Round<N>],
    difference: impl Fn([f64; N]) -> f64,
) -> Option<Interval> {
    estimate(rounds, |times| undisturbed(times, &difference))
}

/// Whether sampling for longer would narrow that `ratio` by no more than ±0.5%.
pub fn is_precise<const N: usize>(rounds: &[Round<N>], ratio: impl Fn([f64; N]) -> f64) -> bool {
    let estimator = |times: &[[f64; N]]| undisturbed(times, |times| ratio(times).ln());
    error_over_time(rounds, estimator).is_some_and(|error| error <= 0.005)
}

/// The median `contrast` in the third of the rounds where all sides ran quickest. A disturbance
/// only ever adds time, and time added to both sides pulls their ratio toward 1.
fn undisturbed<const N: usize>(
    rounds: &[[f64; N]],
    contrast: impl Fn([f64; N]) -> f64,
) -> Option<f64> {
    let sides: [Vec<f64>; N] =
        array::from_fn(|side| sorted(&rounds.iter().map(|times| times[side]).collect::<Vec<_>>()));
    let rank =
        |times: &[f64; N], side: usize| sides[side].partition_point(|&time| time < times[side]);
    let mut rounds = rounds.to_vec();
    rounds.sort_by_cached_key(|times| (0..N).map(|side| rank(times, side)).max());
    rounds.truncate((rounds.len() / 3).max(3));
    median(&rounds.into_iter().map(contrast).collect::<Vec<_>>())
}

/// Applies `estimator` to each build. The interval comes from how much the builds disagree, and how
/// much the stretches of the run do.
fn estimate<const N: usize>(
    rounds: &[Round<N>],
    estimator: impl Fn(&[[f64; N]]) -> Option<f64>,
) -> Option<Interval> {
    let mut builds = BTreeMap::<usize, Vec<[f64; N]>>::new();
    rounds.iter().for_each(|&(build, times)| builds.entry(build).or_default().push(times));
    let each: Vec<f64> = builds.values().map(|times| estimator(times)).collect::<Option<_>>()?;
    // Now and then a build is far slower than the others, so those at both ends are trimmed.
    let (estimate, between_builds) = trimmed_mean(&each, (each.len() + 3) / 8)?;
    let error = between_builds.hypot(error_over_time(rounds, estimator)?);
    error.is_finite().then_some(Interval {
        estimate,
        low: estimate - error,
        high: estimate + error,
    })
}

/// Neighbouring samples are alike, so their scatter would promise too much. The error comes from
/// how much long stretches of the run disagree instead: the method of batch means.
fn error_over_time<const N: usize>(
    rounds: &[Round<N>],
    estimator: impl Fn(&[[f64; N]]) -> Option<f64>,
) -> Option<f64> {
    if rounds.len() < MIN_SAMPLES {
        return None;
    }
    let series: Vec<[f64; N]> = rounds.iter().map(|&(_, times)| times).collect();
    let count = BATCHES.min(series.len());
    let edge = |batch: usize| batch * series.len() / count;
    let batches: Vec<f64> = (0..count)
        .map(|batch| estimator(&series[edge(batch)..edge(batch + 1)]))
        .collect::<Option<_>>()?;
    Some(trimmed_mean(&batches, 0)?.1)
}

/// The mean without the `trim` lowest and highest values, and half the width of its 95% interval
/// (Tukey and McLaughlin, 1963). With none trimmed, that is Student's.
fn trimmed_mean(values: &[f64], trim: usize) -> Option<(f64, f64)> {
    let sorted = sorted(values);
    let kept = sorted.get(trim..values.len() - trim).filter(|kept| kept.len() >= 2)?;
    // A trimmed value still counts toward the scatter, as the nearest one that is kept.
    let clamped: Vec<f64> =
        values.iter().map(|value| value.max(kept[0]).min(kept[kept.len() - 1])).collect();
    let centre = mean(&clamped);
    let squares: f64 = clamped.iter().map(|value| (value - centre).powi(2)).sum();
    let standard_error = (squares / (kept.len() * (kept.len() - 1)) as f64).sqrt();
    Some((mean(kept), student_t(kept.len() - 1) * standard_error))
}

/// Student's t at 97.5%. Past the table it falls only a little further, toward 1.96.
fn student_t(degrees_of_freedom: usize) -> f64 {
    const TABLE: [f64; 11] =
        [12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306, 2.262, 2.228, 2.201];
    TABLE[degrees_of_freedom.min(TABLE.len()) - 1]
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;

    /// Pairs from a machine that drifts, has slow bursts that hit the two sides unequally,
    /// and now and then stalls. Its builds differ a little, and a few by far.
    fn simulated_pairs(seed: u64, truth: f64, rounds: usize) -> Vec<Round<2>> {
        let mut rng = fastrand::Rng::with_seed(seed);
        let luck =
            [(); 16].map(|()| if rng.f64() < 0.01 { 1.3 } else { 1.0 + 0.01 * (rng.f64() - 0.5) });
        let (mut drift, mut burst, mut lean) = (1.0, false, 0.0);
        let mut round = |build: usize| {
            lean = 0.9 * lean + 0.008 * (rng.f64() - 0.5);
            let mut time = |cost: f64| {
                drift *= 1.0 + 0.01 * (rng.f64() - 0.5);
                burst ^= rng.f64() < if burst { 0.05 } else { 0.01 };
                let stall = if rng.f64() < 0.05 { 1.0 + 9.0 * rng.f64() } else { 1.0 };
                cost * drift
                    * stall
                    * if burst { 1.5 + 0.3 * rng.f64() } else { 1.0 + 0.04 * rng.f64() }
            };
            (build, [time(1.0), time(truth * luck[build] * (1.0 + lean))])
        };
        (0..rounds).map(|index| round(index % 16)).collect()
    }

    pub fn simulated_ratio(seed: u64, truth: f64, rounds: usize) -> Option<Interval> {
        ratio(&simulated_pairs(seed, truth, rounds), |[a, b]| b / a)
    }

    #[test]
    fn a_slow_build_is_outvoted_or_else_widens_the_interval() {
        let with_builds = |builds: usize| {
            let round = |index: usize| {
                (index % builds, [1.0, if index.is_multiple_of(builds) { 2.6 } else { 2.0 }])
            };
            ratio(&(0..96).map(round).collect::<Vec<_>>(), |[a, b]| b / a).unwrap()
        };
        assert!((5..=16).all(|builds| (with_builds(builds).estimate - 2.0).abs() < 1e-9));
        assert!(with_builds(3).holds(2.0) && with_builds(4).holds(2.0));
    }

    #[test]
    fn intervals_hold_the_truth_about_95_times_in_100() {
        for (truth, rounds, widest) in [(1.0, 250, 0.02), (1.3, 250, 0.02), (0.8, 1000, 0.008)] {
            let runs: Vec<_> =
                (0..400).map(|seed| simulated_ratio(seed, truth, rounds).unwrap()).collect();
            let held = runs.iter().filter(|interval| interval.holds(truth)).count();
            assert!(held >= 368, "{held} of 400 held {truth}");
            let widths: Vec<_> = runs.iter().map(Interval::precision).collect();
            assert!(median(&widths).unwrap() < widest);
        }
    }

    #[test]
    fn time_added_to_both_sides_for_half_the_run_does_not_move_the_ratio() {
        let pair = |round: usize| {
            (round % 8, [2.0, 3.0].map(|ms| if round < 110 { ms + 1.3 } else { ms }))
        };
        let found = ratio(&(0..200).map(pair).collect::<Vec<_>>(), |[a, b]| b / a).unwrap();
        assert!((found.estimate - 1.5).abs() < 1e-9 && found.low < 1.45);
    }

    #[test]
    fn too_few_samples_give_no_interval() {
        let rounds =
            |count: usize| (0..count).map(|index| (index % 3, [1.0, 3.0])).collect::<Vec<_>>();
        let found = |count| difference(&rounds(count), |[a, b]| b - a);
        assert_eq!(found(MIN_SAMPLES - 1), None);
        assert_eq!(found(MIN_SAMPLES), Some(Interval { estimate: 2.0, low: 2.0, high: 2.0 }));
        assert_eq!(median(&[]), None);
        assert_eq!(median(&[9.0, 1.0, 2.0, 4.0]), Some(3.0));
    }
}
