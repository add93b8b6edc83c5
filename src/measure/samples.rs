//! Times by round and by variant, and the figures that they give.

use super::statistics::{self, Interval};

/// One variant's time in one round, for one pass.
#[derive(Clone, Copy, Debug)]
pub struct Sample {
    /// Between the timestamps.
    pub gpu_ms: f64,
    /// To its end as the CPU saw it, from its submission or the previous sample's end.
    pub wall_ms: f64,
}

/// All that was sampled.
#[derive(Clone, Debug, Default)]
pub struct Samples {
    /// For each round, each variant's sample if it has one.
    pub rounds: Vec<Vec<Option<Sample>>>,
    /// How many samples had zero or reversed stamps.
    pub dropped: u64,
    /// Passes in each sample.
    pub passes: u32,
}

impl Samples {
    /// One variant's samples, in time order.
    pub fn of(&self, variant: usize) -> impl Iterator<Item = Sample> {
        self.rounds.iter().filter_map(move |round| round[variant])
    }

    /// One variant's GPU time.
    pub fn gpu_ms(&self, variant: usize) -> Option<Interval> {
        statistics::typical(&self.of(variant).map(|sample| sample.gpu_ms).collect::<Vec<_>>())
    }

    /// `candidate`'s time over `baseline`'s.
    pub fn ratio(&self, baseline: usize, candidate: usize) -> Option<Interval> {
        statistics::ratio(&self.pairs(baseline, candidate))
    }

    /// `candidate`'s time less `baseline`'s.
    pub fn difference_ms(&self, baseline: usize, candidate: usize) -> Option<Interval> {
        statistics::difference(&self.pairs(baseline, candidate))
    }

    fn pairs(&self, first: usize, second: usize) -> Vec<[f64; 2]> {
        self.rounds
            .iter()
            .filter_map(|round| Some([round[first]?.gpu_ms, round[second]?.gpu_ms]))
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_dropped_sample_takes_its_pair_with_it() {
        let sample = |gpu_ms| Some(Sample { gpu_ms, wall_ms: gpu_ms });
        let round = |speed: u32| {
            vec![sample(speed.into()), sample(f64::from(2 * speed)).filter(|_| speed > 20)]
        };
        let samples = Samples { rounds: (1..40).map(round).collect(), ..Default::default() };
        assert!((samples.ratio(0, 1).unwrap().estimate - 2.0).abs() < 1e-9);
    }
}
