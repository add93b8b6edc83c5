//! Gathers corners into the vertices and parts that a GPU draws.

use glam::{Vec3, Vec4};

use super::groups::Buckets;
use crate::import::raw::{NONE, RawMaterial, RawMesh};
use crate::scene::material::AlphaMode;
use crate::scene::mesh::{Faces, Mesh, Part};

/// How many of a position's vertices are searched for an equal one. The tip of a cone may have
/// thousands, and missing a match costs only a duplicate.
const SEARCH_DEPTH: usize = 16;

/// Makes one part for each material in use, and one vertex of all the corners that are equal.
pub fn build_mesh(raw: &RawMesh, by_material: &Buckets, closed: bool) -> Mesh {
    let parts = by_material.iter().zip(&raw.materials);
    let mut parts = Vec::from_iter(parts.filter(|(triangles, _)| !triangles.is_empty()));
    parts.sort_by_key(|(_, source)| match source.material.alpha_mode {
        AlphaMode::Opaque => 0,
        AlphaMode::Mask { .. } => 1,
        AlphaMode::Blend => 2,
    });

    let mut builder = Builder::new(raw);
    for (triangles, source) in parts {
        let start = builder.mesh.indices.len() as u32;
        let is_opaque = source.material.alpha_mode == AlphaMode::Opaque;
        let shows_colors = raw.colors_tint_textures || source.material.texture.is_none();
        let mut colored = false;
        for &triangle in triangles {
            for corner in 3 * triangle as usize..3 * triangle as usize + 3 {
                let color = raw.colors.at(corner).filter(|color| shows_colors && color.is_finite());
                colored |= color.is_some();
                let color = color.unwrap_or(Vec4::ONE);
                builder.add_corner(
                    corner,
                    source,
                    if is_opaque { color.with_w(1.0) } else { color },
                );
            }
        }
        // The far side of a closed mesh shows only through its holes.
        let guess = if closed && is_opaque { Faces::Front } else { Faces::Both };
        builder.mesh.parts.push(Part {
            indices: start..builder.mesh.indices.len() as u32,
            material: source.material.clone(),
            faces: source.faces.unwrap_or(guess),
            colored,
        });
    }

    let mut mesh = builder.mesh;
    if !mesh.parts.iter().any(|part| part.colored) {
        mesh.colors = Vec::new();
    }
    if mesh.alphas.iter().all(|&alpha| alpha == 1.0) {
        mesh.alphas = Vec::new();
    }
    mesh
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

    #[inline]
    fn add_corner(&mut self, corner: usize, source: &RawMaterial, color: Vec4) {
        let (raw, mesh) = (self.raw, &mut self.mesh);
        let position = raw.positions.indices[corner] as usize;
        let normal = raw.normals.values[raw.normals.indices[corner] as usize];
        // Each of these is `None` for all corners or for none.
        let uv = (!raw.uvs.indices.is_empty()).then(|| raw.uv(corner, 0, source));
        let second_uv = (!raw.second_uvs.indices.is_empty()).then(|| raw.uv(corner, 1, source));
        let tangent = (!raw.tangents.indices.is_empty())
            .then(|| unit_tangent(raw.tangents.at(corner), normal));
        let color = (!raw.colors.indices.is_empty()).then_some(color);

        let mut candidate = self.latest[position];
        for _ in 0..SEARCH_DEPTH {
            if candidate == NONE {
                break;
            }
            let vertex = candidate as usize;
            if mesh.normals[vertex] == normal
                && uv.is_none_or(|it| it == mesh.uvs[vertex])
                && second_uv.is_none_or(|it| it == mesh.second_uvs[vertex])
                && tangent.is_none_or(|it| it == mesh.tangents[vertex])
                && color.is_none_or(|it| it == mesh.colors[vertex].extend(mesh.alphas[vertex]))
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
        if let Some(uv) = uv {
            mesh.uvs.push(uv);
        }
        if let Some(uv) = second_uv {
            mesh.second_uvs.push(uv);
        }
        if let Some(tangent) = tangent {
            mesh.tangents.push(tangent);
        }
        if let Some(color) = color {
            mesh.colors.push(color.truncate());
            mesh.alphas.push(color.w);
        }
    }
}

/// A tangent of length 1 at right angles to the normal, whatever was given.
fn unit_tangent(given: Option<Vec4>, normal: Vec3) -> Vec4 {
    let given = given.unwrap_or(Vec4::W);
    let across = given.truncate().reject_from_normalized(normal);
    let has_direction = across.length_squared() > 1e-6;
    let direction =
        if has_direction { across.normalize() } else { normal.any_orthonormal_vector() };
    direction.extend(if given.w < 0.0 { -1.0 } else { 1.0 })
}
