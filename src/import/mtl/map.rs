//! The statements that name an image.

use anyhow::{Context, Result};
use glam::{Affine2, Vec2};

use crate::import::maps::{Map, Role};
use crate::import::raw::transform_from_v_up;
use crate::import::text::Words;
use crate::scene::texture::Wrap;

/// Whether a keyword, in lower case, starts such a statement.
pub fn names_an_image(keyword: &[u8]) -> bool {
    keyword.starts_with(b"map_")
        || matches!(keyword, b"bump" | b"decal" | b"disp" | b"norm" | b"refl")
}

/// Options, then a file name.
pub struct MapStatement {
    pub name: Vec<u8>,
    pub bump_multiplier: f32,
    scale: Vec2,
    offset: Vec2,
    wrap: Wrap,
}

impl MapStatement {
    pub fn parse(mut words: Words) -> Result<Self> {
        let (mut scale, mut offset, mut wrap) = (Vec2::ONE, Vec2::ZERO, Wrap::Repeat);
        let mut bump_multiplier = 1.0;
        loop {
            let name = words.name();
            match words.next().context("the file name is missing")? {
                b"-s" => scale = option_numbers(&mut words, scale),
                b"-o" => offset = option_numbers(&mut words, offset),
                b"-bm" => bump_multiplier = option_numbers(&mut words, Vec2::ONE).x,
                b"-t" | b"-mm" => _ = option_numbers(&mut words, Vec2::ZERO),
                b"-clamp" => {
                    wrap = if words.next() == Some(b"on") { Wrap::Clamp } else { Wrap::Repeat }
                }
                b"-blendu" | b"-blendv" | b"-boost" | b"-cc" | b"-colorspace" | b"-imfchan"
                | b"-texres" | b"-type" => _ = words.next(),
                _ => {
                    // Some exporters put the multiplier after the name.
                    let Some(at) = memchr::memmem::rfind(&name, b" -bm ") else {
                        return Ok(Self { name, bump_multiplier, scale, offset, wrap });
                    };
                    bump_multiplier = option_numbers(&mut Words(&name[at + 5..]), Vec2::ONE).x;
                    let name = Words(&name[..at]).name();
                    return Ok(Self { name, bump_multiplier, scale, offset, wrap });
                }
            }
        }
    }

    pub fn map(&self, role: Role, image: usize) -> Map {
        let transform = Affine2::from_scale_angle_translation(self.scale, 0.0, self.offset);
        Map {
            wrap: [self.wrap; 2],
            transform: transform_from_v_up(transform),
            ..Map::new(role, image)
        }
    }
}

/// Takes up to three numbers, of which a flat image needs two.
fn option_numbers(words: &mut Words, default: Vec2) -> Vec2 {
    let mut numbers = default.extend(0.0);
    for axis in 0..3 {
        let Ok(number) = words.number() else { break };
        numbers[axis] = number as f32;
    }
    if numbers.is_finite() { numbers.truncate() } else { default }
}
