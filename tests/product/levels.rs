//! Levels: the camera's target, and a file's own units, cameras, lights and nodes.

use base64::Engine;
use glam::{DVec3, dvec3};
use serde_json::json;
use shadelab::scene::MAX_LIGHTS;

use crate::support::{Folder, differing, distance, number};

const ONE: &str = "--model blinn-phong --stage pixel --size 64x48";

/// A room of 8 by 4 by 8 units that is seen from inside, and a crate in it. Each unit is `unit`
/// long, and the room's middle is at `origin`.
fn room(origin: DVec3, unit: f64) -> String {
    let faces =
        [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]];
    let boxes = [
        ("Room", DVec3::ZERO, dvec3(-4.0, -2.0, -4.0)),
        ("Crate", dvec3(0.5, -1.4, -1.0), DVec3::splat(0.5)),
    ];
    let mut text = String::new();
    for (name, centre, half) in boxes {
        text += &format!("o {name}\n");
        for corner in 0..8 {
            let side = DVec3::from([0, 1, 2].map(|bit| f64::from((corner >> bit & 1) * 2 - 1)));
            let at = origin + unit * (centre + side * half);
            text += &format!("v {} {} {}\n", at.x, at.y, at.z);
        }
        for face in faces {
            text += &format!("f {}\n", face.map(|corner: i32| (corner - 8).to_string()).join(" "));
        }
    }
    text
}

/// A floor of 4 by 4 metres at x = 100 and a small tile over it, with two cameras and some lamps.
pub fn stage(lamps: usize, candela: f64) -> String {
    let corners: [f32; 18] =
        [-2., 0., 2., 2., 0., 2., 2., 0., -2., -2., 0., 2., 2., 0., -2., -2., 0., -2.];
    let data = base64::engine::general_purpose::STANDARD.encode(bytemuck::bytes_of(&corners));
    let down = |degrees: f64| {
        let (sine, cosine) = (degrees.to_radians() / 2.0).sin_cos();
        [-sine, 0.0, 0.0, cosine]
    };
    let mut nodes = vec![
        json!({"name": "Floor", "mesh": 0, "translation": [100, 0, 0]}),
        json!({"name": "Tile", "mesh": 0, "translation": [101, 0.5, 0], "scale": [0.2, 0.2, 0.2]}),
        json!({"name": "Front", "camera": 0, "translation": [100, 3, 3], "rotation": down(45.0)}),
        json!({"name": "Top", "camera": 0, "translation": [100, 5, 0], "rotation": down(90.0)}),
    ];
    nodes.extend((0..lamps).map(|lamp| {
        json!({"translation": [99.5, 2 + lamp, 0], "extensions": {"KHR_lights_punctual": {"light": 0}}})
    }));
    json!({
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": Vec::from_iter(0..nodes.len())}],
        "nodes": nodes,
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}],
        "materials": [{"pbrMetallicRoughness": {"metallicFactor": 0}}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 6, "type": "VEC3"}],
        "bufferViews": [{"buffer": 0, "byteLength": 72}],
        "buffers": [{"byteLength": 72, "uri": format!("data:application/octet-stream;base64,{data}")}],
        "cameras": [{"type": "perspective", "perspective": {"yfov": 50_f64.to_radians(), "znear": 0.1}}],
        "extensions": {"KHR_lights_punctual": {"lights": [{"type": "point", "intensity": candela}]}},
    })
    .to_string()
}

#[test]
fn the_target_is_in_the_middle_and_up_is_up() {
    let folder = Folder::new();
    let flags = format!("{ONE} --scale 0.1 --background 0 --emission 1");
    // The sphere is then half way to the top, or when rolled, as far to the right.
    let lowered = "--camera 0,-1,2 --target 0,-1,0 --fov 90";
    assert_eq!(folder.render(&format!("{flags} {lowered}")).get_pixel(32, 12).0, [255; 3]);
    let rolled = folder.render(&format!("{flags} {lowered} --up -1,0,0"));
    assert_eq!([rolled.get_pixel(44, 24).0, rolled.get_pixel(32, 12).0], [[255; 3], [0; 3]]);
    let away = folder.render(&format!("{flags} --target 0,0,9"));
    assert!(away.pixels().all(|pixel| pixel.0 == [0; 3]));
}

