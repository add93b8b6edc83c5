//! What the cells cost. Their own times swing with the GPU's clocks under vsync, so the ratios
//! come from a short run of `bench` on another thread, once the user's changes have settled.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, ensure};

use super::Wake;
use super::job::Job;
use crate::lab::Lab;
use crate::measure::bench::{self, Bench};
use crate::measure::sampler::Budget;
use crate::measure::statistics;
use crate::picture::Picture;
use crate::scene::{Presentation, Setup};

/// Frames in the plot.
pub const HISTORY: usize = 120;
const SETTLE: Duration = Duration::from_millis(400);
const SLOWEST_MS: f64 = 300.0;
const BUDGET: Budget = Budget::AtMost(Duration::from_secs(2));

pub struct LiveCost {
    /// For each cell, its times in the latest frames.
    pub history: Vec<VecDeque<f64>>,
    /// The paired figures for the present set-ups, or why there are none. `None` until measured.
    pub bench: Option<Result<Bench>>,
    /// What these are for, and since when.
    subject: Option<(Vec<Setup>, Presentation)>,
    changed: Instant,
    frames: u64,
    cancelled: Arc<AtomicBool>,
    job: Option<Job<Bench>>,
    wake: Wake,
}

impl LiveCost {
    pub fn new(wake: &Wake) -> Self {
        let (changed, wake) = (Instant::now(), wake.clone());
        Self {
            history: Vec::new(),
            bench: None,
            subject: None,
            changed,
            frames: 0,
            cancelled: Arc::default(),
            job: None,
            wake,
        }
    }

    /// Takes in one frame's times, and returns how soon it needs another frame, if it does.
    pub fn update(&mut self, lab: &Lab, picture: &Picture, loading: bool) -> Option<Duration> {
        // Where the lights stand does not change the cost, and they never stop moving.
        let still = |setup: &Setup| {
            setup.changed(|it| {
                it.world.lights.iter_mut().for_each(|light| light.vector = glam::Vec3::Z)
            })
        };
        let presentation = Presentation { wipe: 0.0, ..picture.arrangement().presentation };
        let subject = (lab.experiment.setups().map(still).collect(), presentation);
        if self.subject.as_ref() != Some(&subject) {
            (self.history, self.frames) = (vec![VecDeque::new(); picture.cells().len()], 0);
            (self.subject, self.changed, self.bench) = (Some(subject), Instant::now(), None);
            self.cancelled.store(true, Ordering::Relaxed);
        }
        // A run and a load would each slow the other.
        if loading {
            self.changed = Instant::now();
            self.cancelled.store(true, Ordering::Relaxed);
        }
        self.frames += 1;
        for (times, cell) in self.history.iter_mut().zip(picture.cells()) {
            times.extend(cell.gpu_ms);
            times.drain(..times.len().saturating_sub(HISTORY));
        }

        if let Some(bench) = Job::finished(&mut self.job) {
            self.bench = (!self.cancelled.load(Ordering::Relaxed)).then_some(bench);
        }
        if self.bench.is_some() || self.job.is_some() {
            return None;
        }
        // A cell's time arrives two frames after it was drawn, so a paused window draws a few more.
        if self.frames < 5 {
            return Some(Duration::ZERO);
        }
        // The run shares the window's queue, and would hold up each frame for several passes.
        let quickest = |times: &VecDeque<f64>| times.iter().copied().reduce(f64::min);
        if self.history.iter().filter_map(quickest).any(|ms| ms > SLOWEST_MS) {
            self.bench =
                Some(Err(anyhow!("This is too slow to compare here: use `shadelab bench`.")));
            return None;
        }
        let Some(wait) = SETTLE.checked_sub(self.changed.elapsed()) else {
            self.cancelled = Arc::default();
            let (lab, cancelled) = (lab.clone(), self.cancelled.clone());
            let proceed = move |_: f64| {
                ensure!(!cancelled.load(Ordering::Relaxed), "cancelled");
                Ok(())
            };
            self.job = Some(Job::start(&self.wake, move || bench::run(&lab, BUDGET, &proceed)));
            return None;
        };
        Some(wait)
    }

    /// Each cell's median over the latest frames, which is steady enough to read.
    pub fn times(&self) -> Vec<Option<f64>> {
        let recent =
            |times: &VecDeque<f64>| times.iter().rev().take(60).copied().collect::<Vec<_>>();
        self.history.iter().map(|times| statistics::median(&recent(times))).collect()
    }
}

impl Drop for LiveCost {
    fn drop(&mut self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }
}
