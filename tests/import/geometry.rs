//! The steps that all formats share, driven through OBJ.

use std::f64::consts::TAU;
use std::fmt::Write;

use fastrand::Rng;
use glam::{DVec3, Vec3};
use shadelab::import::{self, Options};
use shadelab::scene::mesh::Placement;
use shadelab::scene::mesh::{Faces, Mesh};

use crate::support::*;

fn obj(positions: &[DVec3], faces: &[Vec<usize>]) -> String {
    let mut text = String::new();
    for position in positions {
        writeln!(text, "v {} {} {}", position.x, position.y, position.z).unwrap();
    }
    for face in faces {
        let corners: Vec<String> = face.iter().map(|index| (index + 1).to_string()).collect();
        writeln!(text, "f {}", corners.join(" ")).unwrap();
    }
    text
}

/// A capped cylinder along Z. Its seam is stored twice, and differs by rounding.
fn cylinder(sides: usize) -> (Vec<DVec3>, Vec<Vec<usize>>) {
    let angles = (0..=sides).map(|side| TAU * side as f64 / sides as f64);
    let positions =
        angles.flat_map(|angle| [-1.0, 1.0].map(|z| DVec3::new(angle.cos(), angle.sin(), z)));
    let wall = |side: usize| [0, 2, 3, 1].map(|corner| 2 * side + corner).to_vec();
    let mut faces: Vec<_> = (0..sides).map(wall).collect();
    faces.push((0..sides).rev().map(|side| 2 * side).collect());
    faces.push((0..sides).map(|side| 2 * side + 1).collect());
    (positions.collect(), faces)
}

fn cylinder_mesh(sides: usize) -> Mesh {
    let (positions, faces) = cylinder(sides);
    mesh("a.obj", obj(&positions, &faces))
}

#[test]
fn made_normals_are_smooth_but_keep_sharp_edges() {
    let round = cylinder_mesh(12);
    assert_eq!(round.positions.len(), 4 * 12);
    for (position, normal) in round.positions.iter().zip(&round.normals) {
        let wall = position.with_z(0.0).normalize();
        let cap = Vec3::Z * position.z.signum();
        assert!(normal.abs_diff_eq(wall, 1e-4) || normal.abs_diff_eq(cap, 1e-4), "{normal}");
    }
    // An octagon's 45° edges stay sharp.
    assert_eq!(cylinder_mesh(8).positions.len(), 6 * 8);
}

#[test]
fn a_closed_mesh_ends_up_outward_however_it_was_wound() {
    let mut rng = Rng::with_seed(1);
    for share in [0.0, 0.1, 0.5, 0.9, 1.0] {
        let (positions, mut faces) = cylinder(rng.usize(3..30));
        faces.iter_mut().filter(|_| rng.f32() < share).for_each(|face| face.reverse());
        let mesh = mesh("a.obj", obj(&positions, &faces));
        assert_eq!(mesh.parts[0].faces, Faces::Front);
        assert_faces_outward(&mesh);
    }
}

#[test]
fn inward_normals_are_turned_with_their_shell() {
    let text = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nvn 0 0 1\nvn 0 1 0\nvn 1 0 0\nvn -1 -1 -1
f 1//1 3//1 2//1\nf 1//2 2//2 4//2\nf 1//3 4//3 3//3\nf 2//4 3//4 4//4";
    assert_faces_outward(&mesh("a.obj", text));
}

#[test]
fn an_open_mesh_shows_both_faces_and_agrees_with_its_normals() {
    let mesh = mesh("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nvn 0 0 -7\nf 1//1 2//1 3//1");
    assert_eq!(mesh.parts[0].faces, Faces::Both);
    assert_eq!(mesh.normals, [Vec3::NEG_Z; 3]);
    assert!(triangles(&mesh).all(|corners| area_vector(corners).z < 0.0));
}

#[test]
fn place_size_stray_vertices_and_degenerate_faces_do_not_matter() {
    let clean = cylinder_mesh(12);
    for (scale, offset) in [(1.0, 5e8), (1e-20, 0.0), (1e30, 0.0)] {
        let (mut positions, mut faces) = cylinder(12);
        positions.push(DVec3::splat(50.0));
        faces.push(vec![0, 0, positions.len() - 1]);
        positions.iter_mut().for_each(|position| *position = *position * scale + offset);
        let moved = mesh("a.obj", obj(&positions, &faces));
        assert_eq!(moved.triangle_count(), clean.triangle_count());
        for (moved, clean) in triangles(&moved).flatten().zip(triangles(&clean).flatten()) {
            assert!(moved.abs_diff_eq(clean, 1e-5));
        }
    }
}

