//! Every set-up that the search has tried, with its error and a rough cost.

use anyhow::Result;

use super::engine::Engine;
use super::judge::{Judge, Worst};
use crate::measure::sample_queue::Workload;
use crate::measure::sampler;
use crate::measure::tiling::{Targets, Tiling};
use crate::scene::Setup;

/// The views that the search may use. The judge's others are kept for checking its result.
pub const SEARCH_VIEWS: usize = 12;
/// A change must cut the time by this factor. Less is not worth its error, and may be noise.
const WORTH_IT: f64 = 0.97;

/// One set-up that was tried.
#[derive(Clone, Debug)]
pub struct Trial {
    pub setup: Setup,
    /// Its time over the reference's, roughly.
    pub cost: f64,
    /// Its error. If that is too high, other views may be worse still.
    pub worst: Worst,
}

/// How a trial went.
#[derive(Clone, Debug)]
pub enum Outcome {
    /// It is cheaper, and looks the same.
    Passed(Box<Trial>),
    /// It looks different, or the engine cannot be set to it.
    Failed,
    /// It is no cheaper, so it was not looked at.
    NoGain,
}

pub struct Trials<'a> {
    pub judge: &'a Judge,
    pub max_error: f64,
    /// The reference is the first.
    pub all: Vec<Trial>,
    pub engine: Option<Engine>,
    /// With room for enough copies that the drawing outweighs a pass's fixed cost.
    targets: Targets,
    proceed: &'a dyn Fn(f64) -> Result<()>,
}

impl<'a> Trials<'a> {
    pub fn new(
        judge: &'a Judge,
        max_error: f64,
        engine: Option<Engine>,
        proceed: &'a dyn Fn(f64) -> Result<()>,
    ) -> Result<Self> {
        let lab = judge.lab_for(&judge.reference)?;
        let plain = Targets::new(&lab, 1)?;
        let targets = Tiling::choose(&lab, &plain, &|_| Ok(()))?.targets.unwrap_or(plain);
        let all =
            vec![Trial { setup: judge.reference.clone(), cost: 1.0, worst: Worst::default() }];
        Ok(Self { judge, max_error, all, engine, targets, proceed })
    }

    pub fn passes(&self, trial: &Trial) -> bool {
        trial.worst.patch < self.max_error
    }

    /// The cheapest so far that looks the same.
    pub fn best(&self) -> Trial {
        let passing = self.all.iter().filter(|trial| self.passes(trial));
        passing.min_by(|a, b| a.cost.total_cmp(&b.cost)).unwrap_or(&self.all[0]).clone()
    }

    /// Whether the engine, if one was named, can be set to `setup`.
    pub fn allows(&self, setup: &Setup) -> Result<bool> {
        let lights = self
            .judge
            .lab_for(&self.judge.reference)?
            .assets(&self.judge.reference)?
            .content
            .lights(setup);
        Ok(self.engine.is_none_or(|engine| engine.allows(setup, &lights)))
    }

    /// The error of `setup`, without timing or keeping it.
    pub fn look_at(&self, setup: &Setup) -> Result<Worst> {
        // Most searches take about this many trials.
        (self.proceed)(1.0 - 0.93_f64.powi(self.all.len() as i32))?;
        self.judge.worst(setup, 0..SEARCH_VIEWS, self.max_error)
    }

    /// Tries `setup` as an improvement on `from`.
    pub fn attempt(&mut self, from: &Trial, setup: Setup) -> Result<Outcome> {
        if !self.allows(&setup)? {
            return Ok(Outcome::Failed);
        }
        let known = self.all.iter().find(|trial| trial.setup == setup).cloned();
        let cost =
            known.as_ref().map_or_else(|| self.cost(from, &setup), |trial| Ok(trial.cost))?;
        if cost > WORTH_IT * from.cost {
            return Ok(Outcome::NoGain);
        }
        let trial = match known {
            Some(trial) => trial,
            None => {
                let trial = Trial { worst: self.look_at(&setup)?, setup, cost };
                self.all.push(trial.clone());
                trial
            }
        };
        Ok(if self.passes(&trial) { Outcome::Passed(Box::new(trial)) } else { Outcome::Failed })
    }

    /// Times `setup` in turn with `from`, so that the machine's speed cancels.
    fn cost(&self, from: &Trial, setup: &Setup) -> Result<f64> {
        let workload = |setup: &Setup| -> Result<Workload> {
            Ok(Workload {
                pass: self.judge.lab_for(setup)?.pass(self.targets.of(setup), setup)?,
                copies: self.targets.copies(),
                context: false,
            })
        };
        let times = sampler::rough_ms(
            self.judge.lab_for(setup)?.device(),
            &[workload(&from.setup)?, workload(setup)?],
            3,
        )?;
        Ok(from.cost * times[1] / times[0])
    }
}
