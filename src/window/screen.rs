//! The window's side of Vulkan: one frame, from acquiring an image to presenting it.

use std::sync::Arc;

use anyhow::{Context, Result};
use ash::vk;
use winit::window::Window;

use super::Options;
use crate::gpu::format::Channels;
use crate::gpu::image::ImageRef;
use crate::gpu::surface::Surface;
use crate::gpu::swapchain::Swapchain;
use crate::gpu::{Access, Device, Frames, barrier};
use crate::picture::overlay::Overlay;
use crate::picture::{Drawing, Layout, Picture, canvas};

pub struct Screen {
    /// A frame is two submissions: the cells, and then all that needs the window's image.
    cell_commands: Frames,
    window_commands: Frames,
    /// The window's image, from the beginning of a frame until it is drawn.
    canvas: Option<ImageRef>,
    swapchain: Swapchain,
    overlay: Overlay,
    /// The order of the window's images.
    pub channels: Channels,
    pub device: Arc<Device>,
}

impl Screen {
    pub fn new(window: Arc<Window>, options: &Options) -> Result<Self> {
        let surface = Surface::open(window, options.log.as_ref())?;
        let device = Device::open(&surface.instance, Some(&surface), options.device.as_deref())?;
        device.remarks.iter().for_each(|line| (options.tell)(&format!("note: {line}")));
        // UNORM first: the cells arrive already encoded, and text looks best blended that way.
        let orders = [Channels::Bgra, Channels::Rgba];
        let formats = [orders.map(Channels::unorm), orders.map(Channels::srgb)].concat();
        let swapchain = Swapchain::with_formats(&device, surface, &formats)?;
        let format = swapchain.format()?;
        Ok(Self {
            cell_commands: Frames::new(&device)?,
            window_commands: Frames::new(&device)?,
            canvas: None,
            swapchain,
            overlay: Overlay::new(&device, format)?,
            channels: Channels::of(format),
            device,
        })
    }

    /// Does all of a frame's waiting. False if the window has no image to give.
    pub fn begin_frame(&mut self, window: &Window, vsync: bool) -> Result<bool> {
        // Wait until the GPU has finished the frame before last, and reuse its command buffers.
        self.cell_commands.begin()?;
        self.window_commands.begin()?;

        // Ask for an image. We may wait for one to be free, and the GPU for the screen to let go.
        let (width, height) = window.inner_size().into();
        self.canvas = self.swapchain.acquire(vk::Extent2D { width, height }, vsync)?;
        Ok(self.canvas.is_some())
    }

    /// Draws the frame that was begun. After an error the screen must be dropped.
    pub fn draw(
        &mut self,
        window: &Window,
        picture: &mut Picture,
        layout: &Layout,
        drawing: Drawing,
    ) -> Result<()> {
        let canvas = &self.canvas.take().context("no frame was begun")?;

        // Draw the cells, each timed, into targets of their own. They are sent ahead, so that
        // no wait for the screen can fall between their timestamps.
        let cmd = self.cell_commands.current();
        picture.record(cmd);
        cmd.submit()?;

        let cmd = self.window_commands.current();
        // SAFETY: the cells are submitted, the swapchain waits for the GPU before it frees its image,
        // and each step leaves that image as the next one needs it.
        unsafe {
            // Copy the cells onto the window's image.
            cmd.begin_label("copy the cells");
            canvas::compose(cmd, canvas, Access::ACQUIRED, Some((picture, layout)));
            cmd.end_label();

            // Draw the text and the panel on top.
            cmd.begin_label("text and panel");
            self.overlay.record(cmd, canvas, drawing)?;
            cmd.end_label();

            // Submit and present. Semaphores order the two, so we do not wait for the drawing.
            barrier::images(cmd, &[canvas.transition(Access::COLOR_ATTACHMENT, Access::PRESENT)]);
            window.pre_present_notify();
            self.swapchain.submit_and_present(cmd)
        }
    }

    /// Waits for all frames that were drawn.
    pub fn finish(&mut self) -> Result<()> {
        self.window_commands.finish()
    }
}
