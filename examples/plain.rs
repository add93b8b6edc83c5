//! A whole renderer with nothing hidden: plain ash and gpu-allocator, and no code of shadelab's.
//! It draws a textured, lit ring. Read it from top to bottom, or in `docs/guide`, which explains
//! each line.
//!
//!     cargo run --example plain                  writes plain.png, and times the drawing
//!     cargo run --example plain -- --window      turns the ring in a window

// Nearly every Vulkan call is unsafe, so we mark whole functions and not each call.
#![allow(unsafe_op_in_unsafe_fn)]

use std::f32::consts::TAU;
use std::ffi::{CStr, c_char, c_void};
use std::io::Cursor;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use ash::vk::{self, AccessFlags2 as Access, ImageLayout as Layout, PipelineStageFlags2 as Stage};
use ash::{ext, khr};
use bytemuck::{Pod, Zeroable};
use glam::camera::rh::{proj, view};
use glam::{Mat4, Vec2, Vec3};
use gpu_allocator::MemoryLocation;
use gpu_allocator::vulkan::{
    Allocation, AllocationCreateDesc, AllocationScheme, Allocator, AllocatorCreateDesc,
};
use raw_window_handle::{HasDisplayHandle, HasWindowHandle};
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::{Window, WindowId};

// ---- The instance ----
// The loader finds the drivers, and the instance is our connection to it. Drivers check almost
// nothing, so we ask for the validation layer, which checks every call and reports to us.

static MISTAKES: AtomicUsize = AtomicUsize::new(0);

unsafe extern "system" fn on_message(
    _severity: vk::DebugUtilsMessageSeverityFlagsEXT,
    _kind: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT<'_>,
    _user_data: *mut c_void,
) -> vk::Bool32 {
    MISTAKES.fetch_add(1, Ordering::Relaxed);
    eprintln!("validation: {}", (*data).message_as_c_str().unwrap_or_default().to_string_lossy());
    vk::FALSE
}

fn messenger_info() -> vk::DebugUtilsMessengerCreateInfoEXT<'static> {
    use vk::DebugUtilsMessageSeverityFlagsEXT as Severity;
    vk::DebugUtilsMessengerCreateInfoEXT::default()
        .message_severity(Severity::WARNING | Severity::ERROR)
        .message_type(vk::DebugUtilsMessageTypeFlagsEXT::VALIDATION)
        .pfn_user_callback(Some(on_message))
}

unsafe fn create_instance(entry: &ash::Entry, wanted: &[*const c_char]) -> Result<ash::Instance> {
    let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
    let layers = [c"VK_LAYER_KHRONOS_validation".as_ptr()];
    let mut extensions = wanted.to_vec();
    extensions.extend([ext::debug_utils::NAME.as_ptr(), ext::validation_features::NAME.as_ptr()]);
    let checks = [vk::ValidationFeatureEnableEXT::SYNCHRONIZATION_VALIDATION];
    let mut validation = vk::ValidationFeaturesEXT::default().enabled_validation_features(&checks);
    let mut messenger = messenger_info();
    let info = vk::InstanceCreateInfo::default()
        .application_info(&application)
        .enabled_layer_names(&layers)
        .enabled_extension_names(&extensions)
        .push_next(&mut validation)
        .push_next(&mut messenger);
    entry.create_instance(&info, None).context("is the validation layer installed?")
}

// ---- The device ----
// A physical device is a GPU. The logical device is our own use of it, with the queues and the
// features that we ask for. It makes every other object.

unsafe fn choose_device(instance: &ash::Instance) -> Result<(vk::PhysicalDevice, u32)> {
    let mut candidates = Vec::new();
    for physical in instance.enumerate_physical_devices()? {
        let properties = instance.get_physical_device_properties(physical);
        let families = instance.get_physical_device_queue_family_properties(physical);
        let family =
            families.iter().position(|it| it.queue_flags.contains(vk::QueueFlags::GRAPHICS));
        let rank = match properties.device_type {
            vk::PhysicalDeviceType::DISCRETE_GPU => 0,
            vk::PhysicalDeviceType::INTEGRATED_GPU => 1,
            _ => 2,
        };
        if properties.api_version >= vk::API_VERSION_1_3 {
            candidates.extend(family.map(|family| (rank, physical, family as u32)));
        }
    }
    let (_, physical, family) = candidates.into_iter().min().context("no GPU has Vulkan 1.3")?;
    Ok((physical, family))
}

struct Gpu {
    entry: ash::Entry,
    instance: ash::Instance,
    messenger: vk::DebugUtilsMessengerEXT,
    physical: vk::PhysicalDevice,
    family: u32,
    device: ash::Device,
    queue: vk::Queue,
    allocator: Allocator,
}

unsafe fn open_gpu(for_instance: &[*const c_char], for_device: &[*const c_char]) -> Result<Gpu> {
    let entry = ash::Entry::load().context("no Vulkan loader was found")?;
    let instance = create_instance(&entry, for_instance)?;
    let debug_utils = ext::debug_utils::Instance::new(&entry, &instance);
    let messenger = debug_utils.create_debug_utils_messenger(&messenger_info(), None)?;
    let (physical, family) = choose_device(&instance)?;

    let queues =
        [vk::DeviceQueueCreateInfo::default().queue_family_index(family).queue_priorities(&[1.0])];
    let mut features = vk::PhysicalDeviceVulkan13Features::default()
        .dynamic_rendering(true)
        .synchronization2(true);
    let info = vk::DeviceCreateInfo::default()
        .queue_create_infos(&queues)
        .enabled_extension_names(for_device)
        .push_next(&mut features);
    let device = instance.create_device(physical, &info, None)?;
    let queue = device.get_device_queue(family, 0);

    let allocator = Allocator::new(&AllocatorCreateDesc {
        instance: instance.clone(),
        device: device.clone(),
        physical_device: physical,
        debug_settings: Default::default(),
        buffer_device_address: false,
        allocation_sizes: Default::default(),
    })?;
    Ok(Gpu { entry, instance, messenger, physical, family, device, queue, allocator })
}

unsafe fn close_gpu(gpu: Gpu) -> Result<()> {
    drop(gpu.allocator);
    gpu.device.destroy_device(None);
    let debug_utils = ext::debug_utils::Instance::new(&gpu.entry, &gpu.instance);
    debug_utils.destroy_debug_utils_messenger(gpu.messenger, None);
    gpu.instance.destroy_instance(None);
    ensure!(MISTAKES.load(Ordering::Relaxed) == 0, "the validation layer found mistakes");
    Ok(())
}

