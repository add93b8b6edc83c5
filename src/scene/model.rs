//! Lighting models. Each is one GLSL file with one function, and `// @name value` comments for
//! its description and defaults.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};

use super::{Color, parse};

/// The name and text of each file in `shaders/models/`.
static BUILT_IN: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/models.rs"));

/// Models of the kind that users write, compiled at run time as theirs are.
static EXAMPLES: [(&str, &str); 3] = [
    ("gooch", include_str!("../../examples/models/gooch.glsl")),
    ("oren-nayar", include_str!("../../examples/models/oren-nayar.glsl")),
    ("rim", include_str!("../../examples/models/rim.glsl")),
];

const UNLIT: &str = "unlit";

/// What to show an author whose `shade` is missing or misdeclared.
pub const EXPECTED_FORM: &str = "A model defines this function:
    Reflection shade(Surface surface, vec3 to_light, vec3 to_eye) { ... }
`shadelab model lambert` prints one to start from.";

/// An edit to the shaders' text, made as they are compiled. It lets the lab show a term alone or
/// a classic mistake, and keeps both out of the files that people copy.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Patch {
    /// The text to remove.
    pub find: &'static str,
    /// The text to put there.
    pub replace: &'static str,
}

/// A lighting model.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct LightingModel {
    /// Its name, or the path of its file.
    pub name: String,
    /// Its GLSL.
    pub source: Arc<str>,
    /// Whether `build.rs` has compiled it.
    pub built_in: bool,
    /// Edits to compile it with.
    pub patches: Vec<Patch>,
    /// The files that its `#include`s name, directly or through one another.
    pub includes: Vec<Include>,
    /// The file of a lightmap's encoding, which is compiled with it.
    pub encoding: Option<Arc<Self>>,
}

/// A file that a model includes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Include {
    /// Where it is.
    pub path: PathBuf,
    /// Its GLSL, or `None` if there is no such file. That is an error only if the compiler gets
    /// to the `#include`, which an `#if` may hide.
    pub source: Option<Arc<str>>,
}

impl LightingModel {
    /// The lit built-in models, in teaching order.
    pub fn built_in() -> Vec<Self> {
        let model = |&(name, source): &(&str, &str)| Self {
            built_in: true,
            ..Self::from_source(name, source)
        };
        let mut models: Vec<Self> = BUILT_IN.iter().map(model).collect();
        models.sort_by_key(|model| {
            model.tag("order").and_then(|order| order.parse().ok()).unwrap_or(u32::MAX)
        });
        models
    }

    /// The baseline, whose colour is the albedo.
    pub fn unlit() -> Self {
        let source = "// @summary No lighting at all: the colour is the albedo.\n";
        Self { built_in: true, ..Self::from_source(UNLIT, source) }
    }

    /// A model that is compiled at run time.
    pub fn from_source(name: &str, source: &str) -> Self {
        Self {
            name: name.into(),
            source: source.into(),
            built_in: false,
            patches: Vec::new(),
            includes: Vec::new(),
            encoding: None,
        }
    }

    /// Whether `name` is a model's file and not a built-in name.
    pub fn is_file(name: &str) -> bool {
        name.to_lowercase().ends_with(".glsl")
    }

    /// The files that it is made from, whether or not they exist.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        let own = Self::is_file(&self.name).then(|| Path::new(&self.name));
        own.into_iter().chain(self.includes.iter().map(|include| include.path.as_path()))
    }

    /// The built-in or example model with this name or alias.
    pub fn named(name: &str) -> Result<Self> {
        let mut models = Self::built_in();
        models.push(Self::unlit());
        models.extend(EXAMPLES.map(|(name, source)| Self::from_source(name, source)));
        let wanted = |known: &str| parse::is_name(name, known);
        let found = models
            .iter()
            .find(|model| wanted(&model.name) || model.tag("alias").is_some_and(wanted));
        found.cloned().with_context(|| {
            let names: Vec<&str> = models.iter().map(|model| model.name.as_str()).collect();
            format!(
                "unknown model `{name}`: choose from {}, all, or a .glsl file",
                names.join(", ")
            )
        })
    }

    /// Whether it has a `shade` function.
    pub fn is_lit(&self) -> bool {
        !(self.built_in && self.name == UNLIT)
    }

    /// Its name without folders, for a label.
    pub fn title(&self) -> &str {
        self.name.rsplit(['/', '\\']).next().unwrap_or(&self.name)
    }

    /// The rest of the line after `// @name`.
    pub fn tag(&self, name: &str) -> Option<&str> {
        self.source.lines().find_map(|line| {
            let tag = line.trim().strip_prefix("//")?.trim_start().strip_prefix('@')?;
            tag.split_once(char::is_whitespace)
                .filter(|&(key, _)| key == name)
                .map(|(_, value)| value.trim())
        })
    }

    /// The material that it gets where neither the flags nor the mesh say otherwise.
    pub fn defaults(&self) -> Result<Defaults> {
        let tag = |name: &str, otherwise: &'static str| self.tag(name).unwrap_or(otherwise);
        let wrong = |name: &str| format!("{}: the value of `// @{name}` is wrong", self.name);
        let [shininess] =
            parse::numbers(tag("shininess", "48")).with_context(|| wrong("shininess"))?;
        let [roughness] =
            parse::numbers(tag("roughness", "0.4")).with_context(|| wrong("roughness"))?;
        Ok(Defaults {
            specular: tag("specular", "1").parse().with_context(|| wrong("specular"))?,
            shininess,
            roughness,
            custom: parse::numbers(tag("custom", "0,0,0,0"))
                .with_context(|| wrong("custom"))?
                .into(),
        })
    }
}

/// A model's own choice of material.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Defaults {
    /// `// @specular COLOR`
    pub specular: Color,
    /// `// @shininess N`
    pub shininess: f32,
    /// `// @roughness N`
    pub roughness: f32,
    /// `// @custom A,B,C,D`
    pub custom: glam::Vec4,
}

impl Defaults {
    /// Whether the model takes the specular colour as a reflectance head-on, which it shows by
    /// choosing a low one.
    pub fn has_fresnel(&self) -> bool {
        self.specular.in_space(super::ColorSpace::Linear).max_element() <= 0.1
    }
}
