//! The baked stage: our own bakes against the ray caster, and users' lightmaps against the formulas.

use base64::Engine;
use glam::{DVec3, DVec4, dvec3};
use image::{Rgba, Rgba32FImage, RgbaImage};
use serde_json::json;

use crate::reference::{BULB, Hit, Lamp, PLAIN, SUN, Setup, decode, encode};
use crate::support::{Folder, TRIANGLE, differing, distance, files, number};

const SPOT: Lamp = Lamp {
    vector: dvec3(0.2, 1.5, 1.5),
    range: Some(4.0),
    cone: Some((dvec3(0.0, -1.0, -1.0), 10.0, 30.0)),
    ..BULB
};
const LAMPS: [Lamp; 3] = [SUN, BULB, SPOT];

/// The first so many lamps whole, and the others' diffuse light.
fn expected(hit: &Hit, model: &str, pixel_lights: usize, per_vertex: bool) -> DVec3 {
    let (first, rest) = LAMPS.split_at(pixel_lights);
    let diffuse = if model == "half-lambert" { model } else { "lambert" };
    let baked = match per_vertex {
        true => hit.per_vertex(diffuse, &PLAIN, rest),
        false => hit.per_pixel(diffuse, &PLAIN, hit.normal(), rest),
    };
    PLAIN.glow() + hit.per_pixel(model, &PLAIN, hit.normal(), first) + baked
}

#[test]
fn baked_light_matches_the_reference_from_both_sides() {
    let folder = Folder::new();
    let behind = Setup { degrees: dvec3(10.0, 200.0, 0.0), ..Setup::triangle() };
    for setup in [Setup::sphere(), behind] {
        let (flags, hits) = (setup.flags(&folder, &LAMPS), setup.cast());
        for (model, pixel_lights, into) in [
            ("half-lambert", 0, "lightmap"),
            ("ggx", 1, "lightmap"),
            ("lambert", 0, "vertex"),
            ("blinn-phong", 2, "vertex"),
            ("phong", 9, "vertex"),
        ] {
            let how = format!("--model {model} --pixel-lights {pixel_lights} --bake {into}");
            let picture =
                folder.render(&format!("{flags} --stage baked --lightmap-size 512 {how}"));
            hits.check(&picture, 2, &how, |hit| {
                expected(hit, model, pixel_lights.min(3), into == "vertex")
            });
        }
    }
}

#[test]
fn no_seam_shows_and_creases_stay_sharp() {
    let folder = Folder::new();
    for mesh in ["sphere", "knot", "cube --rotate 30,40,0", "torus --triangles 20k"] {
        let flags = format!(
            "--mesh {mesh} --model half-lambert --size 400x300 --light -1,1,1 --point-light 2,0,2"
        );
        let baked = folder.render(&format!("{flags} --stage baked --lightmap-size 384"));
        assert_eq!(
            differing(&baked, &folder.render(&format!("{flags} --stage pixel")), 4),
            0,
            "{mesh}"
        );
    }
}

#[test]
fn shadows_are_baked_and_then_cost_a_frame_nothing() {
    let folder = Folder::new();
    let flags = "--mesh knot --triangles 3000 --model lambert --size 200x150";
    let [plain, live, baked, both] =
        ["pixel", "pixel --shadows", "baked --shadows", "baked --shadows --pixel-lights 1"]
            .map(|stage| folder.render(&format!("{flags} --stage {stage}")));
    let in_shadow = differing(&plain, &live, 12);
    assert!(in_shadow > 300 && differing(&baked, &live, 12) < in_shadow / 8);
    assert_eq!(differing(&both, &live, 1), 0);

    let vertices = |shadows: &str| {
        let report = folder
            .json(&format!("bench --time 0.05 {flags} --stage baked --bake vertex {shadows}"));
        assert!(report["results"][0]["shadow_ms"].is_null());
        number(&report, "/results/0/vertex_invocations")
    };
    assert_eq!(vertices("--shadows"), vertices(""));
}

/// A square that faces +Z. Its second UVs cover the unit square's left `share`, and its first are all 0.
fn square(share: f32, material: serde_json::Value) -> String {
    let corners = [[0_f32, 1.], [1., 1.], [1., 0.], [0., 1.], [1., 0.], [0., 0.]];
    let mut floats = Vec::from_iter(corners.iter().flat_map(|[u, v]| [u - 0.5, 0.5 - v, 0.0]));
    floats.extend(corners.iter().flat_map(|[u, v]| [u * share, *v]).chain([0.0; 12]));
    let data = base64::engine::general_purpose::STANDARD.encode(bytemuck::cast_slice(&floats));
    let accessor = |offset: u32, kind: &str| json!({"bufferView": 0, "byteOffset": offset, "componentType": 5126, "count": 6, "type": kind});
    let attributes = json!({"POSITION": 0, "TEXCOORD_1": 1, "TEXCOORD_0": 2});
    json!({
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": attributes, "material": 0}]}],
        "materials": [material],
        "accessors": [accessor(0, "VEC3"), accessor(72, "VEC2"), accessor(120, "VEC2")],
        "bufferViews": [{"buffer": 0, "byteLength": 168}],
        "buffers": [{"byteLength": 168, "uri": format!("data:application/octet-stream;base64,{data}")}],
    })
    .to_string()
}

