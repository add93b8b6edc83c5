//! Finds the files that a mesh file names: materials, textures and buffers.
//!
//! A mesh may come from anyone, and its textures end up in pictures that get shared. So its
//! companions are read only from near it, or from the folders that the user gives.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};

use super::text::shown;
use crate::scene::quote;

/// How many of a name's last steps are tried beside the file that holds it.
const MAX_STEPS: usize = 32;
/// Where a pack of assets keeps its images, seen from its meshes.
const TEXTURE_FOLDERS: [&str; 4] = ["textures", "texture", "../textures", "../texture"];

/// Where one mesh's companions may lie, and which have been seen. Paths have their links resolved.
pub struct Companions {
    allowed: Vec<Allowed>,
    assets: Vec<PathBuf>,
    seen: RefCell<BTreeSet<PathBuf>>,
}

/// A file that a mesh may read.
pub struct Found {
    /// The path that led to it, which may be a link.
    pub path: PathBuf,
    /// The same with every link resolved, so that one file has one path.
    pub real: PathBuf,
}

impl Companions {
    pub fn new(mesh: &Path, assets: &[PathBuf]) -> Result<Self> {
        let resolve = |folder: &PathBuf| {
            let real = folder.canonicalize().ok().filter(|real| real.is_dir());
            real.with_context(|| format!("--assets {}: there is no such folder", folder.display()))
        };
        let assets: Vec<PathBuf> = assets.iter().map(resolve).collect::<Result<_>>()?;
        let home = env::home_dir().and_then(|home| home.canonicalize().ok());
        let near = folders_of(mesh).into_iter().map(|it| Allowed::near(it, home.as_deref()));
        Ok(Self {
            allowed: near.chain(assets.iter().cloned().map(Allowed::Under)).collect(),
            assets,
            seen: RefCell::new(BTreeSet::from([mesh.canonicalize()?])),
        })
    }

    /// Finds the file that `owner` calls `name`.
    ///
    /// The name may come from another machine, so either slash and any letter case will do, and its
    /// leading folders are dropped one by one until what is left lies beside `owner`, or else in an
    /// assets folder. Last, its file name is looked for where packs keep their textures.
    pub fn find(&self, owner: &Path, name: &[u8]) -> Result<Found> {
        let name = name.strip_prefix(b"file://").unwrap_or(name);
        ensure!(
            memchr::memmem::find(name, b"://").is_none(),
            "{} is a URL, and only local files are opened",
            shown(name)
        );
        let steps: Vec<&[u8]> = name.split(is_slash).filter(|step| !step.is_empty()).collect();
        let mut searches = Vec::new();
        match name {
            // On Windows this would name a network share.
            [b'/' | b'\\', b'/' | b'\\', ..] => {}
            [b'/' | b'\\', ..] => searches.push((Path::new("/"), &steps[..])),
            [b'A'..=b'Z' | b'a'..=b'z', b':', b'/' | b'\\', ..] if cfg!(windows) => {
                searches.push((Path::new(str::from_utf8(&name[..3])?), &steps[1..]));
            }
            _ => {}
        }
        let beside = folders_of(owner);
        for folder in beside.iter().chain(&self.assets) {
            let firsts = steps.len().saturating_sub(MAX_STEPS)..steps.len();
            searches.extend(firsts.map(|first| (folder.as_path(), &steps[first..])));
        }
        let usual = TEXTURE_FOLDERS.map(|folder| {
            Vec::from_iter(folder.split('/').map(str::as_bytes).chain(steps.last().copied()))
        });
        for folder in &beside {
            searches.extend(usual.iter().map(|steps| (folder.as_path(), &steps[..])));
        }

        let mut elsewhere = None;
        for found in searches.into_iter().filter_map(|(folder, steps)| follow(folder, steps)) {
            self.seen.borrow_mut().insert(found.real.clone());
            if self.allowed.iter().any(|allowed| allowed.holds(&found.real)) {
                return Ok(found);
            }
            elsewhere.get_or_insert(found.real);
        }
        let Some(file) = elsewhere else { bail!("cannot find {}", shown(name)) };
        let file = dunce::simplified(&file);
        bail!(
            "{} lies outside the mesh's folder: allow it with --assets {}",
            file.display(),
            quote::quoted(file.parent().unwrap_or(file).as_os_str())
        )
    }

