//! `shaded_lanes` and `--term overdraw`, on meshes whose answers can be worked out.

use glam::{DVec2, dvec2};
use shadelab::picture::heat_map::LEGEND;

use crate::support::{Folder, distance};

/// The square from (-1, -1) to (1, 1) fills this view exactly.
const VIEW: &str = "--mesh m.obj --units file --camera 0,0,1 --fov 90 --size 32x32 --model lambert";

/// How many of the `triangles` cover a pixel's centre in the quad at this column and row.
fn runs(triangles: &[[DVec2; 3]], x: u32, y: u32) -> u64 {
    let covers = |[a, b, c]: [DVec2; 3], lane: u32| {
        let point = dvec2(f64::from(2 * x + lane % 2) + 0.5, f64::from(2 * y + lane / 2) + 0.5);
        let sides =
            [(a, b), (b, c), (c, a)].map(|(from, to)| (to - from).perp_dot(point - from) > 0.0);
        sides == [sides[0]; 3]
    };
    triangles.iter().filter(|&&corners| (0..4).any(|lane| covers(corners, lane))).count() as u64
}

/// A grid of triangles over the picture, shifted so that no edge runs through a pixel's centre.
fn grid(folder: &Folder, cells: u32) -> Vec<[DVec2; 3]> {
    let step = 32.0 / f64::from(cells);
    let mut triangles = Vec::new();
    for cell in 0..cells * cells {
        let corner = |x: u32, y: u32| {
            dvec2(f64::from(cell % cells + x), f64::from(cell / cells + y)) * step
                + dvec2(0.125, 0.0625)
        };
        triangles.extend([
            [corner(0, 0), corner(0, 1), corner(1, 0)],
            [corner(1, 0), corner(0, 1), corner(1, 1)],
        ]);
    }
    let vertex = |point: &DVec2| format!("v {} {} 0\n", point.x / 16.0 - 1.0, 1.0 - point.y / 16.0);
    folder.write(
        "m.obj",
        triangles
            .iter()
            .map(|it| it.iter().map(vertex).collect::<String>() + "f -3 -2 -1\n")
            .collect::<String>(),
    );
    triangles
}

#[test]
fn every_quad_that_a_triangle_touches_counts_as_four_lanes() {
    let folder = Folder::new();
    for cells in [1, 8, 32, 64] {
        let triangles = grid(&folder, cells);
        let lanes: u64 = (0..16 * 16).map(|quad| 4 * runs(&triangles, quad % 16, quad / 16)).sum();
        let json = folder
            .json(&format!("bench --time 0.001 {VIEW} --vs '--layers 3' --vs '--stage deferred'"));
        let found = [0, 1, 2].map(|index| json["results"][index]["shaded_lanes"].as_u64().unwrap());
        assert_eq!(found, [lanes, 3 * lanes, lanes + 32 * 32], "{cells}");

        let picture = folder.render(&format!("{VIEW} --stage pixel --term overdraw"));
        for (x, y, pixel) in picture.enumerate_pixels() {
            let [red, green, blue, _] =
                LEGEND[runs(&triangles, x / 2, y / 2) as usize].1.to_array();
            assert!(distance(pixel.0, [red, green, blue]) <= 1, "{cells}: {x}, {y}");
        }
    }
}

#[test]
fn what_is_hidden_before_it_is_drawn_is_not_counted() {
    let folder = Folder::new();
    let square = |z: f32| format!("v -9 -9 {z}\nv 29 -9 {z}\nv -9 29 {z}\n");
    folder.write("m.mtl", "newmtl a\nKd 1 0 0\nnewmtl b\nKd 0 1 0\n");
    for (first, second, layers_shaded) in [(0.0, -1.0, 1), (-1.0, 0.0, 2)] {
        folder.write(
            "m.obj",
            format!(
                "mtllib m.mtl\n{}{}usemtl a\nf 1 2 3\nusemtl b\nf 4 5 6\n",
                square(first),
                square(second)
            ),
        );
        let json = folder.json(&format!(
            "bench --time 0.001 {} --scale 0.1,0.1,1 --stage pixel",
            VIEW.replace("fov 90", "fov 20")
        ));
        assert!(
            json["results"][0]["shaded_lanes"].as_u64().unwrap() / (32 * 32) == layers_shaded,
            "{json}"
        );
    }
}
