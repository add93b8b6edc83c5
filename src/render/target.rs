//! The images that a pass draws into.

use std::sync::Arc;

use anyhow::{Result, ensure};
use ash::vk::{self, ImageUsageFlags as Usage};
use glam::{UVec2, uvec2};

use super::gbuffer::GBuffer;
use crate::gpu::format::{Channels, DEPTH_FORMAT};
use crate::gpu::image::ImageDesc;
use crate::gpu::{Access, Device, Image, rendering};
use crate::scene::{ColorSpace, LightingStage, Settings};

/// All that tells one target from another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TargetDesc {
    /// The size of one picture.
    pub size: UVec2,
    /// Its format.
    pub format: vk::Format,
    /// Samples a pixel.
    pub samples: vk::SampleCountFlags,
    /// Whether it has a G-buffer, for the deferred stage.
    pub gbuffer: bool,
    /// Columns and rows of pictures. Only timing asks for more than one.
    pub tiles: UVec2,
}

impl TargetDesc {
    /// The target that `settings` need. To be copied to a window, it needs the window's `channels`.
    pub fn new(settings: &Settings, channels: Channels) -> Self {
        Self {
            size: settings.size(),
            // An `_SRGB` attachment encodes what shaders write, for free.
            format: match settings.color_space {
                ColorSpace::Linear => channels.srgb(),
                ColorSpace::Gamma => channels.unorm(),
            },
            samples: vk::SampleCountFlags::from_raw(settings.msaa),
            gbuffer: settings.stages().any(|stage| stage == LightingStage::Deferred),
            tiles: UVec2::ONE,
        }
    }

    /// From one tile to the next. GPUs shade pixels in aligned blocks, which every tile must meet
    /// in the same way.
    pub fn tile_pitch(&self) -> UVec2 {
        self.size.map(|side| side.next_multiple_of(16))
    }

    /// The size of its images.
    pub fn extent(&self) -> vk::Extent2D {
        let UVec2 { x, y } = self.tile_pitch() * (self.tiles - 1) + self.size;
        vk::Extent2D { width: x, height: y }
    }

    /// Where tile number `index` lies.
    pub(super) fn tile(&self, index: u32) -> vk::Rect2D {
        let corner = uvec2(index % self.tiles.x, index / self.tiles.x) * self.tile_pitch();
        vk::Rect2D {
            offset: vk::Offset2D { x: corner.x as i32, y: corner.y as i32 },
            extent: vk::Extent2D { width: self.size.x, height: self.size.y },
        }
    }

    /// About how many bytes its images take.
    pub fn bytes(&self) -> u64 {
        let samples = u64::from(self.samples.as_raw());
        let resolved = if samples > 1 { 4 } else { 0 };
        let per_pixel = 8 * samples + resolved + if self.gbuffer { 16 } else { 0 };
        u64::from(self.extent().width) * u64::from(self.extent().height) * per_pixel
    }
}

/// A picture, and the working images behind it.
pub struct Target {
    /// The picture. A pass leaves it as [`Access::COLOR_ATTACHMENT`].
    pub(crate) color: Arc<Image>,
    /// What it was made from.
    pub(crate) desc: TargetDesc,
    /// Only for the deferred stage.
    pub(super) gbuffer: Option<GBuffer>,
    /// Under MSAA we draw into this, and the end of the pass averages it into `color`.
    multisampled: Option<Image>,
    pub(super) depth: Image,
}

impl Target {
    /// Makes the images.
    pub fn new(device: &Arc<Device>, desc: TargetDesc) -> Result<Arc<Self>> {
        let TargetDesc { size, format, samples, gbuffer: deferred, tiles } = desc;
        let multisampled = samples != vk::SampleCountFlags::TYPE_1;
        ensure!(!deferred || !multisampled, "a G-buffer has one sample a pixel");
        ensure!(size.min(tiles).min_element() > 0, "a target cannot be empty");
        let order = Channels::of(format);
        ensure!([order.srgb(), order.unorm()].contains(&format), "a target has 8-bit pixels");
        let extent = desc.extent();
        // These are never loaded or stored, so a tile-based GPU need not write them to memory.
        let transient = |name: &str, format: vk::Format, usage: Usage| {
            let desc = ImageDesc::new(format, extent, usage | Usage::TRANSIENT_ATTACHMENT);
            Image::new(device, name, ImageDesc { samples, ..desc })
        };
        let usage = Usage::COLOR_ATTACHMENT | Usage::TRANSFER_SRC | Usage::SAMPLED;
        Ok(Arc::new(Self {
            color: Arc::new(Image::new(device, "picture", ImageDesc::new(format, extent, usage))?),
            desc,
            gbuffer: deferred.then(|| GBuffer::new(device, format, extent)).transpose()?,
            multisampled: multisampled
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
