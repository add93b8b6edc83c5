//! The cameras and lights that a mesh file brings along, in the same space as its mesh.

use std::sync::OnceLock;

use anyhow::{Context, Result, ensure};
use glam::Vec3;

use super::mesh::{Mesh, Placement};
use super::{Color, Cone, Light, LightKind, MAX_LIGHTS, exposure};

/// What a set-up can take from a mesh file besides its triangles. A mesh that is fitted to another
/// has the other's, so that the two are seen and lit alike.
#[derive(Clone, Debug)]
pub struct Rig {
    /// The sphere in the file's units that became the unit sphere.
    pub placement: Placement,
    /// The cameras, in the file's order.
    pub cameras: Vec<FileCamera>,
    /// How far each looks before it meets the mesh, found on first use.
    pub(super) target_distances: Vec<OnceLock<f64>>,
    /// The lights that are on, with those that give the mesh the most first.
    pub lights: Vec<FileLight>,
    /// What the lights are multiplied by.
    pub exposure: f32,
}

impl Default for Rig {
    fn default() -> Self {
        Self::new(Placement::UNIT, Vec::new(), Vec::new(), &Mesh::default())
    }
}

impl Rig {
    /// Ranks and exposes the `lights` for `mesh`.
    pub fn new(
        placement: Placement,
        cameras: Vec<FileCamera>,
        mut lights: Vec<FileLight>,
        mesh: &Mesh,
    ) -> Self {
        lights.retain(|light| light.color != Vec3::ZERO);
        let exposure = exposure::rank_and_expose(&mut lights, MAX_LIGHTS, mesh);
        let target_distances = vec![OnceLock::new(); cameras.len()];
        Self { placement, cameras, target_distances, lights, exposure }
    }

    /// This rig, with the cameras or the lights of `other` where it has none.
    pub fn completed_by(mut self, other: Self) -> Self {
        if self.cameras.is_empty() {
            (self.cameras, self.target_distances) = (other.cameras, other.target_distances);
        }
        if self.lights.is_empty() {
            (self.lights, self.exposure) = (other.lights, other.exposure);
        }
        self
    }

    /// The camera that has this name, or else this index.
    pub fn camera_index(&self, name: &str) -> Result<usize> {
        ensure!(!self.cameras.is_empty(), "the mesh file has no cameras");
        let by_name = self.cameras.iter().position(|camera| camera.name == name);
        let by_index = name.parse().ok().filter(|&index| index < self.cameras.len());
        by_name.or(by_index).with_context(|| {
            let listed = |(index, camera): (usize, &FileCamera)| format!("{index} {}", camera.name);
            let list: Vec<_> = self.cameras.iter().enumerate().map(listed).collect();
            let list: Vec<_> = list.iter().map(|line| line.trim_end()).collect();
            format!("the mesh file has no such camera. Its cameras are: {}", list.join(", "))
        })
    }
}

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
    pub cone: Option<Cone>,
}

impl FileLight {
    /// The light that is drawn for it.
    pub fn exposed(&self, exposure: f32) -> Light {
        Light {
            kind: if self.cone.is_some() { LightKind::Spot } else { self.kind },
            range: self.range.filter(|_| self.kind != LightKind::Directional),
            cone: self.cone.unwrap_or(Cone::ALL_ROUND),
            ..Light::toward(self.vector, Color::Linear(self.color * exposure))
        }
    }
}
