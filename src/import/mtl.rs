//! The material libraries of OBJ files.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use glam::{Affine2, Vec2, Vec3};

use super::companion::{self, Companions};
use super::notes::Notes;
use super::raw::RawMaterial;
use super::text::{self, Words};
use super::textures::Textures;
use crate::scene::file;
use crate::scene::material::{Material, roughness_from_shininess, shininess_from_roughness};
use crate::scene::texture::Wrap;

const DEFAULT_MATERIAL: &str = "the default material";
/// Names that exporters write for a face with no material.
const NO_MATERIAL: [&[u8]; 3] = [b"", b"(null)", b"None"];

/// The materials that an OBJ file's libraries define. Whatever is wrong with a library is a
/// warning: the mesh still shows.
pub struct Library<'a> {
    companions: &'a Companions,
    definitions: HashMap<Vec<u8>, Definition>,
    /// Whether a warning has already said why definitions may be missing.
    incomplete: bool,
}

impl<'a> Library<'a> {
    /// Reads the files on the `mtllib` lines of `obj`.
    pub fn read(
        obj: &Path,
        lines: &[Vec<u8>],
        companions: &'a Companions,
        notes: &mut Notes,
    ) -> Self {
        let mut library = Self { companions, definitions: HashMap::new(), incomplete: false };
        // Joined files name the same library many times over.
        let mut seen = HashSet::new();
        for name in lines.iter().flat_map(|line| library_names(line)) {
            let defined_before = library.definitions.len();
            let result = companions.find(obj, &name).and_then(|found| {
                if !seen.insert(found.real) {
                    return Ok(());
                }
                let result = library.read_file(&found.path, notes);
                result.with_context(|| format!("cannot read {}", found.path.display()))
            });
            if let Err(error) = result {
                library.incomplete = true;
                notes.warn(format!("materials are left out: {error:#}"));
                let partly_read = library.definitions.len() > defined_before;
                let part = if partly_read { "the end of " } else { "" };
                notes.stand_in(DEFAULT_MATERIAL, &format!("{part}{}", companion::file_name(&name)));
            }
        }
        library
    }

    /// Fills in the materials that are `used`, which gives the number of each name.
    pub fn fill(
        mut self,
        materials: &mut [RawMaterial],
        used: &HashMap<Vec<u8>, u32>,
        notes: &mut Notes,
    ) -> Result<()> {
        let mut used = Vec::from_iter(used);
        used.sort_unstable_by_key(|&(_, number)| number);
        let mut textures = Textures::default();
        for (name, &number) in used {
            let number = number as usize;
            if let Some(definition) = self.definitions.remove(name) {
                if let Some(map) = &definition.color_map {
                    let user = (number, [map.wrap; 2]);
                    textures.request_file(
                        self.companions,
                        &definition.library,
                        &map.name,
                        user,
                        notes,
                    );
                }
                materials[number] = definition.build(notes);
            } else if !self.incomplete && !NO_MATERIAL.contains(&name.as_slice()) {
                let name = format!("\"{}\"", text::shown(name));
                notes.warn(format!("the material {name} is not defined"));
                notes.stand_in(DEFAULT_MATERIAL, &name);
            }
        }
        textures.load(materials, notes)
    }

    fn read_file(&mut self, path: &Path, notes: &mut Notes) -> Result<()> {
        let mut name = Vec::new();
        let mut images = HashSet::new();
        let mut first_fault = None;
        let result = text::for_each_line(text::decoded(file::open(path)?), |line, number| {
            let mut words = Words(line);
            let keyword = words.next().unwrap_or_default().to_ascii_lowercase();
            if names_an_image(&keyword) {
                images.extend(Map::parse(words.clone()).map(|map| map.name));
            }
            if keyword == b"newmtl" {
                name = words.name();
                let definition = Definition { library: path.to_owned(), ..Definition::default() };
                self.definitions.insert(name.clone(), definition);
            } else if let Some(definition) = self.definitions.get_mut(&name)
                && let Err(error) = definition.statement(&keyword, words)
            {
                first_fault.get_or_insert((number, error));
            }
            Ok(())
        });
        for image in images {
            self.companions.mention(path, &image);
        }
        if let Some((line, error)) = first_fault {
            notes.warn(format!("{}: line {line} is skipped: {error:#}", path.display()));
        }
        result?.check_no_lines_lost()
    }
}

/// A `mtllib` line holds either one name with spaces in it, or several names.
fn library_names(line: &[u8]) -> Vec<Vec<u8>> {
    if memchr::memmem::find_iter(&line.to_ascii_lowercase(), b".mtl").count() > 1 {
        Words(line).map(|word| Words(word).name()).collect()
    } else {
        vec![line.to_vec()]
    }
}

fn names_an_image(keyword: &[u8]) -> bool {
    keyword.starts_with(b"map_")
        || matches!(keyword, b"bump" | b"decal" | b"disp" | b"norm" | b"refl")
}

