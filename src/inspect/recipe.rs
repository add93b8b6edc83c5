//! A graphics pipeline as plain data, so that another process can build the very same one.

use std::sync::Arc;

use anyhow::Result;
use ash::vk;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};

use crate::gpu::descriptor::SetLayout;
use crate::gpu::pipeline::{
    Capture, GRAPHICS_STAGES, GraphicsPipelineDesc, PipelineLayout, VertexInput,
};
use crate::gpu::{Device, Pipeline};

/// A [`GraphicsPipelineDesc`] and its layout, with Vulkan's enums as their numbers.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Recipe {
    sets: Vec<Vec<i32>>,
    push_bytes: usize,
    /// The vertex and fragment shaders, in Base64.
    spirv: [String; 2],
    constants: Vec<u32>,
    /// Each one's location, binding, format, offset and stride.
    inputs: Vec<(u32, u32, i32, u32, u32)>,
    cull: u32,
    polygon_mode: i32,
    depth_bias: f32,
    colors: Vec<i32>,
    depth: Option<i32>,
    depth_compare: i32,
    depth_write: bool,
    samples: u32,
    blend: bool,
}

impl Recipe {
    pub fn of(layout: &PipelineLayout, desc: &GraphicsPipelineDesc) -> Self {
        let (sets, push_bytes) = layout.shape();
        Self {
            sets: sets
                .iter()
                .map(|types| types.iter().map(|kind| kind.as_raw()).collect())
                .collect(),
            push_bytes,
            spirv: [desc.vertex, desc.fragment].map(|spirv| BASE64_STANDARD.encode(spirv)),
            constants: desc.constants.into(),
            inputs: desc
                .inputs
                .iter()
                .map(|it| (it.location, it.binding, it.format.as_raw(), it.offset, it.stride))
                .collect(),
            cull: desc.cull.as_raw(),
            polygon_mode: desc.polygon_mode.as_raw(),
            depth_bias: desc.depth_bias,
            colors: desc.colors.iter().map(|format| format.as_raw()).collect(),
            depth: desc.depth.map(vk::Format::as_raw),
            depth_compare: desc.depth_compare.as_raw(),
            depth_write: desc.depth_write,
            samples: desc.samples.as_raw(),
            blend: desc.blend,
        }
    }

    /// Builds the pipeline on `device`.
    pub fn build(&self, device: &Arc<Device>, capture: Capture) -> Result<Arc<Pipeline>> {
        let name = "the pipeline";
        let set = |types: &Vec<i32>| {
            let types: Vec<_> = types.iter().copied().map(vk::DescriptorType::from_raw).collect();
            SetLayout::new(device, name, GRAPHICS_STAGES, &types)
        };
        let sets: Vec<Arc<SetLayout>> = self.sets.iter().map(set).collect::<Result<_>>()?;
        let layout = PipelineLayout::new(device, name, &Vec::from_iter(&sets), self.push_bytes)?;
        let input = |&(location, binding, format, offset, stride): &(u32, u32, i32, u32, u32)| {
            VertexInput { location, binding, format: vk::Format::from_raw(format), offset, stride }
        };
        let desc = GraphicsPipelineDesc {
            vertex: &BASE64_STANDARD.decode(&self.spirv[0])?,
            fragment: &BASE64_STANDARD.decode(&self.spirv[1])?,
            constants: &self.constants,
            inputs: &self.inputs.iter().map(input).collect::<Vec<_>>(),
            cull: vk::CullModeFlags::from_raw(self.cull),
            polygon_mode: vk::PolygonMode::from_raw(self.polygon_mode),
            depth_bias: self.depth_bias,
            colors: &self.colors.iter().copied().map(vk::Format::from_raw).collect::<Vec<_>>(),
            depth: self.depth.map(vk::Format::from_raw),
            depth_compare: vk::CompareOp::from_raw(self.depth_compare),
            depth_write: self.depth_write,
            samples: vk::SampleCountFlags::from_raw(self.samples),
            blend: self.blend,
            capture,
        };
        // SAFETY: a recipe is a copy of a pipeline that was built, here or in our parent process, with
        // only such formats and state as every device that we accept has.
        unsafe { desc.build(&layout, name) }
    }
}
