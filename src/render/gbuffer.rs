//! The G-buffer of deferred shading: 16 bytes a pixel that say what is there, unlit. Maps of
//! roughness, specular colour or emission take 8 more.

use std::sync::Arc;

use anyhow::Result;
use ash::vk::{self, ImageUsageFlags as Usage};

use crate::gpu::descriptor::Resource;
use crate::gpu::format::DEPTH_FORMAT;
use crate::gpu::image::ImageDesc;
use crate::gpu::texture::{self, Sampler};
use crate::gpu::{Access, Device, Image, rendering};

/// Two words that the shaders pack as they like.
pub(super) const PACKED_FORMAT: vk::Format = vk::Format::R32G32_UINT;

#[derive(Clone)]
pub(super) struct GBuffer {
    /// The albedo and occlusion, the normal and the material's number, and perhaps the other maps.
    colors: Vec<Arc<Image>>,
    depth: Arc<Image>,
    sampler: Sampler,
}

impl GBuffer {
    pub fn new(
        device: &Arc<Device>,
        color_format: vk::Format,
        extent: vk::Extent2D,
    ) -> Result<Self> {
        let (color, nearest) = (Usage::COLOR_ATTACHMENT, [vk::Filter::NEAREST; 2]);
        Ok(Self {
            colors: vec![
                image(device, "albedo and occlusion", color_format, extent, color)?,
                image(device, "normal and material", PACKED_FORMAT, extent, color)?,
            ],
            depth: image(device, "depth", DEPTH_FORMAT, extent, Usage::DEPTH_STENCIL_ATTACHMENT)?,
            sampler: texture::sampler(device, "G-buffer", nearest, Default::default())?,
        })
    }

    /// Adds the image for the other maps.
    pub fn make_room_for_maps(&mut self) -> Result<()> {
        let (device, extent) = (self.depth.device(), self.depth.extent);
        self.colors.push(image(device, "maps", PACKED_FORMAT, extent, Usage::COLOR_ATTACHMENT)?);
        Ok(())
    }

    /// Each image, how it is drawn, and how it is then read.
    fn uses(&self) -> impl Iterator<Item = (&Arc<Image>, Access, Access)> {
        let colors = self.colors.iter().map(|it| (it, Access::COLOR_ATTACHMENT, Access::SAMPLED));
        colors.chain([(&self.depth, Access::DEPTH_ATTACHMENT, Access::DEPTH_READ)])
    }

    /// The images, in the order that the lighting shader binds them. Without the other maps,
    /// their binding is not read, and any image can fill it.
    pub fn resources(&self) -> Vec<Resource> {
        let maps = &self.colors[self.colors.len() - 1];
        let sampled = |image: &Arc<Image>| Resource::Sampled(image.clone(), self.sampler.clone());
        [&self.colors[0], &self.colors[1], maps, &self.depth].map(sampled).into()
    }

    /// The transitions that discard the images and make them attachments.
    pub fn before_drawing(&self) -> Vec<vk::ImageMemoryBarrier2<'static>> {
        let discard = |(image, drawn, read): (&Arc<Image>, _, _)| {
            image.transition(Access::discard(&[drawn, read]), drawn)
        };
        self.uses().map(discard).collect()
    }

    /// The transitions that let the lighting pass read them.
    pub fn before_reading(&self) -> Vec<vk::ImageMemoryBarrier2<'static>> {
        self.uses().map(|(image, drawn, read)| image.transition(drawn, read)).collect()
    }

    /// The transition that lets further parts be drawn against the depth, after the lighting pass.
    pub fn before_forward_parts(&self) -> vk::ImageMemoryBarrier2<'static> {
        self.depth.transition(Access::DEPTH_READ, Access::DEPTH_ATTACHMENT)
    }

    /// The depth as those parts test and write it.
    pub fn loaded_depth(&self) -> vk::RenderingAttachmentInfo<'static> {
        rendering::depth(&self.depth).load_op(vk::AttachmentLoadOp::LOAD)
    }

    /// The colour attachments. Depth tells which pixels were drawn, so they need no clearing.
    pub fn color_attachments(&self) -> Vec<vk::RenderingAttachmentInfo<'static>> {
        let unloaded =
            |it: &Arc<Image>| rendering::loaded(it).load_op(vk::AttachmentLoadOp::DONT_CARE);
        self.colors.iter().map(unloaded).collect()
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

fn image(
    device: &Arc<Device>,
    name: &str,
    format: vk::Format,
    extent: vk::Extent2D,
    usage: Usage,
) -> Result<Arc<Image>> {
    let desc = ImageDesc::new(format, extent, usage | Usage::SAMPLED);
    Image::new(device, &format!("G-buffer {name}"), desc).map(Arc::new)
}
