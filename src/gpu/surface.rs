//! The surface: a window, as Vulkan sees it.

use std::ffi::CStr;
use std::sync::Arc;

use anyhow::{Context, Result};
use ash::{khr, vk};
use raw_window_handle::{HasDisplayHandle, HasWindowHandle};

use super::Instance;

/// Any library's window.
pub trait Window: HasDisplayHandle + HasWindowHandle {}
impl<T: HasDisplayHandle + HasWindowHandle> Window for T {}

/// A surface, which keeps its window alive.
pub struct Surface {
    pub(super) raw: vk::SurfaceKHR,
    pub(super) functions: khr::surface::Instance,
    window: Arc<dyn Window>,
    /// The instance that made it.
    pub instance: Arc<Instance>,
}

impl Surface {
    /// Makes an instance with the extensions that `window` needs, and a surface on it.
    pub fn open(
        window: Arc<dyn Window>,
        log: Option<&super::validation::ValidationLog>,
    ) -> Result<Self> {
        let extensions =
            ash_window::enumerate_required_extensions(window.display_handle()?.as_raw())?;
        // SAFETY: ash-window's names are static C strings.
        let extensions = extensions.iter().map(|&name| unsafe { CStr::from_ptr(name) });
        let instance = Instance::new(&extensions.collect::<Vec<_>>(), log)?;
        let functions = khr::surface::Instance::new(&instance.entry, &instance.raw);
        let mut surface = Self { raw: vk::SurfaceKHR::null(), functions, window, instance };
        surface.create()?;
        Ok(surface)
    }

    /// Makes the surface, or makes it again after it was lost. A window has one at a time.
    pub(super) fn create(&mut self) -> Result<()> {
        self.destroy();
        let (display, window) =
            (self.window.display_handle()?.as_raw(), self.window.window_handle()?.as_raw());
        let Instance { entry, raw, .. } = &*self.instance;
        // SAFETY: we hold the window, so its handles outlive the surface.
        self.raw = unsafe { ash_window::create_surface(entry, raw, display, window, None) }
            .context("cannot draw to the window")?;
        Ok(())
    }

    fn destroy(&mut self) {
        // SAFETY: its swapchain is destroyed first, and destroying a null handle does nothing.
        unsafe { self.functions.destroy_surface(std::mem::take(&mut self.raw), None) };
    }

    pub(super) fn is_supported(&self, adapter: vk::PhysicalDevice, queue_family: u32) -> bool {
        // SAFETY: the adapter is from our instance, and has this queue family.
        unsafe {
            self.functions.get_physical_device_surface_support(adapter, queue_family, self.raw)
        }
        .unwrap_or(false)
    }

    /// Asks what the surface allows, and chooses a swapchain for a window of `size`.
    pub(super) fn plan(
        &self,
        adapter: vk::PhysicalDevice,
        size: vk::Extent2D,
        wanted: &[vk::Format],
        vsync: bool,
    ) -> Result<vk::SwapchainCreateInfoKHR<'static>> {
        // SAFETY: the adapter supports this surface.
        let (capabilities, formats, modes) = unsafe {
            (
                self.functions.get_physical_device_surface_capabilities(adapter, self.raw)?,
                self.functions.get_physical_device_surface_formats(adapter, self.raw)?,
                self.functions.get_physical_device_surface_present_modes(adapter, self.raw)?,
            )
        };
        let usage = vk::ImageUsageFlags::COLOR_ATTACHMENT | vk::ImageUsageFlags::TRANSFER_DST;
        anyhow::ensure!(
            capabilities.supported_usage_flags.contains(usage),
            "the window's images cannot be copied to"
        );
        let format = choose_format(&formats, wanted)
            .with_context(|| format!("the window offers none of the formats {wanted:?}"))?;
        Ok(vk::SwapchainCreateInfoKHR::default()
            .surface(self.raw)
            .min_image_count(choose_image_count(&capabilities))
            .image_format(format.format)
            .image_color_space(format.color_space)
            .image_extent(choose_extent(&capabilities, size))
            .image_array_layers(1)
            .image_usage(usage)
            .pre_transform(capabilities.current_transform)
            .composite_alpha(choose_alpha(capabilities.supported_composite_alpha))
            .present_mode(choose_present_mode(&modes, vsync))
            .clipped(true))
    }
}

impl Drop for Surface {
    fn drop(&mut self) {
        self.destroy();
    }
}

