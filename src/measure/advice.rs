//! Which stage to use for a mesh: the time that per-vertex lighting saves, beside its error.

use std::f32::consts::PI;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use glam::{Quat, UVec2};
use serde::Serialize;

use super::bench::{self, Bench};
use super::diff::{self, Diff};
use super::flip::Flip;
use super::sampler::Budget;
use super::statistics::Interval;
use super::verdict::Verdict;
use super::{brdf, fps};
use crate::lab::{Lab, NothingCovered};
use crate::options::Plan;
use crate::scene::{Experiment, LightingStage, Setup};

/// The order in which pictures are shown, and that in which they are timed.
const SHOWN: [LightingStage; 2] = [LightingStage::Vertex, LightingStage::Pixel];
const TIMED: [LightingStage; 2] = [LightingStage::Pixel, LightingStage::Vertex];
const VIEWS: usize = 12;
const BUDGET: Budget = Budget::AtMost(Duration::from_millis(1500));
/// The smallest picture worth a level of detail.
const LEAST_HEIGHT: u32 = 12;
/// No subdivision past this is tried: it could not be cheaper than lighting each pixel.
pub const MOST_TRIANGLES: u64 = 2_000_000;

/// The error over all views.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Errors {
    /// The mean of the views' means.
    pub mean: f64,
    /// The highest 99th percentile of any view.
    pub worst: f64,
    /// The highest error at any pixel of any view.
    pub peak: f64,
    /// The worst patch of any view, which is what the advice rests on.
    pub patch: f64,
}

/// A size at and below which per-vertex lighting looks good enough.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Switch {
    /// The height on screen of the mesh's bounding sphere.
    pub height_px: u32,
    /// The `--size` that shows it so with this camera.
    pub size: [u32; 2],
    /// The share of the per-pixel time saved there.
    pub saving: Option<Interval>,
    /// Whether that saving is real.
    pub saves: bool,
}

/// How much finer the mesh must be for per-vertex lighting to look good enough.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct EqualQuality {
    /// Further subdivisions.
    pub subdivisions: u32,
    /// Its time per vertex, over the time per pixel of the mesh as it is.
    pub ratio: Option<Interval>,
}

/// The figures that the advice rests on.
#[derive(Clone, Debug, Serialize)]
pub struct Advice {
    /// The stage to use.
    pub recommendation: LightingStage,
    /// The model's name.
    pub model: String,
    /// The share of the per-pixel time that per-vertex lighting saves. Where a pass is mostly fixed
    /// cost, that is left out.
    pub saving: Option<Interval>,
    /// Whether that saving is real.
    pub saves: bool,
    /// The same share, from frames in flight.
    pub frame_saving: f64,
    /// The error.
    pub flip: Errors,
    /// Whether the error is low enough in every view.
    pub looks_right: bool,
    /// The threshold for it.
    pub max_error: f64,
    /// The material's maps that no vertex can carry.
    pub detail_maps: Vec<&'static str>,
    /// What was judged in place of each missing material or texture.
    pub stand_ins: Vec<String>,
    /// The level-of-detail switch, where it saves time.
    pub switch_height_px: Option<u32>,
    /// The size that looks good enough, whether or not it saves time.
    pub switch: Option<Switch>,
    /// The subdivision that looks good enough.
    pub equal_quality: Option<EqualQuality>,
    /// The command that shows the worst view.
    pub worst_view: String,
}

