//! Command buffers. A `vkCmd` call only writes a command down; the GPU runs it after a submit.

use std::sync::Arc;

use anyhow::Result;
use ash::vk;

use super::sync::Timeline;
use super::{Device, Owned};

/// One command buffer in a pool of its own. Resetting the whole pool is the cheapest way to
/// record again.
pub struct Commands {
    pool: Owned<vk::CommandPool>,
    raw: vk::CommandBuffer,
}

impl Commands {
    /// Makes an empty command buffer.
    pub fn new(device: &Arc<Device>, name: &str) -> Result<Self> {
        let info =
            vk::CommandPoolCreateInfo::default().queue_family_index(device.adapter.queue_family);
        // SAFETY: the device has a queue of this family.
        let pool =
            Owned::new(device, unsafe { device.raw.create_command_pool(&info, None) }?, name);
        let info = vk::CommandBufferAllocateInfo::default()
            .command_pool(pool.raw())
            .command_buffer_count(1);
        // SAFETY: the pool is ours alone, and frees the buffer when it is destroyed.
        let raw = unsafe { device.raw.allocate_command_buffers(&info) }?[0];
        device.name(raw, name);
        Ok(Self { pool, raw })
    }

    /// The handle.
    pub fn raw(&self) -> vk::CommandBuffer {
        self.raw
    }

    /// Forgets the old commands, which the GPU must have finished, and starts recording.
    pub fn begin(&mut self) -> Result<vk::CommandBuffer> {
        let device = &self.pool.device().raw;
        // SAFETY: `&mut self` makes the pool ours alone.
        unsafe {
            device.reset_command_pool(self.pool.raw(), vk::CommandPoolResetFlags::empty())?;
            device.begin_command_buffer(self.raw, &vk::CommandBufferBeginInfo::default())?;
        }
        Ok(self.raw)
    }

    /// Stops recording. The buffer can then be submitted, again and again.
    pub fn end(&mut self) -> Result<vk::CommandBuffer> {
        // SAFETY: `&mut self` makes the pool ours alone.
        unsafe { self.pool.device().raw.end_command_buffer(self.raw) }?;
        Ok(self.raw)
    }
}

/// Records, submits and waits. For uploads and single pictures: frames must not wait like this.
pub fn run(device: &Arc<Device>, record: impl FnOnce(vk::CommandBuffer)) -> Result<()> {
    let mut commands = Commands::new(device, "one-off commands")?;
    let mut timeline = Timeline::new(device, "one-off timeline")?;
    record(commands.begin()?);
    let number = timeline.submit(commands.end()?, None)?;
    timeline.wait(number)
}
