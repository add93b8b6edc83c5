//! Step 3: a knot into `mesh.png`. Vertex and index buffers, a camera, and a depth buffer.
//!
//!     cargo run --example mesh

use anyhow::{Result, ensure};
use ash::vk::{self, BufferUsageFlags, ImageUsageFlags};
use glam::camera::rh::{proj, view};
use glam::{Mat4, Vec3};
use shadelab::gpu::format::DEPTH_FORMAT;
use shadelab::gpu::image::ImageDesc;
use shadelab::gpu::pipeline::{self, GRAPHICS_STAGES, GraphicsPipelineDesc, PipelineLayout};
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
    let color = Image::new(&device, "color", ImageDesc::new(FORMAT, SIZE, usage))?;
    // The knot passes behind itself. The depth buffer keeps the nearest surface at each pixel.
    let usage = ImageUsageFlags::DEPTH_STENCIL_ATTACHMENT;
    let depth = Image::new(&device, "depth", ImageDesc::new(DEPTH_FORMAT, SIZE, usage))?;

    let layout = PipelineLayout::new(&device, "mesh", &[], size_of::<Mat4>())?;
    let desc = GraphicsPipelineDesc {
        vertex: spirv::embedded("examples/mesh.vert")?,
        fragment: spirv::embedded("examples/color.frag")?,
        inputs: &[0, 1]
            .map(|location| pipeline::stream::<Vec3>(location, vk::Format::R32G32B32_SFLOAT)),
        cull: vk::CullModeFlags::BACK,
        colors: &[FORMAT],
        depth: Some(DEPTH_FORMAT),
        ..Default::default()
    };
    // SAFETY: the shaders agree with each other, with the inputs and with the layout.
    let pipeline = unsafe { desc.build(&layout, "mesh") }?;

    // The `vulkan` projection flips Y and gives depths from 0 to 1, where OpenGL's gives -1 to 1.
    let aspect = SIZE.width as f32 / SIZE.height as f32;
    let clip_from_world = proj::vulkan::perspective(45_f32.to_radians(), aspect, 1.0, 5.0)
        * view::look_at_mat4(Vec3::new(0.0, 0.0, 3.0), Vec3::ZERO, Vec3::Y);

    commands::run(&device, |cmd| {
        let transitions = [
            color.transition(Access::NOTHING, Access::COLOR_ATTACHMENT),
            depth.transition(Access::NOTHING, Access::DEPTH_ATTACHMENT),
        ];
        let colors = [rendering::cleared(&color, [0.01, 0.01, 0.02, 1.0])];
        let (device, raw) = (&device.raw, cmd.raw());
        // SAFETY: the images are new, every index is within the vertex buffers, and `run` waits.
        unsafe {
            barrier::images(cmd, &transitions);
            rendering::begin(cmd, SIZE, &colors, Some(rendering::depth(&depth)));
            device.cmd_bind_pipeline(raw, vk::PipelineBindPoint::GRAPHICS, pipeline.raw());
            // The matrix travels in the command buffer itself, as a push constant.
            let matrix = bytemuck::bytes_of(&clip_from_world);
            device.cmd_push_constants(raw, layout.raw(), GRAPHICS_STAGES, 0, matrix);
            device.cmd_bind_vertex_buffers(raw, 0, &[positions.raw(), normals.raw()], &[0, 0]);
            device.cmd_bind_index_buffer(raw, indices.raw(), 0, vk::IndexType::UINT32);
            device.cmd_draw_indexed(raw, mesh.indices.len() as u32, 1, 0, 0, 0);
            device.cmd_end_rendering(raw);
        }
    })?;

    // SAFETY: the pass left the image as an attachment, and it was made to be copied.
    unsafe { color.download(Access::COLOR_ATTACHMENT) }?.save("mesh.png")?;
    println!("wrote mesh.png");
    ensure!(log.count() == 0, "the validation layer found mistakes");
    Ok(())
}
