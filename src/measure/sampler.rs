//! Paired sampling. A machine's speed wanders by far more than the differences that we look for,
//! so the workloads take turns in short shuffled rounds, and are compared only within a round.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::sample_queue::{SampleQueue, Workload};
use super::samples::Samples;
use super::statistics::{self, MIN_SAMPLES};
use crate::gpu::Device;
use crate::gpu::queries::Clock;

/// A sample lasts at least this long, and this many ticks, to stand above the timer's resolution.
const SAMPLE_MS: f64 = 0.5;
const SAMPLE_TICKS: f64 = 2000.0;
/// No sample is stretched past this, which is far below any driver's watchdog.
const LONGEST_SAMPLE_MS: f64 = 20.0;
const MOST_PASSES: u32 = 256;
/// The work to keep waiting in the queue, so that the GPU never idles and lowers its clocks.
const QUEUED_MS: f64 = 6.0;
/// Rounds go unrecorded until two stretches this long agree, or the limit is reached.
const WARM_UP_STEP: Duration = Duration::from_millis(60);
const WARM_UP_LIMIT: Duration = Duration::from_millis(400);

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

/// Samples the `workloads` until the `budget` is spent or they are `precise` enough. `proceed` is
/// told the share of the budget that is used, and can stop the run with an error.
pub fn sample(
    device: &Arc<Device>,
    workloads: &[Workload],
    budget: Budget,
    precise: impl Fn(&Samples) -> bool,
    proceed: &dyn Fn(f64) -> Result<()>,
) -> Result<Samples> {
    let mut queue = warm_up(device, workloads, proceed)?;
    let start = Instant::now();
    // Looking at the interval after every round would stop on a lucky streak, so we look seldom.
    let mut next_look = budget.limit() / 4;
    loop {
        queue.round(workloads)?;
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

/// Lets the driver compile its shaders and raise its clocks, and chooses the passes a sample.
fn warm_up(
    device: &Arc<Device>,
    workloads: &[Workload],
    proceed: &dyn Fn(f64) -> Result<()>,
) -> Result<SampleQueue> {
    let clock = Clock::of(device)?;
    let mut queue = SampleQueue::new(device, workloads, 1)?;
    // Some drivers compile at the first draw.
    queue.round(workloads)?;
    queue.finish()?;

    let (start, mut before) = (Instant::now(), f64::INFINITY);
    loop {
        let step = Instant::now();
        while step.elapsed() < WARM_UP_STEP {
            queue.round(workloads)?;
            proceed(0.0)?;
        }
        let samples = queue.finish()?;
        let median = |workload: usize| {
            statistics::median(
                &samples.of(workload).map(|sample| sample.gpu_ms).collect::<Vec<_>>(),
            )
        };
        let times: Vec<f64> = (0..workloads.len())
            .filter(|&index| !workloads[index].context)
            .filter_map(median)
            .collect();
        let passes = passes_per_sample(&times, clock);
        let now: f64 = times.iter().sum();
        let settled = now > 0.97 * before || start.elapsed() >= WARM_UP_LIMIT;
        // Small changes are noise, and not worth recording everything again.
        if passes > 2 * samples.passes || (passes > 1 && samples.passes == 1) {
            queue = SampleQueue::new(device, workloads, passes)?;
        }
        // At most one round, so that no recording is submitted while it is still in use.
        let samples_in_time =
            QUEUED_MS * times.len() as f64 / (now * f64::from(queue.samples.passes));
        queue.depth = (samples_in_time as usize).min(times.len()).max(2);
        if settled {
            return Ok(queue);
        }
        before = now;
    }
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
