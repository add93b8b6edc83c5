//! Finds the files that a mesh file names: materials, textures and buffers.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};

use super::notes::Notes;
use crate::scene::texture::Texture;

/// Finds the file that `owner` calls `name`.
///
/// The name may come from another machine, so either slash and any letter case will do, and its
/// leading folders are dropped one by one until what is left lies beside `owner`.
pub fn find(owner: &Path, name: &str) -> Result<PathBuf> {
    let name = name.replace('\\', "/");
    ensure!(
        !name.contains("://") || name.starts_with("file://"),
        "{name} is a URL, and only local files are opened"
    );
    // Two leading slashes would name a network share on Windows.
    if name.starts_with('/') && !name.starts_with("//") && Path::new(&name).is_file() {
        return Ok(name.into());
    }
    let folder = owner.parent().unwrap_or(Path::new(""));
    let steps: Vec<&str> = name.split('/').filter(|step| !step.is_empty()).collect();
    const MAX_STEPS: usize = 32;
    (steps.len().saturating_sub(MAX_STEPS)..steps.len())
        .filter_map(|first| {
            steps[first..].iter().try_fold(folder.to_owned(), |folder, step| entry(&folder, step))
        })
        .find(|path| path.is_file())
        .with_context(|| format!("cannot find {name}"))
}

/// The entry of a folder that has this name, in this letter case if there is one.
fn entry(folder: &Path, name: &str) -> Option<PathBuf> {
    let exact = folder.join(name);
    if exact.exists() {
        return Some(exact);
    }
    let name = name.to_lowercase();
    fs::read_dir(Path::new(".").join(folder))
        .ok()?
        .filter_map(|entry| Some(entry.ok()?.file_name()))
        .filter(|entry| entry.to_string_lossy().to_lowercase() == name)
        .min()
        .map(|entry| folder.join(entry))
}

/// Texture files, each decoded once.
#[derive(Default)]
pub struct TextureFiles(HashMap<PathBuf, Option<Arc<Texture>>>);

impl TextureFiles {
    /// The texture that `owner` calls `name`, or a warning.
    pub fn get(&mut self, owner: &Path, name: &str, notes: &mut Notes) -> Option<Arc<Texture>> {
        let path = texture_or_warning(find(owner, name), notes)?;
        let load = |path: &PathBuf| texture_or_warning(Texture::load(path), notes).map(Arc::new);
        self.0.entry(path).or_insert_with_key(load).clone()
    }
}

/// A mesh still shows without a texture, so failing to get one is only a warning.
pub fn texture_or_warning<T>(result: Result<T>, notes: &mut Notes) -> Option<T> {
    result.map_err(|error| notes.warn(format!("a texture is left out: {error:#}"))).ok()
}
