//! Writes files whole or not at all, so that a failure never damages what was there.

use std::fs;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tempfile::NamedTempFile;

/// A path that has been found writable.
#[derive(Clone, Debug)]
pub struct Output(PathBuf);

impl Output {
    /// Checks `path`, before any work is spent on it.
    pub fn check(path: &Path) -> Result<Self> {
        // A link is followed, not replaced.
        let output = Self(fs::canonicalize(path).unwrap_or_else(|_| path.into()));
        let check = || -> Result<()> {
            ensure!(
                !output.0.is_dir() && !path.to_string_lossy().ends_with(std::path::is_separator),
                "it is a folder"
            );
            if output.0.is_file() {
                fs::OpenOptions::new().append(true).open(&output.0)?;
            }
            if !output.is_stream() {
                draft_beside(&output.0)?;
            }
            Ok(())
        };
        check()
            .with_context(|| format!("cannot write {}: choose another place", path.display()))?;
        Ok(output)
    }

    /// Writes a draft beside the file, and renames it into place.
    pub fn write(&self, bytes: &[u8]) -> Result<()> {
        let write = || -> Result<()> {
            if self.is_stream() {
                return Ok(fs::write(&self.0, bytes)?);
            }
            let mut draft = draft_beside(&self.0)?;
            draft.write_all(bytes)?;
            if let Ok(old) = fs::metadata(&self.0) {
                draft.as_file().set_permissions(old.permissions())?;
            }
            draft.persist(&self.0)?;
            Ok(())
        };
        write().with_context(|| format!("cannot write {}", self.0.display()))
    }

    /// A pipe or a device, which a rename would destroy.
    fn is_stream(&self) -> bool {
        self.0.exists() && !self.0.is_file()
    }
}

/// Writes `shadelab.png` in the current folder, or `shadelab-2.png` and so on: never over a file.
pub fn write_new_png(bytes: &[u8]) -> Result<PathBuf> {
    let write = || -> Result<PathBuf> {
        let mut path = PathBuf::from("shadelab.png");
        let mut draft = draft_beside(&path)?;
        draft.write_all(bytes)?;
        let mut number = 1;
        while let Err(refusal) = draft.persist_noclobber(&path) {
            ensure!(refusal.error.kind() == ErrorKind::AlreadyExists, refusal.error);
            number += 1;
            (draft, path) = (refusal.file, format!("shadelab-{number}.png").into());
        }
        Ok(path)
    };
    write().context("cannot write a PNG in the current folder")
}

fn draft_beside(path: &Path) -> Result<NamedTempFile> {
    let folder = std::path::absolute(path)?.parent().map(Path::to_owned).unwrap_or_default();
    ensure!(folder.is_dir(), "there is no folder {}", folder.display());
    // Made by us, so that it gets the permissions of any new file and not a temporary one's.
    Ok(tempfile::Builder::new()
        .prefix(".shadelab-")
        .make_in(folder, |path| fs::File::create_new(path))?)
}
