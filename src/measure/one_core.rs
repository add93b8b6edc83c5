//! Holds a CPU driver to one core while passes are timed.
//!
//! Spread over several, its threads hand data from one core's cache to another's. What that costs
//! changes whenever the system moves them, often for longer than a run, so no interval can see it.

use std::sync::Arc;

use anyhow::Result;

use crate::gpu::Device;

/// Opens a device with `open`, and says whether it is a CPU driver that is now held to one core.
#[cfg(target_os = "linux")]
pub fn open(open: impl Fn() -> Result<Arc<Device>> + Sync) -> Result<(Arc<Device>, bool)> {
    use anyhow::Context;
    use rustix::thread::{CpuSet, sched_getcpu, sched_setaffinity};

    let device = open()?;
    if !device.adapter.is_cpu() {
        return Ok((device, false));
    }
    drop(device);
    // A driver's threads inherit the cores of the thread that opens it. Ours stay free.
    let on_one_core = || {
        let mut core = CpuSet::new();
        core.set(sched_getcpu());
        sched_setaffinity(None, &core)
            .context("cannot hold the driver to one core: try --all-cores")?;
        Ok((open()?, true))
    };
    std::thread::scope(|scope| scope.spawn(on_one_core).join())
        .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

/// Opens a device with `open`. Only on Linux do a driver's threads inherit a choice of core.
#[cfg(not(target_os = "linux"))]
pub fn open(open: impl Fn() -> Result<Arc<Device>> + Sync) -> Result<(Arc<Device>, bool)> {
    Ok((open()?, false))
}
