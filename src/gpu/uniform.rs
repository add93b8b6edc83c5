//! Uniform buffers. One buffer can hold many blocks, each bound by itself, as long as each starts
//! at a multiple of the device's `minUniformBufferOffsetAlignment`.

use std::marker::PhantomData;
use std::sync::Arc;

use anyhow::Result;
use ash::vk;
use bytemuck::Pod;
use gpu_allocator::MemoryLocation;

use super::descriptor::Resource;
use super::{Buffer, Device};

/// A list of `T` that the CPU writes and shaders read.
pub struct Uniforms<T> {
    buffer: Buffer,
    stride: usize,
    block: PhantomData<T>,
}

impl<T: Pod> Uniforms<T> {
    /// Makes room for `count` blocks, which must be written before they are read.
    pub fn new(device: &Arc<Device>, name: &str, count: usize) -> Result<Self> {
        let alignment = device.adapter.properties.limits.min_uniform_buffer_offset_alignment;
        let stride = size_of::<T>().next_multiple_of(alignment as usize);
        let usage = vk::BufferUsageFlags::UNIFORM_BUFFER;
        let buffer = Buffer::new(device, name, stride * count, usage, MemoryLocation::CpuToGpu)?;
        Ok(Self { buffer, stride, block: PhantomData })
    }

    /// Writes block `index`, which the GPU must not be reading.
    pub fn write(&mut self, index: usize, value: T) {
        self.buffer.write(self.stride * index, &[value]);
    }

    /// Block `index`, for a descriptor set.
    pub fn resource(&self, index: usize) -> Resource<'_> {
        let start = self.stride * index;
        Resource::Uniform(&self.buffer, start..start + size_of::<T>())
    }
}
