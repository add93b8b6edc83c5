//! glTF 2.0, as JSON or as GLB.

mod accessor;
mod container;
mod draco;
mod materials;
mod meshopt;
mod nodes;
mod primitive;
mod rig;
mod schema;

use std::collections::BTreeSet;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result};

use super::companion::Companions;
use super::notes::Notes;
use super::raw::{FLAT, RawMesh, Winding};
use super::selection::Selection;
use super::text;
use crate::scene::file;
use crate::scene::limits::check_triangles;
use container::Gltf;
use nodes::Tree;
use primitive::{Mode, Pose, Primitive, triangle_count};
use schema::{Document, item};

/// Reads the default scene of a glTF file, with every instance of every mesh in its place.
pub fn read(
    path: &Path,
    companions: &Companions,
    selection: &mut Selection,
    notes: &mut Notes,
) -> Result<RawMesh> {
    let file = file::open(path)?;
    let mut bytes = Vec::with_capacity(file.metadata()?.len() as usize);
    text::decoded(file).read_to_end(&mut bytes)?;
    let mut gltf = Gltf::parse(path, &bytes, companions)?;
    keep_triangles(&mut gltf.document, notes)?;
    show_meshes_without_nodes(&mut gltf.document);
    if !gltf.document.animations.is_empty() {
        notes.not_drawn("animation");
    }
    let tree = Tree::new(&gltf.document)?;
    let drawn = tree.select(&gltf.document, selection)?;
    check_triangles(total_triangles(&gltf.document, &drawn)?)?;
    let meshes =
        BTreeSet::from_iter(drawn.iter().filter_map(|&node| gltf.document.nodes[node].mesh));
    draco::unpack(&mut gltf, &meshes)?;

    let mut mesh = RawMesh::default();
    mesh.winding = Winding::Final;
    mesh.colors_tint_textures = true;
    mesh.rig = rig::read(&gltf.document, &tree, notes);
    let images;
    (mesh.materials, images) = materials::convert(&gltf, &meshes, notes)?;
    for node in drawn {
        add_node(&gltf, &tree, node, &mut mesh).with_context(|| format!("node {node}"))?;
    }
    // The format has a primitive without normals drawn flat.
    mesh.smoothing_groups = vec![FLAT; mesh.triangle_count()];
    images.load(&mut mesh, notes)?;
    Ok(mesh)
}

/// Drops the primitives that have no triangles, so that all later work counts toward the limit.
fn keep_triangles(document: &mut Document, notes: &mut Notes) -> Result<()> {
    for mesh in 0..document.meshes.len() {
        for primitive in std::mem::take(&mut document.meshes[mesh].primitives) {
            match Mode::of(&primitive)? {
                Mode::Points => notes.not_drawn("points"),
                Mode::Lines => notes.not_drawn("lines"),
                _ if triangle_count(document, &primitive)? == 0 => {}
                _ => document.meshes[mesh].primitives.push(primitive),
            }
        }
    }
    Ok(())
}

/// A file may be a library of meshes with no scene to show them in.
fn show_meshes_without_nodes(document: &mut Document) {
    if document.nodes.is_empty() && document.scenes.is_empty() {
        let node = |mesh| schema::Node { mesh: Some(mesh), ..Default::default() };
        document.nodes = (0..document.meshes.len()).map(node).collect();
    }
}

/// Instances let a small file describe a huge mesh, so it is counted before any of it is built.
fn total_triangles(document: &Document, drawn: &[usize]) -> Result<u64> {
    let of_mesh =
        |mesh: &schema::Mesh| mesh.primitives.iter().map(|it| triangle_count(document, it)).sum();
    let per_mesh: Vec<u64> = document.meshes.iter().map(of_mesh).collect::<Result<_>>()?;
    let mut total = 0_u64;
    for node in drawn.iter().map(|&node| &document.nodes[node]) {
        if let Some(mesh) = node.mesh {
            let copies = nodes::instance_count(document, node)? as u64;
            total = total.saturating_add(item(&per_mesh, mesh, "mesh")?.saturating_mul(copies));
        }
    }
    Ok(total)
}

fn add_node(gltf: &Gltf, tree: &Tree, index: usize, mesh: &mut RawMesh) -> Result<()> {
    let document = &gltf.document;
    let node = &document.nodes[index];
    let Some(mesh_index) = node.mesh else {
        return Ok(());
    };
    let source = &document.meshes[mesh_index];
    let joints = match node.skin {
        Some(skin) => tree.joints(gltf, item(&document.skins, skin, "skin")?)?,
        None => Vec::new(),
    };
    let pose = Pose { weights: node.weights.as_ref().unwrap_or(&source.weights), joints: &joints };
    for primitive in &source.primitives {
        let material = primitive.material.unwrap_or(document.materials.len());
        let primitive = Primitive::open(gltf, primitive, &pose, &mesh.materials[material].maps)?;
        for instance in nodes::instances(gltf, node)? {
            primitive.add_to(mesh, tree.transforms[index] * instance, material as u32)?;
        }
    }
    Ok(())
}
