//! What makes a scene drawable.

use anyhow::{Result, ensure};
use glam::Vec3;

use super::{Compare, LightKind, LightingStage, MAX_LIGHTS, MeshSource, Scene, limits};

impl Scene {
    /// Refuses a scene that cannot be drawn, naming the flag at fault.
    pub fn check(&self) -> Result<()> {
        // Beyond this range, squares and products in the shaders leave what `f32` can hold.
        let moderate = |value: f32| (1e-6..=1e6).contains(&value.abs());
        ensure!(!self.models.is_empty(), "--model needs at least one model");
        ensure!(!self.stages.is_empty(), "--stage needs at least one stage");
        let lights = self.lights.len();
        ensure!(
            lights <= MAX_LIGHTS,
            "{lights} lights is too many: --light and --point-light give at most four in all"
        );
        for light in self.lights_of(LightKind::Directional) {
            ensure!(
                light.vector != Vec3::ZERO,
                "--light cannot be zero: give the direction toward the light, such as -1,1,1"
            );
        }
        ensure!(
            self.scale.to_array().into_iter().all(moderate),
            "--scale cannot be zero: each factor's size is from 0.000001 to 1000000"
        );
        ensure!(
            moderate(self.camera.eye.length()),
            "--camera looks at the origin, so its distance cannot be zero: it is from 0.000001 to 1000000"
        );
        ensure!(
            (0.001..180.0).contains(&self.camera.fov),
            "--fov is at least 0.001 and below 180 degrees"
        );
        ensure!(self.shininess.is_none_or(|value| value >= 0.0), "--shininess cannot be negative");
        ensure!(
            self.roughness.is_none_or(|value| (0.0..=1.0).contains(&value)),
            "--roughness is from 0 to 1"
        );
        ensure!(
            (1..=limits::MAX_LAYERS).contains(&self.layers),
            "--layers is from 1 to {}",
            limits::MAX_LAYERS
        );
        ensure!(matches!(self.msaa, 1 | 4), "--msaa is 1 or 4");
        ensure!(
            self.msaa == 1 || !self.stages.contains(&LightingStage::Deferred),
            "--msaa 4 does not work with the deferred stage, whose G-buffer has one sample a pixel: drop one of them"
        );
        let size = self.cell_size();
        ensure!(
            size.min_element() >= 1 && size.max_element() <= limits::MAX_SIDE,
            "--size {}x{} is outside the limit of 1 to 16,384 pixels a side",
            size.x,
            size.y
        );
        ensure!((0.0..=1.0).contains(&self.look.wipe), "--wipe is from 0 to 1");
        ensure!(
            self.look.compare == Compare::Grid
                || self.look.mistake.is_some()
                || self.stages.len() >= 2,
            "--compare needs two stages, such as --stage vertex,pixel"
        );
        ensure!(self.triangles != Some(0), "--triangles is at least 1");
        let known_triangles = match self.mesh {
            MeshSource::Shape(shape) => self.triangles.unwrap_or(shape.default_triangles()),
            #[cfg(feature = "lab")]
            MeshSource::File(_) => {
                ensure!(
                    self.triangles.is_none(),
                    "--triangles is for built-in meshes: use --subdivide with a file"
                );
                1
            }
        };
        limits::check_subdivided(known_triangles.into(), self.subdivide)
    }
}
