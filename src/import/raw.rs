//! A mesh as its file states it: what every reader fills in.

use std::hash::BuildHasher;
use std::ops::Range;

use anyhow::{Result, ensure};
use foldhash::fast::FixedState;
use glam::{Affine2, DVec3, Vec2, Vec3, Vec4};

use super::maps::Map;
use super::rig::Rig;
use crate::scene::limits::{check_triangles, check_vertices};
use crate::scene::material::Material;
use crate::scene::mesh::Faces;

/// The index of a value that the file does not give.
pub const NONE: u32 = u32::MAX;
/// The smoothing group of triangles that are not smoothed.
pub const FLAT: u32 = 0;

/// One corner of a face: an index into each list of values, or [`NONE`].
#[derive(Clone, Copy)]
pub struct Corner {
    pub position: u32,
    pub normal: u32,
    pub uv: u32,
    pub second_uv: u32,
    pub tangent: u32,
    pub color: u32,
}

impl Corner {
    /// A corner with a position and nothing else.
    pub fn at(position: u32) -> Self {
        Self { position, normal: NONE, uv: NONE, second_uv: NONE, tangent: NONE, color: NONE }
    }
}

/// A value that corners may have.
#[derive(Default)]
pub struct Attribute<T> {
    pub values: Vec<T>,
    /// An index into `values` for each corner, or empty (and so free) while no corner has one.
    pub indices: Vec<u32>,
}

impl<T: Copy> Attribute<T> {
    /// Adds a value and returns its index.
    pub fn add(&mut self, value: T) -> u32 {
        self.values.push(value);
        self.values.len() as u32 - 1
    }

    /// The value at a corner, if it has one.
    #[inline]
    pub fn at(&self, corner: usize) -> Option<T> {
        let index = *self.indices.get(corner)?;
        self.values.get(index as usize).copied()
    }

    #[inline]
    fn push_triangle(&mut self, first_corner: usize, indices: [u32; 3]) {
        if !self.indices.is_empty() || indices != [NONE; 3] {
            self.indices.resize(first_corner, NONE);
            self.indices.extend(indices);
        }
    }
}

/// A material, with what the file says about how to apply it.
#[derive(Clone, Default)]
pub struct RawMaterial {
    pub material: Material,
    /// The sides to draw, if the file says. If not, only a closed mesh has its back faces culled.
    pub faces: Option<Faces>,
    /// The images that it asks for. Loading them moves them into `material`.
    pub maps: Vec<Map>,
    /// The albedo that a colour texture brings with it, where it replaces the material's own.
    pub textured_albedo: Option<Vec3>,
    /// Whether the format has no alpha mode, so that the colour texture's alpha must tell.
    pub guess_alpha_mode: bool,
    /// Moves the first set of texture coordinates to where the colour texture is sampled.
    pub uv_transform: Affine2,
}

/// How far the file's winding can be trusted.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Winding {
    /// Any triangle may be backward.
    #[default]
    Doubtful,
    /// The file's facet normals agree with it, so a shell that faces inward is meant to.
    Confirmed,
    /// The format defines it, so nothing is repaired.
    Final,
}

/// Triangles whose corners index each attribute apart. Triangle `t` has corners `3t..3t + 3`.
///
/// A reader leaves every position finite, and every position and material index in range.
#[derive(Default)]
pub struct RawMesh {
    /// Doubles, because a surveyed model may lie millions of units from its origin.
    pub positions: Attribute<DVec3>,
    /// Of any length. One that is zero or not finite counts as missing.
    pub normals: Attribute<Vec3>,
    /// With V pointing down the image.
    pub uvs: Attribute<Vec2>,
    /// The same, for maps that do not use the first set, or for a lightmap.
    pub second_uvs: Attribute<Vec2>,
    /// As in [`crate::scene::mesh::Mesh::tangents`]. One that is not of length 1 counts as missing.
    pub tangents: Attribute<Vec4>,
    /// Linear, with alpha.
    pub colors: Attribute<Vec4>,
    /// Whether vertex colours multiply a texture. In a scan they repeat it, and are left out.
    pub colors_tint_textures: bool,
    pub materials: Vec<RawMaterial>,
    /// An index into `materials` for each triangle.
    pub triangle_materials: Vec<u32>,
    /// For the normals that are missing, each triangle's smoothing group: a number, [`FLAT`], or
    /// [`NONE`] to go by the angles. It is empty if all are `NONE`.
    pub smoothing_groups: Vec<u32>,
    pub winding: Winding,
    pub rig: Rig,
    /// The runs of triangles that are fans over one face, which may yet prove concave.
    pub fans: Vec<Range<u32>>,
    /// The index of the latest repeated position with each hash.
    recent: Vec<u32>,
}

impl RawMesh {
    pub fn triangle_count(&self) -> usize {
        self.triangle_materials.len()
    }

