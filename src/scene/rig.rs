//! The cameras and lights that a mesh file brings along, in the same space as its mesh.

use glam::Vec3;

use super::LightKind;

/// A camera from a mesh file.
#[derive(Clone, Debug, PartialEq)]
pub struct FileCamera {
    /// Its node's name, or else its own. It may be empty.
    pub name: String,
    /// Where it stands.
    pub position: Vec3,
    /// Where it looks, of length 1.
    pub direction: Vec3,
    /// The top of its picture, of length 1 and at right angles to `direction`.
    pub up: Vec3,
    /// The vertical field of view, in degrees.
    pub fov: f32,
}

/// A light from a mesh file. A spot light counts as a point light.
#[derive(Clone, Debug, PartialEq)]
pub struct FileLight {
    /// Its node's name, or else its own. It may be empty.
    pub name: String,
    /// Directional or point.
    pub kind: LightKind,
    /// The unit vector toward a directional light, or the position of a point light.
    pub vector: Vec3,
    /// Its linear colour times its intensity, with no exposure applied: what arrives from a
    /// directional light, or from a point light at distance 1.
    pub color: Vec3,
}
