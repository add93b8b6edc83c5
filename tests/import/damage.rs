//! Cut and mutated samples give a well-formed mesh or an error that names the file, never a panic.

use std::fs::File;

use fastrand::Rng;
use serde_json::json;
use shadelab::import;
use shadelab::scene::limits::MAX_FILE_BYTES;

use crate::support::*;
use crate::{compression, fbx, gltf, maps, nodes, ply, stl};

fn samples() -> [(&'static str, Vec<u8>); 7] {
    [
        ("house.obj", HOUSE_OBJ.into()),
        ("text.ply", TETRAHEDRON_PLY.into()),
        ("binary.ply", ply::binary(false)),
        ("text.stl", TETRAHEDRON_STL.into()),
        ("binary.stl", stl::binary()),
        ("text.gltf", TRIANGLE_GLTF.into()),
        ("binary.glb", gltf::glb()),
    ]
}

fn mutated(sample: &[u8], rng: &mut Rng) -> Vec<u8> {
    const WORDS: [&str; 10] =
        ["", "0", "-1", "9", "4294967295", "1e38", "1e308", "1e-320", "nan", "\n"];
    let mut bytes = sample.to_vec();
    for _ in 0..rng.usize(1..4) {
        let at = rng.usize(..bytes.len());
        let digit = (at..bytes.len()).find(|&at| bytes[at].is_ascii_digit());
        match digit {
            Some(at) if rng.u8(..3) > 0 => {
                _ = bytes.splice(at..=at, rng.choice(WORDS).unwrap().bytes())
            }
            _ => bytes[at] = rng.u8(..),
        }
    }
    bytes
}

#[test]
fn cut_files_are_noticed() {
    let folder = Folder::new();
    for (name, bytes) in samples() {
        for length in 0..bytes.len() {
            let result = folder.try_load(name, &bytes[..length]);
            // OBJ has no end mark, and the others may lose the name or line break after theirs.
            let may_load =
                name.ends_with(".obj") || length + " tetrahedron\n".len() + 5 >= bytes.len();
            assert!(may_load || result.is_err(), "{name} cut to {length} bytes");
        }
    }
}

#[test]
fn mutated_files_load_or_are_refused() {
    let folder = Folder::new();
    let mut rng = Rng::with_seed(3);
    for (name, bytes) in samples() {
        let mut loaded = 0;
        for _ in 0..500 {
            folder.write("house.mtl", mutated(HOUSE_MTL.as_bytes(), &mut rng));
            loaded += usize::from(folder.try_load(name, mutated(&bytes, &mut rng)).is_ok());
        }
        assert!((1..500).contains(&loaded), "{name}: {loaded} loaded");
    }
}

#[test]
fn mutated_materials_and_scenes_load_or_are_refused() {
    const LIBRARY: &str = "newmtl m\nKd 0.5\nKs 0.5\nNs 30\nd 0.5\nmap_Kd -s 2 2 -o 1 1 a.png
bump -bm 2 -s 3 3 a.png\nmap_d b.png\nmap_Ns a.png\nmap_Pm b.png\nmap_Ke a.png";
    let folder = Folder::new();
    folder.write("a.png", small_png());
    folder.write("b.png", png(&[[1, 2, 3, 4]]));
    let mut rng = Rng::with_seed(4);
    let [draco, meshopt] = compression::documents();
    for (name, text) in [
        ("a.obj", TEXTURED.into()),
        ("maps.gltf", maps::textured(maps::every_map(), &[])),
        ("rig.gltf", nodes::rigged()),
        ("draco.gltf", draco),
        ("meshopt.gltf", meshopt),
        ("a.fbx", fbx::textured("NormalMap", Some(&png(&[UNBENT])))),
    ] {
        let mut loaded = 0;
        for _ in 0..300 {
            folder.write("a.mtl", mutated(LIBRARY.as_bytes(), &mut rng));
            loaded +=
                usize::from(folder.try_load(name, mutated(text.as_bytes(), &mut rng)).is_ok());
        }
        assert!((1..300).contains(&loaded), "{name}: {loaded} loaded");
    }
}

#[test]
fn an_unknown_format_lists_the_known_ones() {
    assert_refused("a.blend", "", ".obj, .gltf, .glb, .fbx, .ply, .stl");
}

#[test]
fn a_file_past_the_size_limit_is_refused_unread() {
    let folder = Folder::new();
    for extension in import::EXTENSIONS {
        let path = folder.write(&format!("a.{extension}"), "");
        File::create(&path).unwrap().set_len(MAX_FILE_BYTES + 1).unwrap();
        let error = import::load(&path, &Default::default()).unwrap_err();
        assert!(format!("{error:#}").contains("limit of 2 GiB"));
    }
}

#[test]
fn a_tail_of_zeros_is_noticed() {
    let folder = Folder::new();
    for (name, bytes) in samples() {
        // The zeros must cover a whole record, or they might be the numbers that were meant.
        let shortest = match name {
            "binary.ply" => 13,
            "text.stl" => "endsolid tetrahedron\n".len(),
            "binary.stl" => 50,
            _ => 8,
        };
        for zeros in shortest..=bytes.len() {
            let mut damaged = bytes.clone();
            damaged[bytes.len() - zeros..].fill(0);
            assert!(folder.try_load(name, damaged).is_err(), "{name} with {zeros} zeros");
        }
    }
    let zero_filled =
        |bytes: &[u8], zeros| [&bytes[..bytes.len() - zeros], &vec![0; zeros]].concat();
    assert_refused("a.obj", zero_filled(HOUSE_OBJ.as_bytes(), 30), "zero bytes");
    assert_refused("a.ply", zero_filled(TETRAHEDRON_PLY.as_bytes(), 3), "zero bytes");
    assert_refused("a.ply", zero_filled(&ply::binary(true), 30), "zero bytes");
    assert_refused("a.stl", zero_filled(&stl::binary(), 70), "zero bytes");
}

#[test]
fn a_tail_of_zeros_is_noticed_in_a_gltf_buffer() {
    let positions = FACES.as_flattened().iter().flat_map(|&index| CORNERS[index as usize]);
    let soup = Vec::from_iter(positions.flat_map(f32::to_le_bytes));
    let indices = Vec::from_iter((0..12_u32).flat_map(u32::to_le_bytes));
    let normals = Vec::from_iter([1_f32; 36].into_iter().flat_map(f32::to_le_bytes));
    let folder = Folder::new();
    for (last, primitive) in [
        (&soup, json!({ "attributes": { "POSITION": 1 } })),
        (&normals, json!({ "attributes": { "POSITION": 0, "NORMAL": 1 } })),
        (&indices, json!({ "attributes": { "POSITION": 0 }, "indices": 2 })),
    ] {
        let list = |offset, component, shape| json!({ "bufferView": 0, "byteOffset": offset, "count": 12, "componentType": component, "type": shape });
        let mut buffer = [&soup[..], last].concat();
        let text = json!({
            "asset": { "version": "2.0" },
            "meshes": [{ "primitives": [primitive] }],
            "accessors": [list(0, 5126, "VEC3"), list(144, 5126, "VEC3"), list(144, 5125, "SCALAR")],
            "bufferViews": [{ "buffer": 0, "byteLength": buffer.len() }],
            "buffers": [{ "uri": "a.bin" }],
        });
        folder.write("a.bin", &buffer);
        assert_eq!(folder.load("a.gltf", text.to_string()).mesh.triangle_count(), 4);
        buffer[soup.len() + last.len() / 2..].fill(0);
        folder.write("a.bin", &buffer);
        assert!(folder.try_load("a.gltf", text.to_string()).unwrap_err().contains("zero bytes"));
    }
}

#[test]
fn a_gap_of_zeros_in_text_is_noticed() {
    let gap = "\0".repeat(512);
    let text = HOUSE_OBJ.replacen("\nf ", &format!("\n{gap}f "), 1);
    assert_refused("a.obj", text, "zero bytes");
    let text = TETRAHEDRON_STL.replacen("endfacet", &format!("endfacet{gap}"), 1);
    assert_refused("a.stl", text, "line 8: it is cut short or corrupt: zero bytes");
}

#[test]
fn padding_is_not_damage() {
    let folder = Folder::new();
    for (name, bytes) in samples() {
        let clean = folder.load(name, &bytes).mesh;
        let mut paddings = vec![b"\n".to_vec(), b"\r\n\r\n \n".to_vec(), vec![0], vec![0; 4]];
        if name != "house.obj" {
            paddings.push(vec![0; 4096]);
        }
        if name != "text.gltf" {
            paddings.push(vec![0x1a; 100]);
        }
        if name.starts_with("binary") || name == "text.ply" {
            paddings.push("Written by an exporter that signs its files at some length\n".into());
        }
        for padding in paddings {
            let padded = folder.load(name, [&bytes[..], &padding].concat());
            assert_eq!(padded.mesh, clean, "{name} and {padding:?}");
        }
    }
}

#[test]
fn a_count_that_is_too_low_is_noticed() {
    for count in 0..4 {
        let lower = |bytes: &[u8]| {
            let at = bytes.windows(6).position(|window| window == b"face 4").unwrap();
            [&bytes[..at + 5], &[b'0' + count], &bytes[at + 6..]].concat()
        };
        for bytes in [TETRAHEDRON_PLY.into(), ply::binary(false), ply::binary(true)] {
            assert_refused("a.ply", lower(&bytes), "a count in the header is too low");
        }
    }
    let mut bytes = stl::binary();
    bytes[80] = 3;
    assert_refused("a.stl", bytes, "claims 3 triangles, and the file holds 4");
    let edits = [
        ("/accessors/1", json!({ "count": 6, "bufferView": null })),
        (
            "/meshes/0/primitives/0",
            json!({ "indices": null, "attributes": { "POSITION": 0, "NORMAL": 1 } }),
        ),
    ];
    assert_refused("a.gltf", gltf::edited(&edits), "POSITION's count is too low");
}
