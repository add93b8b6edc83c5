//! Makes the tangents that normal maps need and the file lacks, as MikkTSpace defines them.
//!
//! Bakers use the same definition, so a map's normals come out as they were on the detailed mesh.

use glam::Vec4;
use meshopt::TangentOptions;
use rayon::prelude::*;

use super::groups::Buckets;
use crate::import::raw::{NONE, RawMaterial, RawMesh};
use crate::scene::texture::Texture;

/// Afterwards each corner under a normal map has a tangent, and with no such map none has.
pub fn make_missing(raw: &mut RawMesh, by_material: &Buckets) {
    let mapped = by_material.iter().zip(&raw.materials).filter_map(|(triangles, source)| {
        Some((triangles, source, source.material.normal_map.as_deref()?))
    });
    let mapped = Vec::from_iter(mapped);
    if mapped.is_empty() {
        raw.tangents = Default::default();
        return;
    }
    let made: Vec<_> = mapped
        .into_par_iter()
        .map(|(triangles, source, map)| {
            let corners = triangles.iter().map(|&it| [0, 1, 2].map(|at| 3 * it as usize + at));
            let lacks = |corner: &usize| {
                raw.tangents.at(*corner).and_then(|it| it.truncate().try_normalize()).is_none()
            };
            let corners = Vec::from_iter(corners.filter(|it| it.iter().any(lacks)).flatten());
            (generate(raw, &corners, source, map), corners)
        })
        .collect();
    raw.tangents.indices.resize(raw.positions.indices.len(), NONE);
    for (tangents, corners) in made {
        for (tangent, corner) in tangents.into_iter().zip(corners) {
            raw.tangents.indices[corner] = raw.tangents.add(Vec4::from(tangent));
        }
    }
}

fn generate(
    raw: &RawMesh,
    corners: &[usize],
    source: &RawMaterial,
    map: &Texture,
) -> Vec<[f32; 4]> {
    let (mut positions, mut normals, mut uvs) = (Vec::new(), Vec::new(), Vec::new());
    for &corner in corners {
        positions.push(raw.positions.at(corner).unwrap_or_default().as_vec3().to_array());
        normals.push(raw.normals.at(corner).unwrap_or_default().to_array());
        let uv = map.uv_transform.transform_point2(raw.uv(corner, map.uv_set, source));
        // The bitangent follows V, and must point up the image.
        uvs.push([uv.x, -uv.y]);
    }
    meshopt::generate_tangents(None, &positions, &normals, &uvs, TangentOptions::Compatible)
}
