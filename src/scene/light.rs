//! Lights.

use std::f32::consts::PI;
use std::fmt;

use anyhow::{Context, Result, ensure};
use glam::{Vec2, Vec3, Vec4};

use super::{Color, ColorSpace, parse};

/// Lights of all kinds in one set-up.
pub const MAX_LIGHTS: usize = 32;

/// How a light's vector is meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LightKind {
    /// Infinitely far: the vector points toward it.
    Directional,
    /// At the vector, falling off with the square of the distance.
    Point,
    /// A point light that shines only within a cone.
    Spot,
}

impl LightKind {
    /// All in order of rank, with their names.
    pub const NAMED: [(Self, &str); 3] =
        [(Self::Directional, "directional"), (Self::Point, "point"), (Self::Spot, "spot")];

    /// Its flag, and the form of that flag's value.
    fn flag(self) -> [&'static str; 2] {
        match self {
            Self::Directional => ["--light", "X,Y,Z[:COLOR]"],
            Self::Point => ["--point-light", "X,Y,Z[:COLOR[:RANGE]]"],
            Self::Spot => ["--spot-light", "X,Y,Z:DX,DY,DZ:INNER,OUTER[:COLOR[:RANGE]]"],
        }
    }
}

/// Where a spot light shines.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cone {
    /// Its axis, pointing away from the light.
    pub direction: Vec3,
    /// The angle from the axis, in degrees, at which the light starts to fade.
    pub inner: f32,
    /// The angle at which it has faded out.
    pub outer: f32,
}

impl Cone {
    /// The cone of a light that is not a spot.
    pub const ALL_ROUND: Self = Self { direction: Vec3::NEG_Z, inner: 180.0, outer: 180.0 };

    /// (cos θ − cos outer) / (cos inner − cos outer) is linear in the direction to the light: it is
    /// the dot product of these with that direction and a 1.
    pub fn weights(self) -> Vec4 {
        let [inner, outer] = [self.inner, self.outer].map(|it| f64::from(it).to_radians().cos());
        // Equal angles give a hard edge.
        let width = (inner - outer).max(1e-6);
        ((-self.direction.as_dvec3().normalize()).extend(-outer) / width).as_vec4()
    }
}

/// One light.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Light {
    /// Directional, point or spot.
    pub kind: LightKind,
    /// Its direction or position.
    pub vector: Vec3,
    /// Its colour.
    pub color: Color,
    /// The distance at which a point or spot light has faded out.
    pub range: Option<f32>,
    /// Where it shines.
    pub cone: Cone,
}

impl Light {
    /// The default light, then the first that the panel and `sweep` add to it.
    pub const RIG: [Self; 4] = [
        Self::toward(Vec3::new(-0.7, 0.55, 0.5), Color::WHITE),
        Self::toward(Vec3::new(0.9, 0.1, 0.3), Color::Srgb([0x60, 0x90, 0xd0])),
        Self::toward(Vec3::new(0.2, -0.9, 0.4), Color::Srgb([0xa0, 0x70, 0x48])),
        Self::toward(Vec3::new(0.3, 0.9, 0.1), Color::Srgb([0x60, 0x98, 0x78])),
    ];

    /// A directional light.
    pub const fn toward(vector: Vec3, color: Color) -> Self {
        Self { kind: LightKind::Directional, vector, color, range: None, cone: Cone::ALL_ROUND }
    }

    /// The light to add to a scene that has `count` already: the rig's, and then dim ones on a spiral.
    pub fn to_add(count: usize) -> Self {
        const COLORS: [[u8; 3]; 3] = [[0x50, 0x30, 0x30], [0x28, 0x48, 0x30], [0x30, 0x38, 0x60]];
        Self::RIG.get(count).copied().unwrap_or_else(|| {
            let around = Vec2::from_angle(count as f32 * PI * (3.0 - 5_f32.sqrt()));
            let vector = around.extend(count as f32 / MAX_LIGHTS as f32);
            Self::toward((100.0 * vector).round() / 100.0, Color::Srgb(COLORS[count % 3]))
        })
    }

