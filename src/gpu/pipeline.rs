//! Pipelines: shaders and nearly all fixed-function state, compiled together into one object.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use ash::vk::{self, DescriptorType as Type, ShaderStageFlags as Stage};

use super::descriptor::SetLayout;
use super::{Device, Owned, shader_module};

/// The stages that see push constants and, mostly, descriptors.
pub const GRAPHICS_STAGES: Stage =
    Stage::from_raw(Stage::VERTEX.as_raw() | Stage::FRAGMENT.as_raw());

/// What a pipeline's shaders expect: descriptor sets, and bytes of push constants.
pub struct PipelineLayout {
    raw: Owned<vk::PipelineLayout>,
    sets: Vec<Arc<SetLayout>>,
    push_bytes: usize,
}

impl PipelineLayout {
    /// Makes a layout whose `set = i` is `sets[i]`.
    pub fn new(
        device: &Arc<Device>,
        name: &str,
        sets: &[&Arc<SetLayout>],
        push_bytes: usize,
    ) -> Result<Arc<Self>> {
        let limits = &device.adapter.properties.limits;
        let count = |kind: Type| {
            sets.iter().flat_map(|set| &set.types).filter(|&&other| other == kind).count() as u32
        };
        let most_textures = (limits.max_per_stage_descriptor_samplers)
            .min(limits.max_per_stage_descriptor_sampled_images);
        ensure!(
            sets.iter().all(|set| Arc::ptr_eq(set.raw.device(), device))
                && sets.len() <= limits.max_bound_descriptor_sets as usize
                && count(Type::UNIFORM_BUFFER) <= limits.max_per_stage_descriptor_uniform_buffers
                && count(Type::STORAGE_BUFFER) <= limits.max_per_stage_descriptor_storage_buffers
                && count(Type::COMBINED_IMAGE_SAMPLER) <= most_textures
                && push_bytes <= limits.max_push_constants_size as usize
                && push_bytes.is_multiple_of(4),
            "this device cannot have the {name} layout's sets and {push_bytes} bytes of push constants"
        );
        let handles: Vec<_> = sets.iter().map(|set| set.raw.raw()).collect();
        let push = [vk::PushConstantRange {
            stage_flags: GRAPHICS_STAGES,
            offset: 0,
            size: push_bytes as u32,
        }];
        let info = vk::PipelineLayoutCreateInfo::default()
            .set_layouts(&handles)
            .push_constant_ranges(if push_bytes > 0 { &push } else { &[] });
        // SAFETY: all is within the device's limits.
        let raw = unsafe { device.raw.create_pipeline_layout(&info, None) }?;
        let sets = sets.iter().copied().cloned().collect();
        Ok(Arc::new(Self { raw: Owned::new(device, raw, name), sets, push_bytes }))
    }

    /// The handle.
    pub fn raw(&self) -> vk::PipelineLayout {
        self.raw.raw()
    }

    /// The device that made it.
    pub fn device(&self) -> &Arc<Device> {
        self.raw.device()
    }

    /// The types of each set's bindings, and the bytes of push constants.
    pub fn shape(&self) -> (Vec<Vec<Type>>, usize) {
        (self.sets.iter().map(|set| set.types.clone()).collect(), self.push_bytes)
    }

    /// The layout of `set = number`.
    pub fn set(&self, number: usize) -> &Arc<SetLayout> {
        &self.sets[number]
    }
}

/// What the driver is to keep from compiling a pipeline, for [`super::executables`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Capture {
    /// Nothing.
    #[default]
    Nothing,
    /// Its figures, such as instructions and registers.
    Statistics,
    /// Those, and texts such as the disassembly.
    InternalRepresentations,
}

impl Capture {
    fn flags(self) -> vk::PipelineCreateFlags {
        use vk::PipelineCreateFlags as Flags;
        match self {
            Self::Nothing => Flags::empty(),
            Self::Statistics => Flags::CAPTURE_STATISTICS_KHR,
            Self::InternalRepresentations => {
                Flags::CAPTURE_STATISTICS_KHR | Flags::CAPTURE_INTERNAL_REPRESENTATIONS_KHR
            }
        }
    }
}

/// A pipeline, with its layout.
pub struct Pipeline {
    raw: Owned<vk::Pipeline>,
    layout: Arc<PipelineLayout>,
    pub(super) capture: Capture,
}

impl Pipeline {
    /// Takes over the one pipeline that a `vkCreate…Pipelines` call has `made`.
    pub(super) fn new(
        layout: &Arc<PipelineLayout>,
        made: Result<Vec<vk::Pipeline>, (Vec<vk::Pipeline>, vk::Result)>,
        name: &str,
        capture: Capture,
    ) -> Result<Arc<Self>> {
        let made = made
            .map_err(|(_, error)| error)
            .with_context(|| format!("cannot build the pipeline for {name}"))?;
        Ok(Arc::new(Self {
            raw: Owned::new(layout.device(), made[0], name),
            layout: layout.clone(),
            capture,
        }))
    }

