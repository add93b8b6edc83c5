//! Queries: the GPU's own clock and counters, written as commands run and read afterwards.

use std::sync::Arc;

use anyhow::{Result, ensure};
use ash::vk;
use gpu_allocator::MemoryLocation;

use super::{Access, Buffer, Device, Owned, barrier};

/// Makes a pool of queries, of a type that the device has.
pub fn pool(
    device: &Arc<Device>,
    name: &str,
    info: &vk::QueryPoolCreateInfo,
) -> Result<Owned<vk::QueryPool>> {
    // SAFETY: `info` outlives the call.
    Ok(Owned::new(device, unsafe { device.raw.create_query_pool(info, None) }?, name))
}

/// Queries that give two 64-bit values between them, and a buffer that receives them.
/// `vkGetQueryPoolResults` would need no buffer, but some drivers stall the whole device in it.
struct Queries {
    pool: Owned<vk::QueryPool>,
    results: Buffer,
    count: u32,
}

impl Queries {
    fn new(device: &Arc<Device>, name: &str, info: &vk::QueryPoolCreateInfo) -> Result<Self> {
        let (size, usage) = (size_of::<[u64; 2]>(), vk::BufferUsageFlags::TRANSFER_DST);
        let mut results = Buffer::new(device, name, size, usage, MemoryLocation::GpuToCpu)?;
        results.write(0, &[0_u64; 2]);
        Ok(Self { pool: pool(device, name, info)?, results, count: info.query_count })
    }

    /// Records `work`, which must write every query, between a reset and a copy of the results.
    fn record(&self, cmd: vk::CommandBuffer, work: impl FnOnce(&Device, vk::QueryPool)) {
        let (device, pool) = (self.pool.device(), self.pool.raw());
        // SAFETY: `cmd` is recording, outside a pass.
        unsafe { device.raw.cmd_reset_query_pool(cmd, pool, 0, self.count) };
        work(device, pool);
        let flags = vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT;
        let (results, count) = (self.results.raw(), self.count);
        let stride = self.results.size() as u64 / u64::from(count);
        // SAFETY: the buffer has room for both values.
        unsafe {
            device.raw.cmd_copy_query_pool_results(cmd, pool, 0, count, results, 0, stride, flags)
        };
        barrier::memory(device, cmd, Access::COPY_DESTINATION, Access::HOST_READ);
    }

    fn values(&self) -> [u64; 2] {
        bytemuck::pod_read_unaligned(self.results.bytes())
    }
}

/// How to turn a device's ticks into time.
#[derive(Clone, Copy, Debug)]
pub struct Clock {
    /// How many low bits of a timestamp count. The clock wraps around there.
    pub valid_bits: u32,
    /// Nanoseconds a tick.
    pub period_ns: f64,
}

impl Clock {
    /// The clock of `device`'s queue, or an error if it has none.
    pub fn of(device: &Device) -> Result<Self> {
        Self::new(device.adapter.timestamp_bits, device.adapter.properties.limits.timestamp_period)
    }

    fn new(valid_bits: u32, period_ns: f32) -> Result<Self> {
        ensure!(
            valid_bits > 0 && period_ns > 0.0,
            "this device's queue has no timestamps, so passes cannot be timed. \
             `bench --fps` counts frames instead, and --device picks another device"
        );
        Ok(Self { valid_bits, period_ns: period_ns.into() })
    }

    /// The milliseconds between two stamps, or `None` if they are zero, equal or reversed.
    pub fn elapsed_ms(&self, start: u64, end: u64) -> Option<f64> {
        let mask = u64::MAX >> (64 - self.valid_bits);
        let ticks = end.wrapping_sub(start) & mask;
        // A reversed pair looks like a wait of almost the clock's whole range.
        let sound = start != 0 && end != 0 && ticks != 0 && ticks < mask / 2;
        sound.then_some(ticks as f64 * self.period_ns / 1e6)
    }
}

/// Times one span of commands with a pair of timestamps.
pub struct Stopwatch {
    queries: Queries,
    clock: Clock,
}

impl Stopwatch {
    const START: u32 = 0;
    const END: u32 = 1;

