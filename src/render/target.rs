//! The images that a pass draws into.

use std::sync::Arc;

use anyhow::Result;
use ash::vk::{self, ImageUsageFlags as Usage};

use super::deferred::GBuffer;
use crate::gpu::image::{self, Channels, DEPTH_FORMAT};
use crate::gpu::{Access, Device, Image, barrier, rendering};
use crate::scene::{ColorSpace, Scene, Stage};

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
    pub color: Image,
    /// Samples a pixel.
    pub samples: vk::SampleCountFlags,
    /// Only where the scene has the deferred stage.
    pub(super) gbuffer: Option<Arc<GBuffer>>,
    /// Under MSAA we draw into this, and the end of the pass averages it into `color`.
    multisampled: Option<Image>,
    depth: Image,
    device: Arc<Device>,
}

impl Target {
    /// Makes a target for `scene`. To be copied to a window, it needs the window's `channels`.
    pub fn new(device: &Arc<Device>, scene: &Scene, channels: Channels) -> Result<Arc<Self>> {
        let size = scene.cell_size();
        let extent = vk::Extent2D { width: size.x, height: size.y };
        let format = color_format(scene.color_space, channels);
        let samples = vk::SampleCountFlags::from_raw(scene.msaa);
        // These are never loaded or stored, so a tile-based GPU need not write them to memory.
        let transient = |name: &str, format: vk::Format, usage: Usage| {
            let info = image::describe(format, extent, usage | Usage::TRANSIENT_ATTACHMENT);
            Image::new(device, name, &info.samples(samples))
        };
        let usage = Usage::COLOR_ATTACHMENT | Usage::TRANSFER_SRC | Usage::SAMPLED;
        Ok(Arc::new(Self {
            color: Image::new(device, "picture", &image::describe(format, extent, usage))?,
            samples,
            gbuffer: (scene.stages.contains(&Stage::Deferred))
                .then(|| GBuffer::new(device, format, extent).map(Arc::new))
                .transpose()?,
            multisampled: (scene.msaa > 1)
                .then(|| transient("multisampled picture", format, Usage::COLOR_ATTACHMENT))
                .transpose()?,
            depth: transient("depth buffer", DEPTH_FORMAT, Usage::DEPTH_STENCIL_ATTACHMENT)?,
            device: device.clone(),
        }))
    }

    /// Records a pass that clears to `background` and then runs `draw`. It has a fresh depth
    /// buffer, unless it is given another.
    pub fn pass(
        &self,
        cmd: vk::CommandBuffer,
        background: [f32; 4],
        other_depth: Option<vk::RenderingAttachmentInfo>,
        draw: impl FnOnce(),
    ) {
        // Each image must wait for whatever the frame before did with it.
        let last_use =
            Access::discard(&[Access::COLOR_ATTACHMENT, Access::COPY_SOURCE, Access::SAMPLED]);
        let mut transitions = vec![self.color.transition(last_use, Access::COLOR_ATTACHMENT)];
        let mut color = rendering::cleared(&self.color, background);
        if let Some(multisampled) = &self.multisampled {
            transitions.push(multisampled.transition(last_use, Access::COLOR_ATTACHMENT));
            color = rendering::cleared(multisampled, background)
                .store_op(vk::AttachmentStoreOp::DONT_CARE)
                .resolve_mode(vk::ResolveModeFlags::AVERAGE)
                .resolve_image_view(self.color.view)
                .resolve_image_layout(vk::ImageLayout::COLOR_ATTACHMENT_OPTIMAL);
        }
        if other_depth.is_none() {
            let last_use = Access::discard(&[Access::DEPTH_ATTACHMENT]);
            transitions.push(self.depth.transition(last_use, Access::DEPTH_ATTACHMENT));
        }
        barrier::images(&self.device, cmd, &transitions);
        let depth = other_depth.or(Some(rendering::depth(&self.depth)));
        rendering::pass(&self.device, cmd, self.color.extent, &[color], depth, draw);
    }
}
