//! Times an experiment's set-ups, and the passes that explain their times.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::Result;

use super::sample_queue::Workload;
use super::sampler::{self, Budget};
use super::samples::Samples;
use super::statistics;
use crate::gpu::queries::Clock;
use crate::lab::Lab;
use crate::render::{Pass, Target, TargetDesc};
use crate::scene::experiment::SetupId;
use crate::scene::{Experiment, LightingModel, LightingStage, Setup, limits};

/// The workloads that tell about one set-up.
#[derive(Clone, Copy, Debug)]
pub struct Workloads {
    /// Its own pass.
    pub pass: usize,
    /// The same pass with no lighting.
    pub unlit: usize,
    /// The same pass with nothing drawn.
    pub floor: usize,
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

/// Samples every set-up of `lab` until its pairs are known well enough, or `budget` is spent.
pub fn run(lab: &Lab, budget: Budget, proceed: &dyn Fn(f64) -> Result<()>) -> Result<Timings> {
    Clock::of(lab.device())?;
    let (mut passes, mut of) = (Vec::<(Setup, Pass, u32, bool)>::new(), HashMap::new());
    let targets = targets(lab)?;
    let mut add = |setup: &Setup, copies: u32, context: bool| -> Result<usize> {
        let known =
            passes.iter().position(|it| context && it.3 && it.0 == *setup && it.2 == copies);
        if known.is_none() {
            let wanted = TargetDesc { gbuffer: false, ..Lab::target_desc(&setup.settings) };
            let target =
                targets.iter().find(|it| TargetDesc { gbuffer: false, ..it.desc } == wanted);
            passes.push((
                setup.clone(),
                lab.pass(target.expect("each set-up has one"), setup)?,
                copies,
                context,
            ));
        }
        Ok(known.unwrap_or(passes.len() - 1))
    };
    for entry in lab.experiment.entries() {
        let unlit = entry.setup.changed(|it| {
            (it.settings.model, it.settings.stage) = (LightingModel::unlit(), LightingStage::Pixel)
        });
        let (pass, floor, unlit) =
            (add(&entry.setup, 1, false)?, add(&unlit, 0, true)?, add(&unlit, 1, true)?);
        of.insert(entry.id, Workloads { pass, unlit, floor });
    }
    let control = add(&lab.experiment.first().setup, 1, false)?;

    let mut workloads = Vec::new();
    for (_, pass, copies, context) in &passes {
        workloads.push(Workload {
            record: Box::new(|cmd| pass.record_copies(cmd, *copies)),
            context: *context,
        });
    }
    let pairs = lab
        .experiment
        .pairs()
        .map(|pair| (of[&pair.baseline.id].pass, of[&pair.candidate.id].pass));
    let pairs: Vec<(usize, usize)> = pairs.chain([(0, control)]).collect();
    let precise = |samples: &Samples| {
        pairs.iter().all(|&(a, b)| samples.ratio(a, b).is_some_and(statistics::is_precise))
    };
    let samples = sampler::sample(lab.device(), &workloads, budget, precise, proceed)?;
    Ok(Timings { samples, of, control })
}

fn targets(lab: &Lab) -> Result<Vec<Arc<Target>>> {
    target_descs(&lab.experiment).into_iter().map(|desc| Target::new(lab.device(), desc)).collect()
}

/// Set-ups share a target wherever they can, so that none is luckier in where its memory lies.
fn target_descs(experiment: &Experiment) -> Vec<TargetDesc> {
    let mut descs: Vec<TargetDesc> = Vec::new();
    for desc in experiment.setups().map(|setup| Lab::target_desc(&setup.settings)) {
        match descs.iter_mut().find(|known| TargetDesc { gbuffer: desc.gbuffer, ..**known } == desc)
        {
            Some(known) => known.gbuffer |= desc.gbuffer,
            None => descs.push(desc),
        }
    }
    descs
}

/// Refuses an experiment whose targets need too much memory.
pub fn check_memory(experiment: &Experiment) -> Result<()> {
    limits::check_picture_bytes(target_descs(experiment).iter().map(TargetDesc::bytes).sum())
}
