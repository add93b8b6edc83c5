//! Keeps the picture in step with the plan that the user wants. Anything that needs new GPU objects
//! is built on another thread, and the last good picture stays until that succeeds.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use anyhow::{Result, ensure};
use glam::UVec2;

use super::Wake;
use super::job::Job;
use crate::gpu::format::Channels;
use crate::lab::Lab;
use crate::options::{Pairing, Plan};
use crate::picture::{Arrangement, Picture, PicturePipelines};
use crate::render::baked_light::BakeCost;

/// A frame waits this long for a new picture, so that most changes show at once.
const FRAME_PATIENCE: Duration = Duration::from_millis(50);
/// After this long, a build that is no longer wanted stops holding up the next.
const STALE_AFTER: Duration = Duration::from_millis(500);
const MOST_ABANDONED: usize = 3;

/// What is on the screen.
pub struct Shown {
    /// The plan as the user gave it.
    pub plan: Plan,
    /// The same at the size of the window's cells.
    pub sized_plan: Plan,
    pub lab: Lab,
    pub picture: Picture,
    /// What the last of its bakes cost.
    pub bake_cost: Option<BakeCost>,
}

struct Build {
    /// What it will show.
    arrangement: Arrangement,
    job: Job<Shown>,
    progress: Arc<Progress>,
}

/// How far a bake has come, and whether it is still wanted.
#[derive(Default)]
struct Progress {
    share: Mutex<Option<f64>>,
    stopped: AtomicBool,
}

impl Progress {
    fn proceed(&self, share: f64) -> Result<()> {
        *self.share.lock().unwrap_or_else(PoisonError::into_inner) = Some(share);
        ensure!(!self.stopped.load(Ordering::Relaxed), "the bake was stopped");
        Ok(())
    }
}

impl Drop for Viewer {
    fn drop(&mut self) {
        self.building.iter().for_each(|it| it.progress.stopped.store(true, Ordering::Relaxed));
    }
}

pub struct Viewer {
    pub shown: Shown,
    building: Option<Build>,
    abandoned: Vec<Job<Shown>>,
    /// Whether the next build must read the files again, even under the same names.
    pub reread: bool,
    pipelines: Arc<PicturePipelines>,
    wake: Wake,
}

pub fn arrangement_of(plan: &Plan) -> Arrangement {
    Arrangement::new(&plan.experiment(Pairing::ByModel), plan.presentation)
}

/// `plan` with its largest picture the size of `cell`, and any others in proportion.
fn sized(plan: &Plan, cell: UVec2) -> Plan {
    let largest = plan.setups().iter().map(|it| it.settings.size()).fold(UVec2::ONE, UVec2::max);
    let mut sized = plan.clone();
    for setup in sized.setups_mut() {
        setup.settings.size = Some((setup.settings.size() * cell / largest).max(UVec2::ONE));
    }
    sized
}

impl Shown {
    fn build(
        pipelines: &PicturePipelines,
        earlier: &Lab,
        plan: Plan,
        cell: UVec2,
        reread: bool,
        progress: &Progress,
    ) -> Result<Self> {
        let sized_plan = sized(&plan, cell);
        let experiment = sized_plan.experiment(Pairing::ByModel);
        let lab = if reread { earlier.reread(experiment) } else { earlier.with(experiment) }?;
        let arrangement = Arrangement::new(&lab.experiment, plan.presentation);
        let setups = Vec::from_iter(arrangement.subjects().map(|subject| &subject.setup));
        let bake_cost = lab
            .bake(setups.into_iter(), &|share| progress.proceed(share))?
            .into_iter()
            .flatten()
            .last();
        let picture = Picture::new(pipelines, &lab, arrangement)?;
        Ok(Self { plan, sized_plan, lab, picture, bake_cost })
    }
}

impl Viewer {
    /// Shows `plan`, whose meshes are in `lab`.
    pub fn new(
        lab: &Lab,
        plan: Plan,
        cell: UVec2,
        channels: Channels,
        wake: &Wake,
    ) -> Result<Self> {
        let pipelines = Arc::new(PicturePipelines::new(&lab.pipelines, channels));
        let shown = Shown::build(&pipelines, lab, plan, cell, false, &Progress::default())?;
        Ok(Self {
            shown,
            building: None,
            abandoned: Vec::new(),
            reread: false,
            pipelines,
            wake: wake.clone(),
        })
    }

    /// Whether a picture is being built.
    pub fn is_busy(&self) -> bool {
        self.building.is_some()
    }

    /// The share of its baking that is done, if it bakes.
    pub fn baked_share(&self) -> Option<f64> {
        *self.building.as_ref()?.progress.share.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Brings the picture as near to `wanted` as a frame allows. An error is about `wanted`.
    pub fn update(&mut self, wanted: &Plan, cell: UVec2) -> Result<()> {
        self.abandoned.retain(|job| job.wait(Duration::ZERO).is_none());
        let sized_plan = sized(wanted, cell);
        sized_plan.check()?;
        let arrangement = arrangement_of(&sized_plan);
        self.collect(&arrangement, Duration::ZERO)?;

        let is_stale = |build: &Build| !build.arrangement.serves(&arrangement);
        let in_step = self.shown.picture.arrangement().serves(&arrangement) && !self.reread;
        let may_abandon = |build: &mut Build| {
            is_stale(build)
                && (in_step || build.job.started.elapsed() > STALE_AFTER)
                && self.abandoned.len() < MOST_ABANDONED
        };
        let stale = self.building.take_if(may_abandon);
        stale.iter().for_each(|build| build.progress.stopped.store(true, Ordering::Relaxed));
        self.abandoned.extend(stale.map(|build| build.job));
        if !in_step && self.building.is_none() {
            let (pipelines, lab, plan) =
                (self.pipelines.clone(), self.shown.lab.clone(), wanted.clone());
            let reread = std::mem::take(&mut self.reread);
            let progress = Arc::<Progress>::default();
            let shared = progress.clone();
            let build = move || Shown::build(&pipelines, &lab, plan, cell, reread, &shared);
            let job = Job::start(&self.wake, build);
            self.building = Some(Build { arrangement: arrangement.clone(), job, progress });
            self.collect(&arrangement, FRAME_PATIENCE)?;
        }

        if self.shown.picture.follow(&arrangement)? {
            self.shown.lab.experiment = sized_plan.experiment(Pairing::ByModel);
            (self.shown.plan, self.shown.sized_plan) = (wanted.clone(), sized_plan);
        }
        Ok(())
    }

    /// Shows the build if it ends within `patience`. Its error counts only if it is still `wanted`.
    fn collect(&mut self, wanted: &Arrangement, patience: Duration) -> Result<()> {
        let Some(result) = self.building.as_ref().and_then(|build| build.job.wait(patience)) else {
            return Ok(());
        };
        let still_wanted =
            self.building.take().is_some_and(|build| build.arrangement.serves(wanted));
        match result {
            Ok(shown) => self.shown = shown,
            Err(error) if still_wanted => return Err(error),
            Err(_) => {}
        }
        Ok(())
    }
}
