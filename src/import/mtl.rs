//! The material libraries of OBJ files.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use glam::{Affine2, Vec2, Vec3};

use super::companion::{self, TextureFiles};
use super::notes::Notes;
use super::raw::RawMaterial;
use super::surface::{roughness_from_shininess, shininess_from_roughness};
use super::text::{self, Words};
use crate::scene::file;
use crate::scene::material::Material;
use crate::scene::texture::Wrap;

/// The materials that an OBJ file uses, by the numbers in `used`. Number 0 is no material.
/// Whatever goes wrong here is a warning: the mesh still shows.
pub fn materials(
    obj: &Path,
    libraries: &[String],
    used: &HashMap<String, u32>,
    notes: &mut Notes,
) -> Vec<RawMaterial> {
    let mut paths = Vec::new();
    for name in libraries {
        match find_libraries(obj, name) {
            Ok(found) => paths.extend(found),
            Err(error) => notes.warn(format!("materials are left out: {error:#}")),
        }
    }
    // Joined files name the same library many times over.
    let mut seen = HashSet::new();
    paths.retain(|path| seen.insert(path.clone()));
    let mut definitions = HashMap::new();
    for path in &paths {
        if let Err(error) = read_library(path, &mut definitions, notes) {
            notes.warn(format!("cannot read {}: {error:#}", path.display()));
        }
    }

    let mut textures = TextureFiles::default();
    let mut materials = vec![RawMaterial::default(); used.len() + 1];
    for (name, &number) in used {
        match definitions.remove(name) {
            Some(definition) => materials[number as usize] = definition.build(&mut textures, notes),
            // A missing library has had its warning, and Blender has two names for no material.
            None if paths.is_empty() || ["", "(null)", "None"].contains(&name.as_str()) => {}
            None => notes.warn(format!("the material {name:?} is not defined")),
        }
    }
    materials
}

/// A `mtllib` line holds either one name with spaces in it, or several names.
fn find_libraries(obj: &Path, names: &str) -> Result<Vec<PathBuf>> {
    let several = names.to_lowercase().matches(".mtl").count() > 1;
    if several {
        let find = |name: &str| companion::find(obj, name.trim_matches('"'));
        names.split_whitespace().map(find).collect()
    } else {
        Ok(vec![companion::find(obj, names)?])
    }
}

fn read_library(
    path: &Path,
    definitions: &mut HashMap<String, Definition>,
    notes: &mut Notes,
) -> Result<()> {
    let mut name = String::new();
    let mut first_fault = None;
    text::for_each_line(text::decoded(file::open(path)?), |line, number| {
        let mut words = Words(line);
        let keyword = words.next().unwrap_or_default().to_ascii_lowercase();
        if keyword == b"newmtl" {
            name = words.name();
            let definition = Definition { library: path.to_owned(), ..Definition::default() };
            definitions.insert(name.clone(), definition);
        } else if let Some(definition) = definitions.get_mut(&name)
            && let Err(error) = definition.statement(&keyword, words)
        {
            first_fault.get_or_insert((number, error));
        }
        Ok(())
    })?;
    if let Some((line, error)) = first_fault {
        notes.warn(format!("{}: line {line} is skipped: {error:#}", path.display()));
    }
    Ok(())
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

    fn build(self, textures: &mut TextureFiles, notes: &mut Notes) -> RawMaterial {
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
            material.texture = textures.get(&self.library, &map.name, notes);
            if let Some(texture) = &mut material.texture {
                material.albedo.get_or_insert(Vec3::ONE);
                if map.clamp {
                    Arc::make_mut(texture).wrap = [Wrap::Clamp; 2];
                }
                // The options apply while V points up, and ours already points down.
                let offset = Vec2::new(map.offset.x, 1.0 - map.scale.y - map.offset.y);
                raw.uv_transform = Affine2::from_scale_angle_translation(map.scale, 0.0, offset);
            }
        }
        raw
    }
}

/// A texture statement: options, then a file name.
struct Map {
    name: String,
    scale: Vec2,
    offset: Vec2,
    clamp: bool,
}

impl Map {
    fn parse(mut words: Words) -> Result<Self> {
        let (mut scale, mut offset, mut clamp) = (Vec2::ONE, Vec2::ZERO, false);
        loop {
            let name = words.name();
            match words.next().context("the file name is missing")? {
                b"-s" => scale = option_numbers(&mut words, scale),
                b"-o" => offset = option_numbers(&mut words, offset),
                b"-t" | b"-mm" => _ = option_numbers(&mut words, Vec2::ZERO),
                b"-clamp" => clamp = words.next() == Some(b"on"),
                b"-blendu" | b"-blendv" | b"-bm" | b"-boost" | b"-cc" | b"-colorspace"
                | b"-imfchan" | b"-texres" | b"-type" => _ = words.next(),
                _ => {
                    return Ok(Self { name, scale, offset, clamp });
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
