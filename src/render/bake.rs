//! Baking: a pass that draws the mesh unfolded, and lights each texel once. To bake into the
//! vertices, each is drawn as a triangle with no size, on a texel of its own.

use std::ops::Range;
use std::sync::Arc;

use anyhow::Result;
use ash::vk::{self, BufferUsageFlags, ImageUsageFlags as Usage};
use bytemuck::{Pod, Zeroable};
use glam::{UVec2, Vec2, Vec3, uvec2};
use gpu_allocator::MemoryLocation;

use crate::gpu::descriptor::{DescriptorSets, Resource};
use crate::gpu::format::DEPTH_FORMAT;
use crate::gpu::image::{self, ImageDesc};
use crate::gpu::{
    Access, Buffer, CommandBuffer, Device, Image, Pipeline, barrier, commands, float_texture,
    rendering,
};
use crate::scene::mesh::Mesh;

/// Hears the share of some long work that is done, and stops it by failing.
pub type Proceed<'a> = &'a (dyn Fn(f64) -> Result<()> + Sync);

/// `Corner` in `shaders/include/bake_triangles.glsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Corner {
    position: Vec3,
    u: f32,
    normal: Vec3,
    v: f32,
}

/// A part of the mesh that is to be baked.
pub(super) struct BakedPart {
    pub pipeline: Arc<Pipeline>,
    /// Its set 1.
    pub material: vk::DescriptorSet,
    /// Its range of the mesh's indices.
    pub indices: Range<u32>,
}

/// What a bake draws.
pub(super) struct Bake<'a> {
    pub device: &'a Arc<Device>,
    pub mesh: &'a Mesh,
    pub parts: Vec<BakedPart>,
    /// 2 if the backs are lit too, else 1.
    pub sides: usize,
    /// Records what comes before each batch: the shadow map, set 0 and the lights.
    pub prepare: &'a dyn Fn(&CommandBuffer),
}