/// What follows one `newmtl`.
#[derive(Default)]
struct Definition {
    library: PathBuf,
    material: Material,
    color_map: Option<Map>,
    emission_map: bool,
    no_highlight: bool,
    transparent: bool,
}

impl Definition {
    fn statement(&mut self, keyword: &[u8], mut words: Words) -> Result<()> {
        let material = &mut self.material;
        match keyword {
            b"kd" => material.albedo = Some(color(words)?),
            b"ks" => material.specular = Some(color(words)?),
            b"ke" => material.emission = Some(color(words)?),
            b"ns" => material.shininess = Some(amount(&mut words)?),
            b"pr" => material.roughness = Some(amount(&mut words)?.min(1.0)),
            b"illum" => self.no_highlight = amount(&mut words)? < 2.0,
            b"d" => self.transparent |= words.number().is_ok_and(|opacity| opacity < 1.0),
            // Exporters disagree on which end of `Tr` is opaque.
            b"tr" => self.transparent |= words.number().is_ok_and(|tr| tr > 0.0 && tr < 1.0),
            b"map_d" => self.transparent = true,
            b"map_kd" if words.has_more() => self.color_map = Some(Map::parse(words)?),
            b"map_ke" => self.emission_map = true,
            b"norm" | b"map_kn" | b"map_normal" => material.detail_maps.push("normal"),
            b"bump" | b"map_bump" => material.detail_maps.push("bump"),
            b"map_ks" => material.detail_maps.push("specular"),
            b"map_ns" | b"map_pr" => material.detail_maps.push("roughness"),
            _ => {}
        }
        Ok(())
    }

    fn build(self, notes: &mut Notes) -> RawMaterial {
        let mut raw = RawMaterial { material: self.material, ..RawMaterial::default() };
        let material = &mut raw.material;
        let (shininess, roughness) = (material.shininess, material.roughness);
        material.shininess = shininess.or(roughness.map(shininess_from_roughness));
        material.roughness = roughness.or(shininess.map(roughness_from_shininess));
        material.detail_maps.sort_unstable();
        material.detail_maps.dedup();
        // MeshLab writes `Ks 1 1 1` and `Ns 0` for a matte surface. To the letter, that is all white.
        if self.no_highlight || shininess == Some(0.0) {
            material.specular = Some(Vec3::ZERO);
        }
        if self.emission_map {
            // Without the map that masks it, the colour would light up the whole surface.
            material.emission = None;
            notes.not_drawn("emission maps");
        }
        if self.transparent {
            notes.not_drawn("transparency");
        }
        if let Some(map) = self.color_map {
            // Maya writes black for a colour that a texture replaces.
            material.albedo = material.albedo.filter(|&tint| tint != Vec3::ZERO);
            // The options apply while V points up, and ours already points down.
            let offset = Vec2::new(map.offset.x, 1.0 - map.scale.y - map.offset.y);
            raw.uv_transform = Affine2::from_scale_angle_translation(map.scale, 0.0, offset);
        }
        raw
    }
}

/// A texture statement: options, then a file name.
struct Map {
    name: Vec<u8>,
    scale: Vec2,
    offset: Vec2,
    wrap: Wrap,
}

impl Map {
    fn parse(mut words: Words) -> Result<Self> {
        let (mut scale, mut offset, mut wrap) = (Vec2::ONE, Vec2::ZERO, Wrap::Repeat);
        loop {
            let name = words.name();
            match words.next().context("the file name is missing")? {
                b"-s" => scale = option_numbers(&mut words, scale),
                b"-o" => offset = option_numbers(&mut words, offset),
                b"-t" | b"-mm" => _ = option_numbers(&mut words, Vec2::ZERO),
                b"-clamp" => {
                    wrap = if words.next() == Some(b"on") { Wrap::Clamp } else { Wrap::Repeat }
                }
                b"-blendu" | b"-blendv" | b"-bm" | b"-boost" | b"-cc" | b"-colorspace"
                | b"-imfchan" | b"-texres" | b"-type" => _ = words.next(),
                _ => {
                    return Ok(Self { name, scale, offset, wrap });
                }
            }
        }
    }
}

/// Takes up to three numbers, of which a flat image needs two.
fn option_numbers(words: &mut Words, default: Vec2) -> Vec2 {
    let mut numbers = default.extend(0.0);
    for axis in 0..3 {
        let Ok(number) = words.number() else { break };
        numbers[axis] = number as f32;
    }
    numbers.truncate()
}

/// Three numbers, or one for a grey.
fn color(mut words: Words) -> Result<Vec3> {
    let red = amount(&mut words)?;
    if !words.has_more() {
        return Ok(Vec3::splat(red));
    }
    Ok(Vec3::new(red, amount(&mut words)?, amount(&mut words)?))
}

fn amount(words: &mut Words) -> Result<f32> {
    let number = words.number()? as f32;
    ensure!(number.is_finite(), "{number} is not finite");
    Ok(number.max(0.0))
}
