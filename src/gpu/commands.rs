//! Command buffers. A `vkCmd` call only writes a command down; the GPU runs it after a submit. So
//! all that a command names must live on, unchanged, until that submission has finished.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::ffi::CString;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::{Result, ensure};
use ash::vk;

use super::{Device, Owned};

/// How far one recording has come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum State {
    #[default]
    Recording,
    /// Vulkan refused to begin, end or submit it.
    Invalid,
    /// Submitted under this number, and not yet waited for.
    Pending(u64),
    /// Run to its end. It may be submitted again.
    Finished,
}

/// A recording's state, shared with the queries that it writes.
#[derive(Default)]
pub(super) struct Progress(Mutex<State>);

impl Progress {
    pub fn lock(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// One command buffer, and all that its commands use. It waits for the GPU before it is reset,
/// submitted again or dropped.
pub struct CommandBuffer {
    raw: vk::CommandBuffer,
    /// Its own, since resetting a whole pool is the cheapest way to record again.
    pool: Owned<vk::CommandPool>,
    kept: RefCell<Vec<Arc<dyn Any + Send + Sync>>>,
    open_labels: Cell<u32>,
    pub(super) progress: Arc<Progress>,
    /// Whether it must not start until all earlier submissions have ended.
    pub(super) runs_alone: Cell<bool>,
}

impl CommandBuffer {
    /// Makes a command buffer, and begins recording.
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
        let (kept, open_labels, progress, runs_alone) = Default::default();
        let mut cmd = Self { raw, pool, kept, open_labels, progress, runs_alone };
        cmd.reset()?;
        Ok(cmd)
    }

    /// The handle, for `vkCmd` calls. Panics if it was submitted and has not been reset since.
    ///
    /// Beyond Vulkan's own rules, whoever records a command promises that:
    ///
    /// - all that it uses belongs to [`Self::device`];
    /// - all that it uses is given to [`Self::keep`], or is borrowed until this buffer is dropped;
    /// - a pass or a query that it begins is ended before safe code gets this buffer again.
    pub fn raw(&self) -> vk::CommandBuffer {
        assert!(self.is_recording(), "the command buffer is not recording: reset it first");
        self.raw
    }

    /// The device that made it.
    pub fn device(&self) -> &Arc<Device> {
        self.pool.device()
    }

    /// Whether commands can be added: from a reset until the next submit.
    pub fn is_recording(&self) -> bool {
        *self.progress.lock() == State::Recording
    }

    /// Panics unless `device` made it. Safe functions that record start with this.
    pub fn assert_device(&self, device: &Arc<Device>) {
        assert!(Arc::ptr_eq(self.device(), device), "the command buffer is another device's");
    }

    /// Shares ownership of `resource` until these commands can no longer run.
    pub fn keep(&self, resource: &Arc<impl Any + Send + Sync>) {
        self.kept.borrow_mut().push(resource.clone());
    }

    /// Opens a heading over the next commands, for validation messages and RenderDoc.
    pub fn begin_label(&self, name: &str) {
        if let Some(debug_utils) = &self.device().debug_utils {
            let name = CString::new(name).unwrap_or_default();
            let label = vk::DebugUtilsLabelEXT::default().label_name(&name);
            // SAFETY: we are recording.
            unsafe { debug_utils.cmd_begin_debug_utils_label(self.raw(), &label) };
        }
        self.open_labels.update(|open| open + 1);
    }

    /// Closes the latest heading. Panics if none is open.
    pub fn end_label(&self) {
        self.open_labels.update(|open| open.checked_sub(1).expect("no label is open"));
        if let Some(debug_utils) = &self.device().debug_utils {
            // SAFETY: we are recording, and a label is open.
            unsafe { debug_utils.cmd_end_debug_utils_label(self.raw()) };
        }
    }

    /// Ends the recording and hands it to the GPU, without waiting for it to run. It can be
    /// submitted again and again.
    pub fn submit(&mut self) -> Result<()> {
        // SAFETY: there are no semaphores.
        unsafe { self.submit_between(&[], &[]) }.map(drop)
    }

    /// The same, after the `waits` and before the `signals`. Returns the submission's number.
    ///
    /// # Safety
    /// The semaphores are as the queue's `submit` demands.
    pub(super) unsafe fn submit_between(
        &mut self,
        waits: &[vk::SemaphoreSubmitInfo],
        signals: &[vk::SemaphoreSubmitInfo],
    ) -> Result<u64> {
        self.wait()?;
        let (device, mut state) = (self.device(), self.progress.lock());
        let before = std::mem::replace(&mut *state, State::Invalid);
        ensure!(before != State::Invalid, "the command buffer failed, and must be reset");
        if before == State::Recording {
            // SAFETY: `&mut self` makes the pool ours alone.
            unsafe { device.raw.end_command_buffer(self.raw) }?;
        }
        let commands = [vk::CommandBufferSubmitInfo::default().command_buffer(self.raw)];
        // SAFETY: it is ended, we waited for its last run, and we will wait for this one.
        let number =
            unsafe { device.queue.submit(&commands, waits, signals, self.runs_alone.get()) }?;
        *state = State::Pending(number);
        Ok(number)
    }

    /// Blocks until the GPU has finished it, if it is pending.
    pub fn wait(&mut self) -> Result<()> {
        let State::Pending(number) = *self.progress.lock() else { return Ok(()) };
        self.device().queue.wait(number)?;
        *self.progress.lock() = State::Finished;
        Ok(())
    }

    /// Waits for the old commands, lets go of what they used, and begins recording anew.
    pub fn reset(&mut self) -> Result<()> {
        self.wait()?;
        self.progress = Arc::new(Progress(Mutex::new(State::Invalid)));
        let device = &self.pool.device().raw;
        // SAFETY: nothing is pending, and `&mut self` makes the pool ours alone.
        unsafe {
            device.reset_command_pool(self.pool.raw(), vk::CommandPoolResetFlags::empty())?;
            device.begin_command_buffer(self.raw, &vk::CommandBufferBeginInfo::default())?;
        }
        self.kept.get_mut().clear();
        (self.open_labels, self.runs_alone) = Default::default();
        *self.progress.lock() = State::Recording;
        Ok(())
    }
}

impl Drop for CommandBuffer {
    fn drop(&mut self) {
        // A lost device uses nothing any more, so errors do not matter.
        let _ = self.wait();
    }
}

/// Records, submits and waits, so all that `record` borrows outlives its commands. For uploads and
/// single pictures: frames must not wait like this.
pub fn run(device: &Arc<Device>, record: impl FnOnce(&CommandBuffer)) -> Result<()> {
    let mut cmd = CommandBuffer::new(device, "one-off commands")?;
    record(&cmd);
    cmd.submit()?;
    cmd.wait()
}
