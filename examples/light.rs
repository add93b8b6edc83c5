//! Step 4: a light in push constants, into `per-vertex.png` and then `per-pixel.png`.
//! The drawing is in `lit/mod.rs`, which step 8 shares.
//!
//!     cargo run --example light

mod lit;
mod shared;

use anyhow::{Result, ensure};
use shadelab::gpu::validation::ValidationLog;
use shadelab::gpu::{Device, commands};

fn main() -> Result<()> {
    let log = ValidationLog::default();
    let device = Device::headless(Some(&log))?;
    let sphere = lit::Sphere::new(&device)?;

    for (name, pipeline) in &sphere.pipelines {
        // SAFETY: `run` waits for the GPU, so the sphere outlives the commands.
        commands::run(&device, |cmd| unsafe { sphere.record(cmd, pipeline) })?;
        // SAFETY: the pass has run.
        unsafe { sphere.canvas.save(&format!("{name}.png")) }?;
    }
    ensure!(log.count() == 0, "the validation layer found mistakes");
    Ok(())
}
