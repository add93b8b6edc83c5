//! The classic mistakes. Each is an edit made as the shaders are compiled, so none is in the files
//! that people copy.

use super::model::Patch;
use super::{ColorSpace, Setup};

/// How the Phong models ask whether the light reaches the surface.
const LIT_SIDE_TEST: &str = "n_dot_l > 0.0";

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

    /// What a scene needs for it to show.
    pub fn needs(self) -> &'static str {
        match self {
            Self::Unnormalized => "a lit, curved mesh with few triangles, such as --triangles 200",
            Self::ModelMatrix => "a lit mesh with an uneven scale, such as --scale 1,0.4,1",
            Self::Gamma => "a lit mesh",
            Self::UnlitHighlight => {
                "phong or blinn-phong lit from behind, such as --light -0.7,0.3,-0.6 --shininess 6"
            }
        }
    }

    /// Whether it could change the picture of `setup` from any side.
    pub fn applies_to(self, Setup { world, settings }: &Setup) -> bool {
        let (model, scale) = (&settings.model, world.scale.abs());
        match self {
            Self::Unnormalized => model.is_lit(),
            Self::ModelMatrix => model.is_lit() && scale.min_element() != scale.max_element(),
            Self::Gamma => settings.color_space == ColorSpace::Linear,
            Self::UnlitHighlight => {
                let is_test = |line: &str| {
                    line.split("//").next().is_some_and(|code| code.contains(LIT_SIDE_TEST))
                };
                model.source.lines().any(is_test)
            }
        }
    }

    /// Makes the mistake in `setup`, where its model has the text to edit.
    pub fn commit(self, setup: &mut Setup) {
        let (find, replace) = match self {
            Self::Unnormalized => ("normalize(v_normal)", "v_normal"),
            Self::ModelMatrix => ("view.normal_matrix", "mat3(view.world_from_model)"),
            Self::UnlitHighlight if self.applies_to(setup) => (LIT_SIDE_TEST, "true"),
            Self::UnlitHighlight => return,
            Self::Gamma => return setup.settings.color_space = ColorSpace::Gamma,
        };
        setup.settings.model.patches.push(Patch { find, replace });
    }
}
