//! The logical device: our own view of one GPU, with the features that we turned on and a queue.

use std::ffi::CString;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, Result};
use ash::{ext, khr, vk};
use gpu_allocator::AllocationSizes;
use gpu_allocator::vulkan::{Allocator, AllocatorCreateDesc};

use super::adapter::{self, Adapter};
use super::queue::Queue;
use super::surface::Surface;
use super::validation::ValidationLog;
use super::{Instance, renderdoc};

/// A logical device with one queue.
pub struct Device {
    /// The device's functions.
    pub raw: ash::Device,
    /// The physical device behind it.
    pub adapter: Adapter,
    /// What the user should hear about the choice of it.
    pub remarks: Vec<String>,
    /// Its parent.
    pub instance: Arc<Instance>,
    pub(super) queue: Queue,
    /// Whether it was opened for a window, and so can make swapchains.
    pub(super) presents: bool,
    /// `None` only while the device is being made or destroyed.
    allocator: Mutex<Option<Allocator>>,
    pub(super) debug_utils: Option<ext::debug_utils::Device>,
}

impl Device {
    /// Opens the best device, with no window.
    pub fn headless(log: Option<&ValidationLog>) -> Result<Arc<Self>> {
        Self::open(&Instance::new(&[], log)?, None, None)
    }

    /// Opens the device that `wanted` names, or the best. With a `surface` it can present there.
    pub fn open(
        instance: &Arc<Instance>,
        surface: Option<&Surface>,
        wanted: Option<&str>,
    ) -> Result<Arc<Self>> {
        let adapters = Adapter::list(instance, surface)?;
        let adapter = adapter::choose(&adapters, wanted)?;
        let raw = create(&instance.raw, adapter, surface.is_some())?;
        // SAFETY: we asked for this queue above.
        let queue = unsafe { raw.get_device_queue(adapter.queue_family, 0) };
        let mut device = Self {
            debug_utils: (instance.has_debug_utils)
                .then(|| ext::debug_utils::Device::new(&instance.raw, &raw)),
            queue: Queue::new(&raw, queue),
            presents: surface.is_some(),
            raw,
            adapter: adapter.clone(),
            remarks: adapter::remarks(&adapters, adapter),
            instance: instance.clone(),
            allocator: Mutex::new(None),
        };
        device.allocator = Mutex::new(Some(new_allocator(&device)?));
        let mut timeline =
            vk::SemaphoreTypeCreateInfo::default().semaphore_type(vk::SemaphoreType::TIMELINE);
        let info = vk::SemaphoreCreateInfo::default().push_next(&mut timeline);
        // SAFETY: timeline semaphores are turned on.
        device.queue.timeline = unsafe { device.raw.create_semaphore(&info, None) }?;
        device.name(device.queue.timeline, "queue timeline");
        device.name(queue, "graphics queue");
        Ok(Arc::new(device))
    }

    /// Names an object, for validation messages and RenderDoc.
    pub(super) fn name(&self, handle: impl vk::Handle, name: &str) {
        if let (Some(debug_utils), Ok(name)) = (&self.debug_utils, CString::new(name)) {
            let info =
                vk::DebugUtilsObjectNameInfoEXT::default().object_handle(handle).object_name(&name);
            // SAFETY: the handle is this device's. A name that fails to stick harms nothing.
            let _ = unsafe { debug_utils.set_debug_utils_object_name(&info) };
        }
    }

    pub(super) fn with_allocator<T>(&self, work: impl FnOnce(&mut Allocator) -> T) -> T {
        let mut allocator = self.allocator.lock().unwrap_or_else(PoisonError::into_inner);
        work(allocator.as_mut().expect("the allocator lives as long as the device"))
    }
}

/// Makes the logical device, naming every extension, feature and queue that we will use.
fn create(instance: &ash::Instance, adapter: &Adapter, presents: bool) -> Result<ash::Device> {
    let mut extensions = Vec::new();
    if presents {
        extensions.push(khr::swapchain::NAME.as_ptr());
    }
    if adapter.portability_subset {
        extensions.push(khr::portability_subset::NAME.as_ptr());
    }
    // A feature is off until asked for, even one that every device has.
    let optional = vk::PhysicalDeviceFeatures {
        pipeline_statistics_query: adapter.features.pipeline_statistics_query,
        fill_mode_non_solid: adapter.features.fill_mode_non_solid,
        full_draw_index_uint32: adapter.features.full_draw_index_uint32,
        ..Default::default()
    };
    let mut timelines =
        vk::PhysicalDeviceTimelineSemaphoreFeatures::default().timeline_semaphore(true);
    let mut rendering =
        vk::PhysicalDeviceDynamicRenderingFeatures::default().dynamic_rendering(true);
    let mut barriers = vk::PhysicalDeviceSynchronization2Features::default().synchronization2(true);
    let queues = [vk::DeviceQueueCreateInfo::default()
        .queue_family_index(adapter.queue_family)
        .queue_priorities(&[1.0])];
    let info = vk::DeviceCreateInfo::default()
        .queue_create_infos(&queues)
        .enabled_features(&optional)
        .push_next(&mut timelines)
        .push_next(&mut rendering)
        .push_next(&mut barriers);
    let device = if adapter.lowered {
        renderdoc::create_device(instance, adapter.raw, info, extensions)
    } else {
        // SAFETY: the adapter is this instance's, and has all that `info` asks for.
        unsafe {
            instance.create_device(adapter.raw, &info.enabled_extension_names(&extensions), None)
        }
    };
    device.with_context(|| format!("cannot open {}", adapter.name))
}

fn new_allocator(device: &Device) -> Result<Allocator> {
    const MIB: u64 = 1 << 20;
    Ok(Allocator::new(&AllocatorCreateDesc {
        instance: device.instance.raw.clone(),
        device: device.raw.clone(),
        physical_device: device.adapter.raw,
        debug_settings: Default::default(),
        buffer_device_address: false,
        // Small blocks first, since the demo needs only a few megabytes.
        allocation_sizes: AllocationSizes::new(16 * MIB, 8 * MIB)
            .with_max_device_memblock_size(256 * MIB)
            .with_max_host_memblock_size(64 * MIB),
    })?)
}

impl Drop for Device {
    fn drop(&mut self) {
        // The allocator frees its blocks through the device, so it goes first.
        self.allocator = Mutex::new(None);
        // SAFETY: every child holds an `Arc` to us, so none is left, and no work is pending.
        unsafe {
            self.raw.destroy_semaphore(self.queue.timeline, None);
            self.raw.destroy_device(None);
        }
    }
}