fn metal(metalness: f64) -> serde_json::Value {
    json!({"pbrMetallicRoughness": {"metallicFactor": metalness}})
}

#[test]
fn a_metal_and_an_environment_look_as_they_do_per_pixel() {
    let folder = Folder::new();
    folder.write("square.gltf", square(1.0, metal(0.5)));
    let flags =
        "--mesh square.gltf --model lambert --size 64x48 --rotate 20,30,0 --lightmap-size 32";
    for light in ["--ambient 0.2", "--environment studio"] {
        let [baked, live] = ["baked", "pixel"]
            .map(|stage| folder.render(&format!("{flags} {light} --stage {stage}")));
        assert_eq!(differing(&baked, &live, 1), 0, "{light}");
    }
}

#[test]
fn a_bake_is_reported_apart_and_uses_the_files_uvs_if_they_are_fit() {
    let folder = Folder::new();
    let flags = "diff --mesh square.gltf --size 64x48 --stage pixel,baked --lightmap-size 64";
    folder.write("square.gltf", square(0.5, metal(0.0)));
    let bake = &folder.json(flags)["bakes"][0];
    assert_eq!(
        [&bake["label"], &bake["uvs"], &bake["size"]],
        [&json!("baked"), &json!("file"), &json!([64, 64])]
    );
    assert!(
        number(bake, "/bake_ms") > 0.0 && (32_768.0..33_000.0).contains(&number(bake, "/bytes"))
    );
    // Now they reach beyond the lightmap.
    folder.write("square.gltf", square(3.0, metal(0.0)));
    assert!(folder.run(flags).contains("Baked:  baked: 64x64, unwrapped in"));
}

/// The square fills the picture, at about 1.5 from the eye.
const FILLED: &str = "--mesh square.gltf --scale 2.2 --camera 0,0,1.5 --fov 60 --size 32x32 --model lambert --stage baked";

#[test]
fn each_encoding_matches_its_formula() {
    let (folder, mut rng) = (Folder::new(), fastrand::Rng::with_seed(15));
    folder.write("square.gltf", square(1.0, metal(0.0)));
    type Formula = fn(DVec3, f64, DVec4, DVec3, bool) -> DVec3;
    let formulas: [(&str, &str, Formula); 6] = [
        ("hdr", "", |a, _, _, _, _| a),
        ("dldr", "", |a, _, _, _, gamma| a * if gamma { 2.0 } else { 4.59 }),
        ("rgbm", "", |a, m, _, _, gamma| a * if gamma { 5.0 * m } else { 34.493242 * m.powf(2.2) }),
        ("directional", "--rotate 0,30,0", |a, _, b, _, _| {
            a * (dvec3(0.5, 0.0, 0.75_f64.sqrt()).dot(b.truncate() - 0.5) + 0.5) / b.w.max(0.0001)
        }),
        ("dual", "", |_, _, _, b, _| b),
        ("dual", "--camera 0,0,9 --fov 10", |a, _, _, _, _| a),
    ];
    for (name, more, formula) in formulas {
        for (space, gamma) in [("linear", false), ("gamma", true)] {
            let [a, b] = [(); 2].map(|()| [(); 4].map(|()| rng.u8(60..190)));
            for (file, texel) in [("a.png", a), ("b.png", b)] {
                // The second UVs put the image's left half, and not this corner, at the pixel that we read.
                let texel = |x, y| Rgba(if x >= 4 || y == 0 { [255; 4] } else { texel });
                RgbaImage::from_fn(8, 8, texel).save(folder.path(file)).unwrap();
            }
            let stored = |texel: [u8; 4]| DVec4::from(texel.map(f64::from)) / 255.0;
            let color = |texel: [u8; 4]| match gamma {
                true => stored(texel).truncate(),
                false => DVec4::from(texel.map(decode)).truncate(),
            };
            let light = 0.4 * formula(color(a), stored(a).w, stored(b), color(b), gamma);
            let expected = light
                .to_array()
                .map(|it| if gamma { (255.0 * it).round() as u8 } else { encode(it) });
            let view = match more.starts_with("--camera") {
                true => FILLED.replace("--camera 0,0,1.5 --fov 60", more),
                false => format!("{FILLED} {more}"),
            };
            let how =
                format!("--lightmap a.png,b.png --lightmap-encoding {name} --color-space {space}");
            let found = folder.render(&format!("{view} --albedo 0.4 {how}")).get_pixel(6, 16).0;
            assert!(distance(found, expected) <= 1, "{how} {more}: {found:?} for {expected:?}");
        }
    }
}

