//! How a surface looks.

use std::sync::Arc;

use glam::Vec3;

use super::texture::Texture;

/// What a mesh file says about a surface. `None` leaves the value to the lighting model.
/// Colours are linear.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Material {
    /// The tint that multiplies the texture and the vertex colour.
    pub albedo: Option<Vec3>,
    /// Light that the surface gives off by itself.
    pub emission: Option<Vec3>,
    /// The colour of the highlight.
    pub specular: Option<Vec3>,
    /// The Phong and Blinn-Phong exponent, 0 or more.
    pub shininess: Option<f32>,
    /// The GGX roughness, from 0 to 1.
    pub roughness: Option<f32>,
    /// The colour texture. Parts that share an image share the `Arc`.
    pub texture: Option<Arc<Texture>>,
    /// Maps that we do not draw and that no vertex could carry: "normal", "bump", "specular" or
    /// "roughness".
    pub detail_maps: Vec<&'static str>,
}

/// A material with every value settled.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ResolvedMaterial {
    /// Multiplies the texture and the vertex colour.
    pub tint: Vec3,
    /// The colour of the highlight.
    pub specular: Vec3,
    /// Light given off.
    pub emission: Vec3,
    /// The Phong and Blinn-Phong exponent.
    pub shininess: f32,
    /// The GGX roughness.
    pub roughness: f32,
    /// The parameters of a user's model.
    pub custom: glam::Vec4,
}