// ---- Commands ----
// A `cmd_` call only writes a command into a command buffer. The GPU runs the list after we submit
// it to a queue, and a fence tells us when it has finished.

unsafe fn create_commands(gpu: &Gpu) -> Result<(vk::CommandPool, vk::CommandBuffer)> {
    let info = vk::CommandPoolCreateInfo::default().queue_family_index(gpu.family);
    let pool = gpu.device.create_command_pool(&info, None)?;
    let info = vk::CommandBufferAllocateInfo::default()
        .command_pool(pool)
        .level(vk::CommandBufferLevel::PRIMARY)
        .command_buffer_count(1);
    Ok((pool, gpu.device.allocate_command_buffers(&info)?[0]))
}

unsafe fn submit_and_wait(gpu: &Gpu, record: impl FnOnce(vk::CommandBuffer)) -> Result<()> {
    let device = &gpu.device;
    let (pool, cmd) = create_commands(gpu)?;
    device.begin_command_buffer(cmd, &vk::CommandBufferBeginInfo::default())?;
    record(cmd);
    device.end_command_buffer(cmd)?;

    let fence = device.create_fence(&vk::FenceCreateInfo::default(), None)?;
    let commands = [vk::CommandBufferSubmitInfo::default().command_buffer(cmd)];
    let submit = vk::SubmitInfo2::default().command_buffer_infos(&commands);
    device.queue_submit2(gpu.queue, &[submit], fence)?;
    device.wait_for_fences(&[fence], true, u64::MAX)?;

    device.destroy_fence(fence, None);
    device.destroy_command_pool(pool, None);
    Ok(())
}

// ---- Buffers and memory ----
// A new buffer has no memory. We ask what it requires, allocate that, and bind the two. The CPU may
// be unable to reach the GPU's fastest memory, so data gets there through a staging buffer.

struct Buffer {
    raw: vk::Buffer,
    allocation: Allocation,
}

unsafe fn create_buffer(
    gpu: &mut Gpu,
    size: usize,
    usage: vk::BufferUsageFlags,
    location: MemoryLocation,
) -> Result<Buffer> {
    let info = vk::BufferCreateInfo::default().size(size as u64).usage(usage);
    let raw = gpu.device.create_buffer(&info, None)?;
    let allocation = gpu.allocator.allocate(&AllocationCreateDesc {
        name: "buffer",
        requirements: gpu.device.get_buffer_memory_requirements(raw),
        location,
        linear: true,
        allocation_scheme: AllocationScheme::GpuAllocatorManaged,
    })?;
    gpu.device.bind_buffer_memory(raw, allocation.memory(), allocation.offset())?;
    Ok(Buffer { raw, allocation })
}

unsafe fn destroy_buffer(gpu: &mut Gpu, buffer: Buffer) -> Result<()> {
    gpu.device.destroy_buffer(buffer.raw, None);
    Ok(gpu.allocator.free(buffer.allocation)?)
}

unsafe fn mapped_buffer(gpu: &mut Gpu, usage: vk::BufferUsageFlags, data: &[u8]) -> Result<Buffer> {
    let mut buffer = create_buffer(gpu, data.len(), usage, MemoryLocation::CpuToGpu)?;
    let memory = buffer.allocation.mapped_slice_mut().context("the memory is not mapped")?;
    memory[..data.len()].copy_from_slice(data);
    Ok(buffer)
}

unsafe fn upload_buffer(gpu: &mut Gpu, usage: vk::BufferUsageFlags, data: &[u8]) -> Result<Buffer> {
    let staging = mapped_buffer(gpu, vk::BufferUsageFlags::TRANSFER_SRC, data)?;
    let usage = usage | vk::BufferUsageFlags::TRANSFER_DST;
    let buffer = create_buffer(gpu, data.len(), usage, MemoryLocation::GpuOnly)?;
    submit_and_wait(gpu, |cmd| {
        let region = vk::BufferCopy::default().size(data.len() as u64);
        gpu.device.cmd_copy_buffer(cmd, staging.raw, buffer.raw, &[region]);
        let read = Access::VERTEX_ATTRIBUTE_READ | Access::INDEX_READ;
        memory_barrier(
            gpu,
            cmd,
            (Stage::COPY, Access::TRANSFER_WRITE),
            (Stage::VERTEX_INPUT, read),
        );
    })?;
    destroy_buffer(gpu, staging)?;
    Ok(buffer)
}

// ---- The mesh ----
// A list of vertices, and a list of indices in which every three make a triangle.

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Vertex {
    position: Vec3,
    normal: Vec3,
    uv: Vec2,
}

fn ring() -> (Vec<Vertex>, Vec<u32>) {
    let (columns, rows) = (128, 64);
    let (mut vertices, mut indices) = (Vec::new(), Vec::new());
    for row in 0..=rows {
        for column in 0..=columns {
            let (u, v) = (column as f32 / columns as f32, row as f32 / rows as f32);
            let (outward, tube) =
                (Vec2::from_angle(TAU * u).extend(0.0), Vec2::from_angle(TAU * v));
            let normal = outward * tube.x + Vec3::Z * tube.y;
            let uv = Vec2::new(16.0 * u, 8.0 * v);
            vertices.push(Vertex { position: 0.8 * outward + 0.36 * normal, normal, uv });
            if row < rows && column < columns {
                let here = row * (columns + 1) + column;
                let next_row = here + columns + 1;
                indices.extend([here, here + 1, next_row, next_row, here + 1, next_row + 1]);
            }
        }
    }
    (vertices, indices)
}

// ---- Images ----
// An image holds pixels in an arrangement that only the driver knows. It gets its memory as a
// buffer does, and is used through a view.

struct Image {
    raw: vk::Image,
    view: vk::ImageView,
    allocation: Allocation,
}

const DEPTH_FORMAT: vk::Format = vk::Format::D32_SFLOAT;

fn all_levels(aspect: vk::ImageAspectFlags) -> vk::ImageSubresourceRange {
    vk::ImageSubresourceRange::default()
        .aspect_mask(aspect)
        .level_count(vk::REMAINING_MIP_LEVELS)
        .layer_count(1)
}

