//! Makes the tangents that normal maps need and the file lacks, as MikkTSpace defines them.
//!
//! Bakers use the same definition, so a map's normals come out as they were on the detailed mesh.

use std::ops::Range;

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
    let made: Vec<Made> = mapped
        .into_par_iter()
        .map(|(triangles, source, map)| generate(raw, triangles, source, map))
        .collect();
    raw.tangents.indices.resize(raw.positions.indices.len(), NONE);
    for Made { triangles, vertices, tangents } in made {
        // Most corners of a vertex get the same tangent, which is then stored once.
        let mut latest = vec![NONE; vertices.iter().max().map_or(0, |&last| last as usize + 1)];
        for ((corner, vertex), tangent) in
            triangles.into_iter().flat_map(corners).zip(vertices).zip(tangents)
        {
            let (index, tangent) = (&mut latest[vertex as usize], Vec4::from(tangent));
            if raw.tangents.values.get(*index as usize) != Some(&tangent) {
                *index = raw.tangents.add(tangent);
            }
            raw.tangents.indices[corner] = *index;
        }
    }
}

/// Some triangles, with a vertex's number and a tangent for each of their corners.
struct Made {
    triangles: Vec<u32>,
    vertices: Vec<u32>,
    tangents: Vec<[f32; 4]>,
}

fn corners(triangle: u32) -> Range<usize> {
    3 * triangle as usize..3 * triangle as usize + 3
}

fn generate(raw: &RawMesh, triangles: &[u32], source: &RawMaterial, map: &Texture) -> Made {
    let lacks = |corner| raw.tangents.at(corner).is_none_or(|it| !it.truncate().is_normalized());
    let triangles = Vec::from_iter(triangles.iter().copied().filter(|&it| corners(it).any(lacks)));

    // The library joins equal vertices itself, but is quicker for each repeat that we spare it.
    let mut recent = vec![None; triangles.len().next_power_of_two().min(1 << 16)];
    let (mut positions, mut normals, mut uvs) = (Vec::new(), Vec::new(), Vec::new());
    let mut vertices = Vec::with_capacity(3 * triangles.len());
    for corner in triangles.iter().copied().flat_map(corners) {
        let (position, normal) = (raw.positions.indices[corner], raw.normals.indices[corner]);
        let uv = raw.uv(corner, map.uv_set, source);
        let slot = position as usize & (recent.len() - 1);
        let vertex = match recent[slot] {
            Some((key, vertex)) if key == (position, normal, uv) => vertex,
            _ => {
                positions.push(raw.positions.values[position as usize].as_vec3().to_array());
                normals.push(raw.normals.values[normal as usize].to_array());
                // The bitangent follows V, and must point up the image.
                let sampled = map.uv_transform.transform_point2(uv);
                uvs.push([sampled.x, -sampled.y]);
                positions.len() as u32 - 1
            }
        };
        recent[slot] = Some(((position, normal, uv), vertex));
        vertices.push(vertex);
    }
    let options = TangentOptions::Compatible;
    let tangents = meshopt::generate_tangents(Some(&vertices), &positions, &normals, &uvs, options);
    Made { triangles, vertices, tangents }
}
