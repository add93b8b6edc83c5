//! Images: pixels in an arrangement that only the driver knows, reached through a view.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use ash::vk;
use gpu_allocator::MemoryLocation;
use image::RgbImage;

use super::memory::Memory;
use super::{Access, Buffer, Device, Owned, barrier, commands};

/// The depth format that we use. Vulkan does not promise it, so choosing a device checks.
pub const DEPTH_FORMAT: vk::Format = vk::Format::D32_SFLOAT;

/// The handles and shape of an image, which may be ours or the swapchain's.
#[derive(Clone, Copy, Debug)]
pub struct ImageRef {
    /// The image.
    pub raw: vk::Image,
    /// A view of all of it.
    pub view: vk::ImageView,
    /// Its format.
    pub format: vk::Format,
    /// Its size.
    pub extent: vk::Extent2D,
}

impl ImageRef {
    /// Describes a barrier that moves the whole image from one use to the next.
    pub fn transition(&self, from: Access, to: Access) -> vk::ImageMemoryBarrier2<'static> {
        from.to(to, self.raw, whole(self.format))
    }
}

/// An image with its memory and view.
pub struct Image {
    handles: ImageRef,
    // Fields drop in this order: the view, its image, their memory.
    _view: Owned<vk::ImageView>,
    image: Owned<vk::Image>,
    _memory: Memory,
}

impl std::ops::Deref for Image {
    type Target = ImageRef;

    fn deref(&self) -> &ImageRef {
        &self.handles
    }
}

/// Describes a 2D image with one level and one sample, for the caller to adjust.
pub fn describe(
    format: vk::Format,
    extent: vk::Extent2D,
    usage: vk::ImageUsageFlags,
) -> vk::ImageCreateInfo<'static> {
    vk::ImageCreateInfo::default()
        .image_type(vk::ImageType::TYPE_2D)
        .format(format)
        .extent(extent.into())
        .mip_levels(1)
        .array_layers(1)
        .samples(vk::SampleCountFlags::TYPE_1)
        .usage(usage)
}

impl Image {
    /// Makes an image in the GPU's own memory. Its contents are undefined.
    pub fn new(device: &Arc<Device>, name: &str, info: &vk::ImageCreateInfo) -> Result<Self> {
        let vk::Extent3D { width, height, .. } = info.extent;
        let limits = &device.adapter.properties.limits;
        let mut limit = limits.max_image_dimension2_d;
        if info.usage.contains(vk::ImageUsageFlags::COLOR_ATTACHMENT) {
            limit = limit.min(limits.max_framebuffer_width).min(limits.max_framebuffer_height);
        }
        ensure!(
            width.max(height) <= limit,
            "the {name} would be {width}x{height}, past this device's limit of {limit} pixels a side"
        );
        // SAFETY: the size is within the limit.
        let raw = unsafe { device.raw.create_image(info, None) }
            .with_context(|| format!("the device cannot hold a {width}x{height} {name}"))?;
        let image = Owned::new(device, raw, name);
        // SAFETY: the image is this device's.
        let requirements = unsafe { device.raw.get_image_memory_requirements(image.raw()) };
        let memory = Memory::new(device, name, requirements, MemoryLocation::GpuOnly, false)?;
        let piece = &memory.allocation;
        // SAFETY: the piece meets the image's requirements, and lives as long as it does.
        unsafe { device.raw.bind_image_memory(image.raw(), piece.memory(), piece.offset()) }?;
        let view = new_view(device, name, image.raw(), info.format)?;
        let extent = vk::Extent2D { width, height };
        let handles = ImageRef { raw: image.raw(), view: view.raw(), format: info.format, extent };
        Ok(Self { handles, _view: view, image, _memory: memory })
    }

