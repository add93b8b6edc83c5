//! Reads OBJ, glTF, PLY and STL files.
//!
//! A reader only copies what its format says into a `RawMesh`. Everything that is the same for all
//! formats (triangulating, centring, winding, normals, shared vertices) happens once, in `finish`.

mod companion;
mod content;
mod finish;
mod gltf;
mod model;
mod mtl;
mod notes;
mod obj;
mod ply;
mod raw;
mod scalar;
mod stl;
mod surface;
mod text;

use std::path::Path;

use anyhow::{Context, Result, bail};

use crate::scene::mesh::Mesh;
use notes::Notes;
pub use {content::content, model::model, model::model_noting_files};

/// The file extensions that [`load`] knows, in any letter case.
pub const EXTENSIONS: &[&str] = &["obj", "gltf", "glb", "ply", "stl"];

/// A mesh from a file.
#[derive(Clone, Debug)]
pub struct Imported {
    /// The mesh, ready to draw but not yet in cache order.
    pub mesh: Mesh,
    /// Whether it has vertex colours that the file gave in sRGB.
    pub decoded_colors: bool,
    /// What the user should hear, a line each: missing files, and what is not drawn.
    pub warnings: Vec<String>,
}

/// Reads a mesh file, centres it on its bounding box and scales it into the unit sphere.
///
/// The error's chain names the file, the cause and, in a text file, the line.
pub fn load(path: &Path) -> Result<Imported> {
    read(path).with_context(|| format!("cannot import {}", path.display()))
}

fn read(path: &Path) -> Result<Imported> {
    let mut notes = Notes::default();
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    let raw = match extension.to_str() {
        Some("obj") => obj::read(path, &mut notes)?,
        Some("gltf" | "glb") => gltf::read(path, &mut notes)?,
        Some("ply") => ply::read(path, &mut notes)?,
        Some("stl") => stl::read(path)?,
        _ => bail!("unknown format: the known ones are .{}", EXTENSIONS.join(", .")),
    };
    let mesh = finish::finish(raw, &mut notes)?;
    let decoded_colors = !mesh.colors.is_empty() && (extension == "obj" || extension == "ply");
    Ok(Imported { mesh, decoded_colors, warnings: notes.into_lines() })
}
