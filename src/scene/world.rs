//! What is there to be drawn: the mesh, its material, the lights and the camera.
//!
//! Each field is the flag of the same name, and `None` leaves the choice to the mesh or the model.

use std::path::PathBuf;

use glam::{DMat4, EulerRot, Quat, Vec2, Vec3, Vec4};

use super::maps::MapChoice;
use super::mesh::{Faces, Part, Units};
use super::{Camera, CameraChoice, Color, EnvironmentSource, Light, LightKind, Shape};

/// Where a mesh comes from.
#[derive(Clone, Debug, PartialEq)]
pub enum MeshSource {
    /// It is built in.
    Shape(Shape),
    /// A file.
    File(PathBuf),
}

/// Which mesh to draw, and how finely.
#[derive(Clone, Debug, PartialEq)]
pub struct MeshChoice {
    /// The mesh.
    pub source: MeshSource,
    /// About how many triangles a built-in mesh gets.
    pub triangles: Option<u32>,
    /// How many times each triangle is split in four.
    pub subdivide: u32,
    /// Before that, edges are split until none is longer than this share of the mesh's radius.
    pub max_edge: Option<f32>,
    /// Further folders that a file's materials and textures may be read from.
    pub assets: Vec<PathBuf>,
    /// The file whose centre and size, with all its nodes, place this one in place of its own.
    pub fit_to: Option<PathBuf>,
    /// The nodes to draw, or none for all.
    pub nodes: Vec<String>,
    /// The nodes to leave out.
    pub without_nodes: Vec<String>,
}

impl MeshChoice {
    /// Changes to another mesh, and forgets what was chosen for the old one alone.
    pub fn set_source(&mut self, source: MeshSource) {
        (self.source, self.triangles, self.fit_to) = (source, None, None);
        (self.nodes, self.without_nodes) = (Vec::new(), Vec::new());
    }

    /// Whether only some of the file's nodes are drawn.
    pub fn chooses_nodes(&self) -> bool {
        !self.nodes.is_empty() || !self.without_nodes.is_empty()
    }

    /// Whether `other` has the same nodes of the same file.
    pub fn has_nodes_of(&self, other: &Self) -> bool {
        (&self.source, &self.nodes, &self.without_nodes)
            == (&other.source, &other.nodes, &other.without_nodes)
    }

    /// The file, unless the mesh is built in.
    pub fn file(&self) -> Option<&PathBuf> {
        match &self.source {
            MeshSource::Shape(_) => None,
            MeshSource::File(path) => Some(path),
        }
    }

    /// About how many triangles it has before subdivision, if that is known without reading a file.
    pub fn known_triangles(&self) -> Option<u32> {
        match self.source {
            MeshSource::Shape(shape) => Some(self.triangles.unwrap_or(shape.default_triangles())),
            MeshSource::File(_) => None,
        }
    }
}

/// Which albedo texture to draw.
#[derive(Clone, Debug, PartialEq)]
pub enum TextureSource {
    /// The built-in checkerboard.
    Checker,
    /// An image file.
    File(PathBuf),
}

/// The values that beat those of the mesh's own materials.
#[derive(Clone, Debug, PartialEq)]
pub struct MaterialOverrides {
    /// The tint.
    pub albedo: Option<Color>,
    /// The highlight's colour.
    pub specular: Option<Color>,
    /// Light given off.
    pub emission: Option<Color>,
    /// The Phong exponent.
    pub shininess: Option<f32>,
    /// The GGX roughness.
    pub roughness: Option<f32>,
    /// The parameters of a user's model.
    pub custom: Option<Vec4>,
    /// The albedo texture.
    pub texture: Option<TextureSource>,
    /// How often it repeats.
    pub tiling: Vec2,
    /// How far it is shifted.
    pub offset: Vec2,
    /// The toon ramp's file.
    pub ramp: Option<PathBuf>,
    /// Which of the mesh's own maps are drawn.
    pub maps: MapChoice,
}

/// One mesh under some lights, seen by a camera.
#[derive(Clone, Debug, PartialEq)]
pub struct World {
    /// The mesh.
    pub mesh: MeshChoice,
    /// Which of its sides are drawn.
    pub faces: Option<Faces>,
    /// Its scale, applied first.
    pub scale: Vec3,
    /// Degrees about X, then Y, then Z.
    pub rotate: Vec3,
    /// Its material.
    pub material: MaterialOverrides,
    /// What the camera and the lights are measured in.
    pub units: Units,
    /// The camera. [`super::Content::camera`] fills in what was not chosen.
    pub camera: CameraChoice,
    /// The lights. [`super::Content::lights`] adds the file's.
    pub lights: Vec<Light>,
    /// Whether the mesh file's lights take the place of the default one.
    pub file_lights: bool,
    /// Even light from everywhere.
    pub ambient: Option<Color>,
    /// Light from a picture of all that is around.
    pub environment: Option<EnvironmentSource>,
    /// What is behind the mesh.
    pub background: Color,
}

