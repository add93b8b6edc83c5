//! The G-buffer of deferred shading: 16 bytes a pixel that say what is there, unlit.

use std::sync::Arc;

use anyhow::Result;
use ash::vk::{self, ImageUsageFlags as Usage};

use crate::gpu::descriptor::Resource;
use crate::gpu::image::{self, DEPTH_FORMAT};
use crate::gpu::{Access, Device, Image, Owned, barrier, rendering, texture};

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
    pub fn resources<'a>(&self) -> Vec<Resource<'a>> {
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
        barrier::images(
            device,
            cmd,
            &self.uses().map(|(image, drawn, read)| image.transition(drawn, read)),
        );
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
