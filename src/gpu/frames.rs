//! Frames in flight. The CPU records one frame while the GPU draws the one before, so all that
//! a frame writes exists twice, once in each *slot*.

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
    commands: Commands,
    kept: Vec<Box<dyn Any>>,
}

/// Paces frames with one timeline semaphore. Dropping it waits for those in flight.
pub struct Frames {
    timeline: Timeline,
    slots: Vec<Slot>,
    retiring: Vec<Box<dyn Any>>,
}

impl Frames {
    /// Makes the slots.
    pub fn new(device: &Arc<Device>) -> Result<Self> {
        let slot =
            |_| Ok(Slot { commands: Commands::new(device, "frame commands")?, kept: Vec::new() });
        let slots = (0..FRAMES_IN_FLIGHT).map(slot).collect::<Result<_>>()?;
        Ok(Self { timeline: Timeline::new(device, "frame timeline")?, slots, retiring: Vec::new() })
    }

    /// Waits for the frame that last used the next slot, and starts recording. A frame that is
    /// never submitted does no harm.
    pub fn begin(&mut self) -> Result<Frame> {
        let number = self.timeline.submitted() + 1;
        self.timeline.wait(number.saturating_sub(FRAMES_IN_FLIGHT as u64))?;
        let slot = self.next_slot();
        Ok(Frame { cmd: self.slots[slot].commands.begin()?, slot })
    }

    /// Holds `resource` until every frame that may use it, the next one too, has finished.
    pub fn keep(&mut self, resource: impl Any) {
        self.retiring.push(Box::new(resource));
    }

    /// Submits the frame without waiting for it.
    pub fn submit(&mut self, frame: Frame, present: Option<PresentSync>) -> Result<()> {
        let slot = &mut self.slots[frame.slot];
        self.timeline.submit(slot.commands.end()?, present)?;
        // `begin` waited for the frame that the slot's old resources were kept for.
        slot.kept = std::mem::take(&mut self.retiring);
        Ok(())
    }

    /// Waits for all submitted frames.
    pub fn finish(&self) -> Result<()> {
        self.timeline.wait(self.timeline.submitted())
    }

    fn next_slot(&self) -> usize {
        self.timeline.submitted() as usize % FRAMES_IN_FLIGHT
    }
}
