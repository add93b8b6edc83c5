//! OBJ and MTL.

use std::sync::Arc;

use glam::{Vec2, Vec3};
use shadelab::scene::material::Material;
use shadelab::scene::mesh::Faces;
use shadelab::scene::texture::Wrap;

use crate::support::*;

const VERTICES: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\n";

#[test]
fn materials_become_parts() {
    let folder = Folder::new();
    folder.write("house.mtl", HOUSE_MTL);
    let house = folder.load("house.obj", HOUSE_OBJ);
    assert!(house.warnings.is_empty());
    let [wall, roof] = &house.mesh.parts[..] else { panic!("expected two parts") };
    assert_eq!((wall.indices.len(), roof.indices.len()), (36, 12));
    assert_eq!(wall.faces, Faces::Front);
    assert_eq!(wall.material.albedo, Some(Vec3::new(0.8, 0.7, 0.6)));
    assert_eq!(wall.material.specular, Some(Vec3::splat(0.1)));
    assert_eq!(wall.material.roughness, Some(0.5));
    assert_eq!(roof.material.shininess, Some(30.0));
    assert_eq!(roof.material.emission, Some(Vec3::new(0.25, 0.0, 0.0)));
    assert_faces_outward(&house.mesh);
}

#[test]
fn the_way_a_file_is_saved_does_not_matter() {
    let ways: [fn(&str) -> Vec<u8>; 8] = [
        |text| text.replace('.', ",").replace(",mtl", ".mtl").into(),
        |text| text.replace('\n', "\r\n").into(),
        |text| text.replace('\n', "\r").into(),
        |text| text.replace(' ', " \t").trim_end().into(),
        |text| text.replace('\n', " # note\n").into(),
        |text| format!("\u{feff}{text}").into(),
        |text| [b"# caf\xe9 C:\\\n", text.as_bytes()].concat(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ];
    let folder = Folder::new();
    folder.write("house.mtl", HOUSE_MTL);
    let clean = folder.load("house.obj", HOUSE_OBJ).mesh;
    for (number, save) in ways.iter().enumerate() {
        folder.write("house.mtl", save(HOUSE_MTL));
        assert_eq!(folder.load("мой дом.OBJ", save(HOUSE_OBJ)).mesh, clean, "way {number}");
    }
}

#[test]
fn faces_may_be_relative_continued_or_early() {
    let clean = mesh("a.obj", format!("{VERTICES}f 1 2 3"));
    for text in [
        format!("{VERTICES}f -3 -2 -1"),
        format!("{VERTICES}f 1 \\\n2 \\\r\n3"),
        format!("{VERTICES}f 1// 2/0/0 3/"),
        format!("{VERTICES}f 1/1/1 2/2/2 3/3/3"),
        format!("{VERTICES}vn -nan(ind) 1.#QNAN 0\nf 1//1 2//1 3//1"),
        format!("f 1 2 3\n{VERTICES}"),
    ] {
        assert_eq!(mesh("a.obj", &text), clean, "{text}");
    }
    assert_eq!(clean.parts[0].material, Material::default());
}

#[test]
fn vertex_colours_are_decoded_from_either_range() {
    for (white, grey) in [("1", "0.7354"), ("255", "187.5")] {
        let text = format!("v 0 0 0 {white} {grey} 0\nv 1 0 0\nv 0 1 0\nf 1 2 3");
        let mesh = mesh("a.obj", text);
        assert!(mesh.parts[0].colored);
        assert!(mesh.colors[0].abs_diff_eq(Vec3::new(1.0, 0.5, 0.0), 1e-3));
        assert_eq!(mesh.colors[1], Vec3::ONE);
    }
}

#[test]
fn textures_are_found_by_another_machines_path() {
    let folder = Folder::new();
    folder.write("maps/old wood.png", small_png());
    for name in
        [r"maps\old wood.png", r"C:\Users\Ana\Maps\Old Wood.PNG", "-bm 1 \"maps/old wood.png\""]
    {
        folder.write("a.mtl", format!("newmtl m\nKd 0 0 0\nmap_Kd {name}"));
        let mesh = folder.load("a.obj", TEXTURED).mesh;
        assert!(mesh.parts[0].material.texture.is_some(), "{name}");
        assert_eq!(mesh.parts[0].material.albedo, Some(Vec3::ONE));
        assert_eq!(mesh.uvs[0], Vec2::new(0.25, 0.75));
    }
}

#[test]
fn texture_options_apply() {
    let folder = Folder::new();
    folder.write("a.png", small_png());
    folder.write("a.mtl", "newmtl m\nmap_Kd -s 2 3 1 -o 0.5 0.125 -clamp on a.png");
    let mesh = folder.load("a.obj", TEXTURED).mesh;
    assert_eq!(mesh.uvs[0], Vec2::new(1.0, 1.0 - 0.875));
    assert_eq!(mesh.parts[0].material.texture.as_ref().unwrap().wrap, [Wrap::Clamp; 2]);
}

#[test]
fn a_material_is_one_part_and_an_image_is_loaded_once() {
    let folder = Folder::new();
    folder.write("a.png", small_png());
    folder.write("a.mtl", "newmtl m\nmap_Kd a.png\nnewmtl\nmap_Kd a.png");
    let text = format!("{TEXTURED}usemtl\nf 1/1 2/1 3/1\nusemtl m\nf 1/1 2/1 3/1");
    let parts = folder.load("a.obj", text).mesh.parts;
    assert_eq!((parts.len(), parts[0].indices.len()), (2, 6));
    let texture = |part: usize| parts[part].material.texture.as_ref().unwrap();
    assert!(Arc::ptr_eq(texture(0), texture(1)));
}

#[test]
fn what_is_missing_or_not_drawn_is_a_warning() {
    let folder = Folder::new();
    let warnings = || folder.load("a.obj", format!("{TEXTURED}l 1 2")).warnings;
    assert_eq!(warnings(), ["materials are left out: cannot find a.mtl", "not drawn: lines"]);
    folder.write("a.mtl", "newmtl m\nmap_Kd gone.png\nbump b.png\nd 0.5");
    assert_eq!(
        warnings(),
        [
            "a texture is left out: cannot find b.png",
            "a texture is left out: cannot find gone.png",
            "not drawn: lines"
        ]
    );
    folder.write("a.mtl", "newmtl m\nKd red");
    assert!(warnings()[0].contains("line 2 is skipped"));
}

#[test]
fn errors_name_the_line_and_the_cause() {
    for (last_line, cause) in [
        ("f 1 2 4", "vertex index 4 is out of range"),
        ("f 0 1 2", "index 0 is out of range"),
        ("f -4 1 2", "index -4 is out of range"),
        ("f 1 2", "a face has fewer than 3 corners"),
        ("f 1 2 x", "expected a face corner"),
        ("v 1 2", "a number is missing"),
        ("v 1,2,3", "expected a number, found \"1,2,3\""),
        ("v 1 2 1.#INF", "a coordinate is not finite"),
        ("v nan 0 0", "a coordinate is not finite"),
    ] {
        let text = format!("{VERTICES}{last_line}").replace('\n', "\r\n");
        assert_refused("a.obj", text, &format!("line 4: {cause}"));
    }
    assert_refused("a.obj", format!("{VERTICES}vn 0 0 1\nf 1//2 2//1 3//1"), "normal index 2");
    assert_refused("a.obj", VERTICES, "no triangles");
    assert_refused("a.obj", format!("{VERTICES}f 1 1 2"), "no triangles");
}

#[test]
fn lines_are_counted_across_blocks() {
    for padding in 0..3 {
        let text = format!("{}{}v x", " ".repeat(padding), "#\r\n".repeat(200_000));
        assert_refused("a.obj", text, "line 200001:");
    }
}

#[test]
fn names_that_are_not_utf8_stay_distinct() {
    // "rosé" and "rosè" in Latin-1.
    let folder = Folder::new();
    folder.write("a.mtl", b"newmtl ros\xe9\nKd 1 0 0\nnewmtl ros\xe8\nKd 0 1 0");
    let faces =
        b"mtllib a.mtl\nusemtl ros\xe9\nf 1 2 3\nusemtl ros\xe8\nf 1 2 3\nusemtl ros\xea\nf 1 2 3";
    let imported = folder.load("a.obj", [VERTICES.as_bytes(), faces].concat());
    let albedos = Vec::from_iter(imported.mesh.parts.iter().map(|part| part.material.albedo));
    assert_eq!(albedos, [Some(Vec3::X), Some(Vec3::Y), None]);
    assert_eq!(imported.warnings, [r#"the material "ros\xea" is not defined"#]);
}

#[test]
fn each_stand_in_is_named() {
    let folder = Folder::new();
    let stand_ins = |text: &str| folder.load("a.obj", text).stand_ins;
    assert_eq!(stand_ins(TEXTURED), ["the default material in place of a.mtl"]);
    let no_library = TEXTURED.replace("mtllib a.mtl", "");
    assert_eq!(stand_ins(&no_library), ["the default material in place of \"m\""]);
    folder.write("bad.png", &small_png()[..45]);
    for (library, expected) in [
        ("newmtl other", "the default material in place of \"m\""),
        ("newmtl m\nmap_Kd C:\\maps\\wood.png", "a plain colour in place of wood.png"),
        ("newmtl m\nmap_Kd bad.png", "a plain colour in place of bad.png"),
        ("newmtl m\nKd 1\0\0\0\0\0", "the default material in place of the end of a.mtl"),
    ] {
        folder.write("a.mtl", library);
        assert_eq!(stand_ins(TEXTURED), [expected]);
    }
    folder.write("a.mtl", "newmtl m\nKd 1 0 0\nbump gone.png\nnewmtl idle\nmap_Kd gone.png");
    assert!(stand_ins(&format!("{TEXTURED}usemtl idle\nusemtl unknown")).is_empty());

    let imported = folder.load("a.obj", TEXTURED.replace("a.mtl", "gone.mtl a.mtl"));
    assert_eq!(imported.stand_ins, ["the default material in place of gone.mtl"]);
    assert_eq!(imported.mesh.parts[0].material.albedo, Some(Vec3::X));
}

#[test]
fn a_texture_coordinate_may_be_nan_in_any_spelling() {
    let with = |numbers| mesh("a.obj", format!("{VERTICES}vt {numbers}\nf 1/1 2/1 3/1"));
    for numbers in ["-nan(ind) -1.#IND00", "1.#QNAN0 1.#INF", "NaN 1.#SNAN"] {
        assert_eq!(with(numbers), with("nan nan"));
    }
}

#[test]
fn zbrush_comments_colour_the_vertices() {
    let mesh = mesh("a.obj", format!("{VERTICES}#MRGB ffff0000ff00ff00\n#MRGB 000000ff\nf 1 2 3"));
    assert_eq!(mesh.colors, [Vec3::X, Vec3::Y, Vec3::Z]);
}

#[test]
fn smoothing_groups_count_where_there_are_no_normals() {
    // Two triangles that share an edge have 4 vertices if it is smooth, and else 6.
    let vertices = |height: f32, first: &str, second: &str| {
        let text = format!("{VERTICES}v 1 1 {height}\n{first}\nf 1 2 3\n{second}\nf 2 4 3");
        mesh("a.obj", text).positions.len()
    };
    for (height, first, second, expected) in [
        (0.1, "", "", 4),
        (5.0, "", "", 6),
        (0.1, "s off", "", 6),
        (0.1, "s 0", "", 6),
        (0.1, "s 1", "s 2", 6),
        (0.1, "", "s 1", 6),
        (5.0, "s 1", "", 4),
    ] {
        assert_eq!(vertices(height, first, second), expected, "{height}, {first}, {second}");
    }
    let given = mesh("a.obj", format!("{VERTICES}vn 0 0.6 0.8\ns off\nf 1//1 2//1 3//1"));
    assert_eq!(given.normals[0], Vec3::new(0.0, 0.6, 0.8));
}
