//! Vertex colours, as formats without a colour space store them.

use glam::Vec4;
use rayon::prelude::*;

use crate::scene::color::decode_srgb;

/// Decodes sRGB colours from a format that lets them run to either 1 or 255.
pub fn decode_colors(colors: &mut [Vec4]) {
    // Rounding leaves some exporters' white a little over 1.
    let bytes = colors.iter().any(|color| color.max_element() >= 2.0);
    let white = if bytes { 255.0 } else { 1.0 };
    colors.par_iter_mut().filter(|color| color.is_finite()).for_each(|color| {
        *color = decode_srgb((color.truncate() / white).saturate()).extend(color.w);
    });
}
