//! Turns a mesh as its file states it into one that is ready to draw.

mod flat_faces;
mod groups;
mod normals;
mod place;
mod polygons;
mod tangents;
mod vertices;
mod winding;

use anyhow::{Result, ensure};

use super::raw::RawMesh;
use crate::scene::mesh::{Mesh, Placement};
use groups::Buckets;

/// Runs the steps that all formats share. Returns the mesh's own placement, even if another is
/// `wanted`.
pub fn finish(mut raw: RawMesh, wanted: Option<Placement>) -> Result<(Mesh, Placement)> {
    ensure!(
        raw.triangle_count() > 0,
        "it has no triangles (points, lines and free-form surfaces are not drawn)"
    );
    polygons::triangulate_concave(&mut raw);
    let own = place::fit(&mut raw)?;
    normals::normalize_given(&mut raw);
    // A file that says which sides are drawn needs no search for neighbours.
    let mut closed = false;
    if raw.materials.iter().any(|material| material.faces.is_none()) {
        place::weld(&mut raw)?;
        closed = winding::orient(&mut raw);
    }
    normals::make_missing(&mut raw);
    let by_material = raw.triangle_materials.iter().copied().zip(0..);
    let by_material = Buckets::new(raw.materials.len(), by_material);
    tangents::make_missing(&mut raw, &by_material);
    // Last, since the tolerances of the steps above are for a mesh of radius 1.
    if let Some(wanted) = wanted.filter(|&wanted| wanted != own) {
        place::refit(&mut raw.positions.values, own, wanted)?;
    }
    Ok((vertices::build_mesh(&raw, &by_material, closed), own))
}
