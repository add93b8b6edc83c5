//! glTF and GLB.

use std::f32::consts::FRAC_PI_2;

use base64::prelude::*;
use glam::{Vec2, Vec3};
use serde_json::{Value, json};
use shadelab::scene::material::Material;
use shadelab::scene::mesh::Faces;
use shadelab::scene::texture::Wrap;

use crate::support::*;

pub const PRIMITIVE: &str = "/meshes/0/primitives/0";

/// The sample triangle, with members set in the objects at these JSON pointers.
pub fn edited(edits: &[(&str, Value)]) -> String {
    let mut document: Value = serde_json::from_str(TRIANGLE_GLTF).unwrap();
    for (pointer, members) in edits {
        let object = document.pointer_mut(pointer).unwrap().as_object_mut().unwrap();
        object.extend(members.as_object().unwrap().clone());
        object.retain(|_, value| !value.is_null());
    }
    document.to_string()
}

pub fn buffer() -> Vec<u8> {
    let (_, rest) = TRIANGLE_GLTF.split_once("base64,").unwrap();
    BASE64_STANDARD.decode(rest.split_once('"').unwrap().0).unwrap()
}

/// The sample triangle as GLB.
pub fn glb() -> Vec<u8> {
    let mut json = edited(&[("/buffers/0", json!({ "uri": null }))]).into_bytes();
    json.resize(json.len().next_multiple_of(4), b' ');
    let buffer = buffer();
    let word = |value: usize| (value as u32).to_le_bytes();
    let header =
        [*b"glTF", word(2), word(28 + json.len() + buffer.len()), word(json.len()), *b"JSON"];
    [header.as_flattened(), &json, &word(buffer.len()), b"BIN\0", &buffer].concat()
}

fn material(source: Value) -> Material {
    mesh("a.gltf", edited(&[("/materials/0", source)])).parts.remove(0).material
}

#[test]
fn every_form_gives_the_same_mesh() {
    let clean = mesh("a.gltf", TRIANGLE_GLTF);
    assert_eq!(clean.uvs, [Vec2::ZERO, Vec2::X, Vec2::Y]);
    assert_eq!(clean.parts[0].faces, Faces::Front);
    assert_eq!(mesh("a.glb", glb()), clean);
    assert_eq!(mesh("a.gltf", format!("\u{feff}{TRIANGLE_GLTF}")), clean);
    let folder = Folder::new();
    folder.write("my data.bin", buffer());
    for edit in [
        ("/buffers/0", json!({ "uri": "my%20data.bin" })),
        ("", json!({ "scene": null, "scenes": null, "nodes": null })),
        ("/nodes/0", json!({ "translation": [4e9, 0, 0] })),
        (PRIMITIVE, json!({ "indices": null })),
        (PRIMITIVE, json!({ "mode": 5 })),
        (PRIMITIVE, json!({ "mode": 6 })),
    ] {
        assert_eq!(folder.load("a.gltf", edited(&[edit])).mesh, clean);
    }
}

#[test]
fn a_mirrored_instance_keeps_its_front() {
    let nodes = json!({ "nodes": [
        { "mesh": 0, "children": [1] },
        { "scale": [-1, 1, 1], "children": [2] },
        { "mesh": 0, "translation": [1, 0, 0] },
    ] });
    for attributes in [json!({ "POSITION": 0 }), json!({ "POSITION": 0, "NORMAL": 1 })] {
        let edits = [("", nodes.clone()), (PRIMITIVE, json!({ "attributes": attributes }))];
        let mesh = mesh("a.gltf", edited(&edits));
        assert_eq!(mesh.normals, [Vec3::Z; 6]);
        assert!(triangles(&mesh).all(|corners| area_vector(corners).z > 0.0));
        let [leftmost, rightmost] = [mesh.positions[5], mesh.positions[1]];
        assert!(rightmost.x > 0.9 && leftmost.x == -rightmost.x);
    }
}

