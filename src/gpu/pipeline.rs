//! Pipelines: shaders and nearly all fixed-function state, compiled together into one object.

use std::sync::Arc;

use anyhow::{Context, Result};
use ash::vk;

use super::descriptor::SetLayout;
use super::{Device, Owned};

/// The stages that see push constants and, mostly, descriptors.
pub const GRAPHICS_STAGES: vk::ShaderStageFlags = vk::ShaderStageFlags::from_raw(
    vk::ShaderStageFlags::VERTEX.as_raw() | vk::ShaderStageFlags::FRAGMENT.as_raw(),
);

/// Makes a pipeline layout: the descriptor sets and the push constant bytes that shaders expect.
pub fn layout(
    device: &Arc<Device>,
    name: &str,
    sets: &[&SetLayout],
    push_bytes: usize,
) -> Result<Owned<vk::PipelineLayout>> {
    let sets: Vec<_> = sets.iter().map(|set| set.raw()).collect();
    let push = [vk::PushConstantRange {
        stage_flags: GRAPHICS_STAGES,
        offset: 0,
        size: push_bytes as u32,
    }];
    let info = vk::PipelineLayoutCreateInfo::default()
        .set_layouts(&sets)
        .push_constant_ranges(if push_bytes > 0 { &push } else { &[] });
    // SAFETY: `info` is complete.
    Ok(Owned::new(device, unsafe { device.raw.create_pipeline_layout(&info, None) }?, name))
}

/// Records `value` as the push constants: a few bytes that travel in the command buffer itself.
pub fn push<T: bytemuck::Pod>(
    layout: &Owned<vk::PipelineLayout>,
    cmd: vk::CommandBuffer,
    value: &T,
) {
    let (device, bytes) = (&layout.device().raw, bytemuck::bytes_of(value));
    // SAFETY: `cmd` is recording, and the layout was made for a `T`.
    unsafe { device.cmd_push_constants(cmd, layout.raw(), GRAPHICS_STAGES, 0, bytes) };
}

/// Records binding a graphics pipeline.
pub fn bind(pipeline: &Owned<vk::Pipeline>, cmd: vk::CommandBuffer) {
    let device = &pipeline.device().raw;
    // SAFETY: `cmd` is recording.
    unsafe { device.cmd_bind_pipeline(cmd, vk::PipelineBindPoint::GRAPHICS, pipeline.raw()) };
}

/// Describes a vertex input with a tightly packed buffer of its own, bound at its `location`.
pub const fn stream<T>(location: u32, format: vk::Format) -> VertexInput {
    VertexInput { location, binding: location, format, offset: 0, stride: size_of::<T>() as u32 }
}

/// Where one input of the vertex shader comes from.
#[derive(Clone, Copy, Debug)]
pub struct VertexInput {
    /// Its `location` in GLSL.
    pub location: u32,
    /// Which bound vertex buffer holds it. Inputs that share one are listed together.
    pub binding: u32,
    /// Its format.
    pub format: vk::Format,
    /// Its offset within a vertex.
    pub offset: u32,
    /// The bytes from one vertex to the next.
    pub stride: u32,
}

/// What differs between our graphics pipelines. All draw triangle lists, and all leave the
/// viewport, the scissor and the front face to be set while recording.
#[derive(Clone, Copy, Default)]
pub struct Graphics<'a> {
    /// The vertex shader's SPIR-V.
    pub vertex: &'a [u8],
    /// The fragment shader's SPIR-V.
    pub fragment: &'a [u8],
    /// Specialization constants: item `i` is `constant_id = i`.
    pub constants: &'a [u32],
    /// The vertex shader's inputs.
    pub inputs: &'a [VertexInput],
    /// Which faces to drop.
    pub cull: vk::CullModeFlags,
    /// Filled triangles, or their edges.
    pub polygon_mode: vk::PolygonMode,
    /// Pushes triangles back by this many pixels' worth of their own slope.
    pub depth_bias: f32,
    /// The colour attachments' formats.
    pub colors: &'a [vk::Format],
    /// The depth attachment's format. With one, depth is tested and written.
    pub depth: Option<vk::Format>,
    /// Instead, draws only where something nearer already is, and writes no depth.
    pub only_behind: bool,
    /// Samples a pixel, if more than one.
    pub multisample: Option<vk::SampleCountFlags>,
    /// Whether to blend premultiplied colour over what is there, instead of replacing it.
    pub blend: bool,
}

