//! Cut and mutated samples give a well-formed mesh or an error that names the file, never a panic.

use std::fs::File;

use fastrand::Rng;
use shadelab::import;
use shadelab::scene::limits::MAX_FILE_BYTES;

use crate::support::*;
use crate::{gltf, ply, stl};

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
fn an_unknown_format_lists_the_known_ones() {
    assert_refused("a.fbx", "", ".obj, .gltf, .glb, .ply, .stl");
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
