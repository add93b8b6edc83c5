//! The maps that a file's materials ask for, in terms that all formats share.

mod apply;
mod convert;
mod load;

use glam::Affine2;

use crate::scene::texture::{Filters, Wrap};
pub use load::{Images, Source};

/// What a map holds.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Color,
    Normal,
    /// Normals or heights: only the picture tells which.
    Bump,
    /// glTF's map, which multiplies both factors.
    RoughnessMetalness,
    /// In green. It replaces the factor, as the next three do.
    Roughness,
    /// One minus roughness, in green.
    Glossiness,
    /// A Blinn-Phong exponent in green, as a share of this one.
    Shininess(f32),
    /// In blue.
    Metalness,
    /// Glossiness in alpha, as a share of this one.
    AlphaGlossiness(f32),
    Specular,
    Emission,
    Occlusion,
    /// In alpha, or in green if the image has no alpha.
    Opacity,
}

impl Role {
    /// The kind of detail that it adds to lighting, which lighting per vertex cannot show.
    fn detail(self) -> Option<&'static str> {
        match self {
            Self::Color | Self::Emission | Self::Occlusion | Self::Opacity => None,
            Self::Normal | Self::Bump => Some("normal"),
            Self::Specular => Some("specular"),
            _ => Some("roughness"),
        }
    }
}

/// An image, and how a material reads it.
#[derive(Clone, Copy)]
pub struct Map {
    pub role: Role,
    /// Its number in [`Images`].
    pub image: usize,
    pub wrap: [Wrap; 2],
    pub filters: Filters,
    pub mipmaps: bool,
    /// One of the file's sets of texture coordinates, of which there may be any number.
    pub uv_set: usize,
    pub transform: Affine2,
}

impl Map {
    /// A map that repeats, is filtered smoothly, and reads the first set as it is.
    pub fn new(role: Role, image: usize) -> Self {
        Self {
            role,
            image,
            wrap: Default::default(),
            filters: Filters::default(),
            mipmaps: true,
            uv_set: 0,
            transform: Affine2::IDENTITY,
        }
    }
}

/// Which of the file's sets of texture coordinates become a material's first and second.
pub fn uv_sets(maps: &[Map]) -> [usize; 2] {
    let first = first_set(maps).uv_set;
    // Set 1 is where files keep a lightmap's coordinates.
    [first, maps.iter().map(|map| map.uv_set).find(|&set| set != first).unwrap_or(1)]
}

/// One of the file's sets, and the transform that is applied to it once, at the vertices.
#[derive(Clone, Copy, Default)]
struct FirstSet {
    uv_set: usize,
    transform: Affine2,
}

/// The colour texture decides, since it is read with no set or transform of its own.
fn first_set(maps: &[Map]) -> FirstSet {
    let with = |role| maps.iter().find(|map| map.role == role);
    let lowest = maps.iter().min_by_key(|map| map.uv_set);
    // Set 0 stays first unless the maps need two others.
    let needs_two = lowest.is_some_and(|lowest| maps.iter().any(|map| map.uv_set != lowest.uv_set));
    let map = with(Role::Color)
        .or(with(Role::Opacity))
        .or(lowest.filter(|map| map.uv_set == 0 || needs_two));
    map.map(|&Map { uv_set, transform, .. }| FirstSet { uv_set, transform }).unwrap_or_default()
}
