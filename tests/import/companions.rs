//! Where a mesh's libraries, textures and buffers are read from.

use std::path::{Path, PathBuf};

use serde_json::json;
use shadelab::import::{self, Imported, Options};

use crate::gltf;
use crate::support::*;

fn load(path: &Path, assets: &[&Path]) -> Result<Imported, String> {
    let assets = assets.iter().map(|folder| folder.to_path_buf()).collect();
    import::load(path, &Options { assets, ..Options::default() })
        .map_err(|error| format!("{error:#}"))
}

fn is_textured(imported: &Imported) -> bool {
    imported.mesh.parts[0].material.texture.is_some()
}

/// Writes a mesh in each format that names this texture, under `pack/models`.
fn meshes_naming(folder: &Folder, texture: &str) -> [PathBuf; 3] {
    folder.write("pack/models/a.mtl", format!("newmtl m\nmap_Kd {texture}"));
    let ply = format!(
        "ply\nformat ascii 1.0\ncomment TextureFile {texture}\nelement vertex 3\nproperty float x
property float y\nproperty float z\nproperty float u\nproperty float v\nelement face 1
property list uchar int vertex_indices\nend_header\n0 0 0 0 0\n1 0 0 1 0\n0 1 0 0 1\n3 0 1 2"
    );
    let gltf = gltf::edited(&[
        ("/materials/0/pbrMetallicRoughness", json!({ "baseColorTexture": { "index": 0 } })),
        ("", json!({ "textures": [{ "source": 0 }], "images": [{ "uri": texture }] })),
    ]);
    [("obj", TEXTURED), ("ply", &ply), ("gltf", &gltf)]
        .map(|(extension, text)| folder.write(&format!("pack/models/a.{extension}"), text))
}

#[test]
fn a_texture_under_the_parent_folder_is_read() {
    let folder = Folder::new();
    let image = folder.write("pack/maps/a.png", small_png());
    for name in ["../maps/a.png", image.to_str().unwrap()] {
        for mesh in meshes_naming(&folder, name) {
            assert!(is_textured(&load(&mesh, &[]).unwrap()), "{name} in {mesh:?}");
        }
    }
}

#[test]
fn a_texture_elsewhere_needs_an_assets_folder() {
    let folder = Folder::new();
    let image = folder.write("photos/a.png", small_png());
    let photos = folder.path("photos");
    let mut names = vec!["../../photos/a.png", image.to_str().unwrap()];
    #[cfg(unix)]
    {
        std::fs::create_dir_all(folder.path("pack/models")).unwrap();
        std::os::unix::fs::symlink(&image, folder.path("pack/models/link.png")).unwrap();
        std::os::unix::fs::symlink(&photos, folder.path("pack/models/maps")).unwrap();
        names.extend(["link.png", "maps/a.png"]);
    }
    for name in names {
        for mesh in meshes_naming(&folder, name) {
            let imported = load(&mesh, &[]).unwrap();
            assert!(!is_textured(&imported), "{name} in {mesh:?}");
            assert!(imported.warnings[0].ends_with(&format!("--assets {}", photos.display())));
            assert!(imported.files.contains(&image) && imported.stand_ins.len() == 1);
            assert!(is_textured(&load(&mesh, &[&photos]).unwrap()), "{name} in {mesh:?}");
        }
    }
}

#[test]
fn the_search_goes_on_past_a_file_elsewhere_and_into_the_assets_folders() {
    let folder = Folder::new();
    folder.write("photos/a.png", "not the one");
    folder.write("pack/models/a.png", small_png());
    for mesh in meshes_naming(&folder, "../../photos/a.png") {
        assert!(is_textured(&load(&mesh, &[]).unwrap()));
    }
    folder.write("store/maps/b.png", small_png());
    for mesh in meshes_naming(&folder, r"C:\art\Maps\B.png") {
        let assets = [&*folder.path("photos"), &folder.path("store")];
        assert!(is_textured(&load(&mesh, &assets).unwrap()));
        assert!(
            load(&mesh, &[&folder.path("gone")]).unwrap_err().contains("gone: there is no such")
        );
    }
}

