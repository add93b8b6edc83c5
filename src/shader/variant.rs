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
    /// There are point or spot lights.
    pub point_lights: bool,
    /// It has a normal map, and tangents.
    pub normal_map: bool,
    /// It has a map of roughness and metalness.
    pub roughness_map: bool,
    /// It has a map of the highlight's colour.
    pub specular_map: bool,
    /// It has an emission map.
    pub emission_map: bool,
    /// It has an occlusion map.
    pub occlusion_map: bool,
    /// Some map reads the second set of texture coordinates.
    pub second_uvs: bool,
    /// Some map moves its texture coordinates.
    pub uv_transforms: bool,
    /// Some of it is a metal.
    pub metallic: bool,
    /// Low alpha cuts holes in it.
    pub alpha_mask: bool,
    /// It is blended by its alpha.
    pub alpha_blend: bool,
    /// Its vertices have alphas.
    pub vertex_alpha: bool,
    /// There is an environment.
    pub environment: bool,
    /// The first light casts shadows.
    pub shadows: bool,
    /// The model computes in 16 bits.
    pub half: bool,
    /// Lights done per vertex have no highlights.
    pub matte_vertices: bool,
    /// The G-buffer has room for more maps than albedo, normal and occlusion.
    pub gbuffer_maps: bool,
    /// Its baked light is in its vertices, and not in a lightmap.
    pub vertex_bake: bool,
    /// Its lightmap is the user's, and goes through an encoding.
    pub encoding: bool,
    /// Besides its baked light, a pixel computes something that takes its normal or its position.
    pub unbaked_light: bool,
}

impl Features {
    /// The combinations that `build.rs` compiles. The others are compiled when a scene needs them,
    /// since each further feature would double the build.
    pub fn embedded() -> impl Iterator<Item = Self> {
        (0..16).map(|bits: u32| Self {
            textured: bits & 1 != 0,
            colored: bits & 2 != 0,
            both_faces: bits & 4 != 0,
            point_lights: bits & 8 != 0,
            ..Default::default()
        })
    }

    /// Whether some map is read.
    pub fn needs_uvs(self) -> bool {
        self.textured
            || self.normal_map
            || self.roughness_map
            || self.specular_map
            || self.emission_map
            || self.occlusion_map
    }

    fn has_albedo_map(self) -> bool {
        self.textured || self.colored
    }

    /// A vertex and a fragment shader, with the inputs of the maps and the maps themselves.
    fn shaders(self, files: [&str; 2]) -> [Variant; 2] {
        let [vertex, fragment] = files.map(|file| {
            (Variant::plain(file).define("UVS", self.needs_uvs()))
                .define("SECOND_UVS", self.second_uvs)
                .define("COLORED", self.colored)
                .define("VERTEX_ALPHA", self.vertex_alpha)
                .define("NORMAL_MAP", self.normal_map)
        });
        let fragment = (fragment.define("TEXTURED", self.textured))
            .define("UV_TRANSFORMS", self.uv_transforms)
            .define("ROUGHNESS_MAP", self.roughness_map)
            .define("SPECULAR_MAP", self.specular_map)
            .define("EMISSION_MAP", self.emission_map)
            .define("OCCLUSION_MAP", self.occlusion_map)
            .define("ALPHA_MASK", self.alpha_mask)
            .define("ALPHA_BLEND", self.alpha_blend);
        [vertex, fragment]
    }

    /// `shader`, as one that calls the model.
    fn lit(self, needs: Needs, shader: Variant) -> Variant {
        (shader.with_model().define("HALF", self.half))
            .define("ENVIRONMENT", self.environment)
            .define("REFLECTIONS", self.environment && needs.highlight)
    }

    /// Whether lighting a pixel takes its position.
    fn needs_position(self, needs: Needs) -> bool {
        needs.eye || self.point_lights || self.shadows || (self.environment && needs.highlight)
    }

    /// `shaders`, with the varyings for light that is summed per vertex, where that has a `highlight`.
    fn with_vertex_light(self, highlight: bool, shaders: [Variant; 2]) -> [Variant; 2] {
        let apart = highlight && self.has_albedo_map();
        let [vertex, fragment] = shaders
            .map(|shader| shader.define("BOTH_FACES", self.both_faces).define("HIGHLIGHT", apart));
        [vertex.define("METAL_MAPPED", apart && self.metallic), fragment]
    }
}

