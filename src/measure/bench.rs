//! What each set-up costs, and the figures that explain it.

use std::time::Duration;

use anyhow::Result;
use serde::Serialize;

use super::sampler::Budget;
use super::statistics::{self, Interval};
use super::timings::{self, Timings};
use super::verdict::Verdict;
use crate::gpu::queries;
use crate::inspect::{self, Shader};
use crate::lab::{Coverage, Lab};
use crate::render::{Target, overdraw};
use crate::scene::experiment::{Entry, Pair, SetupId};
use crate::scene::{LightingStage, Precision, Setup};

/// Keeps a whole run under 10 seconds, unless the scene is too heavy for five rounds in that time.
pub const DEFAULT_BUDGET: Budget = Budget::AtMost(Duration::from_secs(8));

const FULL_SCREEN_PIXELS: f64 = 1920.0 * 1080.0;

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
    /// How many bits the model computes with.
    pub precision: Precision,
    /// One pass, between timestamps.
    pub gpu_ms: Option<Interval>,
    /// What drawing the scene once more adds to a pass, so without its clears and barriers.
    pub draw_ms: Option<Interval>,
    /// One pass, as the CPU saw it: the median.
    pub wall_ms: Option<f64>,
    /// What the pass costs over an unlit one.
    pub lighting_ms: Option<Interval>,
    /// What drawing the shadow map costs, if there is one. Looking shadows up counts as lighting.
    pub shadow_ms: Option<Interval>,
    /// How many samples counted.
    pub samples: usize,
    /// Runs of the vertex shader, as the driver counts them.
    pub vertex_invocations: Option<u64>,
    /// Runs of the fragment shader, as the driver counts them.
    pub fragment_invocations: Option<u64>,
    /// The lanes of all the 2×2 quads that were shaded, as we count them.
    pub shaded_lanes: Option<u64>,
    /// What the driver compiled its pipelines into, if it tells.
    pub shaders: Option<Vec<Shader>>,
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
    /// The same ratio for their drawing alone.
    pub draw_ratio: Option<Interval>,
    /// The difference in drawing, for as many copies of the mesh as would fill 1920×1080 pixels.
    pub full_screen_ms: Option<f64>,
    /// Whether a shared fixed cost is most of a pass, so that `draw_ratio` is the one to go by.
    pub by_drawing: bool,
    /// What the ratio to go by allows us to say.
    pub verdict: Verdict,
}

impl Comparison {
    /// The ratio to go by.
    pub fn leading_ratio(&self) -> Option<Interval> {
        if self.by_drawing { self.draw_ratio } else { self.ratio }
    }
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
    /// How many times each pipeline was built.
    pub builds: usize,
    /// How many copies the heavier of the two loads behind `draw_ms` drew beyond the lighter.
    pub extra_copies: u32,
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
    let on_full_screen = |entry: &Entry| {
        let timing = results.iter().find(|timing| timing.id == entry.id)?;
        Some(timing.draw_ms?.estimate * FULL_SCREEN_PIXELS / timing.covered_pixels as f64)
    };
    let compare = |Pair { baseline, candidate }: Pair| {
        let (a, b) = (of[&baseline.id], of[&candidate.id]);
        let (ratio, draw_ratio) =
            (samples.ratio(a.pass, b.pass), samples.draw_ratio(a.loads, b.loads));
        let by_drawing = draw_ratio.is_some() && a.is_judged_by_drawing(&b, samples);
        let diluted = a.is_mostly_overhead(samples) || b.is_mostly_overhead(samples);
        Comparison {
            ids: [baseline.id, candidate.id],
            model: candidate.setup.settings.model.name.clone(),
            baseline: baseline.name.clone(),
            candidate: candidate.name.clone(),
            ratio,
            difference_ms: samples.difference_ms(a.pass, b.pass),
            draw_ratio,
            full_screen_ms: draw_ratio
                .and_then(|_| Some(on_full_screen(candidate)? - on_full_screen(baseline)?)),
            by_drawing,
            verdict: match by_drawing {
                true => Verdict::judge(draw_ratio, control, false),
                false => Verdict::judge(ratio, control, diluted),
            },
        }
    };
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
        builds: samples.builds,
        extra_copies: of[&first.id].loads.extra_copies,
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
    let can_count = overdraw::check(lab.device()).is_ok();
    let lanes =
        can_count.then(|| overdraw::count(&lab.pipelines, &pass, &entry.setup)).transpose()?;
    Ok(Timing {
        id: entry.id,
        label: entry.label.clone(),
        model: settings.model.name.clone(),
        stage: settings.stage,
        precision: settings.precision,
        gpu_ms,
        draw_ms: samples.draw_ms(own.loads),
        wall_ms: gpu_ms.and(statistics::median(&walls)),
        lighting_ms: samples.difference_ms(own.unlit, own.pass),
        shadow_ms: own.unshadowed.and_then(|without| samples.difference_ms(without, own.unlit)),
        samples: walls.len(),
        vertex_invocations: invocations.map(|runs| runs.vertex),
        fragment_invocations: invocations.map(|runs| runs.fragment),
        shaded_lanes: lanes.map(|lanes| lanes.total()),
        shaders: inspect::own_shaders(lab, &entry.setup)?,
        covered_pixels,
        triangles: lab.triangles(&entry.setup)?,
    })
}
