//! The report of `devices`.

use ash::vk;
use serde::Serialize;

use crate::gpu::adapter::Adapter;
use crate::measure::DeviceInfo;

/// One device, and what it supports.
#[derive(Clone, Debug, Serialize)]
pub struct Entry {
    index: usize,
    #[serde(flatten)]
    info: DeviceInfo,
    vulkan: String,
    chosen: bool,
    usable: bool,
    problem: Option<String>,
    timestamp_bits: Option<u32>,
    timestamp_period_ns: Option<f32>,
    pipeline_statistics: bool,
    wireframe: bool,
    push_constant_bytes: u32,
    max_side: u32,
}

impl Entry {
    /// Describes `adapter`.
    pub fn new(adapter: &Adapter, chosen: bool) -> Self {
        let (limits, has_clock) = (&adapter.properties.limits, adapter.timestamp_bits > 0);
        Self {
            index: adapter.index,
            info: DeviceInfo::new(adapter),
            vulkan: adapter.api_version(),
            chosen,
            usable: adapter.problem.is_none(),
            problem: adapter.problem.clone(),
            timestamp_bits: has_clock.then_some(adapter.timestamp_bits),
            timestamp_period_ns: has_clock.then_some(limits.timestamp_period),
            pipeline_statistics: adapter.features.pipeline_statistics_query == vk::TRUE,
            wireframe: adapter.features.fill_mode_non_solid == vk::TRUE,
            push_constant_bytes: limits.max_push_constants_size,
            max_side: limits.max_image_dimension2_d,
        }
    }
}

impl std::fmt::Display for Entry {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let yes = |has: bool| if has { "yes" } else { "no" };
        writeln!(
            out,
            "{}: {}{}",
            self.index,
            self.info.name,
            if self.chosen { "  (chosen)" } else { "" }
        )?;
        writeln!(
            out,
            "   {} device, Vulkan {}, {}",
            self.info.kind, self.vulkan, self.info.driver
        )?;
        if let Some(problem) = &self.problem {
            return writeln!(out, "   unusable: {problem}");
        }
        match self.timestamp_bits.zip(self.timestamp_period_ns) {
            Some((bits, period)) => {
                writeln!(out, "   timestamps: {bits} bits, {period} ns a tick")?
            }
            None => writeln!(out, "   timestamps: none, so only `bench --fps` can time it")?,
        }
        writeln!(
            out,
            "   pipeline statistics: {}; wireframe: {}",
            yes(self.pipeline_statistics),
            yes(self.wireframe)
        )?;
        writeln!(
            out,
            "   push constants: {} bytes; largest picture: {} pixels a side",
            self.push_constant_bytes, self.max_side
        )
    }
}
