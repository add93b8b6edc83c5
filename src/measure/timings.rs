//! Times an experiment's set-ups, and the passes that explain their times.

use std::collections::HashMap;

use anyhow::Result;

use super::sample_queue::Workload;
use super::sampler::{self, Budget};
use super::samples::{Loads, Samples};
use super::tiling::{Targets, Tiling};
use crate::gpu::queries::Clock;
use crate::lab::Lab;
use crate::render::{Pass, TargetDesc};
use crate::scene::experiment::{Pair, SetupId};
use crate::scene::{Experiment, LightingModel, Settings, Setup, limits};

/// The workloads that tell about one set-up.
#[derive(Clone, Copy, Debug)]
pub struct Workloads {
    /// Its own pass.
    pub pass: usize,
    /// The same pass with no lighting.
    pub unlit: usize,
    /// With shadows: that pass without its shadow map either.
    pub unshadowed: Option<usize>,
    /// The same pass with nothing drawn. Set-ups with the same fixed cost share it.
    pub floor: usize,
    /// The same pass with fewer and with more copies of the picture.
    pub loads: Loads,
}

impl Workloads {
    /// Whether drawing is less than half of its pass.
    pub fn is_mostly_overhead(&self, samples: &Samples) -> bool {
        let both = samples.draw_ms(self.loads).zip(samples.gpu_ms(self.pass));
        both.is_some_and(|(draw, pass)| draw.estimate < pass.estimate / 2.0)
    }

    /// Whether to judge it and `other` by their drawing: a fixed cost that they share would hide the
    /// difference. One that they do not share, such as resolving MSAA, is a part of the difference.
    pub fn is_judged_by_drawing(&self, other: &Self, samples: &Samples) -> bool {
        self.floor == other.floor
            && (self.is_mostly_overhead(samples) || other.is_mostly_overhead(samples))
    }
}

/// The samples of an experiment, and whose they are.
pub struct Timings {
    /// The samples, by workload.
    pub samples: Samples,
    /// Each set-up's workloads.
    pub of: HashMap<SetupId, Workloads>,
    /// The first set-up's pass once more.
    pub control: usize,
}

/// What a workload is built from.
struct Recipe<'a> {
    setup: Setup,
    targets: &'a Targets,
    copies: u32,
    context: bool,
}

/// Samples every set-up of `lab` until its pairs are known well enough, or `budget` is spent.
pub fn run(lab: &Lab, budget: Budget, proceed: &dyn Fn(f64) -> Result<()>) -> Result<Timings> {
    Clock::of(lab.device())?;
    let plain = &Targets::new(lab, 1)?;
    let tiling = Tiling::choose(lab, plain, proceed)?;
    let (mut recipes, of) = list_workloads(&lab.experiment, plain, tiling.targets.as_ref());
    let (first, control) = (lab.experiment.first(), recipes.len());
    recipes.push(Recipe { setup: first.setup.clone(), targets: plain, copies: 1, context: false });

    let build = || {
        let pipelines = lab.pipelines.without_cache();
        let workload = |&Recipe { ref setup, targets, copies, context }: &Recipe| {
            let pass = Pass::new(&pipelines, &lab.assets(setup)?, targets.of(setup), setup)?;
            Ok(Workload { pass, copies, context })
        };
        recipes.iter().map(workload).collect()
    };
    let precise = |samples: &Samples| {
        let is_precise = |Pair { baseline, candidate }: Pair| {
            let (a, b) = (of[&baseline.id], of[&candidate.id]);
            match a.is_judged_by_drawing(&b, samples) {
                true => samples.is_draw_ratio_precise(a.loads, b.loads),
                false => samples.is_ratio_precise(a.pass, b.pass),
            }
        };
        samples.is_ratio_precise(of[&first.id].pass, control)
            && lab.experiment.pairs().all(is_precise)
    };
    let samples = sampler::sample(lab.device(), build, &tiling.pass_ms, budget, precise, proceed)?;
    Ok(Timings { samples, of, control })
}

fn list_workloads<'a>(
    experiment: &Experiment,
    plain: &'a Targets,
    tiled: Option<&'a Targets>,
) -> (Vec<Recipe<'a>>, HashMap<SetupId, Workloads>) {
    let (mut recipes, mut of) = (Vec::new(), HashMap::new());
    let mut add = |setup: &Setup, targets: &'a Targets, copies: u32, context: bool| {
        recipes.push(Recipe { setup: setup.clone(), targets, copies, context });
        recipes.len() - 1
    };
    let (mut floors, mut unlit_passes) = (Vec::new(), Vec::new());
    for entry in experiment.entries() {
        let setup = &entry.setup;
        let pass = add(setup, plain, 1, false);
        let floor = shared(&mut floors, Lab::target_desc(&setup.settings), || {
            add(setup, plain, 0, tiled.is_some())
        });
        let mut no_light = setup.changed(|it| {
            let Settings { size, layers, color_space, msaa, shadows, .. } = it.settings;
            let shadows = shadows && !it.settings.has_only_baked_shadows();
            let model = LightingModel::unlit();
            it.settings =
                Settings { model, size, layers, color_space, msaa, shadows, ..Default::default() };
        });
        let mut context =
            |setup: &Setup| shared(&mut unlit_passes, setup.clone(), || add(setup, plain, 1, true));
        let unlit = context(&no_light);
        let unshadowed = std::mem::take(&mut no_light.settings.shadows).then(|| context(&no_light));
        let loads = match tiled {
            None => Loads { light: floor, heavy: pass, extra_copies: 1 },
            Some(tiled) => Loads {
                light: add(setup, tiled, 1, false),
                heavy: add(setup, tiled, tiled.copies(), false),
                extra_copies: tiled.copies() - 1,
            },
        };
        of.insert(entry.id, Workloads { pass, unlit, unshadowed, floor, loads });
    }
    (recipes, of)
}

/// The workload that is `known` under `key`, or else the one that `add` makes.
fn shared<K: PartialEq>(known: &mut Vec<(K, usize)>, key: K, add: impl FnOnce() -> usize) -> usize {
    let workload =
        known.iter().find(|(other, _)| *other == key).map_or_else(add, |&(_, workload)| workload);
    known.push((key, workload));
    workload
}

/// Refuses an experiment whose targets need too much memory.
pub fn check_memory(experiment: &Experiment) -> Result<()> {
    limits::check_picture_bytes(Targets::descs(experiment, 1).iter().map(TargetDesc::bytes).sum())
}
