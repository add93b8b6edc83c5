//! Device memory. A driver allows only a few thousand allocations, so gpu-allocator takes large
//! blocks and hands out pieces of them.

use std::sync::Arc;

use anyhow::{Context, Result};
use ash::vk;
use gpu_allocator::MemoryLocation;
use gpu_allocator::vulkan::{Allocation, AllocationCreateDesc, AllocationScheme};

use super::Device;

/// How many bytes of `device`'s memory are in use.
pub fn bytes_in_use(device: &Device) -> u64 {
    device.with_allocator(|allocator| allocator.generate_report().total_allocated_bytes)
}

/// A piece of a block, returned when dropped.
pub(super) struct Memory {
    pub allocation: Allocation,
    device: Arc<Device>,
}

impl Memory {
    /// Buffers are `linear` and images are not; some GPUs must keep the two kinds apart.
    pub fn new(
        device: &Arc<Device>,
        name: &str,
        requirements: vk::MemoryRequirements,
        location: MemoryLocation,
        linear: bool,
    ) -> Result<Self> {
        let allocation_scheme = AllocationScheme::GpuAllocatorManaged;
        let request =
            AllocationCreateDesc { name, requirements, location, linear, allocation_scheme };
        let allocation =
            device.with_allocator(|allocator| allocator.allocate(&request)).with_context(|| {
                let megabytes = requirements.size >> 20;
                format!(
                    "the device has no {megabytes} MB for the {name}: try a smaller size or mesh"
                )
            })?;
        Ok(Self { allocation, device: device.clone() })
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        let allocation = std::mem::take(&mut self.allocation);
        let _ = self.device.with_allocator(|allocator| allocator.free(allocation));
    }
}
