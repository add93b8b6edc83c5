//! Ways to look into a scene. They change the picture, and never what `bench` times.

use glam::Vec3;

use super::model::Patch;
use super::{Color, ColorSpace, Light, LightingModel, Scene};

/// How a picture presents its scene.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Look {
    /// How the columns are set against each other.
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

impl Default for Look {
    fn default() -> Self {
        Self { compare: Compare::Grid, wipe: 0.5, term: Term::All, wireframe: false, mistake: None }
    }
}

/// How the columns are set against each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Compare {
    /// Side by side.
    Grid,
    /// The first two in one cell, split by a line.
    Wipe,
    /// The first two, and their difference amplified.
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
    /// What needs no light: ambient and emission.
    Ambient,
    /// The albedo times the diffuse sum.
    Diffuse,
    /// The specular sum.
    Specular,
    /// The normals, as colours.
    Normals,
}

impl Term {
    /// All, with their names.
    pub const NAMED: [(Self, &str); 5] = [
        (Self::All, "all"),
        (Self::Ambient, "ambient"),
        (Self::Diffuse, "diffuse"),
        (Self::Specular, "specular"),
        (Self::Normals, "normals"),
    ];

    /// Changes `scene` and `model` so that only this term is left.
    pub fn isolate(self, scene: &mut Scene, model: &mut LightingModel) {
        if !matches!(self, Self::All | Self::Ambient) {
            (scene.ambient, scene.emission) = (Color::BLACK, Some(Color::BLACK));
        }
        match self {
            Self::All => {}
            Self::Ambient => scene.lights.clear(),
            Self::Diffuse => model
                .patches
                .push(Patch { find: "sum.specular += color * reflection.specular;", replace: "" }),
            Self::Specular => scene.albedo = Some(Color::BLACK),
            Self::Normals => {
                scene.lights = vec![Light::toward(Vec3::Z, Color::WHITE)];
                scene.albedo = Some(Color::BLACK);
                let normals = LightingModel::from_source(
                    "normals",
                    include_str!("../../shaders/lab/normals.glsl"),
                );
                *model = LightingModel { patches: model.patches.clone(), ..normals };
            }
        }
    }
}

/// A classic way to get lighting wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mistake {
    /// The interpolated normal is not renormalized.
    Unnormalized,
    /// Normals are moved by the model matrix.
    ModelMatrix,
    /// Light is added up in gamma space.
    Gamma,
    /// The highlight is not masked on the unlit side.
    UnlitHighlight,
}

impl Mistake {
    /// All, with their names.
    pub const NAMED: [(Self, &str); 4] = [
        (Self::Unnormalized, "unnormalized"),
        (Self::ModelMatrix, "model-matrix"),
        (Self::Gamma, "gamma"),
        (Self::UnlitHighlight, "unlit-highlight"),
    ];

    /// Its title, and two lines of why.
    pub fn explanation(self) -> [&'static str; 3] {
        match self {
            Self::Unnormalized => [
                "Normal not renormalized",
                "A blend of unit normals is shorter than 1, most of all in the middle of a triangle.",
                "Raised to a high power, that small loss dims the highlight everywhere but at the vertices.",
            ],
            Self::ModelMatrix => [
                "Normals moved by the model matrix",
                "Squash a surface and its normals must lean the other way, but the model matrix squashes them too.",
                "The inverse transpose keeps them at right angles to the surface.",
            ],
            Self::Gamma => [
                "Lighting in gamma space",
                "A screen shows the value 0.5 at a fifth of full light, so encoded values do not add up as light does.",
                "Shading darkens too early and highlights burn out. Decode, light, then encode once.",
            ],
            Self::UnlitHighlight => [
                "Highlight on the unlit side",
                "The highlight's formula never asks whether the light reaches the surface, so it leaks past the shadow line.",
                "Set it to 0 wherever N·L is 0 or less.",
            ],
        }
    }

    /// Makes the mistake in `scene` or `model`.
    pub fn commit(self, scene: &mut Scene, model: &mut LightingModel) {
        let (find, replace) = match self {
            Self::Unnormalized => ("normalize(v_normal)", "v_normal"),
            Self::ModelMatrix => ("view.normal_matrix", "mat3(view.world_from_model)"),
            Self::UnlitHighlight => ("n_dot_l > 0.0", "true"),
            Self::Gamma => return scene.color_space = ColorSpace::Gamma,
        };
        model.patches.push(Patch { find, replace });
    }
}
