//! The swapchain: a few images that take turns on the screen. Acquire one, draw, present it.
//! It fits one size of one surface, so it is rebuilt whenever either changes.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use ash::{khr, vk};

use super::format::Channels;
use super::frames::FRAMES_IN_FLIGHT;
use super::image::{self, ImageRef};
use super::queue::at_stage;
use super::surface::Surface;
use super::{Access, CommandBuffer, Device, Owned};

/// What the last acquire or present said of the swapchain, from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    Good,
    Stale,
    SurfaceLost,
}

impl Status {
    /// Takes in the result of a call, whose `bool` means "suboptimal". A suboptimal call did
    /// its job and returns its value; an out-of-date one did not.
    fn observe<T>(&mut self, result: Result<(T, bool), vk::Result>) -> Result<Option<T>> {
        let (value, status) = match result {
            Ok((value, false)) => (Some(value), Self::Good),
            Ok((value, true)) => (Some(value), Self::Stale),
            Err(vk::Result::ERROR_OUT_OF_DATE_KHR) => (None, Self::Stale),
            Err(vk::Result::ERROR_SURFACE_LOST_KHR) => (None, Self::SurfaceLost),
            Err(error) => return Err(error).context("cannot show the frame"),
        };
        *self = status.max(*self);
        Ok(value)
    }
}

