//! Light from all round. Summing it for each pixel would take thousands of samples, so the sums are
//! done here once: for matte surfaces as spherical harmonics, and for glossy ones as blurred copies.

use std::f32::consts::{PI, TAU};
use std::path::PathBuf;

use glam::{Vec2, Vec3};
use rayon::prelude::*;

use super::cube::Cube;
use super::studio;

/// The width of the sharpest cube's faces.
const SIDE: u32 = 256;
/// The mip level for a roughness of 1: `ROUGHEST_LEVEL` in `shaders/include/environment.glsl`.
const ROUGHEST_LEVEL: usize = 5;

/// Where an environment comes from.
#[derive(Clone, Debug, PartialEq)]
pub enum EnvironmentSource {
    /// There is none.
    None,
    /// The built-in studio.
    Studio,
    /// A panorama in a Radiance HDR file.
    File(PathBuf),
}

/// An environment, ready for the shaders.
#[derive(Clone, Debug)]
pub struct Environment {
    /// What a white matte surface shows, as the weights of nine polynomials in its normal.
    pub irradiance: [Vec3; 9],
    /// Mip levels down to one texel a face. Level 5 r (2 − r) is what a mirror of roughness r shows.
    pub levels: Vec<Cube>,
}

impl Environment {
    /// The built-in studio.
    pub fn studio() -> Self {
        Self::new(Cube::from_fn(SIDE, studio::radiance()))
    }

    /// An equirectangular panorama, whose `pixels` come in rows of `width` from straight up to
    /// straight down. Its middle lies toward −Z, where the default camera looks.
    pub fn from_panorama(pixels: &[Vec3], width: usize) -> Self {
        // Every pixel must count, or a small sun would be missed. So a large picture is shrunk
        // until it is coarser than the cube that samples it.
        let (pixels, width) = shrunk(pixels, width, 4 * SIDE as usize);
        let size = Vec2::new(width as f32, (pixels.len() / width) as f32);
        let radiance = |direction: Vec3| {
            let around = 0.5 + direction.x.atan2(-direction.z) / TAU;
            let down = direction.y.clamp(-1.0, 1.0).acos() / PI;
            // One more turn keeps the column from going below 0 at the seam.
            let place = Vec2::new(around + 1.0, down) * size - 0.5;
            let (left, top) = (place.x as usize, place.y.max(0.0));
            let row = |y: usize| {
                let row = &pixels[y.min(size.y as usize - 1) * width..];
                row[left % width].lerp(row[(left + 1) % width], place.x.fract())
            };
            row(top as usize).lerp(row(top as usize + 1), top.fract())
        };
        Self::new(Cube::from_fn(2 * SIDE, radiance).halved())
    }

    fn new(sharp: Cube) -> Self {
        let halved = |cube: &Cube| (cube.side > 1).then(|| cube.halved());
        let mut levels: Vec<Cube> = std::iter::successors(Some(sharp), halved).collect();
        let irradiance = irradiance(&levels[3]);
        // The lobe of level 1 is about a texel wide, so halving has already blurred it enough.
        let blurred: Vec<Cube> =
            (2..=ROUGHEST_LEVEL).map(|level| blurred(&levels, level)).collect();
        levels.splice(2..=ROUGHEST_LEVEL, blurred);
        Self { irradiance, levels }
    }
}

/// The picture at no more than `most` pixels a side, and its new width.
fn shrunk(pixels: &[Vec3], width: usize, most: usize) -> (Vec<Vec3>, usize) {
    let height = pixels.len() / width;
    let (columns, rows) = (width.min(most), height.min(most / 2));
    let mean = |index: usize| {
        let span = |at: usize, old: usize, new: usize| at * old / new..(at + 1) * old / new;
        let (across, down) =
            (span(index % columns, width, columns), span(index / columns, height, rows));
        let count = (across.len() * down.len()) as f32;
        down.flat_map(|y| &pixels[y * width..][across.clone()]).sum::<Vec3>() / count
    };
    ((0..columns * rows).into_par_iter().map(mean).collect(), columns)
}

/// The first nine spherical harmonics, but for their constant factors.
fn harmonics(Vec3 { x, y, z }: Vec3) -> [f32; 9] {
    [1.0, x, y, z, x * y, y * z, z * x, x * x - y * y, 3.0 * z * z - 1.0]
}