    /// Adds a face as a fan of triangles. Fewer than three corners add nothing.
    #[inline]
    pub fn add_face(&mut self, corners: &[Corner], material: u32) -> Result<()> {
        let first = self.triangle_count();
        let end = first + corners.len().saturating_sub(2);
        check_triangles(end as u64)?;
        for last in 2..corners.len() {
            let triangle = [corners[0], corners[last - 1], corners[last]];
            let at = self.positions.indices.len();
            self.positions.indices.extend(triangle.map(|c| c.position));
            self.normals.push_triangle(at, triangle.map(|c| c.normal));
            self.uvs.push_triangle(at, triangle.map(|c| c.uv));
            self.second_uvs.push_triangle(at, triangle.map(|c| c.second_uv));
            self.tangents.push_triangle(at, triangle.map(|c| c.tangent));
            self.colors.push_triangle(at, triangle.map(|c| c.color));
            self.triangle_materials.push(material);
        }
        if corners.len() > 3 {
            self.fans.push(first as u32..end as u32);
        }
        Ok(())
    }

    /// Adds a strip, in which each corner makes a triangle with the two before it.
    pub fn add_strip(&mut self, corners: &[Corner], material: u32) -> Result<()> {
        for (count, &[a, b, c]) in corners.array_windows().enumerate() {
            let triangle = if count % 2 == 0 { [a, b, c] } else { [b, a, c] };
            self.add_face(&triangle, material)?;
        }
        Ok(())
    }

    /// Adds a position and returns its index.
    pub fn add_position(&mut self, position: DVec3) -> Result<u32> {
        check_vertices(self.positions.values.len() as u64 + 1)?;
        Ok(self.positions.add(finite(position)?))
    }

    /// Like [`Self::add_position`], for a file that states a position again at every corner, six
    /// times over on average. Remembering recent ones catches most repeats before they take
    /// memory, and the weld that all meshes get finds the rest.
    pub fn add_repeated_position(&mut self, position: DVec3) -> Result<u32> {
        const SLOTS: usize = 1 << 16;
        if self.recent.is_empty() {
            self.recent = vec![NONE; SLOTS];
        }
        let hash = FixedState::default().hash_one(position.to_array().map(f64::to_bits));
        let slot = hash as usize % SLOTS;
        if self.positions.values.get(self.recent[slot] as usize) != Some(&position) {
            self.recent[slot] = self.add_position(position)?;
        }
        Ok(self.recent[slot])
    }

    /// The position indices of each triangle.
    #[inline]
    pub fn triangles(&self) -> &[[u32; 3]] {
        self.positions.indices.as_chunks().0
    }

    /// The positions of a triangle's corners.
    #[inline]
    pub fn triangle(&self, triangle: usize) -> [DVec3; 3] {
        let [a, b, c] = self.triangles()[triangle];
        let positions = &self.positions.values;
        [positions[a as usize], positions[b as usize], positions[c as usize]]
    }

    /// Points out of a triangle's front, and is twice its area long.
    #[inline]
    pub fn area_vector(&self, triangle: usize) -> DVec3 {
        let [a, b, c] = self.triangle(triangle);
        (b - a).cross(c - a)
    }

    /// The index lists that are in use, for moving corners about with all that they carry.
    pub fn index_lists(&mut self) -> impl Iterator<Item = &mut Vec<u32>> {
        [
            &mut self.positions.indices,
            &mut self.normals.indices,
            &mut self.uvs.indices,
            &mut self.second_uvs.indices,
            &mut self.tangents.indices,
            &mut self.colors.indices,
        ]
        .into_iter()
        .filter(|list| !list.is_empty())
    }

    /// A corner's coordinates in set 0 or 1, as its material's maps get them.
    #[inline]
    pub fn uv(&self, corner: usize, set: u32, material: &RawMaterial) -> Vec2 {
        let uv = match set {
            0 => self.uvs.at(corner).map(|uv| material.uv_transform.transform_point2(uv)),
            _ => self.second_uvs.at(corner).or_else(|| self.uvs.at(corner)),
        };
        uv.filter(|uv| uv.is_finite()).unwrap_or(Vec2::ZERO)
    }

    /// Reverses a triangle's winding.
    pub fn flip(&mut self, triangle: usize) {
        for list in self.index_lists() {
            list.swap(3 * triangle + 1, 3 * triangle + 2);
        }
    }
}

/// Refuses a position that is not finite.
#[inline]
pub fn finite(position: DVec3) -> Result<DVec3> {
    ensure!(position.is_finite(), "a coordinate is not finite: {position}");
    Ok(position)
}

/// Converts texture coordinates that start at an image's bottom left corner.
pub fn uv_from_v_up(u: f64, v: f64) -> Vec2 {
    Vec2::new(u as f32, (1.0 - v) as f32)
}

/// Converts a transform of such coordinates.
pub fn transform_from_v_up(transform: Affine2) -> Affine2 {
    let flip = Affine2::from_scale_angle_translation(Vec2::new(1.0, -1.0), 0.0, Vec2::Y);
    flip * transform * flip
}