    /// Counts a file among the mesh's own, if it exists, though it may never be read.
    pub fn mention(&self, owner: &Path, name: &[u8]) {
        _ = self.find(owner, name);
    }

    /// The mesh and every file that was found for it, allowed or not.
    pub fn into_files(self) -> Vec<PathBuf> {
        Vec::from_iter(self.seen.into_inner())
    }
}

/// The last step of a name, for a short message.
pub fn file_name(name: &[u8]) -> String {
    shown(name.rsplit(is_slash).next().unwrap_or_default())
}

/// A place that companions are read from.
#[derive(Debug, PartialEq)]
enum Allowed {
    /// A folder and all the folders in it.
    Under(PathBuf),
    /// A folder's own files.
    DirectlyIn(PathBuf),
}

impl Allowed {
    /// The place for a mesh in `folder`. Assets often keep `textures` next to `models`, so that is
    /// the parent, short of a folder under which all of the user's files lie.
    fn near(folder: PathBuf, home: Option<&Path>) -> Self {
        let is_too_wide = |folder: &Path| {
            folder.parent().is_none() || home.is_some_and(|home| home.starts_with(folder))
        };
        match folder.parent() {
            Some(parent) if !is_too_wide(parent) => Self::Under(parent.to_owned()),
            _ if is_too_wide(&folder) => Self::DirectlyIn(folder),
            _ => Self::Under(folder),
        }
    }

    fn holds(&self, file: &Path) -> bool {
        match self {
            Self::Under(folder) => file.starts_with(folder),
            Self::DirectlyIn(folder) => file.parent() == Some(folder),
        }
    }
}

/// The folder that a file really lies in and, if it is a link, the link's folder.
fn folders_of(file: &Path) -> Vec<PathBuf> {
    let real = file.canonicalize().ok().and_then(|real| Some(real.parent()?.to_owned()));
    let named = file.parent().and_then(|folder| Path::new(".").join(folder).canonicalize().ok());
    let mut folders = Vec::from_iter(real.into_iter().chain(named));
    folders.dedup();
    folders
}

fn is_slash(byte: &u8) -> bool {
    matches!(byte, b'/' | b'\\')
}

/// The file at the end of these steps, if there is one.
fn follow(folder: &Path, steps: &[&[u8]]) -> Option<Found> {
    let path = steps.iter().try_fold(folder.to_owned(), |folder, step| entry(&folder, step))?;
    let real = path.canonicalize().ok().filter(|real| real.is_file())?;
    Some(Found { path, real })
}

/// The entry of a folder that has this name, in this letter case if there is one.
fn entry(folder: &Path, name: &[u8]) -> Option<PathBuf> {
    if let Ok(name) = str::from_utf8(name)
        && folder.join(name).exists()
    {
        return Some(folder.join(name));
    }
    let in_lower_case = |name: &[u8]| shown(name).to_lowercase();
    let wanted = in_lower_case(name);
    fs::read_dir(folder)
        .ok()?
        .filter_map(|entry| Some(entry.ok()?.file_name()))
        .filter(|entry| in_lower_case(entry.as_encoded_bytes()) == wanted)
        .min_by_key(|entry| (entry.as_encoded_bytes() != name, entry.clone()))
        .map(|entry| folder.join(entry))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_mesh_reaches_all_of_the_home_folder_or_the_disk() {
        let near = |folder: &str| Allowed::near(folder.into(), Some(Path::new("/home/ana")));
        for (folder, file, expected) in [
            ("/home/ana/chair/models", "/home/ana/chair/maps/a.png", true),
            ("/home/ana/chair/models", "/home/ana/chairs/a.png", false),
            ("/home/ana/chair", "/home/ana/chair/maps/a.png", true),
            ("/home/ana/chair", "/home/ana/a.png", false),
            ("/home/ana", "/home/ana/a.png", true),
            ("/home/ana", "/home/ana/Pictures/a.png", false),
            ("/home/shared", "/home/ana/a.png", false),
            ("/data", "/data/maps/a.png", true),
            ("/data", "/srv/a.png", false),
            ("/", "/a.png", true),
            ("/", "/srv/a.png", false),
        ] {
            assert_eq!(near(folder).holds(Path::new(file)), expected, "{file} from {folder}");
        }
    }
}
