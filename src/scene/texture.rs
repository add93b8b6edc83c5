//! Colour images that a material samples.

use std::path::Path;

use anyhow::{Context, Result};
use image::RgbaImage;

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
    /// The pixels.
    pub image: RgbaImage,
    /// The wrapping along U and V.
    pub wrap: [Wrap; 2],
}

impl Texture {
    /// Reads a PNG or JPEG file.
    pub fn load(path: &Path) -> Result<Self> {
        let image = image::open(path).with_context(|| format!("cannot read {}", path.display()))?;
        Ok(Self {
            image: image.into_rgba8(),
            wrap: Default::default(),
        })
    }
}
