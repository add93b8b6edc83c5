//! The structs that shaders read. GLSL starts each `vec3` on a 16-byte boundary, so each is
//! followed by a scalar or by padding. `tests/product/layout.rs` checks every offset.

use bytemuck::{Pod, Zeroable};
use glam::{DMat4, DVec3, Mat4, Vec2, Vec3, Vec4};

use crate::scene::material::ResolvedMaterial;
use crate::scene::texture::Texture;
use crate::scene::{MaterialOverrides, Setup};

/// `View` in `shaders/include/view.glsl`. Shaders' world space has the eye at its origin.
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
    /// −1 where the model transform mirrors, else 1.
    pub handedness: f32,
    padding: [f32; 3],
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
        let (normals, eye_to_origin) = (normals.as_mat4(), DMat4::from_translation(-camera.eye));
        Self {
            clip_from_model: (clip_from_world * world_from_model).as_mat4(),
            world_from_model: (eye_to_origin * world_from_model).as_mat4(),
            world_from_clip: (eye_to_origin * clip_from_world.inverse() * unsqueeze).as_mat4(),
            normal_matrix: [normals.x_axis, normals.y_axis, normals.z_axis],
            padding: [0.0; 3],
            handedness: world_from_model.determinant().signum() as f32,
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
    /// How much of an environment it mirrors head-on.
    pub f0: Vec3,
    /// From 0 for a dielectric to 1 for a metal.
    pub metalness: f32,
    /// Multiplies the X and Y of the normal map.
    pub normal_scale: Vec2,
    /// The least and the most that a roughness map can make the shininess.
    pub shininess_range: Vec2,
    /// The factor of alpha.
    pub opacity: f32,
    /// The least alpha that a mask draws.
    pub alpha_cutoff: f32,
    /// The share of the light from all round that arrives.
    pub occlusion: f32,
    /// How much the occlusion map counts.
    pub occlusion_strength: f32,
    /// The scene's ambient light.
    pub ambient: Vec3,
    /// How far the smooth surface stands out from the triangles. Only shadows need it.
    pub bulge: f32,
}

impl Material {
    /// The material of part `index`.
    pub fn new(resolved: &ResolvedMaterial, given: &MaterialOverrides, index: u32) -> Self {
        Self {
            tint: resolved.tint,
            shininess: resolved.shininess,
            specular: resolved.specular,
            roughness: resolved.roughness,
            emission: resolved.emission,
            index,
            custom: resolved.custom,
            tiling: given.tiling,
            // Users count V up from the bottom of the image, as Unity does; Vulkan counts it down.
            offset: Vec2::new(given.offset.x, 1.0 - given.tiling.y - given.offset.y),
            f0: resolved.f0,
            metalness: resolved.metalness,
            // A negative tiling mirrors the normal map, and so its slopes.
            normal_scale: resolved.normal_scale * given.tiling.signum(),
            shininess_range: resolved.shininess_range.into(),
            opacity: resolved.opacity,
            alpha_cutoff: resolved.alpha_cutoff,
            occlusion: resolved.occlusion,
            occlusion_strength: resolved.occlusion_strength,
            ambient: Vec3::ZERO,
            bulge: 0.0,
        }
    }
}

/// `Part` in `shaders/include/part.glsl`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Part {
    /// The factors that the maps multiply.
    pub material: Material,
    /// The same for lighting per vertex, with the means of the maps that it cannot read.
    pub mean_material: Material,
    /// For each map, what U and V are made from: their weights for U, V and 1.
    pub uv_transforms: [[Vec4; 2]; 6],
}

/// One of [`Part::uv_transforms`].
pub(super) fn uv_transform(map: &Texture) -> [Vec4; 2] {
    let [u, v, shift] = map.uv_transform.to_cols_array_2d();
    [0, 1].map(|axis| Vec4::new(u[axis], v[axis], shift[axis], 0.0))
}
