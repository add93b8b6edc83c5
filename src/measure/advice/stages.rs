//! The simplest question: all per vertex, or all per pixel?

use std::time::Duration;

use anyhow::{Context, Result};
use serde::Serialize;

use super::judge::Judge;
use super::levels::Shrinker;
use super::trials::SEARCH_VIEWS;
use crate::lab::{Lab, NothingCovered};
use crate::measure::bench::Comparison;
use crate::measure::flip::Flip;
use crate::measure::statistics::Interval;
use crate::measure::verdict::Verdict;
use crate::measure::{diff, fps};
use crate::options::Plan;
use crate::scene::{Experiment, LightingStage, Setup};

const TIME: Duration = Duration::from_millis(700);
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

/// The answer, and the figures that it rests on.
#[derive(Clone, Debug, Serialize)]
pub struct VertexOrPixel {
    /// The stage to use.
    pub recommendation: LightingStage,
    /// The share of the per-pixel time that per-vertex lighting saves. Where a pass is mostly fixed
    /// cost, that is left out.
    pub saving: Option<Interval>,
    /// Whether that saving is real.
    pub saves: bool,
    /// The same share, from counting whole frames.
    pub frame_saving: Option<f64>,
    /// The error.
    pub flip: Errors,
    /// Whether the error is low enough in every view.
    pub looks_right: bool,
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

pub(super) fn per_vertex(setup: &Setup) -> Setup {
    setup.changed(|it| it.settings.stage = LightingStage::Vertex)
}

fn saving(vertex_over_pixel: &Comparison) -> (Option<Interval>, bool) {
    (
        vertex_over_pixel.leading_ratio().map(|ratio| ratio.map(|ratio| 1.0 - ratio)),
        vertex_over_pixel.verdict == Verdict::Faster,
    )
}

impl VertexOrPixel {
    /// Looks at both stages in every view. Until it is timed, it recommends per pixel.
    pub(super) fn look(
        lab: &Lab,
        judge: &Judge,
        max_error: f64,
        proceed: &dyn Fn(f64) -> Result<()>,
    ) -> Result<Self> {
        let (vertex, mut views) = (per_vertex(&judge.reference), Vec::<(usize, Flip)>::new());
        let mut paint = judge.painter(&vertex)?;
        for view in 0..SEARCH_VIEWS {
            proceed(view as f64 / SEARCH_VIEWS as f64)?;
            let coverage = match lab.coverage(&judge.in_view(&vertex, view)?) {
                Err(error) if error.is::<NothingCovered>() && view > 0 => continue,
                coverage => coverage?,
            };
            views.extend(
                diff::measure(judge.picture(view)?, &paint(view)?, &[&coverage])
                    .map(|error| (view, error.flip)),
            );
        }
        let &(worst_view, Flip { patch, .. }) =
            views.iter().max_by(|a, b| a.1.patch.total_cmp(&b.1.patch)).context(NothingCovered)?;
        let highest =
            |pick: fn(&Flip) -> f64| views.iter().map(|(_, flip)| pick(flip)).fold(0.0, f64::max);
        let mean = views.iter().map(|(_, flip)| flip.mean).sum::<f64>() / views.len() as f64;
        let mut plan = Plan::of(&judge.in_view(&vertex, worst_view)?);
        plan.other_stages = vec![LightingStage::Pixel];

        let (assets, maps) = (lab.assets(&vertex)?, vertex.world.material.maps);
        let all_maps = assets
            .content
            .mesh
            .parts
            .iter()
            .flat_map(|part| part.material.detail_maps.iter().copied());
        let mut detail_maps: Vec<&str> = all_maps.filter(|name| maps.has_detail(name)).collect();
        detail_maps.sort_unstable();
        detail_maps.dedup();
        Ok(Self {
            recommendation: LightingStage::Pixel,
            saving: None,
            saves: false,
            frame_saving: None,
            flip: Errors {
                mean,
                worst: highest(|flip| flip.p99),
                peak: highest(|flip| flip.peak),
                patch,
            },
            looks_right: patch < max_error,
            detail_maps,
            switch_height_px: None,
            switch: None,
            equal_quality: None,
            worst_view: plan.command(&["diff"]),
        })
    }

    /// Takes the timing of per vertex against per pixel, and decides.
    pub(super) fn take_times(&mut self, vertex_over_pixel: &Comparison) {
        (self.saving, self.saves) = saving(vertex_over_pixel);
        if self.detail_maps.is_empty() && self.looks_right {
            self.equal_quality =
                Some(EqualQuality { subdivisions: 0, ratio: vertex_over_pixel.leading_ratio() });
            self.recommendation =
                if self.saves { LightingStage::Vertex } else { LightingStage::Pixel };
        }
    }

    /// Checks the saving by counting frames, and where the error is too high, tries a smaller size
    /// and a finer mesh.
    pub(super) fn add_remedies(
        &mut self,
        lab: &Lab,
        judge: &Judge,
        shrinker: &mut Shrinker,
        max_error: f64,
        proceed: &dyn Fn(f64) -> Result<()>,
    ) -> Result<()> {
        let (pixel, vertex, still) =
            (&judge.reference, &per_vertex(&judge.reference), &|_| proceed(0.0));
        let rates = fps::run(
            &lab.with(Experiment::of_stages(
                pixel,
                &[LightingStage::Pixel, LightingStage::Vertex],
            ))?,
            TIME,
            still,
        )?;
        self.frame_saving = Some(1.0 - rates[0].fps / rates[1].fps);
        if self.looks_right || !self.detail_maps.is_empty() {
            return Ok(());
        }
        if let Some(height) = shrinker.find(vertex, still)? {
            let small = [pixel, vertex].map(|setup| Shrinker::at(setup, height));
            let (saving, saves) = match judge.time(&small.each_ref(), TIME, still) {
                Err(error) if error.is::<NothingCovered>() => (None, false),
                bench => saving(&bench?.comparisons[0]),
            };
            let height_px = shrinker.height_px(height)?;
            self.switch =
                Some(Switch { height_px, size: small[0].settings.size().into(), saving, saves });
            self.switch_height_px = saves.then_some(height_px);
        }
        let triangles = lab.triangles(pixel)?;
        for subdivisions in (1..).take_while(|times| triangles << (2 * times) <= MOST_TRIANGLES) {
            proceed(0.5)?;
            let fine = vertex.changed(|it| it.world.mesh.subdivide += subdivisions);
            if judge.worst(&fine, 0..SEARCH_VIEWS, max_error)?.patch < max_error {
                let ratio = judge.time(&[pixel, &fine], TIME, &|_| proceed(0.5))?.comparisons[0]
                    .leading_ratio();
                self.equal_quality = Some(EqualQuality { subdivisions, ratio });
                break;
            }
        }
        Ok(())
    }
}
