//! The G-buffer of deferred shading: 16 bytes a pixel that say what is there, unlit.

use std::sync::Arc;

use anyhow::Result;
use ash::vk::{self, ImageUsageFlags as Usage};

use crate::gpu::descriptor::Resource;
use crate::gpu::format::DEPTH_FORMAT;
use crate::gpu::image::ImageDesc;
use crate::gpu::texture::{self, Sampler};
use crate::gpu::{Access, Device, Image, rendering};

/// A packed normal and a material's number.
pub(super) const NORMAL_MATERIAL_FORMAT: vk::Format = vk::Format::R32G32_UINT;

pub(super) struct GBuffer {
    albedo_map: Arc<Image>,
    normal_material: Arc<Image>,
    depth: Arc<Image>,
    sampler: Sampler,
}

impl GBuffer {
    pub fn new(
        device: &Arc<Device>,
        color_format: vk::Format,
        extent: vk::Extent2D,
    ) -> Result<Self> {
        let image = |name: &str, format: vk::Format, usage: Usage| {
            Image::new(device, name, ImageDesc::new(format, extent, usage | Usage::SAMPLED))
                .map(Arc::new)
        };
        let (color, nearest) = (Usage::COLOR_ATTACHMENT, [vk::Filter::NEAREST; 2]);
        Ok(Self {
            albedo_map: image("G-buffer albedo", color_format, color)?,
            normal_material: image("G-buffer normal and material", NORMAL_MATERIAL_FORMAT, color)?,
            depth: image("G-buffer depth", DEPTH_FORMAT, Usage::DEPTH_STENCIL_ATTACHMENT)?,
            sampler: texture::sampler(device, "G-buffer", nearest, Default::default())?,
        })
    }

    /// Each image, how it is drawn, and how it is then read.
    fn uses(&self) -> [(&Arc<Image>, Access, Access); 3] {
        [
            (&self.albedo_map, Access::COLOR_ATTACHMENT, Access::SAMPLED),
            (&self.normal_material, Access::COLOR_ATTACHMENT, Access::SAMPLED),
            (&self.depth, Access::DEPTH_ATTACHMENT, Access::DEPTH_READ),
        ]
    }

    /// The images, in the order that the lighting shader binds them.
    pub fn resources(&self) -> Vec<Resource> {
        self.uses().map(|(image, ..)| Resource::Sampled(image.clone(), self.sampler.clone())).into()
    }

    /// The transitions that discard the images and make them attachments.
    pub fn before_drawing(&self) -> [vk::ImageMemoryBarrier2<'static>; 3] {
        self.uses().map(|(image, drawn, read)| image.transition(Access::discard(&[read]), drawn))
    }

    /// The transitions that let the lighting pass read them.
    pub fn before_reading(&self) -> [vk::ImageMemoryBarrier2<'static>; 3] {
        self.uses().map(|(image, drawn, read)| image.transition(drawn, read))
    }

    /// The colour attachments. Depth tells which pixels were drawn, so they need no clearing.
    pub fn color_attachments(&self) -> [vk::RenderingAttachmentInfo<'static>; 2] {
        [&self.albedo_map, &self.normal_material]
            .map(|image| rendering::loaded(image).load_op(vk::AttachmentLoadOp::DONT_CARE))
    }

    /// The depth as the first pass writes it.
    pub fn depth_attachment(&self) -> vk::RenderingAttachmentInfo<'static> {
        rendering::depth(&self.depth).store_op(vk::AttachmentStoreOp::STORE)
    }

    /// The depth as the lighting pass tests it, so that the background is never shaded.
    pub fn read_only_depth(&self) -> vk::RenderingAttachmentInfo<'static> {
        rendering::loaded(&self.depth)
            .image_layout(vk::ImageLayout::READ_ONLY_OPTIMAL)
            .store_op(vk::AttachmentStoreOp::NONE)
    }
}