#[test]
fn concave_faces_are_covered_exactly_once() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..100 {
        let normal = DVec3::from_array([(); 3].map(|()| rng.f64() - 0.5)).normalize();
        let across = normal.any_orthonormal_vector();
        let count = rng.usize(4..20);
        let star: Vec<DVec3> = (0..count)
            .map(|corner| {
                let (sin, cos) = (TAU * corner as f64 / count as f64).sin_cos();
                (across * cos + normal.cross(across) * sin) * (0.1 + rng.f64())
            })
            .collect();
        let area: f64 =
            (0..count).map(|at| star[at].cross(star[(at + 1) % count]).length() / 2.0).sum();
        let low = star.iter().copied().fold(DVec3::MAX, DVec3::min);
        let centre = low.midpoint(star.iter().copied().fold(DVec3::MIN, DVec3::max));
        let radius = star.iter().map(|at| at.distance(centre)).fold(0.0, f64::max);

        let mesh = mesh("a.obj", obj(&star, &[(0..count).collect()]));
        let areas: Vec<f64> =
            triangles(&mesh).map(|it| area_vector(it).as_dvec3().dot(normal)).collect();
        assert!(areas.iter().all(|&area| area > 0.0));
        assert!((areas.iter().sum::<f64>() - area / radius.powi(2)).abs() < 1e-4);
    }
}

#[test]
fn a_mesh_is_centred_on_its_box_and_reaches_distance_one() {
    let mesh = mesh("a.obj", "v 10 0 0\nv 16 0 0\nv 10 8 0\nf 1 2 3");
    let expected = [(-0.6, -0.8), (0.6, -0.8), (-0.6, 0.8)].map(|(x, y)| Vec3::new(x, y, 0.0));
    assert_eq!(mesh.positions, expected);
}

#[test]
fn a_mesh_can_take_another_meshs_placement() {
    let folder = Folder::new();
    let path = folder.write("a.obj", "v 10 0 0\nv 16 0 0\nv 10 8 0\nf 1 2 3");
    let load = |placement| import::load(&path, &Options { placement, ..Options::default() });
    let alone = load(None).unwrap();
    let own = Placement { centre: glam::dvec3(13.0, 4.0, 0.0), radius: 5.0 };
    assert_eq!(alone.placement, own);
    assert_eq!(load(Some(own)).unwrap().mesh, alone.mesh);
    // Against the larger radius the whole triangle is smaller than the distance of a weld.
    for radius in [2.0, 1e9] {
        let placed = load(Some(Placement { centre: glam::dvec3(10.0, 0.0, 0.0), radius })).unwrap();
        assert_eq!((placed.placement, &placed.mesh.normals), (own, &alone.mesh.normals));
        for (at, expected) in
            placed.mesh.positions.iter().zip([Vec3::ZERO, 6.0 * Vec3::X, 8.0 * Vec3::Y])
        {
            assert!((*at * radius as f32).abs_diff_eq(expected, 1e-5), "{at}");
        }
    }
    assert!(load(Some(Placement { radius: 1e-300, ..own })).is_err());
}

#[test]
fn a_room_whose_normals_agree_with_its_winding_is_left_alone() {
    let obj = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nvn 0 0 1\nvn 0 1 0\nvn 1 0 0\nvn -1 -1 -1
f 1//1 2//1 3//1\nf 1//2 4//2 2//2\nf 1//3 3//3 4//3\nf 2//4 4//4 3//4";
    let mut stl = String::from("solid\n");
    for [a, b, c] in FACES {
        let corners = [a, c, b].map(|index| Vec3::from(CORNERS[index as usize]));
        let [normal, a, b, c] = [area_vector(corners), corners[0], corners[1], corners[2]]
            .map(|it| format!("{} {} {}", it.x, it.y, it.z));
        writeln!(
            stl,
            "facet normal {normal} outer loop vertex {a} vertex {b} vertex {c} endloop endfacet"
        )
        .unwrap();
    }
    for room in [mesh("a.obj", obj), mesh("a.stl", stl + "endsolid")] {
        let middle = room.positions.iter().sum::<Vec3>() / room.positions.len() as f32;
        assert!(triangles(&room).all(|it| area_vector(it).dot(it[0] - middle) < 0.0));
        assert_eq!(room.parts[0].faces, Faces::Front);
    }
}

#[test]
fn a_flat_face_stays_flat_beside_a_narrow_bevel_and_a_round_wall_stays_round() {
    for degrees in [5.0_f64, 12.0, 30.0, 40.0] {
        let (mut positions, mut faces) = cylinder(24);
        // The top cap shrinks and rises, and a ring of quads joins it to the wall.
        let rim = faces.pop().unwrap();
        let first = positions.len();
        let top = 1.0 + 0.05 * degrees.to_radians().tan();
        positions.extend(Vec::from_iter(rim.iter().map(|&at| (positions[at] * 0.95).with_z(top))));
        faces.push((first..first + 24).collect());
        faces.extend(
            (0..24).map(|at| vec![rim[at], rim[(at + 1) % 24], first + (at + 1) % 24, first + at]),
        );

        let mesh = mesh("a.obj", obj(&positions, &faces));
        for (corner, &index) in mesh.indices.iter().enumerate() {
            let front = area_vector(triangles(&mesh).nth(corner / 3).unwrap()).normalize();
            let (at, normal) = (mesh.positions[index as usize], mesh.normals[index as usize]);
            if front.z > 0.9999 {
                assert!(normal.abs_diff_eq(Vec3::Z, 1e-5), "{degrees}: {normal}");
            } else if front.z.abs() < 1e-3 {
                assert!(
                    normal.abs_diff_eq(at.with_z(0.0).normalize(), 1e-3),
                    "{degrees}: {normal}"
                );
            }
        }
    }
}
