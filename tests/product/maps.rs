//! Each kind of map against the CPU reference, alone and together.

use std::f64::consts::TAU;

use glam::{DVec2, DVec3, dvec2, dvec3};
use image::{Rgb, RgbImage};
use serde_json::{Value, json};

use crate::reference::{BULB, Hit, Lamp, SUN, Setup, Surface, decode};
use crate::support::{Folder, differing};

const SIDE: u32 = 16;
const MAPS: [&str; 6] = ["color", "normal", "roughness", "specular", "emission", "occlusion"];
const LAMPS: [Lamp; 2] = [SUN, BULB];

/// Smooth waves, which differ for each map and channel.
fn texel(map: &str, x: u32, y: u32) -> [u8; 3] {
    let wave = |channel: usize| {
        let [x, y] = [x, y].map(|at| TAU * f64::from(at) / f64::from(SIDE));
        let phase = (map.len() + 2 * channel) as f64;
        (x + phase).sin() * (y + 0.7 * phase).cos()
    };
    let [middle, swing] = if map == "normal" {
        [[128.0, 128.0, 235.0], [60.0, 60.0, 15.0]]
    } else {
        [[180.0; 3], [70.0; 3]]
    };
    std::array::from_fn(|channel| (middle[channel] + swing[channel] * wave(channel)) as u8)
}

fn value(map: &str, x: u32, y: u32) -> DVec3 {
    let is_color = ["color", "specular", "emission"].contains(&map);
    texel(map, x, y)
        .map(|byte| if is_color { decode(byte) } else { f64::from(byte) / 255.0 })
        .into()
}

fn sample(map: &str, uv: DVec2) -> DVec3 {
    let place = uv * f64::from(SIDE) - 0.5 + f64::from(4 * SIDE);
    let at = |right: u32, down: u32| {
        value(map, (place.x as u32 + right) % SIDE, (place.y as u32 + down) % SIDE)
    };
    let row = |down: u32| at(0, down).lerp(at(1, down), place.x.fract());
    row(0).lerp(row(1), place.y.fract())
}

fn mean(map: &str) -> DVec3 {
    (0..SIDE * SIDE).map(|index| value(map, index % SIDE, index / SIDE)).sum::<DVec3>()
        / f64::from(SIDE * SIDE)
}

/// The texture is mirrored about the middle.
fn first_uv(position: DVec3) -> DVec2 {
    dvec2(position.x.abs(), 0.5 - position.y)
}

fn second_uv(position: DVec3) -> DVec2 {
    dvec2(position.y, 0.5 * position.x)
}

/// Two squares side by side, whose normals spread.
fn wall() -> Setup {
    let corner = |(x, y): (f64, f64)| [dvec3(x, y, 0.0), dvec3(x, y, 2.5).normalize()];
    let square = |(left, right): (f64, f64)| {
        [[(left, -0.6), (right, -0.6), (left, 0.6)], [(right, -0.6), (right, 0.6), (left, 0.6)]]
            .map(|triangle| triangle.map(corner))
    };
    let triangles = [(-0.8, 0.0), (0.0, 0.8)].into_iter().flat_map(square).collect();
    Setup { triangles, ..Setup::triangle() }
}

