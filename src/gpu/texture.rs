//! Textures: images that shaders read, through a sampler that says how to filter and wrap.

use std::ops::Range;
use std::sync::Arc;

use ::image::{ColorType, DynamicImage};
use anyhow::{Result, ensure};
use ash::vk::{self, ImageUsageFlags as Usage};

use super::format::Channels;
use super::image::{self, ImageDesc, ImageRef};
use super::{Access, Buffer, CommandBuffer, Device, Image, Owned, barrier, buffer, commands};

/// Uploads 8-bit RGB or RGBA `pixels`, makes their mip levels if asked, and leaves the image as
/// [`Access::TEXTURE`]. An `srgb` image is decoded when it is read, before filtering.
pub fn upload(
    device: &Arc<Device>,
    name: &str,
    pixels: &DynamicImage,
    srgb: bool,
    mipmaps: bool,
) -> Result<Image> {
    ensure!(
        matches!(pixels.color(), ColorType::Rgb8 | ColorType::Rgba8),
        "{name} is not 8-bit colour"
    );
    let format = if srgb { Channels::Rgba.srgb() } else { Channels::Rgba.unorm() };
    let extent = vk::Extent2D { width: pixels.width(), height: pixels.height() };
    let usage = Usage::SAMPLED | Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
    let desc = ImageDesc { mipmaps, ..ImageDesc::new(format, extent, usage) };
    let image = Image::new(device, name, desc)?;
    // SAFETY: the image is new.
    commands::run(device, |cmd| unsafe {
        barrier::images(cmd, &[image.transition(Access::NOTHING, Access::COPY_DESTINATION)])
    })?;
    let row_bytes = 4 * extent.width as usize;
    let fill = |staging: &mut [u8], bytes: Range<usize>| {
        if pixels.has_alpha() {
            return staging[..bytes.len()].copy_from_slice(&pixels.as_bytes()[bytes]);
        }
        // Few GPUs sample three-byte pixels, so each gains an alpha on its way.
        let rgb = &pixels.as_bytes().as_chunks::<3>().0[bytes.start / 4..];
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
            // SAFETY: the staging buffer holds these whole rows.
            unsafe { copy_from_buffer(cmd, staging, &image, vk::Rect2D { offset, extent }) };
        },
    )?;
    // SAFETY: every level starts as a copy's destination, and becomes a source once it is written.
    commands::run(device, |cmd| unsafe {
        for level in 0..desc.levels() {
            let range = image::whole(format).base_mip_level(level).level_count(1);
            let written = Access::COPY_DESTINATION.to(Access::COPY_SOURCE, image.raw, range);
            barrier::images(cmd, &[written]);
            if level + 1 < desc.levels() {
                halve(cmd, &image, level);
            }
        }
        barrier::images(cmd, &[image.transition(Access::COPY_SOURCE, Access::TEXTURE)]);
    })?;
    Ok(image)
}

/// A sampler, which descriptor sets share.
pub type Sampler = Arc<Owned<vk::Sampler>>;

/// How a texture is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SamplerDesc {
    /// The filter to magnify, and the one to minify.
    pub filters: [vk::Filter; 2],
    /// Whether the two nearest mip levels are blended.
    pub blends_levels: bool,
    /// What lies beyond the edges, along U and V.
    pub wrap: [vk::SamplerAddressMode; 2],
    /// Whether it reads a depth image by comparison: 1 where the given depth is not behind the stored.
    pub compares: bool,
}

impl SamplerDesc {
    /// Blends between texels and levels, and stops at the edges.
    pub const SMOOTH: Self = Self {
        filters: [vk::Filter::LINEAR; 2],
        blends_levels: true,
        wrap: [vk::SamplerAddressMode::CLAMP_TO_EDGE; 2],
        compares: false,
    };

    /// Makes the sampler.
    pub fn build(self, device: &Arc<Device>, name: &str) -> Result<Sampler> {
        let filters = vk::Filter::NEAREST..=vk::Filter::LINEAR;
        let wraps = vk::SamplerAddressMode::REPEAT..=vk::SamplerAddressMode::CLAMP_TO_BORDER;
        ensure!(
            self.filters.iter().all(|filter| filters.contains(filter))
                && self.wrap.iter().all(|wrap| wraps.contains(wrap)),
            "the {name} sampler needs an extension"
        );
        let adapter = &device.adapter;
        ensure!(
            !self.compares || !adapter.portability_subset || adapter.optional.portable_comparison,
            "{} has no samplers that compare depths, which the {name} needs",
            adapter.name
        );
        let between_levels = match self.blends_levels {
            true => vk::SamplerMipmapMode::LINEAR,
            false => vk::SamplerMipmapMode::NEAREST,
        };
        let info = vk::SamplerCreateInfo::default()
            .mag_filter(self.filters[0])
            .min_filter(self.filters[1])
            .mipmap_mode(between_levels)
            .address_mode_u(self.wrap[0])
            .address_mode_v(self.wrap[1])
            .compare_enable(self.compares)
            .compare_op(vk::CompareOp::LESS_OR_EQUAL)
            .max_lod(vk::LOD_CLAMP_NONE);
        // SAFETY: `info` needs no feature that we have not turned on.
        Ok(Arc::new(Owned::new(device, unsafe { device.raw.create_sampler(&info, None) }?, name)))
    }
}

/// Makes a plain sampler, with a filter to magnify and one to minify.
pub fn sampler(
    device: &Arc<Device>,
    name: &str,
    filters: [vk::Filter; 2],
    wrap: [vk::SamplerAddressMode; 2],
) -> Result<Sampler> {
    let blends_levels = filters[1] == vk::Filter::LINEAR;
    SamplerDesc { filters, blends_levels, wrap, compares: false }.build(device, name)
}

/// Records a copy of tightly packed `pixels` into `area` of an image.
///
/// # Safety
/// `cmd` is outside a pass. The image is an [`Access::COPY_DESTINATION`] and contains the area,
/// and the buffer is a `TRANSFER_SRC` with enough pixels for it.
pub unsafe fn copy_from_buffer(
    cmd: &CommandBuffer,
    pixels: &Buffer,
    image: &ImageRef,
    area: vk::Rect2D,
) {
    let region = vk::BufferImageCopy::default()
        .image_subresource(image::level(0))
        .image_offset(vk::Offset3D { x: area.offset.x, y: area.offset.y, z: 0 })
        .image_extent(area.extent.into());
    let layout = vk::ImageLayout::TRANSFER_DST_OPTIMAL;
    // SAFETY: the caller's promise.
    unsafe {
        cmd.device().raw.cmd_copy_buffer_to_image(
            cmd.raw(),
            pixels.raw(),
            image.raw,
            layout,
            &[region],
        )
    };
}

/// Records a filtered copy of mip `level` into the next, which is half its size.
///
/// # Safety
/// `level` is an [`Access::COPY_SOURCE`], and the next an [`Access::COPY_DESTINATION`].
unsafe fn halve(cmd: &CommandBuffer, image: &ImageRef, level: u32) {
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
        cmd.device().raw.cmd_blit_image(
            cmd.raw(),
            image.raw,
            from,
            image.raw,
            to,
            &[blit],
            vk::Filter::LINEAR,
        )
    };
}
