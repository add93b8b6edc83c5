//! The structs that shaders read. GLSL starts each `vec3` on a 16-byte boundary, so each is
//! followed by a scalar or by padding. `tests/product/layout.rs` checks every offset.

use anyhow::Result;
use bytemuck::{Pod, Zeroable};
use glam::{DMat4, DVec3, Mat4, Vec2, Vec3, Vec4};

use crate::scene::material::ResolvedMaterial;
use crate::scene::{Content, LightKind, MAX_LIGHTS, MaterialOverrides, Setup};

/// `View` in `shaders/include/view.glsl`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct View {
    /// Model space to clip space.
    pub clip_from_model: Mat4,
    /// Model space to world space.
    pub world_from_model: Mat4,
    /// Clip space, with depth as stored, back to world space.
    pub world_from_clip: Mat4,
    /// A GLSL `mat3` is three padded columns: 48 bytes, where glam's `Mat3` has 36.
    pub normal_matrix: [Vec4; 3],
    /// The camera's position.
    pub eye: Vec4,
    /// The ambient light.
    pub ambient: Vec4,
}

impl View {
    /// The view of a mesh of this `radius`, on a target whose width over height is `aspect`.
    pub fn new(Setup { world, settings }: &Setup, radius: f64, aspect: f64) -> Self {
        let world_from_model = world.world_from_model();
        let camera = world.explicit_camera();
        let clip_from_world = camera.clip_from_world(aspect, radius * world.radius());
        // The front layer has the nearest 1/N of the depth range.
        let unsqueeze = DMat4::from_scale(DVec3::new(1.0, 1.0, settings.layers.into()));
        // Shaders normalize the result, so the size is ours to keep within `f32`'s range.
        let normals =
            world_from_model.inverse().transpose() * f64::from(world.scale.abs().min_element());
        let normals = normals.as_mat4();
        Self {
            clip_from_model: (clip_from_world * world_from_model).as_mat4(),
            world_from_model: world_from_model.as_mat4(),
            world_from_clip: (clip_from_world.inverse() * unsqueeze).as_mat4(),
            normal_matrix: [normals.x_axis, normals.y_axis, normals.z_axis],
            eye: camera.eye.as_vec3().extend(0.0),
            ambient: world.ambient.in_space(settings.color_space).extend(0.0),
        }
    }
}

/// `Material` in `shaders/include/material.glsl`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Material {
    /// Multiplies the albedo map.
    pub tint: Vec3,
    /// The Phong exponent.
    pub shininess: f32,
    /// The highlight's colour.
    pub specular: Vec3,
    /// The GGX roughness.
    pub roughness: f32,
    /// The light given off.
    pub emission: Vec3,
    /// The part's number, which the G-buffer stores in place of the whole material.
    pub index: u32,
    /// The parameters of a user's model.
    pub custom: Vec4,
    /// Multiplies the texture coordinates.
    pub tiling: Vec2,
    /// Is then added to them.
    pub offset: Vec2,
}

impl Material {
    /// The material of each part of the mesh.
    pub fn of_parts(content: &Content, setup: &Setup) -> Result<Vec<Self>> {
        let defaults = setup.settings.model.defaults()?;
        let resolved =
            content.mesh.parts.iter().map(|part| content.material_of(part, setup, &defaults));
        Ok(resolved
            .zip(0..)
            .map(|(it, index)| Self::new(&it, &setup.world.material, index))
            .collect())
    }

    /// The material of part `index`.
    pub fn new(resolved: &ResolvedMaterial, given: &MaterialOverrides, index: u32) -> Self {
        let &ResolvedMaterial { tint, specular, emission, shininess, roughness, custom } = resolved;
        // Users count V up from the bottom of the image, as Unity does; Vulkan counts it down.
        let offset = Vec2::new(given.offset.x, 1.0 - given.tiling.y - given.offset.y);
        Self {
            tint,
            shininess,
            specular,
            roughness,
            emission,
            index,
            custom,
            tiling: given.tiling,
            offset,
        }
    }
}

/// `LightSource` in `shaders/include/lighting.glsl`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct LightSource {
    /// The unit direction toward the light, or its position.
    pub vector: Vec4,
    /// Its colour.
    pub color: Vec4,
}

/// The push constants.
pub type Lights = [LightSource; MAX_LIGHTS];

const _: () = assert!(size_of::<Lights>() <= 128, "128 bytes is all that every device has");

/// The set-up's lights, directional ones first.
pub fn lights(Setup { world, settings }: &Setup) -> Lights {
    let mut sources = Lights::zeroed();
    let sorted = world.lights_of(LightKind::Directional).chain(world.lights_of(LightKind::Point));
    for (source, light) in sources.iter_mut().zip(sorted) {
        let vector = match light.kind {
            LightKind::Directional => light.vector.as_dvec3().normalize().as_vec3(),
            LightKind::Point => light.vector,
        };
        source.vector = vector.extend(0.0);
        source.color = light.color.in_space(settings.color_space).extend(0.0);
    }
    sources
}
