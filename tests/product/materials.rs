//! Alpha, unlit materials, samplers, and what a file means by its specular colour.

use image::{RgbImage, Rgba, RgbaImage};
use serde_json::{Value, json};

use crate::reference::encode;
use crate::support::{Folder, differing, distance, number};

const STAGES: [&str; 4] = ["vertex", "mixed", "pixel", "deferred"];
/// Two lights, so that `mixed` is a stage of its own. Facing them, Lambert shows its albedo.
const VIEW: &str = "--mesh m.gltf --size 64x64 --camera 0,0,30 --fov 4 --light 0,0,1:0.5 --light 0,0,1:0.5 \
    --ambient 0 --background 0,0,1";

/// Writes squares that face +Z, each with a depth and a material. They are textured by `t.png`,
/// whose left half is opaque red and whose right half is faint green. Their vertices' alpha is 0.5.
fn write_squares(folder: &Folder, squares: &[(f64, usize)], materials: Value) {
    let texel = |x, _| Rgba(if x == 0 { [255, 0, 0, 255] } else { [0, 255, 0, 51] });
    RgbaImage::from_fn(2, 1, texel).save(folder.path("t.png")).unwrap();
    let corner = |(x, y): (f32, f32)| [x, y, 0.0, 0.5 + x / 2.0, 0.5 - y / 2.0, 1.0, 1.0, 1.0, 0.5];
    let corners = [(-1.0, -1.0), (1.0, -1.0), (-1.0, 1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)];
    folder.write("m.bin", bytemuck::cast_slice(&corners.map(corner)));
    let mesh = |&(_, material): &(f64, usize)| {
        let mut attributes = json!({"POSITION": 0, "TEXCOORD_0": 1});
        if materials[material]["name"] == "colored" {
            attributes["COLOR_0"] = 2.into();
        }
        json!({"primitives": [{"material": material, "attributes": attributes}]})
    };
    let node =
        |(mesh, (z, _)): (usize, &(f64, usize))| json!({"mesh": mesh, "translation": [0, 0, z]});
    let accessor = |(offset, kind): (u32, &str)| json!({"bufferView": 0, "byteOffset": offset, "type": kind, "componentType": 5126, "count": 6});
    let gltf = json!({
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": Vec::from_iter(0..squares.len())}],
        "nodes": Vec::from_iter(squares.iter().enumerate().map(node)),
        "meshes": Vec::from_iter(squares.iter().map(mesh)),
        "materials": materials,
        "textures": [{"source": 0, "sampler": 0}],
        "samplers": [{"magFilter": 9728, "minFilter": 9728}],
        "images": [{"uri": "t.png"}],
        "accessors": ([(0, "VEC3"), (12, "VEC2"), (20, "VEC4")].map(accessor)),
        "bufferViews": [{"buffer": 0, "byteLength": 216, "byteStride": 36}],
        "buffers": [{"uri": "m.bin", "byteLength": 216}],
    });
    folder.write("m.gltf", gltf.to_string());
}

fn material(alpha_mode: &str, color: [f64; 4]) -> Value {
    json!({"alphaMode": alpha_mode, "doubleSided": true,
        "pbrMetallicRoughness": {"metallicFactor": 0, "baseColorFactor": color}})
}

fn textured(alpha_mode: &str) -> Value {
    let mut material = material(alpha_mode, [1.0; 4]);
    material["pbrMetallicRoughness"]["baseColorTexture"] = json!({"index": 0});
    material
}

/// Demands these linear colours just left and just right of the middle.
#[track_caller]
fn check_halves(picture: &RgbImage, expected: [[f64; 3]; 2], what: &str) {
    for (x, color) in [30, 33].into_iter().zip(expected) {
        let (found, expected) = (picture[(x, 32)].0, color.map(encode));
        assert!(distance(found, expected) <= 2, "{what}: {found:?} for {expected:?}");
    }
}

#[test]
fn alpha_is_ignored_masks_or_blends_and_nearest_texels_stay_crisp() {
    let (folder, red) = (Folder::new(), [1.0, 0.0, 0.0]);
    let mut colored = textured("BLEND");
    colored["name"] = "colored".into();
    for (material, expected) in [
        (textured("OPAQUE"), [red, [0.0, 1.0, 0.0]]),
        (textured("MASK"), [red, [0.0, 0.0, 1.0]]),
        (textured("BLEND"), [red, [0.0, 0.2, 0.8]]),
        (colored, [[0.5, 0.0, 0.5], [0.0, 0.1, 0.9]]),
    ] {
        write_squares(&folder, &[(0.0, 0)], json!([material]));
        let stages = STAGES.map(|stage| format!("--model lambert --stage {stage}"));
        for flags in stages.into_iter().chain(["--model unlit --stage pixel".into()]) {
            check_halves(
                &folder.render(&format!("{VIEW} {flags}")),
                expected,
                &format!("{flags} {material}"),
            );
        }
    }
}

