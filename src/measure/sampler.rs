//! Paired sampling. A machine's speed wanders by far more than the differences that we look for,
//! so the workloads take turns in short shuffled rounds, and are compared only within a round.

use std::ops::RangeInclusive;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::sample_queue::{SampleQueue, Workload};
use super::samples::Samples;
use super::statistics::MIN_SAMPLES;
use crate::gpu::Device;
use crate::gpu::queries::Clock;

/// A sample lasts at least this long, and this many ticks, to stand above the timer's resolution.
const SAMPLE_MS: f64 = 0.5;
const SAMPLE_TICKS: f64 = 2000.0;
/// No sample is stretched past this, which is far below any driver's watchdog.
pub(super) const LONGEST_SAMPLE_MS: f64 = 20.0;
const MOST_PASSES: u32 = 256;
/// The work to keep waiting in the queue, so that the GPU never idles and lowers its clocks.
const QUEUED_MS: f64 = 6.0;
/// How long rounds go unrecorded at first. A GPU's clocks take about a second to settle.
pub(super) const GPU_WARM_UP: Duration = Duration::from_secs(1);
const CPU_WARM_UP: Duration = Duration::from_millis(100);
/// The same shader can be far slower at one address than at another, so every pipeline is built
/// several times: as often as fits in this share of the budget.
const BUILDS: RangeInclusive<usize> = 3..=16;
const BUILDS_SHARE: f64 = 0.15;

/// How long to sample.
#[derive(Clone, Copy, Debug)]
pub enum Budget {
    /// This long, however few samples that gives.
    Exactly(Duration),
    /// Until the caller finds the figures precise enough, or this long; but always for enough
    /// rounds to give an interval.
    AtMost(Duration),
}

impl Budget {
    /// The longest that it allows.
    pub fn limit(self) -> Duration {
        let (Self::Exactly(limit) | Self::AtMost(limit)) = self;
        limit
    }
}

/// A rough time for each workload, from which to plan a run: the quickest of a few, and of
/// at least so many `rounds`.
pub fn rough_ms(device: &Arc<Device>, workloads: &[Workload], rounds: usize) -> Result<Vec<f64>> {
    let mut queue = SampleQueue::new(device, workloads.len(), 1)?;
    queue.add_build(workloads)?;
    let start = Instant::now();
    while queue.samples.rounds.len() < MIN_SAMPLES {
        queue.round()?;
        if queue.samples.rounds.len() >= rounds && start.elapsed() > Duration::from_millis(40) {
            break;
        }
    }
    let samples = queue.finish()?;
    let quickest =
        |workload: usize| samples.of(workload).map(|sample| sample.gpu_ms).reduce(f64::min);
    Ok((0..workloads.len()).map(|workload| quickest(workload).unwrap_or(SAMPLE_MS)).collect())
}

/// Samples workloads until the `budget` is spent or they are `precise` enough. Each call of `build`
/// makes them anew, and those that matter take about `pass_ms`. `proceed` is told the share of the
/// budget that is used, and can stop the run with an error.
pub fn sample(
    device: &Arc<Device>,
    build: impl Fn() -> Result<Vec<Workload>>,
    pass_ms: &[f64],
    budget: Budget,
    precise: impl Fn(&Samples) -> bool,
    proceed: &dyn Fn(f64) -> Result<()>,
) -> Result<Samples> {
    let mut queue = warm_up(device, build, pass_ms, budget, proceed)?;
    let start = Instant::now();
    // Looking at the interval after every round would stop on a lucky streak, so we look seldom.
    let mut next_look = budget.limit() / 4;
    loop {
        queue.round()?;
        let elapsed = start.elapsed();
        proceed(elapsed.div_duration_f64(budget.limit()).min(1.0))?;
        let open_ended = matches!(budget, Budget::AtMost(_));
        if open_ended && queue.samples.rounds.len() < MIN_SAMPLES {
            continue;
        }
        let look = open_ended && elapsed >= next_look;
        if elapsed >= budget.limit() || (look && precise(&queue.samples)) {
            return queue.finish();
        }
        if look {
            next_look *= 2;
        }
    }
}

/// Makes the builds, and keeps the device busy until its clocks have settled.
fn warm_up(
    device: &Arc<Device>,
    build: impl Fn() -> Result<Vec<Workload>>,
    pass_ms: &[f64],
    budget: Budget,
    proceed: &dyn Fn(f64) -> Result<()>,
) -> Result<SampleQueue> {
    let (start, passes) = (Instant::now(), passes_per_sample(pass_ms, Clock::of(device)?));
    let first = build()?;
    let mut queue = SampleQueue::new(device, BUILDS.end() * first.len(), passes)?;
    let sample_ms = f64::from(passes) * pass_ms.iter().sum::<f64>() / pass_ms.len() as f64;
    queue.depth = ((QUEUED_MS / sample_ms) as usize).min(pass_ms.len()).max(2);
    queue.add_build(&first)?;
    for count in 1..*BUILDS.end() {
        proceed(0.0)?;
        if count >= *BUILDS.start() && start.elapsed() > budget.limit().mul_f64(BUILDS_SHARE) {
            break;
        }
        queue.add_build(&build()?)?;
    }

    // A GPU has idled while pipelines were built, so its second starts only now.
    let end =
        if device.adapter.is_cpu() { start + CPU_WARM_UP } else { Instant::now() + GPU_WARM_UP };
    while Instant::now() < end {
        queue.round()?;
        proceed(0.0)?;
    }
    queue.finish()?;
    Ok(queue)
}

/// Enough passes that the quickest workload can be timed well, unless the slowest would run long.
fn passes_per_sample(pass_ms: &[f64], clock: Clock) -> u32 {
    let quickest = pass_ms.iter().copied().reduce(f64::min).unwrap_or(SAMPLE_MS);
    let slowest = pass_ms.iter().copied().fold(quickest, f64::max);
    let wanted = SAMPLE_MS.max(SAMPLE_TICKS * clock.period_ns / 1e6) / quickest;
    (wanted.ceil().min(LONGEST_SAMPLE_MS / slowest) as u32).clamp(1, MOST_PASSES)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quick_passes_are_repeated_and_slow_ones_are_not() {
        let clock = |period_ns| Clock { valid_bits: 64, period_ns };
        assert_eq!(passes_per_sample(&[0.01, 0.02], clock(1.0)), 50);
        assert_eq!(passes_per_sample(&[0.01, 0.02], clock(1000.0)), 200);
        assert_eq!(passes_per_sample(&[0.01, 5.0], clock(1.0)), 4);
        assert_eq!(passes_per_sample(&[2.0, 300.0], clock(1.0)), 1);
        assert_eq!(passes_per_sample(&[1e-6], clock(1.0)), MOST_PASSES);
    }
}
