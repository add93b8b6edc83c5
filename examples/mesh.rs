//! Step 3: a knot into `mesh.png`. Vertex and index buffers, a camera, and a depth buffer.
//!
//!     cargo run --example mesh

use anyhow::{Result, ensure};
use ash::vk::{self, BufferUsageFlags, ImageUsageFlags};
use glam::camera::rh::{proj, view};
use glam::{Mat4, Vec3};
use shadelab::gpu::image::{self, DEPTH_FORMAT};
use shadelab::gpu::pipeline::{self, Graphics};
use shadelab::gpu::validation::ValidationLog;
use shadelab::gpu::{Access, Buffer, Device, Image, barrier, commands, rendering};
use shadelab::render::spirv;
use shadelab::scene::Shape;

const SIZE: vk::Extent2D = vk::Extent2D { width: 640, height: 480 };
const FORMAT: vk::Format = vk::Format::R8G8B8A8_SRGB;

fn main() -> Result<()> {
    let log = ValidationLog::default();
    let device = Device::headless(Some(&log))?;

    // `upload` copies each list into the GPU's own memory, through a staging buffer.
    let mesh = Shape::Knot.mesh(8000);
    let positions =
        Buffer::upload(&device, "positions", BufferUsageFlags::VERTEX_BUFFER, &mesh.positions)?;
    let normals =
        Buffer::upload(&device, "normals", BufferUsageFlags::VERTEX_BUFFER, &mesh.normals)?;
    let indices =
        Buffer::upload(&device, "indices", BufferUsageFlags::INDEX_BUFFER, &mesh.indices)?;

    let usage = ImageUsageFlags::COLOR_ATTACHMENT | ImageUsageFlags::TRANSFER_SRC;
    let color = Image::new(&device, "color", &image::describe(FORMAT, SIZE, usage))?;
    // The knot passes behind itself. The depth buffer keeps the nearest surface at each pixel.
    let usage = ImageUsageFlags::DEPTH_STENCIL_ATTACHMENT;
    let depth = Image::new(&device, "depth", &image::describe(DEPTH_FORMAT, SIZE, usage))?;

    let layout = pipeline::layout(&device, "mesh", &[], size_of::<Mat4>())?;
    let state = Graphics {
        vertex: spirv::embedded("examples/mesh.vert")?,
        fragment: spirv::embedded("examples/color.frag")?,
        inputs: &[0, 1]
            .map(|location| pipeline::stream::<Vec3>(location, vk::Format::R32G32B32_SFLOAT)),
        cull: vk::CullModeFlags::BACK,
        colors: &[FORMAT],
        depth: Some(DEPTH_FORMAT),
        ..Default::default()
    };
    let pipeline = state.build(&layout, "mesh")?;

    // The `vulkan` projection flips Y and gives depths from 0 to 1, where OpenGL's gives -1 to 1.
    let aspect = SIZE.width as f32 / SIZE.height as f32;
    let clip_from_world = proj::vulkan::perspective(45_f32.to_radians(), aspect, 1.0, 5.0)
        * view::look_at_mat4(Vec3::new(0.0, 0.0, 3.0), Vec3::ZERO, Vec3::Y);

    commands::run(&device, |cmd| {
        let transitions = [
            color.transition(Access::NOTHING, Access::COLOR_ATTACHMENT),
            depth.transition(Access::NOTHING, Access::DEPTH_ATTACHMENT),
        ];
        barrier::images(&device, cmd, &transitions);
        let colors = [rendering::cleared(&color, [0.01, 0.01, 0.02, 1.0])];
        rendering::pass(&device, cmd, SIZE, &colors, Some(rendering::depth(&depth)), || {
            pipeline::bind(&pipeline, cmd);
            // The matrix travels in the command buffer, as a push constant. Step 4 spells this out.
            pipeline::push(&layout, cmd, &clip_from_world);
            // SAFETY: `cmd` is in a pass, and every index is within the vertex buffers.
            unsafe {
                device.raw.cmd_bind_vertex_buffers(
                    cmd,
                    0,
                    &[positions.raw(), normals.raw()],
                    &[0, 0],
                );
                device.raw.cmd_bind_index_buffer(cmd, indices.raw(), 0, vk::IndexType::UINT32);
                device.raw.cmd_draw_indexed(cmd, mesh.indices.len() as u32, 1, 0, 0, 0);
            }
        });
    })?;

    color.download(Access::COLOR_ATTACHMENT)?.save("mesh.png")?;
    println!("wrote mesh.png");
    ensure!(log.count() == 0, "the validation layer found mistakes");
    Ok(())
}
