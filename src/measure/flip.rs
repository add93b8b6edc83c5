//! How different two pictures look, by NVIDIA's FLIP: an error from 0 to 1 at each pixel, which
//! models what a person notices when flipping between them.

use glam::{UVec2, uvec2};
use image::{GenericImageView, RgbImage};
use nv_flip::FlipImageRgb8;
use rayon::prelude::*;
use serde::Serialize;

/// Pictures look the same while [`Flip::patch`] is below this. `docs/advice.md` has the evidence.
pub const DEFAULT_MAX_ERROR: f64 = 0.1;
/// The side of a patch, in pixels.
pub const PATCH_SIDE: usize = 32;

/// A 4K monitor 0.7 m wide, seen from 0.7 m.
const PIXELS_PER_DEGREE: f32 = 67.0;
/// No pixel farther than this changes the error at another.
const FILTER_REACH: u32 = 12;

/// A summary of the error. All but `patch` are over the pixels that matter: those that a mesh
/// covers, and any others that differ.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Flip {
    /// The mean.
    pub mean: f64,
    /// The error that 1 pixel in 100 exceeds.
    pub p99: f64,
    /// The highest.
    pub peak: f64,
    /// The highest mean of any square patch. It sees a lost highlight, which a percentile can
    /// miss, and forgives a few stray pixels, which the peak does not.
    pub patch: f64,
}

impl Flip {
    /// Sums up `errors`, which are in rows of `width`. At least one pixel `matters`.
    pub fn of(errors: &[f32], width: usize, matters: impl Iterator<Item = bool>) -> Self {
        let mut chosen: Vec<f32> = errors
            .iter()
            .zip(matters)
            .filter_map(|(&error, matters)| matters.then_some(error))
            .collect();
        let mean = chosen.iter().copied().map(f64::from).sum::<f64>() / chosen.len() as f64;
        let peak = chosen.iter().copied().fold(0.0, f32::max).into();
        let rank = (0.99 * (chosen.len() - 1) as f64).round() as usize;
        let p99 = (*chosen.select_nth_unstable_by(rank, f32::total_cmp).1).into();
        Self { mean, p99, peak, patch: worst_patch(errors, width) }
    }
}

/// Slides the patch over the picture, adding what enters it and taking away what leaves. Beyond
/// the edges the error is 0.
fn worst_patch(errors: &[f32], width: usize) -> f64 {
    let (mut columns, mut worst) = (vec![0.0_f64; width], 0.0_f64);
    for (y, row) in errors.chunks(width).enumerate() {
        columns.iter_mut().zip(row).for_each(|(sum, &entering)| *sum += f64::from(entering));
        if let Some(above) = y.checked_sub(PATCH_SIDE) {
            let row = &errors[above * width..][..width];
            columns.iter_mut().zip(row).for_each(|(sum, &leaving)| *sum -= f64::from(leaving));
        }
        let mut sum = 0.0;
        for (x, entering) in columns.iter().enumerate() {
            sum += entering - x.checked_sub(PATCH_SIDE).map_or(0.0, |left| columns[left]);
            worst = worst.max(sum);
        }
    }
    worst / PATCH_SIDE.pow(2) as f64
}

