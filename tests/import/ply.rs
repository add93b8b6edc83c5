//! PLY.

use glam::{Vec2, Vec3};

use crate::support::*;

/// The sample tetrahedron in binary.
pub fn binary(big_endian: bool) -> Vec<u8> {
    let format = if big_endian { "binary_big_endian" } else { "binary_little_endian" };
    let (header, _) = TETRAHEDRON_PLY.split_once("end_header").unwrap();
    let word = if big_endian { u32::to_be_bytes } else { u32::to_le_bytes };
    let mut bytes = format!("{}end_header\n", header.replace("ascii", format)).into_bytes();
    let colors = [[255, 0, 0], [0, 255, 0], [0, 0, 255], [188; 3]];
    for (corner, color) in CORNERS.iter().zip(colors) {
        bytes.extend(corner.iter().flat_map(|value| word(value.to_bits())));
        bytes.extend(color);
    }
    for face in FACES {
        bytes.push(3);
        bytes.extend(face.into_iter().flat_map(word));
    }
    bytes
}

#[test]
fn every_form_gives_the_same_mesh() {
    let clean = mesh("a.ply", TETRAHEDRON_PLY);
    assert_faces_outward(&clean);
    assert!(clean.parts[0].colored);
    assert!(clean.colors.iter().any(|color| color.abs_diff_eq(Vec3::splat(0.5), 0.005)));
    assert_eq!(mesh("a.ply", binary(false)), clean);
    assert_eq!(mesh("a.ply", binary(true)), clean);
    for (from, to) in [
        ("\n", "\r\n"),
        ("\n", "\r"),
        ("ply\n", "\u{feff}ply\n"),
        ("comment A", "Made by a"),
        ("vertex_indices", "vertex_index"),
        ("uchar red", "uint8 diffuse_red"),
        ("float", "float64"),
        ("end_header", "element nothing 99999999999999\nend_header"),
    ] {
        assert_eq!(mesh("a.ply", TETRAHEDRON_PLY.replace(from, to)), clean, "{to:?}");
    }
}

const SQUARE: &str = "ply\nformat ascii 1.0\ncomment TextureFile <this>.png\nelement vertex 4
property float x\nproperty float y\nproperty float z\nELEMENT\nend_header\n0 0 0\n1 0 0\n0 1 0\n1 1 0\n";

#[test]
fn faces_may_carry_colours_and_texture_coordinates() {
    let element = "element face 1\nproperty list uchar int vertex_indices
property list uchar float texcoord\nproperty uchar r\nproperty uchar g\nproperty uchar b";
    let folder = Folder::new();
    folder.write("a.png", small_png());
    let text = SQUARE.replace("ELEMENT", element) + "3 0 1 2 6 0 0 1 0 0 1 255 0 0";
    assert_eq!(mesh("a.ply", &text).colors, [Vec3::X; 3]);
    let mesh = folder.load("a.ply", text).mesh;
    assert_eq!(mesh.uvs, [Vec2::Y, Vec2::ONE, Vec2::ZERO]);
    assert!(mesh.parts[0].material.texture.is_some());
}

#[test]
fn strips_are_unrolled() {
    let element = "element tristrips 1\nproperty list int int vertex_indices";
    let mesh = mesh("a.ply", SQUARE.replace("ELEMENT", element) + "5 0 1 2 3 -1");
    assert_eq!(mesh.triangle_count(), 2);
    assert!(triangles(&mesh).all(|corners| area_vector(corners).z > 0.0));
}

#[test]
fn faults_are_named() {
    for (from, to, cause) in [
        ("3 1 2 3", "3 1 2 4", "line 21: vertex index 4 is out of range"),
        ("3 1 2 3", "3 1 2 -1", "line 21: vertex index -1 is out of range"),
        ("3 1 2 3", "", "cut short after 3 of 4 face records"),
        ("1.5 0.0 0.0", "inf 0.0 0.0", "line 15: a coordinate is not finite"),
        ("vertex 4", "vertex 96000000", "line 18: a number is missing"),
        ("vertex 4", "vertex 96000001", "limit of 96 million vertices"),
        ("face 4", "face 32000001", "limit of 32 million"),
        ("float x", "real x", "line 5: expected a type"),
        ("float z", "float w", "lack x, y or z"),
        ("end_header", "", "no end_header"),
    ] {
        assert_refused("a.ply", TETRAHEDRON_PLY.replace(from, to), cause);
    }
    let bytes = binary(false);
    assert_refused("a.ply", &bytes[..bytes.len() - 1], "face 3: the file is cut short");
}

#[test]
fn a_corners_texture_coordinates_beat_its_vertexs() {
    let text = "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y
property float z\nproperty float s\nproperty float t\nelement face 2
property list uchar int vertex_indices\nproperty list uchar float texcoord\nend_header
0 0 0 0.5 0.5\n1 0 0 0.5 0.5\n0 1 0 0.5 0.5\n3 0 1 2 6 0 0 1 0 0 1\n3 0 1 2 0";
    let half = Vec2::splat(0.5);
    assert_eq!(mesh("a.ply", text).uvs, [Vec2::Y, Vec2::ONE, Vec2::ZERO, half, half, half]);
}

#[test]
fn a_texture_number_out_of_range_is_a_warning() {
    let element = "element face 1\nproperty list uchar int vertex_indices\nproperty int texnumber";
    let imported = Folder::new().load("a.ply", SQUARE.replace("ELEMENT", element) + "3 0 1 2 1");
    assert_eq!(imported.warnings, ["not drawn: textures whose texnumber has no TextureFile line"]);
}
