//! What each set-up costs, and the figures that explain it.

use std::time::Duration;

use anyhow::Result;
use glam::UVec2;
use serde::Serialize;

use super::sampler::Budget;
use super::statistics::{self, Interval};
use super::timings::{self, Timings};
use super::verdict::Verdict;
use crate::gpu::queries;
use crate::lab::{Coverage, Lab};
use crate::render::Target;
use crate::scene::experiment::{Entry, Pair, SetupId};
use crate::scene::{LightingStage, Setup, limits};

/// Keeps a whole run under 10 seconds, unless the scene is too heavy for five rounds in that time.
pub const DEFAULT_BUDGET: Budget = Budget::AtMost(Duration::from_secs(8));

/// One set-up.
#[derive(Clone, Debug, Serialize)]
pub struct Timing {
    /// Which one.
    #[serde(skip)]
    pub id: SetupId,
    /// What tells it from the others.
    pub label: String,
    /// The model's name.
    pub model: String,
    /// The stage.
    pub stage: LightingStage,
    /// One pass, between timestamps.
    pub gpu_ms: Option<Interval>,
    /// One pass, as the CPU saw it: the median.
    pub wall_ms: Option<f64>,
    /// What the pass costs over an unlit one.
    pub lighting_ms: Option<Interval>,
    /// How many samples counted.
    pub samples: usize,
    /// Runs of the vertex shader, as the driver counts them.
    pub vertex_invocations: Option<u64>,
    /// Runs of the fragment shader, as the driver counts them.
    pub fragment_invocations: Option<u64>,
    /// Pixels that the mesh covers.
    pub covered_pixels: u64,
    /// The triangles of the mesh.
    pub triangles: u64,
}

/// One set-up against another.
#[derive(Clone, Debug, Serialize)]
pub struct Comparison {
    /// Which two: the baseline, then the candidate.
    #[serde(skip)]
    pub ids: [SetupId; 2],
    /// The name of the candidate's model.
    pub model: String,
    /// What tells the baseline from the candidate, such as its stage.
    pub baseline: String,
    /// What tells the candidate from the baseline.
    pub candidate: String,
    /// The candidate's time over the baseline's.
    pub ratio: Option<Interval>,
    /// The candidate's time less the baseline's.
    pub difference_ms: Option<Interval>,
    /// What that allows us to say.
    pub verdict: Verdict,
}

/// One pipeline against itself.
#[derive(Clone, Debug, Serialize)]
pub struct Control {
    /// It should hold 1.
    pub ratio: Option<Interval>,
}

/// The figures for one experiment.
#[derive(Clone, Debug, Serialize)]
pub struct Bench {
    /// Each set-up.
    pub results: Vec<Timing>,
    /// Each pair.
    pub comparisons: Vec<Comparison>,
    /// The check on the method.
    pub control: Control,
    /// A pass that only clears the first set-up's target.
    pub floor_ms: Option<f64>,
    /// The first set-up's covered pixels over all its triangles.
    pub pixels_per_triangle: f64,
    /// Passes in each sample.
    pub passes_per_sample: u32,
    /// Samples whose stamps were zero or reversed.
    pub dropped_samples: u64,
    /// Where the floor is most of a pass: a size at which it should not be.
    pub telling_size: Option<[u32; 2]>,
    /// With several layers: whether the device skipped shading the hidden ones.
    pub overdraw_removed: Option<bool>,
}

impl Bench {
    /// The figures of one set-up of its experiment.
    pub fn timing(&self, id: SetupId) -> &Timing {
        self.results.iter().find(|timing| timing.id == id).expect("every set-up is timed")
    }

    /// The comparison in which this set-up is the candidate, unless it is a baseline.
    pub fn comparison(&self, candidate: SetupId) -> Option<&Comparison> {
        self.comparisons.iter().find(|comparison| comparison.ids[1] == candidate)
    }
}

