//! The logical device: our own view of one GPU, with the features that we turned on and a queue.

use std::ffi::CString;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use ash::{ext, khr, vk};
use gpu_allocator::AllocationSizes;
use gpu_allocator::vulkan::{Allocator, AllocatorCreateDesc};

use super::adapter::{self, Adapter};
use super::queue::Queue;
use super::surface::Surface;
use super::validation::ValidationLog;
use super::{Instance, features, promoted};

/// A logical device with a queue to draw, and perhaps another to present.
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
    /// The queue that presents, unless that is `queue` too.
    second_queue: Option<Queue>,
    /// Nanoseconds a timestamp's tick, and when the driver was last asked.
    timestamp_period: Mutex<(f32, Instant)>,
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
        let headless = if surface.is_some() { &Adapter::list(instance, None)? } else { &adapters };
        let remarks = adapter::remarks(&adapters, adapter, adapter::choose(headless, wanted)?);
        let raw = create(&instance.raw, adapter)?;
        let queue = |(family, index): (u32, u32)| {
            // SAFETY: `create` asked for this queue.
            Queue::new(&raw, unsafe { raw.get_device_queue(family, index) })
        };
        let graphics = (adapter.queue_family, 0);
        let mut device = Self {
            debug_utils: (instance.has_debug_utils)
                .then(|| ext::debug_utils::Device::new(&instance.raw, &raw)),
            queue: queue(graphics),
            second_queue: adapter.present_queue.filter(|&present| present != graphics).map(queue),
            timestamp_period: Mutex::new((
                adapter.properties.limits.timestamp_period,
                Instant::now(),
            )),
            raw,
            adapter: adapter.clone(),
            remarks,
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
        device.name(device.queue.raw, "graphics queue");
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

    pub(super) fn present_queue(&self) -> &Queue {
        self.second_queue.as_ref().unwrap_or(&self.queue)
    }

    /// Nanoseconds a timestamp's tick. On Intel and AMD Macs, MoltenVK works it out anew from the
    /// time between one question and the next. So there we keep asking, but not in quick succession.
    pub(super) fn timestamp_period(&self) -> f32 {
        let mut known = self.timestamp_period.lock().unwrap_or_else(PoisonError::into_inner);
        if self.adapter.portability_subset && known.1.elapsed() >= Duration::from_millis(20) {
            // SAFETY: the adapter is this instance's.
            let properties =
                unsafe { self.instance.raw.get_physical_device_properties(self.adapter.raw) };
            *known = (properties.limits.timestamp_period, Instant::now());
        }
        known.0
    }

    pub(super) fn with_allocator<T>(&self, work: impl FnOnce(&mut Allocator) -> T) -> T {
        let mut allocator = self.allocator.lock().unwrap_or_else(PoisonError::into_inner);
        work(allocator.as_mut().expect("the allocator lives as long as the device"))
    }
}

/// Makes the logical device, naming every extension, feature and queue that we will use.
fn create(instance: &ash::Instance, adapter: &Adapter) -> Result<ash::Device> {
    let mut extensions = features::extensions(adapter.has_1_3(), adapter.optional);
    extensions.extend(adapter.present_queue.map(|_| khr::swapchain::NAME));
    extensions.extend(adapter.portability_subset.then_some(khr::portability_subset::NAME));
    let extensions: Vec<_> = extensions.iter().map(|name| name.as_ptr()).collect();

    let mut enabled = features::Structs::enabling(&adapter.features, adapter.optional);
    let mut enabled = enabled.chain(
        adapter.has_1_3(),
        adapter.optional.executable_info,
        adapter.portability_subset,
    );

    let from = |family: u32, priorities: &'static [f32]| {
        vk::DeviceQueueCreateInfo::default().queue_family_index(family).queue_priorities(priorities)
    };
    let graphics = adapter.queue_family;
    let queues = match adapter.present_queue {
        Some((family, _)) if family != graphics => {
            vec![from(graphics, &[1.0]), from(family, &[1.0])]
        }
        Some((_, 1)) => vec![from(graphics, &[1.0, 1.0])],
        _ => vec![from(graphics, &[1.0])],
    };

    let info = vk::DeviceCreateInfo::default()
        .queue_create_infos(&queues)
        .enabled_extension_names(&extensions)
        .push_next(&mut enabled);
    // SAFETY: the adapter is this instance's, and has all that `info` asks for.
    let device = unsafe { instance.create_device(adapter.raw, &info, None) }
        .with_context(|| format!("cannot open {}", adapter.name))?;
    if adapter.has_1_3() {
        return Ok(device);
    }
    // SAFETY: the instance has just made it.
    Ok(unsafe { promoted::load(instance, device.handle()) })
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
