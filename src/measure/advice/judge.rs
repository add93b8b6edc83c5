//! Finds how different a set-up looks from the reference, in many views.

use std::cell::{OnceCell, RefCell};
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use image::RgbImage;

use super::deferred;
use super::views::View;
use crate::lab::Lab;
use crate::measure::bench::{self, Bench};
use crate::measure::flip;
use crate::measure::sampler::Budget;
use crate::render::{Pass, Target};
use crate::scene::{Experiment, Setup};

/// The error of the worst view so far.
#[derive(Clone, Copy, Debug, Default)]
pub struct Worst {
    /// Its `flip.patch`.
    pub patch: f64,
    /// Which view it is.
    pub view: usize,
}

impl Worst {
    /// The worse of the two.
    pub fn max(self, other: Self) -> Self {
        if other.patch > self.patch { other } else { self }
    }
}

/// A reference, and its pictures.
pub struct Judge {
    /// What others are held against.
    pub reference: Setup,
    /// The views.
    pub views: Vec<View>,
    /// The reference in each view, drawn when it is first needed.
    pictures: Vec<OnceCell<Arc<RgbImage>>>,
    /// The views, with the one that last failed a set-up first. It will likely fail the next too.
    order: RefCell<Vec<usize>>,
    pass: RefCell<Pass>,
    target: Arc<Target>,
    lab: RefCell<Lab>,
}

impl Judge {
    /// Prepares to judge against `reference`.
    pub fn new(lab: &Lab, reference: Setup, views: Vec<View>) -> Result<Self> {
        // A target with a G-buffer serves every stage.
        let widest = deferred(&reference).unwrap_or_else(|| reference.clone());
        let target = Target::new(lab.device(), Lab::target_desc(&widest.settings))?;
        Ok(Self {
            pictures: vec![OnceCell::new(); views.len()],
            order: RefCell::new((0..views.len()).collect()),
            pass: RefCell::new(lab.pass(&target, &reference)?),
            lab: RefCell::new(lab.clone()),
            reference,
            views,
            target,
        })
    }

    /// A judge with the same views, in the same order, for another `reference`.
    pub fn of_another(&self, reference: Setup) -> Result<Self> {
        Ok(Self {
            order: self.order.clone(),
            ..Self::new(&self.lab.borrow(), reference, self.views.clone())?
        })
    }

    /// A lab that can draw `setup`. It keeps every mesh that was asked for, so none is loaded twice.
    pub fn lab_for(&self, setup: &Setup) -> Result<Lab> {
        let mut lab = self.lab.borrow_mut();
        if lab.content(setup).is_none() {
            let all =
                lab.experiment.setups().chain([setup]).map(|setup| (String::new(), setup.clone()));
            *lab = lab.with(Experiment::of(all))?;
        }
        Ok(lab.clone())
    }

    /// Times the first of the `setups`, and the others against it.
    pub fn time(
        &self,
        setups: &[&Setup],
        limit: Duration,
        proceed: &dyn Fn(f64) -> Result<()>,
    ) -> Result<Bench> {
        let experiment = Experiment::of(setups.iter().map(|&setup| (String::new(), setup.clone())));
        let lab = self.lab.borrow().with(experiment)?;
        bench::run(&lab, Budget::AtMost(limit), proceed)
    }

    /// `setup` as it stands in one of the views.
    pub fn in_view(&self, setup: &Setup, view: usize) -> Result<Setup> {
        self.views[view].of(setup, &self.pass.borrow().assets().content)
    }

    /// A function that draws `setup` in a view.
    pub fn painter<'a>(
        &'a self,
        setup: &'a Setup,
    ) -> Result<impl FnMut(usize) -> Result<RgbImage> + 'a> {
        let mut pass = self.lab_for(setup)?.pass(&self.target, setup)?;
        Ok(move |view: usize| {
            pass.update_uniforms(&self.in_view(setup, view)?)?;
            pass.snapshot()
        })
    }

    /// The reference in a view.
    pub fn picture(&self, view: usize) -> Result<&Arc<RgbImage>> {
        if let Some(known) = self.pictures[view].get() {
            return Ok(known);
        }
        let seen = self.in_view(&self.reference, view)?;
        let mut pass = self.pass.borrow_mut();
        pass.update_uniforms(&seen)?;
        let picture = Arc::new(pass.snapshot()?);
        Ok(self.pictures[view].get_or_init(|| picture))
    }

    /// Estimates the error of `setup` in these `views`. It stops at the first that reaches `limit`.
    pub fn worst(&self, setup: &Setup, views: Range<usize>, limit: f64) -> Result<Worst> {
        let (mut paint, mut worst) = (self.painter(setup)?, Worst::default());
        let order = self.order.borrow().clone();
        for view in order.into_iter().filter(|view| views.contains(view)) {
            worst = worst.max(Worst {
                patch: flip::estimate_patch(self.picture(view)?, &paint(view)?),
                view,
            });
            if worst.patch >= limit {
                self.order.borrow_mut().sort_by_key(|&other| other != view);
                break;
            }
        }
        Ok(worst)
    }
}
