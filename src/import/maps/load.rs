//! Decodes a mesh's images: each one once, and only if all of them together will fit.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Error, Result};
use rayon::prelude::*;

use super::apply::Applier;
use super::{Role, uv_sets};
use crate::import::companion::{self, Companions};
use crate::import::images::Size;
use crate::import::notes::Notes;
use crate::import::raw::{NONE, RawMesh};
use crate::scene::limits::{check_texture_pixels, check_total_bytes};
use crate::scene::texture::Texture;

/// Where an encoded image lies. Equal sources are one image.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub enum Source<'a> {
    /// A path with its links resolved.
    File(PathBuf),
    /// Bytes from inside the mesh's own files.
    Embedded(Cow<'a, [u8]>),
}

/// The images that materials name, by number.
#[derive(Default)]
pub struct Images<'a> {
    /// What messages call each.
    names: Vec<String>,
    sources: BTreeMap<Source<'a>, usize>,
    failures: Vec<(usize, Error)>,
}

impl<'a> Images<'a> {
    /// Returns an image's number, even if it has no source.
    pub fn add(&mut self, name: String, source: Result<Source<'a>>) -> usize {
        let next = self.names.len();
        self.names.push(name);
        match source {
            Ok(source) => *self.sources.entry(source).or_insert(next),
            Err(error) => {
                self.failures.push((next, error));
                next
            }
        }
    }

    /// Adds the image file that `owner` calls `name`.
    pub fn add_file(&mut self, companions: &Companions, owner: &Path, name: &[u8]) -> usize {
        let source = companions.find(owner, name).map(|found| Source::File(found.real));
        self.add(companion::file_name(name), source)
    }

    /// Gives the mesh's materials their maps. Only passing a limit is an error.
    pub fn load(mut self, mesh: &mut RawMesh, notes: &mut Notes) -> Result<()> {
        let shown = shown_maps(mesh, notes);
        let maps = mesh.materials.iter().zip(&shown);
        let maps = maps.flat_map(|(material, shown)| shown.iter().map(|&at| material.maps[at]));
        let needed = BTreeSet::from_iter(maps.clone().map(|map| map.image));
        let colors =
            BTreeSet::from_iter(maps.filter(|map| map.role == Role::Color).map(|map| map.image));

        let mut readable = Vec::new();
        let (mut pixels, mut bytes) = (0, 0);
        for (source, &image) in self.sources.iter().filter(|(_, image)| needed.contains(image)) {
            match source.size(&self.names[image]) {
                Ok(size) => {
                    pixels += size.pixels;
                    bytes += size.encoded_bytes;
                    readable.push((source, image));
                }
                Err(error) => self.failures.push((image, error)),
            }
        }
        check_texture_pixels(readable.len(), pixels)?;
        check_total_bytes("images", bytes)?;

        let decode = |&(source, image): &(&Source, usize)| source.decode(&self.names[image]);
        let decoded: Vec<_> = readable.par_iter().with_max_len(1).map(decode).collect();
        let mut textures = vec![None; self.names.len()];
        for (texture, &(_, image)) in decoded.into_iter().zip(&readable) {
            match texture {
                Ok(texture) => textures[image] = Some(texture),
                Err(error) => self.failures.push((image, error)),
            }
        }
        // A mesh still shows without a texture, so failing to get one is only a warning.
        for (image, error) in self.failures.iter().filter(|(image, _)| needed.contains(image)) {
            notes.warn(format!("a texture is left out: {error:#}"));
            if colors.contains(image) {
                notes.stand_in("a plain colour", &self.names[*image]);
            }
        }

        let mut applier = Applier::new(textures);
        for (material, shown) in mesh.materials.iter_mut().zip(shown) {
            applier.apply(material, &shown, notes)?;
        }
        Ok(())
    }
}

/// For each material, the places of those of its maps that its faces have coordinates for.
fn shown_maps(mesh: &RawMesh, notes: &mut Notes) -> Vec<Vec<usize>> {
    let mut is_used = vec![false; mesh.materials.len()];
    let mut has_set = vec![[false; 2]; mesh.materials.len()];
    if mesh.materials.iter().any(|material| !material.maps.is_empty()) {
        for (triangle, &material) in mesh.triangle_materials.iter().enumerate() {
            is_used[material as usize] = true;
            for (set, list) in [&mesh.uvs, &mesh.second_uvs].into_iter().enumerate() {
                let corners = list.indices.get(3 * triangle..3 * triangle + 3);
                has_set[material as usize][set] |= corners.is_some_and(|it| it != [NONE; 3]);
            }
        }
    }
    let mut shown = vec![Vec::new(); mesh.materials.len()];
    for (number, material) in mesh.materials.iter().enumerate().filter(|(at, _)| is_used[*at]) {
        let sets = uv_sets(&material.maps);
        for (place, map) in material.maps.iter().enumerate() {
            match sets.iter().position(|&set| set == map.uv_set) {
                Some(set) if has_set[number][set] => shown[number].push(place),
                Some(_) => notes.not_drawn("textures on faces without texture coordinates"),
                None => notes.not_drawn("maps on a material's third set of texture coordinates"),
            }
        }
    }
    shown
}

impl Source<'_> {
    fn size(&self, name: &str) -> Result<Size> {
        match self {
            Self::File(path) => Size::of_file(path),
            Self::Embedded(bytes) => Size::of_bytes(bytes).context(name.to_owned()),
        }
    }

    fn decode(&self, name: &str) -> Result<Texture> {
        match self {
            Self::File(path) => Texture::load(path),
            Self::Embedded(bytes) => Texture::decode(bytes).context(name.to_owned()),
        }
    }
}
