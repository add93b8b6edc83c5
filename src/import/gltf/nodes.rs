//! Walks glTF's tree of nodes to find where each mesh stands.

use anyhow::{Context, Result, bail, ensure};
use glam::{DAffine3, DMat4, DQuat, DVec3, DVec4};

use super::accessor::Accessor;
use super::container::Gltf;
use super::schema::{Document, Node, Skin, item};
use crate::import::selection::{self, Selection};
use crate::scene::limits::MAX_NODE_DEPTH;

/// The nodes, placed in the world.
pub struct Tree {
    /// Each node's transform to world space.
    pub transforms: Vec<DAffine3>,
    /// The nodes that the default scene shows, depth first, each with its parent's place in this list.
    pub shown: Vec<(usize, Option<usize>)>,
}

impl Tree {
    pub fn new(document: &Document) -> Result<Self> {
        let nodes = &document.nodes;
        let mut parents = vec![None; nodes.len()];
        for (parent, node) in nodes.iter().enumerate() {
            for &child in &node.children {
                item(nodes, child, "node")?;
                let other = parents[child].replace(parent);
                ensure!(
                    other.is_none(),
                    "node {child} has two parents, or lies on a cycle of nodes"
                );
            }
        }
        let roots: Vec<usize> = (0..nodes.len()).filter(|&node| parents[node].is_none()).collect();

        // A skin's joints may lie outside the scene, so every node is placed.
        let mut transforms = vec![None; nodes.len()];
        let mut pending: Vec<_> = roots.iter().map(|&root| (root, DAffine3::IDENTITY, 1)).collect();
        while let Some((index, parent, depth)) = pending.pop() {
            ensure!(
                depth <= MAX_NODE_DEPTH,
                "its nodes are nested past the limit of {MAX_NODE_DEPTH} levels"
            );
            let transform = parent * local_transform(&nodes[index]);
            transforms[index] = Some(transform);
            pending
                .extend(nodes[index].children.iter().map(|&child| (child, transform, depth + 1)));
        }
        if let Some(node) = transforms.iter().position(Option::is_none) {
            bail!("node {node} hangs from a cycle of nodes");
        }

        let tops = if document.scenes.is_empty() {
            roots
        } else {
            item(&document.scenes, document.scene.unwrap_or(0), "scene")?.nodes.clone()
        };
        let mut pending = Vec::from_iter(tops.into_iter().rev().map(|top| (top, None)));
        let mut shown = Vec::new();
        let mut is_shown = vec![false; nodes.len()];
        while let Some((index, parent)) = pending.pop() {
            let node = item(nodes, index, "node")?;
            let visible = node.extensions.visibility.as_ref().and_then(|it| it.visible);
            if visible != Some(false) && !is_shown[index] {
                is_shown[index] = true;
                pending.extend(node.children.iter().rev().map(|&child| (child, Some(shown.len()))));
                shown.push((index, parent));
            }
        }
        Ok(Self { transforms: transforms.into_iter().flatten().collect(), shown })
    }

    /// The nodes whose meshes are drawn, in the file's order.
    pub fn select(&self, document: &Document, selection: &mut Selection) -> Result<Vec<usize>> {
        let mut offered = Vec::new();
        for &(index, parent) in &self.shown {
            let node = &document.nodes[index];
            let mesh = node.mesh.map(|mesh| item(&document.meshes, mesh, "mesh")).transpose()?;
            let name = match mesh {
                Some(mesh) if mesh.name.is_empty() => node.name_or(&format!("node{index}")),
                Some(mesh) => node.name_or(&mesh.name),
                None => node.name.clone(),
            };
            offered.push(selection::Node { name, parent, has_mesh: mesh.is_some() });
        }
        let mut drawn =
            Vec::from_iter(selection.of_tree(&offered).iter().map(|&at| self.shown[at].0));
        drawn.sort_unstable();
        Ok(drawn)
    }

    /// For each of a skin's joints, the transform from the mesh's space to the world.
    pub fn joints(&self, gltf: &Gltf, skin: &Skin) -> Result<Vec<DMat4>> {
        let open = |index| Accessor::open(gltf, index, 16..=16);
        let inverse_binds = skin.inverse_bind_matrices.map(open).transpose()?;
        let joint = |(at, &node): (usize, &usize)| {
            let transform = DMat4::from(*item(&self.transforms, node, "node")?);
            let Some(inverse_binds) = &inverse_binds else {
                return Ok(transform);
            };
            ensure!(at < inverse_binds.count, "a joint has no inverse bind matrix");
            Ok(transform * DMat4::from_cols_array(&inverse_binds.get(at)))
        };
        skin.joints.iter().enumerate().map(joint).collect()
    }
}

/// How many copies of its mesh a node shows.
pub fn instance_count(document: &Document, node: &Node) -> Result<usize> {
    let instancing = node.extensions.instancing.as_ref();
    match instancing.and_then(|instancing| instancing.attributes.values().next()) {
        Some(&accessor) => Ok(item(&document.accessors, accessor, "accessor")?.count as usize),
        None => Ok(1),
    }
}

/// The transform of each copy, within the node.
pub fn instances(gltf: &Gltf, node: &Node) -> Result<impl Iterator<Item = DAffine3>> {
    let count = instance_count(&gltf.document, node)?;
    let open = |name, components| match &node.extensions.instancing {
        Some(instancing) => {
            Accessor::attribute(gltf, &instancing.attributes, name, components..=components, count)
                .context("instances")
        }
        None => Ok(None),
    };
    let (translations, rotations, scales) =
        (open("TRANSLATION", 3)?, open("ROTATION", 4)?, open("SCALE", 3)?);
    Ok((0..count).map(move |at| {
        compose(
            translations.as_ref().map(|list| list.get(at)),
            rotations.as_ref().map(|list| list.get(at)),
            scales.as_ref().map(|list| list.get(at)),
        )
    }))
}

fn local_transform(node: &Node) -> DAffine3 {
    match &node.matrix {
        Some(matrix) => DAffine3::from_mat4(DMat4::from_cols_array(matrix)),
        None => compose(node.translation, node.rotation, node.scale),
    }
}

fn compose(
    translation: Option<[f64; 3]>,
    rotation: Option<[f64; 4]>,
    scale: Option<[f64; 3]>,
) -> DAffine3 {
    let rotation = rotation.and_then(|rotation| DVec4::from(rotation).try_normalize());
    DAffine3::from_scale_rotation_translation(
        scale.map_or(DVec3::ONE, DVec3::from),
        rotation.map_or(DQuat::IDENTITY, DQuat::from_vec4),
        translation.map_or(DVec3::ZERO, DVec3::from),
    )
}
