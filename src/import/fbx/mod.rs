//! Autodesk FBX, binary or text, which the ufbx library parses.

mod geometry;
mod materials;
mod rig;

use std::path::Path;

use anyhow::{Result, anyhow};
use glam::{DAffine3, DVec3};
use ufbx::{AllocatorOpts, CoordinateAxes, ErrorType, LoadOpts, Scene, WarningType};

use super::companion::Companions;
use super::notes::Notes;
use super::raw::{RawMesh, Winding};
use super::selection::{self, Selection};
use super::surface::decode_colors;
use crate::scene::file;
use crate::scene::limits::{MAX_NODE_DEPTH, MAX_TOTAL_BYTES, check_triangles};

/// Reads an FBX file in its default pose, in metres and with Y up.
pub fn read(
    path: &Path,
    companions: &Companions,
    selection: &mut Selection,
    notes: &mut Notes,
) -> Result<RawMesh> {
    let scene = parse(&file::read(path)?)?;
    note_not_drawn(&scene, notes);
    let (shown, offered) = visible_nodes(&scene);
    let drawn = selection.of_tree(&offered).into_iter().map(|at| shown[at]);
    let drawn = Vec::from_iter(drawn.filter_map(|node| Some((node, &**node.mesh.as_ref()?))));
    // Instances let a small file describe a huge mesh, so it is counted before any of it is built.
    let triangles = drawn.iter().map(|(_, mesh)| mesh.num_triangles.max(mesh.num_faces) as u64);
    check_triangles(triangles.sum())?;

    let mut mesh = RawMesh::default();
    mesh.winding = Winding::Final;
    mesh.rig = rig::read(&shown, notes);
    let images;
    (mesh.materials, images) = materials::convert(&scene, &drawn, path, companions, notes);
    for (node, source) in drawn {
        geometry::add(node, source, &mut mesh, notes)?;
    }
    decode_colors(&mut mesh.colors.values);
    images.load(&mut mesh, notes)?;
    Ok(mesh)
}

fn parse(bytes: &[u8]) -> Result<ufbx::SceneRoot> {
    let limited = || AllocatorOpts { memory_limit: MAX_TOTAL_BYTES as usize, ..Default::default() };
    let options = LoadOpts {
        file_format: ufbx::FileFormat::Fbx,
        temp_allocator: limited(),
        result_allocator: limited(),
        node_depth_limit: MAX_NODE_DEPTH as u32,
        target_axes: CoordinateAxes::right_handed_y_up(),
        target_camera_axes: CoordinateAxes::right_handed_y_up(),
        target_unit_meters: 1.0,
        generate_missing_normals: true,
        use_blender_pbr_material: true,
        ignore_animation: true,
        skip_mesh_parts: true,
        ..Default::default()
    };
    ufbx::load_memory(bytes, options).map_err(|error| match error.type_ {
        ErrorType::MemoryLimit => anyhow!("it unpacks past the limit of 4 GiB"),
        ErrorType::NodeDepthLimit => {
            anyhow!("its nodes are nested past the limit of {MAX_NODE_DEPTH} levels")
        }
        _ => anyhow!("it is not FBX, or is cut short or corrupt: {}", error.description),
    })
}

/// The nodes that are not hidden, depth first, and the same as the user can choose them.
fn visible_nodes(scene: &Scene) -> (Vec<&ufbx::Node>, Vec<selection::Node>) {
    let (mut shown, mut offered) = (Vec::new(), Vec::new());
    let mut pending = vec![(&*scene.root_node, None)];
    while let Some((node, parent)) = pending.pop() {
        if node.visible {
            pending.extend(node.children.iter().rev().map(|child| (&**child, Some(shown.len()))));
            shown.push(node);
            let name = node.element.name.to_string();
            offered.push(selection::Node { name, parent, has_mesh: node.mesh.is_some() });
        }
    }
    (shown, offered)
}

fn note_not_drawn(scene: &Scene, notes: &mut Notes) {
    for (count, what) in [
        (scene.anim_curves.len(), "animation"),
        (scene.line_curves.len(), "lines"),
        (scene.nurbs_curves.len() + scene.nurbs_surfaces.len(), "free-form curves and surfaces"),
    ] {
        if count > 0 {
            notes.not_drawn(what);
        }
    }
    for warning in &scene.metadata.warnings {
        use WarningType::*;
        if matches!(
            warning.type_,
            TruncatedArray
                | MissingGeometryData
                | IndexClamped
                | BadBase64Content
                | UnsupportedVersion
        ) {
            notes.warn(format!("the FBX data may be damaged: {}", warning.description));
        }
    }
}

#[inline]
fn vector(from: ufbx::Vec3) -> DVec3 {
    DVec3::new(from.x, from.y, from.z)
}

fn affine(m: &ufbx::Matrix) -> DAffine3 {
    DAffine3::from_cols_array_2d(&[
        [m.m00, m.m10, m.m20],
        [m.m01, m.m11, m.m21],
        [m.m02, m.m12, m.m22],
        [m.m03, m.m13, m.m23],
    ])
}
