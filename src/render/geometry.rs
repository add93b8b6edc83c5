//! A mesh in the GPU's memory. Each attribute has a buffer of its own, so a pipeline fetches only
//! the ones that it reads.

use std::ops::Range;
use std::sync::Arc;

use anyhow::{Result, ensure};
use ash::vk;
use glam::{Vec2, Vec3};

use crate::gpu::pipeline::{VertexInput, stream};
use crate::gpu::{Buffer, Device};
use crate::scene::mesh::Mesh;

/// Vertex and index buffers.
pub struct Geometry {
    /// By shader location: position, normal, texture coordinate, colour.
    streams: Vec<Option<Buffer>>,
    indices: Buffer,
    index_type: vk::IndexType,
    device: Arc<Device>,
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

    /// Uploads `mesh`.
    pub fn upload(device: &Arc<Device>, mesh: &Mesh) -> Result<Self> {
        use bytemuck::cast_slice as bytes;
        let most = u64::from(device.adapter.properties.limits.max_draw_indexed_index_value) + 1;
        let vertices = mesh.positions.len() as u64;
        ensure!(vertices <= most, "{vertices} vertices is past this device's limit of {most}");
        let streams: [(&str, &[u8]); 4] = [
            ("positions", bytes(&mesh.positions)),
            ("normals", bytes(&mesh.normals)),
            ("texture coordinates", bytes(&mesh.uvs)),
            ("vertex colours", bytes(&mesh.colors)),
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
        Ok(Self { streams, indices, index_type, device: device.clone() })
    }

    /// Records binding the buffers. A `mirrored` transform turns every triangle's winding round.
    pub fn bind(&self, cmd: vk::CommandBuffer, mirrored: bool) {
        let device = &self.device.raw;
        for (binding, stream) in (0..).zip(&self.streams) {
            if let Some(buffer) = stream {
                // SAFETY: `cmd` is recording.
                unsafe { device.cmd_bind_vertex_buffers(cmd, binding, &[buffer.raw()], &[0]) };
            }
        }
        let front =
            if mirrored { vk::FrontFace::CLOCKWISE } else { vk::FrontFace::COUNTER_CLOCKWISE };
        // SAFETY: `cmd` is recording.
        unsafe {
            device.cmd_bind_index_buffer(cmd, self.indices.raw(), 0, self.index_type);
            device.cmd_set_front_face(cmd, front);
        }
    }

    /// Records drawing a range of the indices.
    pub fn draw(&self, cmd: vk::CommandBuffer, indices: &Range<u32>) {
        // SAFETY: `cmd` is in a pass with a pipeline and these buffers bound.
        unsafe {
            self.device.raw.cmd_draw_indexed(cmd, indices.len() as u32, 1, indices.start, 0, 0)
        };
    }
}
