//! Keeps the GPU busy with a queue of samples, and collects their times.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Result, bail};

use super::samples::{Sample, Samples};
use super::statistics::MIN_SAMPLES;
use crate::gpu::queries::GpuTimer;
use crate::gpu::{Access, CommandBuffer, Device, barrier};
use crate::render::Pass;

/// A workload that is only context runs in one round of this many.
const CONTEXT_EVERY: usize = 6;

/// Something to time.
pub struct Workload<'a> {
    /// Records one whole pass.
    pub record: Box<dyn Fn(&CommandBuffer) + 'a>,
    /// Whether it is only context, such as the floor, and needs fewer samples.
    pub context: bool,
}

impl<'a> Workload<'a> {
    /// Times `pass` in every round.
    pub fn of(pass: &'a Pass) -> Self {
        Self { record: Box::new(|cmd| pass.record(cmd)), context: false }
    }
}

/// Which recording a workload uses in a round. Rounds alternate between two, since a workload may
/// end one round and begin the next.
fn recording(workload: usize, round: usize) -> usize {
    2 * workload + round % 2
}

struct Pending {
    submitted: Instant,
    round: usize,
    workload: usize,
}

pub(super) struct SampleQueue {
    /// Recorded once, so that the CPU cannot fall behind the GPU.
    recordings: Vec<(CommandBuffer, GpuTimer)>,
    pending: VecDeque<Pending>,
    /// The most samples that may be pending.
    pub depth: usize,
    last_end: Instant,
    pub samples: Samples,
    rng: fastrand::Rng,
}

impl SampleQueue {
    pub fn new(device: &Arc<Device>, workloads: &[Workload], passes: u32) -> Result<Self> {
        let timers = GpuTimer::several(device, "samples", 2 * workloads.len())?;
        let mut recordings = Vec::new();
        for (index, mut timer) in timers.into_iter().enumerate() {
            let cmd = CommandBuffer::new(device, "sample")?;
            timer.begin(&cmd);
            for pass in 0..passes {
                // Passes that overlapped would each seem quicker than one alone.
                if pass > 0 {
                    barrier::memory(&cmd, Access::EVERYTHING, Access::EVERYTHING);
                }
                (workloads[index / 2].record)(&cmd);
            }
            timer.end(&cmd);
            recordings.push((cmd, timer));
        }
        Ok(Self {
            recordings,
            pending: VecDeque::new(),
            depth: 2,
            last_end: Instant::now(),
            samples: Samples { passes, ..Default::default() },
            rng: fastrand::Rng::new(),
        })
    }

    /// Submits each workload once, in a new order.
    pub fn round(&mut self, workloads: &[Workload]) -> Result<()> {
        let round = self.samples.rounds.len();
        self.samples.rounds.push(vec![None; workloads.len()]);
        let with_context = round < MIN_SAMPLES || round.is_multiple_of(CONTEXT_EVERY);
        let mut order: Vec<usize> = (0..workloads.len())
            .filter(|&index| with_context || !workloads[index].context)
            .collect();
        self.rng.shuffle(&mut order);
        for workload in order {
            if self.pending.len() >= self.depth {
                self.collect()?;
            }
            let submitted = Instant::now();
            self.recordings[recording(workload, round)].0.submit()?;
            self.pending.push_back(Pending { submitted, round, workload });
        }
        Ok(())
    }

    /// Waits for the oldest sample, and reads its stamps.
    fn collect(&mut self) -> Result<()> {
        let Some(Pending { submitted, round, workload }) = self.pending.pop_front() else {
            return Ok(());
        };
        let (cmd, timer) = &mut self.recordings[recording(workload, round)];
        cmd.wait()?;
        let began = submitted.max(self.last_end);
        self.last_end = Instant::now();
        let passes = f64::from(self.samples.passes);
        let wall_ms = (self.last_end - began).as_secs_f64() * 1e3 / passes;
        let stamps = timer.elapsed_ms();
        self.samples.rounds[round][workload] =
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
