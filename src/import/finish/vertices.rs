//! Gathers corners into the vertices and parts that a GPU draws.

use glam::{Vec2, Vec3};

use super::groups::Buckets;
use crate::import::notes::Notes;
use crate::import::raw::{NONE, RawMesh};
use crate::scene::mesh::{Faces, Mesh, Part};

/// How many of a position's vertices are searched for an equal one. The tip of a cone may have
/// thousands, and missing a match costs only a duplicate.
const SEARCH_DEPTH: usize = 16;

/// Makes one part for each material in use, and one vertex of all the corners that are equal.
pub fn build_mesh(raw: &RawMesh, closed: bool, notes: &mut Notes) -> Mesh {
    let mut builder = Builder::new(raw);
    let by_material = raw.triangle_materials.iter().copied().zip(0..);
    let by_material = Buckets::new(raw.materials.len(), by_material);
    for (triangles, source) in by_material.iter().zip(&raw.materials) {
        if triangles.is_empty() {
            continue;
        }
        let start = builder.mesh.indices.len() as u32;
        let (mut colored, mut mapped) = (false, false);
        for &triangle in triangles {
            for corner in 3 * triangle as usize..3 * triangle as usize + 3 {
                let uv = raw.uvs.at(corner).map(|uv| source.uv_transform.transform_point2(uv));
                let uv = uv.filter(|uv| uv.is_finite());
                let color = raw.colors.at(corner).filter(|color| color.is_finite());
                mapped |= uv.is_some();
                colored |= color.is_some();
                builder.add_corner(corner, uv.unwrap_or(Vec2::ZERO), color.unwrap_or(Vec3::ONE));
            }
        }

        let mut material = source.material.clone();
        if !mapped && material.texture.take().is_some() {
            notes.not_drawn("textures on faces without texture coordinates");
        }
        for map in &material.detail_maps {
            notes.not_drawn(&format!("{map} maps"));
        }
        builder.mesh.parts.push(Part {
            indices: start..builder.mesh.indices.len() as u32,
            material,
            faces: if closed || source.single_sided { Faces::Front } else { Faces::Both },
            colored,
        });
    }
    builder.mesh
}

struct Builder<'a> {
    raw: &'a RawMesh,
    mesh: Mesh,
    /// For each position, the latest vertex made there.
    latest: Vec<u32>,
    /// For each vertex, the one made before it at the same position.
    earlier: Vec<u32>,
}

impl<'a> Builder<'a> {
    fn new(raw: &'a RawMesh) -> Self {
        // Most meshes have a vertex for each position or, if they are faceted, for each normal.
        // Room for that spares the copies that growing leaves behind.
        let corners = raw.positions.indices.len();
        let vertices = raw.positions.values.len().max(raw.normals.values.len()).min(corners);
        let room_if = |indices: &[u32]| if indices.is_empty() { 0 } else { vertices };
        Self {
            raw,
            mesh: Mesh {
                positions: Vec::with_capacity(vertices),
                normals: Vec::with_capacity(vertices),
                uvs: Vec::with_capacity(room_if(&raw.uvs.indices)),
                colors: Vec::with_capacity(room_if(&raw.colors.indices)),
                indices: Vec::with_capacity(corners),
                ..Mesh::default()
            },
            latest: vec![NONE; raw.positions.values.len()],
            earlier: Vec::with_capacity(vertices),
        }
    }

    fn add_corner(&mut self, corner: usize, uv: Vec2, color: Vec3) {
        let (raw, mesh) = (self.raw, &mut self.mesh);
        let position = raw.positions.indices[corner] as usize;
        let normal = raw.normals.values[raw.normals.indices[corner] as usize];

        let mut candidate = self.latest[position];
        for _ in 0..SEARCH_DEPTH {
            if candidate == NONE {
                break;
            }
            let vertex = candidate as usize;
            if mesh.normals[vertex] == normal
                && mesh.uvs.get(vertex).is_none_or(|&other| other == uv)
                && mesh.colors.get(vertex).is_none_or(|&other| other == color)
            {
                return mesh.indices.push(candidate);
            }
            candidate = self.earlier[vertex];
        }

        let vertex = mesh.positions.len() as u32;
        self.earlier.push(std::mem::replace(&mut self.latest[position], vertex));
        mesh.indices.push(vertex);
        mesh.positions.push(raw.positions.values[position].as_vec3());
        mesh.normals.push(normal);
        if !raw.uvs.indices.is_empty() {
            mesh.uvs.push(uv);
        }
        if !raw.colors.indices.is_empty() {
            mesh.colors.push(color);
        }
    }
}
