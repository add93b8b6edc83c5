//! Finds the cheapest lighting that looks the same as all per pixel. Start reading at [`run`].

mod engine;
mod frontier;
mod judge;
mod levels;
mod levers;
mod light_order;
mod search;
mod stages;
mod trials;
mod views;

use std::time::Duration;

use anyhow::{Result, ensure};
use serde::Serialize;

use self::judge::Judge;
use self::levels::Shrinker;
use self::trials::{ALL_VIEWS, Trials};
pub use self::{
    engine::Engine,
    frontier::Point,
    levels::Level,
    stages::{MOST_TRIANGLES, VertexOrPixel},
    views::Motion,
};
use super::bench::Timing;
use super::flip::DEFAULT_MAX_ERROR;
use super::{Interrupted, brdf};
use crate::lab::Lab;
use crate::scene::experiment::SetupId;
use crate::scene::{Experiment, LightingStage, Precision, Setup};

/// What is asked for.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Question {
    /// The error below which a view looks the same.
    pub max_error: f64,
    /// Whether the lights never move against the mesh, so that they may be baked.
    #[serde(rename = "static")]
    pub is_static: bool,
    /// The engine that must be able to do it.
    pub engine: Option<Engine>,
    /// The time that a pass may take. With it, the best-looking set-up that fits is wanted.
    pub budget_ms: Option<f64>,
}

impl Default for Question {
    fn default() -> Self {
        Self { max_error: DEFAULT_MAX_ERROR, is_static: false, engine: None, budget_ms: None }
    }
}

/// What takes most of a pass, where lighting does not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Bottleneck {
    /// Triangles that are too small.
    Geometry,
    /// Pixels that are drawn over.
    Overdraw,
    /// The shadow pass.
    Shadows,
    /// Clearing, textures and writing pixels.
    Fill,
}

impl Bottleneck {
    /// Of the reference, and the share of its pass that is lighting.
    fn of(timing: &Timing, setup: &Setup) -> (Option<Self>, Option<f64>) {
        let share = timing
            .lighting_ms
            .zip(timing.gpu_ms)
            .map(|(lighting, all)| lighting.estimate / all.estimate);
        let cause = if setup.has_shadows() {
            Self::Shadows
        } else if timing.covered_pixels < 4 * timing.triangles {
            Self::Geometry
        } else if timing.shaded_lanes.is_some_and(|lanes| lanes > 3 * timing.covered_pixels) {
            Self::Overdraw
        } else {
            Self::Fill
        };
        (share.filter(|&share| share < 0.5).map(|_| cause), share)
    }
}

/// All that `advise` found.
#[derive(Clone, Debug, Serialize)]
pub struct Advice {
    /// What was asked.
    #[serde(flatten)]
    pub question: Question,
    /// The reference's model.
    pub model: String,
    /// The set-up to use: the reference if nothing cheaper will do, and `None` if none fits the budget.
    pub best: Option<Point>,
    /// Where to set that in the engine.
    pub engine_settings: Vec<String>,
    /// The set-ups worth choosing from, from dearest to cheapest. The first is the reference.
    pub frontier: Vec<Point>,
    /// The cheaper ones that look the same while the mesh is small, from largest to smallest.
    pub levels: Vec<Level>,
    /// The share of the reference's pass that is lighting.
    pub lighting_share: Option<f64>,
    /// What takes most of that pass, if lighting does not.
    pub bottleneck: Option<Bottleneck>,
    /// How the views were chosen.
    pub views: Motion,
    /// How many set-ups were looked at.
    pub trials: usize,
    /// What was judged in place of each missing material or texture.
    pub stand_ins: Vec<String>,
    /// Whether the search was stopped early, so that this is only the best so far.
    pub interrupted: bool,
    /// The answer to the simpler question.
    #[serde(flatten)]
    pub stages: VertexOrPixel,
}

/// `setup` all per pixel, at full precision.
pub fn reference_of(setup: &Setup) -> Setup {
    setup.changed(|Setup { settings, .. }| {
        (settings.stage, settings.precision) = (LightingStage::Pixel, Precision::Full);
        (settings.stage_of, settings.pixel_lights, settings.vertex_highlights) =
            (Vec::new(), None, true);
    })
}

/// `setup` at the deferred stage, if it can be drawn so.
fn deferred(setup: &Setup) -> Option<Setup> {
    Some(setup.changed(|it| it.settings.stage = LightingStage::Deferred))
        .filter(|it| it.check().is_ok())
}

