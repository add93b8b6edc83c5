//! The queue, where work is submitted. Its *timeline semaphore* is a counter that the GPU raises as
//! it finishes each submission; the CPU waits for a value. That does all that fences did.

use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result};
use ash::vk;

/// A queue that numbers its submissions from 1.
pub(super) struct Queue {
    pub raw: vk::Queue,
    /// The device makes and destroys it. A queue that only presents has none.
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

/// The family to draw with: if there is a choice, one that has timestamps, then one that presents.
pub(super) fn graphics_family(
    families: &[vk::QueueFamilyProperties],
    can_present: impl Fn(u32) -> bool,
) -> Option<u32> {
    let needed = vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE;
    let able = (0..).zip(families).filter(|(_, family)| family.queue_flags.contains(needed));
    able.min_by_key(|&(index, family)| (family.timestamp_valid_bits == 0, !can_present(index)))
        .map(|(index, _)| index)
}

/// The family and the index of the queue to present with. A present may block while it holds its
/// queue, so it gets one of its own where the device has one to spare.
pub(super) fn present_queue(
    families: &[vk::QueueFamilyProperties],
    graphics: u32,
    can_present: impl Fn(u32) -> bool,
) -> Option<(u32, u32)> {
    let second = (families[graphics as usize].queue_count > 1).then_some((graphics, 1));
    // A driver may present by copying, which a family for video, say, need not be able to do.
    let able = vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE;
    let others = (0..).zip(families).filter(|&(index, _)| index != graphics);
    let (good, last_resort): (Vec<_>, Vec<_>) =
        others.partition(|(_, family)| family.queue_flags.intersects(able));
    let first_queue = |(index, _)| (index, 0);
    (second.into_iter())
        .chain(good.into_iter().map(first_queue))
        .chain([(graphics, 0)])
        .chain(last_resort.into_iter().map(first_queue))
        .find(|&(family, _)| can_present(family))
}

#[cfg(test)]
mod tests {
    use super::*;
    use vk::QueueFlags as Flags;

    fn family(queue_flags: Flags, queue_count: u32) -> vk::QueueFamilyProperties {
        vk::QueueFamilyProperties {
            queue_flags,
            queue_count,
            timestamp_valid_bits: 64,
            ..Default::default()
        }
    }

    #[test]
    fn presenting_gets_a_queue_of_its_own_where_there_is_one() {
        let all = Flags::GRAPHICS | Flags::COMPUTE;
        let (one, many) = (family(all, 1), family(all, 16));
        let (compute, copy) = (family(Flags::COMPUTE, 4), family(Flags::TRANSFER, 1));
        assert_eq!(present_queue(&[many, compute], 0, |_| true), Some((0, 1)));
        assert_eq!(present_queue(&[one, copy, compute], 0, |_| true), Some((2, 0)));
        assert_eq!(present_queue(&[one, copy], 0, |_| true), Some((0, 0)));
        assert_eq!(present_queue(&[one, compute], 0, |family| family == 0), Some((0, 0)));
        assert_eq!(present_queue(&[many, copy], 0, |family| family == 1), Some((1, 0)));
        assert_eq!(present_queue(&[many, compute], 0, |_| false), None);
    }

    #[test]
    fn drawing_prefers_a_family_with_timestamps_that_presents() {
        let timed = family(Flags::GRAPHICS | Flags::COMPUTE, 1);
        let (untimed, compute) = (timed.timestamp_valid_bits(0), family(Flags::COMPUTE, 1));
        assert_eq!(graphics_family(&[compute, untimed, timed], |_| true), Some(2));
        assert_eq!(graphics_family(&[timed, timed], |family| family == 1), Some(1));
        assert_eq!(graphics_family(&[timed, timed], |_| false), Some(0));
        assert_eq!(graphics_family(&[compute], |_| true), None);
    }
}
