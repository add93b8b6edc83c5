//! Unpacks primitives that Draco compressed, and gives them ordinary accessors.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicU64, Ordering};

use anyhow::{Context, Result, anyhow, bail, ensure};
use draco_core::{
    DataType, DecodeLimits, DecoderBuffer, Mesh, MeshDecoder, PointAttribute, PointIndex,
};
use rayon::prelude::*;

use super::container::Gltf;
use super::primitive::triangle_count;
use super::schema::{Accessor, Draco};
use crate::scene::limits::{MAX_FILE_BYTES, check_total_bytes, check_vertices};

/// The values of one attribute, or the indices.
struct List {
    bytes: Vec<u8>,
    count: usize,
    component_type: u32,
    components: u8,
}

struct Decoded {
    indices: List,
    attributes: Vec<(String, List)>,
}

/// Unpacks the primitives of these meshes.
pub fn unpack(gltf: &mut Gltf, meshes: &BTreeSet<usize>) -> Result<()> {
    let mut jobs = Vec::new();
    for &mesh in meshes {
        for (number, primitive) in gltf.document.meshes[mesh].primitives.iter().enumerate() {
            if let Some(draco) = &primitive.extensions.draco {
                // What the JSON claims has been checked against the limit, but is not always exact.
                let max_faces = 2 * triangle_count(&gltf.document, primitive)? + 1000;
                jobs.push(((mesh, number), draco, gltf.view(draco.buffer_view)?.0, max_faces));
            }
        }
    }
    let total_bytes = AtomicU64::new(0);
    let decoded: Vec<_> = jobs
        .into_par_iter()
        .map(|(place, draco, stream, max_faces)| {
            let decoded = decode(draco, stream, max_faces, &total_bytes)
                .with_context(|| format!("the Draco data of mesh {}", place.0))?;
            Ok((place, decoded))
        })
        .collect::<Result<_>>()?;

    for ((mesh, number), Decoded { indices, attributes }) in decoded {
        let mut primitive = std::mem::take(&mut gltf.document.meshes[mesh].primitives[number]);
        primitive.mode = None;
        primitive.indices = Some(add_accessor(gltf, indices, false));
        for (name, list) in attributes {
            let claimed =
                primitive.attributes.get(&name).and_then(|&it| gltf.document.accessors.get(it));
            let normalized = claimed.is_some_and(|accessor| accessor.normalized);
            primitive.attributes.insert(name, add_accessor(gltf, list, normalized));
        }
        gltf.document.meshes[mesh].primitives[number] = primitive;
    }
    Ok(())
}

fn decode(
    draco: &Draco,
    stream: &[u8],
    max_faces: u64,
    total_bytes: &AtomicU64,
) -> Result<Decoded> {
    let limits =
        DecodeLimits::default().with_max_faces(max_faces).with_max_decoded_bytes(MAX_FILE_BYTES);
    let mut mesh = Mesh::new();
    MeshDecoder::new()
        .decode(&mut DecoderBuffer::new(stream).with_limits(limits), &mut mesh)
        .map_err(|error| anyhow!("it is cut short or corrupt: {error}"))?;
    let count = mesh.num_points();
    check_vertices(count as u64)?;

    let mut attributes = Vec::new();
    for (name, &id) in &draco.attributes {
        let attribute =
            mesh.attribute_by_unique_id(id).with_context(|| format!("it has no {name}"))?;
        let bytes = count as u64 * attribute.byte_stride().unsigned_abs();
        check_total_bytes(
            "unpacked buffers",
            total_bytes.fetch_add(bytes, Ordering::Relaxed) + bytes,
        )?;
        attributes.push((name.clone(), list(attribute, count).context(name.clone())?));
    }
    let corners = mesh.faces().as_flattened();
    let bytes = corners.iter().flat_map(|point| point.0.to_le_bytes()).collect();
    let indices = List { bytes, count: corners.len(), component_type: 5125, components: 1 };
    Ok(Decoded { indices, attributes })
}

/// Draco lets points share a value, and glTF has one for each.
fn list(attribute: &PointAttribute, count: usize) -> Result<List> {
    // The codes are OpenGL's.
    let component_type = match attribute.data_type() {
        DataType::Int8 => 5120,
        DataType::Uint8 => 5121,
        DataType::Int16 => 5122,
        DataType::Uint16 => 5123,
        DataType::Uint32 => 5125,
        DataType::Float32 => 5126,
        other => bail!("glTF has no type {other:?}"),
    };
    let components = attribute.num_components();
    ensure!((1..=4).contains(&components), "it has {components} components");
    let (values, size) = (attribute.buffer().data(), attribute.byte_stride() as usize);
    let mut bytes = Vec::with_capacity(count * size);
    for point in 0..count as u32 {
        let start = attribute.mapped_index(PointIndex(point)).0 as usize * size;
        bytes.extend(values.get(start..start + size).context("a point has no value")?);
    }
    Ok(List { bytes, count, component_type, components })
}

fn add_accessor(gltf: &mut Gltf, list: List, normalized: bool) -> usize {
    let accessor = Accessor {
        buffer_view: Some(gltf.add_view(list.bytes)),
        byte_offset: 0,
        component_type: list.component_type,
        normalized,
        count: list.count as u32,
        shape: ["SCALAR", "VEC2", "VEC3", "VEC4"][usize::from(list.components) - 1].into(),
        sparse: None,
    };
    gltf.document.accessors.push(accessor);
    gltf.document.accessors.len() - 1
}
