//! The window's side of Vulkan: one frame, from acquiring an image to presenting it.

use std::sync::Arc;

use anyhow::Result;
use ash::vk;
use winit::window::Window;

use super::Options;
use crate::gpu::image::Channels;
use crate::gpu::surface::Surface;
use crate::gpu::swapchain::Swapchain;
use crate::gpu::{Access, Device, Frames, barrier};
use crate::picture::overlay::Overlay;
use crate::picture::{Drawing, Layout, Picture, canvas};
use crate::scene::Scene;

/// What one frame shows.
pub struct Showing<'a> {
    pub picture: &'a mut Picture,
    pub scene: Scene,
    pub layout: Layout,
    pub drawing: Drawing,
}

pub struct Screen {
    pub frames: Frames,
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
        let (frames, overlay) = (Frames::new(&device)?, Overlay::new(&device, format)?);
        Ok(Self { frames, swapchain, overlay, channels: Channels::of(format), device })
    }

    /// Draws one frame, with what `update` returns. False if the window had no image to give.
    pub fn frame<'a>(
        &mut self,
        window: &Window,
        vsync: bool,
        update: impl FnOnce(&mut Frames) -> Showing<'a>,
    ) -> Result<bool> {
        // 1. Wait until the GPU has finished the frame before last, whose slot we reuse.
        let frame = self.frames.begin()?;

        // 2. Ask for an image. We may wait for one to be free, and the GPU for the screen to let go.
        let size = window.inner_size();
        let size = vk::Extent2D { width: size.width, height: size.height };
        let Some(acquired) = self.swapchain.acquire(frame, size, vsync)? else {
            return Ok(false);
        };
        let canvas = &acquired.image;

        // 3. Read the input as late as we can, so that the frame is fresh.
        let Showing { picture, scene, layout, drawing } = update(&mut self.frames);

        // 4. Draw the cells, each timed, into targets of their own. They are sent ahead, so that
        //    no wait for the screen can fall between their timestamps.
        picture.record(frame, &scene);
        let frame = self.frames.submit_first_half(frame)?;

        // 5. Copy them onto the window's image, and draw the text and the panel on top.
        let (device, cmd) = (&self.device, frame.cmd);
        device.label(cmd, "copy the cells", || {
            canvas::clear(device, cmd, canvas, Access::ACQUIRED);
            picture.copy_to(cmd, canvas, &layout);
        });
        device.label(cmd, "text and panel", || {
            self.overlay.update_atlas(&mut self.frames, frame, drawing.atlas)?;
            self.overlay.record(frame, canvas, &drawing.triangles, drawing.scale)
        })?;
        barrier::image(device, cmd, canvas, Access::COLOR_ATTACHMENT, Access::PRESENT);

        // 6. Submit and present. Semaphores order the two, so we do not wait for the drawing.
        self.frames.submit(frame, Some(acquired.sync))?;
        window.pre_present_notify();
        self.swapchain.present(acquired)?;
        Ok(true)
    }
}
