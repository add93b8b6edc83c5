//! The queue, where work is submitted. Its *timeline semaphore* is a counter that the GPU raises as
//! it finishes each submission; the CPU waits for a value. That does all that fences did.

use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result};
use ash::vk;

/// A queue that numbers its submissions from 1.
pub(super) struct Queue {
    pub raw: vk::Queue,
    /// The device makes and destroys it.
    pub timeline: vk::Semaphore,
    /// The latest number. Vulkan lets one thread at a time use a queue: the one that holds this.
    submitted: Mutex<u64>,
    device: ash::Device,
}

impl Queue {
    /// Wraps one of `device`'s queues, as yet without a timeline.
    pub fn new(device: &ash::Device, raw: vk::Queue) -> Self {
        let timeline = vk::Semaphore::null();
        Self { raw, timeline, submitted: Mutex::new(0), device: device.clone() }
    }

    /// Makes the queue this thread's alone, and gives the number of the latest submission.
    pub fn lock(&self) -> MutexGuard<'_, u64> {
        self.submitted.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Hands `commands` to the GPU, and returns the submission's number without waiting. It starts
    /// after the `waits`, and if `alone` after all earlier submissions have ended.
    ///
    /// # Safety
    /// The command buffers are ended and not pending. Each of the `waits` has a signal on its way,
    /// and none of the `signals` has. All live until the submission has finished.
    pub unsafe fn submit(
        &self,
        commands: &[vk::CommandBufferSubmitInfo],
        waits: &[vk::SemaphoreSubmitInfo],
        signals: &[vk::SemaphoreSubmitInfo],
        alone: bool,
    ) -> Result<u64> {
        let mut submitted = self.lock();
        let timeline = at_stage(self.timeline, vk::PipelineStageFlags2::ALL_COMMANDS);
        let (mut waits, mut signals) = (waits.to_vec(), signals.to_vec());
        waits.extend(alone.then_some(timeline.value(*submitted)));
        signals.push(timeline.value(*submitted + 1));
        let info = vk::SubmitInfo2::default()
            .wait_semaphore_infos(&waits)
            .command_buffer_infos(commands)
            .signal_semaphore_infos(&signals);
        // SAFETY: we hold the lock, the timeline's value only grows, and the rest is promised.
        unsafe { self.device.queue_submit2(self.raw, &[info], vk::Fence::null()) }
            .context("cannot submit work to the device")?;
        *submitted += 1;
        Ok(*submitted)
    }

    /// Blocks until submission `number` has finished.
    pub fn wait(&self, number: u64) -> Result<()> {
        let (semaphores, values) = ([self.timeline], [number]);
        let info = vk::SemaphoreWaitInfo::default().semaphores(&semaphores).values(&values);
        // SAFETY: the semaphore is a timeline. A lost device ends the wait with an error.
        unsafe { self.device.wait_semaphores(&info, u64::MAX) }
            .context("the device did not finish its work")
    }

    /// Waits for all that is queued, presents too. For resizing and teardown, never for a frame.
    pub fn wait_idle(&self) {
        let _lock = self.lock();
        // SAFETY: we hold the lock. A lost device is idle too, so errors do not matter.
        let _ = unsafe { self.device.queue_wait_idle(self.raw) };
    }
}

/// Describes waiting for `semaphore` before `stage`, or signalling it after.
pub(super) fn at_stage(
    semaphore: vk::Semaphore,
    stage: vk::PipelineStageFlags2,
) -> vk::SemaphoreSubmitInfo<'static> {
    vk::SemaphoreSubmitInfo::default().semaphore(semaphore).stage_mask(stage)
}
