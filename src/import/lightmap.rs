//! Reads a user's lightmap: an 8-bit image, or one of floats in OpenEXR's or Radiance's format.

use std::io::Cursor;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use glam::uvec2;
use half::f16;
use image::ImageDecoder;
use image::codecs::openexr::OpenExrDecoder;

use super::environment;
use crate::scene::file;
use crate::scene::lightmap::LightmapImage;
use crate::scene::texture::{Texture, Wrap};

const DAMAGED: &str = "it is cut short or corrupt";
/// Its floats take 1 GiB while it is read.
const MAX_EXR_SIDE: u32 = 8192;

pub fn load(path: &Path) -> Result<LightmapImage> {
    (file::read(path).and_then(|bytes| decode(&bytes)))
        .with_context(|| format!("cannot read the lightmap {}", path.display()))
}

fn decode(bytes: &[u8]) -> Result<LightmapImage> {
    if bytes.starts_with(b"#?") {
        let (pixels, width) = environment::decode(bytes)?;
        let texels = pixels.iter().map(|pixel| halves(pixel.extend(1.0).into())).collect();
        let size = uvec2(width as u32, (pixels.len() / width) as u32);
        Ok(LightmapImage::Floats(texels, size))
    } else if bytes.starts_with(b"v/1\x01") {
        let decoder = OpenExrDecoder::with_alpha_preference(Cursor::new(bytes), Some(true));
        let decoder = decoder.context(DAMAGED)?;
        let (width, height) = decoder.dimensions();
        ensure!(
            width.max(height) <= MAX_EXR_SIDE,
            "{width}x{height} is past the limit of 8,192 pixels a side"
        );
        let mut pixels = vec![[0.0_f32; 4]; width as usize * height as usize];
        decoder.read_image(bytemuck::cast_slice_mut(&mut pixels)).context(DAMAGED)?;
        Ok(LightmapImage::Floats(pixels.into_iter().map(halves).collect(), uvec2(width, height)))
    } else {
        // Smaller mip levels would blend the charts into each other.
        let texture = Texture { wrap: [Wrap::Clamp; 2], mipmaps: false, ..Texture::decode(bytes)? };
        Ok(LightmapImage::Bytes(Arc::new(texture)))
    }
}

/// The bits of 16-bit floats. None is infinite or NaN, which filtering would spread.
fn halves(pixel: [f32; 4]) -> [u16; 4] {
    let finite =
        |it: f32| if it.is_nan() { 0.0 } else { it.clamp(f16::MIN.into(), f16::MAX.into()) };
    pixel.map(|value| f16::from_f32(finite(value)).to_bits())
}
