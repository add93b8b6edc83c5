//! The one description of a scene, shared by the flags, the panel and the reports.

use std::path::PathBuf;

use glam::{DMat4, EulerRot, Quat, UVec2, Vec2, Vec3, Vec4};

use super::look::Look;
use super::mesh::{Faces, Part};
use super::{Camera, Color, ColorSpace, Light, LightKind, LightingModel, Shape, parse};

/// Where the lighting sums are computed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "lab", derive(serde::Serialize), serde(rename_all = "lowercase"))]
pub enum LightingStage {
    /// At each vertex, then interpolated.
    Vertex,
    /// At each pixel, from the interpolated normal.
    Pixel,
    /// At each pixel, from a G-buffer.
    Deferred,
}

impl LightingStage {
    /// All, with their names.
    pub const NAMED: [(Self, &str); 3] =
        [(Self::Vertex, "vertex"), (Self::Pixel, "pixel"), (Self::Deferred, "deferred")];

    /// Its name in flags and JSON.
    pub fn name(self) -> &'static str {
        parse::name_of(&Self::NAMED, self)
    }

    /// Its name in a sentence.
    pub fn phrase(self) -> &'static str {
        match self {
            Self::Vertex => "per vertex",
            Self::Pixel => "per pixel",
            Self::Deferred => "deferred",
        }
    }
}

/// Which mesh to draw.
#[derive(Clone, Debug, PartialEq)]
pub enum MeshSource {
    /// A built-in one.
    Shape(Shape),
    /// A file.
    #[cfg(feature = "lab")]
    File(PathBuf),
}

/// Which albedo texture to draw.
#[derive(Clone, Debug, PartialEq)]
pub enum TextureSource {
    /// The built-in checkerboard.
    Checker,
    /// A PNG or JPEG file.
    File(PathBuf),
}

/// All that decides a picture. Each field is the flag of the same name, and `None` leaves the
/// choice to the mesh or the model.
#[derive(Clone, Debug, PartialEq)]
pub struct Scene {
    /// The rows of the picture.
    pub models: Vec<LightingModel>,
    /// Its columns.
    pub stages: Vec<LightingStage>,
    /// The mesh.
    pub mesh: MeshSource,
    /// About how many triangles a built-in mesh gets.
    pub triangles: Option<u32>,
    /// How many times each triangle is split in four.
    pub subdivide: u32,
    /// Which sides are drawn.
    pub faces: Option<Faces>,
    /// The scale, applied first.
    pub scale: Vec3,
    /// Degrees about X, then Y, then Z.
    pub rotate: Vec3,
    /// The camera.
    pub camera: Camera,
    /// The lights.
    pub lights: Vec<Light>,
    /// Light from everywhere.
    pub ambient: Color,
    /// What is behind the mesh.
    pub background: Color,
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
    /// The size of one cell, in pixels.
    pub size: Option<UVec2>,
    /// How many times the mesh is drawn over itself.
    pub layers: u32,
    /// The space that light is added up in.
    pub color_space: ColorSpace,
    /// Samples a pixel: 1 or 4.
    pub msaa: u32,
    /// How the picture presents all this.
    pub look: Look,
}

impl Default for Scene {
    fn default() -> Self {
        let models = ["lambert", "half-lambert", "blinn-phong"];
        Self {
            models: models.into_iter().flat_map(LightingModel::named).collect(),
            stages: vec![LightingStage::Vertex, LightingStage::Pixel],
            mesh: MeshSource::Shape(Shape::Sphere),
            triangles: None,
            subdivide: 0,
            faces: None,
            scale: Vec3::ONE,
            rotate: Vec3::ZERO,
            camera: Camera { eye: Vec3::new(0.0, 0.0, 3.0), fov: 45.0 },
            lights: vec![Light::RIG[0]],
            ambient: Color::Srgb([0x30, 0x3a, 0x58]),
            background: Color::Srgb([0x1b, 0x1f, 0x29]),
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
            size: None,
            layers: 1,
            color_space: ColorSpace::Linear,
            msaa: 1,
            look: Look::default(),
        }
    }
}

impl Scene {
    /// The size of one cell, or of the timed target.
    pub fn cell_size(&self) -> UVec2 {
        self.size.unwrap_or(UVec2::new(800, 600))
    }

    /// The lights of one kind.
    pub fn lights_of(&self, kind: LightKind) -> impl Iterator<Item = &Light> {
        self.lights.iter().filter(move |light| light.kind == kind)
    }

    /// The sides of `part` that are drawn.
    pub fn faces_of(&self, part: &Part) -> Faces {
        self.faces.unwrap_or(part.faces)
    }

    /// The radius of a sphere that holds the transformed mesh.
    pub fn radius(&self) -> f64 {
        self.scale.abs().max_element().into()
    }

    /// The model transform.
    pub fn world_from_model(&self) -> DMat4 {
        DMat4::from_quat(self.rotation().as_dquat().normalize())
            * DMat4::from_scale(self.scale.as_dvec3())
    }

    /// The scene with its mesh given a further `turn`.
    pub fn turned(&self, turn: Quat) -> Self {
        let angles = (turn * self.rotation()).to_euler(EulerRot::XYZEx);
        Self { rotate: Vec3::from(angles).map(f32::to_degrees), ..self.clone() }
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
            let scene = Scene { rotate, scale, ..Default::default() };
            let [x, y, z] = rotate.as_dvec3().to_array().map(f64::to_radians);
            let expected = DMat4::from_rotation_z(z)
                * DMat4::from_rotation_y(y)
                * DMat4::from_rotation_x(x)
                * DMat4::from_scale(scale.as_dvec3());
            assert!(scene.world_from_model().abs_diff_eq(expected, 1e-5));
            let turned = scene.turned(Quat::from_rotation_y(1.0)).world_from_model();
            assert!(turned.abs_diff_eq(DMat4::from_rotation_y(1.0) * expected, 1e-3));
        }
    }
}
