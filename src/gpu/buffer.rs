//! Buffers: plain bytes that the GPU reads or writes.

use std::ops::Range;
use std::sync::Arc;

use anyhow::{Result, ensure};
use ash::vk;
use bytemuck::Pod;
use gpu_allocator::MemoryLocation;

use super::memory::Memory;
use super::{Access, CommandBuffer, Device, Owned, barrier, commands};

/// A buffer and its memory.
pub struct Buffer {
    raw: Owned<vk::Buffer>,
    memory: Memory,
    size: usize,
    pub(super) usage: vk::BufferUsageFlags,
}

impl Buffer {
    /// Makes a buffer of `size` bytes. Unless `location` is `GpuOnly`, the CPU can reach it.
    pub fn new(
        device: &Arc<Device>,
        name: &str,
        size: usize,
        usage: vk::BufferUsageFlags,
        location: MemoryLocation,
    ) -> Result<Self> {
        // The nine lowest bits are Vulkan 1.0's uses. The others need features.
        ensure!((1..1 << 9).contains(&usage.as_raw()), "the {name} cannot be used as {usage:?}");
        ensure!(size > 0, "the {name} would be empty");
        let info = vk::BufferCreateInfo::default().size(size as u64).usage(usage);
        // SAFETY: the size and the usage are checked.
        let raw = Owned::new(device, unsafe { device.raw.create_buffer(&info, None) }?, name);
        // SAFETY: the buffer is this device's.
        let requirements = unsafe { device.raw.get_buffer_memory_requirements(raw.raw()) };
        let memory = Memory::new(device, name, requirements, location, true)?;
        let piece = &memory.allocation;
        // SAFETY: the piece meets the buffer's requirements, and lives as long as it does.
        unsafe { device.raw.bind_buffer_memory(raw.raw(), piece.memory(), piece.offset()) }?;
        Ok(Self { raw, memory, size, usage })
    }

    /// Makes a buffer that the CPU can write, holding `data`.
    pub fn mapped<T: Pod>(
        device: &Arc<Device>,
        name: &str,
        usage: vk::BufferUsageFlags,
        data: &[T],
    ) -> Result<Self> {
        let mut buffer =
            Self::new(device, name, size_of_val(data), usage, MemoryLocation::CpuToGpu)?;
        buffer.write(0, data);
        Ok(buffer)
    }

    /// Puts `data` in the GPU's own memory, which is the fastest for it to read. The CPU may not
    /// reach that memory, so the data travels through a staging buffer.
    pub fn upload<T: Pod>(
        device: &Arc<Device>,
        name: &str,
        usage: vk::BufferUsageFlags,
        data: &[T],
    ) -> Result<Self> {
        let usage = usage | vk::BufferUsageFlags::TRANSFER_DST;
        let buffer = Self::new(device, name, size_of_val(data), usage, MemoryLocation::GpuOnly)?;
        let data: &[u8] = bytemuck::cast_slice(data);
        let fill = |staging: &mut [u8], bytes: Range<usize>| staging.copy_from_slice(&data[bytes]);
        stage(device, data.len(), 1, fill, |cmd, staging, bytes| {
            let region =
                vk::BufferCopy::default().dst_offset(bytes.start as u64).size(bytes.len() as u64);
            // SAFETY: the region lies within both buffers, and `stage` waits for the copy.
            unsafe {
                device.raw.cmd_copy_buffer(cmd.raw(), staging.raw(), buffer.raw(), &[region])
            };
        })?;
        Ok(buffer)
    }

    /// The handle.
    pub fn raw(&self) -> vk::Buffer {
        self.raw.raw()
    }

    /// The device that made it.
    pub fn device(&self) -> &Arc<Device> {
        self.raw.device()
    }

    /// Its size in bytes.
    pub fn size(&self) -> usize {
        self.size
    }

    /// Writes at a byte `offset`. While the GPU may use the buffer it is shared, so nobody can call
    /// this. Panics if the CPU cannot reach its memory.
    pub fn write<T: Pod>(&mut self, offset: usize, data: &[T]) {
        self.bytes_mut()[offset..][..size_of_val(data)].copy_from_slice(bytemuck::cast_slice(data));
    }

    fn bytes_mut(&mut self) -> &mut [u8] {
        &mut self.memory.allocation.mapped_slice_mut().expect("the buffer is mapped")[..self.size]
    }

    /// The contents. Panics if the CPU cannot reach its memory.
    ///
    /// # Safety
    /// No command that writes it is pending while the result is in use.
    pub unsafe fn bytes(&self) -> &[u8] {
        &self.memory.allocation.mapped_slice().expect("the buffer is mapped")[..self.size]
    }
}

/// Sends `total` bytes through one small staging buffer, a whole number of `unit`s at a time, so
/// that a large upload does not need its size twice over. `fill` writes each range of them, and
/// `copy` records moving it into place.
pub(super) fn stage(
    device: &Arc<Device>,
    total: usize,
    unit: usize,
    fill: impl Fn(&mut [u8], Range<usize>),
    copy: impl Fn(&CommandBuffer, &Buffer, Range<usize>),
) -> Result<()> {
    const STAGING_BYTES: usize = 4 << 20;
    let size = STAGING_BYTES.next_multiple_of(unit).min(total);
    let usage = vk::BufferUsageFlags::TRANSFER_SRC;
    let mut staging = Buffer::new(device, "staging buffer", size, usage, MemoryLocation::CpuToGpu)?;
    for start in (0..total).step_by(size) {
        let bytes = start..total.min(start + size);
        fill(&mut staging.bytes_mut()[..bytes.len()], bytes.clone());
        commands::run(device, |cmd| {
            copy(cmd, &staging, bytes);
            barrier::memory(cmd, Access::COPY_DESTINATION, Access::EVERYTHING);
        })?;
    }
    Ok(())
}
