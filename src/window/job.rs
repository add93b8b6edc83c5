//! Work on another thread, so that the window never freezes for it.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};

use super::Wake;

/// How long closing the window waits for a job. A compile cannot be stopped, and may take minutes.
const PATIENCE: Duration = Duration::from_millis(500);

static LEFT_RUNNING: AtomicBool = AtomicBool::new(false);

/// Whether a window was closed while a thread of its own was still at work, perhaps in the driver.
pub fn has_left_threads_running() -> bool {
    LEFT_RUNNING.load(Ordering::Relaxed)
}

/// Dropping it waits a little for the thread, and then leaves it running.
pub struct Job<T> {
    result: Receiver<Result<T>>,
    thread: Option<JoinHandle<()>>,
    pub started: Instant,
}

/// Asks for a frame when its thread ends, even by a panic.
struct WakeOnExit(Wake);

impl Drop for WakeOnExit {
    fn drop(&mut self) {
        (self.0)();
    }
}

impl<T: Send + 'static> Job<T> {
    /// Starts `work`, and asks for a frame when it ends.
    pub fn start(wake: &Wake, work: impl FnOnce() -> Result<T> + Send + 'static) -> Self {
        let ((sender, result), wake) = (mpsc::channel(), WakeOnExit(wake.clone()));
        let thread = thread::spawn(move || {
            // Locals drop in reverse, so the frame comes only once the channel has closed.
            let _wake = wake;
            let sender = sender;
            let _ = sender.send(work());
        });
        Self { result, thread: Some(thread), started: Instant::now() }
    }

    /// The result, if the job ends within `patience`. A thread that died gives an error.
    pub fn wait(&self, patience: Duration) -> Option<Result<T>> {
        match self.result.recv_timeout(patience) {
            Ok(result) => Some(result),
            Err(RecvTimeoutError::Timeout) => None,
            Err(RecvTimeoutError::Disconnected) => Some(Err(anyhow!(
                "a fault in shadelab stopped this work: the terminal has the details"
            ))),
        }
    }

    /// Empties `slot` and returns the result, if its job has ended.
    pub fn finished(slot: &mut Option<Self>) -> Option<Result<T>> {
        let result = slot.as_ref()?.wait(Duration::ZERO)?;
        *slot = None;
        Some(result)
    }
}

impl<T> Drop for Job<T> {
    fn drop(&mut self) {
        match self.result.recv_timeout(PATIENCE) {
            Err(RecvTimeoutError::Timeout) => LEFT_RUNNING.store(true, Ordering::Relaxed),
            _ => drop(self.thread.take().map(JoinHandle::join)),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;

    #[test]
    fn a_thread_that_dies_asks_for_a_frame_and_gives_an_error() {
        let (sender, woken) = mpsc::channel();
        let wake: Wake = Arc::new(move || sender.send(()).unwrap());
        let mut job = Some(Job::<()>::start(&wake, || panic!("on purpose")));
        woken.recv().unwrap();
        assert!(Job::finished(&mut job).unwrap().is_err() && job.is_none());
    }
}
