//! Images: pixels in an arrangement that only the driver knows, reached through a view.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use ash::vk::{self, ImageUsageFlags as Usage};
use gpu_allocator::MemoryLocation;
use image::RgbImage;

use super::format::{Channels, DEPTH_FORMAT};
use super::memory::Memory;
use super::{Access, Buffer, CommandBuffer, Device, Owned, barrier, commands};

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
    pub(super) usage: Usage,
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

/// What a 2D image is to be.
#[derive(Clone, Copy, Debug)]
pub struct ImageDesc {
    /// Its format: one for colour, or [`DEPTH_FORMAT`].
    pub format: vk::Format,
    /// Its size.
    pub extent: vk::Extent2D,
    /// All that it will be used for.
    pub usage: Usage,
    /// Samples a pixel.
    pub samples: vk::SampleCountFlags,
    /// Whether it has mip levels, each half the size of the last, down to one pixel.
    pub mipmaps: bool,
    /// Whether it is the six square faces of a cube, which a shader reads by direction.
    pub cube: bool,
}

impl ImageDesc {
    /// An image with one level and one sample.
    pub fn new(format: vk::Format, extent: vk::Extent2D, usage: Usage) -> Self {
        let samples = vk::SampleCountFlags::TYPE_1;
        Self { format, extent, usage, samples, mipmaps: false, cube: false }
    }

    /// How many mip levels it has.
    pub fn levels(&self) -> u32 {
        if self.mipmaps { self.extent.width.max(self.extent.height).ilog2() + 1 } else { 1 }
    }

    /// Whether `device` can make such an image, and a view of it, at some size.
    fn is_supported(&self, device: &Device) -> bool {
        let Self { format, extent, usage, samples, mipmaps, cube } = *self;
        let attachment = Usage::COLOR_ATTACHMENT | Usage::DEPTH_STENCIL_ATTACHMENT;
        let other_uses = match usage.contains(Usage::TRANSIENT_ATTACHMENT) {
            true => Usage::TRANSIENT_ATTACHMENT,
            false => Usage::SAMPLED | Usage::TRANSFER_SRC | Usage::TRANSFER_DST,
        };
        let is_color = vk::Format::UNDEFINED < format && format < vk::Format::D16_UNORM;
        let supported_samples = || {
            let (kind, tiling) = (vk::ImageType::TYPE_2D, vk::ImageTiling::OPTIMAL);
            let (instance, adapter) = (&device.instance.raw, device.adapter.raw);
            let flags = vk::ImageCreateFlags::empty();
            // SAFETY: the format and the usage are Vulkan 1.0's, and the usage is not empty.
            unsafe {
                instance.get_physical_device_image_format_properties(
                    adapter, format, kind, tiling, usage, flags,
                )
            }
        };
        (is_color || format == DEPTH_FORMAT)
            && (attachment | other_uses).contains(usage)
            && usage.intersects(attachment | Usage::SAMPLED)
            && samples.as_raw().is_power_of_two()
            && (samples == vk::SampleCountFlags::TYPE_1 || !(mipmaps || cube))
            && (!cube || extent.width == extent.height)
            && supported_samples().is_ok_and(|limits| limits.sample_counts.contains(samples))
    }
}

impl Image {
    /// Makes an image in the GPU's own memory. Its contents are undefined.
    pub fn new(device: &Arc<Device>, name: &str, desc: ImageDesc) -> Result<Self> {
        let ImageDesc { format, extent, usage, samples, cube, .. } = desc;
        let vk::Extent2D { width, height } = extent;
        let limits = &device.adapter.properties.limits;
        let mut limit =
            if cube { limits.max_image_dimension_cube } else { limits.max_image_dimension2_d };
        if usage.contains(Usage::COLOR_ATTACHMENT) {
            limit = limit.min(limits.max_framebuffer_width).min(limits.max_framebuffer_height);
        }
        ensure!(width.min(height) > 0, "the {name} would have no pixels");
        ensure!(
            width.max(height) <= limit,
            "the {name} would be {width}x{height}, past this device's limit of {limit} pixels a side"
        );
        ensure!(desc.is_supported(device), "this device cannot make the {name}: {desc:?}");
        let (flags, layers, view_type) = match cube {
            true => (vk::ImageCreateFlags::CUBE_COMPATIBLE, 6, vk::ImageViewType::CUBE),
            false => (vk::ImageCreateFlags::empty(), 1, vk::ImageViewType::TYPE_2D),
        };
        let info = vk::ImageCreateInfo::default()
            .flags(flags)
            .image_type(vk::ImageType::TYPE_2D)
            .format(format)
            .extent(extent.into())
            .mip_levels(desc.levels())
            .array_layers(layers)
            .samples(samples)
            .usage(usage);
        // SAFETY: the device supports all of this.
        let raw = unsafe { device.raw.create_image(&info, None) }
            .with_context(|| format!("the device cannot hold a {width}x{height} {name}"))?;
        let image = Owned::new(device, raw, name);
        // SAFETY: the image is this device's.
        let requirements = unsafe { device.raw.get_image_memory_requirements(image.raw()) };
        let memory = Memory::new(device, name, requirements, MemoryLocation::GpuOnly, false)?;
        let piece = &memory.allocation;
        // SAFETY: the piece meets the image's requirements, and lives as long as it does.
        unsafe { device.raw.bind_image_memory(image.raw(), piece.memory(), piece.offset()) }?;
        let view = new_view(device, name, image.raw(), format, view_type)?;
        let handles = ImageRef { raw: image.raw(), view: view.raw(), format, extent };
        Ok(Self { handles, usage, _view: view, image, _memory: memory })
    }

