//! Unpacks texels from the layouts that GPUs read, in which DDS and KTX2 files store them.

use anyhow::{Context, Result};
use glam::Vec2;
use image::{DynamicImage, Rgba, RgbaImage};
use rayon::prelude::*;

use super::DAMAGED;

/// How texels are stored. The block-compressed layouts hold 4×4 texels in 8 or 16 bytes.
#[derive(Clone, Copy)]
pub enum Layout {
    /// One little-endian number a texel, with the bits of red, green, blue and alpha.
    Packed {
        bytes: usize,
        masks: [u32; 4],
    },
    Bc1,
    Bc2,
    Bc3,
    Bc4,
    Bc5,
    Bc7,
}

impl Layout {
    pub const GREY: Self = Self::Packed { bytes: 1, masks: [0xff, 0xff, 0xff, 0] };
    pub const RGB: Self = Self::Packed { bytes: 3, masks: [0xff, 0xff << 8, 0xff << 16, 0] };
    pub const RGBA: Self =
        Self::Packed { bytes: 4, masks: [0xff, 0xff << 8, 0xff << 16, 0xff << 24] };
    pub const BGRA: Self =
        Self::Packed { bytes: 4, masks: [0xff << 16, 0xff << 8, 0xff, 0xff << 24] };
    pub const BGRX: Self = Self::Packed { bytes: 4, masks: [0xff << 16, 0xff << 8, 0xff, 0] };

    /// Decodes the image at the start of `data`. Smaller mip levels may follow it.
    pub fn decode(self, data: &[u8], width: u32, height: u32) -> Result<DynamicImage> {
        let (side, block_bytes) = match self {
            Self::Packed { bytes, .. } => (1, bytes),
            Self::Bc1 | Self::Bc4 => (4, 8),
            _ => (4, 16),
        };
        let row_bytes = (width as usize).div_ceil(side) * block_bytes;
        let data = data.get(..row_bytes * (height as usize).div_ceil(side)).context(DAMAGED)?;
        let mut image = RgbaImage::new(width, height);
        let (pixels, _) = image.as_chunks_mut::<4>();
        let bands = pixels.par_chunks_mut(side * width as usize).zip(data.par_chunks(row_bytes));
        bands.for_each(|(band, blocks)| {
            let mut texels = [[0; 4]; 16];
            for (number, block) in blocks.chunks(block_bytes).enumerate() {
                self.decode_block(block, &mut texels);
                // Blocks may hang over the right and bottom edges.
                for (row, texels) in band.chunks_mut(width as usize).zip(texels.chunks(side)) {
                    row[number * side..].iter_mut().zip(texels).for_each(|(to, from)| *to = *from);
                }
            }
        });
        Ok(image.into())
    }

    fn decode_block(self, block: &[u8], texels: &mut [[u8; 4]; 16]) {
        match self {
            Self::Packed { masks, .. } => {
                let bits = block.iter().rfold(0, |bits, &byte| bits << 8 | u32::from(byte));
                texels[0] = masks.map(|mask| match u64::from(mask) {
                    0 => u8::MAX,
                    full => ((u64::from(bits & mask) * 255 + full / 2) / full) as u8,
                });
            }
            Self::Bc1 => bcdec_rs::bc1(block, texels.as_flattened_mut(), 16),
            Self::Bc2 => bcdec_rs::bc2(block, texels.as_flattened_mut(), 16),
            Self::Bc3 => bcdec_rs::bc3(block, texels.as_flattened_mut(), 16),
            Self::Bc7 => bcdec_rs::bc7(block, texels.as_flattened_mut(), 16),
            Self::Bc4 => {
                let mut greys = [0; 16];
                bcdec_rs::bc4(block, &mut greys, 4, false);
                *texels = greys.map(|grey| [grey, grey, grey, u8::MAX]);
            }
            Self::Bc5 => {
                let mut pairs = [[0; 2]; 16];
                bcdec_rs::bc5(block, pairs.as_flattened_mut(), 8, false);
                *texels = pairs.map(|pair| with_normal_z(pair).0);
            }
        }
    }
}

/// Two channels are the X and Y of a normal map, whose Z follows from them.
fn with_normal_z([red, green]: [u8; 2]) -> Rgba<u8> {
    let xy = Vec2::new(red.into(), green.into()) / 127.5 - 1.0;
    let z = (1.0 - xy.length_squared()).max(0.0).sqrt();
    Rgba([red, green, (z * 127.5 + 128.0) as u8, u8::MAX])
}
