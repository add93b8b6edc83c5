//! The lit sphere of steps 4 and 5. The buffers and images are step 3's. What is new is the light
//! in the push constants, and two pipelines that differ only in which shader does the lighting.

use std::sync::Arc;

use anyhow::Result;
use ash::vk::{self, BufferUsageFlags, ImageUsageFlags};
use bytemuck::{Pod, Zeroable};
use glam::camera::rh::{proj, view};
use glam::{Mat4, Vec3};
use shadelab::gpu::format::DEPTH_FORMAT;
use shadelab::gpu::image::ImageDesc;
use shadelab::gpu::pipeline::{self, GRAPHICS_STAGES, GraphicsPipelineDesc, PipelineLayout};
use shadelab::gpu::{Access, Buffer, CommandBuffer, Device, Image, Pipeline, barrier, rendering};
use shadelab::render::spirv;
use shadelab::scene::Shape;

const SIZE: vk::Extent2D = vk::Extent2D { width: 800, height: 600 };
const FORMAT: vk::Format = vk::Format::R8G8B8A8_SRGB;
const TRIANGLES: u32 = 360;

/// `Constants` in `shaders/examples/light.glsl`. GLSL starts each `vec3` at a multiple of 16
/// bytes, so a float fills the gap after each. Every device has room for 128 bytes; these are 96.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Constants {
    clip_from_world: Mat4,
    eye: Vec3,
    shininess: f32,
    to_light: Vec3,
    ambient: f32,
}

pub struct Sphere {
    /// The picture.
    pub color: Image,
    /// Per vertex and per pixel, with their names.
    pub pipelines: [(&'static str, Arc<Pipeline>); 2],
    depth: Image,
    vertices: [Buffer; 2],
    indices: Buffer,
    index_count: u32,
}

impl Sphere {
    pub fn new(device: &Arc<Device>) -> Result<Self> {
        let layout = PipelineLayout::new(device, "light", &[], size_of::<Constants>())?;
        let build = |name: &'static str, vertex: &str, fragment: &str| -> Result<_> {
            let desc = GraphicsPipelineDesc {
                vertex: spirv::embedded(vertex)?,
                fragment: spirv::embedded(fragment)?,
                inputs: &[0, 1].map(|location| {
                    pipeline::stream::<Vec3>(location, vk::Format::R32G32B32_SFLOAT)
                }),
                cull: vk::CullModeFlags::BACK,
                colors: &[FORMAT],
                depth: Some(DEPTH_FORMAT),
                ..Default::default()
            };
            // SAFETY: the shaders agree with each other, with the inputs and with the layout.
            Ok((name, unsafe { desc.build(&layout, name) }?))
        };
        let pipelines = [
            build("per-vertex", "examples/per_vertex.vert", "examples/color.frag")?,
            build("per-pixel", "examples/per_pixel.vert", "examples/per_pixel.frag")?,
        ];

        let mesh = Shape::Sphere.mesh(TRIANGLES);
        let stream = |name: &str, data: &[Vec3]| {
            Buffer::upload(device, name, BufferUsageFlags::VERTEX_BUFFER, data)
        };
        let target = |name: &str, format, usage| {
            Image::new(device, name, ImageDesc::new(format, SIZE, usage))
        };
        Ok(Self {
            color: target(
                "color",
                FORMAT,
                ImageUsageFlags::COLOR_ATTACHMENT | ImageUsageFlags::TRANSFER_SRC,
            )?,
            pipelines,
            depth: target("depth", DEPTH_FORMAT, ImageUsageFlags::DEPTH_STENCIL_ATTACHMENT)?,
            vertices: [stream("positions", &mesh.positions)?, stream("normals", &mesh.normals)?],
            indices: Buffer::upload(
                device,
                "indices",
                BufferUsageFlags::INDEX_BUFFER,
                &mesh.indices,
            )?,
            index_count: mesh.indices.len() as u32,
        })
    }

    /// Records one whole pass with `pipeline`.
    ///
    /// # Safety
    /// `pipeline` is one of the sphere's, `cmd` is its device's, and the sphere outlives `cmd`.
    pub unsafe fn record(&self, cmd: &CommandBuffer, pipeline: &Pipeline) {
        let (eye, aspect) = (Vec3::new(0.0, 0.0, 3.0), SIZE.width as f32 / SIZE.height as f32);
        let constants = Constants {
            clip_from_world: proj::vulkan::perspective(45_f32.to_radians(), aspect, 1.0, 5.0)
                * view::look_at_mat4(eye, Vec3::ZERO, Vec3::Y),
            eye,
            shininess: 48.0,
            to_light: Vec3::new(-0.6, 0.55, 0.7).normalize(),
            ambient: 0.03,
        };

        // The images are used again and again, so each barrier names the use to wait for.
        let (color, depth) = (&self.color, &self.depth);
        let transitions = [
            color.transition(
                Access::discard(&[Access::COLOR_ATTACHMENT, Access::COPY_SOURCE]),
                Access::COLOR_ATTACHMENT,
            ),
            depth
                .transition(Access::discard(&[Access::DEPTH_ATTACHMENT]), Access::DEPTH_ATTACHMENT),
        ];
        let colors = [rendering::cleared(color, [0.01, 0.01, 0.02, 1.0])];
        let (device, raw, layout) = (&cmd.device().raw, cmd.raw(), pipeline.layout().raw());
        // SAFETY: the caller's promise, and every index is within the vertex buffers.
        unsafe {
            barrier::images(cmd, &transitions);
            rendering::begin(cmd, SIZE, &colors, Some(rendering::depth(depth)));
            device.cmd_bind_pipeline(raw, vk::PipelineBindPoint::GRAPHICS, pipeline.raw());
            // The bytes are copied into the command buffer: no buffer, descriptor or barrier.
            let constants = bytemuck::bytes_of(&constants);
            device.cmd_push_constants(raw, layout, GRAPHICS_STAGES, 0, constants);
            let vertices = self.vertices.each_ref().map(Buffer::raw);
            device.cmd_bind_vertex_buffers(raw, 0, &vertices, &[0, 0]);
            device.cmd_bind_index_buffer(raw, self.indices.raw(), 0, vk::IndexType::UINT32);
            device.cmd_draw_indexed(raw, self.index_count, 1, 0, 0, 0);
            device.cmd_end_rendering(raw);
        }
    }
}