/// The first of the `wanted` formats that is offered for an ordinary sRGB screen.
fn choose_format(
    offered: &[vk::SurfaceFormatKHR],
    wanted: &[vk::Format],
) -> Option<vk::SurfaceFormatKHR> {
    let color_space = vk::ColorSpaceKHR::SRGB_NONLINEAR;
    wanted
        .iter()
        .map(|&format| vk::SurfaceFormatKHR { format, color_space })
        .find(|wanted| offered.contains(wanted))
}

/// FIFO waits for the display, and is the only mode that every driver has.
fn choose_present_mode(offered: &[vk::PresentModeKHR], vsync: bool) -> vk::PresentModeKHR {
    [vk::PresentModeKHR::MAILBOX, vk::PresentModeKHR::IMMEDIATE]
        .into_iter()
        .find(|mode| !vsync && offered.contains(mode))
        .unwrap_or(vk::PresentModeKHR::FIFO)
}

/// One more than the minimum, so that there is one to draw on while the driver holds the rest.
fn choose_image_count(capabilities: &vk::SurfaceCapabilitiesKHR) -> u32 {
    match capabilities.max_image_count {
        0 => capabilities.min_image_count + 1, // 0 means no limit
        most => most.min(capabilities.min_image_count + 1),
    }
}

/// The surface dictates its size, except on Wayland, where it says `u32::MAX` and we choose.
fn choose_extent(capabilities: &vk::SurfaceCapabilitiesKHR, window: vk::Extent2D) -> vk::Extent2D {
    if capabilities.current_extent.width != u32::MAX {
        return capabilities.current_extent;
    }
    let (least, most) = (capabilities.min_image_extent, capabilities.max_image_extent);
    vk::Extent2D {
        width: window.width.clamp(least.width, most.width),
        height: window.height.clamp(least.height, most.height),
    }
}

/// We write an alpha of 1, so any mode looks opaque. The lowest bit is `OPAQUE` where offered.
fn choose_alpha(offered: vk::CompositeAlphaFlagsKHR) -> vk::CompositeAlphaFlagsKHR {
    vk::CompositeAlphaFlagsKHR::from_raw(offered.as_raw() & offered.as_raw().wrapping_neg())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn extent(width: u32, height: u32) -> vk::Extent2D {
        vk::Extent2D { width, height }
    }

    #[test]
    fn the_window_sets_the_size_only_where_the_surface_does_not() {
        let wayland = vk::SurfaceCapabilitiesKHR::default()
            .current_extent(extent(u32::MAX, u32::MAX))
            .min_image_extent(extent(1, 1))
            .max_image_extent(extent(4096, 4096));
        assert_eq!(choose_extent(&wayland, extent(9000, 600)), extent(4096, 600));
        let minimized = wayland.current_extent(extent(0, 0));
        assert_eq!(choose_extent(&minimized, extent(800, 600)), extent(0, 0));
    }

    #[test]
    fn no_maximum_image_count_means_no_limit() {
        let capabilities = vk::SurfaceCapabilitiesKHR::default().min_image_count(3);
        assert_eq!(choose_image_count(&capabilities), 4);
        assert_eq!(choose_image_count(&capabilities.max_image_count(3)), 3);
    }

    #[test]
    fn choices_fall_back_to_what_is_offered() {
        use vk::{CompositeAlphaFlagsKHR as Alpha, PresentModeKHR as Mode};
        assert_eq!(choose_present_mode(&[Mode::FIFO], false), Mode::FIFO);
        assert_eq!(choose_present_mode(&[Mode::FIFO, Mode::IMMEDIATE], false), Mode::IMMEDIATE);
        assert_eq!(choose_present_mode(&[Mode::MAILBOX, Mode::FIFO], true), Mode::FIFO);
        assert_eq!(choose_alpha(Alpha::INHERIT), Alpha::INHERIT);
        assert_eq!(choose_alpha(Alpha::INHERIT | Alpha::OPAQUE), Alpha::OPAQUE);
        let offer = |format| vk::SurfaceFormatKHR::default().format(format);
        let offered = [offer(vk::Format::R16G16B16A16_SFLOAT), offer(vk::Format::R8G8B8A8_SRGB)];
        let wanted = [vk::Format::B8G8R8A8_SRGB, vk::Format::R8G8B8A8_SRGB];
        assert_eq!(choose_format(&offered, &wanted), Some(offered[1]));
        assert_eq!(choose_format(&offered[..1], &wanted), None);
    }
}
