//! Semaphores, and submitting work. A timeline semaphore is a counter that the GPU raises as it
//! finishes submissions; the CPU waits for a value. It does all that fences did.

use std::sync::Arc;

use anyhow::{Context, Result};
use ash::vk;

use super::{Access, Device, Owned};

/// The binary semaphores that tie a submission to a swapchain image.
#[derive(Clone, Copy, Debug)]
pub struct PresentSync {
    /// Signalled when the screen has let go of the image.
    pub acquired: vk::Semaphore,
    /// To signal when the image is drawn.
    pub drawn: vk::Semaphore,
}

/// Makes a semaphore of either type.
pub fn semaphore(
    device: &Arc<Device>,
    name: &str,
    kind: vk::SemaphoreType,
) -> Result<Owned<vk::Semaphore>> {
    let mut kind = vk::SemaphoreTypeCreateInfo::default().semaphore_type(kind);
    let info = vk::SemaphoreCreateInfo::default().push_next(&mut kind);
    // SAFETY: the device has timeline semaphores turned on.
    Ok(Owned::new(device, unsafe { device.raw.create_semaphore(&info, None) }?, name))
}

/// Numbers submissions from 1, and waits for them. Dropping it waits for the last, so declare it
/// before the fields that the GPU uses.
pub struct Timeline {
    semaphore: Owned<vk::Semaphore>,
    submitted: u64,
}

impl Timeline {
    /// Makes a timeline at 0.
    pub fn new(device: &Arc<Device>, name: &str) -> Result<Self> {
        Ok(Self { semaphore: semaphore(device, name, vk::SemaphoreType::TIMELINE)?, submitted: 0 })
    }

    /// The number of the latest submission.
    pub fn submitted(&self) -> u64 {
        self.submitted
    }

    /// Hands a finished command buffer to the GPU, and returns its number without waiting.
    pub fn submit(&mut self, cmd: vk::CommandBuffer, present: Option<PresentSync>) -> Result<u64> {
        let at = |semaphore: vk::Semaphore, stage: vk::PipelineStageFlags2| {
            vk::SemaphoreSubmitInfo::default().semaphore(semaphore).stage_mask(stage)
        };
        let end = vk::PipelineStageFlags2::ALL_COMMANDS;
        let mut waits = Vec::new();
        let mut signals = vec![at(self.semaphore.raw(), end).value(self.submitted + 1)];
        if let Some(present) = present {
            waits.push(at(present.acquired, Access::ACQUIRE_STAGES));
            signals.push(at(present.drawn, end));
        }
        let commands = [vk::CommandBufferSubmitInfo::default().command_buffer(cmd)];
        let info = vk::SubmitInfo2::default()
            .wait_semaphore_infos(&waits)
            .command_buffer_infos(&commands)
            .signal_semaphore_infos(&signals);
        let device = self.semaphore.device();
        // SAFETY: we hold the queue's lock, and the timeline's value only grows.
        unsafe { device.raw.queue_submit2(*device.queue(), &[info], vk::Fence::null()) }
            .context("cannot submit work to the device")?;
        self.submitted += 1;
        Ok(self.submitted)
    }

    /// Blocks until submission `number` has finished.
    pub fn wait(&self, number: u64) -> Result<()> {
        let (semaphores, values) = ([self.semaphore.raw()], [number]);
        let info = vk::SemaphoreWaitInfo::default().semaphores(&semaphores).values(&values);
        // SAFETY: the semaphore is a timeline. A lost device ends the wait with an error.
        unsafe { self.semaphore.device().raw.wait_semaphores(&info, u64::MAX) }
            .context("the device did not finish its work")
    }
}

impl Drop for Timeline {
    fn drop(&mut self) {
        let _ = self.wait(self.submitted);
    }
}
