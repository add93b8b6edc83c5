//! Images that a material samples.

use std::array;
use std::borrow::Cow;
use std::io::{BufRead, BufReader, Cursor, Seek};
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use glam::{Affine2, DVec3, DVec4, Vec3, Vec4};
use image::codecs::png::PngDecoder;
use image::{DynamicImage, ImageDecoder, ImageFormat, Limits, RgbImage, RgbaImage};
use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use super::color::decode_srgb;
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

/// How a sampler reads between texels, or between mip levels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Filter {
    /// It blends them.
    #[default]
    Linear,
    /// It takes the nearest.
    Nearest,
}

/// The filters of a sampler.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Filters {
    /// Where a texel is larger than a pixel.
    pub magnify: Filter,
    /// Where it is smaller.
    pub minify: Filter,
    /// Between mip levels.
    pub mipmap: Filter,
}

/// An image, and how it is sampled. The coordinates (0, 0) are its top left corner.
#[derive(Clone, Debug, PartialEq)]
pub struct Texture {
    /// The pixels: 8-bit RGB or, only if some are not opaque, RGBA. Textures that differ only in
    /// how they are sampled share them.
    pub image: Arc<DynamicImage>,
    /// The mean of each channel, from 0 to 1.
    pub mean: Vec4,
    /// The mean colour in linear light, if the image is taken as sRGB.
    pub decoded_mean: Vec3,
    /// The wrapping along U and V.
    pub wrap: [Wrap; 2],
    /// The filters.
    pub filters: Filters,
    /// Whether it is also sampled at smaller sizes.
    pub mipmaps: bool,
    /// The texture coordinates that it reads: 0 for the mesh's first set, 1 for its second.
    pub uv_set: u32,
    /// Moves those coordinates before sampling. It is the identity unless a material's maps differ
    /// in theirs, since one that they share is applied to the vertices.
    pub uv_transform: Affine2,
}

impl Texture {
    /// A texture that repeats and is filtered smoothly, from an image of any colour type and depth.
    pub fn new(image: DynamicImage) -> Self {
        let image = if image.has_alpha() {
            without_needless_alpha(image.into_rgba8())
        } else {
            image.into_rgb8().into()
        };
        let (mean, decoded_mean) = means(&image);
        Self {
            image: Arc::new(image),
            mean,
            decoded_mean,
            wrap: Default::default(),
            filters: Filters::default(),
            mipmaps: true,
            uv_set: 0,
            uv_transform: Affine2::IDENTITY,
        }
    }

    /// Reads a PNG or JPEG file, whatever its extension says.
    pub fn load(path: &Path) -> Result<Self> {
        file::read(path).and_then(|bytes| Self::decode(&bytes)).with_context(|| cannot_read(path))
    }

    /// Decodes a PNG or JPEG image of any colour type and depth.
    pub fn decode(bytes: &[u8]) -> Result<Self> {
        Size::of_bytes(bytes)?;
        let image = match image::guess_format(bytes)? {
            ImageFormat::Png => decode_png(bytes),
            _ => decode_jpeg(bytes).map(DynamicImage::from),
        };
        Ok(Self::new(image.context(DAMAGED)?))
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

fn decode_png(bytes: &[u8]) -> Result<DynamicImage> {
    Ok(DynamicImage::from_decoder(png_header(Cursor::new(bytes))?)?)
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

/// The mean of each channel, and that of the decoded colours. Some 100,000 pixels are enough to tell.
fn means(image: &DynamicImage) -> (Vec4, Vec3) {
    let pixels = image.as_bytes().chunks_exact(image.color().channel_count().into());
    // An odd step visits every column of the usual widths.
    let sample = pixels.clone().step_by((pixels.len() >> 17) | 1);
    let decoded: [f32; 256] =
        array::from_fn(|byte| decode_srgb(Vec3::splat(byte as f32 / 255.0)).x);
    let (mut sum, mut decoded_sum) = (DVec4::ZERO, DVec3::ZERO);
    let count = sample.len().max(1) as f64;
    for pixel in sample {
        let rgba = [pixel[0], pixel[1], pixel[2], pixel.get(3).copied().unwrap_or(u8::MAX)];
        sum += DVec4::from(rgba.map(f64::from));
        decoded_sum += DVec3::from(array::from_fn(|at| f64::from(decoded[usize::from(rgba[at])])));
    }
    ((sum / 255.0 / count).as_vec4(), (decoded_sum / count).as_vec3())
}

/// Opaque RGBA is common and may be huge, so it is packed where it lies, with no second copy.
fn without_needless_alpha(image: RgbaImage) -> DynamicImage {
    if image.pixels().any(|pixel| pixel[3] < u8::MAX) {
        return image.into();
    }
    let (width, height) = image.dimensions();
    let mut bytes = image.into_raw();
    let pixels = bytes.len() / 4;
    for pixel in 0..pixels {
        bytes.copy_within(4 * pixel..4 * pixel + 3, 3 * pixel);
    }
    bytes.truncate(3 * pixels);
    bytes.shrink_to_fit();
    RgbImage::from_raw(width, height, bytes).expect("there are three bytes for each pixel").into()
}
