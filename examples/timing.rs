//! Step 8: what step 4's two pipelines cost, by the GPU's own clock.
//!
//!     cargo run --example timing

mod lit;
mod shared;

use anyhow::{Result, ensure};
use ash::vk;
use shadelab::gpu::queries::{self, Clock};
use shadelab::gpu::validation::ValidationLog;
use shadelab::gpu::{Access, Device, barrier, commands};

const ROUNDS: usize = 101;

fn main() -> Result<()> {
    let log = ValidationLog::default();
    let device = Device::headless(Some(&log))?;
    let sphere = lit::Sphere::new(&device)?;

    let clock = Clock::of(&device)?;
    let info =
        vk::QueryPoolCreateInfo::default().query_type(vk::QueryType::TIMESTAMP).query_count(2);
    // SAFETY: the device has a clock, so it has timestamps.
    let pool = unsafe { queries::pool(&device, "stamps", &info) }?;
    let (start, end, after_all) = (0, 1, vk::PipelineStageFlags2::ALL_COMMANDS);

    // The pipelines take turns, so that a machine that speeds up or slows down hits both alike.
    let mut times: [Vec<f64>; 2] = Default::default();
    for _ in 0..ROUNDS {
        for ((_, pipeline), times) in sphere.pipelines.iter().zip(&mut times) {
            // SAFETY: the queries are reset before each use, outside the pass, and `run` waits.
            commands::run(&device, |cmd| unsafe {
                device.raw.cmd_reset_query_pool(cmd.raw(), pool.raw(), 0, 2);
                device.raw.cmd_write_timestamp2(cmd.raw(), after_all, pool.raw(), start);
                // A stamp does not hold back later commands. This keeps the pass from starting early.
                barrier::memory(cmd, Access::EVERYTHING, Access::EVERYTHING);
                sphere.record(cmd, pipeline);
                device.raw.cmd_write_timestamp2(cmd.raw(), after_all, pool.raw(), end);
            })?;

            let mut ticks = [0_u64; 2];
            let flags = vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT;
            // SAFETY: `run` has waited, so both stamps are written.
            unsafe { device.raw.get_query_pool_results(pool.raw(), 0, &mut ticks, flags) }?;
            times.extend(clock.elapsed_ms(ticks[0], ticks[1]));
        }
    }

    // The median ignores the first pass, in which some drivers compile, and every other stall.
    let vk::Extent2D { width, height } = shared::SIZE;
    println!("One {width}x{height} pass on {}:", device.adapter.name);
    let mut medians = Vec::new();
    for ((name, _), times) in sphere.pipelines.iter().zip(&mut times) {
        ensure!(!times.is_empty(), "the device gave no sound timestamps");
        times.sort_by(f64::total_cmp);
        let median = times[times.len() / 2];
        println!("{name}: {median:.4} ms");
        medians.push(median);
    }
    println!("ratio: {:.2}", medians[1] / medians[0]);
    ensure!(log.count() == 0, "the validation layer found mistakes");
    Ok(())
}
