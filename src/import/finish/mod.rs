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
use crate::scene::mesh::{Mesh, Placement};

/// Runs the steps that all formats share. Returns the mesh's own placement, even if another is
/// `wanted`.
pub fn finish(
    mut raw: RawMesh,
    wanted: Option<Placement>,
    notes: &mut Notes,
) -> Result<(Mesh, Placement)> {
    ensure!(raw.triangle_count() > 0, "it has no triangles (points and lines are not drawn)");
    polygons::triangulate_concave(&mut raw);
    let own = place::fit_and_weld(&mut raw)?;
    normals::normalize_given(&mut raw);
    let closed = winding::orient(&mut raw);
    normals::make_missing(&mut raw);
    // Last, since the tolerances of the steps above are for a mesh of radius 1.
    if let Some(wanted) = wanted.filter(|&wanted| wanted != own) {
        place::refit(&mut raw.positions.values, own, wanted)?;
    }
    Ok((vertices::build_mesh(&raw, closed, notes), own))
}
