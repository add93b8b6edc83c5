//! How a world is drawn.

use glam::UVec2;

use super::lightmap::BakeSettings;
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
    /// The first lights at each pixel, and the others at each vertex.
    Mixed,
    /// Once, beforehand. Any first lights are still done at each pixel.
    Baked,
}

impl LightingStage {
    /// All, with their names.
    pub const NAMED: [(Self, &str); 5] = [
        (Self::Vertex, "vertex"),
        (Self::Mixed, "mixed"),
        (Self::Pixel, "pixel"),
        (Self::Deferred, "deferred"),
        (Self::Baked, "baked"),
    ];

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
            Self::Mixed => "mixed",
            Self::Baked => "baked",
        }
    }
}

/// How many bits the lighting model computes with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "lab", derive(serde::Serialize), serde(rename_all = "lowercase"))]
pub enum Precision {
    /// 32.
    Full,
    /// 16.
    Half,
}

impl Precision {
    /// Both, with their names.
    pub const NAMED: [(Self, &str); 2] = [(Self::Full, "full"), (Self::Half, "half")];
}

/// The renderer's choices. Each field is the flag of the same name.
#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    /// What is computed for each light.
    pub model: LightingModel,
    /// Where it is computed.
    pub stage: LightingStage,
    /// The materials that have a stage of their own, by name.
    pub stage_of: Vec<(String, LightingStage)>,
    /// How many lights the mixed and baked stages do per pixel.
    pub pixel_lights: Option<u32>,
    /// Whether lights that are done per vertex have highlights.
    pub vertex_highlights: bool,
    /// What the baked stage bakes, or reads.
    pub bake: BakeSettings,
    /// Whether the first directional light casts shadows.
    pub shadows: bool,
    /// How many bits the model computes with.
    pub precision: Precision,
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
            stage_of: Vec::new(),
            pixel_lights: None,
            vertex_highlights: true,
            bake: BakeSettings::default(),
            shadows: false,
            precision: Precision::Full,
            size: None,
            layers: 1,
            color_space: ColorSpace::Linear,
            msaa: 1,
        }
    }
}

impl Settings {
    /// The stage of the material with this name.
    pub fn stage_for(&self, material: &str) -> LightingStage {
        let own = self.stage_of.iter().find(|(name, _)| name == material);
        own.map_or(self.stage, |&(_, stage)| stage)
    }

    /// Gives a material a `stage` of its own, or with `None` takes that away.
    pub fn set_stage_of(&mut self, material: &str, stage: Option<LightingStage>) {
        self.stage_of.retain(|(name, _)| name != material);
        self.stage_of.extend(stage.map(|stage| (material.into(), stage)));
    }

    /// Every stage that some material may have.
    pub fn stages(&self) -> impl Iterator<Item = LightingStage> {
        self.stage_of.iter().map(|&(_, stage)| stage).chain([self.stage])
    }

    /// How many lights the mixed stage does per pixel, if there are so many.
    pub fn pixel_lights(&self) -> u32 {
        self.pixel_lights.unwrap_or(1)
    }

    /// The same for the baked stage.
    pub fn unbaked_lights(&self) -> u32 {
        self.pixel_lights.unwrap_or(0)
    }

    /// Whether some material is lit by the baked stage.
    pub fn has_baked_stage(&self) -> bool {
        self.model.is_lit() && self.stages().any(|stage| stage == LightingStage::Baked)
    }

    /// Whether we bake its light ourselves, for lack of a lightmap of the user's.
    pub fn bakes(&self) -> bool {
        self.has_baked_stage() && self.bake.lightmap.is_empty()
    }

    /// Whether any shadow is only in baked light, so that a frame draws no shadow map.
    pub fn has_only_baked_shadows(&self) -> bool {
        let is_all_baked = self.stages().all(|stage| stage == LightingStage::Baked);
        is_all_baked && self.has_baked_stage() && self.unbaked_lights() == 0
    }

    /// The picture's size in pixels.
    pub fn size(&self) -> UVec2 {
        self.size.unwrap_or(UVec2::new(800, 600))
    }
}
