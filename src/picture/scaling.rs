//! Brings a smaller picture up to the size of its cell, so that it can be wiped against a larger.

use std::sync::Arc;

use anyhow::Result;
use ash::vk::{self, ImageLayout, ImageUsageFlags as Usage};
use glam::{UVec2, uvec2};

use super::arrangement::width_at;
use crate::gpu::image::{self, ImageDesc};
use crate::gpu::{Access, CommandBuffer, Image, barrier};

/// An enlarged copy of a picture, with black at its sides if it is narrower than the cell.
pub(super) struct Enlarged {
    pub image: Arc<Image>,
    /// Where in it the picture lies.
    pub area: vk::Rect2D,
    source: Arc<Image>,
}

impl Enlarged {
    /// `cell` is at least as wide as `source` is at its height.
    pub fn new(source: &Arc<Image>, cell: UVec2) -> Result<Self> {
        let usage =
            Usage::COLOR_ATTACHMENT | Usage::TRANSFER_SRC | Usage::TRANSFER_DST | Usage::SAMPLED;
        let extent = vk::Extent2D { width: cell.x, height: cell.y };
        let image = Image::new(
            source.device(),
            "enlarged picture",
            ImageDesc::new(source.format, extent, usage),
        )?;
        let width = width_at(uvec2(source.extent.width, source.extent.height), cell.y).min(cell.x);
        let offset = vk::Offset2D { x: (cell.x - width) as i32 / 2, y: 0 };
        let area = vk::Rect2D { offset, extent: extent.width(width) };
        Ok(Self { image: Arc::new(image), area, source: source.clone() })
    }

    /// Records the blit, which keeps each pixel square. The copy ends as a colour attachment.
    ///
    /// # Safety
    /// `cmd` has just drawn the source, and left it as a colour attachment.
    pub unsafe fn record(&self, cmd: &CommandBuffer) {
        let Self { image, area, source } = self;
        cmd.keep(image);
        let corners = |vk::Rect2D { offset, extent }: vk::Rect2D| {
            let far =
                vk::Offset3D { x: offset.x + extent.width as i32, y: extent.height as i32, z: 1 };
            [vk::Offset3D { x: offset.x, y: 0, z: 0 }, far]
        };
        let blit = vk::ImageBlit::default()
            .src_subresource(image::level(0))
            .src_offsets(corners(source.extent.into()))
            .dst_subresource(image::level(0))
            .dst_offsets(corners(*area));
        let before = [
            source.transition(Access::COLOR_ATTACHMENT, Access::COPY_SOURCE),
            image.transition(Access::discard(&[Access::COPY_SOURCE]), Access::COPY_DESTINATION),
        ];
        let black = vk::ClearColorValue { float32: [0.0, 0.0, 0.0, 1.0] };
        let (from, to) = (ImageLayout::TRANSFER_SRC_OPTIMAL, ImageLayout::TRANSFER_DST_OPTIMAL);
        let (device, raw) = (&cmd.device().raw, cmd.raw());
        // SAFETY: the caller's promise, and both areas lie within their images.
        unsafe {
            barrier::images(cmd, &before);
            device.cmd_clear_color_image(raw, image.raw, to, &black, &[image::whole(image.format)]);
            barrier::memory(cmd, Access::COPY_DESTINATION, Access::COPY_DESTINATION);
            device.cmd_blit_image(
                raw,
                source.raw,
                from,
                image.raw,
                to,
                &[blit],
                vk::Filter::NEAREST,
            );
            barrier::images(
                cmd,
                &[image.transition(Access::COPY_DESTINATION, Access::COLOR_ATTACHMENT)],
            );
        }
    }
}
