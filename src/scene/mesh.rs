//! Indexed triangles with their materials.

use std::ops::Range;

use glam::{DVec3, Vec2, Vec3};

use super::material::Material;

/// Which sides of a triangle are drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Faces {
    /// Back faces are culled.
    Front,
    /// Back faces are lit as fronts.
    Both,
}

impl Faces {
    /// Both, with their names.
    pub const NAMED: [(Self, &str); 2] = [(Self::Front, "front"), (Self::Both, "both")];
}

/// A run of triangles that share a material.
#[derive(Clone, Debug, PartialEq)]
pub struct Part {
    /// Its range of [`Mesh::indices`].
    pub indices: Range<u32>,
    /// What the file says about its surface.
    pub material: Material,
    /// The sides to draw unless the user chooses.
    pub faces: Faces,
    /// Whether its vertices have colours of their own.
    pub colored: bool,
}

/// The sphere in a file's own units that becomes the unit sphere.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Placement {
    /// The middle of the mesh's bounding box.
    pub centre: DVec3,
    /// The distance from there to the farthest vertex.
    pub radius: f64,
}

/// Triangles that are counter-clockwise from the front. They lie within distance 1 of the origin,
/// unless they were given another mesh's [`Placement`].
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mesh {
    /// One position a vertex.
    pub positions: Vec<Vec3>,
    /// One normal a vertex, of length 1 until the mesh is subdivided.
    pub normals: Vec<Vec3>,
    /// One texture coordinate a vertex, with V pointing down the image, or none at all.
    pub uvs: Vec<Vec2>,
    /// One linear colour a vertex, or none at all.
    pub colors: Vec<Vec3>,
    /// Three vertices a triangle.
    pub indices: Vec<u32>,
    /// The parts, which cover the indices in order. None is empty.
    pub parts: Vec<Part>,
}

impl Mesh {
    /// How many triangles it has.
    pub fn triangle_count(&self) -> usize {
        self.indices.len() / 3
    }
}
