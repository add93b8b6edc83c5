//! Textures of 16-bit floats, for light that is brighter than white.

use std::sync::Arc;

use anyhow::{Result, ensure};
use ash::vk::{self, ImageUsageFlags as Usage};

use super::image::ImageDesc;
use super::{Access, Buffer, Device, Image, barrier, commands, texture};

/// Every device can filter it, draw into it, and read vertices from it.
pub const FORMAT: vk::Format = vk::Format::R16G16B16A16_SFLOAT;
/// The size of one texel.
pub const TEXEL_BYTES: usize = 8;

/// Uploads the bits of RGBA `texels`, row by row, and leaves the image as [`Access::TEXTURE`].
pub fn upload(
    device: &Arc<Device>,
    name: &str,
    extent: vk::Extent2D,
    texels: &[[u16; 4]],
) -> Result<Image> {
    let count = extent.width as usize * extent.height as usize;
    ensure!(texels.len() == count, "the {name} has the wrong number of texels");
    let desc = ImageDesc::new(FORMAT, extent, Usage::SAMPLED | Usage::TRANSFER_DST);
    let image = Image::new(device, name, desc)?;
    let staging = Buffer::mapped(device, name, vk::BufferUsageFlags::TRANSFER_SRC, texels)?;
    // SAFETY: the image is new, the buffer holds all of it, and `run` waits for the copy.
    commands::run(device, |cmd| unsafe {
        barrier::images(cmd, &[image.transition(Access::NOTHING, Access::COPY_DESTINATION)]);
        texture::copy_from_buffer(cmd, &staging, &image, extent.into());
        barrier::images(cmd, &[image.transition(Access::COPY_DESTINATION, Access::TEXTURE)]);
    })?;
    Ok(image)
}
