//! Loads the mesh and the images that a scene names.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};

use super::Imported;
use crate::scene::content::Original;
use crate::scene::texture::{Texture, Wrap};
use crate::scene::{Content, MeshSource, Scene, TextureSource, limits, order};

/// Loads what `scene` names, reusing what it can from `earlier`.
pub fn content(scene: &Scene, earlier: Option<&Content>) -> Result<Content> {
    let same =
        |test: fn(&Scene, &Scene) -> bool| earlier.filter(|old| test(&old.loaded_for, scene));
    let texture = || match same(|a, b| a.texture == b.texture) {
        Some(old) => Ok(old.texture.clone()),
        None => scene.texture.as_ref().map(load_texture).transpose(),
    };
    let original = || match same(|a, b| a.mesh == b.mesh && a.triangles == b.triangles) {
        Some(old) => Ok(old.original.clone()),
        None => load_mesh(scene).map(Arc::new),
    };
    let (texture, original) = rayon::join(texture, original);
    let (texture, original) = (texture?, original?);
    let ramp = match same(|a, b| a.ramp == b.ramp) {
        Some(old) => old.ramp.clone(),
        None => load_ramp(scene.ramp.as_deref())?,
    };
    Content::new(scene, original, texture, ramp)
}

fn load_mesh(scene: &Scene) -> Result<Original> {
    match &scene.mesh {
        MeshSource::Shape(shape) => {
            let mesh = shape.mesh(scene.triangles.unwrap_or(shape.default_triangles()));
            Ok(Original { mesh: Arc::new(mesh), decoded_colors: false, warnings: Vec::new() })
        }
        MeshSource::File(path) => {
            let Imported { mut mesh, decoded_colors, warnings, .. } =
                super::load(path, &Default::default())?;
            limits::check_subdivided(mesh.triangle_count() as u64, scene.subdivide)?;
            order::optimize(&mut mesh);
            Ok(Original { mesh: Arc::new(mesh), decoded_colors, warnings })
        }
    }
}

fn load_texture(source: &TextureSource) -> Result<Arc<Texture>> {
    Ok(Arc::new(match source {
        TextureSource::Checker => Texture::decode(include_bytes!("../../assets/checker.png"))?,
        TextureSource::File(path) => Texture::load(path)?,
    }))
}

fn load_ramp(path: Option<&Path>) -> Result<Arc<Texture>> {
    let ramp = match path {
        Some(path) => Texture::load(path).context("cannot use the ramp")?,
        None => Texture::decode(include_bytes!("../../assets/ramp.png"))?,
    };
    // Shaders read only the ramp's first level.
    Ok(Arc::new(Texture { wrap: [Wrap::Clamp; 2], mipmaps: false, ..ramp }))
}
