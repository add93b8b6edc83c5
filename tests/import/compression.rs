//! glTF with Draco and meshopt.

use fastrand::Rng;
use glam::Vec3;
use serde_json::{Value, json};
use shadelab::scene::mesh::Mesh;

use crate::support::*;

/// The sample tetrahedron with texture coordinates, as `draco_encoder` writes it.
const DRACO: &[u8] = include_bytes!("samples/tetrahedron.drc");

fn draco(stream: &[u8]) -> Value {
    let attributes = json!({ "POSITION": 0, "TEXCOORD_0": 1 });
    let extension =
        json!({ "KHR_draco_mesh_compression": { "bufferView": 0, "attributes": attributes } });
    json!({
        "asset": { "version": "2.0" },
        "extensionsRequired": ["KHR_draco_mesh_compression"],
        "meshes": [{ "primitives": [{ "attributes": attributes, "indices": 2, "extensions": extension }] }],
        "accessors": [
            { "count": 4, "componentType": 5126, "type": "VEC3" },
            { "count": 4, "componentType": 5126, "type": "VEC2" },
            { "count": 12, "componentType": 5123, "type": "SCALAR" },
        ],
        "bufferViews": [{ "buffer": 0, "byteLength": stream.len() }],
        "buffers": [{ "uri": data_uri(stream) }],
    })
}

/// The tetrahedron's positions, normals and indices.
fn meshopt_streams() -> [Vec<u8>; 3] {
    let normals = CORNERS.map(|at| (Vec3::from(at) - 0.3).normalize().extend(0.0).to_array());
    [
        meshopt::encode_vertex_buffer(&CORNERS).unwrap(),
        meshopt::encode_vertex_buffer(&meshopt::encode_filter_oct::<i8>(&normals, 8)).unwrap(),
        meshopt::encode_index_buffer(FACES.as_flattened(), 4).unwrap(),
    ]
}

fn meshopt(streams: &[Vec<u8>; 3]) -> Value {
    let view = |at: usize, count, stride, mode, filter| {
        let packed = json!({
            "buffer": at + 1, "byteLength": streams[at].len(),
            "count": count, "byteStride": stride, "mode": mode, "filter": filter,
        });
        json!({ "buffer": 0, "byteLength": count * stride, "byteStride": stride, "extensions": { "EXT_meshopt_compression": packed } })
    };
    let buffers = streams.iter().map(|stream| json!({ "uri": data_uri(stream) }));
    json!({
        "asset": { "version": "2.0" },
        "extensionsRequired": ["EXT_meshopt_compression"],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0, "NORMAL": 1 }, "indices": 2 }] }],
        "accessors": [
            { "bufferView": 0, "count": 4, "componentType": 5126, "type": "VEC3" },
            { "bufferView": 1, "count": 4, "componentType": 5120, "normalized": true, "type": "VEC3" },
            { "bufferView": 2, "count": 12, "componentType": 5123, "type": "SCALAR" },
        ],
        "bufferViews": [
            view(0, 4, 12, "ATTRIBUTES", "NONE"),
            view(1, 4, 4, "ATTRIBUTES", "OCTAHEDRAL"),
            view(2, 12, 2, "TRIANGLES", "NONE"),
        ],
        "buffers": Vec::from_iter([json!({})].into_iter().chain(buffers)),
    })
}

/// One document of each kind.
pub fn documents() -> [String; 2] {
    [draco(DRACO).to_string(), meshopt(&meshopt_streams()).to_string()]
}

#[test]
fn compressed_forms_give_the_same_tetrahedron() {
    let area = |mesh: &Mesh| triangles(mesh).map(|it| area_vector(it).length()).sum::<f32>();
    let plain = mesh("a.stl", TETRAHEDRON_STL);
    let [draco, meshopt] = documents().map(|text| mesh("a.gltf", text));
    for mesh in [&draco, &meshopt] {
        assert_eq!(mesh.triangle_count(), 4);
        assert_faces_outward(mesh);
        assert!((area(mesh) - area(&plain)).abs() < 1e-3);
    }
    // U is 1 at the corners on X and Z, and V at those on Y and Z.
    for (at, uv) in draco.positions.iter().zip(&draco.uvs) {
        let is_one = [at.x.max(at.z) > 0.0, at.y.max(at.z) > 0.0];
        assert_eq!(uv.to_array(), is_one.map(f32::from));
    }
}

#[test]
fn a_damaged_stream_is_named() {
    for length in 0..DRACO.len() {
        assert_refused("a.gltf", draco(&DRACO[..length]).to_string(), "Draco data of mesh 0");
    }
    for view in 0..3 {
        let mut streams = meshopt_streams();
        while streams[view].pop().is_some() {
            let name = format!("meshopt data of buffer view {view}");
            assert_refused("a.gltf", meshopt(&streams).to_string(), &name);
        }
    }
}

#[test]
fn a_mutated_stream_loads_or_is_refused() {
    let folder = Folder::new();
    let mut rng = Rng::with_seed(8);
    let mut refused = 0;
    for _ in 0..300 {
        let (mut stream, mut streams) = (DRACO.to_vec(), meshopt_streams());
        for stream in [&mut stream, &mut streams[rng.usize(..3)]] {
            let at = rng.usize(..stream.len());
            stream[at] = rng.u8(..);
        }
        for document in [draco(&stream), meshopt(&streams)] {
            refused += usize::from(folder.try_load("a.gltf", document.to_string()).is_err());
        }
    }
    assert!((1..600).contains(&refused));
}

#[test]
fn what_a_stream_claims_is_checked_before_it_is_unpacked() {
    for (view, key, value, cause) in [
        (0, "count", 4_000_000_000_u32, "limit of 4 GiB"),
        (0, "count", 100_000_000, "cannot hold"),
        (0, "byteStride", 6, "stride of 6"),
        (1, "byteStride", 12, "meshopt data"),
        (2, "count", 13, "whole triangles"),
        (2, "byteStride", 8, "no mode"),
    ] {
        let mut document = meshopt(&meshopt_streams());
        document["bufferViews"][view]["extensions"]["EXT_meshopt_compression"][key] = value.into();
        assert_refused("a.gltf", document.to_string(), cause);
    }
}