#[test]
fn float_lightmaps_hold_more_than_white_and_take_live_lights_on_top() {
    let folder = Folder::new();
    folder.write("square.gltf", square(1.0, metal(0.0)));
    let floats =
        image::DynamicImage::from(Rgba32FImage::from_pixel(3, 2, Rgba([4.0, 1.0, 0.5, 1.0])));
    floats.save(folder.path("light.exr")).unwrap();
    floats.to_rgb32f().save(folder.path("light.hdr")).unwrap();
    for (file, more, lamp) in [("light.exr", "", 0.0), ("light.hdr", "--pixel-lights 1", 2.0)] {
        let flags = format!("{FILLED} --albedo 0.1 --light 0,0,1:2 --lightmap {file} {more}");
        let expected = [4.0, 1.0, 0.5].map(|light| encode(0.1 * (light + lamp)));
        assert!(distance(folder.render(&flags).get_pixel(16, 16).0, expected) <= 1, "{file}");
    }
}

#[test]
fn a_users_encoding_has_the_form_of_ours_and_is_saved_with_the_scene() {
    let folder = Folder::new();
    folder.write("square.gltf", square(1.0, metal(0.0)));
    folder.paint("art/a.png", [90, 60, 30]);
    // Its own names may be any of ours.
    folder.write(
        "art/mine.glsl",
        folder.run("model rgbm") + "const float material = 1.0, SURFACE = 2.0;",
    );
    let flags = format!("{FILLED} --albedo 0.1 --lightmap art/a.png --lightmap-encoding");
    let own = folder.render(&format!("{flags} art/mine.glsl --save-scene art/scene.toml"));
    assert_eq!(own, folder.render(&format!("{flags} rgbm")));
    assert_eq!(own, folder.render("--scene art/scene.toml"));
}

#[test]
fn what_cannot_be_baked_or_decoded_is_refused_with_the_way_out() {
    let folder = Folder::new();
    folder.write("bare.obj", "v -1 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    folder.paint("a.png", [9; 3]);
    folder.write("cut.exr", b"v/1\x01\x02\0\0\0chan");
    folder.write("empty.glsl", "float f() { return 1.0; }");
    folder.write("typo.glsl", "vec3 decode_lightmap(Lightmap it) {\n    return it.colour.rgb;\n}");
    folder.write("form.glsl", "vec3 decode_lightmap(vec4 texel) { return texel.rgb; }");
    for (flags, status, cause) in [
        ("--model oren-nayar", 1, "diffuse term depends on the eye"),
        ("--mesh bare.obj --lightmap a.png", 1, "UVs"),
        ("--mesh bare.obj --lightmap a.png --texture checker", 1, "UVs"),
        ("--lightmap missing.png", 1, "missing.png"),
        ("--lightmap cut.exr", 1, "cut.exr"),
        ("--lightmap a.png,a.png,a.png", 2, "one image, or two"),
        ("--lightmap a.png --bake vertex", 2, "--lightmap none"),
        ("--lightmap a.png --lightmap-encoding dual", 2, "--lightmap A,B"),
        ("--lightmap-encoding rgbe", 2, "hdr, dldr, rgbm, directional, dual"),
        ("--lightmap-encoding empty.glsl", 2, "vec3 decode_lightmap(Lightmap lightmap)"),
        ("--lightmap a.png --lightmap-encoding typo.glsl", 1, "typo.glsl:2"),
        ("--lightmap a.png --lightmap-encoding form.glsl", 1, "form.glsl"),
        ("--lightmap-size 0", 2, "--lightmap-size"),
        ("--lightmap-size 100000", 2, "--lightmap-size"),
        ("--mesh knot --lightmap-size 4", 1, "raise --lightmap-size"),
    ] {
        let model = if flags.contains("--model") { "" } else { "--model lambert" };
        folder.refuses(&format!("render -o out.png --stage baked {model} {flags}"), status, cause);
    }
    // With a lightmap of the user's, nothing of the model is baked.
    folder.render("--size 16x16 --stage baked --model oren-nayar --lightmap a.png");
    let unused = folder.json("diff --size 32x32 --lightmap a.png");
    assert!(unused["warnings"].to_string().contains("--stage baked"));
}

#[test]
fn each_engines_scene_file_draws_for_a_users_mesh() {
    let (folder, scenes) = (Folder::new(), files("examples/scenes", "toml"));
    folder.write("mine.obj", TRIANGLE);
    assert_eq!(scenes.len(), 3);
    for scene in scenes {
        std::fs::copy(scene, folder.path("engine.toml")).unwrap();
        let report =
            folder.json("diff --scene engine.toml --mesh mine.obj --size 32x24 --lightmap-size 32");
        assert_eq!(report["warnings"], json!([]));
    }
}
