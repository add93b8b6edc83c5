//! How a world is drawn.

use glam::UVec2;

use super::{ColorSpace, LightingModel, parse};

/// Where the lighting sums are computed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "lab", derive(serde::Serialize), serde(rename_all = "lowercase"))]
pub enum LightingStage {
    /// At each vertex, then interpolated.
    Vertex,
    /// At each pixel, from the interpolated normal.
    Pixel,
    /// At each pixel, from a G-buffer.
    Deferred,
}

impl LightingStage {
    /// All, with their names.
    pub const NAMED: [(Self, &str); 3] =
        [(Self::Vertex, "vertex"), (Self::Pixel, "pixel"), (Self::Deferred, "deferred")];

    /// Its name in flags and JSON.
    pub fn name(self) -> &'static str {
        parse::name_of(&Self::NAMED, self)
    }

    /// Its name in a sentence.
    pub fn phrase(self) -> &'static str {
        match self {
            Self::Vertex => "per vertex",
            Self::Pixel => "per pixel",
            Self::Deferred => "deferred",
        }
    }
}

/// The renderer's choices. Each field is the flag of the same name.
#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    /// What is computed for each light.
    pub model: LightingModel,
    /// Where it is computed.
    pub stage: LightingStage,
    /// The picture's size in pixels. `None` lets a grid or a window choose.
    pub size: Option<UVec2>,
    /// How many times the mesh is drawn over itself.
    pub layers: u32,
    /// The space that light is added up in.
    pub color_space: ColorSpace,
    /// Samples a pixel: 1 or 4.
    pub msaa: u32,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            model: LightingModel::named("blinn-phong").expect("it is in shaders/models"),
            stage: LightingStage::Pixel,
            size: None,
            layers: 1,
            color_space: ColorSpace::Linear,
            msaa: 1,
        }
    }
}

impl Settings {
    /// The picture's size in pixels.
    pub fn size(&self) -> UVec2 {
        self.size.unwrap_or(UVec2::new(800, 600))
    }
}