#[test]
fn normals_stay_square_to_a_stretched_surface() {
    let nodes = json!({ "nodes": [
        { "scale": [1, 5, 1], "children": [1] },
        { "mesh": 0, "rotation": [0.3, 0.2, 0.1, 0.9] },
    ] });
    let mesh = mesh("a.gltf", edited(&[("", nodes)]));
    let front = area_vector(triangles(&mesh).next().unwrap()).normalize();
    assert!(mesh.normals[0].abs_diff_eq(front, 1e-5));
}

#[test]
fn an_instancing_node_draws_each_copy() {
    let instancing = json!({ "EXT_mesh_gpu_instancing": { "attributes": { "TRANSLATION": 0 } } });
    let mesh = mesh("a.gltf", edited(&[("/nodes/0", json!({ "extensions": instancing }))]));
    assert_eq!((mesh.triangle_count(), mesh.parts.len()), (3, 1));
}

#[test]
fn sparse_values_replace_dense_ones() {
    // Vertex 0 moves to the first normal, (0, 0, 1).
    let sparse = json!({
        "count": 1,
        "indices": { "bufferView": 3, "componentType": 5123 },
        "values": { "bufferView": 1 },
    });
    let mesh = mesh("a.gltf", edited(&[("/accessors/0", json!({ "sparse": sparse }))]));
    assert!(mesh.positions[0].abs_diff_eq(Vec3::new(-1.0, -1.0, 1.0).normalize(), 1e-6));
}

#[test]
fn morph_weights_shape_the_mesh() {
    // Adding its own positions -2 times over turns the triangle about the origin.
    let edits = [
        (PRIMITIVE, json!({ "targets": [{ "POSITION": 0 }] })),
        ("/meshes/0", json!({ "weights": [-2] })),
    ];
    let rest = mesh("a.gltf", TRIANGLE_GLTF).positions[0];
    assert_eq!(mesh("a.gltf", edited(&edits)).positions[0], -rest);
}

#[test]
fn a_skinned_mesh_follows_its_joints_and_not_its_node() {
    let mut document: Value = serde_json::from_str(TRIANGLE_GLTF).unwrap();
    document["accessors"].as_array_mut().unwrap().extend([
        // With no buffer view, every joint number is 0. The normals' bytes serve as weights.
        json!({ "componentType": 5121, "count": 3, "type": "VEC4" }),
        json!({ "bufferView": 1, "byteOffset": 8, "componentType": 5123, "count": 3, "type": "VEC4" }),
    ]);
    let attributes = json!({ "POSITION": 0, "JOINTS_0": 4, "WEIGHTS_0": 5 });
    document["meshes"][0]["primitives"][0]["attributes"] = attributes;
    document["bufferViews"][1] =
        json!({ "buffer": 0, "byteOffset": 36, "byteLength": 44, "byteStride": 12 });
    document["skins"] = json!([{ "joints": [1] }]);
    document["nodes"] = json!([
        { "mesh": 0, "skin": 0, "rotation": [1, 0, 0, 1] },
        { "rotation": [0, 1, 0, 1] },
    ]);
    let mesh = mesh("a.gltf", document.to_string());
    assert!(mesh.normals.iter().all(|normal| normal.abs_diff_eq(Vec3::X, 1e-6)));
}

