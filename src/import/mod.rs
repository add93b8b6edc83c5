//! Reads OBJ, glTF, FBX, PLY and STL files.
//!
//! A reader only copies what its format says into a `RawMesh`. Everything that is the same for all
//! formats (triangulating, centring, winding, normals, shared vertices) happens once, in `finish`.

mod companion;
mod content;
mod environment;
mod fbx;
mod finish;
mod gltf;
mod images;
mod lightmap;
mod maps;
mod model;
mod mtl;
mod notes;
mod obj;
mod ply;
mod raw;
mod rig;
mod scalar;
mod selection;
mod stl;
mod surface;
mod text;
mod transform;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use glam::DVec3;

use crate::scene::mesh::{Mesh, Placement, Units};
use crate::scene::rig::{FileCamera, FileLight};
use companion::Companions;
use notes::Notes;
use selection::Selection;
pub use text::decoded;
pub use {content::content, content::contents, model::model, model::model_noting_files};

/// The file extensions that [`load`] knows, in any letter case.
pub const EXTENSIONS: &[&str] = &["obj", "gltf", "glb", "fbx", "ply", "stl"];

/// The usual extensions of the image formats that are read.
pub const IMAGE_EXTENSIONS: &[&str] = &["png", "jpg", "jpeg", "webp", "tga", "bmp", "dds", "ktx2"];

/// How to read a mesh file.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Folders from under which materials, textures and buffers may be read, besides the mesh's
    /// own. They are also searched for a name that is not found beside the file that holds it.
    pub assets: Vec<PathBuf>,
    /// The centre and scale to use in place of the mesh's own, to line it up with another mesh.
    pub placement: Option<Placement>,
    /// With [`Units::File`] the mesh is neither centred nor scaled, and `placement` is not used.
    pub units: Units,
    /// The nodes to draw, with their children, or none for all. In a name, `*` stands for any text.
    pub nodes: Vec<String>,
    /// The nodes to leave out, with their children.
    pub without_nodes: Vec<String>,
}

/// A mesh from a file.
#[derive(Clone, Debug)]
pub struct Imported {
    /// The mesh, ready to draw but not yet in cache order.
    pub mesh: Mesh,
    /// Whether it has vertex colours that the file gave in sRGB.
    pub decoded_colors: bool,
    /// What the user should hear, a line each: missing files, and what is not drawn.
    pub warnings: Vec<String>,
    /// What is drawn for each missing or unreadable library, material or colour texture, such as
    /// "a plain colour in place of wood.png".
    pub stand_ins: Vec<String>,
    /// The mesh's own centre and radius, even if [`Options::placement`] was used instead.
    pub placement: Placement,
    /// The mesh file and every existing file that it names, read or not, with links resolved.
    pub files: Vec<PathBuf>,
    /// The names that [`Options::nodes`] can choose from, drawn or not, in the file's order.
    pub nodes: Vec<String>,
    /// The file's cameras.
    pub cameras: Vec<FileCamera>,
    /// The file's lights.
    pub lights: Vec<FileLight>,
}

/// Reads a mesh file, centres it on its bounding box and scales it into the unit sphere.
///
/// The error's chain names the file, the cause and, in a text file, the line.
pub fn load(path: &Path, options: &Options) -> Result<Imported> {
    read(path, options).with_context(|| format!("cannot import {}", path.display()))
}

fn read(path: &Path, options: &Options) -> Result<Imported> {
    let mut notes = Notes::default();
    let companions = Companions::new(path, &options.assets)?;
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    let mut selection = Selection::new(options);
    let mut raw = match extension.to_str() {
        Some("obj") => obj::read(path, &companions, &mut selection, &mut notes)?,
        Some("gltf" | "glb") => gltf::read(path, &companions, &mut selection, &mut notes)?,
        Some("fbx") => fbx::read(path, &companions, &mut selection, &mut notes)?,
        Some("ply") => ply::read(path, &companions, &mut notes)?,
        Some("stl") => stl::read(path)?,
        _ => bail!("unknown format: the known ones are .{}", EXTENSIONS.join(", .")),
    };
    let nodes = selection.into_names(raw.triangle_count() > 0)?;
    let rig = std::mem::take(&mut raw.rig);
    let wanted = match options.units {
        Units::Fit => options.placement,
        Units::File => Some(Placement { centre: DVec3::ZERO, radius: 1.0 }),
    };
    let (mesh, placement) = finish::finish(raw, wanted)?;
    let (cameras, lights) = rig.place(wanted.unwrap_or(placement), &mut notes);
    Ok(Imported {
        decoded_colors: !mesh.colors.is_empty() && extension != "gltf" && extension != "glb",
        mesh,
        stand_ins: notes.stand_ins(),
        warnings: notes.into_lines(),
        placement,
        files: companions.into_files(),
        nodes,
        cameras,
        lights,
    })
}
