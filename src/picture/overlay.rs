//! Draws egui's triangles with our own `gpu` layer. Its textures, such as the font atlas, change as
//! it runs, and are updated inside the frame, with no wait.

use std::collections::hash_map::{Entry, HashMap};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use ash::vk::{self, BufferUsageFlags, ImageUsageFlags};
use egui::epaint::{ImageData, ImageDelta, Primitive, Vertex};
use egui::{ClippedPrimitive, TextureFilter, TextureId, TextureOptions, TextureWrapMode};
use glam::{UVec2, Vec2};
use gpu_allocator::MemoryLocation;

use super::Drawing;
use crate::gpu::descriptor::{DescriptorSets, Resource, SetLayout};
use crate::gpu::frames::PerFrame;
use crate::gpu::image::{ImageDesc, ImageRef};
use crate::gpu::pipeline::{GRAPHICS_STAGES, GraphicsPipelineDesc, PipelineLayout, VertexInput};
use crate::gpu::texture::{self, Sampler};
use crate::gpu::{
    Access, Buffer, CommandBuffer, Device, Image, Pipeline, barrier, format, rendering,
};
use crate::render::spirv;

/// One of egui's textures, and the set that binds it.
struct Texture {
    image: Arc<Image>,
    set: DescriptorSets,
}

/// egui's pipeline, textures and vertex buffers.
pub struct Overlay {
    textures: HashMap<TextureId, Arc<Texture>>,
    samplers: HashMap<TextureOptions, Sampler>,
    /// Indices and then vertices. They only ever grow.
    buffers: PerFrame<Buffer>,
    pipeline: Arc<Pipeline>,
}

impl Overlay {
    /// Makes an overlay for canvases of this `format`.
    pub fn new(device: &Arc<Device>, format: vk::Format) -> Result<Self> {
        let (name, channels) = ("overlay", format::Channels::of(format));
        let is_8_bit = [channels.unorm(), channels.srgb()].contains(&format);
        ensure!(is_8_bit, "the overlay cannot be drawn on {format:?}");
        let types = [vk::DescriptorType::COMBINED_IMAGE_SAMPLER];
        let set_layout = SetLayout::new(device, name, vk::ShaderStageFlags::FRAGMENT, &types)?;
        let layout = PipelineLayout::new(device, name, &[&set_layout], size_of::<Vec2>())?;
        let input = |location: u32, format: vk::Format, offset: usize| VertexInput {
            location,
            binding: 0,
            format,
            offset: offset as u32,
            stride: size_of::<Vertex>() as u32,
        };
        let desc = GraphicsPipelineDesc {
            vertex: spirv::embedded("lab/overlay.vert")?,
            fragment: spirv::embedded("lab/overlay.frag")?,
            constants: &[format::is_srgb(format).into()],
            inputs: &[
                input(0, vk::Format::R32G32_SFLOAT, std::mem::offset_of!(Vertex, pos)),
                input(1, vk::Format::R32G32_SFLOAT, std::mem::offset_of!(Vertex, uv)),
                input(2, vk::Format::R8G8B8A8_UNORM, std::mem::offset_of!(Vertex, color)),
            ],
            colors: &[format],
            blend: true,
            ..Default::default()
        };
        // SAFETY: the shaders were written for this layout, and every device can blend the format.
        let pipeline = unsafe { desc.build(&layout, name) }?;
        let (textures, samplers, buffers) = Default::default();
        Ok(Self { textures, samplers, buffers, pipeline })
    }