/// Projects the light onto the harmonics. Ramamoorthi and Hanrahan, 2001.
fn irradiance(cube: &Cube) -> [Vec3; 9] {
    // One over each harmonic's mean square, times what a cosine lobe keeps of it: 1, ⅔ or ¼.
    const FACTORS: [f32; 9] = [1.0, 2.0, 2.0, 2.0, 3.75, 3.75, 3.75, 0.9375, 0.3125];
    let mut weights = [Vec3::ZERO; 9];
    for (direction, share, color) in cube.samples() {
        for ((weight, harmonic), factor) in
            weights.iter_mut().zip(harmonics(direction)).zip(FACTORS)
        {
            *weight += color * (share * harmonic * factor);
        }
    }
    weights
}

/// One `level`, blurred by the GGX lobe of a surface that is seen head-on. Karis, "Real Shading in
/// Unreal Engine 4", 2013.
fn blurred(sharp: &[Cube], level: usize) -> Cube {
    let roughness = 1.0 - (1.0 - level as f32 / ROUGHEST_LEVEL as f32).sqrt();
    let (a2, count) = (roughness.powi(4), 8 << level);
    // Directions about +Z that crowd where the lobe is high. Each reads a copy whose texels are as
    // large as the gaps between them, so nothing is missed. Křivánek and Colbert, 2008.
    let sample = |index: u32| {
        let share = (index as f32 + 0.5) / count as f32;
        let cos2 = (1.0 - share) / (1.0 + (a2 - 1.0) * share);
        let around = Vec2::from_angle(index as f32 * PI * (3.0 - 5_f32.sqrt()));
        let to_light = (around * 2.0 * (cos2 * (1.0 - cos2)).sqrt()).extend(2.0 * cos2 - 1.0);
        let density = a2 / (4.0 * PI * (cos2 * (a2 - 1.0) + 1.0).powi(2));
        let texels = (6 * SIDE * SIDE) as f32 / (4.0 * PI) / (density * count as f32);
        let source = (0.5 * texels.log2()).round() as usize;
        (to_light, &sharp[source.min(ROUGHEST_LEVEL + 1)])
    };
    let samples: Vec<_> = (0..count).map(sample).filter(|(to_light, _)| to_light.z > 0.0).collect();
    let total: f32 = samples.iter().map(|(to_light, _)| to_light.z).sum();
    Cube::from_fn(SIDE >> level, |normal| {
        let (across, up) = normal.any_orthonormal_pair();
        let light = |&(it, source): &(Vec3, &Cube)| {
            source.sample(across * it.x + up * it.y + normal * it.z) * it.z
        };
        samples.iter().map(light).sum::<Vec3>() / total
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_sums_match_those_over_every_texel_of_the_studio() {
        let (studio, mut rng) = (Environment::studio(), fastrand::Rng::with_seed(7));
        let texels: Vec<_> = studio.levels[1].halved().halved().samples().collect();
        for _ in 0..20 {
            let normal = Vec3::from([(); 3].map(|()| rng.f32() - 0.5)).normalize();
            let mean = |lobe: &dyn Fn(f32) -> f32| {
                let weight =
                    |direction: Vec3, share: f32| share * lobe(direction.dot(normal).max(0.0));
                texels.iter().map(|&(it, share, color)| color * weight(it, share)).sum::<Vec3>()
                    / texels.iter().map(|&(it, share, _)| weight(it, share)).sum::<f32>()
            };
            let terms = studio.irradiance.iter().zip(harmonics(normal));
            let matte: Vec3 = terms.map(|(&weight, harmonic)| weight * harmonic).sum();
            assert!(matte.abs_diff_eq(mean(&|cosine| cosine), 0.03), "{normal}");
            for (level, roughness) in [(3, 0.3675_f32), (4, 0.5528), (5, 1.0)] {
                let a2 = roughness.powi(4);
                let exact =
                    mean(&|cosine| cosine / ((1.0 + cosine) / 2.0 * (a2 - 1.0) + 1.0).powi(2));
                let found = studio.levels[level].sample(normal);
                assert!(
                    found.abs_diff_eq(exact, 0.12 * exact.max_element()),
                    "{level}: {found} {exact}"
                );
            }
        }
    }
}
