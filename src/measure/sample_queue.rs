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

/// A workload that is only context runs with so many of the builds. It must run in all of their
/// rounds, or it would find the caches colder than the others do.
const BUILDS_WITH_CONTEXT: usize = 5;

/// Something to time.
pub struct Workload {
    /// The pass.
    pub pass: Pass,
    /// How many copies of its picture it draws.
    pub copies: u32,
    /// Whether it is only context, such as the unlit pass, and needs fewer samples.
    pub context: bool,
}

struct Recording {
    cmd: CommandBuffer,
    timer: GpuTimer,
    context: bool,
}

struct Pending {
    submitted: Instant,
    build: usize,
    round: usize,
    workload: usize,
}

pub(super) struct SampleQueue {
    /// For each build, each workload. Recorded once, so that the CPU cannot fall behind the GPU.
    builds: Vec<Vec<Recording>>,
    spare_timers: Vec<GpuTimer>,
    pending: VecDeque<Pending>,
    /// The most samples that may be pending. It must be at most a round's.
    pub depth: usize,
    last_end: Instant,
    pub samples: Samples,
    rng: fastrand::Rng,
    device: Arc<Device>,
}

impl SampleQueue {
    /// A queue with room for so many recordings in all, each of so many `passes`.
    pub fn new(device: &Arc<Device>, recordings: usize, passes: u32) -> Result<Self> {
        Ok(Self {
            builds: Vec::new(),
            spare_timers: GpuTimer::several(device, "samples", recordings)?,
            pending: VecDeque::new(),
            depth: 1,
            last_end: Instant::now(),
            samples: Samples { passes, ..Default::default() },
            rng: fastrand::Rng::new(),
            device: device.clone(),
        })
    }

    /// Records one more build of the workloads, and runs it, since some drivers compile at the
    /// first draw.
    pub fn add_build(&mut self, workloads: &[Workload]) -> Result<()> {
        let mut recordings = Vec::new();
        for &Workload { ref pass, copies, context } in workloads {
            let mut cmd = CommandBuffer::new(&self.device, "sample")?;
            let mut timer = self.spare_timers.pop().expect("the queue was made with room for it");
            timer.begin(&cmd);
            for index in 0..self.samples.passes {
                // Passes that overlapped would each seem quicker than one alone.
                if index > 0 {
                    barrier::memory(&cmd, Access::EVERYTHING, Access::EVERYTHING);
                }
                pass.record_copies(&cmd, copies);
            }
            timer.end(&cmd);
            if !context || self.builds.len() < BUILDS_WITH_CONTEXT {
                cmd.submit()?;
            }
            recordings.push(Recording { cmd, timer, context });
        }
        recordings.iter_mut().try_for_each(|recording| recording.cmd.wait())?;
        self.builds.push(recordings);
        self.samples.builds += 1;
        Ok(())
    }

    /// Submits each workload of the next build once, in a new order.
    pub fn round(&mut self) -> Result<()> {
        let round = self.samples.rounds.len();
        let build = round % self.builds.len();
        self.samples.rounds.push(vec![None; self.builds[build].len()]);
        let with_context = build < BUILDS_WITH_CONTEXT;
        let mut order: Vec<usize> = (0..self.builds[build].len()).collect();
        order.retain(|&index| with_context || !self.builds[build][index].context);
        self.rng.shuffle(&mut order);
        for workload in order {
            if self.pending.len() >= self.depth {
                self.collect()?;
            }
            let submitted = Instant::now();
            self.builds[build][workload].cmd.submit()?;
            self.pending.push_back(Pending { submitted, build, round, workload });
        }
        Ok(())
    }

    /// Waits for the oldest sample, and reads its stamps.
    fn collect(&mut self) -> Result<()> {
        let Some(Pending { submitted, build, round, workload }) = self.pending.pop_front() else {
            return Ok(());
        };
        let Recording { cmd, timer, .. } = &mut self.builds[build][workload];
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
        let empty = Samples { rounds: Vec::new(), dropped: 0, ..self.samples };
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
