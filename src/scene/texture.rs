//! Images that a material samples.

use std::array;
use std::sync::Arc;

use glam::{Affine2, DVec3, DVec4, Vec3, Vec4};
use image::{DynamicImage, RgbImage, RgbaImage};

use super::color::decode_srgb;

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