#[test]
fn a_library_does_not_widen_what_the_mesh_may_read() {
    let folder = Folder::new();
    folder.write("a.png", small_png());
    folder.write("pack/a.mtl", "newmtl m\nmap_Kd ../a.png");
    folder.write("b.mtl", "newmtl m");
    for library in ["../a.mtl", "../../b.mtl"] {
        let imported = folder.load("pack/models/a.obj", TEXTURED.replace("a.mtl", library));
        assert!(!is_textured(&imported) && imported.warnings[0].contains("--assets"));
    }
}

#[test]
fn a_buffer_elsewhere_is_an_error() {
    let folder = Folder::new();
    folder.write("data/a.bin", gltf::buffer());
    let text = gltf::edited(&[("/buffers/0", json!({ "uri": "../../data/a.bin" }))]);
    let mesh = folder.write("pack/models/a.gltf", text);
    let data = folder.path("data");
    assert!(load(&mesh, &[]).unwrap_err().ends_with(&format!("--assets {}", data.display())));
    assert_eq!(load(&mesh, &[&data]).unwrap().mesh.triangle_count(), 1);
}

#[cfg(unix)]
#[test]
fn a_linked_mesh_has_companions_beside_the_link_or_its_target() {
    for place in ["store/one", "work/two"] {
        let folder = Folder::new();
        let mesh = folder.write("store/one/a.obj", TEXTURED);
        folder.write(&format!("{place}/a.mtl"), "newmtl m\nmap_Kd a.png");
        folder.write(&format!("{place}/a.png"), small_png());
        std::fs::create_dir_all(folder.path("work/two")).unwrap();
        std::os::unix::fs::symlink(mesh, folder.path("work/two/link.obj")).unwrap();
        assert!(is_textured(&load(&folder.path("work/two/link.obj"), &[]).unwrap()), "{place}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn file_names_that_are_not_utf8_stay_distinct() {
    use std::os::unix::ffi::OsStrExt;
    let folder = Folder::new();
    let path = |name: &[u8]| folder.path("").join(std::ffi::OsStr::from_bytes(name));
    std::fs::write(path(b"\xe8.png"), "not the one").unwrap();
    std::fs::write(path(b"\xe9.png"), small_png()).unwrap();
    folder.write("a.mtl", b"newmtl m\nmap_Kd \xe9.png");
    assert!(is_textured(&folder.load("a.obj", TEXTURED)));
}

#[test]
fn every_file_that_is_named_is_listed() {
    let folder = Folder::new();
    for name in ["bad.png", "bump.png", "idle.png", "stranger.png"] {
        folder.write(name, "");
    }
    let library = "newmtl m\nmap_Kd bad.png\nbump -bm 2 bump.png\nmap_Ks gone.png
newmtl idle\nmap_Pm idle.png";
    folder.write("a.mtl", library);
    let expected = ["a.mtl", "a.obj", "bad.png", "bump.png", "idle.png"];
    assert_eq!(folder.load("a.obj", TEXTURED).files, expected.map(|name| folder.path(name)));

    folder.write("a.bin", gltf::buffer());
    folder.write("idle.bin", "");
    let text = gltf::edited(&[(
        "",
        json!({ "buffers": [{ "uri": "a.bin" }, { "uri": "idle.bin" }], "images": [{ "uri": "idle.png" }] }),
    )]);
    let expected = ["a.bin", "a.gltf", "idle.bin", "idle.png"];
    assert_eq!(folder.load("a.gltf", text).files, expected.map(|name| folder.path(name)));
}

#[test]
fn a_texture_is_found_in_a_packs_usual_folder() {
    for place in ["pack/obj/Textures", "pack/textures", "pack/texture"] {
        let folder = Folder::new();
        folder.write(&format!("{place}/wood.png"), small_png());
        folder.write("pack/obj/a.mtl", "newmtl m\nmap_Kd D:\\work\\wood.png");
        assert!(folder.load("pack/obj/a.obj", TEXTURED).mesh.parts[0].material.texture.is_some());
    }
}