/// The error at each pixel of two pictures of one size, row by row.
///
/// FLIP is local, so it runs on bands in parallel, and only about the pixels that differ.
pub fn error_map(reference: &RgbImage, test: &RgbImage) -> Vec<f32> {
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

/// [`Flip::patch`] or a little less, at a fraction of the cost: FLIP runs only about the patches
/// whose pixels differ most.
pub fn estimate_patch(reference: &RgbImage, test: &RgbImage) -> f64 {
    const SUSPECTS: usize = 8;
    /// Patches are ranked on a grid of this step, and FLIP may then shift one by as much.
    const STEP: u32 = 8;
    const STEPS_A_PATCH: u32 = PATCH_SIDE as u32 / STEP;
    let size = UVec2::from(reference.dimensions());
    let grid = size.map(|side| side.div_ceil(STEP));
    // FLIP grows more slowly than the difference does.
    let weights: [f32; 256] = std::array::from_fn(|apart| (apart as f32).powf(0.7));
    let mut cells = vec![0.0; grid.element_product() as usize];
    let rows = reference.chunks(3 * size.x as usize).zip(test.chunks(3 * size.x as usize));
    for (y, (a, b)) in rows.enumerate() {
        let pieces = a.chunks(3 * STEP as usize).zip(b.chunks(3 * STEP as usize));
        for (cell, (a, b)) in cells[y / STEP as usize * grid.x as usize..].iter_mut().zip(pieces) {
            if a != b {
                *cell +=
                    a.iter().zip(b).map(|(a, b)| weights[usize::from(a.abs_diff(*b))]).sum::<f32>();
            }
        }
    }
    let score = |corner: UVec2| -> f32 {
        let end = (corner + STEPS_A_PATCH).min(grid);
        (corner.y..end.y)
            .flat_map(|y| &cells[(y * grid.x + corner.x) as usize..(y * grid.x + end.x) as usize])
            .sum()
    };
    let corners = (0..grid.element_product()).map(|at| uvec2(at % grid.x, at / grid.x));
    let mut ranked: Vec<(f32, UVec2)> =
        corners.map(|corner| (score(corner), corner)).filter(|it| it.0 > 0.0).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut suspects: Vec<UVec2> = Vec::new();
    for (_, corner) in ranked {
        if suspects.len() < SUSPECTS && suspects.iter().all(|it| it.chebyshev_distance(corner) > 2)
        {
            suspects.push(corner);
        }
    }

    let examine = |corner: &UVec2| {
        let grown = |margin: u32| {
            (
                (corner * STEP).saturating_sub(UVec2::splat(margin)),
                (corner * STEP + PATCH_SIDE as u32 + margin).min(size),
            )
        };
        let ((start, end), (inner_start, inner_end)) = (grown(STEP + FILTER_REACH), grown(STEP));
        let [reference, test] = [reference, test]
            .map(|it| it.view(start.x, start.y, end.x - start.x, end.y - start.y).to_image());
        let (errors, columns) = (
            whole_error_map(&reference, &test),
            (inner_start.x - start.x) as usize..(inner_end.x - start.x) as usize,
        );
        let rows = errors
            .chunks(reference.width() as usize)
            .take((inner_end.y - start.y) as usize)
            .skip((inner_start.y - start.y) as usize);
        worst_patch(
            &rows.flat_map(|row| &row[columns.clone()]).copied().collect::<Vec<_>>(),
            columns.len(),
        )
    };
    suspects.par_iter().map(examine).reduce(|| 0.0, f64::max)
}

/// [`Flip::patch`] alone.
pub fn patch(reference: &RgbImage, test: &RgbImage) -> f64 {
    worst_patch(&error_map(reference, test), reference.width() as usize)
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
    fn the_worst_patch_is_the_worst_of_all_squares() {
        let mut rng = fastrand::Rng::with_seed(12);
        for _ in 0..20 {
            let (width, height) = (rng.usize(1..60), rng.usize(1..60));
            let errors: Vec<f32> = (0..width * height).map(|_| rng.f32().powi(8)).collect();
            let square = |(left, top): (usize, usize)| {
                let rows = errors.chunks(width).skip(top).take(32);
                rows.flat_map(|row| row.iter().skip(left).take(32))
                    .map(|&it| f64::from(it))
                    .sum::<f64>()
                    / 1024.0
            };
            let expected =
                (0..width * height).map(|at| square((at % width, at / width))).fold(0.0, f64::max);
            assert!((worst_patch(&errors, width) - expected).abs() < 1e-9);
        }
    }

    #[test]
    fn the_estimate_is_never_above_the_patch_and_seldom_far_below() {
        let mut rng = fastrand::Rng::with_seed(16);
        for _ in 0..12 {
            let reference = RgbImage::from_fn(rng.u32(1..200), rng.u32(1..150), |x, y| {
                image::Rgb([x as u8, y as u8, 90])
            });
            let mut test = reference.clone();
            for _ in 0..6 {
                let (centre, radius, gain) =
                    (uvec2(rng.u32(..200), rng.u32(..150)), rng.u32(2..40), rng.u8(..50));
                let near = test
                    .enumerate_pixels_mut()
                    .filter(|(x, y, _)| uvec2(*x, *y).chebyshev_distance(centre) < radius);
                near.for_each(|(_, _, pixel)| pixel[1] = pixel[1].saturating_add(gain));
            }
            let (estimate, exact) = (estimate_patch(&reference, &test), patch(&reference, &test));
            assert!(estimate <= exact + 1e-5 && estimate >= 0.93 * exact, "{estimate} {exact}");
        }
    }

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