    /// The handle.
    pub fn raw(&self) -> vk::Pipeline {
        self.raw.raw()
    }

    /// Its layout.
    pub fn layout(&self) -> &PipelineLayout {
        &self.layout
    }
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
#[derive(Clone, Copy)]
pub struct GraphicsPipelineDesc<'a> {
    /// The vertex shader's SPIR-V.
    pub vertex: &'a [u8],
    /// The fragment shader's SPIR-V, or nothing to write depth alone.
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
    /// The depth attachment's format. Without one there is no depth test.
    pub depth: Option<vk::Format>,
    /// How a fragment's depth must compare with the stored one, for it to be drawn.
    pub depth_compare: vk::CompareOp,
    /// Whether a fragment that is drawn stores its depth.
    pub depth_write: bool,
    /// Samples a pixel.
    pub samples: vk::SampleCountFlags,
    /// Whether to blend premultiplied colour over what is there, instead of replacing it.
    pub blend: bool,
    /// What the driver is to tell of the compiled shaders.
    pub capture: Capture,
}

impl Default for GraphicsPipelineDesc<'_> {
    /// Filled, opaque and unculled triangles. Given a depth format, the nearest surface wins.
    fn default() -> Self {
        Self {
            vertex: &[],
            fragment: &[],
            constants: &[],
            inputs: &[],
            cull: vk::CullModeFlags::NONE,
            polygon_mode: vk::PolygonMode::FILL,
            depth_bias: 0.0,
            colors: &[],
            depth: None,
            depth_compare: vk::CompareOp::LESS,
            depth_write: true,
            samples: vk::SampleCountFlags::TYPE_1,
            blend: false,
            capture: Capture::Nothing,
        }
    }
}

impl GraphicsPipelineDesc<'_> {
    /// Compiles the pipeline. This can take longer than a frame, so do it once and keep it.
    ///
    /// # Safety
    /// The shaders are valid SPIR-V for their stages, and agree with each other, with the inputs
    /// and with `layout`. The device supports the formats and the rest of the state. A shader
    /// that needs a feature which is not turned on is refused.
    pub unsafe fn build(&self, layout: &Arc<PipelineLayout>, name: &str) -> Result<Arc<Pipeline>> {
        let device = layout.device();
        ensure!(
            self.capture == Capture::Nothing || device.adapter.optional.executable_info,
            "the driver of {} tells nothing of its compiled shaders: it lacks \
             VK_KHR_pipeline_executable_properties",
            device.adapter.name
        );
        // The shaders, with their specialization constants filled in.
        let entry =
            |id: u32| vk::SpecializationMapEntry { constant_id: id, offset: 4 * id, size: 4 };
        let entries: Vec<_> = (0..self.constants.len() as u32).map(entry).collect();
        let constants = vk::SpecializationInfo::default()
            .map_entries(&entries)
            .data(bytemuck::cast_slice(self.constants));
        // SAFETY: the caller's promise.
        let module =
            |stage: Stage, spirv: &[u8]| unsafe { shader_module::new(device, name, stage, spirv) };
        let mut modules = vec![(Stage::VERTEX, module(Stage::VERTEX, self.vertex)?)];
        if !self.fragment.is_empty() {
            modules.push((Stage::FRAGMENT, module(Stage::FRAGMENT, self.fragment)?));
        }
        let specialized = |(kind, module): &_| stage(*kind, module).specialization_info(&constants);
        let stages: Vec<_> = modules.iter().map(specialized).collect();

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
        let multisample =
            vk::PipelineMultisampleStateCreateInfo::default().rasterization_samples(self.samples);

        // From fragments to the attachments.
        let depth = vk::PipelineDepthStencilStateCreateInfo::default()
            .depth_test_enable(self.depth.is_some())
            .depth_write_enable(self.depth.is_some() && self.depth_write)
            .depth_compare_op(self.depth_compare);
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
            .flags(self.capture.flags())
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
        // SAFETY: the caller's promise, and all that `info` points to outlives the call.
        let made = unsafe {
            device.raw.create_graphics_pipelines(vk::PipelineCache::null(), &[info], None)
        };
        Pipeline::new(layout, made, name, self.capture)
    }
}

pub(super) fn stage(
    stage: Stage,
    module: &Owned<vk::ShaderModule>,
) -> vk::PipelineShaderStageCreateInfo<'static> {
    vk::PipelineShaderStageCreateInfo::default().stage(stage).module(module.raw()).name(c"main")
}
