//! Every model at every stage, against the CPU reference.

use std::f64::consts::PI;

use glam::{DVec3, dvec3};

use crate::reference::Setup;
use crate::support::{Folder, differing};

const MODELS: [&str; 7] =
    ["lambert", "half-lambert", "toon", "phong", "blinn-phong", "ggx", "unlit"];

fn matches_the_reference(setup: &Setup) -> (Folder, String) {
    let (folder, hits) = (Folder::new(), setup.cast());
    let flags = setup.flags(&folder);
    for model in MODELS {
        for (stage, tolerance) in [("vertex", 2), ("pixel", 2), ("deferred", 3)] {
            let picture = folder.render(&format!("{flags} --model {model} --stage {stage}"));
            let share = hits.agreement(&picture, model, stage, tolerance);
            assert!(share >= 0.995, "{model} at {stage}: {share}");
        }
    }
    (folder, flags)
}

fn triangle(eye: DVec3) -> Setup {
    let corner = |x: f64, y: f64| [dvec3(x, y, 0.0), dvec3(x, y, 1.0).normalize()];
    let triangles = vec![[corner(-0.8, -0.6), corner(0.8, -0.6), corner(0.0, 0.6)]];
    Setup { triangles, scale: DVec3::splat(1.5), degrees: dvec3(-15.0, 20.0, 0.0), eye }
}

#[test]
fn a_mirrored_and_unevenly_scaled_sphere() {
    let corner = |(column, row): (i32, i32)| {
        let (around, down) = (PI * f64::from(column % 24) / 12.0, PI * f64::from(row) / 12.0);
        [dvec3(down.sin() * around.sin(), down.cos(), down.sin() * around.cos()); 2]
    };
    let quad = |(x, y): (i32, i32)| {
        let halves = [
            (y > 0, [(x, y), (x, y + 1), (x + 1, y)]),
            (y < 11, [(x + 1, y), (x, y + 1), (x + 1, y + 1)]),
        ];
        halves.into_iter().filter(|&(has_area, _)| has_area).map(|(_, half)| half.map(corner))
    };
    let triangles = (0..24 * 12).map(|index| (index % 24, index / 24)).flat_map(quad).collect();
    matches_the_reference(&Setup {
        triangles,
        scale: dvec3(-1.2, 0.6, 0.9),
        degrees: dvec3(20.0, 30.0, -25.0),
        eye: dvec3(0.5, 0.8, 2.8),
    });
}

#[test]
fn one_large_triangle_where_the_stages_differ() {
    let (folder, flags) = matches_the_reference(&triangle(dvec3(0.0, 0.0, 3.0)));
    for model in &MODELS[..6] {
        let [vertex, pixel] = ["vertex", "pixel"]
            .map(|stage| folder.render(&format!("{flags} --model {model} --stage {stage}")));
        assert!(differing(&vertex, &pixel, 4) > 500, "{model}");
    }
}

#[test]
fn the_back_of_an_open_mesh_is_lit_as_a_front() {
    let setup = Setup { degrees: dvec3(10.0, 160.0, 0.0), ..triangle(dvec3(0.0, 0.0, 3.0)) };
    let (folder, flags) = matches_the_reference(&setup);
    let culled = folder
        .render(&format!("{flags} --model lambert --stage pixel --faces front --background 0"));
    assert!(culled.pixels().all(|pixel| pixel.0 == [0; 3]));
}
