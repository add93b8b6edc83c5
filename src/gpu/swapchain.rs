//! The swapchain: a few images that take turns on the screen. Acquire one, draw, present it.
//! It fits one size of one surface, so it is rebuilt whenever either changes.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use ash::{khr, vk};

use super::frames::{FRAMES_IN_FLIGHT, Frame};
use super::image::{self, Channels, ImageRef};
use super::surface::Surface;
use super::sync::{self, PresentSync};
use super::{Device, Owned};

/// An image to draw this frame. It must be submitted with `sync`, then presented.
#[derive(Clone, Copy, Debug)]
pub struct Acquired {
    /// The image, as [`super::Access::ACQUIRED`].
    pub image: ImageRef,
    /// The semaphores for its submission.
    pub sync: PresentSync,
    index: u32,
}

/// What the last acquire or present said of the swapchain, from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Health {
    Good,
    Stale,
    SurfaceLost,
}

impl Health {
    /// Takes in the result of a call, whose `bool` means "suboptimal". A suboptimal call did
    /// its job and returns its value; an out-of-date one did not.
    fn observe<T>(&mut self, result: Result<(T, bool), vk::Result>) -> Result<Option<T>> {
        let (value, health) = match result {
            Ok((value, false)) => (Some(value), Self::Good),
            Ok((value, true)) => (Some(value), Self::Stale),
            Err(vk::Result::ERROR_OUT_OF_DATE_KHR) => (None, Self::Stale),
            Err(vk::Result::ERROR_SURFACE_LOST_KHR) => (None, Self::SurfaceLost),
            Err(error) => return Err(error).context("cannot show the frame"),
        };
        *self = health.max(*self);
        Ok(value)
    }
}

struct Slide {
    image: ImageRef,
    _view: Owned<vk::ImageView>,
    /// One for each image, not each frame: only acquiring an image again proves that its last
    /// present has stopped waiting on the semaphore.
    drawn: Owned<vk::Semaphore>,
}

/// A swapchain that rebuilds itself.
pub struct Swapchain {
    raw: vk::SwapchainKHR,
    functions: khr::swapchain::Device,
    slides: Vec<Slide>,
    /// One for each frame in flight, since the image is not known until it is acquired.
    acquired: Vec<Owned<vk::Semaphore>>,
    /// The formats that would do, best first. Once it has had one, pipelines depend on that one.
    formats: Vec<vk::Format>,
    /// The window size and vsync that it was built for.
    built_for: (vk::Extent2D, bool),
    health: Health,
    surface: Surface,
    device: Arc<Device>,
}

impl Swapchain {
    /// Takes over `surface`, for shaders that write linear light: the images encode it as sRGB.
    pub fn new(device: &Arc<Device>, surface: Surface) -> Result<Self> {
        Self::with_formats(device, surface, &[Channels::Bgra.srgb(), Channels::Rgba.srgb()])
    }

    /// Takes over `surface`, with the first of `formats` that it offers. The images are made by the
    /// first [`Self::acquire`].
    pub fn with_formats(
        device: &Arc<Device>,
        surface: Surface,
        formats: &[vk::Format],
    ) -> Result<Self> {
        let semaphore = |_| sync::semaphore(device, "image acquired", vk::SemaphoreType::BINARY);
        Ok(Self {
            raw: vk::SwapchainKHR::null(),
            functions: khr::swapchain::Device::new(&device.instance.raw, &device.raw),
            slides: Vec::new(),
            acquired: (0..FRAMES_IN_FLIGHT).map(semaphore).collect::<Result<_>>()?,
            formats: formats.to_vec(),
            built_for: Default::default(),
            health: Health::Stale,
            surface,
            device: device.clone(),
        })
    }

    /// The format of its images.
    pub fn format(&self) -> Result<vk::Format> {
        Ok(self
            .surface
            .plan(self.device.adapter.raw, self.built_for.0, &self.formats, true)?
            .image_format)
    }

