//! Step 2: the triangle in a window. A surface, a swapchain, and two frames in flight.
//!
//!     cargo run --example window

mod app;

use std::sync::Arc;

use anyhow::Result;
use ash::vk;
use shadelab::gpu::pipeline::{GraphicsPipelineDesc, PipelineLayout};
use shadelab::gpu::surface::Surface;
use shadelab::gpu::swapchain::Swapchain;
use shadelab::gpu::validation::ValidationLog;
use shadelab::gpu::{Access, Device, Frames, Pipeline, barrier, rendering};
use shadelab::render::spirv;
use winit::window::Window;

struct Renderer {
    frames: Frames,
    swapchain: Swapchain,
    pipeline: Arc<Pipeline>,
    window: Arc<Window>,
}

impl app::Draw for Renderer {
    fn new(window: Arc<Window>, log: &ValidationLog) -> Result<Self> {
        // The surface comes before the device, since not every device can present to it.
        let surface = Surface::open(window.clone(), Some(log))?;
        let device = Device::open(&surface.instance, Some(&surface), None)?;
        let swapchain = Swapchain::new(&device, surface)?;

        let layout = PipelineLayout::new(&device, "triangle", &[], 0)?;
        let desc = GraphicsPipelineDesc {
            vertex: spirv::embedded("examples/triangle.vert")?,
            fragment: spirv::embedded("examples/color.frag")?,
            colors: &[swapchain.format()?],
            ..Default::default()
        };
        // SAFETY: the shaders agree with each other, with the inputs and with the layout.
        let pipeline = unsafe { desc.build(&layout, "triangle") }?;
        Ok(Self { frames: Frames::new(&device)?, swapchain, pipeline, window })
    }

    fn draw(&mut self) -> Result<()> {
        self.window.request_redraw();
        // Waits for the frame before last, and not for the last, which the GPU may still be drawing.
        let cmd = self.frames.begin()?;
        let (width, height) = self.window.inner_size().into();
        let Some(image) = self.swapchain.acquire(vk::Extent2D { width, height }, true)? else {
            return Ok(());
        };

        // The GPU runs this frame after we have returned, so `cmd` shares ownership of what it uses.
        cmd.keep(&self.pipeline);
        let color = rendering::cleared(&image, [0.01, 0.01, 0.02, 1.0]);
        let (device, raw) = (&cmd.device().raw, cmd.raw());
        // SAFETY: the pipeline fits the image, and the barriers take that from acquired to presentable.
        unsafe {
            barrier::images(cmd, &[image.transition(Access::ACQUIRED, Access::COLOR_ATTACHMENT)]);
            // This is the begin, viewport, scissor and front face that step 1 spelled out.
            rendering::begin(cmd, image.extent, &[color], None);
            device.cmd_bind_pipeline(raw, vk::PipelineBindPoint::GRAPHICS, self.pipeline.raw());
            device.cmd_draw(raw, 3, 1, 0, 0);
            device.cmd_end_rendering(raw);
            barrier::images(cmd, &[image.transition(Access::COLOR_ATTACHMENT, Access::PRESENT)]);

            // The GPU waits for the image before it draws, and the screen waits for the drawing.
            self.swapchain.submit_and_present(cmd)
        }
    }
}

fn main() -> Result<()> {
    app::run::<Renderer>()
}