#[test]
fn a_level_looks_the_same_from_inside_at_any_scale_and_offset() {
    let folder = Folder::new();
    let picture = |origin: DVec3, unit: f64, stage: &str| {
        folder.write("room.obj", room(origin, unit));
        let at = |x, y, z| {
            let at = origin + unit * dvec3(x, y, z);
            format!("{},{},{}", at.x, at.y, at.z)
        };
        let flags = format!("--mesh room.obj --model phong --stage {stage} --size 64x48");
        assert_eq!(folder.render(&format!("{flags} --units file")), folder.render(&flags));
        folder.render(&format!(
            "{flags} --units file --faces both --background 0,1,0 --fov 70 --camera {} --target {} --point-light {}:{}",
            at(3.95, 0.0, 3.0),
            at(0.5, -1.0, -1.0),
            at(2.0, 1.0, 1.0),
            6.0 * unit * unit
        ))
    };
    let plain = picture(DVec3::ZERO, 1.0, "pixel");
    assert!(plain.pixels().all(|pixel| pixel.0 != [0, 255, 0]), "a wall is cut away");
    assert!(plain.pixels().any(|pixel| pixel[0] > 150));
    for (origin, unit) in [(DVec3::ZERO, 1e-8), (DVec3::ZERO, 1e8), (dvec3(4e6, 90.0, -6e6), 1.0)] {
        for stage in ["pixel", "deferred"] {
            assert!(differing(&plain, &picture(origin, unit, stage), 2) <= 3, "{origin} {unit}");
        }
    }
}

#[test]
fn a_files_camera_and_lights_give_the_picture_of_the_same_ones_typed() {
    let folder = Folder::new();
    for candela in [1e-3, 5e4] {
        folder.write("stage.gltf", stage(1, candela));
        let own = "--mesh stage.gltf --file-lights";
        let report = folder.json(&format!("diff --size 64x48 {own} --file-camera Front"));
        let strength = candela * number(&report, "/scene/file_lights_factor");
        // The lamp is 2 m over the floor, so 4 would make the spot under it white.
        assert!((3.0..5.0).contains(&strength), "{strength}");
        let typed = format!(
            "{ONE} --mesh stage.gltf --units file --fov 50 --target 100,0,0 --point-light 99.5,2,0:{strength}"
        );
        for (name, place) in [("Front", "100,3,3"), ("1", "100,5,0")] {
            let expected = folder.render(&format!("{typed} --camera {place}"));
            for units in ["fit", "file"] {
                let flags = format!("{ONE} {own} --file-camera {name} --units {units}");
                assert!(differing(&folder.render(&flags), &expected, 1) <= 2, "{flags}");
                // They go where the mesh goes.
                let moved = folder.render(&format!("{flags} --scale 3 --rotate 0,70,0"));
                assert!(name == "1" || differing(&moved, &expected, 1) <= 2, "{flags}");
            }
        }
    }
    let report = folder.run("diff --size 64x48 --mesh stage.gltf --file-camera 0 --file-lights");
    assert!(report.contains("Lights: the file's, ×0.0000"), "{report}");
}

#[test]
fn lights_that_are_left_out_are_in_the_warnings() {
    let folder = Folder::new();
    folder.write("stage.gltf", stage(MAX_LIGHTS + 2, 10.0));
    let warnings = |flags: &str| {
        let flags = format!("diff --size 32x24 --mesh stage.gltf --file-camera 0 {flags}");
        folder.json(&flags)["warnings"].to_string()
    };
    assert!(warnings("--file-lights").contains(&format!("has {} lights", MAX_LIGHTS + 2)));
    assert!(!warnings("").contains("lights"));
}

