//! Indexed triangles with their materials.

use std::ops::Range;

use glam::{DVec3, Vec2, Vec3, Vec4};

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

/// The space that a mesh from a file is given in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Units {
    /// Centred, and scaled into the unit sphere.
    #[default]
    Fit,
    /// Where the file has it. FBX is converted to metres, with Y up.
    File,
}

impl Units {
    /// Both, with their names.
    pub const NAMED: [(Self, &str); 2] = [(Self::Fit, "fit"), (Self::File, "file")];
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
/// unless they were given another mesh's [`Placement`] or kept in [`Units::File`].
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mesh {
    /// One position a vertex.
    pub positions: Vec<Vec3>,
    /// One normal a vertex, of length 1 until the mesh is subdivided.
    pub normals: Vec<Vec3>,
    /// One texture coordinate a vertex, with V pointing down the image, or none at all.
    pub uvs: Vec<Vec2>,
    /// A second set, for the maps that ask for it, or none at all.
    pub second_uvs: Vec<Vec2>,
    /// One MikkTSpace tangent a vertex, or none if no part has a normal map. XYZ points to the
    /// normal map's right, and `cross(normal, XYZ) * W` to its top. W is 1 or −1.
    pub tangents: Vec<Vec4>,
    /// One linear colour a vertex, or none at all.
    pub colors: Vec<Vec3>,
    /// One alpha a vertex, or none if all that count are 1.
    pub alphas: Vec<f32>,
    /// Three vertices a triangle.
    pub indices: Vec<u32>,
    /// The parts, which cover the indices in order. None is empty. The opaque ones come first,
    /// then the masked, then the blended.
    pub parts: Vec<Part>,
}

impl Mesh {
    /// How many triangles it has.
    pub fn triangle_count(&self) -> usize {
        self.indices.len() / 3
    }

    /// Whether some of it is a metal.
    pub fn has_metal(&self) -> bool {
        self.parts.iter().any(|part| part.material.has_metal())
    }
}