    /// Copies an 8-bit RGBA or BGRA image that was last used as `from` to the CPU, and waits.
    pub fn download(&self, from: Access) -> Result<RgbImage> {
        let device = self.image.device();
        let vk::Extent2D { width, height } = self.extent;
        let size = width as usize * height as usize * 4;
        let usage = vk::BufferUsageFlags::TRANSFER_DST;
        let buffer = Buffer::new(device, "readback buffer", size, usage, MemoryLocation::GpuToCpu)?;
        commands::run(device, |cmd| {
            barrier::image(device, cmd, self, from, Access::COPY_SOURCE);
            let region = vk::BufferImageCopy::default()
                .image_subresource(level(0))
                .image_extent(self.extent.into());
            let layout = vk::ImageLayout::TRANSFER_SRC_OPTIMAL;
            // SAFETY: the buffer holds the whole image, and `run` waits for the copy.
            unsafe {
                device.raw.cmd_copy_image_to_buffer(cmd, self.raw, layout, buffer.raw(), &[region])
            };
            barrier::memory(device, cmd, Access::COPY_DESTINATION, Access::HOST_READ);
        })?;
        let [red, green, blue] = match Channels::of(self.format) {
            Channels::Rgba => [0, 1, 2],
            Channels::Bgra => [2, 1, 0],
        };
        let mut picture = RgbImage::new(width, height);
        for (to, from) in picture.pixels_mut().zip(buffer.bytes().as_chunks::<4>().0) {
            to.0 = [from[red], from[green], from[blue]];
        }
        Ok(picture)
    }
}

/// The order of the channels in an 8-bit colour format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Channels {
    /// Red first, as in image files.
    Rgba,
    /// Blue first, as in most windows.
    Bgra,
}

impl Channels {
    /// The order of `format`.
    pub fn of(format: vk::Format) -> Self {
        match format {
            vk::Format::B8G8R8A8_UNORM | vk::Format::B8G8R8A8_SRGB => Self::Bgra,
            _ => Self::Rgba,
        }
    }

    /// The format that stores what shaders write.
    pub fn unorm(self) -> vk::Format {
        match self {
            Self::Rgba => vk::Format::R8G8B8A8_UNORM,
            Self::Bgra => vk::Format::B8G8R8A8_UNORM,
        }
    }

    /// The format that encodes what shaders write, and decodes what they read.
    pub fn srgb(self) -> vk::Format {
        match self {
            Self::Rgba => vk::Format::R8G8B8A8_SRGB,
            Self::Bgra => vk::Format::B8G8R8A8_SRGB,
        }
    }
}

/// Whether an 8-bit colour format encodes and decodes.
pub fn is_srgb(format: vk::Format) -> bool {
    format == Channels::of(format).srgb()
}

/// One mip level of a colour image, for copies.
pub fn level(mip_level: u32) -> vk::ImageSubresourceLayers {
    vk::ImageSubresourceLayers::default()
        .aspect_mask(vk::ImageAspectFlags::COLOR)
        .mip_level(mip_level)
        .layer_count(1)
}

/// All levels of an image of this format.
pub fn whole(format: vk::Format) -> vk::ImageSubresourceRange {
    let aspect = match format {
        DEPTH_FORMAT => vk::ImageAspectFlags::DEPTH,
        _ => vk::ImageAspectFlags::COLOR,
    };
    vk::ImageSubresourceRange::default()
        .aspect_mask(aspect)
        .level_count(vk::REMAINING_MIP_LEVELS)
        .layer_count(1)
}

pub(super) fn new_view(
    device: &Arc<Device>,
    name: &str,
    image: vk::Image,
    format: vk::Format,
) -> Result<Owned<vk::ImageView>> {
    let info = vk::ImageViewCreateInfo::default()
        .image(image)
        .view_type(vk::ImageViewType::TYPE_2D)
        .format(format)
        .subresource_range(whole(format));
    // SAFETY: the image has this format, and memory behind it.
    Ok(Owned::new(device, unsafe { device.raw.create_image_view(&info, None) }?, name))
}