#[test]
fn blended_surfaces_are_drawn_back_to_front_and_hide_behind_opaque_ones() {
    let folder = Folder::new();
    let glass = |color| material("BLEND", color);
    let materials =
        json!([glass([1.0, 0.0, 0.0, 0.5]), glass([0.0, 1.0, 0.0, 0.5]), textured("MASK")]);
    write_squares(&folder, &[(0.2, 0), (0.1, 1), (-0.1, 2)], materials);
    for stage in STAGES {
        let draw =
            |more: &str| folder.render(&format!("{VIEW} --model lambert --stage {stage} {more}"));
        check_halves(&draw(""), [[0.75, 0.25, 0.0], [0.5, 0.25, 0.25]], stage);
        check_halves(&draw("--rotate 0,180,0"), [[0.25, 0.5, 0.25], [1.0, 0.0, 0.0]], stage);
    }
    // Within one part, the nearer square is listed first, and is turned to show its green half on the left.
    write_squares(&folder, &[(0.2, 0), (-0.2, 0)], json!([textured("BLEND")]));
    let mut gltf: Value = serde_json::from_str(&folder.read("m.gltf")).unwrap();
    gltf["nodes"][0]["scale"] = json!([-1, 1, 1]);
    folder.write("m.gltf", gltf.to_string());
    let picture = folder.render(&format!("{VIEW} --model lambert --stage pixel"));
    check_halves(&picture, [[0.8, 0.2, 0.0], [1.0, 0.0, 0.0]], "one part");
}

#[test]
fn holes_are_not_covered_and_let_the_light_through() {
    let folder = Folder::new();
    let covered = |alpha_mode: &str| {
        write_squares(&folder, &[(0.0, 0)], json!([textured(alpha_mode)]));
        number(&folder.json(&format!("diff {VIEW}")), "/covered_pixels")
    };
    let whole = covered("OPAQUE");
    assert_eq!([covered("MASK"), covered("BLEND")], [whole / 2.0, whole]);

    // The camera stands between a mask and the wall that it shades.
    let materials = json!([textured("MASK"), material("OPAQUE", [1.0; 4])]);
    write_squares(&folder, &[(1.0, 0), (-1.0, 1)], materials);
    let flags = "--mesh m.gltf --size 64x64 --camera 0,0,0.3 --light 0,0,1 --ambient 0 --shadows";
    let picture = folder.render(&format!("{flags} --model lambert --stage pixel"));
    check_halves(&picture, [[0.0; 3], [1.0; 3]], "shadow");
}

#[test]
fn unlit_and_emissive_materials_need_no_light() {
    let folder = Folder::new();
    let (mut unlit, mut glowing) = (textured("OPAQUE"), material("OPAQUE", [0.0, 0.0, 0.0, 1.0]));
    unlit["extensions"]["KHR_materials_unlit"] = json!({});
    (glowing["emissiveFactor"], glowing["emissiveTexture"]) =
        (json!([1, 1, 1]), json!({"index": 0}));
    for material in [unlit, glowing] {
        write_squares(&folder, &[(0.0, 0)], json!([material]));
        for stage in STAGES {
            let flags =
                format!("--mesh m.gltf --size 64x64 --model ggx --stage {stage} --ambient 0.3");
            let picture = folder.render(&format!("{flags} --light 0,0,-1 --light 0,1,-1"));
            check_halves(&picture, [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0]], stage);
        }
    }
}

#[test]
fn blenders_half_specular_is_a_faint_highlight_under_ggx() {
    let folder = Folder::new();
    folder.write("m.obj", format!("mtllib m.mtl\nusemtl a\n{}", crate::support::TRIANGLE));
    folder.write(
        "m.mtl",
        "# Blender 4.0 MTL File\nnewmtl a\nNs 250\nKd 0.2 0.2 0.2\nKs 0.5 0.5 0.5\n",
    );
    let draw = |more: &str| {
        folder.render(&format!(
            "--mesh m.obj --model ggx --stage pixel --size 40x40 --light 0,0,1 {more}"
        ))
    };
    assert_eq!(differing(&draw(""), &draw("--specular 0.04"), 1), 0);
    assert!(differing(&draw(""), &draw("--specular 0.5"), 20) > 50);
}