    /// Gets an image for `frame`, or `None` if this frame must be skipped.
    pub fn acquire(
        &mut self,
        frame: Frame,
        window: vk::Extent2D,
        vsync: bool,
    ) -> Result<Option<Acquired>> {
        if window.width == 0 || window.height == 0 {
            return Ok(None);
        }
        // Wayland may never report a resize, so we compare sizes ourselves.
        if self.health != Health::Good || self.built_for != (window, vsync) {
            if let Err(error) = self.rebuild(window, vsync) {
                self.health.observe::<()>(Err(error.downcast()?))?;
            }
            if self.health != Health::Good {
                return Ok(None);
            }
        }
        let acquired = self.acquired[frame.slot].raw();
        // SAFETY: the frame that last waited on this slot's semaphore has finished.
        let result = unsafe {
            self.functions.acquire_next_image(self.raw, u64::MAX, acquired, vk::Fence::null())
        };
        Ok(self.health.observe(result)?.map(|index| {
            let slide = &self.slides[index as usize];
            Acquired {
                image: slide.image,
                sync: PresentSync { acquired, drawn: slide.drawn.raw() },
                index,
            }
        }))
    }

    /// Queues a submitted image for the screen.
    pub fn present(&mut self, acquired: Acquired) -> Result<()> {
        let (waits, swapchains, indices) = ([acquired.sync.drawn], [self.raw], [acquired.index]);
        let info = vk::PresentInfoKHR::default()
            .wait_semaphores(&waits)
            .swapchains(&swapchains)
            .image_indices(&indices);
        // SAFETY: we hold the queue's lock, and a submission signals `drawn`.
        let result = unsafe { self.functions.queue_present(*self.device.queue(), &info) };
        self.health.observe(result.map(|suboptimal| ((), suboptimal)))?;
        Ok(())
    }

    fn rebuild(&mut self, window: vk::Extent2D, vsync: bool) -> Result<()> {
        self.destroy();
        if self.health == Health::SurfaceLost {
            self.surface.create()?;
            let adapter = &self.device.adapter;
            ensure!(
                self.surface.is_supported(adapter.raw, adapter.queue_family),
                "the device can no longer present to the window"
            );
        }
        self.health = Health::Stale;
        let info = self.surface.plan(self.device.adapter.raw, window, &self.formats, vsync)?;
        let (format, extent) = (info.image_format, info.image_extent);
        self.formats = vec![format];
        if extent.width == 0 || extent.height == 0 {
            return Ok(());
        }
        // SAFETY: `info` holds only what the surface offered, and the old swapchain is gone.
        self.raw = unsafe { self.functions.create_swapchain(&info, None) }?;
        self.device.name(self.raw, "swapchain");
        // SAFETY: the swapchain was just made.
        for raw in unsafe { self.functions.get_swapchain_images(self.raw) }? {
            self.device.name(raw, "swapchain image");
            let view = image::new_view(&self.device, "swapchain image", raw, format)?;
            self.slides.push(Slide {
                image: ImageRef { raw, view: view.raw(), format, extent },
                _view: view,
                drawn: sync::semaphore(&self.device, "image drawn", vk::SemaphoreType::BINARY)?,
            });
        }
        (self.built_for, self.health) = ((window, vsync), Health::Good);
        Ok(())
    }

    fn destroy(&mut self) {
        // Presents signal nothing that we could wait on, so we wait for the queue.
        self.device.wait_idle();
        self.slides.clear();
        // SAFETY: the queue is idle, and destroying a null handle does nothing.
        unsafe { self.functions.destroy_swapchain(std::mem::take(&mut self.raw), None) };
    }
}

impl Drop for Swapchain {
    fn drop(&mut self) {
        self.destroy();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_successful_acquire_gives_an_image() {
        for (result, image, after) in [
            (Ok((2, false)), Some(2), Health::Good),
            (Ok((1, true)), Some(1), Health::Stale),
            (Err(vk::Result::ERROR_OUT_OF_DATE_KHR), None, Health::Stale),
            (Err(vk::Result::ERROR_SURFACE_LOST_KHR), None, Health::SurfaceLost),
        ] {
            let mut health = Health::Good;
            assert_eq!(health.observe(result).unwrap(), image);
            assert_eq!(health, after);
        }
    }

    #[test]
    fn a_good_present_does_not_hide_a_suboptimal_acquire() {
        let mut health = Health::Good;
        health.observe(Ok((0, true))).unwrap();
        health.observe(Ok(((), false))).unwrap();
        assert_eq!(health, Health::Stale);
    }

    #[test]
    fn a_lost_device_is_an_error() {
        let error = Health::Good.observe::<u32>(Err(vk::Result::ERROR_DEVICE_LOST)).unwrap_err();
        assert_eq!(error.downcast_ref(), Some(&vk::Result::ERROR_DEVICE_LOST));
    }
}
