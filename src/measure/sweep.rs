//! Cost along one axis.

use std::time::Duration;

use anyhow::{Context, Result};
use serde::Serialize;

use super::axis::{Axis, Step};
use super::bench::{self, Bench};
use super::lab::NothingCovered;
use super::sampler::Budget;
use super::statistics::Interval;
use super::{Lab, crossover};
use crate::scene::{LightingStage, MeshSource, limits};

/// The time for each point, unless the user gives one.
pub const DEFAULT_BUDGET: Budget = Budget::AtMost(Duration::from_secs(3));

/// The figures at one place on the axis.
#[derive(Clone, Debug, Serialize)]
pub struct Point {
    /// The place.
    pub value: f64,
    /// The mesh's triangles there.
    pub triangles: u64,
    /// The figures.
    #[serde(flatten)]
    pub bench: Bench,
}

/// Where one stage overtakes another.
#[derive(Clone, Debug, Serialize)]
pub struct Crossover {
    /// The model's name.
    pub model: String,
    /// The first stage.
    pub baseline: LightingStage,
    /// The other.
    pub candidate: LightingStage,
    /// The place, if there is one in range.
    pub value: Option<Interval>,
    /// The stage that is cheaper past it.
    pub cheaper_beyond: Option<LightingStage>,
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
    /// The values at which the mesh covered no pixel.
    pub empty: Vec<f64>,
    /// Whether it was stopped early.
    pub interrupted: bool,
    /// The error that stopped it early, if one did.
    pub failure: Option<String>,
}

/// The error with which `proceed` stops a sweep and keeps its points.
#[derive(Debug)]
pub struct Interrupted;

impl std::fmt::Display for Interrupted {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str("interrupted before the first point was measured")
    }
}

impl Sweep {
    /// The ratio of comparison `index` at each point that has one.
    pub fn ratios(&self, index: usize) -> Vec<(f64, Interval)> {
        self.points
            .iter()
            .filter_map(|point| Some((point.value, point.bench.comparisons[index].ratio?)))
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
    if over == Axis::Triangles && matches!(lab.scene.mesh, MeshSource::File(_)) {
        let own = (lab.triangles() >> (2 * lab.scene.subdivide)) as f64;
        for step in &mut steps {
            step.scene.subdivide = (step.value / own).log(4.0).round() as u32;
            step.value = own * 4_f64.powi(step.scene.subdivide as i32);
            limits::check_triangles(step.value as u64)?;
        }
    }
    steps.sort_by(|a, b| a.value.total_cmp(&b.value));
    steps.dedup_by(|a, b| a.scene == b.scene);

    let mut sweep = Sweep {
        over,
        points: Vec::new(),
        crossovers: Vec::new(),
        empty: Vec::new(),
        interrupted: false,
        failure: None,
    };
    let count = steps.len() as f64;
    for (done, Step { value, scene }) in steps.into_iter().enumerate() {
        let point = lab.with(scene).and_then(|lab| {
            let bench = bench::run(&lab, budget, &|share| proceed((done as f64 + share) / count))?;
            Ok(Point { value, triangles: lab.triangles(), bench })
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
    for (index, comparison) in first.bench.comparisons.iter().enumerate() {
        let (baseline, candidate, ratios) =
            (comparison.baseline, comparison.candidate, sweep.ratios(index));
        let value = crossover::find(&ratios);
        let beyond = value.and_then(|value| ratios.iter().find(|(at, _)| *at >= value.high));
        let cheaper_beyond =
            beyond.map(|(_, ratio)| if ratio.estimate < 1.0 { candidate } else { baseline });
        sweep.crossovers.push(Crossover {
            model: comparison.model.clone(),
            baseline,
            candidate,
            value,
            cheaper_beyond,
        });
    }
    Ok(sweep)
}
