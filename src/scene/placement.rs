//! The camera and the lights of a set-up, once its mesh is known.
//!
//! They may come from the mesh file, and may be given in its units. The mesh itself always stays
//! fitted to the unit sphere, and the camera and lights are moved to it in `f64`. The picture is the
//! same, and the GPU's `f32` never meets a level that is microns wide or kilometres from its origin.

use anyhow::{Context, Result, ensure};
use glam::{DVec3, Quat};

use super::mesh::{Placement, Units};
use super::setup::check_camera;
use super::{Camera, Color, ColorSpace, Content, Light, LightKind, MAX_LIGHTS, Setup, World, ray};

impl Placement {
    /// Leaves everything where it is.
    pub const UNIT: Self = Self { centre: DVec3::ZERO, radius: 1.0 };

    /// The placement that undoes this one.
    pub fn inverse(self) -> Self {
        Self { centre: -self.centre / self.radius, radius: 1.0 / self.radius }
    }

    /// Where a `point` goes when the unit sphere becomes this one.
    pub fn point(self, point: DVec3) -> DVec3 {
        self.centre + self.radius * point
    }

    /// The same for a camera.
    pub fn camera(self, camera: Camera) -> Camera {
        Camera { eye: self.point(camera.eye), target: self.point(camera.target), ..camera }
    }

    /// The same for a light, which gives the mesh as much as before.
    pub fn light(self, mut light: Light, space: ColorSpace) -> Light {
        if light.kind != LightKind::Directional {
            light.vector = self.point(light.vector.as_dvec3()).as_vec3();
            light.range = light.range.map(|range| (f64::from(range) * self.radius) as f32);
            if self.radius != 1.0 {
                let color = light.color.in_space(space).as_dvec3() * self.radius.powi(2);
                light.color = Color::Linear(color.as_vec3());
            }
        }
        light
    }
}

impl Content {
    /// Where the fitted mesh's unit sphere lies in the units of `world`, before its own scale.
    pub fn placement(&self, world: &World) -> Placement {
        match (world.units, self.original.rig.placement) {
            (Units::File, Placement { centre, radius }) => {
                Placement { centre: world.world_from_model().transform_point3(centre), radius }
            }
            (Units::Fit, _) => Placement::UNIT,
        }
    }

    /// The camera of `world`, in its units.
    pub fn camera(&self, world: &World) -> Result<Camera> {
        let base = match &world.camera.from_file {
            Some(name) => self.file_camera(world, name)?,
            // In the file's units, --scale converts them, and the mesh is still framed.
            None if world.units == Units::File => {
                Placement { centre: DVec3::ZERO, radius: world.radius() }.camera(Camera::default())
            }
            None => Camera::default(),
        };
        Ok(world.camera.over(self.placement(world).camera(base)))
    }

    /// One of the file's cameras, moved with the mesh, and with what it sees as its target.
    fn file_camera(&self, world: &World, name: &str) -> Result<Camera> {
        let rig = &self.original.rig;
        let index = rig.camera_index(name).with_context(|| format!("--file-camera {name}"))?;
        let own = &rig.cameras[index];
        let (eye, forward) = (own.position.as_dvec3(), own.direction.as_dvec3());
        let distance = rig.target_distances[index].get_or_init(|| {
            let hit = ray::cast(&self.original.mesh, None, eye, forward);
            hit.unwrap_or(-eye.dot(forward)).max(1e-3)
        });
        // A camera that is not rolled should orbit about the vertical.
        let right = forward.cross(own.up.as_dvec3());
        let is_level = right.y.abs() < 1e-5 && own.up.y > 1e-2;
        let up = if is_level { DVec3::Y } else { own.up.as_dvec3() };
        let transform = world.world_from_model();
        Ok(Camera {
            eye: transform.transform_point3(eye),
            target: transform.transform_point3(eye + forward * *distance),
            up: transform.transform_vector3(up).normalize(),
            fov: own.fov,
        })
    }

