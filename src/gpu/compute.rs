//! Compute pipelines: one shader and no other state, run over a grid of work groups, outside any pass.

use std::sync::Arc;

use anyhow::{Result, ensure};
use ash::vk;

use super::descriptor::{DescriptorSets, Resource, SetLayout};
use super::pipeline::{self, Capture, PipelineLayout};
use super::{Access, Device, Pipeline, barrier, commands, shader_module};

/// A compute shader with one descriptor set.
pub struct ComputePipeline(Arc<Pipeline>);

impl ComputePipeline {
    /// Compiles `spirv`, whose binding `i` is of `types[i]`.
    ///
    /// # Safety
    /// `spirv` is a valid compute shader that uses no other bindings.
    pub unsafe fn new(
        device: &Arc<Device>,
        name: &str,
        spirv: &[u8],
        types: &[vk::DescriptorType],
    ) -> Result<Self> {
        let stage = vk::ShaderStageFlags::COMPUTE;
        let layout =
            PipelineLayout::new(device, name, &[&SetLayout::new(device, name, stage, types)?], 0)?;
        // SAFETY: the caller's promise.
        let module = unsafe { shader_module::new(device, name, stage, spirv) }?;
        let info = vk::ComputePipelineCreateInfo::default()
            .stage(pipeline::stage(stage, &module))
            .layout(layout.raw());
        let cache = vk::PipelineCache::null();
        // SAFETY: the caller's promise, and all that `info` points to outlives the call.
        let made = unsafe { device.raw.create_compute_pipelines(cache, &[info], None) };
        Pipeline::new(&layout, made, name, Capture::Nothing).map(Self)
    }

    /// Runs so many work `groups` on `resources`, and waits until the CPU can read what they wrote.
    ///
    /// # Safety
    /// The shader stays within the resources, nothing else uses those that it writes, and the
    /// images are ready to be read.
    pub unsafe fn run(&self, resources: Vec<Resource>, groups: u32) -> Result<()> {
        let (layout, point) = (self.0.layout(), vk::PipelineBindPoint::COMPUTE);
        let device = layout.device();
        let most = device.adapter.properties.limits.max_compute_work_group_count[0];
        ensure!(groups <= most, "{groups} work groups is past this device's limit of {most}");
        let set = DescriptorSets::new(layout.set(0), "compute", vec![resources])?;
        commands::run(device, |cmd| {
            let (device, raw) = (&device.raw, cmd.raw());
            // SAFETY: the set fits the layout, and `run` waits for the dispatch.
            unsafe {
                device.cmd_bind_pipeline(raw, point, self.0.raw());
                device.cmd_bind_descriptor_sets(raw, point, layout.raw(), 0, &[set.raw(0)], &[]);
                device.cmd_dispatch(raw, groups, 1, 1);
            }
            barrier::memory(cmd, Access::EVERYTHING, Access::HOST_READ);
        })
    }
}
