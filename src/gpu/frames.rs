//! Frames in flight. The CPU records one frame while the GPU draws the one before, so all that
//! the CPU writes or reads in a frame exists twice, once in each *slot*.

use std::any::Any;
use std::sync::Arc;

use anyhow::Result;
use ash::vk;

use super::Device;
use super::commands::Commands;
use super::sync::{PresentSync, Timeline};

/// How many frames may be unfinished at once. More would add only latency.
pub const FRAMES_IN_FLIGHT: usize = 2;

/// The frame being recorded.
#[derive(Clone, Copy, Debug)]
pub struct Frame {
    /// Its command buffer.
    pub cmd: vk::CommandBuffer,
    /// Which copy of each per-frame resource the GPU has finished with.
    pub slot: usize,
}

struct Slot {
    /// A frame may be sent in two halves, so that the first need not wait for the screen.
    halves: [Commands; 2],
    /// The number of its last submission.
    submitted: u64,
    kept: Vec<Box<dyn Any>>,
}

/// Paces frames with one timeline semaphore. Dropping it waits for those in flight.
pub struct Frames {
    timeline: Timeline,
    slots: Vec<Slot>,
    next_slot: usize,
    /// Which of that slot's command buffers is being recorded.
    half: usize,
    retiring: Vec<Box<dyn Any>>,
}

impl Frames {
    /// Makes the slots.
    pub fn new(device: &Arc<Device>) -> Result<Self> {
        let commands = || Commands::new(device, "frame commands");
        let slot =
            |_| Ok(Slot { halves: [commands()?, commands()?], submitted: 0, kept: Vec::new() });
        let slots = (0..FRAMES_IN_FLIGHT).map(slot).collect::<Result<_>>()?;
        Ok(Self {
            timeline: Timeline::new(device, "frame timeline")?,
            slots,
            next_slot: 0,
            half: 0,
            retiring: Vec::new(),
        })
    }

    /// Waits for the frame that last used the next slot, and starts recording. A frame that is
    /// never submitted does no harm.
    pub fn begin(&mut self) -> Result<Frame> {
        let slot = &mut self.slots[self.next_slot];
        self.timeline.wait(slot.submitted)?;
        self.half = 0;
        Ok(Frame { cmd: slot.halves[0].begin()?, slot: self.next_slot })
    }

    /// Holds `resource` until every frame that may use it, the next one too, has finished.
    pub fn keep(&mut self, resource: impl Any) {
        self.retiring.push(Box::new(resource));
    }

    /// Submits what is recorded so far, which then need not wait for the swapchain's image, and
    /// returns the rest of the frame. Once a frame at most.
    pub fn submit_first_half(&mut self, frame: Frame) -> Result<Frame> {
        let slot = &mut self.slots[frame.slot];
        slot.submitted = self.timeline.submit(slot.halves[0].end()?, None)?;
        self.half = 1;
        Ok(Frame { cmd: slot.halves[1].begin()?, ..frame })
    }

    /// Submits the frame without waiting for it.
    pub fn submit(&mut self, frame: Frame, present: Option<PresentSync>) -> Result<()> {
        let slot = &mut self.slots[frame.slot];
        slot.submitted = self.timeline.submit(slot.halves[self.half].end()?, present)?;
        // `begin` waited for the frame that the slot's old resources were kept for.
        slot.kept = std::mem::take(&mut self.retiring);
        self.next_slot = (frame.slot + 1) % FRAMES_IN_FLIGHT;
        Ok(())
    }

    /// Waits for all submitted frames.
    pub fn finish(&self) -> Result<()> {
        self.timeline.wait(self.timeline.submitted())
    }
}
