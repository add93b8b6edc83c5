//! Step 4: a light in push constants, into `per-vertex.png` and then `per-pixel.png`.
//! The drawing is in `lit/mod.rs`, which step 5 shares.
//!
//!     cargo run --example light

mod lit;

use anyhow::{Result, ensure};
use shadelab::gpu::validation::ValidationLog;
use shadelab::gpu::{Access, Device, commands};

fn main() -> Result<()> {
    let log = ValidationLog::default();
    let device = Device::headless(Some(&log))?;
    let sphere = lit::Sphere::new(&device)?;

    for (name, pipeline) in &sphere.pipelines {
        // SAFETY: `run` waits for the GPU, so the sphere outlives the commands.
        commands::run(&device, |cmd| unsafe { sphere.record(cmd, pipeline) })?;
        // SAFETY: the pass left the image as an attachment, and it was made to be copied.
        unsafe { sphere.color.download(Access::COLOR_ATTACHMENT) }?.save(format!("{name}.png"))?;
        println!("wrote {name}.png");
    }
    ensure!(log.count() == 0, "the validation layer found mistakes");
    Ok(())
}
