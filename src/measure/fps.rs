//! Whole frames a second, in flight and unpaced: the figure that other benchmarks give.

use std::time::{Duration, Instant};

use anyhow::Result;
use glam::Quat;
use serde::Serialize;

use super::Lab;
use crate::gpu::Frames;
use crate::render::Pass;
use crate::scene::LightingStage;

const DEGREES_PER_SECOND: f32 = 36.0;
/// The variants take turns this long, so that drift hits them alike.
const TURN: Duration = Duration::from_millis(100);

/// One model at one stage.
#[derive(Clone, Debug, Serialize)]
pub struct FrameRate {
    /// The model's name.
    pub model: String,
    /// The stage.
    pub stage: LightingStage,
    /// Frames finished a second.
    pub fps: f64,
    /// How many frames that counts.
    pub frames: u64,
}

/// Draws the turning mesh for `time` in all, shared among every model at every stage.
pub fn run(
    lab: &Lab,
    time: Duration,
    proceed: &dyn Fn(f64) -> Result<()>,
) -> Result<Vec<FrameRate>> {
    // An empty view would give a fine rate that means nothing.
    lab.coverage()?;
    let target = lab.target()?;
    let (mut rates, mut passes) = (Vec::new(), Vec::new());
    for model in &lab.scene.models {
        for &stage in &lab.scene.stages {
            passes.push((lab.pass(&target, model, stage)?, Duration::ZERO));
            rates.push(FrameRate { model: model.name.clone(), stage, fps: 0.0, frames: 0 });
        }
    }
    let mut frames = Frames::new(lab.device())?;
    let share = time / passes.len() as u32;
    for (pass, _) in &mut passes {
        spin(lab, &mut frames, pass, Duration::ZERO, share.min(TURN) / 2)?;
    }
    loop {
        let mut done = 1.0;
        for ((pass, spent), rate) in passes.iter_mut().zip(&mut rates) {
            if rate.frames == 0 || *spent < share {
                let start = Instant::now();
                rate.frames += spin(lab, &mut frames, pass, *spent, (share - *spent).min(TURN))?;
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
    lab: &Lab,
    frames: &mut Frames,
    pass: &mut Pass,
    from: Duration,
    length: Duration,
) -> Result<u64> {
    let (start, mut count) = (Instant::now(), 0);
    while count == 0 || start.elapsed() < length {
        let cmd = frames.begin()?;
        let degrees = DEGREES_PER_SECOND * (from + start.elapsed()).as_secs_f32();
        pass.update_uniforms(&lab.scene.turned(Quat::from_rotation_y(degrees.to_radians())))?;
        pass.record(cmd);
        cmd.submit()?;
        count += 1;
    }
    frames.finish()?;
    Ok(count)
}