struct SwapchainImage {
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
    images: Vec<SwapchainImage>,
    /// One for each frame in flight, since the image is not known until it is acquired. Each
    /// comes with the number of the submission that last waited on it, and the next to use is first.
    acquired: Vec<(Owned<vk::Semaphore>, u64)>,
    /// The image that is acquired and not yet presented.
    held: Option<u32>,
    /// The formats that would do, best first. Once it has had one, pipelines depend on that one.
    formats: Vec<vk::Format>,
    /// The window size and vsync that it was built for.
    built_for: (vk::Extent2D, bool),
    status: Status,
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
        ensure!(
            Arc::ptr_eq(&device.instance, &surface.instance) && can_present(device, &surface),
            "the device was not opened for this window"
        );
        let semaphore = |_| Ok((semaphore(device, "image acquired")?, 0));
        Ok(Self {
            raw: vk::SwapchainKHR::null(),
            functions: khr::swapchain::Device::new(&device.instance.raw, &device.raw),
            images: Vec::new(),
            acquired: (0..FRAMES_IN_FLIGHT).map(semaphore).collect::<Result<_>>()?,
            held: None,
            formats: formats.to_vec(),
            built_for: Default::default(),
            status: Status::Stale,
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

    /// Gets an image to draw, as [`Access::ACQUIRED`], or `None` if this frame must be skipped.
    /// Until that image is presented, it gets the same one again.
    pub fn acquire(&mut self, window: vk::Extent2D, vsync: bool) -> Result<Option<ImageRef>> {
        if let Some(index) = self.held {
            return Ok(Some(self.images[index as usize].image));
        }
        if window.width == 0 || window.height == 0 {
            return Ok(None);
        }
        // Wayland may never report a resize, so we compare sizes ourselves.
        if self.status != Status::Good || self.built_for != (window, vsync) {
            if let Err(error) = self.rebuild(window, vsync) {
                self.status.observe::<()>(Err(error.downcast()?))?;
            }
            if self.status != Status::Good {
                return Ok(None);
            }
        }
        let (acquired, last_waiter) = &self.acquired[0];
        self.device.queue.wait(*last_waiter)?;
        // SAFETY: we hold no image, and the submission that last waited on the semaphore is over.
        let result = unsafe {
            self.functions.acquire_next_image(self.raw, u64::MAX, acquired.raw(), vk::Fence::null())
        };
        self.held = self.status.observe(result)?;
        Ok(self.held.map(|index| self.images[index as usize].image))
    }

    /// Submits `cmd`, and queues the acquired image for the screen. The GPU waits for the image
    /// before it draws and the screen waits for the drawing, so the CPU waits for neither.
    ///
    /// # Safety
    /// `cmd` takes the image from [`Access::ACQUIRED`] to [`Access::PRESENT`]. No other commands use
    /// the image, and these are not submitted again.
    pub unsafe fn submit_and_present(&mut self, cmd: &mut CommandBuffer) -> Result<()> {
        cmd.assert_device(&self.device);
        let index = self.held.context("no image was acquired")?;
        let ((acquired, last_waiter), drawn) =
            (&mut self.acquired[0], self.images[index as usize].drawn.raw());
        let wait = at_stage(acquired.raw(), Access::ACQUIRE_STAGES);
        let signal = at_stage(drawn, vk::PipelineStageFlags2::ALL_COMMANDS);
        // SAFETY: the acquire signals the one, and proves that the other's last present is over.
        *last_waiter = unsafe { cmd.submit_between(&[wait], &[signal]) }?;
        self.acquired.rotate_left(1);
        self.held = None;

        let (waits, swapchains, indices) = ([drawn], [self.raw], [index]);
        let info = vk::PresentInfoKHR::default()
            .wait_semaphores(&waits)
            .swapchains(&swapchains)
            .image_indices(&indices);
        let queue = self.device.present_queue();
        let _lock = queue.lock();
        // SAFETY: we hold the queue's lock, and the submission signals `drawn`.
        let result = unsafe { self.functions.queue_present(queue.raw, &info) };
        self.status.observe(result.map(|suboptimal| ((), suboptimal)))?;
        Ok(())
    }

    fn rebuild(&mut self, window: vk::Extent2D, vsync: bool) -> Result<()> {
        if self.status == Status::SurfaceLost {
            // A swapchain must be destroyed before its surface is.
            self.destroy();
            self.surface.create()?;
            ensure!(
                can_present(&self.device, &self.surface),
                "the device can no longer present to the window"
            );
        }
        self.status = Status::Stale;
        let adapter = &self.device.adapter;
        let mut info = self.surface.plan(adapter.raw, window, &self.formats, vsync)?;
        // An image belongs to one queue family, unless it is told of the others.
        let mut families = vec![adapter.queue_family];
        families.extend(adapter.present_queue.map(|(family, _)| family));
        families.dedup();
        if families.len() > 1 {
            info = info
                .image_sharing_mode(vk::SharingMode::CONCURRENT)
                .queue_family_indices(&families);
        }
        let (format, extent) = (info.image_format, info.image_extent);
        self.formats = vec![format];
        if extent.width == 0 || extent.height == 0 {
            return Ok(());
        }
        // Given the old swapchain, the driver can reuse its memory and keep its last image on the
        // screen. That retires the old one even if the call fails, so it is destroyed either way.
        // SAFETY: `info` holds only what the surface offered, and the old swapchain is not retired.
        let made = unsafe { self.functions.create_swapchain(&info.old_swapchain(self.raw), None) };
        self.destroy();
        self.raw = made?;
        self.device.name(self.raw, "swapchain");
        // SAFETY: the swapchain was just made.
        for raw in unsafe { self.functions.get_swapchain_images(self.raw) }? {
            self.device.name(raw, "swapchain image");
            let view = image::new_view(
                &self.device,
                "swapchain image",
                raw,
                format,
                vk::ImageViewType::TYPE_2D,
            )?;
            self.images.push(SwapchainImage {
                image: ImageRef { raw, view: view.raw(), format, extent },
                _view: view,
                drawn: semaphore(&self.device, "image drawn")?,
            });
        }
        (self.built_for, self.status) = ((window, vsync), Status::Good);
        Ok(())
    }

    fn destroy(&mut self) {
        if self.held.take().is_some() {
            // A semaphore cannot be destroyed with a signal on its way, so something must wait for it.
            let wait = at_stage(self.acquired[0].0.raw(), Access::ACQUIRE_STAGES);
            // SAFETY: the acquire signals it, and we wait for the queue below.
            let _ = unsafe { self.device.queue.submit(&[], &[wait], &[], false) };
        }
        // Presents signal nothing that we could wait on, so we wait for the queues.
        self.device.queue.wait_idle();
        self.device.present_queue().wait_idle();
        self.images.clear();
        // SAFETY: the queues are idle, and destroying a null handle does nothing.
        unsafe { self.functions.destroy_swapchain(std::mem::take(&mut self.raw), None) };
    }
}

impl Drop for Swapchain {
    fn drop(&mut self) {
        self.destroy();
    }
}

fn can_present(device: &Device, surface: &Surface) -> bool {
    let adapter = &device.adapter;
    adapter.present_queue.is_some_and(|(family, _)| surface.is_supported(adapter.raw, family))
}

/// Makes a binary semaphore, the only kind that swapchains take.
fn semaphore(device: &Arc<Device>, name: &str) -> Result<Owned<vk::Semaphore>> {
    // SAFETY: the default is a valid description.
    let raw = unsafe { device.raw.create_semaphore(&vk::SemaphoreCreateInfo::default(), None) }?;
    Ok(Owned::new(device, raw, name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_successful_acquire_gives_an_image() {
        for (result, image, after) in [
            (Ok((2, false)), Some(2), Status::Good),
            (Ok((1, true)), Some(1), Status::Stale),
            (Err(vk::Result::ERROR_OUT_OF_DATE_KHR), None, Status::Stale),
            (Err(vk::Result::ERROR_SURFACE_LOST_KHR), None, Status::SurfaceLost),
        ] {
            let mut status = Status::Good;
            assert_eq!(status.observe(result).unwrap(), image);
            assert_eq!(status, after);
        }
    }

    #[test]
    fn a_good_present_does_not_hide_a_suboptimal_acquire() {
        let mut status = Status::Good;
        status.observe(Ok((0, true))).unwrap();
        status.observe(Ok(((), false))).unwrap();
        assert_eq!(status, Status::Stale);
    }

    #[test]
    fn a_lost_device_is_an_error() {
        let error = Status::Good.observe::<u32>(Err(vk::Result::ERROR_DEVICE_LOST)).unwrap_err();
        assert_eq!(error.downcast_ref(), Some(&vk::Result::ERROR_DEVICE_LOST));
    }
}
