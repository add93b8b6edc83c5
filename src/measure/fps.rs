//! Whole frames a second, in flight and unpaced: the figure that other benchmarks give.

use std::time::{Duration, Instant};

use anyhow::Result;
use glam::Quat;
use serde::Serialize;

use super::bench;
use super::sampler::GPU_WARM_UP;
use crate::gpu::CommandBuffer;
use crate::gpu::frames::FRAMES_IN_FLIGHT;
use crate::lab::Lab;
use crate::render::{Pass, Target};
use crate::scene::experiment::SetupId;
use crate::scene::{LightingStage, Setup};

const DEGREES_PER_SECOND: f32 = 36.0;
/// The set-ups take turns this long, so that drift hits them alike.
const TURN: Duration = Duration::from_millis(100);
const BATCH: Duration = Duration::from_millis(2);
const MOST_FRAMES_A_BATCH: u64 = 512;

/// One set-up.
#[derive(Clone, Debug, Serialize)]
pub struct FrameRate {
    /// Which one.
    #[serde(skip)]
    pub id: SetupId,
    /// What tells it from the others.
    pub label: String,
    /// The model's name.
    pub model: String,
    /// The stage.
    pub stage: LightingStage,
    /// Frames finished a second.
    pub fps: f64,
    /// How many frames that counts.
    pub frames: u64,
}

/// Draws the turning mesh for `time` in all, shared among the set-ups.
pub fn run(
    lab: &Lab,
    time: Duration,
    proceed: &dyn Fn(f64) -> Result<()>,
) -> Result<Vec<FrameRate>> {
    // An empty view would give a fine rate that means nothing.
    bench::covered_pixels(lab)?;
    let (mut rates, mut passes) = (Vec::new(), Vec::new());
    for entry in lab.experiment.entries() {
        let (setup, settings) = (&entry.setup, &entry.setup.settings);
        let target = Target::new(lab.device(), Lab::target_desc(settings))?;
        passes.push((setup, lab.pass(&target, setup)?, 1, Duration::ZERO));
        let (id, label, model) = (entry.id, entry.label.clone(), settings.model.name.clone());
        rates.push(FrameRate { id, label, model, stage: settings.stage, fps: 0.0, frames: 0 });
    }
    let share = time / passes.len() as u32;
    let warm_up = if lab.device().adapter.is_cpu() {
        share.min(TURN) / 2
    } else {
        GPU_WARM_UP / passes.len() as u32
    };
    for (setup, pass, batch, _) in &mut passes {
        *batch = batch_size(setup, pass, warm_up)?;
    }
    loop {
        let mut done = 1.0;
        for ((setup, pass, batch, spent), rate) in passes.iter_mut().zip(&mut rates) {
            if rate.frames == 0 || *spent < share {
                let (frames, time) = spin(setup, pass, *batch, *spent, (share - *spent).min(TURN))?;
                (rate.frames, *spent) = (rate.frames + frames, *spent + time);
                rate.fps = rate.frames as f64 / spent.as_secs_f64();
            }
            done = spent.div_duration_f64(share).min(done);
        }
        proceed(done)?;
        if done >= 1.0 {
            return Ok(rates);
        }
    }
}

/// Submits batches of frames for `length`, with the mesh's clock starting at `from`, and waits for
/// the last. Returns how many frames that was, and how long they took.
///
/// A fast GPU draws a frame sooner than we can record or submit one, so the batches are recorded
/// beforehand, each long enough to outlast a submission.
fn spin(
    setup: &Setup,
    pass: &mut Pass,
    batch: u64,
    from: Duration,
    length: Duration,
) -> Result<(u64, Duration)> {
    let mut batches = Vec::new();
    for index in 0..FRAMES_IN_FLIGHT as u32 {
        let degrees =
            DEGREES_PER_SECOND * (from + length * index / FRAMES_IN_FLIGHT as u32).as_secs_f32();
        pass.update_uniforms(
            &setup.changed(|it| it.world.turn(Quat::from_rotation_y(degrees.to_radians()))),
        )?;
        let cmd = CommandBuffer::new(pass.target().color().device(), "frames")?;
        (0..batch).for_each(|_| pass.record(&cmd));
        batches.push(cmd);
    }
    let (start, mut submitted) = (Instant::now(), 0);
    while submitted == 0 || start.elapsed() < length {
        batches[submitted % FRAMES_IN_FLIGHT].submit()?;
        submitted += 1;
    }
    batches.iter_mut().try_for_each(CommandBuffer::wait)?;
    Ok((submitted as u64 * batch, start.elapsed()))
}

/// How many frames last [`BATCH`]. Finding that out also warms the device up.
fn batch_size(setup: &Setup, pass: &mut Pass, length: Duration) -> Result<u64> {
    let mut batch = 1;
    // The first try includes compiling, and the second the wait for each submission.
    for _ in 0..3 {
        let (frames, time) = spin(setup, pass, batch, Duration::ZERO, length / 3)?;
        batch =
            ((frames as f64 * BATCH.div_duration_f64(time)) as u64).clamp(1, MOST_FRAMES_A_BATCH);
    }
    Ok(batch)
}
