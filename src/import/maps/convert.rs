//! Makes the maps that the renderer reads from those that other formats use.

use anyhow::Result;
use foldhash::HashMap;
use glam::Vec3;
use image::{DynamicImage, GenericImageView, RgbImage, RgbaImage};
use rayon::prelude::*;

use crate::scene::limits::check_texture_pixels;
use crate::scene::material::AlphaMode;
use crate::scene::texture::{Texture, Wrap};

/// How high white lies above black in a height map, as a share of its width. No format says.
const HEIGHT_RANGE: f32 = 1.0 / 128.0;

/// How to make an image from others, which are given by number.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Conversion {
    /// A colour texture, or white, with an opacity map as its alpha.
    WithAlpha { color: Option<usize>, opacity: usize },
    /// A normal map with the slopes of a height map.
    Normals { heights: usize, wrap: [Wrap; 2] },
    /// glTF's layout. Roughness comes from an image's channel through a table.
    RoughnessMetalness {
        roughness: Option<(usize, usize, Box<[u8; 256]>)>,
        metalness: Option<usize>,
    },
}

/// A mesh's images by number: first the file's, then those made from them.
pub struct Converter {
    images: Vec<Option<Texture>>,
    made: HashMap<Conversion, usize>,
}

impl Converter {
    pub fn new(images: Vec<Option<Texture>>) -> Self {
        Self { images, made: HashMap::default() }
    }

    pub fn has(&self, image: usize) -> bool {
        self.images[image].is_some()
    }

    pub fn get(&self, image: usize) -> &Texture {
        self.images[image].as_ref().expect("only images that were read are used")
    }

    /// The number of the result. It is made once, and counts toward the limit on pixels.
    pub fn convert(&mut self, conversion: Conversion) -> Result<usize> {
        if let Some(&image) = self.made.get(&conversion) {
            return Ok(image);
        }
        let image = match conversion {
            Conversion::WithAlpha { color, opacity } => {
                let (color, opacity) = (color.map(|at| self.texels(at)), self.texels(opacity));
                let channel = if opacity.channels == 4 { 3 } else { 1 };
                self.make([color, Some(opacity)], |at| {
                    let [red, green, blue, _] = color.map_or([u8::MAX; 4], |color| color.get(at));
                    [red, green, blue, opacity.get(at)[channel]]
                })
            }
            Conversion::Normals { heights, wrap } => {
                let heights = self.texels(heights);
                self.make([Some(heights), None], |at| normal(heights, at, wrap))
            }
            Conversion::RoughnessMetalness { ref roughness, metalness } => {
                let rough = roughness.as_ref().map(|(image, ..)| self.texels(*image));
                let metal = metalness.map(|image| self.texels(image));
                self.make([rough, metal], |at| {
                    let green =
                        rough.zip(roughness.as_ref()).map(|(rough, (_, channel, table))| {
                            table[usize::from(rough.get(at)[*channel])]
                        });
                    let blue = metal.map(|metal| metal.get(at)[2]);
                    [u8::MAX, green.unwrap_or(u8::MAX), blue.unwrap_or(u8::MAX)]
                })
            }
        }?;
        self.images.push(Some(Texture::new(image)));
        self.made.insert(conversion, self.images.len() - 1);
        Ok(self.images.len() - 1)
    }

    fn texels(&self, image: usize) -> Texels<'_> {
        Texels::of(&self.get(image).image)
    }

    /// An RGB or RGBA image as wide and as high as the largest of its sources.
    fn make<const CHANNELS: usize>(
        &self,
        sources: [Option<Texels>; 2],
        texel: impl Fn(Place) -> [u8; CHANNELS] + Sync,
    ) -> Result<DynamicImage> {
        let size =
            [0, 1].map(|axis| sources.iter().flatten().fold(1, |max, it| it.size[axis].max(max)));
        let [width, height] = size;
        let held = self.images.iter().flatten().map(|it| it.image.width() * it.image.height());
        let pixels = held.clone().map(u64::from).sum::<u64>() + (width * height) as u64;
        check_texture_pixels(held.count() + 1, pixels)?;

        let mut texels = vec![[0; CHANNELS]; width * height];
        texels.par_chunks_mut(width).enumerate().for_each(|(y, row)| {
            for (x, to) in row.iter_mut().enumerate() {
                *to = texel(Place { at: [x, y], size });
            }
        });
        let (width, height, bytes) = (width as u32, height as u32, texels.into_flattened());
        let image = match CHANNELS {
            3 => RgbImage::from_raw(width, height, bytes).map(DynamicImage::from),
            _ => RgbaImage::from_raw(width, height, bytes).map(DynamicImage::from),
        };
        Ok(image.expect("there is a texel for each place"))
    }
}

