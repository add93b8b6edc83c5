//! Keeps the GPU fed with samples, and collects their times.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Result, bail};
use ash::vk;

use super::samples::{Sample, Samples};
use super::statistics::MIN_SAMPLES;
use crate::gpu::commands::Commands;
use crate::gpu::queries::Stopwatch;
use crate::gpu::sync::Timeline;
use crate::gpu::{Access, Device, barrier};
use crate::render::Pass;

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

/// Which recording a variant uses in a round. Rounds alternate between two, since a variant may
/// end one round and begin the next.
fn recording(variant: usize, round: usize) -> usize {
    2 * variant + round % 2
}

struct Pending {
    number: u64,
    submitted: Instant,
    round: usize,
    variant: usize,
}

pub(super) struct Feeder {
    timeline: Timeline,
    /// Recorded once, so that the CPU cannot fall behind the GPU. Each has its span of the stopwatch.
    recordings: Vec<Commands>,
    stopwatch: Stopwatch,
    pending: VecDeque<Pending>,
    /// The most samples that may be pending.
    pub depth: usize,
    last_end: Instant,
    pub samples: Samples,
    rng: fastrand::Rng,
}

impl Feeder {
    pub fn new(device: &Arc<Device>, variants: &[Variant], passes: u32) -> Result<Self> {
        let spans = 2 * variants.len();
        let stopwatch = Stopwatch::new(device, "samples", spans)?;
        let record = |span: usize| -> Result<Commands> {
            let mut commands = Commands::new(device, "sample")?;
            let cmd = commands.begin()?;
            stopwatch.time(cmd, span, || {
                for pass in 0..passes {
                    // Passes that overlapped would each seem quicker than one alone.
                    if pass > 0 {
                        barrier::memory(device, cmd, Access::EVERYTHING, Access::EVERYTHING);
                    }
                    (variants[span / 2].record)(cmd);
                }
            });
            commands.end()?;
            Ok(commands)
        };
        Ok(Self {
            timeline: Timeline::new(device, "sample timeline")?,
            recordings: (0..spans).map(record).collect::<Result<_>>()?,
            stopwatch,
            pending: VecDeque::new(),
            depth: 2,
            last_end: Instant::now(),
            samples: Samples { passes, ..Default::default() },
            rng: fastrand::Rng::new(),
        })
    }

    /// Submits each variant once, in a new order.
    pub fn round(&mut self, variants: &[Variant]) -> Result<()> {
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
                self.timeline.submit(self.recordings[recording(variant, round)].raw(), None)?;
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
        let stamps = self.stopwatch.elapsed_ms(recording(variant, round));
        self.samples.rounds[round][variant] =
            stamps.map(|ms| Sample { gpu_ms: ms / passes, wall_ms });
        self.samples.dropped += u64::from(stamps.is_none());
        Ok(())
    }

    /// Waits for the rest, and hands over all the samples so far.
    pub fn finish(&mut self) -> Result<Samples> {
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
