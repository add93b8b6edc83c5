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

/// A light from a mesh file. A spot light is a point light with a cone.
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
    /// The distance at which a point light has faded out, if the file gives one.
    pub range: Option<f32>,
    /// Where a spot light shines.
    pub cone: Option<FileCone>,
}

/// The cone of a spot light from a mesh file.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FileCone {
    /// Its axis, of length 1 and pointing away from the light.
    pub direction: Vec3,
    /// The angle from the axis, in degrees, at which the light starts to fade.
    pub inner: f32,
    /// The angle at which it has faded out.
    pub outer: f32,
}