/// A column and row, in an image of this size.
#[derive(Clone, Copy)]
struct Place {
    at: [usize; 2],
    size: [usize; 2],
}

/// A texture's pixels, for reading many of them quickly.
#[derive(Clone, Copy)]
struct Texels<'a> {
    bytes: &'a [u8],
    channels: usize,
    size: [usize; 2],
}

impl<'a> Texels<'a> {
    fn of(image: &'a DynamicImage) -> Self {
        let (width, height) = image.dimensions();
        let channels = image.color().channel_count().into();
        Self { bytes: image.as_bytes(), channels, size: [width as usize, height as usize] }
    }

    /// The RGBA that lies at the same share of the width and height as `place`.
    #[inline]
    fn get(self, Place { at, size }: Place) -> [u8; 4] {
        let [x, y] =
            if size == self.size { at } else { [0, 1].map(|i| at[i] * self.size[i] / size[i]) };
        let texel = &self.bytes[(y * self.size[0] + x) * self.channels..][..self.channels];
        [texel[0], texel[1], texel[2], texel.get(3).copied().unwrap_or(u8::MAX)]
    }
}

/// The normal of a height map's surface, from the texels to either side.
#[inline]
fn normal(heights: Texels, place: Place, wrap: [Wrap; 2]) -> [u8; 3] {
    let slope = |axis: usize| {
        let (at, last) = (place.at[axis], place.size[axis] - 1);
        let repeats = wrap[axis] == Wrap::Repeat;
        let before = if at > 0 {
            at - 1
        } else if repeats {
            last
        } else {
            0
        };
        let after = if at < last {
            at + 1
        } else if repeats {
            0
        } else {
            last
        };
        let [before, after] = [before, after].map(|moved| {
            let mut place = place;
            place.at[axis] = moved;
            f32::from(heights.get(place)[1]) / 255.0
        });
        (after - before) / 2.0 * HEIGHT_RANGE * place.size[0] as f32
    };
    // Rows run down the image, and a normal's Y points up it.
    let normal = Vec3::new(-slope(0), slope(1), 1.0).normalize();
    (normal * 127.5 + 128.0).to_array().map(|channel| channel as u8)
}

/// Normals in tangent space lean every way alike, so their mean is a pale blue.
pub fn holds_normals(texture: &Texture) -> bool {
    let mean = texture.mean;
    (mean.x - 0.5).abs() < 0.25 && (mean.y - 0.5).abs() < 0.25 && mean.z > mean.x.max(mean.y) + 0.15
}

/// What a colour texture's alpha is for. A cut-out is mostly solid where it shows at all.
pub fn alpha_mode(texture: &Texture) -> AlphaMode {
    let Some(image) = texture.image.as_rgba8() else { return AlphaMode::Opaque };
    let (mut clear, mut partial, mut solid) = (0_u32, 0_u32, 0_u32);
    for pixel in image.pixels() {
        clear += u32::from(pixel[3] < 16);
        partial += u32::from((16..240).contains(&pixel[3]));
        solid += u32::from(pixel[3] >= 240);
    }
    // Some programs fill an alpha channel that they do not use with zeros.
    if partial == 0 && (clear == 0 || solid == 0) {
        AlphaMode::Opaque
    } else if partial < solid && clear > 0 {
        AlphaMode::Mask { cutoff: 0.5 }
    } else {
        AlphaMode::Blend
    }
}