unsafe fn create_view(gpu: &Gpu, image: vk::Image, format: vk::Format) -> Result<vk::ImageView> {
    let aspect = match format {
        DEPTH_FORMAT => vk::ImageAspectFlags::DEPTH,
        _ => vk::ImageAspectFlags::COLOR,
    };
    let info = vk::ImageViewCreateInfo::default()
        .image(image)
        .view_type(vk::ImageViewType::TYPE_2D)
        .format(format)
        .subresource_range(all_levels(aspect));
    Ok(gpu.device.create_image_view(&info, None)?)
}

unsafe fn create_image(
    gpu: &mut Gpu,
    format: vk::Format,
    extent: vk::Extent2D,
    levels: u32,
    usage: vk::ImageUsageFlags,
) -> Result<Image> {
    let info = vk::ImageCreateInfo::default()
        .image_type(vk::ImageType::TYPE_2D)
        .format(format)
        .extent(extent.into())
        .mip_levels(levels)
        .array_layers(1)
        .samples(vk::SampleCountFlags::TYPE_1)
        .tiling(vk::ImageTiling::OPTIMAL)
        .usage(usage)
        .initial_layout(Layout::UNDEFINED);
    let raw = gpu.device.create_image(&info, None)?;
    let allocation = gpu.allocator.allocate(&AllocationCreateDesc {
        name: "image",
        requirements: gpu.device.get_image_memory_requirements(raw),
        location: MemoryLocation::GpuOnly,
        linear: false,
        allocation_scheme: AllocationScheme::GpuAllocatorManaged,
    })?;
    gpu.device.bind_image_memory(raw, allocation.memory(), allocation.offset())?;
    Ok(Image { raw, view: create_view(gpu, raw, format)?, allocation })
}

unsafe fn destroy_image(gpu: &mut Gpu, image: Image) -> Result<()> {
    gpu.device.destroy_image_view(image.view, None);
    gpu.device.destroy_image(image.raw, None);
    Ok(gpu.allocator.free(image.allocation)?)
}

unsafe fn create_depth_buffer(gpu: &mut Gpu, extent: vk::Extent2D) -> Result<Image> {
    create_image(gpu, DEPTH_FORMAT, extent, 1, vk::ImageUsageFlags::DEPTH_STENCIL_ATTACHMENT)
}

// ---- Barriers ----
// The GPU overlaps commands and keeps their writes in caches. A barrier names the work to finish
// and the work to hold back, each as a stage and a kind of access. It can also change a layout.

unsafe fn memory_barrier(
    gpu: &Gpu,
    cmd: vk::CommandBuffer,
    before: (Stage, Access),
    after: (Stage, Access),
) {
    let barriers = [vk::MemoryBarrier2::default()
        .src_stage_mask(before.0)
        .src_access_mask(before.1)
        .dst_stage_mask(after.0)
        .dst_access_mask(after.1)];
    let info = vk::DependencyInfo::default().memory_barriers(&barriers);
    gpu.device.cmd_pipeline_barrier2(cmd, &info);
}

type ImageUse = (Stage, Access, Layout);

const UNUSED: ImageUse = (Stage::NONE, Access::NONE, Layout::UNDEFINED);
const COPIED_TO: ImageUse =
    (Stage::ALL_TRANSFER, Access::TRANSFER_WRITE, Layout::TRANSFER_DST_OPTIMAL);
const COPIED_FROM: ImageUse =
    (Stage::ALL_TRANSFER, Access::TRANSFER_READ, Layout::TRANSFER_SRC_OPTIMAL);
const SAMPLED: ImageUse =
    (Stage::FRAGMENT_SHADER, Access::SHADER_SAMPLED_READ, Layout::SHADER_READ_ONLY_OPTIMAL);
const DRAWN: ImageUse = (
    Stage::COLOR_ATTACHMENT_OUTPUT,
    Access::COLOR_ATTACHMENT_WRITE,
    Layout::COLOR_ATTACHMENT_OPTIMAL,
);

unsafe fn image_barrier(
    gpu: &Gpu,
    cmd: vk::CommandBuffer,
    image: vk::Image,
    range: vk::ImageSubresourceRange,
    before: ImageUse,
    after: ImageUse,
) {
    let barriers = [vk::ImageMemoryBarrier2::default()
        .src_stage_mask(before.0)
        .src_access_mask(before.1)
        .old_layout(before.2)
        .dst_stage_mask(after.0)
        .dst_access_mask(after.1)
        .new_layout(after.2)
        .src_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
        .dst_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
        .image(image)
        .subresource_range(range)];
    let info = vk::DependencyInfo::default().image_memory_barriers(&barriers);
    gpu.device.cmd_pipeline_barrier2(cmd, &info);
}

// ---- The texture ----
// A texture is an image that a shader reads. Its mip levels are ever smaller copies, for when it
// is seen from afar, and a sampler says how to blend its pixels.

fn tile() -> image::RgbaImage {
    image::RgbaImage::from_fn(256, 256, |x, y| {
        let point = (Vec2::new(x as f32, y as f32) + 0.5) / 128.0 - 1.0;
        image::Rgba(match (point.abs() - 1.0).length() {
            0.0..0.25 | 0.92..1.0 => [226, 172, 76, 255],
            0.25..0.92 => [16, 104, 128, 255],
            _ => [240, 232, 214, 255],
        })
    })
}

fn color_level(level: u32) -> vk::ImageSubresourceLayers {
    vk::ImageSubresourceLayers::default()
        .aspect_mask(vk::ImageAspectFlags::COLOR)
        .mip_level(level)
        .layer_count(1)
}

