//! The choices of the baked stage: where its light is kept, or which lightmap of the user's it reads.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use glam::UVec2;

use super::texture::Texture;
use super::{LightingModel, parse};

/// The side of a lightmap, unless the user chooses.
pub const DEFAULT_SIZE: u32 = 1024;
/// The sides that the user may choose.
pub const SIZES: std::ops::RangeInclusive<u32> = 4..=8192;

/// What light is baked into.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "lab", derive(serde::Serialize), serde(rename_all = "lowercase"))]
pub enum BakeTarget {
    /// A texture in which each triangle has a place of its own.
    #[default]
    Lightmap,
    /// A colour for each vertex.
    Vertex,
}

impl BakeTarget {
    /// Both, with their names.
    pub const NAMED: [(Self, &str); 2] = [(Self::Lightmap, "lightmap"), (Self::Vertex, "vertex")];
}

/// The flags of the baked stage.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct BakeSettings {
    /// What is baked into.
    pub target: BakeTarget,
    /// The side of the lightmap that is baked.
    pub size: Option<u32>,
    /// The one or two images of the user's own lightmap. With those, nothing is baked.
    pub lightmap: Vec<PathBuf>,
    /// How they are decoded.
    pub encoding: Encoding,
}

impl BakeSettings {
    /// Refuses values that do not go together, naming the flag at fault.
    pub fn check(&self) -> Result<()> {
        let Self { target, size, lightmap, encoding } = self;
        ensure!(size.is_none_or(|it| SIZES.contains(&it)), "--lightmap-size is from 4 to 8192");
        ensure!(
            lightmap.len() <= 2,
            "--lightmap takes one image, or two with a comma between them"
        );
        ensure!(
            lightmap.is_empty() || *target == BakeTarget::Lightmap,
            "--bake vertex has no use for a --lightmap: drop one of them, or add --lightmap none"
        );
        let name = &encoding.file.name;
        ensure!(
            lightmap.len() != 1 || !encoding.reads_second_image(),
            "--lightmap-encoding {name} reads two images: give --lightmap A,B"
        );
        Ok(())
    }
}

/// The name and text of each file in `shaders/encodings/`.
const BUILT_IN: [(&str, &str); 5] = [
    ("hdr", include_str!("../../shaders/encodings/hdr.glsl")),
    ("dldr", include_str!("../../shaders/encodings/dldr.glsl")),
    ("rgbm", include_str!("../../shaders/encodings/rgbm.glsl")),
    ("directional", include_str!("../../shaders/encodings/directional.glsl")),
    ("dual", include_str!("../../shaders/encodings/dual.glsl")),
];

/// What to show an author whose function is missing or misdeclared.
pub const EXPECTED_FORM: &str = "An encoding defines this function:
    vec3 decode_lightmap(Lightmap lightmap) { ... }
`shadelab model rgbm` prints one to start from.";

/// How a lightmap's texels become light: one GLSL file with one function.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Encoding {
    /// Its name, its text and the files that it includes, which are read as a model's are.
    pub file: LightingModel,
}

impl Default for Encoding {
    fn default() -> Self {
        Self::built_in().swap_remove(0)
    }
}

impl Encoding {
    /// Those that come with shadelab.
    pub fn built_in() -> Vec<Self> {
        let file = |(name, source)| LightingModel::from_source(name, source);
        BUILT_IN.map(|it| Self { file: LightingModel { built_in: true, ..file(it) } }).into()
    }

    /// The built-in one with this name.
    pub fn named(name: &str) -> Result<Self> {
        let found = Self::built_in().into_iter().find(|it| parse::is_name(name, &it.file.name));
        found.with_context(|| {
            let names = BUILT_IN.map(|(name, _)| name).join(", ");
            format!("unknown encoding `{name}`: choose from {names}, or a .glsl file")
        })
    }

    /// A user's `file`, if it has the form of an encoding.
    pub fn new(file: LightingModel) -> Result<Self> {
        let encoding = Self { file };
        let name = &encoding.file.name;
        ensure!(Self::is_in(&encoding.file), "{name} has no `decode_lightmap`.\n{EXPECTED_FORM}");
        ensure!(
            !(encoding.names("second_color") && encoding.names("second_data")),
            "{name} reads the second image both as `second_color` and as `second_data`: choose one"
        );
        Ok(encoding)
    }

    /// Whether a GLSL `file` is an encoding, and not a lighting model.
    pub fn is_in(file: &LightingModel) -> bool {
        Self { file: file.clone() }.names("decode_lightmap")
    }

    /// Whether its code has this `word`, such as a member of `Lightmap`.
    pub fn names(&self, word: &str) -> bool {
        let included = self.file.includes.iter().filter_map(|file| file.source.as_deref());
        included.chain([&*self.file.source]).any(|source| {
            let code = super::glsl::code(source);
            code.split(|c: char| !c.is_alphanumeric() && c != '_').any(|it| it == word)
        })
    }

    /// Whether it needs two images.
    pub fn reads_second_image(&self) -> bool {
        self.names("second_color") || self.names("second_data")
    }
}

/// One image of a user's lightmap.
#[derive(Clone, Debug)]
pub enum LightmapImage {
    /// 8 bits a channel.
    Bytes(Arc<Texture>),
    /// The bits of 16-bit floats in RGBA, row by row, and the image's size.
    Floats(Arc<[[u16; 4]]>, UVec2),
}
