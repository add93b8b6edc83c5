//! Which stage to use for a mesh: the time that per-vertex lighting saves, beside its error.

use std::f32::consts::PI;
use std::time::Duration;

use anyhow::{Context, Result};
use glam::{Quat, UVec2};
use serde::Serialize;

use super::bench::{self, Bench};
use super::flip::{self, Diff, Flip};
use super::lab::NothingCovered;
use super::sample_queue::Workload;
use super::sampler::{self, Budget};
use super::samples::Samples;
use super::statistics::{self, Interval};
use super::verdict::Verdict;
use super::{Lab, fps};
use crate::scene::{LightingStage, Scene};

/// The FLIP error that 1 pixel in 100 may exceed. `docs/advice.md` shows how it was chosen.
pub const DEFAULT_MAX_ERROR: f64 = 0.1;
/// No pixel may exceed the threshold this many times over. A lost highlight can be smaller than
/// 1 pixel in 100, and the percentile alone would miss it.
pub const PEAK_FACTOR: f64 = 3.0;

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
    /// The share of the per-pixel time that per-vertex lighting saves.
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
    /// The level-of-detail switch, where it saves time.
    pub switch_height_px: Option<u32>,
    /// The size that looks good enough, whether or not it saves time.
    pub switch: Option<Switch>,
    /// The subdivision that looks good enough.
    pub equal_quality: Option<EqualQuality>,
    /// The command that shows the worst view.
    pub worst_view: String,
}

/// Judges the scene's first model, and returns the worst view too.
pub fn run(
    lab: &Lab,
    max_error: f64,
    proceed: &dyn Fn(f64) -> Result<()>,
) -> Result<(Advice, Diff)> {
    let lab = &lab.with(Scene {
        stages: vec![LightingStage::Pixel, LightingStage::Vertex],
        ..lab.scene.clone()
    })?;
    let between = |from: f64, to: f64| move |share: f64| proceed(from + share * (to - from));
    let (saving, saves) = saving(&bench::run(lab, BUDGET, &between(0.0, 0.2))?);
    let rates = fps::run(lab, Duration::from_millis(800), &between(0.2, 0.3))?;

    let (mut views, mut worst) = (Vec::new(), None::<Diff>);
    for (done, turn) in turns().enumerate() {
        proceed(0.3 + 0.3 * done as f64 / VIEWS as f64)?;
        if let Some(diff) = view(lab, turn)? {
            views.push((turn, diff.flip));
            worst =
                worst.filter(|worst| severity(worst.flip) >= severity(diff.flip)).or(Some(diff));
        }
    }
    let worst = worst.context(NothingCovered)?;
    let mean = views.iter().map(|(_, flip)| flip.mean).sum::<f64>() / views.len() as f64;
    let highest =
        |pick: fn(&Flip) -> f64| views.iter().map(|(_, flip)| pick(flip)).fold(0.0, f64::max);
    let errors = Errors { mean, worst: highest(|flip| flip.p99), peak: highest(|flip| flip.peak) };
    // Worst first, so that a size or mesh that fails is found out at once.
    views.sort_by(|a, b| severity(b.1).total_cmp(&severity(a.1)));
    let judge = Judge { turns: views.iter().map(|&(turn, _)| turn).collect(), max_error };

    let parts = lab.assets.content.mesh.parts.iter();
    let mut detail_maps: Vec<&str> =
        parts.flat_map(|part| part.material.detail_maps.iter().copied()).collect();
    detail_maps.sort_unstable();
    detail_maps.dedup();
    let looks_right = severity(worst.flip) < max_error;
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
    let advice = Advice {
        recommendation: if detail_maps.is_empty() && looks_right && saves {
            LightingStage::Vertex
        } else {
            LightingStage::Pixel
        },
        model: lab.scene.models[0].name.clone(),
        saving,
        saves,
        frame_saving: 1.0 - rates[0].fps / rates[1].fps,
        flip: errors,
        looks_right,
        max_error,
        detail_maps,
        switch_height_px: switch.filter(|switch| switch.saves).map(|switch| switch.height_px),
        switch,
        equal_quality,
        worst_view: Scene {
            stages: vec![LightingStage::Vertex, LightingStage::Pixel],
            ..lab.scene.turned(judge.turns[0])
        }
        .command(&["diff"]),
    };
    Ok((advice, worst))
}

/// One view's error, on the scale of the threshold.
fn severity(flip: Flip) -> f64 {
    flip.p99.max(flip.peak / PEAK_FACTOR)
}

fn saving(pixel_then_vertex: &Bench) -> (Option<Interval>, bool) {
    let comparison = &pixel_then_vertex.comparisons[0];
    (
        comparison.ratio.map(|ratio| ratio.map(|ratio| 1.0 - ratio)),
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

/// One turned view, or `None` if the mesh is not seen from there.
fn view(lab: &Lab, turn: Quat) -> Result<Option<Diff>> {
    match flip::compare(&lab.with(lab.scene.turned(turn))?) {
        Err(error) if error.is::<NothingCovered>() => Ok(None),
        diff => diff.map(Some),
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
            if view(lab, turn)?.is_some_and(|diff| severity(diff.flip) >= self.max_error) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Climbs from a tiny picture to the first that fails, then narrows that down to the pixel.
    fn switch(&self, lab: &Lab, proceed: &dyn Fn(f64) -> Result<()>) -> Result<Option<Switch>> {
        let full = lab.scene.cell_size();
        let at = |height: u32| {
            let width =
                (f64::from(full.x) * f64::from(height) / f64::from(full.y)).round().max(1.0);
            lab.with(Scene { size: Some(UVec2::new(width as u32, height)), ..lab.scene.clone() })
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
        let height_px =
            (f64::from(good) * lab.scene.camera.share_of_height(lab.scene.radius())) as u32;
        Ok(Some(Switch { height_px, size: small.scene.cell_size().into(), saving, saves }))
    }

    fn equal_quality(
        &self,
        lab: &Lab,
        proceed: &dyn Fn(f64) -> Result<()>,
    ) -> Result<Option<EqualQuality>> {
        for subdivisions in
            (1..).take_while(|times| lab.triangles() << (2 * times) <= MOST_TRIANGLES)
        {
            proceed(0.0)?;
            let fine = lab.with(Scene {
                subdivide: lab.scene.subdivide + subdivisions,
                ..lab.scene.clone()
            })?;
            if self.accepts(&fine)? {
                let (target, model) = (lab.target()?, &lab.scene.models[0]);
                let passes = [
                    lab.pass(&target, model, LightingStage::Pixel)?,
                    fine.pass(&target, model, LightingStage::Vertex)?,
                ];
                let precise =
                    |samples: &Samples| samples.ratio(0, 1).is_some_and(statistics::is_precise);
                let samples = sampler::sample(
                    lab.device(),
                    &passes.each_ref().map(Workload::of),
                    BUDGET,
                    precise,
                    proceed,
                )?;
                return Ok(Some(EqualQuality { subdivisions, ratio: samples.ratio(0, 1) }));
            }
        }
        Ok(None)
    }
}