    /// Records `drawing` on a canvas, which ends as [`Access::COLOR_ATTACHMENT`]. egui sends each
    /// texture update only once, so no drawing may be skipped.
    ///
    /// # Safety
    /// The canvas has this overlay's format, is an [`Access::COPY_DESTINATION`] that can also be
    /// drawn into, and outlives the commands. All that the overlay recorded before was submitted.
    pub unsafe fn record(
        &mut self,
        cmd: &CommandBuffer,
        canvas: &ImageRef,
        drawing: Drawing,
    ) -> Result<()> {
        for (id, delta) in &drawing.updates {
            // SAFETY: the caller's promise.
            unsafe { self.update_texture(cmd, *id, delta) }?;
        }

        let (mut vertices, mut indices, mut draws) =
            (Vec::<Vertex>::new(), Vec::<u32>::new(), Vec::new());
        for ClippedPrimitive { clip_rect, primitive } in &drawing.triangles {
            let Primitive::Mesh(mesh) = primitive else { continue };
            ensure!(mesh.is_valid(), "egui made a mesh with an index past its vertices");
            let texture = self.textures.get(&mesh.texture_id);
            let texture = texture.context("egui drew with a texture that it never sent")?;
            cmd.keep(texture);
            let scissor = scissor(*clip_rect * drawing.scale, canvas.extent);
            let range = indices.len() as u32..(indices.len() + mesh.indices.len()) as u32;
            draws.push((scissor, texture.set.raw(0), range, vertices.len() as i32));
            vertices.extend(&mesh.vertices);
            indices.extend(&mesh.indices);
        }
        // `cmd` keeps those that this frame still draws with.
        self.textures.retain(|id, _| !drawing.freed.contains(id));
        let buffer = self.fill_buffer(cmd, &indices, &vertices)?;
        cmd.keep(&self.pipeline);

        let points =
            UVec2::new(canvas.extent.width, canvas.extent.height).as_vec2() / drawing.scale;
        let (device, raw, layout) = (&cmd.device().raw, cmd.raw(), self.pipeline.layout().raw());
        let graphics = vk::PipelineBindPoint::GRAPHICS;
        // SAFETY: the caller's promise. `cmd` keeps the rest, and each draw lies within the buffer.
        unsafe {
            barrier::images(
                cmd,
                &[canvas.transition(Access::COPY_DESTINATION, Access::COLOR_ATTACHMENT)],
            );
            rendering::begin(cmd, canvas.extent, &[rendering::loaded(canvas)], None);
            device.cmd_bind_pipeline(raw, graphics, self.pipeline.raw());
            device.cmd_push_constants(raw, layout, GRAPHICS_STAGES, 0, bytemuck::bytes_of(&points));
            device.cmd_bind_index_buffer(raw, buffer, 0, vk::IndexType::UINT32);
            device.cmd_bind_vertex_buffers(raw, 0, &[buffer], &[size_of_val(&indices[..]) as u64]);
            for (scissor, set, indices, first_vertex) in draws {
                device.cmd_set_scissor(raw, 0, &[scissor]);
                device.cmd_bind_descriptor_sets(raw, graphics, layout, 0, &[set], &[]);
                device.cmd_draw_indexed(
                    raw,
                    indices.len() as u32,
                    1,
                    indices.start,
                    first_vertex,
                    0,
                );
            }
            device.cmd_end_rendering(raw);
        }
        Ok(())
    }

    /// Writes the indices and then the vertices into a buffer, which `cmd` keeps.
    fn fill_buffer(
        &mut self,
        cmd: &CommandBuffer,
        indices: &[u32],
        vertices: &[Vertex],
    ) -> Result<vk::Buffer> {
        // One byte more, so that even with no vertices their offset lies within the buffer.
        let size = (size_of_val(indices) + size_of_val(vertices) + 1).next_power_of_two();
        let usage = BufferUsageFlags::VERTEX_BUFFER | BufferUsageFlags::INDEX_BUFFER;
        let new = || {
            Buffer::new(cmd.device(), "overlay triangles", size, usage, MemoryLocation::CpuToGpu)
        };
        let buffer = self.buffers.writable(new)?;
        if buffer.size() < size {
            *buffer = new()?;
        }
        buffer.write(0, indices);
        buffer.write(size_of_val(indices), vertices);
        cmd.keep(self.buffers.latest());
        Ok(self.buffers.latest().raw())
    }