impl Bake<'_> {
    /// A lightmap of this `size` for each side, left as [`Access::TEXTURE`].
    pub fn lightmaps(&self, uvs: &[Vec2], size: UVec2, proceed: Proceed) -> Result<Vec<Image>> {
        let texel_of = |vertex: u32| uvs[vertex as usize] * size.as_vec2();
        let mut triangles = Vec::new();
        for (number, part) in self.parts.iter().enumerate() {
            let all = self.indices_of(part).as_chunks::<3>().0.iter();
            // One that was too thin to be given a place borrows a neighbour's.
            let placed = all.filter(|it| it.iter().any(|&at| texel_of(at) != texel_of(it[0])));
            triangles.extend(placed.map(|&triangle| (number, triangle)));
        }
        // The farthest texel that filtering reads is √2 away.
        self.draw(&triangles, &texel_of, (size, 1.5), Access::TEXTURE, proceed)
    }

    /// A vertex buffer of light for each side.
    pub fn vertices(&self, proceed: Proceed) -> Result<Vec<Buffer>> {
        let count = self.mesh.positions.len() as u32;
        let width = count.isqrt() + 1;
        let size = uvec2(width, count.div_ceil(width));
        let texel_of = |vertex: u32| uvec2(vertex % width, vertex / width).as_vec2() + 0.5;
        let (mut points, mut is_listed) = (Vec::new(), vec![false; count as usize]);
        for (number, part) in self.parts.iter().enumerate() {
            let indices = self.indices_of(part).iter();
            let new = indices.filter(|&&at| !std::mem::replace(&mut is_listed[at as usize], true));
            points.extend(new.map(|&vertex| (number, [vertex; 3])));
        }
        let images = self.draw(&points, &texel_of, (size, 0.5), Access::COPY_SOURCE, proceed)?;
        images.iter().map(|image| self.to_vertex_buffer(image)).collect()
    }

    fn indices_of(&self, part: &BakedPart) -> &[u32] {
        &self.mesh.indices[part.indices.start as usize..part.indices.end as usize]
    }

    /// Draws the `triangles`, each with its part's number, and leaves the images ready for `then`.
    fn draw(
        &self,
        triangles: &[(usize, [u32; 3])],
        texel_of: &dyn Fn(u32) -> Vec2,
        (size, margin): (UVec2, f32),
        then: Access,
        proceed: Proceed,
    ) -> Result<Vec<Image>> {
        let (device, extent) = (self.device, vk::Extent2D { width: size.x, height: size.y });
        let usage = Usage::COLOR_ATTACHMENT | Usage::SAMPLED | Usage::TRANSFER_SRC;
        let desc = ImageDesc::new(float_texture::FORMAT, extent, usage);
        let images = (0..self.sides).map(|_| Image::new(device, "lightmap", desc));
        let images = images.collect::<Result<Vec<_>>>()?;
        let desc = ImageDesc::new(DEPTH_FORMAT, extent, Usage::DEPTH_STENCIL_ATTACHMENT);
        let depth = Image::new(device, "lightmap's depth", desc)?;
        let (color_use, depth_use) = (Access::COLOR_ATTACHMENT, Access::DEPTH_ATTACHMENT);
        let transitions = |from: Access, to: Access| {
            Vec::from_iter(images.iter().map(|image| image.transition(from, to)))
        };
        let stored_depth = rendering::depth(&depth).store_op(vk::AttachmentStoreOp::STORE);

        // SAFETY: the images are new, and `run` waits for the commands.
        commands::run(device, |cmd| unsafe {
            barrier::images(cmd, &transitions(Access::NOTHING, color_use));
            barrier::images(cmd, &[depth.transition(Access::NOTHING, depth_use)]);
            let colors = Vec::from_iter(images.iter().map(|it| rendering::cleared(it, [0.0; 4])));
            rendering::begin(cmd, extent, &colors, Some(stored_depth));
            device.raw.cmd_end_rendering(cmd.raw());
        })?;

        // In batches, so that the work can be stopped, and fits any device's storage buffer.
        let batch_size = (triangles.len() / 8).clamp(1 << 14, 1 << 20);
        for (done, batch) in triangles.chunks(batch_size).enumerate() {
            proceed((done * batch_size) as f64 / triangles.len() as f64)?;
            let set = self.upload(batch, texel_of, size.as_vec2().extend(margin))?;
            // SAFETY: the sets fit the pipelines' layout, each draw reads only its own triangles, and
            // `run` waits for the commands.
            commands::run(device, |cmd| unsafe {
                let (device, raw, graphics) =
                    (&device.raw, cmd.raw(), vk::PipelineBindPoint::GRAPHICS);
                (self.prepare)(cmd);
                barrier::images(cmd, &transitions(color_use, color_use));
                barrier::images(cmd, &[depth.transition(depth_use, depth_use)]);
                let colors = Vec::from_iter(images.iter().map(|image| rendering::loaded(image)));
                let loaded_depth = stored_depth.load_op(vk::AttachmentLoadOp::LOAD);
                rendering::begin(cmd, extent, &colors, Some(loaded_depth));
                let mut first = 0;
                for run in batch.chunk_by(|one, next| one.0 == next.0) {
                    let BakedPart { pipeline, material, .. } = &self.parts[run[0].0];
                    let (layout, sets) = (pipeline.layout().raw(), [*material, set.raw(0)]);
                    device.cmd_bind_pipeline(raw, graphics, pipeline.raw());
                    device.cmd_bind_descriptor_sets(raw, graphics, layout, 1, &sets, &[]);
                    // Each triangle is drawn as a rectangle of six vertices.
                    device.cmd_draw(raw, 6 * run.len() as u32, 1, first, 0);
                    first += 6 * run.len() as u32;
                }
                device.cmd_end_rendering(raw);
            })?;
        }
        // SAFETY: the passes left them as colour attachments.
        commands::run(device, |cmd| unsafe {
            barrier::images(cmd, &transitions(color_use, then))
        })?;
        Ok(images)
    }

    /// Set 2: the `Triangles` block, which begins with the lightmap's size and the margin.
    fn upload(
        &self,
        triangles: &[(usize, [u32; 3])],
        texel_of: &dyn Fn(u32) -> Vec2,
        size_and_margin: Vec3,
    ) -> Result<DescriptorSets> {
        let corner = |vertex: u32| {
            let (Vec2 { x: u, y: v }, at) = (texel_of(vertex), vertex as usize);
            Corner { position: self.mesh.positions[at], u, normal: self.mesh.normals[at], v }
        };
        let corners = Vec::from_iter(triangles.iter().map(|(_, triangle)| triangle.map(corner)));
        let header = size_and_margin.extend(0.0);
        let (size, usage) =
            (size_of_val(&header) + size_of_val(&*corners), BufferUsageFlags::STORAGE_BUFFER);
        let mut buffer =
            Buffer::new(self.device, "triangles", size, usage, MemoryLocation::CpuToGpu)?;
        buffer.write(0, &[header]);
        buffer.write(size_of_val(&header), &corners);
        let layout = self.parts[0].pipeline.layout().set(2);
        DescriptorSets::new(layout, "triangles", vec![vec![Resource::Storage(Arc::new(buffer))]])
    }

    /// Copies an image that is an [`Access::COPY_SOURCE`]. Row by row, its texels are in the vertices' order.
    fn to_vertex_buffer(&self, image: &Image) -> Result<Buffer> {
        let (device, extent) = (self.device, image.extent);
        let size = extent.width as usize * extent.height as usize * float_texture::TEXEL_BYTES;
        let usage = BufferUsageFlags::VERTEX_BUFFER | BufferUsageFlags::TRANSFER_DST;
        let buffer = Buffer::new(device, "baked vertices", size, usage, MemoryLocation::GpuOnly)?;
        let whole = vk::BufferImageCopy::default().image_subresource(image::level(0));
        let (regions, layout) =
            ([whole.image_extent(extent.into())], vk::ImageLayout::TRANSFER_SRC_OPTIMAL);
        commands::run(device, |cmd| {
            // SAFETY: the buffer holds the whole image, and `run` waits for the copy.
            unsafe {
                device.raw.cmd_copy_image_to_buffer(
                    cmd.raw(),
                    image.raw,
                    layout,
                    buffer.raw(),
                    &regions,
                )
            };
            barrier::memory(cmd, Access::COPY_DESTINATION, Access::EVERYTHING);
        })?;
        Ok(buffer)
    }
}
