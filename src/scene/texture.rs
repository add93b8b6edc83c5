//! Colour images that a material samples.

use std::borrow::Cow;
use std::io::{BufRead, BufReader, Cursor, Seek};
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use image::codecs::png::PngDecoder;
use image::{DynamicImage, ImageDecoder, ImageFormat, Limits, RgbImage};
use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use super::file;
use super::limits::MAX_SIDE;

const DAMAGED: &str = "it is cut short or corrupt";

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
        file::read(path).and_then(|bytes| Self::decode(&bytes)).with_context(|| cannot_read(path))
    }

    /// Decodes a PNG or JPEG image of any colour type and depth.
    pub fn decode(bytes: &[u8]) -> Result<Self> {
        Size::of_bytes(bytes)?;
        let image = match image::guess_format(bytes)? {
            ImageFormat::Png => decode_png(bytes),
            _ => decode_jpeg(bytes),
        };
        Ok(Self {
            image: Arc::new(image.context(DAMAGED)?),
            wrap: Default::default(),
            mipmaps: true,
        })
    }
}

/// How large an image is, from its header alone. Reading it checks the limit on each side.
#[derive(Clone, Copy, Debug)]
pub struct Size {
    /// Its width times its height.
    pub pixels: u64,
    /// Its length as PNG or JPEG.
    pub encoded_bytes: u64,
}

impl Size {
    /// The size of a PNG or JPEG file.
    pub fn of_file(path: &Path) -> Result<Self> {
        file::open(path)
            .and_then(|file| Self::read(BufReader::new(&file), file.metadata()?.len()))
            .with_context(|| cannot_read(path))
    }

    /// The size of a PNG or JPEG image in memory.
    pub fn of_bytes(bytes: &[u8]) -> Result<Self> {
        Self::read(Cursor::new(bytes), bytes.len() as u64)
    }

    fn read(mut source: impl BufRead + Seek, encoded_bytes: u64) -> Result<Self> {
        let (width, height) = match image::guess_format(source.fill_buf()?) {
            Ok(ImageFormat::Png) => png_header(source).context(DAMAGED)?.dimensions(),
            Ok(ImageFormat::Jpeg) => jpeg_header(source).context(DAMAGED)?.1,
            _ => bail!("it is not a PNG or JPEG image"),
        };
        ensure!(
            width.max(height) <= MAX_SIDE,
            "{width}x{height} is past the limit of 16,384 pixels a side"
        );
        // Neither format can describe more pixels than this in a byte: deflate packs 1,032 to 1,
        // and a pixel takes at least a bit.
        const MAX_PIXELS_PER_BYTE: u64 = 1032 * 8;
        let pixels = u64::from(width) * u64::from(height);
        ensure!(
            pixels <= encoded_bytes * MAX_PIXELS_PER_BYTE,
            "it is cut short: {encoded_bytes} bytes cannot hold {width}x{height} pixels"
        );
        Ok(Self { pixels, encoded_bytes })
    }
}

fn cannot_read(path: &Path) -> String {
    format!("cannot read the image {}", path.display())
}

fn png_header<R: BufRead + Seek>(source: R) -> Result<PngDecoder<R>> {
    // The library's default of 512 MiB would refuse our largest image, at 8 bytes a pixel.
    let mut limits = Limits::no_limits();
    limits.max_alloc = Some(8 * u64::from(MAX_SIDE).pow(2));
    Ok(PngDecoder::with_limits(source, limits)?)
}

fn decode_png(bytes: &[u8]) -> Result<RgbImage> {
    Ok(without_alpha(DynamicImage::from_decoder(png_header(Cursor::new(bytes))?)?))
}

/// A decoder that has read up to the pixels, with the width and height. The `image` crate wraps the
/// same one, but has it read the whole file first and paint whatever is missing grey.
fn jpeg_header<R: BufRead + Seek>(source: R) -> Result<(JpegDecoder<R>, (u32, u32))> {
    let options = DecoderOptions::default()
        .jpeg_set_out_colorspace(ColorSpace::RGB)
        .set_strict_mode(false)
        .set_max_width(usize::MAX)
        .set_max_height(usize::MAX);
    let mut decoder = JpegDecoder::new_with_options(source, options);
    decoder.decode_headers()?;
    let (width, height) = decoder.dimensions().context("it has no size")?;
    Ok((decoder, (width as u32, height as u32)))
}

fn decode_jpeg(bytes: &[u8]) -> Result<RgbImage> {
    const END_OF_IMAGE: [u8; 2] = [0xff, 0xd9];
    // Zeros would decode as pixels, so they go, but for the one that must follow a data byte 0xff.
    let last = bytes.iter().rposition(|&byte| byte != 0).unwrap_or(0);
    let length = bytes.len().min(last + 1 + usize::from(bytes[last] == 0xff));
    let mut bytes = Cow::from(&bytes[..length]);
    // A file that lacks only its end marker is whole, which shows when the last pixel decodes. A
    // progressive one has all its pixels from the first scan on, so only the marker can tell.
    let info = jpeg_header(Cursor::new(&bytes))?.0.info();
    if !bytes.ends_with(&END_OF_IMAGE) && info.is_some_and(|info| !info.sof.is_progressive()) {
        bytes.to_mut().extend(END_OF_IMAGE);
    }
    let (mut decoder, (width, height)) = jpeg_header(Cursor::new(bytes))?;
    // Cameras bend the rules for headers, but a fault in the pixels' data is damage.
    decoder.set_options(decoder.options().set_strict_mode(true));
    RgbImage::from_raw(width, height, decoder.decode()?).context("it has too few pixels")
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
