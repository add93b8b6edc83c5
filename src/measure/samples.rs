//! Times by round and by workload, and the figures that they give.

use super::statistics::{self, Interval, Round};

/// One workload's time in one round, for one pass.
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
    /// For each round, each workload's sample if it has one.
    pub rounds: Vec<Vec<Option<Sample>>>,
    /// How many samples had zero or reversed stamps.
    pub dropped: u64,
    /// Passes in each sample.
    pub passes: u32,
    /// How many builds there were. They took the rounds in turn.
    pub builds: usize,
}

/// Two workloads that differ only in how many copies of a picture they draw.
#[derive(Clone, Copy, Debug)]
pub struct Loads {
    /// The one with fewer.
    pub light: usize,
    /// The one with more.
    pub heavy: usize,
    /// How many more.
    pub extra_copies: u32,
}

impl Samples {
    /// One workload's samples, in time order.
    pub fn of(&self, workload: usize) -> impl Iterator<Item = Sample> {
        self.rounds.iter().filter_map(move |round| round[workload])
    }

    /// One workload's GPU time.
    pub fn gpu_ms(&self, workload: usize) -> Option<Interval> {
        statistics::typical(&self.rounds_with([workload]))
    }

    /// `candidate`'s time over `baseline`'s.
    pub fn ratio(&self, baseline: usize, candidate: usize) -> Option<Interval> {
        statistics::ratio(&self.rounds_with([baseline, candidate]), quotient)
    }

    /// Whether that ratio is known well enough.
    pub fn is_ratio_precise(&self, baseline: usize, candidate: usize) -> bool {
        statistics::is_precise(&self.rounds_with([baseline, candidate]), quotient)
    }

    /// `candidate`'s time less `baseline`'s.
    pub fn difference_ms(&self, baseline: usize, candidate: usize) -> Option<Interval> {
        statistics::difference(&self.rounds_with([baseline, candidate]), |[a, b]| b - a)
    }

    /// What one more copy adds to a pass: the slope between two loads.
    pub fn draw_ms(&self, loads: Loads) -> Option<Interval> {
        Some(
            self.difference_ms(loads.light, loads.heavy)?
                .map(|ms| ms / f64::from(loads.extra_copies)),
        )
    }

    /// `candidate`'s slope over `baseline`'s, if both are clearly above 0. They have as many copies.
    pub fn draw_ratio(&self, baseline: Loads, candidate: Loads) -> Option<Interval> {
        let is_clear = |loads: Loads| self.draw_ms(loads).is_some_and(|ms| ms.low > 0.0);
        let ratio =
            statistics::ratio(&self.rounds_of_loads(baseline, candidate), quotient_of_slopes);
        ratio.filter(|_| is_clear(baseline) && is_clear(candidate))
    }

    /// Whether that ratio is known well enough.
    pub fn is_draw_ratio_precise(&self, baseline: Loads, candidate: Loads) -> bool {
        statistics::is_precise(&self.rounds_of_loads(baseline, candidate), quotient_of_slopes)
    }

    fn rounds_of_loads(&self, a: Loads, b: Loads) -> Vec<Round<4>> {
        self.rounds_with([a.light, a.heavy, b.light, b.heavy])
    }

    /// The rounds that have a sample of each of these workloads.
    fn rounds_with<const N: usize>(&self, workloads: [usize; N]) -> Vec<Round<N>> {
        let times = |(index, round): (usize, &Vec<Option<Sample>>)| {
            let samples = workloads.map(|workload| round[workload]);
            let all_there = samples.iter().all(Option::is_some);
            all_there
                .then(|| (index % self.builds, samples.map(|it| it.map_or(0.0, |it| it.gpu_ms))))
        };
        self.rounds.iter().enumerate().filter_map(times).collect()
    }
}

fn quotient([baseline, candidate]: [f64; 2]) -> f64 {
    candidate / baseline
}

fn quotient_of_slopes([light_a, heavy_a, light_b, heavy_b]: [f64; 4]) -> f64 {
    // In a disturbed round the lighter load can take longer, and a ratio must stay above 0.
    quotient([heavy_a - light_a, heavy_b - light_b].map(|ms| ms.max(1e-9)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_slope_leaves_out_the_fixed_cost() {
        let round = [10.1, 10.9, 10.3, 12.7].map(|gpu_ms| Some(Sample { gpu_ms, wall_ms: gpu_ms }));
        let samples = Samples { rounds: vec![round.into(); 12], builds: 3, ..Default::default() };
        let [a, b] = [0, 2].map(|light| Loads { light, heavy: light + 1, extra_copies: 8 });
        assert!((samples.draw_ms(a).unwrap().estimate - 0.1).abs() < 1e-9);
        assert!((samples.draw_ratio(a, b).unwrap().estimate - 3.0).abs() < 1e-9);
        assert_eq!(samples.draw_ratio(Loads { light: 2, heavy: 0, ..a }, b), None);
    }

    #[test]
    fn a_dropped_sample_takes_its_pair_with_it() {
        let sample = |gpu_ms| Some(Sample { gpu_ms, wall_ms: gpu_ms });
        let round = |speed: u32| {
            vec![sample(speed.into()), sample(f64::from(2 * speed)).filter(|_| speed > 20)]
        };
        let samples =
            Samples { rounds: (1..40).map(round).collect(), builds: 3, ..Default::default() };
        assert!((samples.ratio(0, 1).unwrap().estimate - 2.0).abs() < 1e-9);
    }
}
