//! Compute pipelines: one shader and no other state, run over a grid of work groups, outside any pass.

use std::sync::Arc;

use anyhow::Result;
use ash::vk;

use super::descriptor::{Resource, SetLayout, Sets};
use super::{Access, Device, Owned, barrier, commands, pipeline};

/// A compute shader with one descriptor set.
pub struct Compute {
    pipeline: Owned<vk::Pipeline>,
    layout: Owned<vk::PipelineLayout>,
    set_layout: SetLayout,
}

impl Compute {
    /// Compiles `spirv`, whose binding `i` is of `types[i]`.
    pub fn new(
        device: &Arc<Device>,
        name: &str,
        spirv: &[u8],
        types: &[vk::DescriptorType],
    ) -> Result<Self> {
        let stage = vk::ShaderStageFlags::COMPUTE;
        let set_layout = SetLayout::new(device, name, stage, types)?;
        let layout = pipeline::layout(device, name, &[&set_layout], 0)?;
        let module = pipeline::module(device, name, spirv)?;
        let info = vk::ComputePipelineCreateInfo::default()
            .stage(pipeline::stage(stage, &module))
            .layout(layout.raw());
        let cache = vk::PipelineCache::null();
        // SAFETY: all that `info` points to outlives the call.
        let made = unsafe { device.raw.create_compute_pipelines(cache, &[info], None) };
        Ok(Self { pipeline: pipeline::own(device, made, name)?, layout, set_layout })
    }

    /// Runs so many work `groups` on `resources`, and waits until the CPU can read what they wrote.
    pub fn run(&self, resources: Vec<Resource>, groups: u32) -> Result<()> {
        let (device, point) = (self.pipeline.device(), vk::PipelineBindPoint::COMPUTE);
        let set = Sets::new(&self.set_layout, "compute", &[resources])?;
        let (layout, sets) = (self.layout.raw(), [set.raw(0)]);
        commands::run(device, |cmd| {
            // SAFETY: the set fits the layout, and `run` waits for the dispatch.
            unsafe {
                device.raw.cmd_bind_pipeline(cmd, point, self.pipeline.raw());
                device.raw.cmd_bind_descriptor_sets(cmd, point, layout, 0, &sets, &[]);
                device.raw.cmd_dispatch(cmd, groups, 1, 1);
            }
            barrier::memory(device, cmd, Access::EVERYTHING, Access::HOST_READ);
        })
    }
}