/// Judges the lab's first set-up, and returns the worst view too.
pub fn run(
    lab: &Lab,
    max_error: f64,
    proceed: &dyn Fn(f64) -> Result<()>,
) -> Result<(Advice, Diff)> {
    let setup = &lab.experiment.first().setup;
    ensure!(
        !brdf::gives_nan(lab, setup)?,
        "{0} gives NaN or infinity for some directions, so its pictures cannot be judged: `shadelab brdf --model {0}` counts them",
        setup.settings.model.name
    );
    let timed = &lab.with(Experiment::of_stages(setup, &TIMED))?;
    let between = |from: f64, to: f64| move |share: f64| proceed(from + share * (to - from));
    let (saving, saves) = saving(&bench::run(timed, BUDGET, &between(0.0, 0.2))?);
    let rates = fps::run(timed, Duration::from_millis(800), &between(0.2, 0.3))?;

    let (mut views, mut worst) = (Vec::new(), None::<(Diff, f64)>);
    for (done, turn) in turns().enumerate() {
        proceed(0.3 + 0.3 * done as f64 / VIEWS as f64)?;
        if let Some((diff, flip)) = view(lab, turn)? {
            views.push((turn, flip));
            worst = worst.filter(|&(_, patch)| patch >= flip.patch).or(Some((diff, flip.patch)));
        }
    }
    let (worst, patch) = worst.context(NothingCovered)?;
    let mean = views.iter().map(|(_, flip)| flip.mean).sum::<f64>() / views.len() as f64;
    let highest =
        |pick: fn(&Flip) -> f64| views.iter().map(|(_, flip)| pick(flip)).fold(0.0, f64::max);
    let errors =
        Errors { mean, worst: highest(|flip| flip.p99), peak: highest(|flip| flip.peak), patch };
    // Worst first, so that a size or mesh that fails is found out at once.
    views.sort_by(|a, b| b.1.patch.total_cmp(&a.1.patch));
    let judge = Judge { turns: views.iter().map(|&(turn, _)| turn).collect(), max_error };

    let assets = lab.assets(setup)?;
    let parts = assets.content.mesh.parts.iter();
    let mut detail_maps: Vec<&str> =
        parts.flat_map(|part| part.material.detail_maps.iter().copied()).collect();
    detail_maps.retain(|name| setup.world.material.maps.has_detail(name));
    detail_maps.sort_unstable();
    detail_maps.dedup();
    let looks_right = patch < max_error;
    let (switch, equal_quality) = match (detail_maps.is_empty(), looks_right) {
        (false, _) => (None, None),
        (true, true) => (
            None,
            Some(EqualQuality {
                subdivisions: 0,
                ratio: saving.map(|saving| saving.map(|share| 1.0 - share)),
            }),
        ),
        (true, false) => (
            judge.switch(lab, &between(0.65, 0.8))?,
            judge.equal_quality(lab, &between(0.85, 1.0))?,
        ),
    };
    let mut worst_view = Plan::of(&assets.content.turned(setup, judge.turns[0])?);
    worst_view.set_stages(SHOWN.into());
    let advice = Advice {
        recommendation: if detail_maps.is_empty() && looks_right && saves {
            LightingStage::Vertex
        } else {
            LightingStage::Pixel
        },
        model: setup.settings.model.name.clone(),
        saving,
        saves,
        frame_saving: 1.0 - rates[0].fps / rates[1].fps,
        flip: errors,
        looks_right,
        max_error,
        detail_maps,
        stand_ins: lab.stand_ins(),
        switch_height_px: switch.filter(|switch| switch.saves).map(|switch| switch.height_px),
        switch,
        equal_quality,
        worst_view: worst_view.command(&["diff"]),
    };
    Ok((advice, worst))
}

fn saving(pixel_then_vertex: &Bench) -> (Option<Interval>, bool) {
    let comparison = &pixel_then_vertex.comparisons[0];
    (
        comparison.leading_ratio().map(|ratio| ratio.map(|ratio| 1.0 - ratio)),
        comparison.verdict == Verdict::Faster,
    )
}

/// Turning the mesh is the same as turning the camera and the lights about it. The first view is
/// the user's own. Steps of the golden angle never repeat, so no symmetry makes two views alike.
fn turns() -> impl Iterator<Item = Quat> {
    (0..VIEWS).map(|view| {
        let tilt = view.div_ceil(2) as f32 * if view % 2 == 0 { 9.7_f32 } else { -9.7 };
        Quat::from_rotation_x(tilt.to_radians())
            * Quat::from_rotation_y(view as f32 * PI * (3.0 - 5_f32.sqrt()))
    })
}

