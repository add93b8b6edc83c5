//! Blending lays each surface over what is already there, so the far ones must be drawn first.
//! We sort the parts, and the triangles within each. Parts that pass through each other can still
//! come out in the wrong order, as they do in engines.

use std::sync::Arc;

use anyhow::Result;
use ash::vk;
use glam::Vec3;

use super::parts::Draw;
use crate::gpu::{Buffer, Device};
use crate::scene::mesh::Mesh;

/// Triangles are sorted into this many slices by distance. Within one they keep the author's
/// order, which may be deliberate and is kinder to the vertex cache.
const SLICES: usize = 256;

/// The blended parts, back to front.
pub(super) struct Sorted {
    /// The eye that they are sorted for, in the mesh's own space.
    pub eye: Vec3,
    /// 32-bit indices.
    pub indices: Buffer,
    pub draws: Vec<Draw>,
}

impl Sorted {
    pub fn new(device: &Arc<Device>, mesh: &Mesh, draws: &[Draw], eye: Vec3) -> Result<Arc<Self>> {
        let (mut indices, mut sorted) = (Vec::new(), Vec::new());
        for draw in draws {
            let range = draw.indices.start as usize..draw.indices.end as usize;
            let (triangles, distance) =
                far_first(mesh.indices[range].as_chunks().0, &mesh.positions, eye);
            let start = indices.len() as u32;
            indices.extend(triangles.as_flattened());
            sorted.push((distance, Draw { indices: start..indices.len() as u32, ..draw.clone() }));
        }
        sorted.sort_by(|a, b| b.0.total_cmp(&a.0));
        let usage = vk::BufferUsageFlags::INDEX_BUFFER;
        Ok(Arc::new(Self {
            eye,
            indices: Buffer::mapped::<u32>(device, "sorted indices", usage, &indices)?,
            draws: sorted.into_iter().map(|(_, draw)| draw).collect(),
        }))
    }
}

/// The `triangles` from far to near, and the distance of the nearest. By that, a shell comes after
/// whatever it encloses.
fn far_first(triangles: &[[u32; 3]], positions: &[Vec3], eye: Vec3) -> (Vec<[u32; 3]>, f32) {
    let distance = |corners: &[u32; 3]| {
        (corners.iter().map(|&index| positions[index as usize]).sum::<Vec3>() / 3.0).distance(eye)
    };
    let distances: Vec<f32> = triangles.iter().map(distance).collect();
    let near = distances.iter().copied().fold(f32::MAX, f32::min);
    let far = distances.iter().copied().fold(0.0, f32::max);
    let mut slices = vec![Vec::new(); SLICES];
    for (&triangle, distance) in triangles.iter().zip(distances) {
        let slice = (far - distance) / (far - near) * SLICES as f32;
        slices[(slice as usize).min(SLICES - 1)].push(triangle);
    }
    (slices.concat(), near)
}