unsafe fn upload_texture(gpu: &mut Gpu, pixels: &image::RgbaImage) -> Result<Image> {
    use vk::ImageUsageFlags as Usage;
    let extent = vk::Extent2D { width: pixels.width(), height: pixels.height() };
    let levels = extent.width.max(extent.height).ilog2() + 1;
    let usage = Usage::SAMPLED | Usage::TRANSFER_DST | Usage::TRANSFER_SRC;
    let texture = create_image(gpu, vk::Format::R8G8B8A8_SRGB, extent, levels, usage)?;
    let staging = mapped_buffer(gpu, vk::BufferUsageFlags::TRANSFER_SRC, pixels.as_raw())?;

    submit_and_wait(gpu, |cmd| {
        let (image, all) = (texture.raw, all_levels(vk::ImageAspectFlags::COLOR));
        image_barrier(gpu, cmd, image, all, UNUSED, COPIED_TO);
        let region = vk::BufferImageCopy::default()
            .image_subresource(color_level(0))
            .image_extent(extent.into());
        let layout = Layout::TRANSFER_DST_OPTIMAL;
        gpu.device.cmd_copy_buffer_to_image(cmd, staging.raw, image, layout, &[region]);

        for level in 0..levels {
            let written = all.base_mip_level(level).level_count(1);
            image_barrier(gpu, cmd, image, written, COPIED_TO, COPIED_FROM);
            if level + 1 < levels {
                halve(gpu, cmd, image, extent, level);
            }
        }
        image_barrier(gpu, cmd, image, all, COPIED_FROM, SAMPLED);
    })?;
    destroy_buffer(gpu, staging)?;
    Ok(texture)
}

unsafe fn halve(
    gpu: &Gpu,
    cmd: vk::CommandBuffer,
    image: vk::Image,
    extent: vk::Extent2D,
    level: u32,
) {
    let corners = |level: u32| {
        let [x, y] = [extent.width, extent.height].map(|side| (side >> level).max(1) as i32);
        [vk::Offset3D::default(), vk::Offset3D { x, y, z: 1 }]
    };
    let blit = vk::ImageBlit::default()
        .src_subresource(color_level(level))
        .src_offsets(corners(level))
        .dst_subresource(color_level(level + 1))
        .dst_offsets(corners(level + 1));
    let (from, to) = (Layout::TRANSFER_SRC_OPTIMAL, Layout::TRANSFER_DST_OPTIMAL);
    gpu.device.cmd_blit_image(cmd, image, from, image, to, &[blit], vk::Filter::LINEAR);
}

unsafe fn create_sampler(gpu: &Gpu) -> Result<vk::Sampler> {
    let info = vk::SamplerCreateInfo::default()
        .mag_filter(vk::Filter::LINEAR)
        .min_filter(vk::Filter::LINEAR)
        .mipmap_mode(vk::SamplerMipmapMode::LINEAR)
        .address_mode_u(vk::SamplerAddressMode::REPEAT)
        .address_mode_v(vk::SamplerAddressMode::REPEAT)
        .max_lod(vk::LOD_CLAMP_NONE);
    Ok(gpu.device.create_sampler(&info, None)?)
}

// ---- The shaders ----
// Drivers take SPIR-V, which build.rs compiles from shaders/examples/plain.vert and plain.frag.
// Each struct here has a twin there, and the two must agree byte for byte.

const VERTEX_SPIRV: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/examples/plain.vert.spv"));
const FRAGMENT_SPIRV: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/examples/plain.frag.spv"));

