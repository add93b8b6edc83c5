//! Deferred shading. A first pass fills the G-buffer: 16 bytes a pixel that say what is there,
//! unlit. A second lights each pixel once, however often it was drawn over.

use std::sync::Arc;

use anyhow::{Context, Result};
use ash::vk::{self, ImageUsageFlags as Usage};

use super::pipelines::Pipeline;
use super::uniforms::Material;
use super::{Pipelines, Target};
use crate::gpu::descriptor::{Resource, Sets};
use crate::gpu::image::{self, DEPTH_FORMAT};
use crate::gpu::{Access, Buffer, Device, Image, Owned, barrier, pipeline, rendering, texture};
use crate::scene::{Model, Scene};

/// A packed normal and a material's number.
pub(super) const SURFACE_FORMAT: vk::Format = vk::Format::R32G32_UINT;

pub(super) struct GBuffer {
    albedo_map: Image,
    surface: Image,
    depth: Image,
    sampler: Owned<vk::Sampler>,
}

impl GBuffer {
    pub fn new(
        device: &Arc<Device>,
        color_format: vk::Format,
        extent: vk::Extent2D,
    ) -> Result<Self> {
        let image = |name: &str, format: vk::Format, usage: Usage| {
            Image::new(device, name, &image::describe(format, extent, usage | Usage::SAMPLED))
        };
        Ok(Self {
            albedo_map: image("G-buffer albedo", color_format, Usage::COLOR_ATTACHMENT)?,
            surface: image("G-buffer surface", SURFACE_FORMAT, Usage::COLOR_ATTACHMENT)?,
            depth: image("G-buffer depth", DEPTH_FORMAT, Usage::DEPTH_STENCIL_ATTACHMENT)?,
            sampler: texture::sampler(device, "G-buffer", vk::Filter::NEAREST, Default::default())?,
        })
    }

    /// The images, in the order that the lighting shader binds them.
    fn resources<'a>(&self) -> Vec<Resource<'a>> {
        self.uses().map(|(image, ..)| Resource::Sampled(image.view, self.sampler.raw())).to_vec()
    }

    /// Records a pass that fills the G-buffer with `draw`, and leaves it ready to be read.
    pub fn pass(&self, cmd: vk::CommandBuffer, draw: impl FnOnce()) {
        let device = self.sampler.device();
        let before = self
            .uses()
            .map(|(image, drawn, read)| image.transition(Access::discard(&[read]), drawn));
        barrier::images(device, cmd, &before);
        // Depth tells which pixels were drawn, so the colours need no clearing.
        let colors = [&self.albedo_map, &self.surface]
            .map(|image| rendering::loaded(image).load_op(vk::AttachmentLoadOp::DONT_CARE));
        let depth = rendering::depth(&self.depth).store_op(vk::AttachmentStoreOp::STORE);
        rendering::pass(device, cmd, self.depth.extent, &colors, Some(depth), draw);
        let after = self.uses().map(|(image, drawn, read)| image.transition(drawn, read));
        barrier::images(device, cmd, &after);
    }

    /// The depth as the lighting pass tests it, so that the background is never shaded.
    pub fn depth_test(&self) -> vk::RenderingAttachmentInfo<'static> {
        rendering::loaded(&self.depth)
            .image_layout(vk::ImageLayout::READ_ONLY_OPTIMAL)
            .store_op(vk::AttachmentStoreOp::NONE)
    }

    /// Each image, how it is drawn, and how it is then read.
    fn uses(&self) -> [(&Image, Access, Access); 3] {
        [
            (&self.albedo_map, Access::COLOR_ATTACHMENT, Access::SAMPLED),
            (&self.surface, Access::COLOR_ATTACHMENT, Access::SAMPLED),
            (&self.depth, Access::DEPTH_ATTACHMENT, Access::DEPTH_READ),
        ]
    }
}

/// The second pass.
pub(super) struct Lighting {
    pub gbuffer: Arc<GBuffer>,
    pipeline: Pipeline,
    /// Belongs to the [`Pipelines`], which the pass keeps alive.
    layout: vk::PipelineLayout,
    set: Sets,
    _materials: Buffer,
}

impl Lighting {
    pub fn new(
        pipelines: &Pipelines,
        target: &Target,
        scene: &Scene,
        model: &Model,
        materials: &[Material],
    ) -> Result<Self> {
        let gbuffer = target.gbuffer.clone().context("the target has no G-buffer")?;
        let usage = vk::BufferUsageFlags::STORAGE_BUFFER | vk::BufferUsageFlags::UNIFORM_BUFFER;
        let buffer = Buffer::mapped(pipelines.device(), "all materials", usage, materials)?;
        let mut resources = gbuffer.resources();
        resources.push(Resource::Storage(&buffer));
        resources.push(Resource::Uniform(&buffer, 0..size_of::<Material>()));
        Ok(Self {
            gbuffer,
            pipeline: pipelines.for_gbuffer(scene, model, materials.len() == 1, target)?,
            layout: pipelines.gbuffer_layout.raw(),
            set: Sets::new(&pipelines.gbuffer_set, "G-buffer", &[resources])?,
            _materials: buffer,
        })
    }

    /// Records the draw. Set 0 and the lights are still bound from the first pass, since the two
    /// layouts agree up to there.
    pub fn draw(&self, cmd: vk::CommandBuffer) {
        pipeline::bind(&self.pipeline, cmd);
        self.set.bind(cmd, self.layout, 1, 0);
        rendering::draw_fullscreen(self.pipeline.device(), cmd);
    }
}
