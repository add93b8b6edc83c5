//! Reads a user's lighting model.

use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result};

use super::text::decoded;
use crate::scene::{Model, file};

/// Reads a `.glsl` file. It is not compiled yet.
pub fn model(path: &str) -> Result<Model> {
    let mut bytes = Vec::new();
    file::open(Path::new(path))
        .and_then(|file| Ok(decoded(file).read_to_end(&mut bytes)?))
        .with_context(|| format!("cannot read the model {path}"))?;
    let text = String::from_utf8_lossy(&bytes).replace("\r\n", "\n").replace('\r', "\n");
    let model = Model::from_source(path, &text);
    model.defaults()?;
    model.check_declarations()?;
    Ok(model)
}
