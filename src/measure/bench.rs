//! What each model costs at each stage, and the figures that explain it.

use std::time::Duration;

use anyhow::Result;
use glam::UVec2;
use serde::Serialize;

use super::Lab;
use super::sample_queue::Workload;
use super::sampler::{self, Budget};
use super::samples::Samples;
use super::statistics::{self, Interval};
use super::verdict::Verdict;
use crate::gpu::queries::{self, Clock};
use crate::render::Pass;
use crate::scene::{LightingModel, LightingStage, limits};

/// Keeps a whole run under 10 seconds, unless the scene is too heavy for five rounds in that time.
pub const DEFAULT_BUDGET: Budget = Budget::AtMost(Duration::from_secs(8));

/// One model at one stage.
#[derive(Clone, Debug, Serialize)]
pub struct Timing {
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
}

/// One stage against the first, for one model.
#[derive(Clone, Debug, Serialize)]
pub struct Comparison {
    /// The model's name.
    pub model: String,
    /// The first stage.
    pub baseline: LightingStage,
    /// The other.
    pub candidate: LightingStage,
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

/// The figures for one scene.
#[derive(Clone, Debug, Serialize)]
pub struct Bench {
    /// Each model at each stage.
    pub results: Vec<Timing>,
    /// Each later stage against the first.
    pub comparisons: Vec<Comparison>,
    /// The check on the method.
    pub control: Control,
    /// A pass that only clears.
    pub floor_ms: Option<f64>,
    /// Covered pixels over all triangles.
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

/// Times every model of the lab's scene at every stage.
pub fn run(lab: &Lab, budget: Budget, proceed: &dyn Fn(f64) -> Result<()>) -> Result<Bench> {
    Clock::of(lab.device())?;
    let covered_pixels = lab.coverage()?.pixels;
    let scene = &lab.scene;
    let subjects: Vec<(&LightingModel, LightingStage)> = scene
        .models
        .iter()
        .flat_map(|model| scene.stages.iter().map(move |&stage| (model, stage)))
        .collect();

    // All share one target, so that none is luckier in where its memory lies.
    let (target, unlit) = (lab.target()?, LightingModel::unlit());
    let passes = subjects
        .iter()
        .chain(&[subjects[0], (&unlit, LightingStage::Pixel)])
        .map(|&(model, stage)| lab.pass(&target, model, stage))
        .collect::<Result<Vec<Pass>>>()?;
    let [control, unlit, floor] = [0, 1, 2].map(|extra| subjects.len() + extra);
    let mut workloads: Vec<Workload> = passes.iter().map(Workload::of).collect();
    workloads[unlit].context = true;
    workloads.push(Workload { record: Box::new(|cmd| passes[0].record_clear(cmd)), context: true });

    let first_stage = |index: usize| index - index % scene.stages.len();
    let pairs: Vec<(usize, usize)> = (0..subjects.len())
        .map(|index| (first_stage(index), index))
        .filter(|(a, b)| a != b)
        .collect();
    let precise = |samples: &Samples| {
        let known =
            |&(a, b): &(usize, usize)| samples.ratio(a, b).is_some_and(statistics::is_precise);
        pairs.iter().chain(&[(0, control)]).all(known)
    };
    let samples = sampler::sample(lab.device(), &workloads, budget, precise, proceed)?;

    let mut results = Vec::new();
    for (index, &(model, stage)) in subjects.iter().enumerate() {
        let walls: Vec<f64> = samples.of(index).map(|sample| sample.wall_ms).collect();
        let gpu_ms = samples.gpu_ms(index);
        let invocations =
            queries::count_invocations(lab.device(), |cmd| passes[index].record(cmd))?;
        results.push(Timing {
            model: model.name.clone(),
            stage,
            gpu_ms,
            wall_ms: gpu_ms.and(statistics::median(&walls)),
            lighting_ms: samples.difference_ms(unlit, index),
            samples: walls.len(),
            vertex_invocations: invocations.map(|runs| runs.vertex),
            fragment_invocations: invocations.map(|runs| runs.fragment),
            covered_pixels,
        });
    }
    let control = samples.ratio(0, control);
    let floor_share =
        |index: usize| samples.ratio(index, floor).map_or(0.0, |share| share.estimate);
    let compare = |&(baseline, candidate): &(usize, usize)| {
        let ratio = samples.ratio(baseline, candidate);
        Comparison {
            model: subjects[baseline].0.name.clone(),
            baseline: subjects[baseline].1,
            candidate: subjects[candidate].1,
            ratio,
            difference_ms: samples.difference_ms(baseline, candidate),
            verdict: Verdict::judge(
                ratio,
                control,
                floor_share(baseline).max(floor_share(candidate)) > 0.5,
            ),
        }
    };
    let lit = (0..subjects.len()).filter(|&index| subjects[index].0.is_lit());
    let shaded = results
        .iter()
        .filter(|timing| timing.stage != LightingStage::Deferred)
        .find_map(|timing| timing.fragment_invocations);
    Ok(Bench {
        comparisons: pairs.iter().map(compare).collect(),
        control: Control { ratio: control },
        floor_ms: samples.gpu_ms(floor).map(|floor| floor.estimate),
        pixels_per_triangle: covered_pixels as f64 / lab.triangles() as f64,
        passes_per_sample: samples.passes,
        dropped_samples: samples.dropped,
        telling_size: telling_size(scene.cell_size(), lit.map(floor_share).fold(0.0, f64::max)),
        overdraw_removed: shaded
            .filter(|_| scene.layers > 1)
            .map(|shaded| 4 * shaded < 3 * covered_pixels * u64::from(scene.layers)),
        results,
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
