//! Orders a mesh so that the GPU shades each vertex as few times as it can.

use super::mesh::Mesh;

/// Reorders triangles for the post-transform cache, then vertices into order of first use.
pub fn optimize(mesh: &mut Mesh) {
    for part in &mesh.parts {
        let indices = &mut mesh.indices[part.indices.start as usize..part.indices.end as usize];
        meshopt::optimize_vertex_cache_in_place(indices, mesh.positions.len());
    }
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
    gather(&mut mesh.positions, &first_used);
    gather(&mut mesh.normals, &first_used);
    gather(&mut mesh.uvs, &first_used);
    gather(&mut mesh.colors, &first_used);
}

fn gather<T: Copy>(stream: &mut Vec<T>, order: &[u32]) {
    if !stream.is_empty() {
        *stream = order.iter().map(|&old| stream[old as usize]).collect();
    }
}
