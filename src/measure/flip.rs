//! How different per-vertex lighting looks from per-pixel, by NVIDIA's FLIP: an error from 0 to 1
//! at each pixel, which models what a person notices when flipping between two pictures.

use anyhow::Result;
use glam::{UVec2, uvec2};
use image::{GenericImageView, RgbImage};
use nv_flip::FlipImageRgb8;
use rayon::prelude::*;
use serde::Serialize;

use super::Lab;
use super::lab::Coverage;
use crate::scene::LightingStage;

/// A 4K monitor 0.7 m wide, seen from 0.7 m.
const PIXELS_PER_DEGREE: f32 = 67.0;
/// No pixel farther than this changes the error at another.
const FILTER_REACH: u32 = 12;

/// The error over the pixels that the mesh covers.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Flip {
    /// The mean.
    pub mean: f64,
    /// The error that 1 pixel in 100 exceeds.
    pub p99: f64,
    /// The highest.
    pub peak: f64,
}

/// One view at both stages.
pub struct Diff {
    /// Lit per vertex.
    pub vertex: RgbImage,
    /// Lit per pixel.
    pub pixel: RgbImage,
    /// The error at each pixel, row by row.
    pub errors: Vec<f32>,
    /// Its summary.
    pub flip: Flip,
    /// Pixels that the mesh covers.
    pub covered_pixels: u64,
}

/// Compares the scene's first model per vertex and per pixel.
pub fn compare(lab: &Lab) -> Result<Diff> {
    let model = &lab.scene.models[0];
    let Coverage { mask, pixels: covered_pixels } = lab.coverage()?;
    let (vertex, pixel) =
        (lab.snapshot(model, LightingStage::Vertex)?, lab.snapshot(model, LightingStage::Pixel)?);
    let errors = error_map(&pixel, &vertex);

    let mut covered: Vec<f32> =
        errors.iter().zip(mask).filter_map(|(&error, covered)| covered.then_some(error)).collect();
    let mean = covered.iter().copied().map(f64::from).sum::<f64>() / covered.len() as f64;
    let peak = covered.iter().copied().fold(0.0, f32::max).into();
    let rank = (0.99 * (covered.len() - 1) as f64).round() as usize;
    let p99 = (*covered.select_nth_unstable_by(rank, f32::total_cmp).1).into();
    Ok(Diff { vertex, pixel, errors, flip: Flip { mean, p99, peak }, covered_pixels })
}

/// FLIP is local, so it runs on bands in parallel, and only about the pixels that differ.
fn error_map(reference: &RgbImage, test: &RgbImage) -> Vec<f32> {
    const BAND: u32 = 128;
    let size = UVec2::from(reference.dimensions());
    let mut errors = vec![0.0; size.x as usize * size.y as usize];
    errors.par_chunks_mut((BAND * size.x) as usize).enumerate().for_each(|(band, errors)| {
        let (top, bottom) = (band as u32 * BAND, ((band as u32 + 1) * BAND).min(size.y));
        let rows = top.saturating_sub(FILTER_REACH)..(bottom + FILTER_REACH).min(size.y);
        let mut differing =
            (0..size.x).filter(|&x| rows.clone().any(|y| reference[(x, y)] != test[(x, y)]));
        let Some(first) = differing.next() else { return };
        let last = differing.next_back().unwrap_or(first);
        let corner = uvec2(first.saturating_sub(2 * FILTER_REACH), rows.start);
        let area = uvec2((last + 1 + 2 * FILTER_REACH).min(size.x), rows.end) - corner;
        let [reference, test] = [reference, test]
            .map(|image| image.view(corner.x, corner.y, area.x, area.y).to_image());
        let found = whole_error_map(&reference, &test);
        for (to, from) in errors
            .chunks_mut(size.x as usize)
            .zip(found.chunks(area.x as usize).skip((top - corner.y) as usize))
        {
            to[corner.x as usize..][..from.len()].copy_from_slice(from);
        }
    });
    errors
}

fn whole_error_map(reference: &RgbImage, test: &RgbImage) -> Vec<f32> {
    let [reference, test] = [reference, test]
        .map(|image| FlipImageRgb8::with_data(image.width(), image.height(), image));
    nv_flip::flip(reference, test, PIXELS_PER_DEGREE).to_vec()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bands_give_the_same_errors_as_the_whole_picture() {
        let mut rng = fastrand::Rng::with_seed(8);
        let reference =
            RgbImage::from_fn(120, 300, |_, _| image::Rgb([rng.u8(..), rng.u8(..), 90]));
        let mut test = reference.clone();
        for (x, y) in [(0, 0), (60, 127), (50, 135), (119, 299)] {
            test[(x, y)].0 = [255, 255, 255];
        }
        let (bands, whole) = (error_map(&reference, &test), whole_error_map(&reference, &test));
        assert!(whole.iter().any(|&error| error > 0.05));
        assert!(bands.iter().zip(&whole).all(|(a, b)| (a - b).abs() < 1e-5));
    }
}