/// The wall as a glTF file with these `maps`. The emission is on the second set of coordinates,
/// and the occlusion has a transform of its own.
fn write_gltf(folder: &Folder, maps: &[&str], node_scale: [f64; 3]) {
    for map in MAPS {
        let image = RgbImage::from_fn(SIDE, SIDE, |x, y| Rgb(texel(map, x, y)));
        image.save(folder.path(&format!("{map}.png"))).unwrap();
    }
    let mut floats = Vec::new();
    for [position, normal] in wall().triangles.into_iter().flatten() {
        floats.extend([position, normal].iter().flat_map(DVec3::to_array));
        floats.extend([first_uv(position), second_uv(position)].iter().flat_map(DVec2::to_array));
    }
    let bytes: Vec<u8> = floats.iter().flat_map(|&it| (it as f32).to_le_bytes()).collect();
    folder.write("wall.bin", &bytes);

    let mut material = json!({"doubleSided": true, "emissiveFactor": [0.05, 0.1, 0.15],
        "pbrMetallicRoughness": {"baseColorFactor": [0.8, 0.6, 0.5, 1], "metallicFactor": 0.7, "roughnessFactor": 0.9}});
    for (index, map) in MAPS.into_iter().enumerate().filter(|(_, map)| maps.contains(map)) {
        let (place, mut texture) = match map {
            "color" => (&mut material["pbrMetallicRoughness"]["baseColorTexture"], json!({})),
            "normal" => (&mut material["normalTexture"], json!({"scale": 0.8})),
            "roughness" => {
                (&mut material["pbrMetallicRoughness"]["metallicRoughnessTexture"], json!({}))
            }
            "specular" => (
                &mut material["extensions"]["KHR_materials_specular"]["specularColorTexture"],
                json!({}),
            ),
            "emission" => (&mut material["emissiveTexture"], json!({"texCoord": 1})),
            _ => (
                &mut material["occlusionTexture"],
                json!({"strength": 0.9, "extensions": {"KHR_texture_transform": {"offset": [0.2, 0.1], "scale": [0.5, 1.5]}}}),
            ),
        };
        texture["index"] = index.into();
        *place = texture;
    }
    let accessor = |(offset, kind): (u32, &str)| json!({"bufferView": 0, "byteOffset": offset, "type": kind, "componentType": 5126, "count": 12});
    let gltf: Value = json!({
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0, "scale": node_scale}],
        "meshes": [{"primitives": [{"material": 0,
            "attributes": {"POSITION": 0, "NORMAL": 1, "TEXCOORD_0": 2, "TEXCOORD_1": 3}}]}],
        "materials": [material],
        "textures": Vec::from_iter((0..MAPS.len()).map(|source| json!({"source": source}))),
        "images": MAPS.map(|map| json!({"uri": format!("{map}.png")})),
        "accessors": ([(0, "VEC3"), (12, "VEC3"), (24, "VEC2"), (32, "VEC2")].map(accessor)),
        "bufferViews": [{"buffer": 0, "byteLength": bytes.len(), "byteStride": 40}],
        "buffers": [{"uri": "wall.bin", "byteLength": bytes.len()}],
    });
    folder.write("wall.gltf", gltf.to_string());
}

/// The material at `position`, which has these `maps`, of which some are `read` and the others are means.
fn surface(position: DVec3, maps: &[&str], read: &[&str]) -> Surface {
    let uv = first_uv(position);
    let map = |name: &str, uv: DVec2| match (maps.contains(&name), read.contains(&name)) {
        (false, _) => DVec3::ONE,
        (true, false) => mean(name),
        (true, true) => sample(name, uv),
    };
    let packed = map("roughness", uv);
    let roughness = 0.9 * packed.y;
    Surface {
        base: dvec3(0.8, 0.6, 0.5) * map("color", uv),
        emission: dvec3(0.05, 0.1, 0.15) * map("emission", second_uv(position)),
        specular: Some(0.04 * map("specular", uv)),
        shininess: Some((2.0 / roughness.powi(4) - 2.0).max(2.0)),
        roughness,
        metalness: 0.7 * packed.z,
        occlusion: 0.1 + 0.9 * map("occlusion", uv * dvec2(0.5, 1.5) + dvec2(0.2, 0.1)).x,
    }
}

/// The normal map's normal: red is along the texture's right, and green toward its top.
fn bent_normal(setup: &Setup, hit: &Hit, position: DVec3) -> DVec3 {
    let rightward = DVec3::X * if hit.triangle < 2 { -1.0 } else { 1.0 };
    let tangents = setup.triangles[hit.triangle].map(|[_, normal]| {
        (setup.rotation() * (setup.scale * rightward.reject_from(normal))).normalize()
    });
    let (tangent, normal) =
        (hit.blend(tangents), hit.side * hit.blend(hit.corners.map(|[_, n]| n)));
    let bitangent = normal.cross(tangent);
    let bitangent = bitangent * bitangent.dot(setup.rotation() * DVec3::Y).signum();
    let bent = 2.0 * sample("normal", first_uv(position)) - 1.0;
    hit.side * (0.8 * bent.x * tangent + 0.8 * bent.y * bitangent + bent.z * normal).normalize()
}

