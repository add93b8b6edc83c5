//! Collects a file's cameras and lights, and moves them to where its mesh ends up.

use glam::{DAffine3, DVec3, Vec3};

use super::notes::Notes;
use crate::scene::mesh::Placement;
use crate::scene::rig::{FileCamera, FileLight};
use crate::scene::{Cone, LightKind};

/// Cameras and lights in the file's own space. Each looks or shines down its transform's −Z.
#[derive(Default)]
pub struct Rig {
    pub cameras: Vec<RawCamera>,
    pub lights: Vec<RawLight>,
}

pub struct RawCamera {
    pub name: String,
    pub transform: DAffine3,
    /// Vertical, in degrees.
    pub fov: f32,
}

pub struct RawLight {
    pub name: String,
    pub transform: DAffine3,
    pub kind: LightKind,
    /// Times the intensity.
    pub color: DVec3,
    pub range: Option<f64>,
    /// A spot light's inner and outer angles from its axis, in degrees.
    pub cone: Option<[f32; 2]>,
}

impl Rig {
    pub fn place(self, to: Placement, notes: &mut Notes) -> (Vec<FileCamera>, Vec<FileLight>) {
        let (mut cameras, mut lights) = (Vec::new(), Vec::new());
        for camera in self.cameras {
            match camera.place(to) {
                Some(placed) => cameras.push(placed),
                None => notes.warn(format!("the camera \"{}\" has no valid view", camera.name)),
            }
        }
        for light in self.lights {
            match light.place(to) {
                Some(placed) => lights.push(placed),
                None => notes.warn(format!("the light \"{}\" has no valid place", light.name)),
            }
        }
        (cameras, lights)
    }
}

impl RawCamera {
    fn place(&self, to: Placement) -> Option<FileCamera> {
        let direction = forward(self.transform)?;
        let up = self.transform.matrix3.y_axis.try_normalize()?.as_vec3();
        Some(FileCamera {
            name: self.name.clone(),
            position: position(self.transform, to)?,
            direction,
            up: up.reject_from_normalized(direction).try_normalize()?,
            fov: Some(self.fov).filter(|&fov| fov > 0.0 && fov < 180.0)?,
        })
    }
}

impl RawLight {
    fn place(&self, to: Placement) -> Option<FileLight> {
        let (vector, color) = if self.kind == LightKind::Directional {
            (-forward(self.transform)?, self.color)
        } else {
            // As much light must arrive as before the distances were scaled.
            (position(self.transform, to)?, self.color / to.radius.powi(2))
        };
        let cone = match self.cone {
            Some([inner, outer]) => {
                let outer = outer.clamp(0.01, 90.0);
                let inner = inner.min(outer).max(0.0);
                Some(Cone { direction: forward(self.transform)?, inner, outer })
            }
            None => None,
        };
        Some(FileLight {
            name: self.name.clone(),
            kind: self.kind,
            vector,
            color: Some(color.as_vec3().max(Vec3::ZERO)).filter(|color| color.is_finite())?,
            range: self
                .range
                .map(|range| (range / to.radius) as f32)
                .filter(|&range| range > 0.0 && range.is_finite()),
            cone,
        })
    }
}

fn position(transform: DAffine3, to: Placement) -> Option<Vec3> {
    Some(((transform.translation - to.centre) / to.radius).as_vec3()).filter(|at| at.is_finite())
}

fn forward(transform: DAffine3) -> Option<Vec3> {
    Some(-transform.matrix3.z_axis.try_normalize()?.as_vec3())
}