    /// Records the upload of a whole texture, or of a patch to one.
    ///
    /// # Safety
    /// The texture's earlier updates are in `cmd`, or were submitted.
    unsafe fn update_texture(
        &mut self,
        cmd: &CommandBuffer,
        id: TextureId,
        delta: &ImageDelta,
    ) -> Result<()> {
        let (device, name) = (cmd.device(), "overlay texture");
        let ImageData::Color(pixels) = &delta.image;
        let ([width, height], [x, y]) = (pixels.resolution(), delta.pos.unwrap_or_default());
        let extent = vk::Extent2D { width: width.try_into()?, height: height.try_into()? };
        let (image, last_use) = if delta.pos.is_some() {
            // A patch must keep the rest of the image, so it cannot come from `UNDEFINED`.
            let old =
                self.textures.get(&id).context("egui patched a texture that it never sent")?;
            (old.image.clone(), Access::SAMPLED)
        } else {
            let usage = ImageUsageFlags::SAMPLED | ImageUsageFlags::TRANSFER_DST;
            let desc = ImageDesc::new(vk::Format::R8G8B8A8_UNORM, extent, usage);
            (Arc::new(Image::new(device, name, desc)?), Access::NOTHING)
        };
        ensure!(
            x.saturating_add(width) <= image.extent.width as usize
                && y.saturating_add(height) <= image.extent.height as usize
                && pixels.as_raw().len() == 4 * width * height,
            "egui sent pixels that do not fit their texture"
        );
        let usage = BufferUsageFlags::TRANSFER_SRC;
        let staging = Arc::new(Buffer::mapped(device, "staging buffer", usage, pixels.as_raw())?);
        let sampler = match self.samplers.entry(delta.options) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(new) => new.insert(sampler(device, delta.options)?).clone(),
        };
        // Any update may change the options, and a set that is in use cannot be written again.
        let resources = vec![Resource::Sampled(image.clone(), sampler)];
        let set = DescriptorSets::new(self.pipeline.layout().set(0), name, vec![resources])?;
        cmd.keep(&staging);
        cmd.keep(&image);
        let area = vk::Rect2D { offset: vk::Offset2D { x: x as i32, y: y as i32 }, extent };
        // SAFETY: the caller's promise. `cmd` keeps both, and the area lies within the image.
        unsafe {
            barrier::images(cmd, &[image.transition(last_use, Access::COPY_DESTINATION)]);
            texture::copy_from_buffer(cmd, &staging, &image, area);
            barrier::images(cmd, &[image.transition(Access::COPY_DESTINATION, Access::SAMPLED)]);
        }
        self.textures.insert(id, Arc::new(Texture { image, set }));
        Ok(())
    }
}

/// The sampler for egui's `options`. egui lets a painter do without mipmaps, and we make none.
fn sampler(device: &Arc<Device>, options: TextureOptions) -> Result<Sampler> {
    let filters = [options.magnification, options.minification].map(|filter| match filter {
        TextureFilter::Nearest => vk::Filter::NEAREST,
        TextureFilter::Linear => vk::Filter::LINEAR,
    });
    let wrap = match options.wrap_mode {
        TextureWrapMode::ClampToEdge => vk::SamplerAddressMode::CLAMP_TO_EDGE,
        TextureWrapMode::Repeat => vk::SamplerAddressMode::REPEAT,
        TextureWrapMode::MirroredRepeat => vk::SamplerAddressMode::MIRRORED_REPEAT,
    };
    texture::sampler(device, "overlay texture", filters, [wrap; 2])
}

fn scissor(pixels: egui::Rect, canvas: vk::Extent2D) -> vk::Rect2D {
    let clamp = |at: egui::Pos2| {
        Vec2::new(at.x, at.y).round().as_uvec2().min(UVec2::new(canvas.width, canvas.height))
    };
    let (corner, size) = (clamp(pixels.min), clamp(pixels.max).saturating_sub(clamp(pixels.min)));
    vk::Rect2D {
        offset: vk::Offset2D { x: corner.x as i32, y: corner.y as i32 },
        extent: vk::Extent2D { width: size.x, height: size.y },
    }
}
