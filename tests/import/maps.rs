//! Maps, samplers, alpha and tangents, driven through glTF.

use std::sync::Arc;

use glam::{Vec2, Vec3, Vec4};
use image::{ImageFormat, RgbImage};
use serde_json::{Value, json};
use shadelab::import::Imported;
use shadelab::scene::material::{AlphaMode, Material};
use shadelab::scene::texture::{Filter, Filters};

use crate::gltf::{PRIMITIVE, edited};
use crate::support::*;

/// The sample triangle with this material, whose texture 0 is one pixel.
pub fn textured(material: Value, edits: &[(&str, Value)]) -> String {
    let images = json!([{ "uri": data_uri(&png(&[[255, 102, 51, 153]])) }]);
    let textures = json!([{ "source": 0 }]);
    let first = ("", json!({ "materials": [material], "textures": textures, "images": images }));
    edited(&[&[first], edits].concat())
}

fn load(material: Value, edits: &[(&str, Value)]) -> Imported {
    Folder::new().load("a.gltf", textured(material, edits))
}

fn material(material: Value, edits: &[(&str, Value)]) -> Material {
    load(material, edits).mesh.parts.remove(0).material
}

pub fn every_map() -> Value {
    let map = json!({ "index": 0 });
    json!({
        "pbrMetallicRoughness": { "baseColorTexture": map, "metallicRoughnessTexture": map },
        "normalTexture": { "index": 0, "scale": 0.5 },
        "occlusionTexture": { "index": 0, "strength": 0.25 },
        "emissiveTexture": map,
        "emissiveFactor": [1, 0, 0],
        "extensions": { "KHR_materials_specular": { "specularColorTexture": map } },
    })
}

#[test]
fn each_map_arrives_with_its_factor() {
    let imported = load(every_map(), &[]);
    assert!(imported.warnings.is_empty());
    let material = &imported.mesh.parts[0].material;
    let texture = material.texture.as_ref().unwrap();
    assert_eq!(material.maps().filter(|map| Arc::ptr_eq(map, texture)).count(), 6);
    assert_eq!((material.normal_scale, material.occlusion_strength), (0.5, 0.25));
    assert_eq!((material.mean_roughness(), material.mean_metalness()), (Some(0.4), 0.2));
    assert!((material.shininess.unwrap() - 76.125).abs() < 0.01);
    assert_eq!((material.emission, material.alpha_mode), (Some(Vec3::X), AlphaMode::Opaque));
    assert_eq!(material.detail_maps, ["normal", "roughness", "specular"]);
}

#[test]
fn a_map_that_cannot_be_read_leaves_a_plain_surface_and_a_warning() {
    let avif = json!([{ "extensions": { "EXT_texture_avif": { "source": 0 } } }]);
    for (edit, warning) in [
        (("/images/0", json!({ "uri": "gone.png" })), "cannot find gone.png"),
        (("/textures/0", json!({ "source": 5 })), "image 5 is out of range"),
        (("", json!({ "textures": [] })), "texture 0 is out of range"),
        (
            (
                "",
                json!({ "textures": avif, "images": [{ "uri": data_uri(b"\0\0\0 ftypavif") }], "extensionsRequired": ["EXT_texture_avif"] }),
            ),
            "image 0: it is AVIF",
        ),
        ((PRIMITIVE, json!({ "attributes": { "POSITION": 0 } })), "without texture coordinates"),
    ] {
        let imported = load(every_map(), &[edit]);
        assert!(
            imported.warnings.iter().any(|line| line.contains(warning)),
            "{:?}",
            imported.warnings
        );
        let material = &imported.mesh.parts[0].material;
        assert_eq!(
            (material.maps().count(), material.emission, material.metalness),
            (0, None, 0.0)
        );
    }
}

#[test]
fn a_texture_may_name_its_image_in_an_extension() {
    let webp = encode(RgbImage::from_pixel(1, 1, [9, 8, 7].into()).into(), ImageFormat::WebP);
    let edits = [
        ("/images/0", json!({ "uri": data_uri(&webp) })),
        (
            "/textures/0",
            json!({ "source": null, "extensions": { "EXT_texture_webp": { "source": 0 } } }),
        ),
        ("", json!({ "extensionsRequired": ["EXT_texture_webp", "KHR_texture_basisu"] })),
    ];
    assert_eq!(material(every_map(), &edits).texture.unwrap().image.as_bytes(), [9, 8, 7]);
}