/// One turned view of the lab's first set-up, or `None` if the mesh is not seen from there.
fn view(lab: &Lab, turn: Quat) -> Result<Option<(Diff, Flip)>> {
    let first = &lab.experiment.first().setup;
    let setup = lab.assets(first)?.content.turned(first, turn)?;
    match diff::run(&lab.with(Experiment::of_stages(&setup, &SHOWN))?, None) {
        Err(error) if error.is::<NothingCovered>() => Ok(None),
        diffs => Ok(diffs?
            .pop()
            .and_then(|diff| diff.error.as_ref().map(|it| it.flip).map(|flip| (diff, flip)))),
    }
}

/// Decides whether per-vertex lighting looks good enough from every side.
struct Judge {
    turns: Vec<Quat>,
    max_error: f64,
}

impl Judge {
    fn accepts(&self, lab: &Lab) -> Result<bool> {
        for &turn in &self.turns {
            if view(lab, turn)?.is_some_and(|(_, flip)| flip.patch >= self.max_error) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Climbs from a tiny picture to the first that fails, then narrows that down to the pixel.
    fn switch(&self, lab: &Lab, proceed: &dyn Fn(f64) -> Result<()>) -> Result<Option<Switch>> {
        let setup = &lab.experiment.first().setup;
        let full = setup.settings.size();
        let at = |height: u32| {
            let width =
                (f64::from(full.x) * f64::from(height) / f64::from(full.y)).round().max(1.0);
            let small =
                setup.changed(|it| it.settings.size = Some(UVec2::new(width as u32, height)));
            lab.with(Experiment::of_stages(&small, &TIMED))
        };
        let (mut good, mut bad) = (0, full.y);
        while bad > (good + 1).max(LEAST_HEIGHT) {
            let height =
                if good == 0 { LEAST_HEIGHT } else { (good * 3 / 2).min((good + bad) / 2) };
            let small = at(height)?;
            if self.accepts(&small)? { good = height } else { bad = height }
        }
        if good == 0 {
            return Ok(None);
        }
        let small = at(good)?;
        let (saving, saves) = match bench::run(&small, BUDGET, proceed) {
            Err(error) if error.is::<NothingCovered>() => return Ok(None),
            bench => saving(&bench?),
        };
        let camera = lab.assets(setup)?.content.fitted(setup)?.world.explicit_camera();
        let height_px = (f64::from(good) * camera.share_of_height(setup.world.radius())) as u32;
        Ok(Some(Switch {
            height_px,
            size: small.experiment.first().setup.settings.size().into(),
            saving,
            saves,
        }))
    }

    fn equal_quality(
        &self,
        lab: &Lab,
        proceed: &dyn Fn(f64) -> Result<()>,
    ) -> Result<Option<EqualQuality>> {
        let coarse =
            lab.experiment.first().setup.changed(|it| it.settings.stage = LightingStage::Pixel);
        let triangles = lab.triangles(&coarse)?;
        for subdivisions in (1..).take_while(|times| triangles << (2 * times) <= MOST_TRIANGLES) {
            proceed(0.0)?;
            let fine: Setup = coarse.changed(|it| {
                it.world.mesh.subdivide += subdivisions;
                it.settings.stage = LightingStage::Vertex;
            });
            let both = lab.with(Experiment::of([
                ("coarse".into(), coarse.clone()),
                ("fine".into(), fine.clone()),
            ]))?;
            if self.accepts(&both.with(Experiment::of_stages(&fine, &SHOWN))?)? {
                let ratio = bench::run(&both, BUDGET, proceed)?.comparisons[0].leading_ratio();
                return Ok(Some(EqualQuality { subdivisions, ratio }));
            }
        }
        Ok(None)
    }
}
