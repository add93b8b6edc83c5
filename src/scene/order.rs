//! Orders a mesh so that the GPU shades each vertex as few times as it can.

use foldhash::{HashMap, HashMapExt};
use glam::Vec3;
use rayon::prelude::*;

use super::material::AlphaMode;
use super::mesh::Mesh;

/// The most triangles that are ordered together. A patch this size fits the CPU's cache, and only
/// about one vertex in a hundred lies on its border and is shaded again for the next patch.
const PATCH_TRIANGLES: usize = 1 << 16;

/// Reorders each part's triangles for the post-transform cache, then the vertices into order of
/// first use. The result does not depend on the number of threads.
pub fn optimize(mesh: &mut Mesh) {
    let (mut rest, _) = mesh.indices.as_chunks_mut::<3>();
    let parts: Vec<&mut [[u32; 3]]> = mesh
        .parts
        .iter()
        .filter_map(|part| {
            let triangles = rest
                .split_off_mut(..part.indices.len() / 3)
                .expect("the parts cover the indices in order");
            // Blending depends on the order, which the author may have chosen with care.
            (part.material.alpha_mode != AlphaMode::Blend).then_some(triangles)
        })
        .collect();
    parts.into_par_iter().for_each(|triangles| order_triangles(triangles, &mesh.positions));
    order_vertices(mesh);
}

/// Halves the triangles in space until each half is a patch, so that neighbours stay together
/// however the file listed them.
fn order_triangles(triangles: &mut [[u32; 3]], positions: &[Vec3]) {
    if triangles.len() <= PATCH_TRIANGLES {
        return order_patch(triangles.as_flattened_mut());
    }
    let middle = partition(triangles, positions);
    let (low, high) = triangles.split_at_mut(middle);
    rayon::join(|| order_triangles(low, positions), || order_triangles(high, positions));
}

/// Moves about half of the triangles, those lowest along the longest side, to the front, and
/// returns how many they are. A sample is enough to find that side and its median.
fn partition(triangles: &mut [[u32; 3]], positions: &[Vec3]) -> usize {
    let place = |triangle: &[u32; 3]| positions[triangle[0] as usize];
    let mut sample: Vec<Vec3> = triangles.iter().step_by(61).map(place).collect();
    let low = sample.iter().copied().fold(Vec3::MAX, Vec3::min);
    let high = sample.iter().copied().fold(Vec3::MIN, Vec3::max);
    let axis = (high - low).max_position();
    let half = sample.len() / 2;
    let (_, median, _) = sample.select_nth_unstable_by(half, |a, b| a[axis].total_cmp(&b[axis]));

    let mut count = 0;
    for at in 0..triangles.len() {
        if place(&triangles[at])[axis] < median[axis] {
            triangles.swap(count, at);
            count += 1;
        }
    }
    // Where most triangles start at one place, the cut must still make progress.
    count.clamp(triangles.len() / 4, triangles.len() / 4 * 3)
}

/// meshopt's time grows with the highest index, so the patch's vertices are numbered from 0 for it.
fn order_patch(indices: &mut [u32]) {
    let mut local_index = HashMap::with_capacity(indices.len() / 4);
    let mut mesh_index = Vec::new();
    for index in indices.iter_mut() {
        *index = *local_index.entry(*index).or_insert_with(|| {
            mesh_index.push(*index);
            mesh_index.len() as u32 - 1
        });
    }
    meshopt::optimize_vertex_cache_in_place(indices, mesh_index.len());
    for index in indices {
        *index = mesh_index[*index as usize];
    }
}

/// Puts the vertices in order of first use, so that fetching them runs straight through memory.
pub(super) fn order_vertices(mesh: &mut Mesh) {
    let mut new_index = vec![u32::MAX; mesh.positions.len()];
    let mut first_used: Vec<u32> = Vec::with_capacity(new_index.len());
    for index in &mut mesh.indices {
        let new = &mut new_index[*index as usize];
        if *new == u32::MAX {
            *new = first_used.len() as u32;
            first_used.push(*index);
        }
        *index = *new;
    }
    gather_vertices(mesh, &first_used);
}

/// Makes each vertex a copy of the old one that `order` names.
pub(super) fn gather_vertices(mesh: &mut Mesh, order: &[u32]) {
    gather(&mut mesh.positions, order);
    gather(&mut mesh.normals, order);
    gather(&mut mesh.uvs, order);
    gather(&mut mesh.second_uvs, order);
    gather(&mut mesh.tangents, order);
    gather(&mut mesh.colors, order);
    gather(&mut mesh.alphas, order);
}

fn gather<T: Copy + Send + Sync>(stream: &mut Vec<T>, order: &[u32]) {
    if !stream.is_empty() {
        *stream = order.par_iter().map(|&old| stream[old as usize]).collect();
    }
}
