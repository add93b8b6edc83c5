//! Converts between the ways that formats describe a surface.

use glam::Vec3;
use rayon::prelude::*;

use crate::scene::color::decode_srgb;

/// The Blinn-Phong exponent whose highlight is as wide as GGX's at this roughness: 2/α² − 2, with
/// α = roughness² (Walter et al. 2007). The ends are clamped, where the highlight would cover the
/// whole lit side or vanish between pixels.
pub fn shininess_from_roughness(roughness: f32) -> f32 {
    (2.0 / roughness.powi(4) - 2.0).clamp(2.0, 2048.0)
}

/// The inverse of [`shininess_from_roughness`].
pub fn roughness_from_shininess(shininess: f32) -> f32 {
    (2.0 / (shininess + 2.0)).powf(0.25)
}

/// Decodes sRGB colours from a format that lets them run to either 1 or 255.
pub fn decode_colors(colors: &mut [Vec3]) {
    // Rounding leaves some exporters' white a little over 1.
    let bytes = colors.iter().any(|color| color.max_element() >= 2.0);
    let white = if bytes { 255.0 } else { 1.0 };
    colors
        .par_iter_mut()
        .filter(|color| color.is_finite())
        .for_each(|color| *color = decode_srgb((*color / white).clamp(Vec3::ZERO, Vec3::ONE)));
}
