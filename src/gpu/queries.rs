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

/// What one span of commands gives: two timestamps, or two counts.
type Pair = [u64; 2];

/// A pool with room for several spans, and the way that their results come back.
struct Queries {
    pool: Owned<vk::QueryPool>,
    /// How many queries make up one span's pair.
    per_span: u32,
    /// The GPU copies the results here, since some drivers stall the whole device in
    /// `vkGetQueryPoolResults`. Metal may copy a stamp before it is taken, so MoltenVK has none.
    copies: Option<Buffer>,
}

impl Queries {
    const FLAGS: vk::QueryResultFlags = vk::QueryResultFlags::from_raw(
        vk::QueryResultFlags::TYPE_64.as_raw() | vk::QueryResultFlags::WAIT.as_raw(),
    );

    /// `info` describes the queries of one span.
    fn new(
        device: &Arc<Device>,
        name: &str,
        info: vk::QueryPoolCreateInfo,
        spans: usize,
    ) -> Result<Self> {
        let (size, usage) = (spans * size_of::<Pair>(), vk::BufferUsageFlags::TRANSFER_DST);
        let copies = || Buffer::new(device, name, size, usage, MemoryLocation::GpuToCpu);
        Ok(Self {
            pool: pool(device, name, &info.query_count(info.query_count * spans as u32))?,
            per_span: info.query_count,
            copies: (!device.adapter.portability_subset).then(copies).transpose()?,
        })
    }

    /// Records resetting the span's queries, and then `work`, which is given the first of them
    /// and must write them all.
    fn record(&self, cmd: vk::CommandBuffer, span: usize, work: impl FnOnce(u32)) {
        let (device, pool) = (self.pool.device(), self.pool.raw());
        let (first, count) = (span as u32 * self.per_span, self.per_span);
        // SAFETY: `cmd` is recording, outside a pass.
        unsafe { device.raw.cmd_reset_query_pool(cmd, pool, first, count) };
        work(first);
        if let Some(copies) = self.copies.as_ref().map(Buffer::raw) {
            let size = size_of::<Pair>() as u64;
            let (offset, stride) = (span as u64 * size, size / u64::from(count));
            // SAFETY: the buffer has room for every span's pair.
            unsafe {
                device.raw.cmd_copy_query_pool_results(
                    cmd,
                    pool,
                    first,
                    count,
                    copies,
                    offset,
                    stride,
                    Self::FLAGS,
                )
            };
            barrier::memory(device, cmd, Access::COPY_DESTINATION, Access::HOST_READ);
        }
    }

    /// The results of a span whose submission has finished.
    fn read(&self, span: usize) -> Result<Pair> {
        if let Some(copies) = &self.copies {
            let bytes = &copies.bytes()[span * size_of::<Pair>()..][..size_of::<Pair>()];
            return Ok(bytemuck::pod_read_unaligned(bytes));
        }
        let (device, pool) = (&self.pool.device().raw, self.pool.raw());
        let (first, mut pair) = (span as u32 * self.per_span, Pair::default());
        // SAFETY: the queries are written. ash reads one query for each item of the slice.
        unsafe {
            match self.per_span {
                1 => device.get_query_pool_results(
                    pool,
                    first,
                    std::slice::from_mut(&mut pair),
                    Self::FLAGS,
                ),
                _ => device.get_query_pool_results(pool, first, &mut pair, Self::FLAGS),
            }
        }?;
        Ok(pair)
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
        // Asked anew, since MoltenVK refines the period as it runs.
        // SAFETY: the adapter is this instance's.
        let properties =
            unsafe { device.instance.raw.get_physical_device_properties(device.adapter.raw) };
        Self::new(device.adapter.timestamp_bits, properties.limits.timestamp_period)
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

/// Times numbered spans of commands, each with a pair of timestamps. They share a pool, since
/// Metal allows only 32 pools of timestamps.
pub struct Stopwatch {
    queries: Queries,
    clock: Clock,
}

impl Stopwatch {
    /// Makes a stopwatch for so many `spans`, or says that the device has no clock.
    pub fn new(device: &Arc<Device>, name: &str, spans: usize) -> Result<Self> {
        let clock = Clock::of(device)?;
        let info =
            vk::QueryPoolCreateInfo::default().query_type(vk::QueryType::TIMESTAMP).query_count(2);
        Ok(Self { queries: Queries::new(device, name, info, spans)?, clock })
    }

    /// Records `work`, which is whole passes, between the two stamps of `span`.
    pub fn time(&self, cmd: vk::CommandBuffer, span: usize, work: impl FnOnce()) {
        let (device, pool) = (self.queries.pool.device(), self.queries.pool.raw());
        let stamp = |query: u32| {
            let after = vk::PipelineStageFlags2::ALL_COMMANDS;
            // SAFETY: `cmd` is recording, and the query was just reset.
            unsafe { device.raw.cmd_write_timestamp2(cmd, after, pool, query) };
        };
        self.queries.record(cmd, span, |first| {
            let (start, end) = (first, first + 1);
            stamp(start);
            // A stamp waits for earlier commands but does not hold back later ones. Without this
            // barrier the vertex work can run before the first stamp, and go uncounted.
            barrier::memory(device, cmd, Access::EVERYTHING, Access::EVERYTHING);
            work();
            stamp(end);
        });
    }

    /// The time of `span`, once its submission has finished. `None` if the stamps make no sense.
    pub fn elapsed_ms(&self, span: usize) -> Option<f64> {
        let [start, end] = self.queries.read(span).ok()?;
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
        supported.then(|| Queries::new(device, "invocations", info, 1).map(Self)).transpose()
    }

    /// Records `work`, which is whole passes, and counts what it does.
    pub fn count(&self, cmd: vk::CommandBuffer, work: impl FnOnce()) {
        let (device, pool) = (self.0.pool.device(), self.0.pool.raw());
        self.0.record(cmd, 0, |query| {
            // SAFETY: `cmd` is recording, and the query was just reset.
            unsafe { device.raw.cmd_begin_query(cmd, pool, query, vk::QueryControlFlags::empty()) };
            work();
            // SAFETY: the query began above.
            unsafe { device.raw.cmd_end_query(cmd, pool, query) };
        });
    }

    /// The counts, once their submission has finished.
    pub fn invocations(&self) -> Result<Invocations> {
        // Statistics arrive in the order of their flags' bits.
        let [vertex, fragment] = self.0.read(0)?;
        Ok(Invocations { vertex, fragment })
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
