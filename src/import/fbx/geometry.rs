//! Copies one node's polygons into the mesh.

use anyhow::Result;
use glam::DVec4;
use ufbx::{Mesh, Node, UvSet};

use super::{affine, vector};
use crate::import::maps::{Role, uv_sets};
use crate::import::notes::Notes;
use crate::import::raw::{Corner, RawMaterial, RawMesh, uv_from_v_up};
use crate::import::transform::Transform;

pub fn add(node: &Node, source: &Mesh, mesh: &mut RawMesh, notes: &mut Notes) -> Result<()> {
    if source.num_point_faces > 0 {
        notes.not_drawn("points");
    }
    if source.num_line_faces > 0 {
        notes.not_drawn("lines");
    }
    let rigid = Transform::new(affine(&node.geometry_to_world));
    let skinned = skin_transforms(node, source);
    let transform_of = |vertex: usize| skinned.get(vertex).unwrap_or(&rigid);

    let mut vertices = source.vertices.to_vec();
    for shapes in &source.blend_deformers {
        ufbx::add_blend_vertex_offsets(shapes, &mut vertices, 1.0);
    }
    let first_position = mesh.positions.values.len() as u32;
    for (vertex, position) in vertices.into_iter().enumerate() {
        mesh.add_position(transform_of(vertex).point(vector(position)))?;
    }

    let numbers = node.materials.iter().map(|material| material.element.typed_id);
    let plain = mesh.materials.len() as u32 - 1;
    let inputs =
        numbers.chain([plain]).map(|it| Inputs::new(source, it, &mesh.materials[it as usize]));
    let inputs = Vec::from_iter(inputs);
    let mut corners = Vec::new();
    for (number, face) in source.faces.iter().enumerate() {
        let slot = source.face_material.get(number).map_or(0, |&slot| slot as usize);
        let inputs = &inputs[slot.min(inputs.len() - 1)];
        corners.clear();
        for index in face.index_begin as usize..(face.index_begin + face.num_indices) as usize {
            let vertex = source.vertex_indices[index];
            let mut corner = Corner::at(first_position + vertex);
            inputs.fill(&mut corner, source, index, transform_of(vertex as usize), mesh);
            corners.push(corner);
        }
        if corners.len() >= 3
            && transform_of((corners[0].position - first_position) as usize).mirrors
        {
            corners[1..].reverse();
        }
        mesh.add_face(&corners, inputs.material)?;
    }
    Ok(())
}

/// Where its bones put each vertex, or nothing for a mesh with no skin.
fn skin_transforms(node: &Node, source: &Mesh) -> Vec<Transform> {
    let Some(skin) = source.skin_deformers.first() else { return Vec::new() };
    let matrix = |vertex| skin.get_skin_vertex_matrix(vertex, &node.geometry_to_world);
    let count = source.num_vertices.min(skin.vertices.len());
    (0..count).map(|vertex| Transform::new(affine(&matrix(vertex)))).collect()
}

/// What the corners under one material read.
struct Inputs<'a> {
    material: u32,
    uv_sets: [Option<&'a UvSet>; 2],
    /// The set of a normal map, if it comes with tangents.
    tangents: Option<&'a UvSet>,
}

impl<'a> Inputs<'a> {
    fn new(source: &'a Mesh, number: u32, material: &RawMaterial) -> Self {
        let set = |number: usize| source.uv_sets.get(number).filter(|set| set.vertex_uv.exists);
        let bump = material.maps.iter().find(|map| map.role == Role::Bump);
        let tangents = bump.and_then(|map| set(map.uv_set));
        Self {
            material: number,
            uv_sets: uv_sets(&material.maps).map(set),
            tangents: tangents
                .filter(|set| set.vertex_tangent.exists && set.vertex_bitangent.exists),
        }
    }

    #[inline]
    fn fill(
        &self,
        corner: &mut Corner,
        source: &Mesh,
        index: usize,
        transform: &Transform,
        mesh: &mut RawMesh,
    ) {
        if source.vertex_normal.exists {
            let normal = vector(source.vertex_normal[index]);
            corner.normal = mesh.normals.add(transform.normal(normal));
            if let Some(set) = self.tangents {
                let tangent = vector(set.vertex_tangent[index]);
                let handedness = normal.cross(tangent).dot(vector(set.vertex_bitangent[index]));
                corner.tangent = mesh.tangents.add(transform.tangent(tangent, handedness));
            }
        }
        let uv = |set: &UvSet| uv_from_v_up(set.vertex_uv[index].x, set.vertex_uv[index].y);
        if let Some(set) = self.uv_sets[0] {
            corner.uv = mesh.uvs.add(uv(set));
        }
        if let Some(set) = self.uv_sets[1] {
            corner.second_uv = mesh.second_uvs.add(uv(set));
        }
        if source.vertex_color.exists {
            let color = source.vertex_color[index];
            corner.color = mesh.colors.add(DVec4::new(color.x, color.y, color.z, 1.0).as_vec4());
        }
    }
}
