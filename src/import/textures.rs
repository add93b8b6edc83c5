//! Decodes a mesh's colour textures: each image once, and only if all of them together will fit.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Error, Result};
use glam::Vec3;
use rayon::prelude::*;

use super::companion::{self, Companions};
use super::notes::Notes;
use super::raw::RawMaterial;
use crate::scene::limits::{check_texture_pixels, check_total_bytes};
use crate::scene::texture::{Size, Texture, Wrap};

/// Where an encoded image lies. Equal sources are one image.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub enum Source<'a> {
    /// A path with its links resolved.
    File(PathBuf),
    /// Bytes from inside the mesh's own files.
    Embedded(Cow<'a, [u8]>),
}

/// A material that shows an image, by its number, and the wrapping that it asks for.
pub type User = (usize, [Wrap; 2]);

/// The images that materials have asked for.
#[derive(Default)]
pub struct Textures<'a>(BTreeMap<Source<'a>, Request>);

struct Request {
    /// What messages call the image.
    name: String,
    users: Vec<User>,
}

impl<'a> Textures<'a> {
    /// Asks for an image, or warns that it has no source.
    pub fn request(
        &mut self,
        name: String,
        source: Result<Source<'a>>,
        users: &[User],
        notes: &mut Notes,
    ) {
        match source {
            Ok(source) => {
                let request = self.0.entry(source).or_insert(Request { name, users: Vec::new() });
                request.users.extend(users);
            }
            Err(error) => leave_out(&name, &error, notes),
        }
    }

    /// Asks for the image file that `owner` calls `name`.
    pub fn request_file(
        &mut self,
        companions: &Companions,
        owner: &Path,
        name: &[u8],
        user: User,
        notes: &mut Notes,
    ) {
        let source = companions.find(owner, name).map(|found| Source::File(found.real));
        self.request(companion::file_name(name), source, &[user], notes);
    }

    /// Gives the materials their textures. Only passing a limit is an error.
    pub fn load(self, materials: &mut [RawMaterial], notes: &mut Notes) -> Result<()> {
        let mut readable = Vec::new();
        let (mut pixels, mut bytes) = (0, 0);
        for (source, request) in self.0 {
            match source.size(&request.name) {
                Ok(size) => {
                    pixels += size.pixels;
                    bytes += size.encoded_bytes;
                    readable.push((source, request));
                }
                Err(error) => leave_out(&request.name, &error, notes),
            }
        }
        check_texture_pixels(readable.len(), pixels)?;
        check_total_bytes("images", bytes)?;

        let decoded: Vec<Result<Texture>> =
            readable.par_iter().map(|(source, request)| source.decode(&request.name)).collect();
        for (texture, (_, request)) in decoded.into_iter().zip(readable) {
            match texture {
                Ok(texture) => share(&texture, &request.users, materials),
                Err(error) => leave_out(&request.name, &error, notes),
            }
        }
        Ok(())
    }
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

/// All users get the same pixels, and those with the same wrapping get the same texture.
fn share(texture: &Texture, users: &[User], materials: &mut [RawMaterial]) {
    let mut by_wrap = foldhash::HashMap::default();
    for &(number, wrap) in users {
        let wrapped = || Arc::new(Texture { wrap, ..texture.clone() });
        let material = &mut materials[number].material;
        material.texture = Some(by_wrap.entry(wrap).or_insert_with(wrapped).clone());
        material.albedo.get_or_insert(Vec3::ONE);
    }
}

/// A mesh still shows without a texture, so failing to get one is only a warning.
fn leave_out(name: &str, error: &Error, notes: &mut Notes) {
    notes.warn(format!("a texture is left out: {error:#}"));
    notes.stand_in("a plain colour", name);
}