    /// Makes a stopwatch, or says that the device has no clock.
    pub fn new(device: &Arc<Device>, name: &str) -> Result<Self> {
        let clock = Clock::of(device)?;
        let info =
            vk::QueryPoolCreateInfo::default().query_type(vk::QueryType::TIMESTAMP).query_count(2);
        Ok(Self { queries: Queries::new(device, name, &info)?, clock })
    }

    /// Records `work`, which is whole passes, between the two stamps.
    pub fn time(&self, cmd: vk::CommandBuffer, work: impl FnOnce()) {
        self.queries.record(cmd, |device, pool| {
            let stamp = |query: u32| {
                let after = vk::PipelineStageFlags2::ALL_COMMANDS;
                // SAFETY: `cmd` is recording, and the query was just reset.
                unsafe { device.raw.cmd_write_timestamp2(cmd, after, pool, query) };
            };
            stamp(Self::START);
            // A stamp waits for earlier commands but does not hold back later ones. Without this
            // barrier the vertex work can run before the first stamp, and go uncounted.
            barrier::memory(device, cmd, Access::EVERYTHING, Access::EVERYTHING);
            work();
            stamp(Self::END);
        });
    }

    /// The span's time, once its submission has finished. `None` if the stamps make no sense.
    pub fn elapsed_ms(&self) -> Option<f64> {
        let [start, end] = self.queries.values();
        self.clock.elapsed_ms(start, end)
    }
}

/// How often each shader ran, as the driver counts it.
#[derive(Clone, Copy, Debug)]
pub struct Invocations {
    /// The vertex shader.
    pub vertex: u64,
    /// The fragment shader.
    pub fragment: u64,
}

/// Counts [`Invocations`] with one query of pipeline statistics.
pub struct Counter(Queries);

impl Counter {
    /// Makes a counter, or `None` on a device without pipeline statistics.
    pub fn new(device: &Arc<Device>) -> Result<Option<Self>> {
        let statistics = vk::QueryPipelineStatisticFlags::VERTEX_SHADER_INVOCATIONS
            | vk::QueryPipelineStatisticFlags::FRAGMENT_SHADER_INVOCATIONS;
        let info = vk::QueryPoolCreateInfo::default()
            .query_type(vk::QueryType::PIPELINE_STATISTICS)
            .pipeline_statistics(statistics)
            .query_count(1);
        let supported = device.adapter.features.pipeline_statistics_query == vk::TRUE;
        supported.then(|| Queries::new(device, "invocations", &info).map(Self)).transpose()
    }

    /// Records `work`, which is whole passes, and counts what it does.
    pub fn count(&self, cmd: vk::CommandBuffer, work: impl FnOnce()) {
        self.0.record(cmd, |device, pool| {
            // SAFETY: `cmd` is recording, and the query was just reset.
            unsafe { device.raw.cmd_begin_query(cmd, pool, 0, vk::QueryControlFlags::empty()) };
            work();
            // SAFETY: the query began above.
            unsafe { device.raw.cmd_end_query(cmd, pool, 0) };
        });
    }

    /// The counts, once their submission has finished.
    pub fn invocations(&self) -> Invocations {
        // Statistics arrive in the order of their flags' bits.
        let [vertex, fragment] = self.0.values();
        Invocations { vertex, fragment }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ticks_wrap_at_the_valid_bits_and_scale_by_the_period() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..1000 {
            let clock = Clock::new(rng.u32(36..=64), 52.08).unwrap();
            let mask = u64::MAX >> (64 - clock.valid_bits);
            let (start, ticks) = (mask - rng.u64(..2_000_000), rng.u64(1..2_000_000));
            let end = start.wrapping_add(ticks) & mask;
            let ms = clock.elapsed_ms(start, end).unwrap();
            assert!((ms / (ticks as f64 * 52.08e-6) - 1.0).abs() < 1e-6);
            assert_eq!(clock.elapsed_ms(end, start), None);
        }
    }

    #[test]
    fn stamps_that_say_nothing_give_no_figure() {
        let clock = Clock::new(64, 1.0).unwrap();
        for (start, end) in [(0, 0), (0, 500), (500, 0), (500, 500)] {
            assert_eq!(clock.elapsed_ms(start, end), None);
        }
        assert!(Clock::new(0, 1.0).unwrap_err().to_string().contains("no timestamps"));
    }
}
