//! How different each pair of set-ups looks.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use glam::UVec2;
use image::RgbImage;
use serde::Serialize;

use super::flip::{self, Flip};
use crate::lab::{Coverage, Lab};
use crate::options::usage;
use crate::scene::experiment::{Entry, SetupId};
use crate::scene::text::printable;
use crate::scene::texture::Texture;
use crate::scene::{Experiment, limits};

/// A picture with a name: a set-up's, or one from a file.
#[derive(Clone, Debug)]
pub struct Side {
    /// Its set-up, unless it is from a file.
    pub id: Option<SetupId>,
    /// What tells it from the other side.
    pub name: String,
    /// The same in a sentence.
    pub phrase: String,
    /// The picture.
    pub image: Arc<RgbImage>,
}

impl Side {
    fn draw(lab: &Lab, entry: &Entry) -> Result<Self> {
        let image = Arc::new(lab.snapshot(&entry.setup)?);
        Ok(Self {
            id: Some(entry.id),
            name: entry.name.clone(),
            phrase: entry.phrase().into(),
            image,
        })
    }

    /// Reads the picture that the candidates of `experiment` are to be held against.
    pub fn reference(path: &Path, experiment: &Experiment) -> Result<Self> {
        let image = Arc::new(Texture::load(path).context("--reference")?.image.to_rgb8());
        let (width, height) = image.dimensions();
        for entry in candidates(experiment) {
            let UVec2 { x, y } = entry.setup.settings.size();
            ensure!(
                (x, y) == (width, height),
                usage(format!(
                    "--reference {} is {width}x{height}, but {} is drawn at {x}x{y}: give --size {width}x{height}",
                    path.display(),
                    entry.label
                ))
            );
        }
        let name = printable(&path.file_name().unwrap_or_default().to_string_lossy()).into_owned();
        Ok(Self { id: None, phrase: name.clone(), name, image })
    }
}

/// Two pictures, and the error between them.
#[derive(Clone, Debug)]
pub struct Diff {
    /// The picture to match.
    pub baseline: Side,
    /// The other.
    pub candidate: Side,
    /// The error, unless their sizes differ.
    pub error: Option<ErrorMap>,
}

/// The error between two pictures.
#[derive(Clone, Debug, Serialize)]
pub struct ErrorMap {
    /// At each pixel, row by row.
    #[serde(skip)]
    pub at_pixels: Vec<f32>,
    /// Its summary.
    pub flip: Flip,
    /// Pixels that either mesh covers.
    pub covered_pixels: u64,
}

/// The set-ups that are judged: each pair's later one, or the only one that there is.
fn candidates(experiment: &Experiment) -> Vec<&Entry> {
    let later: Vec<&Entry> = experiment.pairs().map(|pair| pair.candidate).collect();
    if later.is_empty() { vec![experiment.first()] } else { later }
}

/// Refuses an experiment whose pictures and errors, with `extra` bytes a pixel, need too much memory.
pub fn check_memory(experiment: &Experiment, extra: u64) -> Result<()> {
    let pixels = |entry: &Entry| entry.setup.settings.size().as_u64vec2().element_product();
    // One target at a time, with its readback, two masks and the sorted errors.
    let working =
        |entry: &Entry| Lab::target_desc(&entry.setup.settings).bytes() + 10 * pixels(entry);
    let pictures: u64 = experiment.entries().map(|entry| 3 * pixels(entry)).sum();
    let errors: u64 =
        candidates(experiment).into_iter().map(|entry| (4 + extra) * pixels(entry)).sum();
    limits::check_picture_bytes(
        experiment.entries().map(working).max().unwrap_or(0) + pictures + errors,
    )
}

/// Holds each candidate against its baseline, or against the `reference` if there is one.
pub fn run(lab: &Lab, reference: Option<&Side>) -> Result<Vec<Diff>> {
    let judged = candidates(&lab.experiment);
    let mut diffs = Vec::new();
    for group in &lab.experiment.groups {
        let first = &group.baseline().setup;
        let (baseline, first_coverage) = match reference {
            Some(reference) => (reference.clone(), None),
            None => (Side::draw(lab, group.baseline())?, Some(lab.coverage(first)?)),
        };
        for entry in group.entries.iter().filter(|entry| judged.contains(entry)) {
            let same_view = first_coverage.is_some()
                && Coverage::setup(first)? == Coverage::setup(&entry.setup)?;
            let own_coverage = (!same_view).then(|| lab.coverage(&entry.setup)).transpose()?;
            let coverages: Vec<&Coverage> = first_coverage.iter().chain(&own_coverage).collect();
            let candidate = Side::draw(lab, entry)?;
            let error = measure(&baseline.image, &candidate.image, &coverages);
            diffs.push(Diff { baseline: baseline.clone(), candidate, error });
        }
    }
    Ok(diffs)
}

pub(super) fn measure(
    baseline: &RgbImage,
    candidate: &RgbImage,
    coverages: &[&Coverage],
) -> Option<ErrorMap> {
    (baseline.dimensions() == candidate.dimensions()).then(|| {
        let at_pixels = flip::error_map(baseline, candidate);
        let covered =
            (0..at_pixels.len()).map(|at| coverages.iter().any(|coverage| coverage.mask[at]));
        let differs = baseline.pixels().zip(candidate.pixels()).map(|(a, b)| a != b);
        let matters = covered.clone().zip(differs).map(|(covered, differs)| covered || differs);
        let flip = Flip::of(&at_pixels, baseline.width() as usize, matters);
        ErrorMap { covered_pixels: covered.map(u64::from).sum(), at_pixels, flip }
    })
}
