//! Draws egui's triangles with our own `gpu` layer. Its font atlas grows as new letters appear,
//! and is updated inside the frame, with no wait.

use std::sync::Arc;

use anyhow::{Context, Result};
use ash::vk::{self, BufferUsageFlags, ImageUsageFlags};
use egui::ClippedPrimitive;
use egui::epaint::{ImageData, ImageDelta, Primitive, Vertex};
use glam::{UVec2, Vec2};
use gpu_allocator::MemoryLocation;

use crate::gpu::descriptor::{Resource, SetLayout, Sets};
use crate::gpu::frames::{FRAMES_IN_FLIGHT, Frame};
use crate::gpu::image::{self, ImageRef};
use crate::gpu::pipeline::{self, Graphics, VertexInput};
use crate::gpu::{Access, Buffer, Device, Frames, Image, Owned, barrier, rendering, texture};
use crate::render::spirv;

/// egui's pipeline, font atlas and vertex buffers.
pub struct Overlay {
    atlas: Option<(Image, Sets)>,
    /// Indices and then vertices, for each frame in flight. They only ever grow.
    buffers: [Option<Buffer>; FRAMES_IN_FLIGHT],
    pipeline: Owned<vk::Pipeline>,
    layout: Owned<vk::PipelineLayout>,
    set_layout: SetLayout,
    sampler: Owned<vk::Sampler>,
}

impl Overlay {
    /// Makes an overlay for canvases of this `format`.
    pub fn new(device: &Arc<Device>, format: vk::Format) -> Result<Self> {
        let name = "overlay";
        let types = [vk::DescriptorType::COMBINED_IMAGE_SAMPLER];
        let set_layout = SetLayout::new(device, name, vk::ShaderStageFlags::FRAGMENT, &types)?;
        let layout = pipeline::layout(device, name, &[&set_layout], size_of::<Vec2>())?;
        let input = |location: u32, format: vk::Format, offset: usize| VertexInput {
            location,
            binding: 0,
            format,
            offset: offset as u32,
            stride: size_of::<Vertex>() as u32,
        };
        let state = Graphics {
            vertex: spirv::embedded("lab/overlay.vert")?,
            fragment: spirv::embedded("lab/overlay.frag")?,
            constants: &[image::is_srgb(format).into()],
            inputs: &[
                input(0, vk::Format::R32G32_SFLOAT, std::mem::offset_of!(Vertex, pos)),
                input(1, vk::Format::R32G32_SFLOAT, std::mem::offset_of!(Vertex, uv)),
                input(2, vk::Format::R8G8B8A8_UNORM, std::mem::offset_of!(Vertex, color)),
            ],
            colors: &[format],
            blend: true,
            ..Default::default()
        };
        let clamp = [vk::SamplerAddressMode::CLAMP_TO_EDGE; 2];
        Ok(Self {
            atlas: None,
            buffers: Default::default(),
            pipeline: state.build(&layout, name)?,
            layout,
            set_layout,
            sampler: texture::sampler(device, name, vk::Filter::LINEAR, clamp)?,
        })
    }

