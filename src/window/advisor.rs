//! Runs `advise` on another thread, for the set-up that is being edited.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};

use anyhow::{Result, ensure};

use super::Wake;
use super::job::Job;
use crate::lab::Lab;
use crate::measure::Interrupted;
use crate::measure::advice::{self, Advice, Question};
use crate::scene::Setup;

#[derive(Default)]
struct Shared {
    percent: AtomicU32,
    stop: AtomicBool,
}

#[derive(Default)]
pub struct Advisor {
    /// What the last search found.
    pub latest: Option<Result<Advice>>,
    shared: Arc<Shared>,
    job: Option<Job<Advice>>,
}

impl Advisor {
    /// Starts a search. If one is running, it is stopped instead, and gives its best so far.
    pub fn start_or_stop(&mut self, lab: &Lab, setup: Setup, question: Question, wake: &Wake) {
        if self.job.is_some() {
            return self.shared.stop.store(true, Ordering::Relaxed);
        }
        (self.shared, self.latest) = Default::default();
        let (lab, shared, redraw) = (lab.clone(), self.shared.clone(), wake.clone());
        let proceed = move |share: f64| {
            let percent = (100.0 * share) as u32;
            if shared.percent.fetch_max(percent, Ordering::Relaxed) < percent {
                redraw();
            }
            ensure!(!shared.stop.load(Ordering::Relaxed), Interrupted);
            Ok(())
        };
        self.job = Some(Job::start(wake, move || advice::run(&lab, &setup, question, &proceed)));
    }

    /// Takes the result, if the search has ended.
    pub fn update(&mut self) {
        self.latest = Job::finished(&mut self.job).or(self.latest.take());
    }

    /// How far the search has come, from 0 to 1, if one is running.
    pub fn progress(&self) -> Option<f32> {
        self.job.as_ref().map(|_| self.shared.percent.load(Ordering::Relaxed) as f32 / 100.0)
    }
}

impl Drop for Advisor {
    fn drop(&mut self) {
        self.shared.stop.store(true, Ordering::Relaxed);
    }
}
