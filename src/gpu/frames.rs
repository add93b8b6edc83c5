//! Frames in flight. The CPU records one frame while the GPU draws the one before, so all that
//! the CPU writes in a frame exists more than once.

use std::sync::Arc;

use anyhow::Result;

use super::{CommandBuffer, Device};

/// How many frames may be unfinished at once. More would add only latency.
pub const FRAMES_IN_FLIGHT: usize = 2;

/// A command buffer for each frame in flight. They take turns.
pub struct Frames {
    buffers: Vec<CommandBuffer>,
    current: usize,
}

impl Frames {
    /// Makes the command buffers.
    pub fn new(device: &Arc<Device>) -> Result<Self> {
        let buffer = |_| CommandBuffer::new(device, "frame commands");
        Ok(Self { buffers: (0..FRAMES_IN_FLIGHT).map(buffer).collect::<Result<_>>()?, current: 0 })
    }

    /// Waits for the frame before last, and begins recording into its command buffer. A frame that
    /// is never submitted does no harm, and does not use up a turn.
    pub fn begin(&mut self) -> Result<&mut CommandBuffer> {
        if !self.current().is_recording() {
            self.current = (self.current + 1) % FRAMES_IN_FLIGHT;
        }
        self.current().reset()?;
        Ok(self.current())
    }

    /// The command buffer that was last begun.
    pub fn current(&mut self) -> &mut CommandBuffer {
        &mut self.buffers[self.current]
    }

    /// Waits for all submitted frames.
    pub fn finish(&mut self) -> Result<()> {
        self.buffers.iter_mut().try_for_each(CommandBuffer::wait)
    }
}

/// Copies of something that the CPU writes in each frame. A command buffer keeps the copy that it
/// reads, so one that nobody shares is free, and there come to be as many as frames in flight.
pub struct PerFrame<T>(Vec<Arc<T>>);

impl<T> Default for PerFrame<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> PerFrame<T> {
    /// A copy that no command buffer holds, from `make` if all are held. It becomes the latest.
    pub fn writable(&mut self, make: impl FnOnce() -> Result<T>) -> Result<&mut T> {
        let copy = match self.0.iter_mut().position(|copy| Arc::get_mut(copy).is_some()) {
            Some(free) => self.0.remove(free),
            None => Arc::new(make()?),
        };
        self.0.push(copy);
        Ok(self.0.last_mut().and_then(Arc::get_mut).expect("nobody shares this copy"))
    }

    /// The copy that was last written, for a command buffer to keep. Panics if there is none.
    pub fn latest(&self) -> &Arc<T> {
        self.0.last().expect("a copy was written")
    }
}