    /// Records the uploads. Each update comes only once, so none may be skipped.
    pub fn update_atlas(
        &mut self,
        frames: &mut Frames,
        frame: Frame,
        updates: Vec<ImageDelta>,
    ) -> Result<()> {
        let device = self.pipeline.device();
        for delta in updates {
            let ImageData::Color(pixels) = &delta.image;
            let extent =
                vk::Extent2D { width: pixels.width() as u32, height: pixels.height() as u32 };
            // A patch must keep the rest of the image, so it cannot come from `UNDEFINED`.
            let mut last_use = Access::SAMPLED;
            if delta.pos.is_none() {
                let usage = ImageUsageFlags::SAMPLED | ImageUsageFlags::TRANSFER_DST;
                let info = image::describe(vk::Format::R8G8B8A8_UNORM, extent, usage);
                let image = Image::new(device, "font atlas", &info)?;
                let resources = vec![Resource::Sampled(image.view, self.sampler.raw())];
                let set = Sets::new(&self.set_layout, "font atlas", &[resources])?;
                frames.keep(self.atlas.replace((image, set)));
                last_use = Access::NOTHING;
            }
            let (image, _) =
                self.atlas.as_ref().context("egui patched a font atlas that it never sent")?;
            let usage = BufferUsageFlags::TRANSFER_SRC;
            let staging = Buffer::mapped(device, "staging buffer", usage, pixels.as_raw())?;
            let [x, y] = delta.pos.unwrap_or_default().map(|at| at as i32);
            barrier::image(device, frame.cmd, image, last_use, Access::COPY_DESTINATION);
            let area = vk::Rect2D { offset: vk::Offset2D { x, y }, extent };
            texture::copy_from_buffer(device, frame.cmd, &staging, image, area);
            barrier::image(device, frame.cmd, image, Access::COPY_DESTINATION, Access::SAMPLED);
            frames.keep(staging);
        }
        Ok(())
    }

    /// Records drawing on a canvas that was just copied to, and leaves it a colour attachment.
    pub fn record(
        &mut self,
        Frame { cmd, slot }: Frame,
        canvas: &ImageRef,
        triangles: &[ClippedPrimitive],
        scale: f32,
    ) -> Result<()> {
        let (mut vertices, mut indices, mut draws) =
            (Vec::<Vertex>::new(), Vec::<u32>::new(), Vec::new());
        for ClippedPrimitive { clip_rect, primitive } in triangles {
            if let Primitive::Mesh(mesh) = primitive {
                draws.push((
                    scissor(*clip_rect * scale, canvas.extent),
                    mesh,
                    indices.len() as u32,
                    vertices.len() as i32,
                ));
                vertices.extend(&mesh.vertices);
                indices.extend(&mesh.indices);
            }
        }
        let device = self.pipeline.device();
        let (_, atlas) = self.atlas.as_ref().context("egui sent no font atlas")?;
        let vertex_offset = size_of_val(&indices[..]);
        let size = vertex_offset + size_of_val(&vertices[..]);
        let buffer = match &mut self.buffers[slot] {
            Some(buffer) if buffer.size() > size => buffer,
            small => {
                let usage = BufferUsageFlags::VERTEX_BUFFER | BufferUsageFlags::INDEX_BUFFER;
                let size = (size + 1).next_power_of_two();
                small.insert(Buffer::new(
                    device,
                    "overlay triangles",
                    size,
                    usage,
                    MemoryLocation::CpuToGpu,
                )?)
            }
        };
        buffer.write(0, &indices);
        buffer.write(vertex_offset, &vertices);

        barrier::image(device, cmd, canvas, Access::COPY_DESTINATION, Access::COLOR_ATTACHMENT);
        rendering::pass(device, cmd, canvas.extent, &[rendering::loaded(canvas)], None, || {
            pipeline::bind(&self.pipeline, cmd);
            atlas.bind(cmd, self.layout.raw(), 0, 0);
            let size = UVec2::new(canvas.extent.width, canvas.extent.height);
            pipeline::push(&self.layout, cmd, &(size.as_vec2() / scale));
            // SAFETY: `cmd` is recording, and both offsets lie within the buffer.
            unsafe {
                device.raw.cmd_bind_index_buffer(cmd, buffer.raw(), 0, vk::IndexType::UINT32);
                device.raw.cmd_bind_vertex_buffers(
                    cmd,
                    0,
                    &[buffer.raw()],
                    &[vertex_offset as u64],
                );
            }
            for (scissor, mesh, first_index, first_vertex) in draws {
                // SAFETY: the scissor lies within the canvas, and the mesh within the buffer.
                unsafe {
                    device.raw.cmd_set_scissor(cmd, 0, &[scissor]);
                    device.raw.cmd_draw_indexed(
                        cmd,
                        mesh.indices.len() as u32,
                        1,
                        first_index,
                        first_vertex,
                        0,
                    );
                }
            }
        });
        Ok(())
    }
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
