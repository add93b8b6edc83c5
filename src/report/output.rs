//! Writes files whole or not at all, so that a failure never damages what was there.

use std::fs::{self, File, OpenOptions};
use std::io::{ErrorKind, Write};
use std::path::{Component, Path, PathBuf, Prefix};

use anyhow::{Context, Result, ensure};
use tempfile::NamedTempFile;

/// How a place is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Method {
    /// A draft is written beside it, and renamed into place.
    Rename,
    /// A file with several names, which a rename would part.
    InPlace,
    /// A pipe, a device, or a file that the shell has opened for us, such as `/dev/stdout`.
    Append,
}

/// A path that has been found writable.
#[derive(Clone, Debug)]
pub struct Output {
    /// As the user gave it.
    pub name: PathBuf,
    /// Where its symbolic links lead.
    target: PathBuf,
    method: Method,
}

impl Output {
    /// Checks `path`, before any work is spent on it.
    pub fn check(path: &Path) -> Result<Self> {
        let check = || -> Result<Self> {
            let ends_as_folder = path.to_string_lossy().ends_with(std::path::is_separator);
            ensure!(!path.is_dir() && !ends_as_folder, "it is a folder");
            let target = follow_links(path)?;
            let method = match fs::metadata(&target) {
                _ if is_windows_device(&target) => Method::Append,
                Ok(old) if !old.is_file() || is_descriptor(&target) => Method::Append,
                Ok(old) if has_hard_links(&old) => Method::InPlace,
                _ => Method::Rename,
            };
            if target.is_file() {
                OpenOptions::new().append(true).open(&target)?;
            }
            if method == Method::Rename {
                draft_beside(&target)?;
            }
            Ok(Self { name: path.into(), target, method })
        };
        check().with_context(|| format!("cannot write {}: choose another place", path.display()))
    }

    /// Whether writing it would change the file at `path`, under any of its names.
    pub fn is_file_at(&self, path: &Path) -> bool {
        // Opening a pipe to look at it could wait for ever.
        if self.target.is_file() && path.is_file() {
            return same_file::is_same_file(&self.target, path).unwrap_or(false);
        }
        self.method != Method::Append && follow_links(path).is_ok_and(|path| path == self.target)
    }

    /// The folder that it is really in.
    pub fn folder(&self) -> &Path {
        self.target.parent().unwrap_or(&self.target)
    }

    /// The file that writing would replace, unless there is none or it is empty.
    pub fn replaced_file(&self) -> Option<File> {
        let has_contents = fs::metadata(&self.target).is_ok_and(|old| old.len() > 0);
        (self.method != Method::Append && has_contents).then(|| File::open(&self.target).ok())?
    }

    /// Writes it.
    pub fn write(&self, bytes: &[u8]) -> Result<()> {
        let write = || -> Result<()> {
            match self.method {
                Method::Append => {
                    OpenOptions::new().append(true).open(&self.target)?.write_all(bytes)?
                }
                Method::InPlace => fs::write(&self.target, bytes)?,
                Method::Rename => {
                    let mut draft = draft_beside(&self.target)?;
                    draft.write_all(bytes)?;
                    if let Ok(old) = fs::metadata(&self.target) {
                        draft.as_file().set_permissions(old.permissions())?;
                    }
                    draft.persist(&self.target)?;
                }
            }
            Ok(())
        };
        write().with_context(|| format!("cannot write {}", self.name.display()))
    }
}

/// Where `path` leads, even if nothing is there yet. It stops at an open file descriptor.
fn follow_links(path: &Path) -> Result<PathBuf> {
    const MAX_LINKS: usize = 40;
    let mut path = std::path::absolute(path)?;
    if is_windows_device(&path) {
        return Ok(path);
    }
    for _ in 0..MAX_LINKS {
        let folder = path.parent().unwrap_or(&path);
        let folder = dunce::canonicalize(folder)
            .ok()
            .with_context(|| format!("there is no folder {}", folder.display()))?;
        path = folder.join(path.file_name().unwrap_or_default());
        match fs::read_link(&path) {
            Ok(next) if !is_descriptor(&path) => path = folder.join(next),
            _ => return Ok(path),
        }
    }
    anyhow::bail!("its links go round in a circle")
}

/// Whether `path` is in `/proc/PID/fd` or `/dev/fd`, where `/dev/stdout` leads.
fn is_descriptor(path: &Path) -> bool {
    (path.starts_with("/proc") || path.starts_with("/dev"))
        && path.parent().is_some_and(|folder| folder.ends_with("fd"))
}

/// Whether an absolute `path` is a device such as `NUL`, which Windows has in every folder.
fn is_windows_device(path: &Path) -> bool {
    matches!(path.components().next(), Some(Component::Prefix(it)) if matches!(it.kind(), Prefix::DeviceNS(_)))
}

#[cfg(unix)]
fn has_hard_links(file: &fs::Metadata) -> bool {
    std::os::unix::fs::MetadataExt::nlink(file) > 1
}

/// Rust's standard library counts a file's names only on Unix.
#[cfg(not(unix))]
fn has_hard_links(_: &fs::Metadata) -> bool {
    false
}

/// Writes `shadelab.EXTENSION` in `folder`, or `shadelab-2.EXTENSION` and so on: never
/// over a file.
pub fn write_new(folder: &Path, extension: &str, bytes: &[u8]) -> Result<PathBuf> {
    let write = || -> Result<PathBuf> {
        let mut path = folder.join(format!("shadelab.{extension}"));
        let mut draft = draft_beside(&path)?;
        draft.write_all(bytes)?;
        let mut number = 1;
        while let Err(refusal) = draft.persist_noclobber(&path) {
            ensure!(refusal.error.kind() == ErrorKind::AlreadyExists, refusal.error);
            number += 1;
            (draft, path) = (refusal.file, folder.join(format!("shadelab-{number}.{extension}")));
        }
        Ok(path)
    };
    write().with_context(|| format!("cannot write a .{extension} file in the current folder"))
}

fn draft_beside(path: &Path) -> Result<NamedTempFile> {
    let folder = std::path::absolute(path)?.parent().map(Path::to_owned).unwrap_or_default();
    // Made by us, so that it gets the permissions of any new file and not a temporary one's.
    Ok(tempfile::Builder::new()
        .prefix(".shadelab-")
        .make_in(folder, |path| File::create_new(path))?)
}
