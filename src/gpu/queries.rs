//! Queries: the GPU's own clock and counters, written as commands run and read afterwards.

use std::sync::Arc;

use anyhow::{Result, ensure};
use ash::vk::{self, PipelineStageFlags2 as Stage};
use gpu_allocator::MemoryLocation;

use super::commands::{self, Progress, State};
use super::{Access, Buffer, CommandBuffer, Device, Owned, barrier};

/// Makes a pool of queries.
///
/// # Safety
/// `info` is valid, and names a type of query that the device has turned on.
pub unsafe fn pool(
    device: &Arc<Device>,
    name: &str,
    info: &vk::QueryPoolCreateInfo,
) -> Result<Owned<vk::QueryPool>> {
    // SAFETY: the caller's promise.
    Ok(Owned::new(device, unsafe { device.raw.create_query_pool(info, None) }?, name))
}

/// Two timestamps, or two counts.
type Pair = [u64; 2];

/// The one or two queries of a pool that give a [`Pair`], and the way that it comes back.
struct Queries {
    pool: Arc<Owned<vk::QueryPool>>,
    first: u32,
    count: u32,
    /// The GPU copies the results here, since some drivers stall the whole device in
    /// `vkGetQueryPoolResults`. Metal may copy a stamp before it is taken, so MoltenVK has none.
    copy: Option<Buffer>,
}

impl Queries {
    const FLAGS: vk::QueryResultFlags = vk::QueryResultFlags::from_raw(
        vk::QueryResultFlags::TYPE_64.as_raw() | vk::QueryResultFlags::WAIT.as_raw(),
    );

    fn new(pool: &Arc<Owned<vk::QueryPool>>, first: u32, count: u32) -> Result<Self> {
        let (device, usage) = (pool.device(), vk::BufferUsageFlags::TRANSFER_DST);
        let copy = || {
            Buffer::new(device, "query results", size_of::<Pair>(), usage, MemoryLocation::GpuToCpu)
        };
        let copy = (!device.adapter.portability_subset).then(copy).transpose()?;
        Ok(Self { pool: pool.clone(), first, count, copy })
    }

    /// Records making the results ready for [`Self::read`].
    ///
    /// # Safety
    /// `cmd` is outside a pass, and has written all the queries.
    unsafe fn copy_results(&self, cmd: &CommandBuffer) {
        let Self { pool, first, count, copy: Some(copy) } = self else { return };
        let (device, stride) = (&pool.device().raw, size_of::<Pair>() as u64 / u64::from(*count));
        let (raw, pool, copy) = (cmd.raw(), pool.raw(), copy.raw());
        // SAFETY: the buffer has room for the pair.
        unsafe {
            device.cmd_copy_query_pool_results(
                raw,
                pool,
                *first,
                *count,
                copy,
                0,
                stride,
                Self::FLAGS,
            )
        };
        barrier::memory(cmd, Access::COPY_DESTINATION, Access::HOST_READ);
    }