impl Default for World {
    fn default() -> Self {
        Self {
            mesh: MeshChoice {
                source: MeshSource::Shape(Shape::Sphere),
                triangles: None,
                subdivide: 0,
                max_edge: None,
                assets: Vec::new(),
                fit_to: None,
                nodes: Vec::new(),
                without_nodes: Vec::new(),
            },
            faces: None,
            scale: Vec3::ONE,
            rotate: Vec3::ZERO,
            material: MaterialOverrides {
                albedo: None,
                specular: None,
                emission: None,
                shininess: None,
                roughness: None,
                custom: None,
                texture: None,
                tiling: Vec2::ONE,
                offset: Vec2::ZERO,
                ramp: None,
                maps: MapChoice::ALL,
            },
            units: Units::Fit,
            camera: CameraChoice::default(),
            lights: vec![Light::RIG[0]],
            file_lights: false,
            ambient: None,
            environment: None,
            background: Color::Srgb([0x1b, 0x1f, 0x29]),
        }
    }
}

impl World {
    /// The camera, in a world that is [explicit](super::Content::explicit) or takes nothing from a file.
    pub fn explicit_camera(&self) -> Camera {
        self.camera.over(Camera::default())
    }

    /// The lights that are drawn besides any of the file's.
    pub fn given_lights(&self) -> &[Light] {
        if self.file_lights && self.lights == Light::RIG[..1] { &[] } else { &self.lights }
    }

    /// Draws these `lights` and no others.
    pub fn set_lights(&mut self, lights: Vec<Light>) {
        (self.lights, self.file_lights) = (lights, false);
    }

    /// The lights of one kind.
    pub fn lights_of(&self, kind: LightKind) -> impl Iterator<Item = &Light> {
        self.lights.iter().filter(move |light| light.kind == kind)
    }

    /// The lights from first to last in rank: directional, point, then spot, each in the order given.
    pub fn ranked_lights(&self) -> impl Iterator<Item = &Light> {
        LightKind::NAMED.into_iter().flat_map(|(kind, _)| self.lights_of(kind))
    }

    /// The environment. A metal is black with nothing to mirror, so a mesh that has one gets the studio.
    pub fn environment(&self, has_metal: bool) -> EnvironmentSource {
        match &self.environment {
            Some(chosen) => chosen.clone(),
            None if has_metal && self.ambient.is_none() => EnvironmentSource::Studio,
            None => EnvironmentSource::None,
        }
    }

    /// The sides of `part` that are drawn.
    pub fn faces_of(&self, part: &Part) -> Faces {
        self.faces.unwrap_or(part.faces)
    }

    /// The radius of the unit sphere, once transformed as the mesh is.
    pub fn radius(&self) -> f64 {
        self.scale.abs().max_element().into()
    }

    /// The model transform.
    pub fn world_from_model(&self) -> DMat4 {
        DMat4::from_quat(self.rotation().as_dquat().normalize())
            * DMat4::from_scale(self.scale.as_dvec3())
    }

    /// Takes from `other` what a pass can change in every frame: the camera, the transform, and
    /// the lights' places and colours.
    pub fn move_as(&mut self, other: &Self) {
        (self.rotate, self.scale) = (other.rotate, other.scale);
        // Another mesh's camera and lights may mean nothing here.
        let frame = |it: &Self| (it.mesh.source.clone(), it.mesh.fit_to.clone(), it.units);
        if frame(self) != frame(other) {
            return;
        }
        self.camera = other.camera.clone();
        // Moving the default light would add it to the file's.
        let counts = |it: &Self| (it.file_lights, it.given_lights().len());
        if counts(self) != counts(other) {
            return;
        }
        for (light, other) in self.lights.iter_mut().zip(&other.lights) {
            light.move_as(other);
        }
    }

    /// Gives the mesh a further `turn`.
    pub fn turn(&mut self, turn: Quat) {
        let angles = (turn * self.rotation()).to_euler(EulerRot::XYZEx);
        self.rotate = Vec3::from(angles).map(f32::to_degrees);
    }

    fn rotation(&self) -> Quat {
        let radians = self.rotate.map(f32::to_radians);
        Quat::from_euler(EulerRot::XYZEx, radians.x, radians.y, radians.z)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_mesh_is_scaled_then_turned_about_x_y_and_z() {
        let mut rng = fastrand::Rng::with_seed(5);
        for _ in 0..200 {
            let [rotate, scale] =
                [720.0, 2.0].map(|size| Vec3::from([(); 3].map(|()| size * (rng.f32() - 0.5))));
            let mut world = World { rotate, scale, ..Default::default() };
            let [x, y, z] = rotate.as_dvec3().to_array().map(f64::to_radians);
            let expected = DMat4::from_rotation_z(z)
                * DMat4::from_rotation_y(y)
                * DMat4::from_rotation_x(x)
                * DMat4::from_scale(scale.as_dvec3());
            assert!(world.world_from_model().abs_diff_eq(expected, 1e-5));
            world.turn(Quat::from_rotation_y(1.0));
            assert!(
                world.world_from_model().abs_diff_eq(DMat4::from_rotation_y(1.0) * expected, 1e-3)
            );
        }
    }
}