unsafe fn create_shader(gpu: &Gpu, spirv: &[u8]) -> Result<vk::ShaderModule> {
    let words = ash::util::read_spv(&mut Cursor::new(spirv))?;
    Ok(gpu
        .device
        .create_shader_module(&vk::ShaderModuleCreateInfo::default().code(&words), None)?)
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Transforms {
    clip_from_world: Mat4,
    world_from_model: Mat4,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Lighting {
    eye: Vec3,
    shininess: f32,
    to_light: Vec3,
    ambient: f32,
}

// ---- Descriptors ----
// A descriptor points a shader at a buffer or a texture. A set layout lists the bindings, a pool
// provides the set, and a write fills it in.

unsafe fn create_layouts(gpu: &Gpu) -> Result<(vk::DescriptorSetLayout, vk::PipelineLayout)> {
    let binding = |number, kind| {
        vk::DescriptorSetLayoutBinding::default()
            .binding(number)
            .descriptor_type(kind)
            .descriptor_count(1)
            .stage_flags(vk::ShaderStageFlags::FRAGMENT)
    };
    let bindings = [
        binding(0, vk::DescriptorType::UNIFORM_BUFFER),
        binding(1, vk::DescriptorType::COMBINED_IMAGE_SAMPLER),
    ];
    let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
    let set_layouts = [gpu.device.create_descriptor_set_layout(&info, None)?];

    let ranges = [vk::PushConstantRange::default()
        .stage_flags(vk::ShaderStageFlags::VERTEX)
        .size(size_of::<Transforms>() as u32)];
    let info = vk::PipelineLayoutCreateInfo::default()
        .set_layouts(&set_layouts)
        .push_constant_ranges(&ranges);
    Ok((set_layouts[0], gpu.device.create_pipeline_layout(&info, None)?))
}

unsafe fn create_set(
    gpu: &Gpu,
    layout: vk::DescriptorSetLayout,
    uniforms: &Buffer,
    texture: &Image,
    sampler: vk::Sampler,
) -> Result<(vk::DescriptorPool, vk::DescriptorSet)> {
    use vk::DescriptorType as Type;
    let sizes = [Type::UNIFORM_BUFFER, Type::COMBINED_IMAGE_SAMPLER]
        .map(|ty| vk::DescriptorPoolSize { ty, descriptor_count: 1 });
    let info = vk::DescriptorPoolCreateInfo::default().max_sets(1).pool_sizes(&sizes);
    let pool = gpu.device.create_descriptor_pool(&info, None)?;
    let layouts = [layout];
    let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool).set_layouts(&layouts);
    let set = gpu.device.allocate_descriptor_sets(&info)?[0];

    let buffers = [vk::DescriptorBufferInfo::default().buffer(uniforms.raw).range(vk::WHOLE_SIZE)];
    let images = [vk::DescriptorImageInfo::default()
        .image_view(texture.view)
        .image_layout(Layout::SHADER_READ_ONLY_OPTIMAL)
        .sampler(sampler)];
    let write = vk::WriteDescriptorSet::default().dst_set(set);
    let writes = [
        write.dst_binding(0).descriptor_type(Type::UNIFORM_BUFFER).buffer_info(&buffers),
        write.dst_binding(1).descriptor_type(Type::COMBINED_IMAGE_SAMPLER).image_info(&images),
    ];
    gpu.device.update_descriptor_sets(&writes, &[]);
    Ok((pool, set))
}

// ---- The pipeline ----
// The shaders and nearly all other settings of a draw, compiled together into one object. Its
// parts are in the order in which a triangle meets them.

unsafe fn create_pipeline(
    gpu: &Gpu,
    layout: vk::PipelineLayout,
    format: vk::Format,
) -> Result<vk::Pipeline> {
    let (vertex, fragment) =
        (create_shader(gpu, VERTEX_SPIRV)?, create_shader(gpu, FRAGMENT_SPIRV)?);
    let shiny: vk::Bool32 = vk::TRUE;
    let entries = [vk::SpecializationMapEntry { constant_id: 0, offset: 0, size: 4 }];
    let constants =
        vk::SpecializationInfo::default().map_entries(&entries).data(bytemuck::bytes_of(&shiny));
    let stage = vk::PipelineShaderStageCreateInfo::default().name(c"main");
    let stages = [
        stage.stage(vk::ShaderStageFlags::VERTEX).module(vertex),
        stage
            .stage(vk::ShaderStageFlags::FRAGMENT)
            .module(fragment)
            .specialization_info(&constants),
    ];

    let bindings = [vk::VertexInputBindingDescription::default()
        .binding(0)
        .stride(size_of::<Vertex>() as u32)
        .input_rate(vk::VertexInputRate::VERTEX)];
    let attribute = |location, format, offset: usize| vk::VertexInputAttributeDescription {
        location,
        binding: 0,
        format,
        offset: offset as u32,
    };
    let attributes = [
        attribute(0, vk::Format::R32G32B32_SFLOAT, std::mem::offset_of!(Vertex, position)),
        attribute(1, vk::Format::R32G32B32_SFLOAT, std::mem::offset_of!(Vertex, normal)),
        attribute(2, vk::Format::R32G32_SFLOAT, std::mem::offset_of!(Vertex, uv)),
    ];
    let vertex_input = vk::PipelineVertexInputStateCreateInfo::default()
        .vertex_binding_descriptions(&bindings)
        .vertex_attribute_descriptions(&attributes);
    let assembly = vk::PipelineInputAssemblyStateCreateInfo::default()
        .topology(vk::PrimitiveTopology::TRIANGLE_LIST);

    let viewport =
        vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);
    let dynamic = vk::PipelineDynamicStateCreateInfo::default()
        .dynamic_states(&[vk::DynamicState::VIEWPORT, vk::DynamicState::SCISSOR]);
    let rasterization = vk::PipelineRasterizationStateCreateInfo::default()
        .polygon_mode(vk::PolygonMode::FILL)
        .front_face(vk::FrontFace::COUNTER_CLOCKWISE)
        .cull_mode(vk::CullModeFlags::BACK)
        .line_width(1.0);
    let multisample = vk::PipelineMultisampleStateCreateInfo::default()
        .rasterization_samples(vk::SampleCountFlags::TYPE_1);

    let depth = vk::PipelineDepthStencilStateCreateInfo::default()
        .depth_test_enable(true)
        .depth_write_enable(true)
        .depth_compare_op(vk::CompareOp::LESS);
    let attachments = [vk::PipelineColorBlendAttachmentState::default()
        .color_write_mask(vk::ColorComponentFlags::RGBA)];
    let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&attachments);
    let color_formats = [format];
    let mut formats = vk::PipelineRenderingCreateInfo::default()
        .color_attachment_formats(&color_formats)
        .depth_attachment_format(DEPTH_FORMAT);

    let info = vk::GraphicsPipelineCreateInfo::default()
        .stages(&stages)
        .vertex_input_state(&vertex_input)
        .input_assembly_state(&assembly)
        .viewport_state(&viewport)
        .dynamic_state(&dynamic)
        .rasterization_state(&rasterization)
        .multisample_state(&multisample)
        .depth_stencil_state(&depth)
        .color_blend_state(&blend)
        .layout(layout)
        .push_next(&mut formats);
    let made = gpu.device.create_graphics_pipelines(vk::PipelineCache::null(), &[info], None);
    gpu.device.destroy_shader_module(vertex, None);
    gpu.device.destroy_shader_module(fragment, None);
    Ok(made.map_err(|(_, error)| error)?[0])
}

// ---- Drawing ----
// All that a draw needs is made once. A frame is then one pass: begin, bind, draw, end.

const EYE: Vec3 = Vec3::new(0.0, 0.0, 3.2);

struct Scene {
    vertices: Buffer,
    indices: Buffer,
    index_count: u32,
    uniforms: Buffer,
    texture: Image,
    sampler: vk::Sampler,
    set_layout: vk::DescriptorSetLayout,
    layout: vk::PipelineLayout,
    pool: vk::DescriptorPool,
    set: vk::DescriptorSet,
    pipeline: vk::Pipeline,
}

unsafe fn create_scene(gpu: &mut Gpu, format: vk::Format) -> Result<Scene> {
    use vk::BufferUsageFlags as Usage;
    let (vertices, indices) = ring();
    let to_light = Vec3::new(-0.5, 0.7, 0.6).normalize();
    let lighting = Lighting { eye: EYE, shininess: 90.0, to_light, ambient: 0.06 };
    let uniforms = mapped_buffer(gpu, Usage::UNIFORM_BUFFER, bytemuck::bytes_of(&lighting))?;
    let (texture, sampler) = (upload_texture(gpu, &tile())?, create_sampler(gpu)?);
    let (set_layout, layout) = create_layouts(gpu)?;
    let (pool, set) = create_set(gpu, set_layout, &uniforms, &texture, sampler)?;
    Ok(Scene {
        vertices: upload_buffer(gpu, Usage::VERTEX_BUFFER, bytemuck::cast_slice(&vertices))?,
        indices: upload_buffer(gpu, Usage::INDEX_BUFFER, bytemuck::cast_slice(&indices))?,
        index_count: indices.len() as u32,
        pipeline: create_pipeline(gpu, layout, format)?,
        uniforms,
        texture,
        sampler,
        set_layout,
        layout,
        pool,
        set,
    })
}

unsafe fn destroy_scene(gpu: &mut Gpu, scene: Scene) -> Result<()> {
    gpu.device.destroy_pipeline(scene.pipeline, None);
    gpu.device.destroy_descriptor_pool(scene.pool, None);
    gpu.device.destroy_pipeline_layout(scene.layout, None);
    gpu.device.destroy_descriptor_set_layout(scene.set_layout, None);
    gpu.device.destroy_sampler(scene.sampler, None);
    destroy_image(gpu, scene.texture)?;
    destroy_buffer(gpu, scene.uniforms)?;
    destroy_buffer(gpu, scene.indices)?;
    destroy_buffer(gpu, scene.vertices)
}