#[test]
fn a_texture_keeps_its_set_transform_and_wrapping() {
    let transform = json!({ "offset": [0.5, 0], "rotation": FRAC_PI_2, "scale": [2, 1] });
    let texture =
        json!({ "index": 0, "texCoord": 1, "extensions": { "KHR_texture_transform": transform } });
    let uri = format!("data:image/png;base64,{}", BASE64_STANDARD.encode(small_png()));
    let mesh = mesh(
        "a.gltf",
        edited(&[
            ("/materials/0/pbrMetallicRoughness", json!({ "baseColorTexture": texture })),
            (PRIMITIVE, json!({ "attributes": { "POSITION": 0, "TEXCOORD_1": 2 } })),
            (
                "",
                json!({ "textures": [{ "source": 0, "sampler": 0 }], "images": [{ "uri": uri }] }),
            ),
            ("", json!({ "samplers": [{ "wrapS": 33071, "wrapT": 33648 }] })),
        ]),
    );
    assert!(mesh.uvs[1].abs_diff_eq(Vec2::new(0.5, -2.0), 1e-6));
    let texture = mesh.parts[0].material.texture.as_ref().unwrap();
    assert_eq!(texture.wrap, [Wrap::Clamp, Wrap::Mirror]);
}

#[test]
fn factors_are_read_as_the_format_defines_them() {
    let plastic = material(json!({}));
    assert_eq!(plastic.albedo, Some(Vec3::new(1.0, 0.5, 0.25)));
    assert_eq!((plastic.specular, plastic.shininess), (Some(Vec3::splat(0.04)), Some(30.0)));

    let gold = json!({ "baseColorFactor": [1, 0.5, 0, 1], "roughnessFactor": 0 });
    let gold = material(json!({ "pbrMetallicRoughness": gold }));
    assert_eq!(gold.albedo, Some(Vec3::new(1.0, 0.5, 0.0)));
    assert_eq!((gold.specular, gold.metalness), (plastic.specular, 1.0));

    let with = |name: &str, members: Value| {
        let extensions = json!({ format!("KHR_materials_{name}"): members });
        material(json!({ "emissiveFactor": [1, 0, 0], "extensions": extensions }))
    };
    assert_eq!(
        with("emissive_strength", json!({ "emissiveStrength": 4 })).emission,
        Some(4.0 * Vec3::X)
    );
    assert_eq!(with("ior", json!({ "ior": 3 })).specular, Some(Vec3::splat(0.25)));
    let unlit = with("unlit", json!({}));
    assert_eq!(
        (unlit.unlit, unlit.albedo, unlit.emission),
        (true, plastic.albedo, Some(Vec3::ZERO))
    );
    assert_eq!(material(json!({ "emissiveFactor": [1, 0, 0] })).emission, Some(Vec3::X));
}

#[test]
fn winding_and_double_sided_alone_decide_the_faces() {
    // A room: closed, and wound to be seen from inside. Its normals are bent behind its faces.
    let corners = FACES.map(|[a, b, c]| [a, c, b].map(|index| CORNERS[index as usize]));
    let corners = corners.as_flattened();
    let normals = Vec::from_iter(corners.iter().map(|&at| (Vec3::from(at) - 0.3).to_array()));
    let bytes: Vec<u8> = bytemuck::cast_slice(&[corners, &normals].concat()).to_vec();
    let list = |offset| json!({ "bufferView": 0, "byteOffset": offset, "count": 12, "componentType": 5126, "type": "VEC3" });
    for (double_sided, faces) in [(false, Faces::Front), (true, Faces::Both)] {
        for attributes in [json!({ "POSITION": 0 }), json!({ "POSITION": 0, "NORMAL": 1 })] {
            let mesh = mesh(
                "a.gltf",
                edited(&[
                    ("", json!({ "accessors": [list(0), list(144)] })),
                    ("", json!({ "bufferViews": [{ "buffer": 0, "byteLength": 288 }] })),
                    ("/buffers/0", json!({ "uri": data_uri(&bytes) })),
                    ("/materials/0", json!({ "doubleSided": double_sided })),
                    (PRIMITIVE, json!({ "attributes": attributes, "indices": null })),
                ]),
            );
            assert_eq!(mesh.parts[0].faces, faces);
            let middle = mesh.positions.iter().sum::<Vec3>() / mesh.positions.len() as f32;
            assert!(triangles(&mesh).all(|it| area_vector(it).dot(it[0] - middle) < 0.0));
        }
    }
    let plain = mesh("a.gltf", edited(&[(PRIMITIVE, json!({ "material": null }))]));
    assert_eq!(plain.parts[0].faces, Faces::Front);
}

