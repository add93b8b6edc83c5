//! A mesh in the GPU's memory. Each attribute has a buffer of its own, so a pipeline fetches only
//! the ones that it reads.

use std::sync::Arc;

use anyhow::{Result, ensure};
use ash::vk;
use glam::{Vec2, Vec3, Vec4};

use crate::gpu::pipeline::{VertexInput, stream};
use crate::gpu::{Buffer, Device};
use crate::scene::mesh::Mesh;

/// Vertex and index buffers. Every index is within every vertex buffer.
pub struct Geometry {
    /// By shader location.
    streams: Vec<Option<Buffer>>,
    pub(crate) indices: Buffer,
    pub(crate) index_type: vk::IndexType,
    pub(crate) index_count: u32,
}

impl Geometry {
    /// The position, as a pipeline's input.
    pub const POSITIONS: VertexInput = stream::<Vec3>(0, vk::Format::R32G32B32_SFLOAT);
    /// The normal.
    pub const NORMALS: VertexInput = stream::<Vec3>(1, vk::Format::R32G32B32_SFLOAT);
    /// The texture coordinate.
    pub const UVS: VertexInput = stream::<Vec2>(2, vk::Format::R32G32_SFLOAT);
    /// The vertex colour.
    pub const COLORS: VertexInput = stream::<Vec3>(3, vk::Format::R32G32B32_SFLOAT);
    /// The tangent.
    pub const TANGENTS: VertexInput = stream::<Vec4>(4, vk::Format::R32G32B32A32_SFLOAT);
    /// The second texture coordinate.
    pub const SECOND_UVS: VertexInput = stream::<Vec2>(5, vk::Format::R32G32_SFLOAT);
    /// The vertex's alpha.
    pub const ALPHAS: VertexInput = stream::<f32>(6, vk::Format::R32_SFLOAT);

    /// Uploads `mesh`.
    pub fn upload(device: &Arc<Device>, mesh: &Mesh) -> Result<Self> {
        use bytemuck::cast_slice as bytes;
        let most = u64::from(device.adapter.properties.limits.max_draw_indexed_index_value) + 1;
        let vertices = mesh.positions.len() as u64;
        ensure!(vertices <= most, "{vertices} vertices is past this device's limit of {most}");
        // The GPU checks nothing, and would read past the end of a buffer.
        let count = mesh.positions.len();
        let Mesh { uvs, colors, tangents, second_uvs, alphas, .. } = mesh;
        let optional = [uvs.len(), colors.len(), tangents.len(), second_uvs.len(), alphas.len()];
        ensure!(
            mesh.indices.iter().max().is_some_and(|&last| (last as usize) < count)
                && mesh.normals.len() == count
                && optional.iter().all(|&len| len == 0 || len == count),
            "the mesh's indices and attributes do not match its {count} vertices"
        );
        let streams: [(&str, &[u8]); 7] = [
            ("positions", bytes(&mesh.positions)),
            ("normals", bytes(&mesh.normals)),
            ("texture coordinates", bytes(uvs)),
            ("vertex colours", bytes(colors)),
            ("tangents", bytes(tangents)),
            ("second texture coordinates", bytes(second_uvs)),
            ("vertex alphas", bytes(alphas)),
        ];
        let upload = |(name, data): (&str, &[u8])| {
            let usage = vk::BufferUsageFlags::VERTEX_BUFFER;
            (!data.is_empty()).then(|| Buffer::upload(device, name, usage, data)).transpose()
        };
        let streams = streams.into_iter().map(upload).collect::<Result<_>>()?;

        let usage = vk::BufferUsageFlags::INDEX_BUFFER;
        let (indices, index_type) = if mesh.positions.len() <= u16::MAX.into() {
            let short: Vec<u16> = mesh.indices.iter().map(|&index| index as u16).collect();
            (Buffer::upload(device, "indices", usage, &short)?, vk::IndexType::UINT16)
        } else {
            (Buffer::upload(device, "indices", usage, &mesh.indices)?, vk::IndexType::UINT32)
        };
        Ok(Self { streams, indices, index_type, index_count: mesh.indices.len() as u32 })
    }

    /// The vertex buffers that the mesh has, each with its binding.
    pub fn vertex_buffers(&self) -> impl Iterator<Item = (u32, vk::Buffer)> {
        (0..)
            .zip(&self.streams)
            .filter_map(|(binding, stream)| Some((binding, stream.as_ref()?.raw())))
    }

    /// Whether the mesh has the attribute that `input` reads.
    pub fn has(&self, input: VertexInput) -> bool {
        self.vertex_buffers().any(|(binding, _)| binding == input.binding)
    }
}