    /// # Safety
    /// The commands that write the queries have finished, and are not pending again.
    unsafe fn read(&self) -> Result<Pair> {
        if let Some(copy) = &self.copy {
            // SAFETY: the caller's promise.
            return Ok(bytemuck::pod_read_unaligned(unsafe { copy.bytes() }));
        }
        let (device, pool) = (&self.pool.device().raw, self.pool.raw());
        let mut pairs = [Pair::default()];
        // SAFETY: the queries are written. ash reads one query for each item of the slice.
        unsafe {
            match self.count {
                1 => device.get_query_pool_results(pool, self.first, &mut pairs, Self::FLAGS),
                _ => device.get_query_pool_results(pool, self.first, &mut pairs[0], Self::FLAGS),
            }
        }?;
        Ok(pairs[0])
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
        Self::new(device.adapter.timestamp_bits, device.timestamp_period())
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

/// Times the commands between its [`begin`](Self::begin) and [`end`](Self::end), with a pair of
/// timestamps. It serves one recording at a time.
pub struct GpuTimer {
    queries: Arc<Queries>,
    /// The recording in which it last began.
    recording: Arc<Progress>,
    running: bool,
}

impl GpuTimer {
    /// Makes `count` timers, or says that the device has no clock. They share a query pool, since
    /// Metal allows only 32 pools of timestamps.
    pub fn several(device: &Arc<Device>, name: &str, count: usize) -> Result<Vec<Self>> {
        Clock::of(device)?;
        let stamps = u32::try_from(count.max(1).saturating_mul(2))?;
        let info = vk::QueryPoolCreateInfo::default().query_type(vk::QueryType::TIMESTAMP);
        // SAFETY: the device has timestamps, and the pool is not empty.
        let pool = Arc::new(unsafe { pool(device, name, &info.query_count(stamps)) }?);
        let timer = |index: usize| {
            let queries = Arc::new(Queries::new(&pool, 2 * index as u32, 2)?);
            Ok(Self { queries, recording: Arc::default(), running: false })
        };
        (0..count).map(timer).collect()
    }

    /// Whether it can begin: the command buffer that it was last in has been reset or dropped.
    pub fn is_free(&self) -> bool {
        Arc::strong_count(&self.queries) == 1
    }

    /// Records the first stamp. Panics unless the timer is free.
    pub fn begin(&mut self, cmd: &CommandBuffer) {
        assert!(self.is_free(), "a command buffer still holds the timer");
        let Queries { pool, first, .. } = &*self.queries;
        let (device, raw) = (pool.device(), cmd.raw());
        cmd.assert_device(device);
        cmd.keep(&self.queries);
        (self.recording, self.running) = (cmd.progress.clone(), true);
        // SAFETY: safe code is never inside a pass, and no other commands use these queries.
        unsafe {
            device.raw.cmd_reset_query_pool(raw, pool.raw(), *first, 2);
            device.raw.cmd_write_timestamp2(raw, Stage::ALL_COMMANDS, pool.raw(), *first);
        }
        // A stamp waits for earlier commands but does not hold back later ones. Without this
        // barrier the vertex work can run before the first stamp, and go uncounted.
        barrier::memory(cmd, Access::EVERYTHING, Access::EVERYTHING);
        // Before macOS 15, MoltenVK orders nothing by that barrier, so submissions could overlap.
        cmd.runs_alone.set(device.adapter.portability_subset);
    }

    /// Records the second stamp. Panics unless the timer is running in `cmd`.
    pub fn end(&mut self, cmd: &CommandBuffer) {
        let began_here = Arc::ptr_eq(&self.recording, &cmd.progress);
        assert!(self.running && began_here, "the timer is not running in this command buffer");
        let Queries { pool, first, .. } = &*self.queries;
        // SAFETY: `begin` reset this query, wrote the other, and had `cmd` keep them.
        unsafe {
            let device = &pool.device().raw;
            device.cmd_write_timestamp2(cmd.raw(), Stage::ALL_COMMANDS, pool.raw(), first + 1);
            self.queries.copy_results(cmd);
        }
        self.running = false;
    }

    /// The time, once its command buffer has been waited for. `None` until then, and if the stamps
    /// make no sense.
    pub fn elapsed_ms(&self) -> Option<f64> {
        let state = self.recording.lock();
        if self.running || *state != State::Finished {
            return None;
        }
        // SAFETY: the recording has finished, and cannot be submitted again while we hold its lock.
        let [start, end] = unsafe { self.queries.read() }.ok()?;
        Clock::of(self.queries.pool.device()).ok()?.elapsed_ms(start, end)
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

/// Runs what `record` records, and counts it with a query of pipeline statistics. `None` on a
/// device that has none.
pub fn count_invocations(
    device: &Arc<Device>,
    record: impl FnOnce(&CommandBuffer),
) -> Result<Option<Invocations>> {
    if device.adapter.features.pipeline_statistics_query == vk::FALSE {
        return Ok(None);
    }
    let statistics = vk::QueryPipelineStatisticFlags::VERTEX_SHADER_INVOCATIONS
        | vk::QueryPipelineStatisticFlags::FRAGMENT_SHADER_INVOCATIONS;
    let info = vk::QueryPoolCreateInfo::default()
        .query_type(vk::QueryType::PIPELINE_STATISTICS)
        .pipeline_statistics(statistics)
        .query_count(1);
    // SAFETY: the feature is on wherever the device has it.
    let pool = Arc::new(unsafe { pool(device, "invocations", &info) }?);
    let queries = Queries::new(&pool, 0, 1)?;
    // SAFETY: the query is reset, begun and ended outside any pass, and `run` waits for it.
    commands::run(device, |cmd| unsafe {
        device.raw.cmd_reset_query_pool(cmd.raw(), pool.raw(), 0, 1);
        device.raw.cmd_begin_query(cmd.raw(), pool.raw(), 0, vk::QueryControlFlags::empty());
        record(cmd);
        device.raw.cmd_end_query(cmd.raw(), pool.raw(), 0);
        queries.copy_results(cmd);
    })?;
    // SAFETY: `run` has waited. The statistics arrive in the order of their flags' bits.
    let [vertex, fragment] = unsafe { queries.read() }?;
    Ok(Some(Invocations { vertex, fragment }))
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