    /// The device that made it.
    pub fn device(&self) -> &Arc<Device> {
        self.image.device()
    }

    /// Copies the image to the CPU, waits, and leaves it as [`Access::COPY_SOURCE`].
    ///
    /// # Safety
    /// It is 8-bit RGBA or BGRA with one sample, was made for `TRANSFER_SRC`, and its last
    /// submitted use was as `from`.
    pub unsafe fn download(&self, from: Access) -> Result<RgbImage> {
        // SAFETY: the caller's promise.
        unsafe { self.download_after(|_| (), from) }
    }

    /// The same after what `draw` records, in one submission, so that no other thread's commands
    /// can come between the two.
    ///
    /// # Safety
    /// As for [`Self::download`], where `from` is how `draw` leaves the image.
    pub unsafe fn download_after(
        &self,
        draw: impl FnOnce(&CommandBuffer),
        from: Access,
    ) -> Result<RgbImage> {
        let device = self.device();
        let vk::Extent2D { width, height } = self.extent;
        let size = width as usize * height as usize * 4;
        let usage = vk::BufferUsageFlags::TRANSFER_DST;
        let buffer = Buffer::new(device, "readback buffer", size, usage, MemoryLocation::GpuToCpu)?;
        commands::run(device, |cmd| {
            draw(cmd);
            let region = vk::BufferImageCopy::default()
                .image_subresource(level(0))
                .image_extent(self.extent.into());
            let layout = vk::ImageLayout::TRANSFER_SRC_OPTIMAL;
            // SAFETY: the buffer holds the whole image, and `run` waits for the copy.
            unsafe {
                barrier::images(cmd, &[self.transition(from, Access::COPY_SOURCE)]);
                device.raw.cmd_copy_image_to_buffer(
                    cmd.raw(),
                    self.raw,
                    layout,
                    buffer.raw(),
                    &[region],
                );
            }
            barrier::memory(cmd, Access::COPY_DESTINATION, Access::HOST_READ);
        })?;
        let [red, green, blue] = match Channels::of(self.format) {
            Channels::Rgba => [0, 1, 2],
            Channels::Bgra => [2, 1, 0],
        };
        // SAFETY: the copy has finished.
        let bytes = unsafe { buffer.bytes() };
        let mut picture = RgbImage::new(width, height);
        for (to, from) in picture.pixels_mut().zip(bytes.as_chunks::<4>().0) {
            to.0 = [from[red], from[green], from[blue]];
        }
        Ok(picture)
    }
}

/// One mip level of a colour image, for copies.
pub fn level(mip_level: u32) -> vk::ImageSubresourceLayers {
    vk::ImageSubresourceLayers::default()
        .aspect_mask(vk::ImageAspectFlags::COLOR)
        .mip_level(mip_level)
        .layer_count(1)
}

/// All levels and layers of an image of this format.
pub fn whole(format: vk::Format) -> vk::ImageSubresourceRange {
    let aspect = match format {
        DEPTH_FORMAT => vk::ImageAspectFlags::DEPTH,
        _ => vk::ImageAspectFlags::COLOR,
    };
    vk::ImageSubresourceRange::default()
        .aspect_mask(aspect)
        .level_count(vk::REMAINING_MIP_LEVELS)
        .layer_count(vk::REMAINING_ARRAY_LAYERS)
}

pub(super) fn new_view(
    device: &Arc<Device>,
    name: &str,
    image: vk::Image,
    format: vk::Format,
    view_type: vk::ImageViewType,
) -> Result<Owned<vk::ImageView>> {
    let info = vk::ImageViewCreateInfo::default()
        .image(image)
        .view_type(view_type)
        .format(format)
        .subresource_range(whole(format));
    // SAFETY: the image has this format, and memory behind it.
    Ok(Owned::new(device, unsafe { device.raw.create_image_view(&info, None) }?, name))
}
