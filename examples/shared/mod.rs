//! What the earlier steps spelled out, packed up so that each later step shows only its new idea.

// No one step uses all of it.
#![allow(dead_code)]

use std::sync::Arc;

use anyhow::Result;
use ash::vk::{self, BufferUsageFlags, Format, ImageUsageFlags};
use bytemuck::{Pod, Zeroable};
use glam::camera::rh::{proj, view};
use glam::{Mat4, Vec2, Vec3};
use shadelab::gpu::descriptor::{DescriptorSets, Resource, SetLayout};
use shadelab::gpu::format::DEPTH_FORMAT;
use shadelab::gpu::image::ImageDesc;
use shadelab::gpu::pipeline::{GRAPHICS_STAGES, GraphicsPipelineDesc, VertexInput, stream};
use shadelab::gpu::{Access, Buffer, CommandBuffer, Device, Image, Pipeline, barrier, rendering};
use shadelab::render::spirv;
use shadelab::scene::Shape;

pub const SIZE: vk::Extent2D = vk::Extent2D { width: 800, height: 600 };
pub const BACKGROUND: [f32; 4] = [0.01, 0.01, 0.02, 1.0];
const FORMAT: Format = Format::R8G8B8A8_SRGB;
const INPUTS: [VertexInput; 3] = [
    stream::<Vec3>(0, Format::R32G32B32_SFLOAT),
    stream::<Vec3>(1, Format::R32G32B32_SFLOAT),
    stream::<Vec2>(2, Format::R32G32_SFLOAT),
];

/// From step 3: a pipeline that draws a [`Mesh`] on a [`Canvas`], with these shaders.
pub fn pipeline(vertex: &str, fragment: &str) -> Result<GraphicsPipelineDesc<'static>> {
    Ok(GraphicsPipelineDesc {
        vertex: spirv::embedded(vertex)?,
        fragment: spirv::embedded(fragment)?,
        inputs: &INPUTS,
        cull: vk::CullModeFlags::BACK,
        colors: &[FORMAT],
        depth: Some(DEPTH_FORMAT),
        ..Default::default()
    })
}

/// From step 3: positions, normals, texture coordinates and indices, in the GPU's memory.
pub struct Mesh {
    vertices: [Buffer; 3],
    indices: Buffer,
    index_count: u32,
}

impl Mesh {
    pub fn new(device: &Arc<Device>, shape: Shape, triangles: u32) -> Result<Self> {
        let (mesh, usage) = (shape.mesh(triangles), BufferUsageFlags::VERTEX_BUFFER);
        let vertices = [
            Buffer::upload(device, "positions", usage, &mesh.positions)?,
            Buffer::upload(device, "normals", usage, &mesh.normals)?,
            Buffer::upload(device, "uvs", usage, &mesh.uvs)?,
        ];
        let indices =
            Buffer::upload(device, "indices", BufferUsageFlags::INDEX_BUFFER, &mesh.indices)?;
        Ok(Self { vertices, indices, index_count: mesh.indices.len() as u32 })
    }

    /// # Safety
    /// `cmd` is in a pass, with a pipeline and all that it reads bound. The mesh outlives `cmd`.
    pub unsafe fn draw(&self, cmd: &CommandBuffer) {
        let (device, raw) = (&cmd.device().raw, cmd.raw());
        let vertices = self.vertices.each_ref().map(Buffer::raw);
        // SAFETY: the caller's promise, and every index is within the vertex buffers.
        unsafe {
            device.cmd_bind_vertex_buffers(raw, 0, &vertices, &[0; 3]);
            device.cmd_bind_index_buffer(raw, self.indices.raw(), 0, vk::IndexType::UINT32);
            device.cmd_draw_indexed(raw, self.index_count, 1, 0, 0, 0);
        }
    }
}

/// From step 3: a colour image and a depth buffer.
pub struct Canvas {
    color: Image,
    depth: Image,
}

impl Canvas {
    pub fn new(device: &Arc<Device>) -> Result<Self> {
        let usage = ImageUsageFlags::COLOR_ATTACHMENT | ImageUsageFlags::TRANSFER_SRC;
        let color = Image::new(device, "color", ImageDesc::new(FORMAT, SIZE, usage))?;
        Ok(Self { color, depth: depth_buffer(device, SIZE)? })
    }

    /// Clears both, and begins a pass.
    ///
    /// # Safety
    /// `cmd` is outside a pass, and the canvas outlives it.
    pub unsafe fn begin(&self, cmd: &CommandBuffer) {
        // The images may be used again and again, so each barrier names the uses to wait for.
        let (color, depth) = (&self.color, &self.depth);
        let used = Access::discard(&[Access::COLOR_ATTACHMENT, Access::COPY_SOURCE]);
        let transitions = [
            color.transition(used, Access::COLOR_ATTACHMENT),
            depth
                .transition(Access::discard(&[Access::DEPTH_ATTACHMENT]), Access::DEPTH_ATTACHMENT),
        ];
        let colors = [rendering::cleared(color, BACKGROUND)];
        // SAFETY: the caller's promise.
        unsafe {
            barrier::images(cmd, &transitions);
            rendering::begin(cmd, SIZE, &colors, Some(rendering::depth(depth)));
        }
    }

