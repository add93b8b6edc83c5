//! Colour images that a material samples.

use std::io::Cursor;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, Limits, RgbImage};

use super::file;
use super::limits::MAX_SIDE;

/// What a texture shows outside the coordinates 0 to 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Wrap {
    /// The image again.
    #[default]
    Repeat,
    /// The image again, every other copy flipped.
    Mirror,
    /// The edge pixels.
    Clamp,
}

/// An sRGB image. The coordinates (0, 0) are its top left corner.
#[derive(Clone, Debug, PartialEq)]
pub struct Texture {
    /// The pixels. We draw no transparency, so they have no alpha. Textures that differ only in
    /// their wrapping share them.
    pub image: Arc<RgbImage>,
    /// The wrapping along U and V.
    pub wrap: [Wrap; 2],
    /// Whether it is also sampled at smaller sizes.
    pub mipmaps: bool,
}

impl Texture {
    /// Reads a PNG or JPEG file, whatever its extension says.
    pub fn load(path: &Path) -> Result<Self> {
        file::read(path)
            .and_then(|bytes| Self::decode(&bytes))
            .with_context(|| format!("cannot read the image {}", path.display()))
    }

    /// Decodes a PNG or JPEG image of any colour type and depth.
    pub fn decode(bytes: &[u8]) -> Result<Self> {
        let format = image::guess_format(bytes)
            .ok()
            .filter(|format| matches!(format, ImageFormat::Png | ImageFormat::Jpeg))
            .context("it is not a PNG or JPEG image")?;
        // The library's default of 512 MiB would refuse our largest image, at 8 bytes a pixel.
        let mut limits = Limits::no_limits();
        limits.max_alloc = Some(8 * u64::from(MAX_SIDE).pow(2));
        let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
        reader.limits(limits);

        let decoder = reader.into_decoder()?;
        let (width, height) = decoder.dimensions();
        ensure!(
            width.max(height) <= MAX_SIDE,
            "{width}x{height} is past the limit of 16,384 pixels a side"
        );
        // Neither format can describe more pixels than this in a byte: deflate packs 1,032 to 1,
        // and a pixel takes at least a bit.
        const MAX_PIXELS_PER_BYTE: u64 = 1032 * 8;
        ensure!(
            u64::from(width) * u64::from(height) <= bytes.len() as u64 * MAX_PIXELS_PER_BYTE,
            "it is cut short: {} bytes cannot hold {width}x{height} pixels",
            bytes.len()
        );
        Ok(Self {
            image: Arc::new(without_alpha(DynamicImage::from_decoder(decoder)?)),
            wrap: Default::default(),
            mipmaps: true,
        })
    }
}

/// 8-bit RGBA is common and may be huge, so it is packed where it lies, with no second copy.
fn without_alpha(image: DynamicImage) -> RgbImage {
    let DynamicImage::ImageRgba8(image) = image else { return image.into_rgb8() };
    let (width, height) = image.dimensions();
    let mut bytes = image.into_raw();
    let pixels = bytes.len() / 4;
    for pixel in 0..pixels {
        bytes.copy_within(4 * pixel..4 * pixel + 3, 3 * pixel);
    }
    bytes.truncate(3 * pixels);
    bytes.shrink_to_fit();
    RgbImage::from_raw(width, height, bytes).expect("there are three bytes for each pixel")
}