struct Target<'a> {
    image: vk::Image,
    view: vk::ImageView,
    depth: &'a Image,
    extent: vk::Extent2D,
}

unsafe fn draw(gpu: &Gpu, cmd: vk::CommandBuffer, scene: &Scene, target: &Target, angle: f32) {
    let discarded = |(stage, access, _): ImageUse| (stage, access, Layout::UNDEFINED);
    let depth_tested = (
        Stage::EARLY_FRAGMENT_TESTS | Stage::LATE_FRAGMENT_TESTS,
        Access::DEPTH_STENCIL_ATTACHMENT_READ | Access::DEPTH_STENCIL_ATTACHMENT_WRITE,
        Layout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL,
    );
    let range = all_levels(vk::ImageAspectFlags::COLOR);
    image_barrier(gpu, cmd, target.image, range, discarded(DRAWN), DRAWN);
    let range = all_levels(vk::ImageAspectFlags::DEPTH);
    image_barrier(gpu, cmd, target.depth.raw, range, discarded(depth_tested), depth_tested);

    let background = vk::ClearColorValue { float32: [0.01, 0.01, 0.02, 1.0] };
    let colors = [vk::RenderingAttachmentInfo::default()
        .image_view(target.view)
        .image_layout(Layout::COLOR_ATTACHMENT_OPTIMAL)
        .load_op(vk::AttachmentLoadOp::CLEAR)
        .store_op(vk::AttachmentStoreOp::STORE)
        .clear_value(vk::ClearValue { color: background })];
    let farthest = vk::ClearDepthStencilValue { depth: 1.0, stencil: 0 };
    let depth = vk::RenderingAttachmentInfo::default()
        .image_view(target.depth.view)
        .image_layout(Layout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL)
        .load_op(vk::AttachmentLoadOp::CLEAR)
        .store_op(vk::AttachmentStoreOp::DONT_CARE)
        .clear_value(vk::ClearValue { depth_stencil: farthest });
    let pass = vk::RenderingInfo::default()
        .render_area(target.extent.into())
        .layer_count(1)
        .color_attachments(&colors)
        .depth_attachment(&depth);

    let (width, height) = (target.extent.width as f32, target.extent.height as f32);
    let viewport = vk::Viewport::default().width(width).height(height).max_depth(1.0);
    let transforms = Transforms {
        clip_from_world: proj::vulkan::perspective(45_f32.to_radians(), width / height, 0.1, 10.0)
            * view::look_at_mat4(EYE, Vec3::ZERO, Vec3::Y),
        world_from_model: Mat4::from_rotation_y(angle) * Mat4::from_rotation_x(-0.7),
    };

    let (device, graphics) = (&gpu.device, vk::PipelineBindPoint::GRAPHICS);
    device.cmd_begin_rendering(cmd, &pass);
    device.cmd_bind_pipeline(cmd, graphics, scene.pipeline);
    device.cmd_set_viewport(cmd, 0, &[viewport]);
    device.cmd_set_scissor(cmd, 0, &[target.extent.into()]);
    device.cmd_bind_descriptor_sets(cmd, graphics, scene.layout, 0, &[scene.set], &[]);
    let bytes = bytemuck::bytes_of(&transforms);
    device.cmd_push_constants(cmd, scene.layout, vk::ShaderStageFlags::VERTEX, 0, bytes);
    device.cmd_bind_vertex_buffers(cmd, 0, &[scene.vertices.raw], &[0]);
    device.cmd_bind_index_buffer(cmd, scene.indices.raw, 0, vk::IndexType::UINT32);
    device.cmd_draw_indexed(cmd, scene.index_count, 1, 0, 0, 0);
    device.cmd_end_rendering(cmd);
}

// ---- A picture in a file ----
// The CPU cannot read an image, so the GPU copies it into a buffer that the CPU can read.

unsafe fn save(gpu: &mut Gpu, target: &Target, path: &str) -> Result<()> {
    let vk::Extent2D { width, height } = target.extent;
    let size = 4 * width as usize * height as usize;
    let usage = vk::BufferUsageFlags::TRANSFER_DST;
    let readback = create_buffer(gpu, size, usage, MemoryLocation::GpuToCpu)?;
    submit_and_wait(gpu, |cmd| {
        let range = all_levels(vk::ImageAspectFlags::COLOR);
        image_barrier(gpu, cmd, target.image, range, DRAWN, COPIED_FROM);
        let region = vk::BufferImageCopy::default()
            .image_subresource(color_level(0))
            .image_extent(target.extent.into());
        let layout = Layout::TRANSFER_SRC_OPTIMAL;
        gpu.device.cmd_copy_image_to_buffer(cmd, target.image, layout, readback.raw, &[region]);
        let copied = (Stage::COPY, Access::TRANSFER_WRITE);
        memory_barrier(gpu, cmd, copied, (Stage::HOST, Access::HOST_READ));
    })?;
    let pixels = readback.allocation.mapped_slice().context("the memory is not mapped")?;
    image::save_buffer(path, &pixels[..size], width, height, image::ColorType::Rgba8)?;
    println!("wrote {path}");
    destroy_buffer(gpu, readback)
}

unsafe fn draw_to_file() -> Result<()> {
    let mut gpu = open_gpu(&[], &[])?;
    let (format, extent) = (vk::Format::R8G8B8A8_SRGB, vk::Extent2D { width: 800, height: 600 });
    let scene = create_scene(&mut gpu, format)?;
    let usage = vk::ImageUsageFlags::COLOR_ATTACHMENT | vk::ImageUsageFlags::TRANSFER_SRC;
    let color = create_image(&mut gpu, format, extent, 1, usage)?;
    let depth = create_depth_buffer(&mut gpu, extent)?;
    let target = Target { image: color.raw, view: color.view, depth: &depth, extent };

    submit_and_wait(&gpu, |cmd| draw(&gpu, cmd, &scene, &target, 0.4))?;
    print_time(&gpu, |cmd| draw(&gpu, cmd, &scene, &target, 0.4))?;
    save(&mut gpu, &target, "plain.png")?;

    destroy_image(&mut gpu, depth)?;
    destroy_image(&mut gpu, color)?;
    destroy_scene(&mut gpu, scene)?;
    close_gpu(gpu)
}