    /// The light as another kind, from the same side and about as bright at the mesh.
    pub fn as_kind(self, kind: LightKind) -> Self {
        let color = self.color.in_space(ColorSpace::Linear);
        let light = match (self.kind, kind) {
            (old, new) if old == new => return self,
            (LightKind::Directional, _) => {
                Self::toward(2.0 * self.vector.normalize(), Color::Linear(1.5 * color))
            }
            (_, LightKind::Directional) => {
                Self::toward(self.vector.normalize_or(Vec3::Z), Color::Linear(color / 1.5))
            }
            _ => self,
        };
        let at_origin =
            Cone { direction: -light.vector.normalize_or(Vec3::Z), inner: 12.0, outer: 20.0 };
        Self {
            kind,
            cone: if kind == LightKind::Spot { at_origin } else { Cone::ALL_ROUND },
            ..light
        }
    }

    /// Takes from `other` all that can change with no new pipeline.
    pub fn move_as(&mut self, other: &Self) {
        if self.kind == other.kind && self.range.is_some() == other.range.is_some() {
            *self = *other;
        }
    }

    /// Reads the value of the flag for a `kind` of light.
    pub fn parse(kind: LightKind, text: &str) -> Result<Self> {
        let form = || format!("the form is {}", kind.flag()[1]);
        let mut fields = text.split(':');
        let mut next = || fields.next().with_context(form);
        let mut light =
            Self { kind, ..Self::toward(parse::numbers(next()?)?.into(), Color::WHITE) };
        if kind == LightKind::Spot {
            let direction = parse::numbers(next()?).with_context(form)?.into();
            let [inner, outer] = parse::numbers(next()?).with_context(form)?;
            light.cone = Cone { direction, inner, outer };
        }
        light.color = fields.next().unwrap_or("1").parse()?;
        if kind != LightKind::Directional {
            light.range = fields.next().map(parse::numbers).transpose()?.map(|[range]| range);
        }
        ensure!(fields.next().is_none(), form());
        Ok(light)
    }

    /// Refuses a light that cannot be drawn, naming its flag.
    pub fn check(&self) -> Result<()> {
        let ([flag, _], Cone { direction, inner, outer }) = (self.kind.flag(), self.cone);
        ensure!(
            self.kind != LightKind::Directional || self.vector != Vec3::ZERO,
            "--light cannot be zero: give the direction toward the light, such as -1,1,1"
        );
        ensure!(
            self.range.is_none_or(|range| range > 0.0),
            "the range of {flag} must be above zero: leave it out for a light with no end"
        );
        ensure!(
            direction != Vec3::ZERO,
            "the direction of {flag} cannot be zero: give the way that it shines, such as 0,-1,0"
        );
        ensure!(
            inner <= outer,
            "the inner cone of {flag}, {inner}°, is wider than its outer cone, {outer}°: give the smaller angle first"
        );
        ensure!(
            inner >= 0.0 && outer > 0.0 && outer <= 180.0,
            "the angles of {flag} are degrees from its axis: the inner is at least 0, and the outer above 0 and at most 180"
        );
        Ok(())
    }
}

impl fmt::Display for Light {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&parse::join(self.vector.as_ref()))?;
        if self.kind == LightKind::Spot {
            let Cone { direction, inner, outer } = self.cone;
            write!(out, ":{}:{inner},{outer}", parse::join(direction.as_ref()))?;
        }
        match self.range {
            Some(range) => write!(out, ":{}:{range}", self.color),
            None if self.color == Color::WHITE => Ok(()),
            None => write!(out, ":{}", self.color),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_light_is_valid_as_every_kind_and_comes_back_from_its_text() {
        let mut rng = fastrand::Rng::with_seed(6);
        for (count, (kind, _)) in
            (0..MAX_LIGHTS).flat_map(|it| LightKind::NAMED.map(|kind| (it, kind)))
        {
            let mut light = Light::to_add(count).as_kind(kind);
            light.range = (kind != LightKind::Directional && rng.bool()).then(|| 0.1 + rng.f32());
            let light = light.as_kind(rng.choice(LightKind::NAMED).unwrap().0);
            light.check().unwrap();
            assert_eq!(Light::parse(light.kind, &light.to_string()).unwrap(), light);
        }
    }
}
