//! Splits each triangle in four, without moving the surface.

use std::ops::{Add, Mul};

use rayon::prelude::*;

use super::mesh::{Mesh, Part};

/// The mesh with a new vertex in the middle of each edge.
pub fn subdivide(mesh: &Mesh) -> Mesh {
    // Sorting brings together the triangles that share an edge, so that they share its middle.
    let edge_at = |corner: usize| {
        let (from, to) =
            (mesh.indices[corner], mesh.indices[corner - corner % 3 + (corner + 1) % 3]);
        ([from.min(to), from.max(to)], corner as u32)
    };
    let mut corners: Vec<_> = (0..mesh.indices.len()).map(edge_at).collect();
    corners.par_sort_unstable();
    let mut edges: Vec<[u32; 2]> = Vec::new();
    let mut middles = vec![0; mesh.indices.len()];
    for (edge, corner) in corners {
        if edges.last() != Some(&edge) {
            edges.push(edge);
        }
        middles[corner as usize] = (mesh.positions.len() + edges.len() - 1) as u32;
    }

    let mut indices = Vec::with_capacity(4 * mesh.indices.len());
    for (&[a, b, c], &[ab, bc, ca]) in mesh.indices.as_chunks().0.iter().zip(middles.as_chunks().0)
    {
        indices.extend([a, ab, ca, ab, b, bc, ca, bc, c, ab, bc, ca]);
    }
    let mut normals = with_middles(&mesh.normals, &edges);
    // Left short, a blended normal is the very one that the pixel there had. Shaders normalize it.
    for (normal, &[from, _]) in normals[mesh.normals.len()..].iter_mut().zip(&edges) {
        if normal.length_squared() < 1e-12 {
            *normal = mesh.normals[from as usize];
        }
    }
    let mut tangents = with_middles(&mesh.tangents, &edges);
    // Between opposite tangents, or opposite signs, the blend is no tangent.
    for (tangent, &[from, _]) in tangents[mesh.tangents.len()..].iter_mut().zip(&edges) {
        if tangent.truncate().length_squared() < 1e-12 || tangent.w == 0.0 {
            *tangent = mesh.tangents[from as usize];
        }
    }
    let grown = |part: &Part| Part {
        indices: 4 * part.indices.start..4 * part.indices.end,
        ..part.clone()
    };
    Mesh {
        positions: with_middles(&mesh.positions, &edges),
        normals,
        uvs: with_middles(&mesh.uvs, &edges),
        second_uvs: with_middles(&mesh.second_uvs, &edges),
        tangents,
        colors: with_middles(&mesh.colors, &edges),
        alphas: with_middles(&mesh.alphas, &edges),
        indices,
        parts: mesh.parts.iter().map(grown).collect(),
    }
}

fn with_middles<T: Copy + Add<Output = T> + Mul<f32, Output = T>>(
    stream: &[T],
    edges: &[[u32; 2]],
) -> Vec<T> {
    if stream.is_empty() {
        return Vec::new();
    }
    let middle = |&[from, to]: &[u32; 2]| (stream[from as usize] + stream[to as usize]) * 0.5;
    stream.iter().copied().chain(edges.iter().map(middle)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::Shape;

    fn volume(mesh: &Mesh) -> f64 {
        let corners =
            |triangle: &[u32; 3]| triangle.map(|index| mesh.positions[index as usize].as_dvec3());
        mesh.indices
            .as_chunks()
            .0
            .iter()
            .map(corners)
            .map(|[a, b, c]| a.dot(b.cross(c)) / 6.0)
            .sum()
    }

    #[test]
    fn the_surface_stays_and_edges_are_shared() {
        for (shape, _) in Shape::NAMED {
            let coarse = shape.mesh(500);
            let fine = subdivide(&coarse);
            assert_eq!(fine.triangle_count(), 4 * coarse.triangle_count());
            assert!((volume(&fine) - volume(&coarse)).abs() < 1e-5);
            assert!(fine.positions.len() < 4 * coarse.positions.len());
        }
    }
}