// ---- Timestamps ----
// A clock on the CPU would time only the recording. So the GPU writes its own clock into a query
// pool, before the work and after it.

unsafe fn print_time(gpu: &Gpu, record: impl FnOnce(vk::CommandBuffer)) -> Result<()> {
    let properties = gpu.instance.get_physical_device_properties(gpu.physical);
    let families = gpu.instance.get_physical_device_queue_family_properties(gpu.physical);
    let valid_bits = families[gpu.family as usize].timestamp_valid_bits;
    ensure!(valid_bits > 0, "this queue has no timestamps");
    let info =
        vk::QueryPoolCreateInfo::default().query_type(vk::QueryType::TIMESTAMP).query_count(2);
    let pool = gpu.device.create_query_pool(&info, None)?;

    submit_and_wait(gpu, |cmd| {
        gpu.device.cmd_reset_query_pool(cmd, pool, 0, 2);
        gpu.device.cmd_write_timestamp2(cmd, Stage::ALL_COMMANDS, pool, 0);
        let everything = (Stage::ALL_COMMANDS, Access::MEMORY_READ | Access::MEMORY_WRITE);
        memory_barrier(gpu, cmd, everything, everything);
        record(cmd);
        gpu.device.cmd_write_timestamp2(cmd, Stage::ALL_COMMANDS, pool, 1);
    })?;

    let mut stamps = [0_u64; 2];
    let flags = vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT;
    gpu.device.get_query_pool_results(pool, 0, &mut stamps, flags)?;
    gpu.device.destroy_query_pool(pool, None);
    let ticks = stamps[1].wrapping_sub(stamps[0]) & (u64::MAX >> (64 - valid_bits));
    let ms = ticks as f64 * f64::from(properties.limits.timestamp_period) / 1e6;
    let name = properties.device_name_as_c_str().map(CStr::to_string_lossy)?;
    println!("one frame on {name}: {ms:.3} ms");
    Ok(())
}

// ---- The swapchain ----
// A surface is a window as Vulkan sees it. A swapchain is a few images that take turns on it. It
// fits one size, so each resize makes a new one, which takes over from the old.

struct Surface {
    raw: vk::SurfaceKHR,
    format: vk::SurfaceFormatKHR,
    functions: khr::surface::Instance,
    swapchains: khr::swapchain::Device,
}

unsafe fn create_surface(gpu: &Gpu, window: &Window) -> Result<Surface> {
    let (display, handle) = (window.display_handle()?.as_raw(), window.window_handle()?.as_raw());
    let raw = ash_window::create_surface(&gpu.entry, &gpu.instance, display, handle, None)?;
    let functions = khr::surface::Instance::new(&gpu.entry, &gpu.instance);
    let can_present =
        functions.get_physical_device_surface_support(gpu.physical, gpu.family, raw)?;
    ensure!(can_present, "this queue cannot present to the window");
    let srgb = [vk::Format::B8G8R8A8_SRGB, vk::Format::R8G8B8A8_SRGB];
    let offered = functions.get_physical_device_surface_formats(gpu.physical, raw)?;
    let format =
        offered.into_iter().find(|it| srgb.contains(&it.format)).context("no sRGB format")?;
    let swapchains = khr::swapchain::Device::new(&gpu.instance, &gpu.device);
    Ok(Surface { raw, format, functions, swapchains })
}

struct Swapchain {
    raw: vk::SwapchainKHR,
    extent: vk::Extent2D,
    images: Vec<(vk::Image, vk::ImageView, vk::Semaphore)>,
    depth: Image,
}

unsafe fn create_swapchain(
    gpu: &mut Gpu,
    surface: &Surface,
    window: &Window,
    old: vk::SwapchainKHR,
) -> Result<Swapchain> {
    let limits =
        surface.functions.get_physical_device_surface_capabilities(gpu.physical, surface.raw)?;
    let (size, min, max) = (window.inner_size(), limits.min_image_extent, limits.max_image_extent);
    let extent = vk::Extent2D {
        width: size.width.clamp(min.width, max.width),
        height: size.height.clamp(min.height, max.height),
    };
    let most_images = if limits.max_image_count == 0 { u32::MAX } else { limits.max_image_count };

    let info = vk::SwapchainCreateInfoKHR::default()
        .surface(surface.raw)
        .min_image_count((limits.min_image_count + 1).min(most_images))
        .image_format(surface.format.format)
        .image_color_space(surface.format.color_space)
        .image_extent(extent)
        .image_array_layers(1)
        .image_usage(vk::ImageUsageFlags::COLOR_ATTACHMENT)
        .pre_transform(limits.current_transform)
        .composite_alpha(vk::CompositeAlphaFlagsKHR::OPAQUE)
        .present_mode(vk::PresentModeKHR::FIFO)
        .clipped(true)
        .old_swapchain(old);
    let raw = surface.swapchains.create_swapchain(&info, None)?;

    let mut images = Vec::new();
    for image in surface.swapchains.get_swapchain_images(raw)? {
        let drawn = gpu.device.create_semaphore(&vk::SemaphoreCreateInfo::default(), None)?;
        images.push((image, create_view(gpu, image, surface.format.format)?, drawn));
    }
    Ok(Swapchain { raw, extent, images, depth: create_depth_buffer(gpu, extent)? })
}

unsafe fn destroy_swapchain(gpu: &mut Gpu, surface: &Surface, swapchain: Swapchain) -> Result<()> {
    gpu.device.device_wait_idle()?;
    for (_, view, drawn) in swapchain.images {
        gpu.device.destroy_image_view(view, None);
        gpu.device.destroy_semaphore(drawn, None);
    }
    surface.swapchains.destroy_swapchain(swapchain.raw, None);
    destroy_image(gpu, swapchain.depth)
}

// ---- Frames in flight ----
// The CPU records one frame while the GPU draws the one before. Fences keep the CPU in step with
// the GPU, and semaphores keep the GPU in step with the screen.

#[derive(Clone, Copy)]
struct Frame {
    pool: vk::CommandPool,
    cmd: vk::CommandBuffer,
    finished: vk::Fence,
    acquired: vk::Semaphore,
}

