//! STL.

use glam::Vec3;
use shadelab::scene::mesh::Faces;

use crate::support::*;

/// The sample tetrahedron in binary, under a header that looks like text.
pub fn binary() -> Vec<u8> {
    let mut bytes = format!("{:80}", "solid tetrahedron").into_bytes();
    bytes.extend(4_u32.to_le_bytes());
    for face in FACES {
        bytes.extend([0; 12]);
        let corners = face.map(|index| CORNERS[index as usize]);
        bytes.extend(corners.as_flattened().iter().flat_map(|value| value.to_le_bytes()));
        bytes.extend([0; 2]);
    }
    bytes
}

#[test]
fn every_form_gives_the_same_closed_mesh() {
    let clean = mesh("a.stl", TETRAHEDRON_STL);
    assert_eq!(clean.parts[0].faces, Faces::Front);
    assert_faces_outward(&clean);
    assert_eq!(mesh("a.STL", binary()), clean);
    for text in [
        TETRAHEDRON_STL.to_uppercase(),
        TETRAHEDRON_STL.replace(' ', "\t"),
        TETRAHEDRON_STL.replace("0.577", "-nan(ind)"),
        TETRAHEDRON_STL.replace("0.577", "-0.577"),
        TETRAHEDRON_STL.replacen("endfacet", "endfacet\nendsolid a\nsolid b", 1),
    ] {
        assert_eq!(mesh("a.stl", &text), clean, "{text}");
    }
}

#[test]
fn the_facet_normal_decides_the_winding() {
    let text = "solid\nfacet normal 0 0 -1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 0
endloop\nendfacet\nendsolid";
    assert_eq!(mesh("a.stl", text).normals, [Vec3::NEG_Z; 3]);
}

#[test]
fn faults_are_named() {
    assert_refused(
        "a.stl",
        TETRAHEDRON_STL.replace("endsolid tetrahedron", ""),
        "line 29: it is cut short",
    );
    assert_refused(
        "a.stl",
        TETRAHEDRON_STL.replacen("1.5", "nan", 1),
        "line 5: a coordinate is not finite",
    );
    let mut bytes = binary();
    assert_refused("a.stl", &bytes[..200], "claims 4 triangles, and the file holds 2");
    bytes[80..84].fill(0xff);
    assert_refused("a.stl", bytes, "claims 4294967295 triangles");
}

#[test]
fn a_count_of_zero_is_taken_from_the_length() {
    let mut bytes = binary();
    bytes[80] = 0;
    assert_eq!(mesh("a.stl", &bytes), mesh("a.stl", binary()));
    assert_refused("a.stl", &bytes[..bytes.len() - 10], "cut short");
}

#[test]
fn zero_bytes_do_not_make_text_binary() {
    let short = "solid a\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 0
endloop\nendfacet\nendsolid a";
    for text in [format!("{short}\0\0\0"), short.replace(" a", &format!(" {:\0<80}", "a"))] {
        assert_eq!(mesh("a.stl", text), mesh("a.stl", short));
    }
}

#[test]
fn facet_colours_are_read_in_both_conventions() {
    let first_color = |header: &[u8], attribute: u16| {
        let mut bytes = binary();
        bytes[..header.len()].copy_from_slice(header);
        bytes[132..134].copy_from_slice(&attribute.to_le_bytes());
        mesh("a.stl", bytes).colors.first().copied()
    };
    let magics = b"COLOR=\0\xff\0\xff";
    assert_eq!(first_color(magics, 0x001f), Some(Vec3::X));
    assert_eq!(first_color(magics, 0x801f), Some(Vec3::Y));
    assert_eq!(first_color(magics, 0), Some(Vec3::Y));
    assert_eq!(first_color(b"", 0x801f), Some(Vec3::Z));
    assert_eq!(first_color(b"", 0x2020), None);
}
