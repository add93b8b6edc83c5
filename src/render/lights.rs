//! The lights as shaders read them: the first four in push constants, and the rest in a uniform buffer.

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Vec3, Vec4};

use crate::scene::{Content, LightKind, MAX_LIGHTS, Setup};

/// How many lights fit the 128 bytes of push constants that every device has.
const PUSHED_LIGHTS: usize = 128 / size_of::<LightSource>();

/// `LightSource` in `shaders/include/lights.glsl`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct LightSource {
    /// The unit direction toward the light, or its position as seen from the eye.
    pub vector: Vec3,
    /// One over the square of its range.
    pub inverse_range_squared: f32,
    /// Its colour.
    pub color: Vec4,
}

/// The push constants.
pub type Lights = [LightSource; PUSHED_LIGHTS];

/// `Lighting` in `shaders/include/lights.glsl`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Lighting {
    /// The environment's light on a matte surface.
    pub irradiance: [Vec4; 9],
    /// World space to a shadow map's coordinates and depth.
    pub shadow_from_world: Mat4,
    /// How far above a surface its shadow is looked up.
    pub shadow_offset: f32,
    /// The most that the model transform enlarges the mesh.
    pub mesh_scale: f32,
    padding: [f32; 2],
    /// The lights that do not fit the push constants.
    pub more_sources: [LightSource; MAX_LIGHTS - PUSHED_LIGHTS],
    /// Each spot light's cone.
    pub cones: [Vec4; MAX_LIGHTS],
}

/// The light of `setup`, but for its shadows.
pub(super) fn gather(setup: &Setup, content: &Content) -> (Lights, Lighting) {
    let (world, space) = (&setup.world, setup.settings.color_space);
    let (mut pushed, mut lighting) = (Lights::zeroed(), Lighting::zeroed());
    let eye = world.explicit_camera().eye;
    let sources = pushed.iter_mut().chain(&mut lighting.more_sources);
    for ((source, cone), light) in sources.zip(&mut lighting.cones).zip(world.ranked_lights()) {
        *source = LightSource {
            vector: match light.kind {
                LightKind::Directional => light.vector.as_dvec3().normalize().as_vec3(),
                LightKind::Point | LightKind::Spot => (light.vector.as_dvec3() - eye).as_vec3(),
            },
            inverse_range_squared: light.range.map_or(0.0, |range| range.powi(-2).min(f32::MAX)),
            color: light.color.in_space(space).extend(0.0),
        };
        *cone = light.cone.weights();
    }
    if let Some(environment) = content.environment_in(world) {
        lighting.irradiance = environment.irradiance.map(|weight| weight.extend(0.0));
    }
    (pushed, lighting)
}
