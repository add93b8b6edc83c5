//! Work on another thread, so that the window never freezes for it.

use std::sync::mpsc::{self, Receiver};
use std::thread::{self, JoinHandle};

use super::Wake;

/// Dropping it waits for the thread, so that none is inside the driver when the program ends.
pub struct Job<T> {
    result: Receiver<T>,
    thread: Option<JoinHandle<()>>,
}

impl<T: Send + 'static> Job<T> {
    /// Starts `work`, and asks for a frame when it ends.
    pub fn start(wake: &Wake, work: impl FnOnce() -> T + Send + 'static) -> Self {
        let ((sender, result), wake) = (mpsc::channel(), wake.clone());
        let thread = thread::spawn(move || {
            let _ = sender.send(work());
            wake();
        });
        Self { result, thread: Some(thread) }
    }

    /// Empties `slot` and returns the result, if its job has ended.
    pub fn finished(slot: &mut Option<Self>) -> Option<T> {
        let result = slot.as_ref()?.result.try_recv().ok()?;
        *slot = None;
        Some(result)
    }
}

impl<T> Drop for Job<T> {
    fn drop(&mut self) {
        let _ = self.thread.take().map(JoinHandle::join);
    }
}
