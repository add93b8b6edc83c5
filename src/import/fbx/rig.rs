//! FBX's cameras and lights.

use glam::{DAffine3, DQuat, DVec3};
use ufbx::{LightType, Node, ProjectionMode};

use super::{affine, vector};
use crate::import::notes::Notes;
use crate::import::rig::{RawCamera, RawLight, Rig};
use crate::scene::LightKind;

pub fn read(nodes: &[&Node], notes: &mut Notes) -> Rig {
    let mut rig = Rig::default();
    for node in nodes {
        let name = || node.element.name.to_string();
        let transform = affine(&node.node_to_world);
        if let Some(camera) = &node.camera {
            if camera.projection_mode == ProjectionMode::Perspective {
                rig.cameras.push(RawCamera {
                    name: name(),
                    transform,
                    fov: camera.field_of_view_deg.y as f32,
                });
            } else {
                notes.warn("a camera is left out: it is orthographic".into());
            }
        }
        if let Some(light) = node.light.as_ref().filter(|light| light.cast_light) {
            let direction = vector(light.local_direction).normalize_or(DVec3::NEG_Z);
            let aim = DAffine3::from_quat(DQuat::from_rotation_arc(DVec3::NEG_Z, direction));
            // The file's angles are those of the whole cone.
            let angles = [light.inner_angle, light.outer_angle].map(|angle| angle as f32 / 2.0);
            let is_directional = light.type_ == LightType::Directional;
            rig.lights.push(RawLight {
                name: name(),
                transform: transform * aim,
                kind: if is_directional { LightKind::Directional } else { LightKind::Point },
                color: vector(light.color) * light.intensity,
                range: None,
                cone: (light.type_ == LightType::Spot).then_some(angles),
            });
        }
    }
    rig
}