#[test]
fn glossiness_becomes_roughness() {
    let model = json!({ "glossinessFactor": 0.5, "specularGlossinessTexture": { "index": 0 } });
    let source = json!({ "extensions": { "KHR_materials_pbrSpecularGlossiness": model } });
    let material = material(source, &[]);
    assert!((material.mean_roughness().unwrap() - (1.0 - 0.5 * 0.6)).abs() < 0.003);
    assert_eq!((material.f0, material.metalness), (Some(Vec3::ONE), 0.0));
    assert!(material.specular_map.is_some() && material.has_metal());
}

#[test]
fn a_sampler_keeps_its_filters() {
    use Filter::{Linear, Nearest};
    for (magnify, minify, expected, mipmaps) in [
        (9728, 9728, [Nearest, Nearest, Linear], false),
        (9729, 9729, [Linear, Linear, Linear], false),
        (9728, 9984, [Nearest, Nearest, Nearest], true),
        (9729, 9985, [Linear, Linear, Nearest], true),
        (9729, 9986, [Linear, Nearest, Linear], true),
        (9729, 9987, [Linear, Linear, Linear], true),
    ] {
        let samplers = json!({ "samplers": [{ "magFilter": magnify, "minFilter": minify }] });
        let edits = [("", samplers), ("/textures/0", json!({ "sampler": 0 }))];
        let texture = material(every_map(), &edits).texture.unwrap();
        let Filters { magnify, minify, mipmap } = texture.filters;
        assert_eq!(([magnify, minify, mipmap], texture.mipmaps), (expected, mipmaps));
    }
}

#[test]
fn each_map_is_read_where_its_own_set_and_transform_say() {
    let moved = |set, offset: f32, scale| {
        let transform = json!({ "offset": [offset, 0], "scale": [scale, 1] });
        json!({ "index": 0, "texCoord": set, "extensions": { "KHR_texture_transform": transform } })
    };
    let source = json!({
        "pbrMetallicRoughness": { "baseColorTexture": moved(0, 0.5, 2), "metallicRoughnessTexture": moved(0, 1.0, 4) },
        "occlusionTexture": moved(2, 3.0, 1),
        "emissiveTexture": moved(1, 0.0, 1),
        "emissiveFactor": [1, 1, 1],
    });
    let attributes = json!({ "POSITION": 0, "TEXCOORD_0": 2, "TEXCOORD_1": 2, "TEXCOORD_2": 1 });
    let Imported { mesh, warnings, .. } =
        load(source, &[(PRIMITIVE, json!({ "attributes": attributes }))]);
    let material = &mesh.parts[0].material;
    let read_at = Vec::from_iter(material.maps().map(|map| {
        map.uv_transform.transform_point2([&mesh.uvs, &mesh.second_uvs][map.uv_set as usize][1])
    }));
    assert_eq!(read_at, [2.5, 5.0, 3.0].map(|u| Vec2::new(u, 0.0)));
    assert_eq!(warnings, ["not drawn: maps on a material's third set of texture coordinates"]);
}

#[test]
fn a_second_set_is_kept_for_lightmaps() {
    let attributes = json!({ "attributes": { "POSITION": 0, "TEXCOORD_0": 1, "TEXCOORD_1": 2 } });
    for source in [json!({}), json!({ "occlusionTexture": { "index": 0, "texCoord": 1 } })] {
        let mesh = load(source, &[(PRIMITIVE, attributes.clone())]).mesh;
        assert_eq!(mesh.uvs, [Vec2::ZERO; 3]);
        assert_eq!(mesh.second_uvs, [Vec2::ZERO, Vec2::X, Vec2::Y]);
        assert!(mesh.parts[0].material.maps().all(|map| map.uv_set == 1));
    }
}

