//! Ways to look at set-ups. They are no part of one, and never change what is timed.

use glam::Vec3;

use super::lightmap::{BakeSettings, BakeTarget};
use super::model::Patch;
use super::{Color, EnvironmentSource, Light, LightingModel, Mistake, Setup};

/// How a picture presents its set-ups.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Presentation {
    /// How the set-ups are set against each other.
    pub compare: Compare,
    /// Where the wipe stands, from 0 at the left to 1 at the right.
    pub wipe: f32,
    /// Which part of the light to show.
    pub term: Term,
    /// Whether to draw the triangles' edges on top.
    pub wireframe: bool,
    /// A mistake to show beside the right picture, in place of the stages.
    pub mistake: Option<Mistake>,
}

impl Default for Presentation {
    fn default() -> Self {
        Self { compare: Compare::Grid, wipe: 0.5, term: Term::All, wireframe: false, mistake: None }
    }
}

/// How set-ups are set against each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Compare {
    /// Side by side.
    Grid,
    /// Each pair in one cell, split by a line.
    Wipe,
    /// Each pair, and its difference amplified.
    Difference,
}

impl Compare {
    /// All, with their names.
    pub const NAMED: [(Self, &str); 3] =
        [(Self::Grid, "grid"), (Self::Wipe, "wipe"), (Self::Difference, "difference")];
}

/// One part of the lighting.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Term {
    /// The whole picture.
    All,
    /// What needs no lamp: ambient, the environment and emission.
    Ambient,
    /// The albedo times the diffuse sum.
    Diffuse,
    /// The specular sum.
    Specular,
    /// The normals, as colours.
    Normals,
    /// How often each pixel's shader runs, as colours.
    Overdraw,
}

impl Term {
    /// All, with their names.
    pub const NAMED: [(Self, &str); 6] = [
        (Self::All, "all"),
        (Self::Ambient, "ambient"),
        (Self::Diffuse, "diffuse"),
        (Self::Specular, "specular"),
        (Self::Normals, "normals"),
        (Self::Overdraw, "overdraw"),
    ];

    /// Changes `setup` so that only this term is left.
    pub fn isolate(self, Setup { world, settings }: &mut Setup) {
        if !matches!(self, Self::All | Self::Ambient | Self::Overdraw) {
            (world.ambient, world.material.emission) = (Some(Color::BLACK), Some(Color::BLACK));
            world.environment = Some(EnvironmentSource::None);
        }
        // A lightmap holds only diffuse light, and the normals are shown as a highlight.
        if matches!(self, Self::Specular | Self::Normals) {
            settings.bake = BakeSettings { target: BakeTarget::Vertex, ..Default::default() };
        }
        if self == Self::Normals && settings.has_baked_stage() {
            settings.pixel_lights = Some(1);
        }
        let model = &mut settings.model;
        match self {
            Self::All | Self::Overdraw => {}
            Self::Ambient => world.set_lights(Vec::new()),
            Self::Diffuse => model
                .patches
                .push(Patch { find: "sum.specular += color * reflection.specular;", replace: "" }),
            // The albedo stays, since a metal's highlight takes its colour.
            Self::Specular => model.patches.extend([
                Patch { find: "sum.diffuse += color * reflection.diffuse;", replace: "" },
                Patch { find: "v_tint = material.tint;", replace: "v_tint = vec3(0.0);" },
                Patch { find: "vec4(material.tint, 1.0)", replace: "vec4(vec3(0.0), 1.0)" },
            ]),
            Self::Normals => {
                (settings.vertex_highlights, settings.shadows) = (true, false);
                world.set_lights(vec![Light::toward(Vec3::Z, Color::WHITE)]);
                world.material.albedo = Some(Color::BLACK);
                let source = include_str!("../../shaders/lab/normals.glsl");
                // An edit to the old model's own text has nothing left to change.
                let mut patches = model.patches.clone();
                patches.retain(|patch| !model.source.contains(patch.find));
                *model = LightingModel { patches, ..LightingModel::from_source("normals", source) };
            }
        }
    }
}
