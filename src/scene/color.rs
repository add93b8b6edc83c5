//! Colours, and the two spaces that lighting can be computed in.

use std::fmt;
use std::str::FromStr;

use anyhow::{Context, Error, Result, bail, ensure};
use glam::Vec3;

use super::parse;

/// Whether sRGB values are decoded before lighting and encoded after it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ColorSpace {
    /// They are: light adds up as it does in the world.
    Linear,
    /// Nothing is decoded or encoded, as in older engines.
    Gamma,
}

impl ColorSpace {
    /// Both, with their names.
    pub const NAMED: [(Self, &str); 2] = [(Self::Linear, "linear"), (Self::Gamma, "gamma")];
}

/// A colour as it was given, since only the colour space decides whether sRGB is decoded.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Color {
    /// Used as it is.
    Linear(Vec3),
    /// `#rrggbb`.
    Srgb([u8; 3]),
}

impl Color {
    /// No light.
    pub const BLACK: Self = Self::Linear(Vec3::ZERO);
    /// 1 in each channel.
    pub const WHITE: Self = Self::Linear(Vec3::ONE);

    /// The most that a channel of anything but a lamp may be. With no tone mapping, more is
    /// never of use, and is nearly always a number from 0 to 255.
    pub const MAX_SURFACE: f32 = 10.0;

    /// Reads the colour of a surface, the ambient light or the background.
    pub fn parse_surface(text: &str) -> Result<Self> {
        match text.parse()? {
            Self::Linear(value) if value.max_element() > Self::MAX_SURFACE => {
                let meant = Self::Srgb(value.round().to_array().map(|channel| channel as u8));
                bail!("numbers are linear, and 1 is white. If these run to 255, write '{meant}'")
            }
            color => Ok(color),
        }
    }

    /// The value that shaders get.
    pub fn in_space(self, space: ColorSpace) -> Vec3 {
        match self {
            Self::Linear(value) => value,
            Self::Srgb(bytes) => {
                let encoded = Vec3::from(bytes.map(f32::from)) / 255.0;
                if space == ColorSpace::Linear { decode_srgb(encoded) } else { encoded }
            }
        }
    }
}

/// sRGB from 0 to 1, to linear light.
pub fn decode_srgb(color: Vec3) -> Vec3 {
    color.map(|c| if c <= 0.04045 { c / 12.92 } else { ((c + 0.055) / 1.055).powf(2.4) })
}

/// Linear light from 0 to 1, to sRGB.
pub fn encode_srgb(color: Vec3) -> Vec3 {
    color.map(|c| if c <= 0.003_130_8 { c * 12.92 } else { 1.055 * c.powf(1.0 / 2.4) - 0.055 })
}

impl FromStr for Color {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        const FORMS: &str = "a colour is linear R,G,B, one number for grey, or sRGB #rrggbb";
        let text = text.trim();
        // A shell takes an unquoted # for a comment, so people leave it out.
        let unmarked = text.len() == 6 && parse::list(text).is_err();
        let hex = text.strip_prefix('#').or(text.strip_prefix("0x")).or(unmarked.then_some(text));
        if let Some(hex) = hex {
            let digits: Option<Vec<u8>> =
                hex.chars().map(|c| Some(c.to_digit(16)? as u8)).collect();
            return Ok(Self::Srgb(match digits.context(FORMS)?[..] {
                [red, green, blue] => [red, green, blue].map(|digit| 17 * digit),
                [r0, r1, g0, g1, b0, b1] => [16 * r0 + r1, 16 * g0 + g1, 16 * b0 + b1],
                _ => bail!(FORMS),
            }));
        }
        let value = match parse::list(text).context(FORMS)?[..] {
            [grey] => Vec3::splat(grey),
            [red, green, blue] => Vec3::new(red, green, blue),
            _ => bail!(FORMS),
        };
        ensure!(value.min_element() >= 0.0, "a colour cannot be negative");
        Ok(Self::Linear(value))
    }
}

impl fmt::Display for Color {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Srgb([red, green, blue]) => write!(out, "#{red:02x}{green:02x}{blue:02x}"),
            Self::Linear(value) if value == Vec3::splat(value.x) => write!(out, "{}", value.x),
            Self::Linear(value) => out.write_str(&parse::join(value.as_ref())),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn srgb_round_trips_and_puts_linear_half_at_188() {
        assert_eq!((encode_srgb(Vec3::splat(0.5)).x * 255.0).round(), 188.0);
        for byte in 0..=255 {
            let linear = Color::Srgb([byte; 3]).in_space(ColorSpace::Linear);
            assert_eq!((encode_srgb(linear).x * 255.0).round() as u8, byte);
        }
    }

    #[test]
    fn hex_is_read_as_people_type_it() {
        for text in ["#F80", " #ff8800", "FF8800", "0xFf8800"] {
            assert_eq!(text.parse::<Color>().unwrap(), Color::Srgb([255, 136, 0]), "{text}");
        }
    }

    #[test]
    fn bad_colours_are_refused() {
        for text in ["", "#ffff", "#+12345", "#ééé", "1,2", "-1", "nan", "1,inf,1", "red"] {
            assert!(text.parse::<Color>().is_err(), "{text}");
        }
    }
}
