//! A set-up is all that decides one picture.

use anyhow::{Result, ensure};
use glam::DVec3;

use super::mesh::Units;
use super::{
    Camera, Color, Light, LightKind, LightingStage, MAX_LIGHTS, Precision, Settings, World, limits,
};

/// A world, and how it is drawn.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Setup {
    /// What is there.
    pub world: World,
    /// How it is drawn.
    pub settings: Settings,
}

impl Setup {
    /// A copy, with whatever `change` does to it.
    pub fn changed(&self, change: impl FnOnce(&mut Self)) -> Self {
        let mut copy = self.clone();
        change(&mut copy);
        copy
    }

    /// Whether shadows are asked for, and there is a light to cast them.
    pub fn has_shadows(&self) -> bool {
        self.settings.shadows && self.world.lights_of(LightKind::Directional).next().is_some()
    }

    /// Takes from `other` what a pass can change in every frame. Baked light cannot move.
    pub fn move_as(&mut self, other: &Self) {
        let mut moved = self.world.clone();
        moved.move_as(&other.world);
        if self.settings.bakes() { self.world.camera = moved.camera } else { self.world = moved }
    }

    /// A copy without what its baked light does not depend on.
    pub fn as_baked(&self) -> Self {
        self.changed(|Self { world, settings }| {
            (world.camera, world.background) = (Default::default(), Color::BLACK);
            (settings.size, settings.layers, settings.msaa) = (None, 1, 1);
            settings.precision = Precision::Full;
        })
    }

    /// Refuses a set-up that cannot be drawn, naming the flag at fault.
    pub fn check(&self) -> Result<()> {
        check_world(&self.world)?;
        check_settings(&self.settings)
    }
}

fn check_world(world: &World) -> Result<()> {
    // Beyond this range, squares and products in the shaders leave what `f32` can hold.
    let moderate = |value: f32| (1e-6..=1e6).contains(&value.abs());
    let World { mesh, material, camera, .. } = world;
    let lights = world.lights.len();
    ensure!(
        lights <= MAX_LIGHTS,
        "{lights} lights is too many: --light, --point-light and --spot-light give at most {MAX_LIGHTS} in all"
    );
    world.lights.iter().try_for_each(Light::check)?;
    ensure!(
        world.scale.to_array().into_iter().all(moderate),
        "--scale cannot be zero: each factor's size is from 0.000001 to 1000000"
    );
    if world.units == Units::Fit && camera.from_file.is_none() {
        check_camera(&world.explicit_camera())?;
    }
    ensure!(
        camera.fov.is_none_or(|fov| (0.001..180.0).contains(&fov)),
        "--fov is at least 0.001 and below 180 degrees"
    );
    ensure!(camera.up != Some(DVec3::ZERO), "--up cannot be zero: give a direction, such as 0,0,1");
    for (flag, is_given) in [
        ("--file-camera", camera.from_file.is_some()),
        ("--file-lights", world.file_lights),
        ("--node", !mesh.nodes.is_empty()),
        ("--without-node", !mesh.without_nodes.is_empty()),
    ] {
        ensure!(
            !is_given || mesh.file().is_some(),
            "{flag} is for mesh files: name one with --mesh"
        );
    }
    ensure!(material.shininess.is_none_or(|value| value >= 0.0), "--shininess cannot be negative");
    ensure!(
        material.roughness.is_none_or(|value| (0.0..=1.0).contains(&value)),
        "--roughness is from 0 to 1"
    );
    ensure!(
        mesh.max_edge.is_none_or(|length| length > 0.0),
        "--max-edge is a length above 0, such as 0.1"
    );
    ensure!(mesh.triangles != Some(0), "--triangles is at least 1");
    ensure!(
        mesh.triangles.is_none() || mesh.file().is_none(),
        "--triangles is for built-in meshes: use --subdivide with a file"
    );
    ensure!(
        mesh.fit_to.is_none() || mesh.file().is_some(),
        "--fit-to is for mesh files: a built-in mesh has no units of its own"
    );
    limits::check_subdivided(mesh.known_triangles().unwrap_or(1).into(), mesh.subdivide)
}

/// Refuses a `camera`, in the units of the fitted mesh, that `f32` cannot draw from.
pub(super) fn check_camera(camera: &Camera) -> Result<()> {
    ensure!(
        camera.distance() >= 0.999e-6,
        "--camera cannot stand on its --target, which is the origin by default: keep them at least 0.000001 of the mesh's radius apart"
    );
    ensure!(
        camera.eye.length() <= 1e6 && camera.distance().is_finite(),
        "--camera is too far away: keep it within 1000000 times the mesh's radius"
    );
    Ok(())
}

fn check_settings(settings: &Settings) -> Result<()> {
    ensure!(
        (1..=limits::MAX_LAYERS).contains(&settings.layers),
        "--layers is from 1 to {}",
        limits::MAX_LAYERS
    );
    ensure!(matches!(settings.msaa, 1 | 4), "--msaa is 1 or 4");
    ensure!(
        settings.msaa == 1 || settings.stages().all(|stage| stage != LightingStage::Deferred),
        "--msaa 4 does not work with the deferred stage, whose G-buffer has one sample a pixel: drop one of them"
    );
    settings.bake.check()?;
    let size = settings.size();
    ensure!(
        size.min_element() >= 1 && size.max_element() <= limits::MAX_SIDE,
        "--size {}x{} is outside the limit of 1 to 16,384 pixels a side",
        size.x,
        size.y
    );
    Ok(())
}
