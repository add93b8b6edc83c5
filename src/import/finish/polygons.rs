//! Triangulates the faces that a fan gets wrong.

use earcut::Earcut;
use glam::{DVec2, DVec3};

use crate::import::raw::RawMesh;

/// Replaces each fan that folds over itself, as one over a concave face may, by ear clipping.
pub fn triangulate_concave(raw: &mut RawMesh) {
    let mut earcut = Earcut::new();
    let mut clipped: Vec<usize> = Vec::new();
    for fan in std::mem::take(&mut raw.fans) {
        let fan = fan.start as usize..fan.end as usize;
        let areas = fan.clone().map(|triangle| raw.area_vector(triangle));
        let normal: DVec3 = areas.clone().sum();
        if areas.clone().all(|area| area.dot(normal) > 0.0) {
            continue;
        }
        let Some(normal) = normal.try_normalize() else {
            continue;
        };

        // The face's outline is the first triangle's first edge, then each triangle's last corner.
        let first = 3 * fan.start;
        let last_corners = fan.clone().map(|triangle| 3 * triangle + 2);
        let outline: Vec<usize> = [first, first + 1].into_iter().chain(last_corners).collect();
        let position = |corner: usize| raw.positions.at(corner).unwrap_or_default();
        let (across, up) = normal.any_orthonormal_pair();
        let flat: Vec<DVec2> = outline
            .iter()
            .map(|&corner| position(corner) - position(first))
            .map(|offset| DVec2::new(offset.dot(across), offset.dot(up)))
            .collect();
        clipped.clear();
        earcut.earcut(flat.iter().map(DVec2::to_array), &[], &mut clipped);
        for [a, b, c] in clipped.as_chunks_mut().0 {
            if (flat[*b] - flat[*a]).perp_dot(flat[*c] - flat[*a]) < 0.0 {
                std::mem::swap(b, c);
            }
        }

        // Corners in a line make fewer triangles. The spare ones get no area, and are dropped later.
        clipped.resize(3 * fan.len(), 0);
        for list in raw.index_lists() {
            let moved: Vec<u32> = clipped.iter().map(|&at| list[outline[at]]).collect();
            list[first..3 * fan.end].copy_from_slice(&moved);
        }
    }
}
