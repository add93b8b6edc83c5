//! glTF's cameras and lights.

use std::f32::consts::FRAC_PI_4;

use anyhow::{Result, bail};
use glam::{DAffine3, DVec3};

use super::nodes::Tree;
use super::schema::{Document, Node, item};
use crate::import::notes::Notes;
use crate::import::rig::{RawCamera, RawLight, Rig};
use crate::scene::LightKind;

/// Those of the default scene. The mesh shows without them, so a faulty one is only a warning.
pub fn read(document: &Document, tree: &Tree, notes: &mut Notes) -> Rig {
    let mut rig = Rig::default();
    let mut shown = Vec::from_iter(tree.shown.iter().map(|&(index, _)| index));
    // People count cameras as the file lists them.
    shown.sort_by_key(|&index| document.nodes[index].camera);
    for index in shown {
        let (node, transform) = (&document.nodes[index], tree.transforms[index]);
        match camera(document, node, transform) {
            Ok(camera) => rig.cameras.extend(camera),
            Err(error) => notes.warn(format!("a camera is left out: {error:#}")),
        }
        match light(document, node, transform) {
            Ok(light) => rig.lights.extend(light),
            Err(error) => notes.warn(format!("a light is left out: {error:#}")),
        }
    }
    rig
}

fn camera(document: &Document, node: &Node, transform: DAffine3) -> Result<Option<RawCamera>> {
    let Some(index) = node.camera else { return Ok(None) };
    let camera = item(&document.cameras, index, "camera")?;
    let Some(perspective) = &camera.perspective else { bail!("it is orthographic") };
    Ok(Some(RawCamera {
        name: node.name_or(&camera.name),
        transform,
        fov: perspective.yfov.to_degrees(),
    }))
}

fn light(document: &Document, node: &Node, transform: DAffine3) -> Result<Option<RawLight>> {
    let Some(index) = node.extensions.punctual.as_ref().and_then(|it| it.light) else {
        return Ok(None);
    };
    let light = item(&document.extensions.punctual.lights, index, "light")?;
    let angles = [light.spot.inner_cone_angle, light.spot.outer_cone_angle.unwrap_or(FRAC_PI_4)];
    let (kind, cone) = match light.kind.as_str() {
        "directional" => (LightKind::Directional, None),
        "point" => (LightKind::Point, None),
        "spot" => (LightKind::Point, Some(angles.map(f32::to_degrees))),
        other => bail!("{other:?} is not a type of light"),
    };
    Ok(Some(RawLight {
        name: node.name_or(&light.name),
        transform,
        kind,
        color: light.color.map_or(DVec3::ONE, DVec3::from) * light.intensity.unwrap_or(1.0),
        range: light.range,
        cone,
    }))
}
