//! The set-ups worth choosing from: each is quicker than all that look better.

use std::sync::Arc;

use anyhow::Result;
use image::RgbImage;
use serde::Serialize;

use super::judge::{Judge, Worst};
use super::trials::{SEARCH_VIEWS, Trial, Trials};
use crate::measure::bench::Bench;
use crate::measure::flip;
use crate::measure::statistics::Interval;
use crate::measure::verdict::Verdict;
use crate::options::{Plan, label_of_changes};
use crate::scene::Setup;
use crate::scene::experiment::SetupId;

/// How many set-ups are timed properly: of those that look the same, and of the others.
const FINALISTS: [usize; 2] = [2, 3];

/// One set-up, with its time and its error.
#[derive(Clone, Debug, Serialize)]
pub struct Point {
    /// What it changes, in a few words.
    pub label: String,
    /// The same as a value for `--vs`. It is empty for the reference.
    pub vs: String,
    /// One pass.
    pub gpu_ms: Option<Interval>,
    /// Its time over the reference's.
    pub ratio: Option<Interval>,
    /// The same for the drawing alone.
    pub draw_ratio: Option<Interval>,
    /// Whether that is the ratio to go by.
    pub by_drawing: bool,
    /// Whether it is surely quicker.
    pub is_quicker: bool,
    /// The error of its worst view.
    pub patch: f64,
    /// Whether that is below the threshold.
    pub looks_same: bool,
    /// The set-up.
    #[serde(skip)]
    pub setup: Setup,
    /// The reference and the set-up, as they stand in that view.
    #[serde(skip)]
    pub worst_view: [Setup; 2],
    /// Their pictures.
    #[serde(skip)]
    pub pictures: [Arc<RgbImage>; 2],
}

impl Point {
    /// The ratio to go by.
    pub fn leading_ratio(&self) -> Option<Interval> {
        if self.by_drawing { self.draw_ratio } else { self.ratio }
    }

    /// Its estimate, or 1 where there is none.
    pub fn cost(&self) -> f64 {
        self.leading_ratio().map_or(1.0, |ratio| ratio.estimate)
    }

    /// Draws the `worst` view of `setup`, and takes its exact error. It has no times yet.
    fn new(judge: &Judge, setup: &Setup, worst: Worst, max_error: f64) -> Result<Self> {
        let pictures =
            [judge.picture(worst.view)?.clone(), Arc::new(judge.painter(setup)?(worst.view)?)];
        let patch = flip::patch(&pictures[0], &pictures[1]);
        Ok(Self {
            label: label_of_changes(&judge.reference, setup),
            vs: Plan::of(&judge.reference).versus_for(setup),
            gpu_ms: None,
            ratio: None,
            draw_ratio: None,
            by_drawing: false,
            is_quicker: false,
            patch,
            looks_same: patch < max_error,
            setup: setup.clone(),
            worst_view: [
                judge.in_view(&judge.reference, worst.view)?,
                judge.in_view(setup, worst.view)?,
            ],
            pictures,
        })
    }

    /// Takes its times from the set-up `id` of `bench`, whose first is the reference.
    pub(super) fn take_times(&mut self, bench: &Bench, id: SetupId) {
        let (comparison, one) =
            (bench.comparison(id), Some(Interval { estimate: 1.0, low: 1.0, high: 1.0 }));
        self.gpu_ms = bench.timing(id).gpu_ms;
        (self.ratio, self.draw_ratio) =
            comparison.map_or((one, one), |it| (it.ratio, it.draw_ratio));
        self.by_drawing = comparison.is_some_and(|it| it.by_drawing);
        self.is_quicker = comparison.is_some_and(|it| it.verdict == Verdict::Faster);
    }
}

/// The reference, and the most promising of the `trials`. Those that look the same have also been
/// checked in the views that the search did not use.
pub(super) fn finalists(trials: &mut Trials) -> Result<Vec<Point>> {
    let (judge, max_error) = (trials.judge, trials.max_error);
    let mut by_cost: Vec<Trial> = trials.all[1..].to_vec();
    by_cost.sort_by(|a, b| a.cost.total_cmp(&b.cost));

    let mut points = vec![Point::new(judge, &judge.reference, Worst::default(), max_error)?];
    let (mut least_error, mut passing) = (f64::MAX, 0);
    for trial in by_cost.iter().filter(|trial| trial.worst.patch < max_error) {
        if passing < FINALISTS[0] && (passing == 0 || trial.worst.patch < 0.8 * least_error) {
            let point = Point::new(judge, &trial.setup, trials.check(trial)?, max_error)?;
            (least_error, passing) =
                (least_error.min(point.patch), passing + usize::from(point.looks_same));
            points.push(point);
        }
    }

    let best_cost = trials.best().cost;
    by_cost.retain(|trial| !trials.passes(trial) && trial.cost < best_cost);
    let mut different = keep_pareto(by_cost, |trial| trial.worst.patch);
    // Both ends stay.
    while different.len() > FINALISTS[1] {
        different.remove(different.len() / 2);
    }
    for trial in different {
        points.push(Point::new(
            judge,
            &trial.setup,
            trial.worst.max(judge.worst(&trial.setup, 0..SEARCH_VIEWS, f64::MAX)?),
            max_error,
        )?);
    }
    Ok(points)
}

/// Of items that run from cheapest to dearest, those with less `error` than all before them.
pub(super) fn keep_pareto<T>(mut items: Vec<T>, error: impl Fn(&T) -> f64) -> Vec<T> {
    let mut least = f64::MAX;
    items.retain(|item| {
        let is_better = error(item) < least;
        least = least.min(error(item));
        is_better
    });
    items
}
