//! What the baked stage reads on the GPU: a lightmap and its coordinates, or light in the vertices.

use std::sync::Arc;
use std::time::Duration;

use ash::vk;
use glam::{UVec2, Vec2};

use super::geometry::Geometry;
use crate::gpu::descriptor::Resource;
use crate::gpu::pipeline::{VertexInput, stream};
use crate::gpu::{Buffer, float_texture};
use crate::shader::variant::Features;

/// The lightmap's coordinates, as a pipeline's input.
const LIGHTMAP_UVS: VertexInput = stream::<Vec2>(7, vk::Format::R32G32_SFLOAT);
/// Or in their place, the light on a vertex's front and on its back.
const VERTEX_LIGHT: [VertexInput; 2] =
    [stream::<[u16; 4]>(7, float_texture::FORMAT), stream::<[u16; 4]>(8, float_texture::FORMAT)];

/// Adds the baked stage's own to a pipeline's `inputs`. Without a `surface` to light, it needs fewer.
pub(super) fn adapt_inputs(inputs: &mut Vec<VertexInput>, features: Features, surface: bool) {
    let of_surface = [Geometry::NORMALS.location, Geometry::TANGENTS.location];
    inputs.retain(|input| surface || !of_surface.contains(&input.location));
    match features.vertex_bake {
        true => inputs.extend(&VERTEX_LIGHT[..if features.both_faces { 2 } else { 1 }]),
        false => inputs.push(LIGHTMAP_UVS),
    }
}

/// Where a lightmap's coordinates come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "lab", derive(serde::Serialize), serde(rename_all = "lowercase"))]
pub enum UvSource {
    /// The mesh file.
    File,
    /// Our unwrap.
    Unwrapped,
}

/// What a bake cost. None of it is in a frame's time.
#[derive(Clone, Copy, Debug)]
pub struct BakeCost {
    /// The lightmap's size and coordinates, unless the vertices were baked.
    pub lightmap: Option<(UVec2, UvSource)>,
    /// The time to find the coordinates.
    pub unwrap_time: Duration,
    /// The time to bake, with compiling its shaders.
    pub bake_time: Duration,
    /// The device memory that the light and its coordinates take.
    pub bytes: usize,
}

/// The light of the baked stage, on the GPU.
pub(super) struct BakedLight {
    /// For bindings 5 and 6 of set 0.
    pub images: Vec<Resource>,
    /// For the vertex inputs from 7 on.
    pub vertex_buffers: Vec<Arc<Buffer>>,
    /// `None` for the user's own lightmap.
    pub cost: Option<BakeCost>,
}

impl BakedLight {
    /// The vertex buffers, each with its binding.
    pub fn vertex_buffers(&self) -> impl Iterator<Item = (u32, vk::Buffer)> {
        (LIGHTMAP_UVS.binding..).zip(self.vertex_buffers.iter().map(|buffer| buffer.raw()))
    }
}
