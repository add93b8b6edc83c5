//! Choosing nodes, and a file's own units, cameras and lights.

use glam::Vec3;
use serde_json::json;
use shadelab::import::{self, Imported, Options};
use shadelab::scene::LightKind;
use shadelab::scene::mesh::Units;

use crate::gltf::edited;
use crate::support::*;

fn load(name: &str, text: &str, options: Options) -> Result<Imported, String> {
    let folder = Folder::new();
    import::load(&folder.write(name, text), &options).map_err(|error| format!("{error:#}"))
}

fn choosing(nodes: &str, without: &str) -> Options {
    let list = |names: &str| names.split_terminator(',').map(String::from).collect();
    Options { nodes: list(nodes), without_nodes: list(without), ..Options::default() }
}

#[test]
fn nodes_are_chosen_with_their_children() {
    let gltf = edited(&[(
        "",
        json!({ "scenes": null, "nodes": [
            { "name": "hero", "children": [1, 2, 4] },
            { "name": "sword?", "mesh": 0 },
            { "name": "shield", "mesh": 0 },
            { "name": "tree", "mesh": 0 },
            { "name": "bone" },
        ] }),
    )]);
    let obj =
        "v 0 0 0\nv 1 0 0\nv 0 1 0\no hero\ng sword?\nf 1 2 3\ng shield\nf 1 2 3\no tree\nf 1 2 3";
    for (name, text) in [("a.gltf", gltf.as_str()), ("a.obj", obj)] {
        for (nodes, without, triangles) in [
            ("", "", 3),
            ("hero", "", 2),
            ("s*d,tree", "", 2),
            ("", "s*", 1),
            ("hero", "sword?", 1),
            ("*", "hero", 1),
        ] {
            let imported = load(name, text, choosing(nodes, without)).unwrap();
            assert_eq!(imported.mesh.triangle_count(), triangles, "{name}: {nodes} but {without}");
            assert_eq!(imported.nodes, ["hero", "sword?", "shield", "tree"]);
        }
        for options in [choosing("tre?", ""), choosing("hero", "tre?")] {
            let error = load(name, text, options).unwrap_err();
            assert!(
                error.ends_with("\"tre?\". Its nodes are: hero, sword?, shield, tree"),
                "{error}"
            );
        }
        assert!(load(name, text, choosing("", "*")).unwrap_err().contains("left out"));
    }
    let error = load("a.stl", TETRAHEDRON_STL, choosing("a", "")).unwrap_err();
    assert!(error.contains("nor any named node"));
    assert_eq!(load("a.fbx", SQUARE_FBX, choosing("copy", "")).unwrap().mesh.triangle_count(), 2);
}

pub fn rigged() -> String {
    let light = |number| json!({ "KHR_lights_punctual": { "light": number } });
    let lights = json!([
        { "type": "directional", "name": "sun", "intensity": 3 },
        { "type": "spot", "color": [1, 0.5, 0], "intensity": 8, "range": 10, "spot": {} },
    ]);
    edited(&[(
        "",
        json!({
            "scenes": null,
            "nodes": [
                { "mesh": 0, "translation": [10, 0, 0], "scale": [4, 4, 4], "children": [1] },
                { "name": "eye", "camera": 0, "translation": [0, 0, 2], "rotation": [0, 1, 0, 1] },
                { "extensions": light(0), "rotation": [-1, 0, 0, 1] },
                { "extensions": light(1), "translation": [10, 0, 3] },
            ],
            "cameras": [{ "type": "perspective", "perspective": { "yfov": 0.5 } }],
            "extensions": { "KHR_lights_punctual": { "lights": lights } },
        }),
    )])
}

#[test]
fn cameras_and_lights_keep_their_place_against_the_mesh() {
    let in_units =
        |units| load("a.gltf", &rigged(), Options { units, ..Options::default() }).unwrap();
    let (file, fit) = (in_units(Units::File), in_units(Units::Fit));
    assert_eq!(file.mesh.positions[0], Vec3::new(10.0, 0.0, 0.0));
    let (camera, sun, spot) = (&file.cameras[0], &file.lights[0], &file.lights[1]);
    assert_eq!((camera.name.as_str(), camera.position), ("eye", Vec3::new(10.0, 0.0, 8.0)));
    assert!(
        camera.direction.abs_diff_eq(Vec3::NEG_X, 1e-6) && camera.up.abs_diff_eq(Vec3::Y, 1e-6)
    );
    assert_eq!(camera.fov, 0.5_f32.to_degrees());
    assert_eq!(
        (sun.name.as_str(), sun.kind, sun.color),
        ("sun", LightKind::Directional, Vec3::splat(3.0))
    );
    assert!(sun.vector.abs_diff_eq(Vec3::Y, 1e-6));
    assert_eq!((spot.color, spot.range), (Vec3::new(8.0, 4.0, 0.0), Some(10.0)));
    assert_eq!(spot.cone.map(|cone| (cone.direction, cone.outer)), Some((Vec3::NEG_Z, 45.0)));

    // In either space, a vertex is seen in the same direction and gets the same light.
    let seen = |it: &Imported| (it.mesh.positions[1] - it.cameras[0].position).normalize();
    assert!(seen(&fit).abs_diff_eq(seen(&file), 1e-6));
    let lit = |it: &Imported| {
        let distance = it.lights[1].vector.distance(it.mesh.positions[1]);
        it.lights[1].color / distance.powi(2) * (1.0 - distance / it.lights[1].range.unwrap())
    };
    assert!(lit(&fit).abs_diff_eq(lit(&file), 1e-5));
    assert_eq!(fit.lights[0], *sun);
}