    /// # Safety
    /// A pass on it has been submitted since it was last saved.
    pub unsafe fn save(&self, path: &str) -> Result<()> {
        // SAFETY: the pass left the image as an attachment, and it was made to be copied.
        unsafe { self.color.download(Access::COLOR_ATTACHMENT) }?.save(path)?;
        println!("wrote {path}");
        Ok(())
    }
}

pub fn depth_buffer(device: &Arc<Device>, extent: vk::Extent2D) -> Result<Image> {
    let usage = ImageUsageFlags::DEPTH_STENCIL_ATTACHMENT;
    Image::new(device, "depth", ImageDesc::new(DEPTH_FORMAT, extent, usage))
}

/// For step 4: `Constants` in `shaders/examples/light.glsl`. GLSL starts each `vec3` at a multiple
/// of 16 bytes, so a float fills the gap after each. Every device has room for 128; these are 96.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Constants {
    pub clip_from_world: Mat4,
    pub eye: Vec3,
    pub shininess: f32,
    pub to_light: Vec3,
    pub ambient: f32,
}

impl Constants {
    /// A camera at `eye` that looks at the origin, and a light over its left shoulder.
    pub fn new(eye: Vec3, extent: vk::Extent2D) -> Self {
        let aspect = extent.width as f32 / extent.height as f32;
        Self {
            clip_from_world: proj::vulkan::perspective(45_f32.to_radians(), aspect, 0.5, 100.0)
                * view::look_at_mat4(eye, Vec3::ZERO, Vec3::Y),
            eye,
            shininess: 48.0,
            to_light: Vec3::new(-0.6, 0.55, 0.7).normalize(),
            ambient: 0.03,
        }
    }

    /// Binds `pipeline`, and copies these bytes into the command buffer for it.
    ///
    /// # Safety
    /// The pipeline's layout has room for them, and the pipeline outlives `cmd`.
    pub unsafe fn bind_with(&self, cmd: &CommandBuffer, pipeline: &Pipeline) {
        let (device, raw, layout) = (&cmd.device().raw, cmd.raw(), pipeline.layout().raw());
        // SAFETY: the caller's promise.
        unsafe {
            device.cmd_bind_pipeline(raw, vk::PipelineBindPoint::GRAPHICS, pipeline.raw());
            device.cmd_push_constants(raw, layout, GRAPHICS_STAGES, 0, bytemuck::bytes_of(self));
        }
    }
}

/// For step 5: `Object` in `shaders/examples/object.vert`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Object {
    pub world_from_model: Mat4,
    pub albedo: Vec3,
    /// How many times a texture repeats across it.
    pub repeats: f32,
}

/// From step 5: a descriptor set for each object, and their layout.
pub fn object_sets(
    device: &Arc<Device>,
    objects: &[Object],
) -> Result<(Arc<SetLayout>, DescriptorSets)> {
    let layout =
        SetLayout::new(device, "object", GRAPHICS_STAGES, &[vk::DescriptorType::UNIFORM_BUFFER])?;
    let blocks = Resource::uniforms(device, "objects", objects)?;
    let sets =
        DescriptorSets::new(&layout, "object", blocks.into_iter().map(|it| vec![it]).collect())?;
    Ok((layout, sets))
}

/// From step 5: binds `set` as the shaders' `set = number`.
///
/// # Safety
/// The set fits that place in the pipeline's layout, and outlives `cmd`.
pub unsafe fn bind_set(
    cmd: &CommandBuffer,
    pipeline: &Pipeline,
    number: u32,
    set: vk::DescriptorSet,
) {
    let (point, layout) = (vk::PipelineBindPoint::GRAPHICS, pipeline.layout().raw());
    // SAFETY: the caller's promise.
    unsafe {
        cmd.device().raw.cmd_bind_descriptor_sets(cmd.raw(), point, layout, number, &[set], &[])
    };
}

/// A tile for steps 6 and 9: a cream diamond on terracotta, with a dark line between the two.
pub fn tile() -> image::DynamicImage {
    let pixel = |x: u32, y: u32| {
        let from_centre = (Vec2::new(x as f32, y as f32) + 0.5) / 128.0 - 1.0;
        image::Rgb(match from_centre.abs().element_sum() {
            0.0..0.3 => [24, 110, 130],
            0.3..0.9 => [244, 234, 212],
            0.9..1.02 => [30, 36, 60],
            _ => [206, 96, 58],
        })
    };
    image::RgbImage::from_fn(256, 256, pixel).into()
}
