//! The images that a pass draws into.

use std::sync::Arc;

use anyhow::{Result, ensure};
use ash::vk::{self, ImageUsageFlags as Usage};

use super::gbuffer::GBuffer;
use crate::gpu::format::{Channels, DEPTH_FORMAT};
use crate::gpu::image::ImageDesc;
use crate::gpu::{Access, Device, Image, rendering};
use crate::scene::{ColorSpace, LightingStage, Scene};

/// The 8-bit format for `space`. An `_SRGB` attachment encodes what shaders write, for free.
pub fn color_format(space: ColorSpace, channels: Channels) -> vk::Format {
    match space {
        ColorSpace::Linear => channels.srgb(),
        ColorSpace::Gamma => channels.unorm(),
    }
}

/// A picture, and the working images behind it.
pub struct Target {
    /// The picture. A pass leaves it as [`Access::COLOR_ATTACHMENT`].
    pub(crate) color: Arc<Image>,
    /// Samples a pixel.
    pub(super) samples: vk::SampleCountFlags,
    /// Only where the scene has the deferred stage.
    pub(super) gbuffer: Option<Arc<GBuffer>>,
    /// Under MSAA we draw into this, and the end of the pass averages it into `color`.
    multisampled: Option<Image>,
    pub(super) depth: Image,
}

impl Target {
    /// Makes a target for `scene`. To be copied to a window, it needs the window's `channels`.
    pub fn new(device: &Arc<Device>, scene: &Scene, channels: Channels) -> Result<Arc<Self>> {
        let size = scene.cell_size();
        let extent = vk::Extent2D { width: size.x, height: size.y };
        let format = color_format(scene.color_space, channels);
        let samples = vk::SampleCountFlags::from_raw(scene.msaa);
        let deferred = scene.stages.contains(&LightingStage::Deferred);
        ensure!(!deferred || scene.msaa == 1, "a G-buffer has one sample a pixel");
        // These are never loaded or stored, so a tile-based GPU need not write them to memory.
        let transient = |name: &str, format: vk::Format, usage: Usage| {
            let desc = ImageDesc::new(format, extent, usage | Usage::TRANSIENT_ATTACHMENT);
            Image::new(device, name, ImageDesc { samples, ..desc })
        };
        let usage = Usage::COLOR_ATTACHMENT | Usage::TRANSFER_SRC | Usage::SAMPLED;
        Ok(Arc::new(Self {
            color: Arc::new(Image::new(device, "picture", ImageDesc::new(format, extent, usage))?),
            samples,
            gbuffer: deferred
                .then(|| GBuffer::new(device, format, extent).map(Arc::new))
                .transpose()?,
            multisampled: (scene.msaa > 1)
                .then(|| transient("multisampled picture", format, Usage::COLOR_ATTACHMENT))
                .transpose()?,
            depth: transient("depth buffer", DEPTH_FORMAT, Usage::DEPTH_STENCIL_ATTACHMENT)?,
        }))
    }

    /// The picture.
    pub fn color(&self) -> &Arc<Image> {
        &self.color
    }

    /// The transitions that discard the colour images, and the depth buffer if it is to be used,
    /// and make them attachments.
    pub(super) fn before_drawing(&self, with_depth: bool) -> Vec<vk::ImageMemoryBarrier2<'static>> {
        // Each image must wait for whatever the frame before did with it.
        let last_use =
            Access::discard(&[Access::COLOR_ATTACHMENT, Access::COPY_SOURCE, Access::SAMPLED]);
        let colors = [&*self.color].into_iter().chain(&self.multisampled);
        let colors = colors.map(|image| image.transition(last_use, Access::COLOR_ATTACHMENT));
        let last_use = Access::discard(&[Access::DEPTH_ATTACHMENT]);
        let depth = self.depth.transition(last_use, Access::DEPTH_ATTACHMENT);
        colors.chain(with_depth.then_some(depth)).collect()
    }

    /// The colour attachment, which starts as `background` and ends up in `color`.
    pub(super) fn cleared(&self, background: [f32; 4]) -> vk::RenderingAttachmentInfo<'static> {
        match &self.multisampled {
            None => rendering::cleared(&self.color, background),
            Some(multisampled) => rendering::cleared(multisampled, background)
                .store_op(vk::AttachmentStoreOp::DONT_CARE)
                .resolve_mode(vk::ResolveModeFlags::AVERAGE)
                .resolve_image_view(self.color.view)
                .resolve_image_layout(vk::ImageLayout::COLOR_ATTACHMENT_OPTIMAL),
        }
    }
}
