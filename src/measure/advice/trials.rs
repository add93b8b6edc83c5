//! Every set-up that the search has tried, with its error and a rough cost.

use anyhow::Result;

use super::deferred;
use super::engine::Engine;
use super::judge::{Judge, Worst};
use crate::measure::sample_queue::Workload;
use crate::measure::tiling::{Targets, Tiling};
use crate::measure::{flip, sampler};
use crate::scene::{Experiment, Setup};

/// The views that the search starts with. The judge's others are kept for checking its result.
pub const SEARCH_VIEWS: usize = 12;
/// The views of one check.
const CHECK_VIEWS: usize = 16;
/// Enough for three checks.
pub const ALL_VIEWS: usize = SEARCH_VIEWS + 3 * CHECK_VIEWS;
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
    /// How many of the judge's views the search may use.
    views: usize,
    /// Each set-up that was timed, with its cost.
    costs: Vec<(Setup, f64)>,
    /// Each set-up that was checked in the views after those, with its error in them all.
    checks: Vec<(Setup, Worst)>,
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
        let setups = [judge.reference.clone()].into_iter().chain(deferred(&judge.reference));
        let experiment = Experiment::of(setups.map(|setup| (String::new(), setup)));
        let lab = judge.lab_for(&judge.reference)?.with(experiment)?;
        let plain = Targets::new(&lab, 1)?;
        let targets = Tiling::choose(&lab, &plain, &|_| Ok(()))?.targets.unwrap_or(plain);
        let all =
            vec![Trial { setup: judge.reference.clone(), cost: 1.0, worst: Worst::default() }];
        let (costs, checks) = (vec![(judge.reference.clone(), 1.0)], Vec::new());
        Ok(Self {
            judge,
            max_error,
            all,
            engine,
            views: SEARCH_VIEWS,
            costs,
            checks,
            targets,
            proceed,
        })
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
        self.judge.worst(setup, 0..self.views, self.max_error)
    }

    /// The error of a `trial` once it has also been seen in views that the search has not used.
    pub fn check(&mut self, trial: &Trial) -> Result<Worst> {
        let (judge, setup) = (self.judge, &trial.setup);
        if let Some((_, worst)) = self.checks.iter().find(|(known, _)| known == setup) {
            return Ok(*worst);
        }
        let unseen = self.views..ALL_VIEWS.min(self.views + CHECK_VIEWS);
        let mut worst = trial.worst.max(judge.worst(setup, unseen, self.max_error)?);
        // An estimate can be a little low, which matters only near the threshold.
        if (0.9 * self.max_error..self.max_error).contains(&worst.patch) {
            worst.patch =
                flip::patch(judge.picture(worst.view)?, &judge.painter(setup)?(worst.view)?);
        }
        self.checks.push((setup.clone(), worst));
        Ok(worst)
    }

    /// Checks the best trial. If it fails, the search gets the views of that check, while there are
    /// any. Returns whether it should go on with them.
    pub fn learn_from_check(&mut self) -> Result<bool> {
        let best = self.best();
        if self.views == ALL_VIEWS
            || best.setup == self.judge.reference
            || self.check(&best)?.patch < self.max_error
        {
            return Ok(false);
        }
        for index in 1..self.all.len() {
            let trial = self.all[index].clone();
            if self.passes(&trial) {
                self.all[index].worst = self.check(&trial)?;
            }
        }
        (self.views, self.checks) = (self.views + CHECK_VIEWS, Vec::new());
        Ok(true)
    }

    /// Tries `setup` as an improvement on `from`.
    pub fn attempt(&mut self, from: &Trial, setup: Setup) -> Result<Outcome> {
        if !self.allows(&setup)? {
            return Ok(Outcome::Failed);
        }
        let cost = self.cost(from, &setup)?;
        if cost > WORTH_IT * from.cost {
            return Ok(Outcome::NoGain);
        }
        let trial = match self.all.iter().find(|trial| trial.setup == setup).cloned() {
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
    fn cost(&mut self, from: &Trial, setup: &Setup) -> Result<f64> {
        if let Some(&(_, cost)) = self.costs.iter().find(|(known, _)| known == setup) {
            return Ok(cost);
        }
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
        let cost = from.cost * times[1] / times[0];
        self.costs.push((setup.clone(), cost));
        Ok(cost)
    }
}
