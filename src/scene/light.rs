//! Lights.

use std::fmt;

use anyhow::Result;
use glam::Vec3;

use super::{Color, ColorSpace, parse};

/// As many as fit in the push constants.
pub const MAX_LIGHTS: usize = 4;

/// How a light's vector is meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LightKind {
    /// Infinitely far: the vector points toward it.
    Directional,
    /// At the vector, falling off with the square of the distance.
    Point,
}

/// One light.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Light {
    /// Directional or point.
    pub kind: LightKind,
    /// Its direction or position.
    pub vector: Vec3,
    /// Its colour.
    pub color: Color,
}

impl Light {
    /// The default light, then the ones that the panel and `sweep` add to it.
    pub const RIG: [Self; MAX_LIGHTS] = [
        Self::toward(Vec3::new(-0.7, 0.55, 0.5), Color::WHITE),
        Self::toward(Vec3::new(0.9, 0.1, 0.3), Color::Srgb([0x60, 0x90, 0xd0])),
        Self::toward(Vec3::new(0.2, -0.9, 0.4), Color::Srgb([0xa0, 0x70, 0x48])),
        Self::toward(Vec3::new(0.3, 0.9, 0.1), Color::Srgb([0x60, 0x98, 0x78])),
    ];

    /// A directional light.
    pub const fn toward(vector: Vec3, color: Color) -> Self {
        Self { kind: LightKind::Directional, vector, color }
    }

    /// The light as the other kind, from the same side and about as bright at the mesh.
    pub fn as_kind(self, kind: LightKind) -> Self {
        let color = self.color.in_space(ColorSpace::Linear);
        let (vector, color) = match (self.kind, kind) {
            (LightKind::Directional, LightKind::Point) => {
                (2.0 * self.vector.normalize(), 1.5 * color)
            }
            (LightKind::Point, LightKind::Directional) => {
                (self.vector.normalize_or(Vec3::Z), color / 1.5)
            }
            _ => return self,
        };
        Self { kind, vector, color: Color::Linear(color) }
    }

    /// Reads `X,Y,Z` or `X,Y,Z:COLOR`.
    pub fn parse(kind: LightKind, text: &str) -> Result<Self> {
        let (vector, color) = text.split_once(':').unwrap_or((text, "1"));
        Ok(Self { kind, vector: parse::numbers(vector)?.into(), color: color.parse()? })
    }
}

impl fmt::Display for Light {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&parse::join(self.vector.as_ref()))?;
        if self.color == Color::WHITE { Ok(()) } else { write!(out, ":{}", self.color) }
    }
}
