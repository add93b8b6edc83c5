//! Textures: images that shaders read, through a sampler that says how to filter and wrap.

use std::ops::Range;
use std::sync::Arc;

use ::image::RgbImage;
use anyhow::Result;
use ash::vk;

use super::image::{self, ImageRef};
use super::{Access, Buffer, Device, Image, Owned, barrier, buffer, commands};

/// How many mip levels take `pixels` down to a single one.
pub fn all_levels(pixels: &RgbImage) -> u32 {
    pixels.width().max(pixels.height()).ilog2() + 1
}

/// Uploads `pixels` and makes the rest of their mip `levels`, leaving the image as
/// [`Access::TEXTURE`]. An `_SRGB` format is decoded when it is read, before filtering.
pub fn upload(
    device: &Arc<Device>,
    name: &str,
    pixels: &RgbImage,
    format: vk::Format,
    levels: u32,
) -> Result<Image> {
    use vk::ImageUsageFlags as Usage;
    let extent = vk::Extent2D { width: pixels.width(), height: pixels.height() };
    let usage = Usage::SAMPLED | Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
    let image =
        Image::new(device, name, &image::describe(format, extent, usage).mip_levels(levels))?;
    commands::run(device, |cmd| {
        barrier::image(device, cmd, &image, Access::NOTHING, Access::COPY_DESTINATION)
    })?;
    let row_bytes = 4 * extent.width as usize;
    // Few GPUs sample three-byte pixels, so each gains an alpha on its way.
    let fill = |staging: &mut [u8], bytes: Range<usize>| {
        let rgb = &pixels.as_chunks::<3>().0[bytes.start / 4..];
        for (rgba, &[red, green, blue]) in staging.as_chunks_mut().0.iter_mut().zip(rgb) {
            *rgba = [red, green, blue, u8::MAX];
        }
    };
    buffer::stage(
        device,
        row_bytes * extent.height as usize,
        row_bytes,
        fill,
        |cmd, staging, bytes| {
            let offset = vk::Offset2D { x: 0, y: (bytes.start / row_bytes) as i32 };
            let extent = extent.height((bytes.len() / row_bytes) as u32);
            copy_from_buffer(device, cmd, staging, &image, vk::Rect2D { offset, extent });
        },
    )?;
    commands::run(device, |cmd| {
        for level in 0..levels {
            let range = image::whole(format).base_mip_level(level).level_count(1);
            let written = Access::COPY_DESTINATION.to(Access::COPY_SOURCE, image.raw, range);
            barrier::images(device, cmd, &[written]);
            if level + 1 < levels {
                halve(device, cmd, &image, level);
            }
        }
        barrier::image(device, cmd, &image, Access::COPY_SOURCE, Access::TEXTURE);
    })?;
    Ok(image)
}

/// Makes a sampler that uses all mip levels.
pub fn sampler(
    device: &Arc<Device>,
    name: &str,
    filter: vk::Filter,
    [wrap_u, wrap_v]: [vk::SamplerAddressMode; 2],
) -> Result<Owned<vk::Sampler>> {
    let between_levels = match filter {
        vk::Filter::LINEAR => vk::SamplerMipmapMode::LINEAR,
        _ => vk::SamplerMipmapMode::NEAREST,
    };
    let info = vk::SamplerCreateInfo::default()
        .mag_filter(filter)
        .min_filter(filter)
        .mipmap_mode(between_levels)
        .address_mode_u(wrap_u)
        .address_mode_v(wrap_v)
        .max_lod(vk::LOD_CLAMP_NONE);
    // SAFETY: `info` needs no feature.
    Ok(Owned::new(device, unsafe { device.raw.create_sampler(&info, None) }?, name))
}

/// Records a copy of tightly packed pixels into `area` of a [`Access::COPY_DESTINATION`] image.
pub fn copy_from_buffer(
    device: &Device,
    cmd: vk::CommandBuffer,
    pixels: &Buffer,
    image: &ImageRef,
    area: vk::Rect2D,
) {
    let region = vk::BufferImageCopy::default()
        .image_subresource(image::level(0))
        .image_offset(vk::Offset3D { x: area.offset.x, y: area.offset.y, z: 0 })
        .image_extent(area.extent.into());
    let layout = vk::ImageLayout::TRANSFER_DST_OPTIMAL;
    // SAFETY: `cmd` is recording, and the caller's buffer covers the area.
    unsafe { device.raw.cmd_copy_buffer_to_image(cmd, pixels.raw(), image.raw, layout, &[region]) };
}

/// Records a filtered copy of mip `level` into the next, which is half its size.
fn halve(device: &Device, cmd: vk::CommandBuffer, image: &ImageRef, level: u32) {
    let corners = |level: u32| {
        let side = |full: u32| (full >> level).max(1) as i32;
        let far = vk::Offset3D { x: side(image.extent.width), y: side(image.extent.height), z: 1 };
        [vk::Offset3D::default(), far]
    };
    let blit = vk::ImageBlit::default()
        .src_subresource(image::level(level))
        .src_offsets(corners(level))
        .dst_subresource(image::level(level + 1))
        .dst_offsets(corners(level + 1));
    let (from, to) = (vk::ImageLayout::TRANSFER_SRC_OPTIMAL, vk::ImageLayout::TRANSFER_DST_OPTIMAL);
    // SAFETY: both levels exist, in these layouts. Every device can blit 8-bit RGBA.
    unsafe {
        device.raw.cmd_blit_image(cmd, image.raw, from, image.raw, to, &[blit], vk::Filter::LINEAR)
    };
}
