//! Cache ordering.

use fastrand::Rng;
use glam::Vec3;
use shadelab::scene::mesh::{Faces, Mesh, Part};
use shadelab::scene::order;

/// A grid of several patches, in shuffled order, whose first ten triangles are a part of their own.
fn shuffled_grid() -> Mesh {
    const SIDE: u32 = 300;
    let positions: Vec<Vec3> =
        (0..SIDE * SIDE).map(|at| Vec3::new((at % SIDE) as f32, (at / SIDE) as f32, 0.0)).collect();
    let mut triangles: Vec<[u32; 3]> = (0..SIDE * (SIDE - 1))
        .filter(|at| at % SIDE != SIDE - 1)
        .flat_map(|at| [[at, at + 1, at + SIDE], [at + 1, at + SIDE + 1, at + SIDE]])
        .collect();
    Rng::with_seed(4).shuffle(&mut triangles);
    let indices = triangles.into_flattened();
    let part = |indices| Part {
        indices,
        material: Default::default(),
        faces: Faces::Both,
        colored: false,
    };
    Mesh {
        parts: vec![part(0..30), part(30..indices.len() as u32)],
        normals: positions.clone(),
        positions,
        indices,
        ..Mesh::default()
    }
}

fn sorted_triangles(mesh: &Mesh, part: &Part) -> Vec<[[u32; 3]; 3]> {
    let all = crate::support::triangles(mesh);
    let of_part = all.skip(part.indices.start as usize / 3).take(part.indices.len() / 3);
    let mut triangles: Vec<_> =
        of_part.map(|corners| corners.map(|at| at.as_uvec3().to_array())).collect();
    triangles.sort_unstable();
    triangles
}

#[test]
fn patches_keep_the_triangles_and_the_quality_of_one_pass() {
    let before = shuffled_grid();
    let mut after = before.clone();
    order::optimize(&mut after);
    assert_eq!(after.normals, after.positions);
    for part in &before.parts {
        assert!(sorted_triangles(&before, part) == sorted_triangles(&after, part));
    }

    let count = before.positions.len();
    let misses = |indices: &[u32]| meshopt::analyze_vertex_cache(indices, count, 16, 0, 0).acmr;
    let one_pass = meshopt::optimize_vertex_cache(&before.indices, count);
    assert!(misses(&after.indices) < 1.03 * misses(&one_pass));
}

#[test]
fn the_order_does_not_depend_on_the_number_of_threads() {
    let [one, many] = [1, 4].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let mut mesh = shuffled_grid();
        pool.install(|| order::optimize(&mut mesh));
        mesh
    });
    assert!(one == many);
}