/// Times every set-up of the lab's experiment.
pub fn run(lab: &Lab, budget: Budget, proceed: &dyn Fn(f64) -> Result<()>) -> Result<Bench> {
    let (experiment, first) = (&lab.experiment, lab.experiment.first());
    let covered = covered_pixels(lab)?;
    let timings = &timings::run(lab, budget, proceed)?;
    let timed = experiment.entries().zip(covered);
    let results: Vec<Timing> = timed
        .map(|(entry, covered)| timing(lab, timings, entry, covered))
        .collect::<Result<_>>()?;

    let Timings { samples, of, .. } = timings;
    let control = samples.ratio(of[&first.id].pass, timings.control);
    let floor_share = |entry: &Entry| {
        samples.ratio(of[&entry.id].pass, of[&entry.id].floor).map_or(0.0, |share| share.estimate)
    };
    let compare = |Pair { baseline, candidate }: Pair| {
        let (a, b) = (of[&baseline.id].pass, of[&candidate.id].pass);
        let too_light = floor_share(baseline).max(floor_share(candidate)) > 0.5;
        Comparison {
            ids: [baseline.id, candidate.id],
            model: candidate.setup.settings.model.name.clone(),
            baseline: baseline.name.clone(),
            candidate: candidate.name.clone(),
            ratio: samples.ratio(a, b),
            difference_ms: samples.difference_ms(a, b),
            verdict: Verdict::judge(samples.ratio(a, b), control, too_light),
        }
    };
    let lit = experiment.entries().filter(|entry| entry.setup.settings.model.is_lit());
    let overdraw_removed = results.iter().find_map(|timing| {
        let layers = u64::from(experiment.entry(timing.id).setup.settings.layers);
        let shaded = timing
            .fragment_invocations
            .filter(|_| layers > 1 && timing.stage != LightingStage::Deferred)?;
        Some(4 * shaded < 3 * timing.covered_pixels * layers)
    });
    Ok(Bench {
        comparisons: experiment.pairs().map(compare).collect(),
        control: Control { ratio: control },
        floor_ms: samples.gpu_ms(of[&first.id].floor).map(|floor| floor.estimate),
        pixels_per_triangle: results[0].covered_pixels as f64 / results[0].triangles as f64,
        passes_per_sample: samples.passes,
        dropped_samples: samples.dropped,
        telling_size: telling_size(
            first.setup.settings.size(),
            lit.map(floor_share).fold(0.0, f64::max),
        ),
        overdraw_removed,
        results,
    })
}

/// How many pixels each set-up covers. One that covers none is an error.
pub(super) fn covered_pixels(lab: &Lab) -> Result<Vec<u64>> {
    let mut counted: Vec<(Setup, u64)> = Vec::new();
    for setup in lab.experiment.setups() {
        let view = Coverage::setup(setup)?;
        let pixels = match counted.iter().find(|(known, _)| *known == view) {
            Some(&(_, pixels)) => pixels,
            None => lab.coverage(setup)?.pixels,
        };
        counted.push((view, pixels));
    }
    Ok(counted.into_iter().map(|(_, pixels)| pixels).collect())
}

fn timing(
    lab: &Lab,
    Timings { samples, of, .. }: &Timings,
    entry: &Entry,
    covered_pixels: u64,
) -> Result<Timing> {
    let (own, settings) = (of[&entry.id], &entry.setup.settings);
    let walls: Vec<f64> = samples.of(own.pass).map(|sample| sample.wall_ms).collect();
    let gpu_ms = samples.gpu_ms(own.pass);
    let pass = lab.pass(&Target::new(lab.device(), Lab::target_desc(settings))?, &entry.setup)?;
    let invocations = queries::count_invocations(lab.device(), |cmd| pass.record(cmd))?;
    Ok(Timing {
        id: entry.id,
        label: entry.label.clone(),
        model: settings.model.name.clone(),
        stage: settings.stage,
        gpu_ms,
        wall_ms: gpu_ms.and(statistics::median(&walls)),
        lighting_ms: samples.difference_ms(own.unlit, own.pass),
        samples: walls.len(),
        vertex_invocations: invocations.map(|runs| runs.vertex),
        fragment_invocations: invocations.map(|runs| runs.fragment),
        covered_pixels,
        triangles: lab.triangles(&entry.setup)?,
    })
}

/// Where the floor is over half of a pass, the size at which the rest would be four times it,
/// taking the floor to be a fixed cost, as it mostly is on a GPU.
fn telling_size(size: UVec2, floor_share: f64) -> Option<[u32; 2]> {
    let factor = (4.0 * floor_share / (1.0 - floor_share).max(0.05)).sqrt().ceil() as u32;
    (floor_share > 0.5).then(|| (size * factor.min(limits::MAX_SIDE / size.max_element())).into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_light_scene_is_told_a_larger_size_within_the_limit() {
        let size = UVec2::new(800, 600);
        assert_eq!(telling_size(size, 0.3), None);
        assert_eq!(telling_size(size, 0.6), Some([2400, 1800]));
        assert_eq!(telling_size(size * 10, 1.1), Some([16000, 12000]));
    }
}