/// Answers the `question` for `setup`. If `proceed` gives [`Interrupted`] once the search has begun,
/// the best so far is still checked and timed, briefly.
pub fn run(
    lab: &Lab,
    setup: &Setup,
    question: Question,
    proceed: &dyn Fn(f64) -> Result<()>,
) -> Result<Advice> {
    let (reference, Question { max_error, engine, .. }) = (reference_of(setup), question);
    let lab = &lab.with(Experiment::of([(String::new(), reference.clone())]))?;
    ensure!(
        !brdf::gives_nan(lab, &reference)?,
        "{0} gives NaN or infinity for some directions, so its pictures cannot be judged: `shadelab brdf --model {0}` counts them",
        reference.settings.model.name
    );
    let between = |from: f64, to: f64| move |share: f64| proceed(from + share * (to - from));

    // 1. Choose the views, and look at all per vertex in them.
    let content = &lab.assets(&reference)?.content;
    let motion = Motion::choose(&reference, content, question.is_static)?;
    let judge = &Judge::new(lab, reference.clone(), motion.views(&reference, content, ALL_VIEWS)?)?;
    let mut stages = VertexOrPixel::look(lab, judge, max_error, &between(0.0, 0.15))?;

    // 2. Search, with rough times and estimated errors.
    let searching = between(0.15, 0.65);
    let mut trials = Trials::new(judge, max_error, engine, &searching)?;
    let mut interrupted = was_interrupted(search::run(lab, &mut trials, question.is_static))?;

    // 3. Check the finalists in other views, and time them against the reference.
    let mut points = frontier::finalists(&mut trials)?;
    let limit = Duration::from_millis(if interrupted { 300 } else { 1800 });
    let unstoppable = |share: f64| was_interrupted(between(0.7, 0.8)(share)).map(drop);
    let vertex = stages::per_vertex(&reference);
    let timed: Vec<&Setup> = points.iter().map(|point| &point.setup).chain([&vertex]).collect();
    let bench = judge.time(&timed, limit, &unstoppable)?;
    points
        .iter_mut()
        .enumerate()
        .for_each(|(index, point)| point.take_times(&bench, SetupId(index)));
    stages.take_times(&bench.comparisons[points.len() - 1]);
    let (bottleneck, lighting_share) = Bottleneck::of(&bench.results[0], &reference);

    let own = points.remove(0);
    // Among many, each gets few samples. Before the likely winner is dropped, it is timed alone.
    if let Some(point) = points.iter_mut().find(|it| it.looks_same).filter(|it| !it.is_quicker) {
        let bench = judge.time(&[&reference, &point.setup], 2 * limit, &unstoppable)?;
        point.take_times(&bench, SetupId(1));
    }
    points.retain(|point| point.is_quicker);
    points.sort_by(|a, b| a.cost().total_cmp(&b.cost()));
    let frontier: Vec<Point> = [own]
        .into_iter()
        .chain(frontier::keep_pareto(points, |point| point.patch).into_iter().rev())
        .collect();
    let best = match question.budget_ms {
        Some(budget) => {
            frontier.iter().find(|point| point.gpu_ms.is_some_and(|ms| ms.estimate <= budget))
        }
        None => frontier.iter().rfind(|point| point.looks_same),
    };
    let mut advice = Advice {
        question,
        model: reference.settings.model.name.clone(),
        engine_settings: engine
            .zip(best)
            .map(|(engine, best)| engine.settings(&reference, &best.setup))
            .unwrap_or_default(),
        best: best.cloned(),
        frontier,
        levels: Vec::new(),
        lighting_share,
        bottleneck,
        views: motion,
        trials: trials.all.len(),
        stand_ins: lab.stand_ins(),
        interrupted,
        stages,
    };

    // 4. Time the winner afresh, and see what would do for a smaller mesh.
    interrupted = interrupted || was_interrupted(advice.finish(lab, judge, &between(0.8, 1.0)))?;
    Ok(Advice { interrupted, ..advice })
}

impl Advice {
    fn finish(
        &mut self,
        lab: &Lab,
        judge: &Judge,
        proceed: &dyn Fn(f64) -> Result<()>,
    ) -> Result<()> {
        // The quickest of several is partly the luckiest, so its own figure would flatter it.
        if let Some(best) = self.best.as_mut().filter(|best| best.setup != judge.reference) {
            let setups = [&judge.reference, &best.setup];
            let bench =
                judge.time(&setups, Duration::from_millis(1200), &|share| proceed(0.3 * share))?;
            best.take_times(&bench, SetupId(1));
        }
        let mut shrinker = Shrinker::new(judge, self.question.max_error);
        // From inside, a level has no height on screen.
        let candidates = self
            .frontier
            .iter()
            .filter(|point| !point.looks_same && self.views != Motion::CameraLooksRound);
        for point in candidates {
            if let Some(height) = shrinker.find(&point.setup, &|_| proceed(0.4))? {
                let (height_px, size) = (
                    shrinker.height_px(height)?,
                    Shrinker::at(&point.setup, height).settings.size().into(),
                );
                // A cheaper one that holds up to the same height makes the dearer ones needless.
                self.levels.retain(|dearer| dearer.height_px > height_px);
                self.levels.push(Level {
                    height_px,
                    size,
                    label: point.label.clone(),
                    vs: point.vs.clone(),
                });
            }
        }
        self.stages.add_remedies(lab, judge, &mut shrinker, self.question.max_error, &|share| {
            proceed(0.6 + 0.4 * share)
        })
    }
}

fn was_interrupted(result: Result<()>) -> Result<bool> {
    match result {
        Err(error) if error.is::<Interrupted>() => Ok(true),
        other => other.map(|()| false),
    }
}
