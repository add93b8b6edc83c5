//! Step 1: a triangle into `triangle.png`. A device, an image, a pipeline and one pass.
//!
//!     cargo run --example triangle

use anyhow::{Result, ensure};
use ash::vk;
use shadelab::gpu::image::ImageDesc;
use shadelab::gpu::pipeline::{GraphicsPipelineDesc, PipelineLayout};
use shadelab::gpu::validation::ValidationLog;
use shadelab::gpu::{Access, Device, Image, barrier, commands};
use shadelab::render::spirv;

const SIZE: vk::Extent2D = vk::Extent2D { width: 640, height: 480 };
/// Shaders write linear light, and an `_SRGB` image encodes it for the screen.
const FORMAT: vk::Format = vk::Format::R8G8B8A8_SRGB;

fn main() -> Result<()> {
    // While learning, always run the validation layer: the driver will not report your mistakes.
    let log = ValidationLog::default();
    let device = Device::headless(Some(&log))?;

    // An image must be told all its uses: we draw into it, then copy out of it.
    let usage = vk::ImageUsageFlags::COLOR_ATTACHMENT | vk::ImageUsageFlags::TRANSFER_SRC;
    let target = Image::new(&device, "target", ImageDesc::new(FORMAT, SIZE, usage))?;

    // These shaders read nothing, so the layout is empty.
    let layout = PipelineLayout::new(&device, "triangle", &[], 0)?;
    let desc = GraphicsPipelineDesc {
        vertex: spirv::embedded("examples/triangle.vert")?,
        fragment: spirv::embedded("examples/color.frag")?,
        colors: &[FORMAT],
        ..Default::default()
    };
    // SAFETY: the shaders agree with each other, with the inputs and with the layout.
    let pipeline = unsafe { desc.build(&layout, "triangle") }?;

    let background = vk::ClearColorValue { float32: [0.01, 0.01, 0.02, 1.0] };
    let attachments = [vk::RenderingAttachmentInfo::default()
        .image_view(target.view)
        .image_layout(vk::ImageLayout::COLOR_ATTACHMENT_OPTIMAL)
        .load_op(vk::AttachmentLoadOp::CLEAR)
        .store_op(vk::AttachmentStoreOp::STORE)
        .clear_value(vk::ClearValue { color: background })];
    let pass = vk::RenderingInfo::default()
        .render_area(SIZE.into())
        .layer_count(1)
        .color_attachments(&attachments);
    let viewport =
        vk::Viewport::default().width(SIZE.width as f32).height(SIZE.height as f32).max_depth(1.0);

    // These calls only write commands down. The GPU runs them when `run` submits the buffer.
    commands::run(&device, |cmd| {
        let (device, raw) = (&device.raw, cmd.raw());
        // SAFETY: the pipeline fits the pass, and `run` waits until the GPU is done with all of this.
        unsafe {
            // A new image has no layout yet. A barrier gives it the one for drawing.
            barrier::images(cmd, &[target.transition(Access::NOTHING, Access::COLOR_ATTACHMENT)]);
            device.cmd_begin_rendering(raw, &pass);
            device.cmd_bind_pipeline(raw, vk::PipelineBindPoint::GRAPHICS, pipeline.raw());
            device.cmd_set_viewport(raw, 0, &[viewport]);
            device.cmd_set_scissor(raw, 0, &[SIZE.into()]);
            device.cmd_set_front_face(raw, vk::FrontFace::COUNTER_CLOCKWISE);
            device.cmd_draw(raw, 3, 1, 0, 0);
            device.cmd_end_rendering(raw);
        }
    })?;

    // SAFETY: the pass left the image as an attachment, and it was made to be copied.
    unsafe { target.download(Access::COLOR_ATTACHMENT) }?.save("triangle.png")?;
    println!("wrote triangle.png");
    ensure!(log.count() == 0, "the validation layer found mistakes");
    Ok(())
}
