//! Which shader files and `#define`s make up each pipeline.
//!
//! A fair comparison gives each pipeline only what its scene needs. Specialization constants can
//! remove code but not inputs or varyings, so those take variants that are compiled apart.

use super::needs::Needs;

/// One shader file with one set of `#define`s.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Variant {
    /// Its path under `shaders/`.
    pub file: String,
    /// The names that are defined.
    pub defines: Vec<&'static str>,
    /// Whether it is compiled once for each lighting model.
    pub includes_model: bool,
}

impl Variant {
    /// A shader with no defines and no model.
    pub fn plain(file: &str) -> Self {
        Self { file: file.into(), defines: Vec::new(), includes_model: false }
    }

    fn define(mut self, name: &'static str, wanted: bool) -> Self {
        self.defines.extend(wanted.then_some(name));
        self
    }

    fn with_model(self) -> Self {
        Self { includes_model: true, ..self }
    }

    /// Its name in the embedded table, such as `pixel_lit.frag+TEXTURED@phong`.
    pub fn name(&self, model: &str) -> String {
        let name = self.defines.iter().fold(self.file.clone(), |name, define| name + "+" + define);
        if self.includes_model { format!("{name}@{model}") } else { name }
    }
}

/// What a scene asks of the shaders for one part of its mesh.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Features {
    /// It has a colour texture.
    pub textured: bool,
    /// It has vertex colours.
    pub colored: bool,
    /// Its back faces are lit too.
    pub both_faces: bool,
    /// There are point lights.
    pub point_lights: bool,
}

impl Features {
    /// Every combination.
    pub fn all() -> impl Iterator<Item = Self> {
        (0..16).map(|bits: u32| Self {
            textured: bits & 1 != 0,
            colored: bits & 2 != 0,
            both_faces: bits & 4 != 0,
            point_lights: bits & 8 != 0,
        })
    }

    fn shader(self, file: &str) -> Variant {
        Variant::plain(file).define("TEXTURED", self.textured).define("COLORED", self.colored)
    }
}

/// The vertex and fragment shaders that light per vertex.
pub fn vertex_lit(needs: Needs, features: Features) -> [Variant; 2] {
    let mapped = features.textured || features.colored;
    let [vertex, fragment] = ["vertex_lit.vert", "vertex_lit.frag"].map(|file| {
        let shader = features.shader(file).define("BOTH_FACES", features.both_faces);
        shader.define("HIGHLIGHT", needs.highlight && mapped)
    });
    [vertex.with_model(), fragment]
}

/// The vertex and fragment shaders that light per pixel.
pub fn pixel_lit(needs: Needs, features: Features) -> [Variant; 2] {
    let [vertex, fragment] = ["pixel_lit.vert", "pixel_lit.frag"]
        .map(|file| features.shader(file).define("POSITION", needs.eye || features.point_lights));
    [vertex, fragment.with_model()]
}

/// The shaders that do not light.
pub fn unlit(features: Features) -> [Variant; 2] {
    ["unlit.vert", "unlit.frag"].map(|file| features.shader(file))
}

/// The shaders that fill the G-buffer.
pub fn deferred_geometry(features: Features) -> [Variant; 2] {
    ["pixel_lit.vert", "deferred_geometry.frag"].map(|file| features.shader(file))
}

/// The shaders that turn the G-buffer into a picture.
pub fn deferred_lighting(lit: bool) -> [Variant; 2] {
    let fragment = Variant::plain("deferred_lighting.frag").define("UNLIT", !lit);
    [Variant::plain("fullscreen.vert"), Variant { includes_model: lit, ..fragment }]
}

/// The shader that reveals a model's [`Needs`].
pub fn probe() -> Variant {
    Variant::plain("probe.frag").with_model()
}

/// The compute shader that evaluates a model.
pub fn brdf() -> Variant {
    Variant::plain("lab/brdf.comp").with_model()
}