unsafe fn create_frame(gpu: &Gpu) -> Result<Frame> {
    let (pool, cmd) = create_commands(gpu)?;
    let signaled = vk::FenceCreateInfo::default().flags(vk::FenceCreateFlags::SIGNALED);
    let finished = gpu.device.create_fence(&signaled, None)?;
    let acquired = gpu.device.create_semaphore(&vk::SemaphoreCreateInfo::default(), None)?;
    Ok(Frame { pool, cmd, finished, acquired })
}

struct Renderer {
    gpu: Gpu,
    surface: Surface,
    swapchain: Swapchain,
    stale: bool,
    scene: Scene,
    frames: [Frame; 2],
    started: Instant,
    window: Window,
}

unsafe fn draw_frame(renderer: &mut Renderer) -> Result<()> {
    let Renderer { gpu, surface, swapchain, stale, scene, frames, started, window } = renderer;
    if window.inner_size().width == 0 || window.inner_size().height == 0 {
        return Ok(());
    }
    if std::mem::take(stale) {
        let new = create_swapchain(gpu, surface, window, swapchain.raw)?;
        destroy_swapchain(gpu, surface, std::mem::replace(swapchain, new))?;
    }

    let (device, Frame { pool, cmd, finished, acquired }) = (&gpu.device, frames[0]);
    device.wait_for_fences(&[finished], true, u64::MAX)?;
    let next =
        surface.swapchains.acquire_next_image(swapchain.raw, u64::MAX, acquired, vk::Fence::null());
    if next == Err(vk::Result::ERROR_OUT_OF_DATE_KHR) {
        *stale = true;
        return Ok(());
    }
    let (index, suboptimal) = next?;
    let (image, view, drawn) = swapchain.images[index as usize];

    device.reset_fences(&[finished])?;
    device.reset_command_pool(pool, vk::CommandPoolResetFlags::empty())?;
    device.begin_command_buffer(cmd, &vk::CommandBufferBeginInfo::default())?;
    let target = Target { image, view, depth: &swapchain.depth, extent: swapchain.extent };
    draw(gpu, cmd, scene, &target, 0.5 * started.elapsed().as_secs_f32());
    let presented = (Stage::ALL_COMMANDS, Access::NONE, Layout::PRESENT_SRC_KHR);
    image_barrier(gpu, cmd, image, all_levels(vk::ImageAspectFlags::COLOR), DRAWN, presented);
    device.end_command_buffer(cmd)?;

    let at = |semaphore, stage| {
        vk::SemaphoreSubmitInfo::default().semaphore(semaphore).stage_mask(stage)
    };
    let waits = [at(acquired, Stage::COLOR_ATTACHMENT_OUTPUT)];
    let commands = [vk::CommandBufferSubmitInfo::default().command_buffer(cmd)];
    let signals = [at(drawn, Stage::ALL_COMMANDS)];
    let submit = vk::SubmitInfo2::default()
        .wait_semaphore_infos(&waits)
        .command_buffer_infos(&commands)
        .signal_semaphore_infos(&signals);
    device.queue_submit2(gpu.queue, &[submit], finished)?;
    frames.rotate_left(1);

    let (waits, swapchains, indices) = ([drawn], [swapchain.raw], [index]);
    let info = vk::PresentInfoKHR::default()
        .wait_semaphores(&waits)
        .swapchains(&swapchains)
        .image_indices(&indices);
    *stale = match surface.swapchains.queue_present(gpu.queue, &info) {
        Err(vk::Result::ERROR_OUT_OF_DATE_KHR) => true,
        result => result? || suboptimal,
    };
    Ok(())
}

// ---- The window ----
// winit owns the loop, and calls us when there is something to do.

unsafe fn create_renderer(event_loop: &ActiveEventLoop) -> Result<Renderer> {
    let window =
        event_loop.create_window(Window::default_attributes().with_title("shadelab: plain"))?;
    let for_instance =
        ash_window::enumerate_required_extensions(window.display_handle()?.as_raw())?;
    let mut gpu = open_gpu(for_instance, &[khr::swapchain::NAME.as_ptr()])?;
    let surface = create_surface(&gpu, &window)?;
    let swapchain = create_swapchain(&mut gpu, &surface, &window, vk::SwapchainKHR::null())?;
    let scene = create_scene(&mut gpu, surface.format.format)?;
    let (frames, started) = ([create_frame(&gpu)?, create_frame(&gpu)?], Instant::now());
    Ok(Renderer { gpu, surface, swapchain, stale: false, scene, frames, started, window })
}

unsafe fn destroy_renderer(renderer: Renderer) -> Result<()> {
    let Renderer { mut gpu, surface, swapchain, scene, frames, .. } = renderer;
    destroy_swapchain(&mut gpu, &surface, swapchain)?;
    surface.functions.destroy_surface(surface.raw, None);
    for frame in frames {
        gpu.device.destroy_command_pool(frame.pool, None);
        gpu.device.destroy_fence(frame.finished, None);
        gpu.device.destroy_semaphore(frame.acquired, None);
    }
    destroy_scene(&mut gpu, scene)?;
    close_gpu(gpu)
}

struct App {
    renderer: Option<Renderer>,
    result: Result<()>,
}

impl ApplicationHandler for App {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        // SAFETY: the renderer owns its window, which so outlives the surface.
        match unsafe { create_renderer(event_loop) } {
            Ok(renderer) => self.renderer = Some(renderer),
            Err(error) => {
                self.result = Err(error);
                event_loop.exit();
            }
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(renderer) = &mut self.renderer else { return };
        match event {
            WindowEvent::Resized(_) => renderer.stale = true,
            WindowEvent::RedrawRequested if self.result.is_ok() => {
                renderer.window.request_redraw();
                // SAFETY: all of the renderer's objects are alive.
                self.result = unsafe { draw_frame(renderer) };
            }
            _ => (),
        }
        if event == WindowEvent::CloseRequested || self.result.is_err() {
            event_loop.exit();
        }
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // SAFETY: it waits for the GPU first, and nothing is drawn afterwards.
        let destroyed = self.renderer.take().map_or(Ok(()), |it| unsafe { destroy_renderer(it) });
        if self.result.is_ok() {
            self.result = destroyed;
        }
    }
}

fn main() -> Result<()> {
    if std::env::args().any(|argument| argument == "--window") {
        let mut app = App { renderer: None, result: Ok(()) };
        EventLoop::new()?.run_app(&mut app)?;
        return app.result;
    }
    // SAFETY: it destroys each object after the GPU's last use of it.
    unsafe { draw_to_file() }
}