#[test]
fn a_primitive_without_normals_is_flat() {
    // Two triangles meet at an edge, at a few degrees.
    let nodes = json!({ "nodes": [
        { "mesh": 0, "children": [1] },
        { "mesh": 0, "rotation": [0, 0.05, 0, 1], "scale": [-1, 1, 1] },
    ] });
    let edits = [("", nodes), (PRIMITIVE, json!({ "attributes": { "POSITION": 0 } }))];
    let mesh = mesh("a.gltf", edited(&edits));
    for (corner, &index) in mesh.indices.iter().enumerate() {
        let front = area_vector(triangles(&mesh).nth(corner / 3).unwrap()).normalize();
        assert!(mesh.normals[index as usize].abs_diff_eq(front, 1e-6));
    }
}

#[test]
fn json_is_read_as_browsers_read_it() {
    let text = edited(&[]);
    let clean = mesh("a.gltf", &text);
    for (from, to) in [
        ("5126", &b"5126.0"[..]),
        ("\"mesh\":0", b"\"mesh\":0e0"),
        ("\"mesh\":0", b"\"mesh\":7,\"mesh\":0"),
        ("\"mesh\":0", b"\"children\":null,\"mesh\":0"),
        ("\"mesh\":0", b"\"name\":\"caf\xe9\",\"mesh\":0"),
    ] {
        let (before, after) = text.split_once(from).unwrap();
        assert_eq!(mesh("a.gltf", [before.as_bytes(), to, after.as_bytes()].concat()), clean);
    }
    assert_refused("a.gltf", text.replace("5126", "5126.5"), "not valid glTF");
}

#[test]
fn a_third_texture_coordinate_is_ignored() {
    let attributes = json!({ "attributes": { "POSITION": 0, "TEXCOORD_0": 1 } });
    assert_eq!(mesh("a.gltf", edited(&[(PRIMITIVE, attributes)])).uvs, [Vec2::ZERO; 3]);
}

#[test]
fn faults_are_named() {
    let chain = |levels: usize| {
        let mut nodes: Vec<Value> =
            (1..levels).map(|child| json!({ "children": [child] })).collect();
        nodes.push(json!({ "mesh": 0 }));
        ("", json!({ "nodes": nodes }))
    };
    assert_eq!(mesh("a.gltf", edited(&[chain(256)])).triangle_count(), 1);
    for (edit, cause) in [
        (chain(257), "limit of 256 levels"),
        (("/nodes/0", json!({ "children": [0] })), "cycle of nodes"),
        (("/nodes/0", json!({ "mesh": 7 })), "mesh 7 is out of range"),
        (("", json!({ "extensionsRequired": ["EXT_new"] })), "extension EXT_new"),
        (("/asset", json!({ "version": "1.0" })), "only glTF 2"),
        (("/buffers/0", json!({ "uri": "https://example.invalid/a.bin" })), "is a URL"),
        (("/buffers/0", json!({ "uri": "gone.bin" })), "cannot find gone.bin"),
        (("/accessors/0", json!({ "count": 2 })), "vertex index 2 is out of range"),
        (("/accessors/0", json!({ "count": 4_000_000_000_u32 })), "buffer view 0 holds 36"),
        (("/accessors/3", json!({ "count": 96_000_003 })), "limit of 32 million"),
        (("/bufferViews/0", json!({ "byteLength": 999 })), "cut short"),
        ((PRIMITIVE, json!({ "mode": 1 })), "no triangles"),
    ] {
        assert_refused("a.gltf", edited(&[edit]), cause);
    }
    assert_refused("a.gltf", &TRIANGLE_GLTF[..60], "line 4");
    assert_refused("a.glb", &glb()[..100], "cut short");
}