#[test]
fn chosen_nodes_are_framed_alone_and_line_up_when_compared() {
    let folder = Folder::new();
    let whole = room(DVec3::ZERO, 1.0);
    folder.write("room.obj", &whole);
    folder.write("crate.obj", &whole[whole.find("o Crate").unwrap()..]);
    let alone = folder.render(&format!("{ONE} --mesh crate.obj"));
    for choice in ["--node Crate", "--node 'Cr*,*te'", "--without-node Room"] {
        assert_eq!(folder.render(&format!("{ONE} --mesh room.obj {choice}")), alone, "{choice}");
    }

    folder.write("stage.gltf", stage(1, 10.0));
    let pair = "--mesh stage.gltf --camera 0,3,0 --size 64x48 --model unlit --node Tile --vs '--node none'";
    let report = folder.json(&format!("compare --time 0.1 {pair} --save-scene pair.toml"));
    assert_eq!(report["setups"][0]["label"], "node Tile");
    let command = report["setups"][0]["command"].as_str().unwrap();
    assert!(command.contains("--fit-to stage.gltf"), "{command}");
    assert_eq!(folder.render("--scene pair.toml"), folder.render(pair));
}

#[test]
fn a_mesh_that_is_lined_up_is_seen_and_lit_as_the_first() {
    let folder = Folder::new();
    folder.write("stage.gltf", stage(1, 10.0));
    folder.write("floor.obj", "v 98 0 2\nv 102 0 2\nv 102 0 -2\nv 98 0 -2\nf 1 2 3 4\n");
    let flags =
        "--model lambert --stage pixel --size 64x48 --albedo 1 --file-camera Front --file-lights";
    let first = folder.render(&format!("{flags} --mesh stage.gltf"));
    let second = folder.render(&format!("{flags} --mesh floor.obj --fit-to stage.gltf"));
    assert!(distance(first.get_pixel(24, 24).0, second.get_pixel(24, 24).0) <= 1);
    assert!((1..200).contains(&differing(&first, &second, 1)));
}

#[test]
fn a_sweep_keeps_to_the_target_and_advice_looks_round_from_inside() {
    let folder = Folder::new();
    folder.write("room.obj", room(dvec3(500.0, 0.0, 0.0), 1.0));
    let level = "--mesh room.obj --units file --model lambert --size 64x48 --faces both";
    let sweep = folder.json(&format!("sweep --over distance --values 30,60 --time 0.05 {level}"));
    let covered = |point| number(&sweep, &format!("/points/{point}/results/0/covered_pixels"));
    assert!((3.5..6.5).contains(&(covered(0) / covered(1))), "{} {}", covered(0), covered(1));

    let inside = "--camera 501,0,1 --target 500,0,0 --point-light 500,1,0:4 --max-error 1";
    let advice = folder.json(&format!("advise {level} {inside}"));
    let worst = advice["worst_view"].as_str().unwrap();
    assert!(worst.contains("--camera 501,0,1 ") && !worst.contains("--rotate"), "{worst}");
}

#[test]
fn what_a_file_lacks_is_refused_with_what_it_has() {
    let folder = Folder::new();
    folder.write("stage.gltf", stage(0, 1.0));
    for (flags, status, cause) in [
        ("--mesh stage.gltf --file-camera Side", 1, "0 Front, 1 Top"),
        ("--mesh stage.gltf --vs '--file-camera 2'", 1, "0 Front, 1 Top"),
        ("--mesh stage.gltf --node Roof", 1, "Floor, Tile"),
        ("--mesh stage.gltf --without-node 'R*'", 1, "Floor, Tile"),
        ("--mesh stage.gltf --node a,,b", 2, "--node"),
        ("--mesh stage.gltf --file-lights", 1, "no lights"),
        ("--mesh stage.gltf --units file --camera 1,2,3 --target 1,2,3", 1, "--target"),
        ("--camera 1,2,3 --target 1,2,3", 2, "--target"),
        ("--up 0,0,0", 2, "--up"),
        ("--file-camera 0", 2, "--mesh"),
        ("--node a", 2, "--mesh"),
        ("--units metres", 2, "fit, file"),
    ] {
        folder.refuses(&format!("render -o out.png {flags}"), status, cause);
    }
}
