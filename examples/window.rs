//! Step 2: the triangle in a window. A surface, a swapchain, and two frames in flight.
//!
//!     cargo run --example window

use std::sync::Arc;

use anyhow::{Result, ensure};
use ash::vk;
use shadelab::gpu::pipeline::{self, Graphics};
use shadelab::gpu::surface::Surface;
use shadelab::gpu::swapchain::Swapchain;
use shadelab::gpu::validation::ValidationLog;
use shadelab::gpu::{Access, Device, Frames, Owned, barrier, rendering};
use shadelab::render::spirv;
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::{Window, WindowId};

struct Painter {
    // Fields drop in order, and dropping `Frames` waits for the GPU, so it comes first.
    frames: Frames,
    swapchain: Swapchain,
    pipeline: Owned<vk::Pipeline>,
    _layout: Owned<vk::PipelineLayout>,
    window: Arc<Window>,
}

impl Painter {
    fn new(event_loop: &ActiveEventLoop, log: &ValidationLog) -> Result<Self> {
        let attributes = Window::default_attributes().with_title("shadelab: a window");
        let window = Arc::new(event_loop.create_window(attributes)?);
        // The surface comes before the device, since not every device can present to it.
        let surface = Surface::open(window.clone(), Some(log))?;
        let device = Device::open(&surface.instance, Some(&surface), None)?;
        let swapchain = Swapchain::new(&device, surface)?;

        let layout = pipeline::layout(&device, "triangle", &[], 0)?;
        let state = Graphics {
            vertex: spirv::embedded("examples/triangle.vert")?,
            fragment: spirv::embedded("examples/color.frag")?,
            colors: &[swapchain.format()?],
            ..Default::default()
        };
        let pipeline = state.build(&layout, "triangle")?;
        Ok(Self { frames: Frames::new(&device)?, swapchain, pipeline, _layout: layout, window })
    }

    fn draw(&mut self) -> Result<()> {
        self.window.request_redraw();
        // Waits for the frame before last, and not for the last, which the GPU may still be drawing.
        let frame = self.frames.begin()?;
        let (width, height) = self.window.inner_size().into();
        let Some(acquired) = self.swapchain.acquire(frame, vk::Extent2D { width, height }, true)?
        else {
            return Ok(());
        };

        let (device, cmd, image) = (self.pipeline.device(), frame.cmd, &acquired.image);
        barrier::image(device, cmd, image, Access::ACQUIRED, Access::COLOR_ATTACHMENT);
        // `rendering::pass` is the begin, viewport, scissor and end that step 1 spelled out.
        let color = rendering::cleared(image, [0.01, 0.01, 0.02, 1.0]);
        rendering::pass(device, cmd, image.extent, &[color], None, || {
            pipeline::bind(&self.pipeline, cmd);
            // SAFETY: `cmd` is in a pass, with a pipeline bound.
            unsafe { device.raw.cmd_draw(cmd, 3, 1, 0, 0) };
        });
        barrier::image(device, cmd, image, Access::COLOR_ATTACHMENT, Access::PRESENT);

        // The GPU waits for the image before it draws, and the screen waits for the drawing.
        self.frames.submit(frame, Some(acquired.sync))?;
        self.swapchain.present(acquired)
    }
}

#[derive(Default)]
struct App {
    log: ValidationLog,
    painter: Option<Painter>,
    error: Option<anyhow::Error>,
}

impl ApplicationHandler for App {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        match Painter::new(event_loop, &self.log) {
            Ok(painter) => self.painter = Some(painter),
            Err(error) => {
                self.error = Some(error);
                event_loop.exit();
            }
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        if let (WindowEvent::RedrawRequested, Some(painter)) = (&event, &mut self.painter) {
            self.error = painter.draw().err();
        }
        if event == WindowEvent::CloseRequested || self.error.is_some() {
            self.painter = None;
            event_loop.exit();
        }
    }
}

fn main() -> Result<()> {
    let mut app = App::default();
    EventLoop::new()?.run_app(&mut app)?;
    ensure!(app.log.count() == 0, "the validation layer found mistakes");
    app.error.map_or(Ok(()), Err)
}
