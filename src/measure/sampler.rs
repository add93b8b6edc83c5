//! Paired sampling. A machine's speed wanders by far more than the differences that we look for,
//! so the variants take turns in short shuffled rounds, and are compared only within a round.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use ash::vk;

use super::statistics::{self, Interval, MIN_SAMPLES};
use crate::gpu::commands::Commands;
use crate::gpu::queries::{Clock, Stopwatch};
use crate::gpu::sync::Timeline;
use crate::gpu::{Access, Device, barrier};
use crate::render::Pass;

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
/// A variant that is only context runs in one round of this many.
const CONTEXT_EVERY: usize = 6;

/// Something to time.
pub struct Variant<'a> {
    /// Records one whole pass.
    pub record: Box<dyn Fn(vk::CommandBuffer) + 'a>,
    /// Whether it is only context, such as the floor, and needs fewer samples.
    pub context: bool,
}

impl<'a> Variant<'a> {
    /// Times `pass` in every round.
    pub fn of(pass: &'a Pass) -> Self {
        Self { record: Box::new(|cmd| pass.record(cmd, 0)), context: false }
    }
}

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

/// Samples the `variants` until the `budget` is spent or they are `precise` enough. `proceed` is
/// told the share of the budget that is used, and can stop the run with an error.
pub fn sample(
    device: &Arc<Device>,
    variants: &[Variant],
    budget: Budget,
    precise: impl Fn(&Samples) -> bool,
    proceed: &dyn Fn(f64) -> Result<()>,
) -> Result<Samples> {
    let mut queue = warm_up(device, variants, proceed)?;
    let start = Instant::now();
    // Looking at the interval after every round would stop on a lucky streak, so we look seldom.
    let mut next_look = budget.limit() / 4;
    loop {
        queue.round(variants)?;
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
    variants: &[Variant],
    proceed: &dyn Fn(f64) -> Result<()>,
) -> Result<Queue> {
    let clock = Clock::of(device)?;
    let mut queue = Queue::new(device, variants, 1)?;
    // Some drivers compile at the first draw.
    queue.round(variants)?;
    queue.finish()?;

    let (start, mut before) = (Instant::now(), f64::INFINITY);
    loop {
        let step = Instant::now();
        while step.elapsed() < WARM_UP_STEP {
            queue.round(variants)?;
            proceed(0.0)?;
        }
        let samples = queue.finish()?;
        let median = |variant: usize| {
            statistics::median(&samples.of(variant).map(|sample| sample.gpu_ms).collect::<Vec<_>>())
        };
        let times: Vec<f64> = (0..variants.len())
            .filter(|&index| !variants[index].context)
            .filter_map(median)
            .collect();
        let passes = passes_per_sample(&times, clock);
        let now: f64 = times.iter().sum();
        let settled = now > 0.97 * before || start.elapsed() >= WARM_UP_LIMIT;
        // Small changes are noise, and not worth recording everything again.
        if passes > 2 * samples.passes || (passes > 1 && samples.passes == 1) {
            queue = Queue::new(device, variants, passes)?;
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

/// Enough passes that the quickest variant can be timed well, unless the slowest would run long.
fn passes_per_sample(pass_ms: &[f64], clock: Clock) -> u32 {
    let quickest = pass_ms.iter().copied().reduce(f64::min).unwrap_or(SAMPLE_MS);
    let slowest = pass_ms.iter().copied().fold(quickest, f64::max);
    let wanted = SAMPLE_MS.max(SAMPLE_TICKS * clock.period_ns / 1e6) / quickest;
    (wanted.ceil().min(LONGEST_SAMPLE_MS / slowest) as u32).clamp(1, MOST_PASSES)
}

/// One variant's commands, recorded once so that the CPU cannot fall behind the GPU.
struct Recording {
    commands: Commands,
    stopwatch: Stopwatch,
}

struct Pending {
    number: u64,
    submitted: Instant,
    round: usize,
    variant: usize,
}

/// Keeps the GPU fed with samples, and collects their times.
struct Queue {
    timeline: Timeline,
    /// Rounds alternate between two, since a variant may end one round and begin the next.
    recordings: Vec<[Recording; 2]>,
    pending: VecDeque<Pending>,
    /// The most samples that may be pending.
    depth: usize,
    last_end: Instant,
    samples: Samples,
    rng: fastrand::Rng,
}

impl Queue {
    fn new(device: &Arc<Device>, variants: &[Variant], passes: u32) -> Result<Self> {
        let record = |variant: &Variant| -> Result<Recording> {
            let (mut commands, stopwatch) =
                (Commands::new(device, "sample")?, Stopwatch::new(device, "sample")?);
            let cmd = commands.begin()?;
            stopwatch.time(cmd, || {
                for pass in 0..passes {
                    // Passes that overlapped would each seem quicker than one alone.
                    if pass > 0 {
                        barrier::memory(device, cmd, Access::EVERYTHING, Access::EVERYTHING);
                    }
                    (variant.record)(cmd);
                }
            });
            commands.end()?;
            Ok(Recording { commands, stopwatch })
        };
        Ok(Self {
            timeline: Timeline::new(device, "sample timeline")?,
            recordings: variants
                .iter()
                .map(|variant| Ok([record(variant)?, record(variant)?]))
                .collect::<Result<_>>()?,
            pending: VecDeque::new(),
            depth: 2,
            last_end: Instant::now(),
            samples: Samples { passes, ..Default::default() },
            rng: fastrand::Rng::new(),
        })
    }

    /// Submits each variant once, in a new order.
    fn round(&mut self, variants: &[Variant]) -> Result<()> {
        let round = self.samples.rounds.len();
        self.samples.rounds.push(vec![None; variants.len()]);
        let with_context = round < MIN_SAMPLES || round.is_multiple_of(CONTEXT_EVERY);
        let mut order: Vec<usize> =
            (0..variants.len()).filter(|&index| with_context || !variants[index].context).collect();
        self.rng.shuffle(&mut order);
        for variant in order {
            if self.pending.len() >= self.depth {
                self.collect()?;
            }
            let submitted = Instant::now();
            let number =
                self.timeline.submit(self.recordings[variant][round % 2].commands.raw(), None)?;
            self.pending.push_back(Pending { number, submitted, round, variant });
        }
        Ok(())
    }

    /// Waits for the oldest sample, and reads its stamps.
    fn collect(&mut self) -> Result<()> {
        let Some(Pending { number, submitted, round, variant }) = self.pending.pop_front() else {
            return Ok(());
        };
        self.timeline.wait(number)?;
        let began = submitted.max(self.last_end);
        self.last_end = Instant::now();
        let passes = f64::from(self.samples.passes);
        let wall_ms = (self.last_end - began).as_secs_f64() * 1e3 / passes;
        let stamps = self.recordings[variant][round % 2].stopwatch.elapsed_ms();
        self.samples.rounds[round][variant] =
            stamps.map(|ms| Sample { gpu_ms: ms / passes, wall_ms });
        self.samples.dropped += u64::from(stamps.is_none());
        Ok(())
    }

    /// Waits for the rest, and hands over all the samples so far.
    fn finish(&mut self) -> Result<Samples> {
        while !self.pending.is_empty() {
            self.collect()?;
        }
        let empty = Samples { passes: self.samples.passes, ..Default::default() };
        let samples = std::mem::replace(&mut self.samples, empty);
        if samples.rounds.len() >= MIN_SAMPLES
            && samples.rounds.iter().flatten().all(Option::is_none)
        {
            bail!(
                "this device gave only zero or reversed timestamps, so passes cannot be timed. `bench --fps` counts frames instead"
            );
        }
        Ok(samples)
    }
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
