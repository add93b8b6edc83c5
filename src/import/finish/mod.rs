//! Turns a mesh as its file states it into one that is ready to draw.

mod groups;
mod normals;
mod place;
mod polygons;
mod vertices;
mod winding;

use anyhow::{Result, ensure};

use super::notes::Notes;
use super::raw::RawMesh;
use crate::scene::mesh::Mesh;

/// Runs the steps that all formats share.
pub fn finish(mut raw: RawMesh, notes: &mut Notes) -> Result<Mesh> {
    ensure!(raw.triangle_count() > 0, "it has no triangles (points and lines are not drawn)");
    polygons::triangulate_concave(&mut raw);
    place::fit_and_weld(&mut raw)?;
    normals::normalize_given(&mut raw);
    let closed = winding::orient(&mut raw);
    normals::make_missing(&mut raw);
    Ok(vertices::build_mesh(&raw, closed, notes))
}
