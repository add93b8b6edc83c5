//! Finds how many copies of a picture one pass must draw, for the drawing to stand well above the
//! pass's fixed cost. The copies lie side by side, since some GPUs skip what is drawn over.

use std::sync::Arc;

use anyhow::Result;
use glam::UVec2;

use super::sample_queue::Workload;
use super::sampler::{self, LONGEST_SAMPLE_MS};
use crate::lab::Lab;
use crate::render::{Target, TargetDesc};
use crate::scene::{Experiment, Setup};

/// One copy will do if it takes this long, and twice as long as an empty pass. What the first draw
/// of a pass costs beyond later ones then no longer matters.
const ONE_COPY_MS: f64 = 0.4;
/// Otherwise the further copies should take this many times as long as a pass with one.
const WANTED_SHARE: f64 = 4.0;
/// For all the tiled targets together.
const MOST_BYTES: u64 = 320 << 20;
const MOST_TILES_ACROSS: u32 = 32;

/// The targets of an experiment. Set-ups share one wherever they can, so that none is luckier in
/// where its memory lies.
pub struct Targets(Vec<Arc<Target>>);

impl Targets {
    /// Makes them with so many tiles across and down.
    pub fn new(lab: &Lab, across: u32) -> Result<Self> {
        let descs = Self::descs(&lab.experiment, across);
        descs
            .into_iter()
            .map(|desc| Target::new(lab.device(), desc))
            .collect::<Result<_>>()
            .map(Self)
    }

    /// What they would be.
    pub fn descs(experiment: &Experiment, across: u32) -> Vec<TargetDesc> {
        let mut descs: Vec<TargetDesc> = Vec::new();
        for setup in experiment.setups() {
            let desc =
                TargetDesc { tiles: UVec2::splat(across), ..Lab::target_desc(&setup.settings) };
            match descs.iter_mut().find(|known| can_share(known, &desc)) {
                Some(known) => known.gbuffer |= desc.gbuffer,
                None => descs.push(desc),
            }
        }
        descs
    }

    /// The one for `setup`.
    pub fn of(&self, setup: &Setup) -> &Arc<Target> {
        let wanted = Lab::target_desc(&setup.settings);
        self.0.iter().find(|target| can_share(&target.desc, &wanted)).expect("each set-up has one")
    }

    /// How many copies fill one.
    pub fn copies(&self) -> u32 {
        self.0[0].desc.tiles.element_product()
    }
}

fn can_share(a: &TargetDesc, b: &TargetDesc) -> bool {
    TargetDesc { gbuffer: b.gbuffer, tiles: b.tiles, ..*a } == *b
}

/// How an experiment's drawing is to be timed.
pub struct Tiling {
    /// Targets with room for several copies. Without them, the loads are no copy and one.
    pub targets: Option<Targets>,
    /// Rough times of each set-up's own pass and, if there are such targets, of its heavier load.
    pub pass_ms: Vec<f64>,
}

impl Tiling {
    /// Tries ever more tiles, starting from the `plain` targets.
    pub fn choose(lab: &Lab, plain: &Targets, proceed: &dyn Fn(f64) -> Result<()>) -> Result<Self> {
        let own = rough_loads(lab, plain, [0, 1])?;
        let heavy = |loads: &[[f64; 2]]| loads.iter().map(|[_, heavy]| *heavy).collect::<Vec<_>>();
        let mut best = Self { targets: None, pass_ms: heavy(&own) };
        if own.iter().all(|[empty, one]| one - empty >= ONE_COPY_MS.max(2.0 * empty)) {
            return Ok(best);
        }
        let mut share_so_far = 0.0;
        for across in (1..).map(|step| 1 << step).take_while(|&across| fits(lab, across)) {
            if best.pass_ms.iter().any(|ms| 4.0 * ms > LONGEST_SAMPLE_MS) {
                break;
            }
            proceed(0.0)?;
            let targets = Targets::new(lab, across)?;
            let loads = rough_loads(lab, &targets, [1, targets.copies()])?;
            let share =
                loads.iter().map(|[light, heavy]| heavy / light - 1.0).fold(f64::MAX, f64::min);
            // Where clearing costs by the pixel, more tiles soon stop helping.
            if best.targets.is_some() && share < 1.3 * share_so_far {
                break;
            }
            best = Self { targets: Some(targets), pass_ms: [heavy(&own), heavy(&loads)].concat() };
            if share >= WANTED_SHARE {
                break;
            }
            share_so_far = share;
        }
        Ok(best)
    }
}

fn fits(lab: &Lab, across: u32) -> bool {
    let limits = &lab.device().adapter.properties.limits;
    let longest = limits
        .max_image_dimension2_d
        .min(limits.max_framebuffer_width)
        .min(limits.max_framebuffer_height);
    let descs = Targets::descs(&lab.experiment, across);
    across <= MOST_TILES_ACROSS
        && descs.iter().map(TargetDesc::bytes).sum::<u64>() <= MOST_BYTES
        && descs.iter().all(|desc| desc.extent().width.max(desc.extent().height) <= longest)
}

/// For each set-up, its rough time with each of these numbers of `copies`.
fn rough_loads(lab: &Lab, targets: &Targets, copies: [u32; 2]) -> Result<Vec<[f64; 2]>> {
    let mut workloads = Vec::new();
    for setup in lab.experiment.setups() {
        for copies in copies {
            workloads.push(Workload {
                pass: lab.pass(targets.of(setup), setup)?,
                copies,
                context: false,
            });
        }
    }
    Ok(sampler::rough_ms(lab.device(), &workloads, 1)?.as_chunks().0.to_vec())
}