/// Edits that give the triangle's vertices an attribute of four floats.
fn with_attribute(name: &str, value: [f32; 4]) -> Vec<(&'static str, Value)> {
    let mut document: Value = serde_json::from_str(TRIANGLE_GLTF).unwrap();
    let uri = data_uri(bytemuck::cast_slice(&[value; 3]));
    let lists = [
        ("buffers", json!({ "uri": uri })),
        ("bufferViews", json!({ "buffer": 1, "byteLength": 48 })),
        (
            "accessors",
            json!({ "bufferView": 4, "count": 3, "componentType": 5126, "type": "VEC4" }),
        ),
    ];
    let mut edits = Vec::from_iter(lists.map(|(list, item)| {
        document[list].as_array_mut().unwrap().push(item);
        ("", json!({ list: document[list] }))
    }));
    edits.push(("/meshes/0/primitives/0/attributes", json!({ name: 4 })));
    edits
}

#[test]
fn parts_are_ordered_by_alpha_mode_and_keep_their_alpha() {
    let half = json!({ "baseColorFactor": [1, 1, 1, 0.5] });
    let materials = json!([
        { "alphaMode": "BLEND", "pbrMetallicRoughness": half },
        { "alphaMode": "MASK", "alphaCutoff": 0.25 },
        {},
    ]);
    let attributes = json!({ "POSITION": 0, "COLOR_0": 4 });
    let primitives = [0, 1, 2].map(|at| json!({ "attributes": attributes, "material": at }));
    let mut edits = with_attribute("COLOR_0", [1.0, 0.0, 0.0, 0.75]);
    edits.extend([
        ("", json!({ "materials": materials })),
        ("/meshes/0", json!({ "primitives": primitives })),
    ]);
    let mesh = load(json!({}), &edits).mesh;
    let found = mesh.parts.iter().map(|part| {
        let vertex = mesh.indices[part.indices.start as usize] as usize;
        (part.material.alpha_mode, part.material.opacity, mesh.alphas[vertex])
    });
    let mask = AlphaMode::Mask { cutoff: 0.25 };
    let expected =
        [(AlphaMode::Opaque, 1.0, 1.0), (mask, 1.0, 0.75), (AlphaMode::Blend, 0.5, 0.75)];
    assert_eq!(Vec::from_iter(found), expected);
}

#[test]
fn made_tangents_follow_the_image_under_any_mirror() {
    let mut rng = fastrand::Rng::with_seed(4);
    for _ in 0..40 {
        let mut signed = || (0.5 + rng.f32()) * if rng.bool() { 1.0 } else { -1.0 };
        let transform = json!({ "scale": [signed(), signed()], "rotation": signed() });
        let map = json!({ "index": 0, "extensions": { "KHR_texture_transform": transform } });
        let node = json!({ "scale": [signed(), signed(), signed()], "rotation": [signed(), signed(), signed(), 1] });
        assert_tangents_follow_the_image(
            &load(json!({ "normalTexture": map }), &[("/nodes/0", node)]).mesh,
        );
    }
}

#[test]
fn the_files_own_tangents_are_kept_and_mirrored() {
    let source = json!({ "normalTexture": { "index": 0 } });
    let mut edits = with_attribute("TANGENT", [0.6, 0.8, 0.0, 1.0]);
    assert!(load(json!({}), &edits).mesh.tangents.is_empty());
    let tangent = |edits: &[_]| load(source.clone(), edits).mesh.tangents[0];
    assert!(tangent(&edits).abs_diff_eq(Vec4::new(0.6, 0.8, 0.0, 1.0), 1e-6));
    edits.push(("/nodes/0", json!({ "scale": [-1, 1, 1] })));
    assert!(tangent(&edits).abs_diff_eq(Vec4::new(-0.6, 0.8, 0.0, -1.0), 1e-6));
    assert_tangents_follow_the_image(&load(source, &with_attribute("TANGENT", [0.0; 4])).mesh);
}

#[test]
fn effects_that_are_not_drawn_are_listed() {
    let extensions = json!({
        "KHR_materials_clearcoat": { "clearcoatFactor": 1 },
        "KHR_materials_diffuse_transmission": {},
        "KHR_materials_transmission": { "transmissionFactor": 0 },
    });
    let warnings = load(json!({ "extensions": extensions }), &[]).warnings;
    assert_eq!(warnings, ["not drawn: clearcoat, diffuse transmission"]);
}