impl Graphics<'_> {
    /// Compiles the pipeline. This can take longer than a frame, so do it once and keep it.
    pub fn build(
        &self,
        layout: &Owned<vk::PipelineLayout>,
        name: &str,
    ) -> Result<Owned<vk::Pipeline>> {
        let device = layout.device();
        // The shaders, with their specialization constants filled in.
        let entry =
            |id: u32| vk::SpecializationMapEntry { constant_id: id, offset: 4 * id, size: 4 };
        let entries: Vec<_> = (0..self.constants.len() as u32).map(entry).collect();
        let constants = vk::SpecializationInfo::default()
            .map_entries(&entries)
            .data(bytemuck::cast_slice(self.constants));
        let (vertex, fragment) =
            (module(device, name, self.vertex)?, module(device, name, self.fragment)?);
        let stages = [
            stage(vk::ShaderStageFlags::VERTEX, &vertex).specialization_info(&constants),
            stage(vk::ShaderStageFlags::FRAGMENT, &fragment).specialization_info(&constants),
        ];

        // From the vertex buffers to triangles.
        let (mut bindings, mut attributes) = (Vec::new(), Vec::new());
        for &VertexInput { location, binding, format, offset, stride } in self.inputs {
            attributes.push(vk::VertexInputAttributeDescription {
                location,
                binding,
                format,
                offset,
            });
            bindings
                .push(vk::VertexInputBindingDescription::default().binding(binding).stride(stride));
        }
        bindings.dedup_by_key(|binding| binding.binding);
        let vertex_input = vk::PipelineVertexInputStateCreateInfo::default()
            .vertex_binding_descriptions(&bindings)
            .vertex_attribute_descriptions(&attributes);
        let assembly = vk::PipelineInputAssemblyStateCreateInfo::default()
            .topology(vk::PrimitiveTopology::TRIANGLE_LIST);

        // From triangles to fragments.
        let viewport =
            vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);
        let rasterization = vk::PipelineRasterizationStateCreateInfo::default()
            .cull_mode(self.cull)
            .polygon_mode(self.polygon_mode)
            .depth_bias_enable(self.depth_bias != 0.0)
            .depth_bias_constant_factor(self.depth_bias)
            .depth_bias_slope_factor(self.depth_bias)
            .line_width(1.0);
        let multisample = vk::PipelineMultisampleStateCreateInfo::default()
            .rasterization_samples(self.multisample.unwrap_or(vk::SampleCountFlags::TYPE_1));

        // From fragments to the attachments.
        let depth = vk::PipelineDepthStencilStateCreateInfo::default()
            .depth_test_enable(self.depth.is_some())
            .depth_write_enable(self.depth.is_some() && !self.only_behind)
            .depth_compare_op(if self.only_behind {
                vk::CompareOp::GREATER
            } else {
                vk::CompareOp::LESS
            });
        let attachment = vk::PipelineColorBlendAttachmentState::default()
            .color_write_mask(vk::ColorComponentFlags::RGBA)
            .blend_enable(self.blend)
            .src_color_blend_factor(vk::BlendFactor::ONE)
            .dst_color_blend_factor(vk::BlendFactor::ONE_MINUS_SRC_ALPHA)
            .src_alpha_blend_factor(vk::BlendFactor::ONE)
            .dst_alpha_blend_factor(vk::BlendFactor::ONE_MINUS_SRC_ALPHA);
        let attachments = vec![attachment; self.colors.len()];
        let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&attachments);

        // What is left open until recording.
        let dynamic = vk::PipelineDynamicStateCreateInfo::default().dynamic_states(&[
            vk::DynamicState::VIEWPORT,
            vk::DynamicState::SCISSOR,
            vk::DynamicState::FRONT_FACE,
        ]);
        // With dynamic rendering, the formats stand in for a `VkRenderPass`.
        let mut formats = vk::PipelineRenderingCreateInfo::default()
            .color_attachment_formats(self.colors)
            .depth_attachment_format(self.depth.unwrap_or_default());

        let info = vk::GraphicsPipelineCreateInfo::default()
            .stages(&stages)
            .vertex_input_state(&vertex_input)
            .input_assembly_state(&assembly)
            .viewport_state(&viewport)
            .rasterization_state(&rasterization)
            .multisample_state(&multisample)
            .depth_stencil_state(&depth)
            .color_blend_state(&blend)
            .dynamic_state(&dynamic)
            .layout(layout.raw())
            .push_next(&mut formats);
        // SAFETY: all that `info` points to outlives the call.
        let made = unsafe {
            device.raw.create_graphics_pipelines(vk::PipelineCache::null(), &[info], None)
        };
        own(device, made, name)
    }
}

pub(super) fn own(
    device: &Arc<Device>,
    made: Result<Vec<vk::Pipeline>, (Vec<vk::Pipeline>, vk::Result)>,
    name: &str,
) -> Result<Owned<vk::Pipeline>> {
    let made = made
        .map_err(|(_, error)| error)
        .with_context(|| format!("cannot build the pipeline for {name}"))?;
    Ok(Owned::new(device, made[0], name))
}

pub(super) fn stage(
    stage: vk::ShaderStageFlags,
    module: &Owned<vk::ShaderModule>,
) -> vk::PipelineShaderStageCreateInfo<'static> {
    vk::PipelineShaderStageCreateInfo::default().stage(stage).module(module.raw()).name(c"main")
}

pub(super) fn module(
    device: &Arc<Device>,
    name: &str,
    spirv: &[u8],
) -> Result<Owned<vk::ShaderModule>> {
    // Vulkan wants aligned 32-bit words, which embedded bytes need not be.
    let words = ash::util::read_spv(&mut std::io::Cursor::new(spirv))?;
    let info = vk::ShaderModuleCreateInfo::default().code(&words);
    // SAFETY: the SPIR-V comes from shaderc.
    Ok(Owned::new(device, unsafe { device.raw.create_shader_module(&info, None) }?, name))
}
