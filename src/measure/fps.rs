//! Whole frames a second, in flight and unpaced: the figure that other benchmarks give.

use std::time::{Duration, Instant};

use anyhow::Result;
use glam::Quat;
use serde::Serialize;

use super::bench;
use crate::gpu::Frames;
use crate::lab::Lab;
use crate::render::{Pass, Target};
use crate::scene::experiment::SetupId;
use crate::scene::{LightingStage, Setup};

const DEGREES_PER_SECOND: f32 = 36.0;
/// The variants take turns this long, so that drift hits them alike.
const TURN: Duration = Duration::from_millis(100);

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
        passes.push((setup, lab.pass(&target, setup)?, Duration::ZERO));
        let (id, label, model) = (entry.id, entry.label.clone(), settings.model.name.clone());
        rates.push(FrameRate { id, label, model, stage: settings.stage, fps: 0.0, frames: 0 });
    }
    let mut frames = Frames::new(lab.device())?;
    let share = time / passes.len() as u32;
    for (setup, pass, _) in &mut passes {
        spin(setup, &mut frames, pass, Duration::ZERO, share.min(TURN) / 2)?;
    }
    loop {
        let mut done = 1.0;
        for ((setup, pass, spent), rate) in passes.iter_mut().zip(&mut rates) {
            if rate.frames == 0 || *spent < share {
                let start = Instant::now();
                rate.frames += spin(setup, &mut frames, pass, *spent, (share - *spent).min(TURN))?;
                *spent += start.elapsed();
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

/// Draws frames for `length`, with the mesh's clock starting at `from`, and waits for the last.
fn spin(
    setup: &Setup,
    frames: &mut Frames,
    pass: &mut Pass,
    from: Duration,
    length: Duration,
) -> Result<u64> {
    let (start, mut count) = (Instant::now(), 0);
    while count == 0 || start.elapsed() < length {
        let cmd = frames.begin()?;
        let degrees = DEGREES_PER_SECOND * (from + start.elapsed()).as_secs_f32();
        pass.update_uniforms(
            &setup.changed(|it| it.world.turn(Quat::from_rotation_y(degrees.to_radians()))),
        )?;
        pass.record(cmd);
        cmd.submit()?;
        count += 1;
    }
    frames.finish()?;
    Ok(count)
}
