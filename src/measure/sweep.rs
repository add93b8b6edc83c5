//! Cost along one axis.

use std::time::Duration;

use anyhow::{Context, Result};
use serde::Serialize;

use super::axis::{Axis, Step};
use super::bench::{self, Bench};
use super::sampler::Budget;
use super::statistics::{self, Interval};
use super::{Interrupted, crossover};
use crate::lab::{Lab, NothingCovered};
use crate::scene::experiment::SetupId;

/// The time for each point, unless the user gives one.
pub const DEFAULT_BUDGET: Budget = Budget::AtMost(Duration::from_secs(3));

/// The figures at one place on the axis.
#[derive(Clone, Debug, Serialize)]
pub struct Point {
    /// The place.
    pub value: f64,
    /// The first set-up's triangles there.
    pub triangles: u64,
    /// The figures.
    #[serde(flatten)]
    pub bench: Bench,
}

/// Where one set-up overtakes another.
#[derive(Clone, Debug, Serialize)]
pub struct Crossover {
    /// Which two: the baseline, then the candidate.
    #[serde(skip)]
    pub ids: [SetupId; 2],
    /// The name of the candidate's model.
    pub model: String,
    /// What tells the baseline from the candidate, such as its stage.
    pub baseline: String,
    /// What tells the candidate from the baseline.
    pub candidate: String,
    /// The place, if there is one in range.
    pub value: Option<Interval>,
    /// The one of the two that is cheaper past it.
    pub cheaper_beyond: Option<String>,
}

/// What one more light costs a set-up.
#[derive(Clone, Debug, Serialize)]
pub struct LightCost {
    /// The set-up's label.
    pub label: String,
    /// The slope of the line that best fits its times.
    pub ms: f64,
}

/// A finished or interrupted sweep.
#[derive(Clone, Debug, Serialize)]
pub struct Sweep {
    /// The axis.
    pub over: Axis,
    /// The points that were measured, in rising order.
    pub points: Vec<Point>,
    /// One for each comparison.
    pub crossovers: Vec<Crossover>,
    /// In a sweep over lights, one for each set-up that was timed at two or more points.
    pub per_light: Vec<LightCost>,
    /// The values at which the mesh covered no pixel.
    pub empty: Vec<f64>,
    /// Whether it was stopped early.
    pub interrupted: bool,
    /// The error that stopped it early, if one did.
    pub failure: Option<String>,
}

impl Sweep {
    /// Whether the ratios of `candidate` are those of drawing alone. If one point needs that, all
    /// get it, so that they make one curve.
    pub fn by_drawing(&self, candidate: SetupId) -> bool {
        self.points
            .iter()
            .any(|point| point.bench.comparison(candidate).is_some_and(|it| it.by_drawing))
    }

    /// The ratio of `candidate` to its baseline at `point`.
    pub fn ratio(&self, point: &Point, candidate: SetupId) -> Option<Interval> {
        let comparison = point.bench.comparison(candidate)?;
        if self.by_drawing(candidate) { comparison.draw_ratio } else { comparison.ratio }
    }

    /// The same at each point that has one.
    pub fn ratios(&self, candidate: SetupId) -> Vec<(f64, Interval)> {
        self.points
            .iter()
            .filter_map(|point| Some((point.value, self.ratio(point, candidate)?)))
            .collect()
    }
}

/// Benchmarks each step with `budget`.
pub fn run(
    lab: &Lab,
    over: Axis,
    mut steps: Vec<Step>,
    budget: Budget,
    proceed: &dyn Fn(f64) -> Result<()>,
) -> Result<Sweep> {
    if over == Axis::Triangles {
        steps.iter_mut().try_for_each(|step| step.subdivide_files(lab))?;
    }
    steps.sort_by(|a, b| a.value.total_cmp(&b.value));
    steps.dedup_by(|a, b| a.experiment == b.experiment);

    let mut sweep = Sweep {
        over,
        points: Vec::new(),
        crossovers: Vec::new(),
        per_light: Vec::new(),
        empty: Vec::new(),
        interrupted: false,
        failure: None,
    };
    let count = steps.len() as f64;
    for (done, Step { value, experiment }) in steps.into_iter().enumerate() {
        let point = lab.with(experiment).and_then(|lab| {
            let bench = bench::run(&lab, budget, &|share| proceed((done as f64 + share) / count))?;
            Ok(Point { value, triangles: lab.triangles(&lab.experiment.first().setup)?, bench })
        });
        match point {
            Ok(point) => sweep.points.push(point),
            Err(error) if error.is::<NothingCovered>() => sweep.empty.push(value),
            Err(error) if !sweep.points.is_empty() => {
                sweep.interrupted = error.is::<Interrupted>();
                sweep.failure = (!sweep.interrupted)
                    .then(|| format!("the sweep stopped at {value} {}: {error:#}", over.unit()));
                break;
            }
            Err(error) => return Err(error),
        }
    }
    let first = sweep.points.first().context(NothingCovered)?;
    for bench::Comparison { ids, model, baseline, candidate, .. } in first.bench.comparisons.clone()
    {
        let ratios = sweep.ratios(ids[1]);
        let value = crossover::find(&ratios);
        let beyond = value.and_then(|value| ratios.iter().find(|(at, _)| *at >= value.high));
        let cheaper_beyond =
            beyond.map(
                |(_, ratio)| {
                    if ratio.estimate < 1.0 { candidate.clone() } else { baseline.clone() }
                },
            );
        sweep.crossovers.push(Crossover { ids, model, baseline, candidate, value, cheaper_beyond });
    }
    for entry in lab.experiment.entries().filter(|_| over == Axis::Lights) {
        let time =
            |point: &Point| Some([point.value, point.bench.timing(entry.id).gpu_ms?.estimate]);
        let slope = statistics::slope(&Vec::from_iter(sweep.points.iter().filter_map(time)));
        sweep.per_light.extend(slope.map(|ms| LightCost { label: entry.label.clone(), ms }));
    }
    Ok(sweep)
}
