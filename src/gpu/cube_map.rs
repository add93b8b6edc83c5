//! Cube maps: six square images round a point, which a shader reads by direction.

use std::sync::Arc;

use anyhow::{Result, ensure};
use ash::vk::{self, ImageUsageFlags as Usage};
use glam::Vec3;

use super::image::{self, ImageDesc};
use super::{Access, Buffer, Device, Image, barrier, commands};

/// Colours far brighter than white in four bytes, which every device can filter.
const FORMAT: vk::Format = vk::Format::E5B9G9R9_UFLOAT_PACK32;

/// Uploads a cube whose faces are `side` texels wide, and leaves it as [`Access::TEXTURE`]. Each of
/// the mip `levels`, down to one texel a face, lists the faces +X, −X, +Y, −Y, +Z and −Z row by row.
pub fn upload(device: &Arc<Device>, name: &str, side: u32, levels: &[&[Vec3]]) -> Result<Image> {
    let extent = |level: u32| vk::Extent2D { width: side >> level, height: side >> level };
    let desc = ImageDesc::new(FORMAT, extent(0), Usage::SAMPLED | Usage::TRANSFER_DST);
    let desc = ImageDesc { mipmaps: true, cube: true, ..desc };
    let image = Image::new(device, name, desc)?;
    let sizes = (0..desc.levels()).map(|level| 6 * (extent(level).width as usize).pow(2));
    ensure!(sizes.eq(levels.iter().map(|it| it.len())), "the {name} has levels of the wrong sizes");

    let (mut texels, mut regions) = (Vec::new(), Vec::new());
    for (level, colors) in (0..).zip(levels) {
        let region = vk::BufferImageCopy::default()
            .buffer_offset(size_of_val(&*texels) as u64)
            .image_subresource(image::level(level).layer_count(6))
            .image_extent(extent(level).into());
        regions.push(region);
        texels.extend(colors.iter().copied().map(pack));
    }
    let staging = Buffer::mapped(device, name, vk::BufferUsageFlags::TRANSFER_SRC, &texels)?;
    let layout = vk::ImageLayout::TRANSFER_DST_OPTIMAL;
    // SAFETY: the image is new, the buffer holds every level, and `run` waits for the copy.
    commands::run(device, |cmd| unsafe {
        barrier::images(cmd, &[image.transition(Access::NOTHING, Access::COPY_DESTINATION)]);
        device.raw.cmd_copy_buffer_to_image(cmd.raw(), staging.raw(), image.raw, layout, &regions);
        barrier::images(cmd, &[image.transition(Access::COPY_DESTINATION, Access::TEXTURE)]);
    })?;
    Ok(image)
}

/// Three 9-bit numbers, and above them one 5-bit exponent: each channel is its number × 2^(exponent − 24).
fn pack(color: Vec3) -> u32 {
    const LARGEST: f32 = 511.0 * 128.0;
    let color = color.clamp(Vec3::ZERO, Vec3::splat(LARGEST));
    // The exponent of the brightest channel, once that is rounded up to 9 bits.
    let exponent = ((color.max_element().to_bits() + (1 << 14)) >> 23).saturating_sub(111);
    let numbers = (color * f32::from_bits((127 + 24 - exponent) << 23) + 0.5).as_uvec3();
    let [red, green, blue] = numbers.to_array().map(|number| number.min(511));
    exponent << 27 | blue << 18 | green << 9 | red
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_packed_colour_is_within_a_step_of_its_brightest_channel() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..5000 {
            let color = Vec3::from([(); 3].map(|()| rng.f32())) * 2_f32.powi(rng.i32(-30..16));
            let bits = pack(color);
            let numbers = Vec3::from([0, 9, 18].map(|shift| (bits >> shift & 511) as f32));
            let unpacked = numbers * 2_f32.powi((bits >> 27) as i32 - 24);
            assert!(unpacked.abs_diff_eq(color, color.max_element() / 500.0 + 1e-7), "{color}");
        }
    }
}