/// Draws the wall with `flags`, which must look as `setup` does with the `read` ones of its `maps`.
fn check(
    folder: &Folder,
    flags: &str,
    setup: &Setup,
    model: &str,
    stage: &str,
    [maps, read]: [&[&str]; 2],
) {
    let lamps: String = LAMPS.iter().map(Lamp::flag).collect();
    let flags = format!("--mesh wall.gltf {flags}{lamps} --model {model} --stage {stage}");
    let (first, rest) = LAMPS.split_at(match stage {
        "vertex" => 0,
        "mixed" => 1,
        _ => 2,
    });
    let means = surface(DVec3::ZERO, maps, &[]);
    setup.cast().check(&folder.render(&flags), 3, &format!("{maps:?} {flags}"), |hit| {
        let position = hit.blend(setup.triangles[hit.triangle].map(|[position, _]| position));
        let here = surface(position, maps, read);
        let is_bent = maps.contains(&"normal") && read.contains(&"normal");
        let normal = if is_bent { bent_normal(setup, hit, position) } else { hit.normal() };
        let at_vertices = hit.per_vertex(model, &Surface { base: here.base, ..means }, rest);
        here.glow() + hit.per_pixel(model, &here, normal, first) + at_vertices
    });
}

#[test]
fn each_map_alone() {
    let (folder, setup) = (Folder::new(), wall());
    for map in MAPS {
        write_gltf(&folder, &[map], [1.0; 3]);
        for stage in ["vertex", "pixel", "deferred"] {
            check(&folder, &setup.view_flags(), &setup, "ggx", stage, [&[map]; 2]);
        }
    }
}

#[test]
fn all_maps_together_at_every_stage() {
    let (folder, setup) = (Folder::new(), wall());
    write_gltf(&folder, &MAPS, [1.0; 3]);
    for stage in ["vertex", "mixed", "pixel", "deferred"] {
        for model in ["lambert", "blinn-phong", "ggx"] {
            check(&folder, &setup.view_flags(), &setup, model, stage, [&MAPS; 2]);
        }
    }
}

#[test]
fn a_normal_map_follows_a_mirrored_node_a_mirroring_scale_and_a_back_face() {
    let folder = Folder::new();
    let mirrored = Setup { scale: dvec3(-1.5, 1.5, 1.5), ..wall() };
    let squashed = Setup { scale: dvec3(-1.6, 1.2, 0.9), ..wall() };
    let behind = Setup { degrees: dvec3(10.0, 160.0, 0.0), ..wall() };
    for (node_scale, given, seen) in [
        ([-1.0, 1.0, 1.0], &wall(), &mirrored),
        ([1.0; 3], &squashed, &squashed),
        ([1.0; 3], &behind, &behind),
    ] {
        write_gltf(&folder, &MAPS, node_scale);
        for stage in ["mixed", "pixel", "deferred"] {
            check(&folder, &given.view_flags(), seen, "ggx", stage, [&MAPS; 2]);
        }
    }
}

#[test]
fn a_map_that_is_left_out_gives_way_to_its_mean() {
    let (folder, setup) = (Folder::new(), wall());
    write_gltf(&folder, &MAPS, [1.0; 3]);
    for (flag, read) in
        [("none", &["color"][..]), ("normal,emission", &["color", "normal", "emission"])]
    {
        let flags = format!("{} --maps {flag}", setup.view_flags());
        check(&folder, &flags, &setup, "blinn-phong", "pixel", [&MAPS, read]);
    }
    let advice =
        |maps: &str| folder.json(&format!("advise --mesh bricks --size 24x24 --maps {maps}"));
    assert_eq!(advice("normal,occlusion")["detail_maps"], json!(["normal"]));
}

#[test]
fn occlusion_dims_only_the_light_from_all_round() {
    let folder = Folder::new();
    write_gltf(&folder, &["occlusion"], [1.0; 3]);
    for stage in ["vertex", "pixel", "deferred"] {
        let changed_by_map = |light: &str| {
            let flags =
                format!("--mesh wall.gltf --model ggx --stage {stage} --size 60x60 {light}");
            differing(&folder.render(&flags), &folder.render(&format!("{flags} --maps none")), 2)
        };
        assert_eq!(changed_by_map("--ambient 0"), 0);
        assert!(changed_by_map("--light none") > 300, "{stage}");
    }
}