/// The vertex and fragment shaders that light per vertex.
pub fn vertex_lit(needs: Needs, features: Features) -> [Variant; 2] {
    let shaders = features.shaders(["vertex_lit.vert", "vertex_lit.frag"]).map(|shader| {
        (shader.define("PIXEL_EMISSION", features.has_albedo_map() || features.emission_map))
            .define("OCCLUSION_SLOT", features.occlusion_map)
            .define("SHADOW_SLOT", features.shadows)
            .define("POSITION", features.shadows)
    });
    let highlight = needs.highlight && (!features.matte_vertices || features.environment);
    let [vertex, fragment] = features.with_vertex_light(highlight, shaders);
    [features.lit(needs, vertex), fragment.define("SHADOWS", features.shadows)]
}

/// The vertex and fragment shaders that light per pixel.
pub fn pixel_lit(needs: Needs, features: Features) -> [Variant; 2] {
    let shaders = features.shaders(["pixel_lit.vert", "pixel_lit.frag"]);
    let [vertex, fragment] =
        shaders.map(|shader| shader.define("POSITION", features.needs_position(needs)));
    [vertex, features.lit(needs, fragment).define("SHADOWS", features.shadows)]
}

/// The shaders that do some lights per pixel, and the others per vertex.
pub fn mixed(needs: Needs, features: Features) -> [Variant; 2] {
    let shaders = features.shaders(["mixed.vert", "mixed.frag"]);
    let shaders = shaders.map(|shader| shader.define("POSITION", features.needs_position(needs)));
    let highlight = needs.highlight && !features.matte_vertices;
    let [vertex, fragment] = features.with_vertex_light(highlight, shaders);
    [
        Features { environment: false, ..features }.lit(needs, vertex),
        features.lit(needs, fragment).define("SHADOWS", features.shadows),
    ]
}

/// The shaders that look up baked light.
pub fn baked_lit(needs: Needs, features: Features) -> [Variant; 2] {
    // The user's lightmap takes the place of an environment, but for what is mirrored.
    let environment = features.environment && (!features.encoding || needs.highlight);
    let surface = features.unbaked_light || environment;
    let features = Features { environment, normal_map: features.normal_map && surface, ..features };
    let [vertex, fragment] = features.shaders(["baked_lit.vert", "baked_lit.frag"]).map(|shader| {
        (shader.define("SURFACE", surface))
            .define("POSITION", surface && (features.encoding || features.needs_position(needs)))
            .define("VERTEX_BAKE", features.vertex_bake)
            .define("BOTH_FACES", features.both_faces)
    });
    let fragment =
        fragment.define("ENCODING", features.encoding).define("SHADOWS", features.shadows);
    [vertex, features.lit(needs, fragment)]
}

/// The shaders that bake.
pub fn bake(both_faces: bool, shadows: bool) -> [Variant; 2] {
    let fragment = Variant::plain("bake.frag").with_model().define("BOTH_FACES", both_faces);
    [Variant::plain("bake.vert"), fragment.define("SHADOWS", shadows)]
}

/// The shaders that do not light.
pub fn unlit(features: Features) -> [Variant; 2] {
    features.shaders(["unlit.vert", "unlit.frag"])
}

/// The shaders that draw a shadow map. Only a part with holes needs the second.
pub fn shadow(features: Features) -> [Variant; 2] {
    features.shaders(["shadow.vert", "shadow.frag"])
}

/// The shaders that fill the G-buffer.
pub fn deferred_geometry(features: Features) -> [Variant; 2] {
    let [vertex, fragment] = features.shaders(["pixel_lit.vert", "deferred_geometry.frag"]);
    [vertex, fragment.define("GBUFFER_MAPS", features.gbuffer_maps)]
}

/// The shaders that turn the G-buffer into a picture, with a model that has these `needs` or with
/// none. The `features` are those that any of the G-buffer's parts has.
pub fn deferred_lighting(needs: Option<Needs>, features: Features) -> [Variant; 2] {
    let fragment = Variant::plain("deferred_lighting.frag");
    let fragment = match needs {
        None => fragment.define("UNLIT", true),
        Some(needs) => (features.lit(needs, fragment).define("SHADOWS", features.shadows))
            .define("GBUFFER_MAPS", features.gbuffer_maps)
            .define("ROUGHNESS_MAP", features.roughness_map)
            .define("OCCLUSION_MAP", features.occlusion_map),
    };
    [Variant::plain("fullscreen.vert"), fragment]
}

/// The shader that reveals a model's [`Needs`].
pub fn probe() -> Variant {
    Variant::plain("probe.frag").with_model()
}

/// The same for its diffuse term alone.
pub fn diffuse_probe() -> Variant {
    probe().define("DIFFUSE_ONLY", true)
}

/// The compute shader that evaluates a model.
pub fn brdf() -> Variant {
    Variant::plain("lab/brdf.comp").with_model()
}
