//! What a sweep can vary, and the scene at each place along it.

use anyhow::{Context, Result, ensure};
use glam::UVec2;
use serde::Serialize;

use super::Lab;
use crate::scene::{Light, LightKind, MAX_LIGHTS, MeshSource, Scene, limits, parse};

/// What a sweep varies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Axis {
    /// The triangle count.
    Triangles,
    /// The target's height, at the same shape.
    Size,
    /// The camera's distance.
    Distance,
    /// The number of lights.
    Lights,
    /// How many times the mesh is drawn over itself.
    Layers,
}

impl Axis {
    /// All, with their names.
    pub const NAMED: [(Self, &str); 5] = [
        (Self::Triangles, "triangles"),
        (Self::Size, "size"),
        (Self::Distance, "distance"),
        (Self::Lights, "lights"),
        (Self::Layers, "layers"),
    ];

    /// What its values count.
    pub fn unit(self) -> &'static str {
        match self {
            Self::Size => "pixels high",
            Self::Distance => "units away",
            _ => parse::name_of(&Self::NAMED, self),
        }
    }

    /// Reads one of the user's values: a number, or for the size also `WxH`.
    pub fn parse(self, text: &str, scene: &Scene) -> Result<Step> {
        if self == Self::Size && text.contains(['x', 'X', '×']) {
            let size = parse::size(text)?;
            let step =
                Step { value: size.y.into(), scene: Scene { size: Some(size), ..scene.clone() } };
            return step.scene.check().map(|()| step);
        }
        let value =
            text.trim().parse::<f64>().ok().filter(|value| value.is_finite() && *value > 0.0);
        let value = value.with_context(|| format!("`{text}` is not a number above 0"))?;
        ensure!(self == Self::Distance || value.fract() == 0.0, "`{text}` is not a whole number");
        self.step(value, scene)
    }

    fn step(self, value: f64, base: &Scene) -> Result<Step> {
        let mut scene = base.clone();
        match (self, &scene.mesh) {
            (Self::Triangles, MeshSource::Shape(_)) => {
                (scene.triangles, scene.subdivide) = (Some(value as u32), 0)
            }
            // The subdivisions are settled later, once the file's own count is known.
            (Self::Triangles, MeshSource::File(_)) => limits::check_triangles(value as u64)?,
            (Self::Size, _) => {
                let size = base.cell_size().as_dvec2();
                scene.size = Some((size * value / size.y).round().as_uvec2().max(UVec2::ONE));
            }
            (Self::Distance, _) => scene.camera.eye = scene.camera.eye.normalize() * value as f32,
            (Self::Lights, _) => {
                ensure!(
                    value as usize <= MAX_LIGHTS,
                    "{value} lights is too many: there are at most four"
                );
                // Added lights are of the last one's kind, so that each step costs the same.
                let kind = base.lights.last().map_or(LightKind::Directional, |light| light.kind);
                scene.lights.extend(
                    Light::RIG[base.lights.len()..].iter().map(|light| light.as_kind(kind)),
                );
                scene.lights.truncate(value as usize);
            }
            (Self::Layers, _) => scene.layers = value as u32,
        }
        scene.check()?;
        Ok(Step { value, scene })
    }

    /// The steps to take where the user gives none.
    pub fn default_steps(self, lab: &Lab) -> Result<Vec<Step>> {
        let values: Vec<f64> = match self {
            Self::Triangles => {
                let covered = lab.coverage()?.pixels;
                // Per-vertex lighting loses only well below one pixel a triangle.
                let most = limits::MAX_TRIANGLES as f64;
                if matches!(lab.scene.mesh, MeshSource::File(_)) {
                    let next = |&count: &f64| {
                        (count <= 10.0 * covered as f64 && 4.0 * count <= most)
                            .then_some(4.0 * count)
                    };
                    std::iter::successors(Some(lab.triangles() as f64), next).collect()
                } else {
                    let last = (16.0 * covered as f64).clamp(3000.0, 0.99 * most);
                    (0..9)
                        .map(|step| (300.0 * (last / 300.0).powf(f64::from(step) / 8.0)).round())
                        .collect()
                }
            }
            Self::Size => vec![30.0, 60.0, 120.0, 240.0, 480.0, 720.0, 1080.0, 2160.0],
            Self::Distance => [2.0, 3.0, 5.0, 8.0, 16.0, 32.0, 64.0, 128.0]
                .map(|far| far * lab.scene.radius())
                .into(),
            Self::Lights => vec![1.0, 2.0, 3.0, 4.0],
            Self::Layers => vec![1.0, 2.0, 3.0, 4.0, 6.0, 8.0, 12.0, 16.0],
        };
        // The user did not ask for these values, so one that is past a limit is just left out.
        Ok(values.into_iter().flat_map(|value| self.step(value, &lab.scene)).collect())
    }
}

/// A place on the axis, and the scene there.
#[derive(Clone, Debug)]
pub struct Step {
    pub(super) value: f64,
    pub(super) scene: Scene,
}
