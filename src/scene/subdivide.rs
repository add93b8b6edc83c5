//! Splits triangles into smaller ones, without moving the surface.

use std::ops::{Add, Mul};

use anyhow::{Result, ensure};
use glam::Vec3;
use rayon::prelude::*;

use super::limits::MAX_TRIANGLES;
use super::mesh::{Mesh, Part};

/// The mesh with each triangle split in four.
pub fn subdivide(mesh: &Mesh) -> Mesh {
    split(mesh, &(0..mesh.indices.len()).collect::<Vec<_>>())
}

/// The mesh with its edges halved until none is longer than `most`. Small triangles stay as they are.
pub fn split_long_edges(mesh: &Mesh, most: f32) -> Result<Mesh> {
    let too_many = format!(
        "--max-edge {most} would pass the limit of 32 million triangles: choose a longer one"
    );
    let area = |triangle: &[u32; 3]| {
        let [a, b, c] = triangle.map(|index| mesh.positions[index as usize]);
        f64::from((b - a).cross(c - a).length() / 2.0)
    };
    // No triangle will be larger than half a square of that side.
    let least =
        2.0 * mesh.indices.as_chunks().0.iter().map(area).sum::<f64>() / f64::from(most).powi(2);
    ensure!(least <= MAX_TRIANGLES as f64, too_many);
    let mut mesh = mesh.clone();
    loop {
        // Only the edge decides, so both of its triangles agree and no crack opens between them.
        let is_long = |&corner: &usize| {
            let [from, to] = edge_from(&mesh, corner).map(|index| mesh.positions[index as usize]);
            from.distance_squared(to) > most * most
        };
        let long: Vec<usize> = (0..mesh.indices.len()).filter(is_long).collect();
        if long.is_empty() {
            return Ok(mesh);
        }
        ensure!((mesh.triangle_count() + long.len()) as u64 <= MAX_TRIANGLES, too_many);
        mesh = split(&mesh, &long);
    }
}

/// The ends of the edge from a `corner` to the next of its triangle, the lower index first.
fn edge_from(mesh: &Mesh, corner: usize) -> [u32; 2] {
    let (from, to) = (mesh.indices[corner], mesh.indices[corner - corner % 3 + (corner + 1) % 3]);
    [from.min(to), from.max(to)]
}

/// The mesh with a new vertex in the middle of the edge from each of these `corners`.
fn split(mesh: &Mesh, corners: &[usize]) -> Mesh {
    // Sorting brings together the triangles that share an edge, so that they share its middle.
    let mut corners: Vec<_> = corners.iter().map(|&at| (edge_from(mesh, at), at as u32)).collect();
    corners.par_sort_unstable();
    let mut indices = Vec::with_capacity(mesh.indices.len() + 3 * corners.len());
    let mut edges: Vec<[u32; 2]> = Vec::new();
    let mut middles = vec![None; mesh.indices.len()];
    for (edge, corner) in corners {
        if edges.last() != Some(&edge) {
            edges.push(edge);
        }
        middles[corner as usize] = Some((mesh.positions.len() + edges.len() - 1) as u32);
    }

    let (positions, mut parts) = (with_middles(&mesh.positions, &edges), Vec::new());
    for part in &mesh.parts {
        let (start, own) =
            (indices.len() as u32, part.indices.start as usize..part.indices.end as usize);
        let triangles = mesh.indices[own.clone()].as_chunks().0.iter();
        for (&triangle, &middles) in triangles.zip(middles[own].as_chunks().0) {
            add_pieces(&mut indices, triangle, middles, &positions);
        }
        parts.push(Part { indices: start..indices.len() as u32, ..part.clone() });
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
    Mesh {
        positions,
        normals,
        uvs: with_middles(&mesh.uvs, &edges),
        second_uvs: with_middles(&mesh.second_uvs, &edges),
        tangents,
        colors: with_middles(&mesh.colors, &edges),
        alphas: with_middles(&mesh.alphas, &edges),
        indices,
        parts,
    }
}

/// Adds the triangles that one falls into, given the middles of those of its edges that are split.
fn add_pieces(
    indices: &mut Vec<u32>,
    [a, b, c]: [u32; 3],
    middles: [Option<u32>; 3],
    positions: &[Vec3],
) {
    let length = |from: u32, to: u32| positions[from as usize].distance(positions[to as usize]);
    match middles {
        [None, None, None] => indices.extend([a, b, c]),
        [Some(ab), None, None] => indices.extend([a, ab, c, ab, b, c]),
        // What is left beside the tip is a quad, which is cut along its shorter diagonal.
        [Some(ab), Some(bc), None] if length(a, bc) < length(ab, c) => {
            indices.extend([ab, b, bc, a, ab, bc, a, bc, c])
        }
        [Some(ab), Some(bc), None] => indices.extend([ab, b, bc, a, ab, c, ab, bc, c]),
        [Some(ab), Some(bc), Some(ca)] => {
            indices.extend([a, ab, ca, ab, b, bc, ca, bc, c, ab, bc, ca])
        }
        // The other cases are those above, from another corner.
        [ab, bc, ca] => add_pieces(indices, [b, c, a], [bc, ca, ab], positions),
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

    /// Each edge's ends, in the order of its triangle.
    fn edges(mesh: &Mesh) -> impl Iterator<Item = [Vec3; 2]> {
        let of_triangle = |&[a, b, c]: &[u32; 3]| [[a, b], [b, c], [c, a]];
        let ends = mesh.indices.as_chunks().0.iter().flat_map(of_triangle);
        ends.map(|ends| ends.map(|index| mesh.positions[index as usize]))
    }

    #[test]
    fn only_long_edges_are_split_and_no_crack_opens() {
        let mut rng = fastrand::Rng::with_seed(16);
        for _ in 0..20 {
            // A tetrahedron whose faces share no vertex, as at the seams of a real mesh.
            let points = [(); 4].map(|()| Vec3::new(rng.f32(), rng.f32(), rng.f32()));
            let mut coarse = Shape::Cube.mesh(12);
            coarse.indices = (0..12).collect();
            coarse.parts[0].indices = 0..12;
            for (at, corner) in [0, 1, 2, 0, 3, 1, 1, 3, 2, 2, 3, 0].into_iter().enumerate() {
                coarse.positions[at] = points[corner];
            }
            let most = 0.05 + 0.5 * rng.f32();
            let fine = split_long_edges(&coarse, most).unwrap();
            assert!((volume(&fine) - volume(&coarse)).abs() < 1e-5);
            assert_eq!(fine.parts[0].indices.end as usize, fine.indices.len());
            assert_eq!(split_long_edges(&fine, most).unwrap(), fine);

            let bits = |ends: [Vec3; 2]| ends.map(|end| end.to_array().map(f32::to_bits));
            let all: std::collections::HashSet<_> = edges(&fine).map(bits).collect();
            for [from, to] in edges(&fine) {
                assert!(from.distance(to) <= 1.0001 * most && all.contains(&bits([to, from])));
            }
        }
        assert!(split_long_edges(&Shape::Cube.mesh(12), 1e-5).is_err());
    }
}