    /// The lights of `setup`, in its units: those given, and then as many of the file's as fit.
    pub fn lights(&self, Setup { world, settings }: &Setup) -> Vec<Light> {
        let (rig, transform) = (&self.original.rig, world.world_from_model());
        let mut lights = world.given_lights().to_vec();
        let room = if world.file_lights { MAX_LIGHTS.saturating_sub(lights.len()) } else { 0 };
        for own in rig.lights.iter().take(room) {
            let mut light = own.exposed(rig.exposure);
            // It turns and grows with the mesh.
            let moved = transform.transform_vector3(light.vector.as_dvec3());
            light.vector = (moved / world.radius()).as_vec3();
            if light.kind == LightKind::Spot {
                let axis = transform.transform_vector3(light.cone.direction.as_dvec3());
                light.cone.direction = axis.normalize().as_vec3();
            }
            let placement = self.placement(world);
            let placement = Placement { radius: placement.radius * world.radius(), ..placement };
            lights.push(placement.light(light, settings.color_space));
        }
        lights
    }

    /// `setup` with its camera and lights spelled out, so that they can be moved.
    pub fn explicit(&self, setup: &Setup) -> Result<Setup> {
        let (camera, lights) = (self.camera(&setup.world)?.into(), self.lights(setup));
        Ok(setup.changed(|Setup { world, .. }| {
            world.camera = camera;
            world.set_lights(lights);
        }))
    }

    /// `setup` as the GPU draws it: spelled out, and in the units of the fitted mesh.
    pub fn fitted(&self, setup: &Setup) -> Result<Setup> {
        let Setup { world, settings } = setup;
        let has_lights = !self.original.rig.lights.is_empty();
        ensure!(has_lights || !world.file_lights, "--file-lights: the mesh file has no lights");
        let to_fitted = self.placement(world).inverse();
        let camera = to_fitted.camera(self.camera(world)?);
        check_camera(&camera)?;
        // The file's lights are fitted already, and would lose precision on the way there and back.
        let mut fitted = setup.changed(|it| it.world.units = Units::Fit);
        let mut lights = self.lights(&fitted);
        for light in &mut lights[..world.given_lights().len()] {
            *light = to_fitted.light(*light, settings.color_space);
        }
        fitted.world.camera = camera.into();
        fitted.world.set_lights(lights);
        Ok(fitted)
    }

    /// Says how many of the file's lights `setup` leaves out, if it does.
    pub fn light_warning(&self, setup: &Setup) -> Option<String> {
        let all = self.original.rig.lights.len();
        let drawn = self.lights(setup).len() - setup.world.given_lights().len();
        (setup.world.file_lights && drawn < all).then(|| {
            format!("the file has {all} lights, and only the {drawn} that give the most are drawn")
        })
    }

    /// The nearest point of the mesh on the way from `eye` through `point`, in the units of `world`.
    pub fn pick(&self, world: &World, eye: DVec3, point: DVec3) -> Option<DVec3> {
        let [from, to] = [eye, point].map(|point| self.in_model_space(world, point));
        ray::cast(&self.original.mesh, world.faces, from, to - from).map(|at| eye.lerp(point, at))
    }

    fn in_model_space(&self, world: &World, point: DVec3) -> DVec3 {
        let fitted = self.placement(world).inverse().point(point);
        world.world_from_model().inverse().transform_point3(fitted)
    }

    /// Whether a `point`, in the units of `world`, lies within the mesh's bounding box.
    pub fn surrounds(&self, world: &World, point: DVec3) -> bool {
        let point = self.in_model_space(world, point).as_vec3();
        let positions = self.original.mesh.positions.iter();
        let (low, high) =
            positions.fold((point, point), |(low, high), &at| (low.min(at), high.max(at)));
        low.cmplt(point).all() && high.cmpgt(point).all()
    }

    /// `setup` with its mesh given a `turn` about the camera's target.
    pub fn turned(&self, setup: &Setup, turn: Quat) -> Result<Setup> {
        let (mut setup, camera) = (setup.clone(), self.camera(&setup.world)?);
        let Setup { world, settings } = &mut setup;
        // The mesh can only turn about the origin, so the camera and the lights follow the target.
        world.turn(turn);
        let centre = turn.as_dquat() * camera.target - camera.target;
        let shift = Placement { centre, radius: 1.0 };
        if centre != DVec3::ZERO || world.camera.from_file.is_some() {
            world.camera = shift.camera(camera).into();
            for light in &mut world.lights {
                *light = shift.light(*light, settings.color_space);
            }
        }
        Ok(setup)
    }
}
