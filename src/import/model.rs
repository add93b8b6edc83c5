//! Reads a user's lighting model, and the files that it includes.

use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::text::decoded;
use crate::scene::model::Include;
use crate::scene::{LightingModel, file, glsl};

const MAX_INCLUDED_FILES: usize = 256;

/// Reads a `.glsl` file. It is not compiled yet.
pub fn model(path: &str) -> Result<LightingModel> {
    model_noting_files(path, &mut Vec::new())
}

/// The same, adding to `files` each one that it tries. Saving any of them may mend an error.
pub fn model_noting_files(path: &str, files: &mut Vec<PathBuf>) -> Result<LightingModel> {
    files.push(path.into());
    let mut model = LightingModel::from_source(path, &read_source(Path::new(path))?);
    model.defaults()?;

    let mut unscanned = vec![(PathBuf::from(path), model.source.clone())];
    while let Some((includer, source)) = unscanned.pop() {
        for line in glsl::code(&source).lines() {
            let Some(named) = glsl::included_file(&includer, line) else { continue };
            if model.files().any(|known| glsl::is_same_file(known, &named)) {
                continue;
            }
            ensure!(
                model.includes.len() < MAX_INCLUDED_FILES,
                "{path} includes more than {MAX_INCLUDED_FILES} files"
            );
            files.push(named.clone());
            let source = named.exists().then(|| read_source(&named)).transpose()?.map(Into::into);
            unscanned.extend(source.clone().map(|source| (named.clone(), source)));
            model.includes.push(Include { path: named, source });
        }
    }
    Ok(model)
}

fn read_source(path: &Path) -> Result<String> {
    let read = || -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        decoded(file::open(path)?).read_to_end(&mut bytes)?;
        Ok(bytes)
    };
    let bytes = read().with_context(|| format!("cannot read the model {}", path.display()))?;
    let text = String::from_utf8_lossy(&bytes).replace("\r\n", "\n").replace('\r', "\n");
    glsl::check(path, &text)?;
    Ok(text)
}
