//! Every model at every stage, against the CPU reference.

use glam::{DVec3, dvec3};

use crate::reference::{BULB, Lamp, PLAIN, SUN, Setup, Surface};
use crate::support::{Folder, differing};

const MODELS: [&str; 7] =
    ["lambert", "half-lambert", "toon", "phong", "blinn-phong", "ggx", "unlit"];

fn matches_the_reference(setup: &Setup) -> (Folder, String) {
    let (folder, hits) = (Folder::new(), setup.cast());
    // Given in the other order, since a directional light ranks first wherever it stands.
    let flags = setup.flags(&folder, &[BULB, SUN]);
    for model in MODELS {
        for (stage, pixel_lights, tolerance) in
            [("vertex", 0, 2), ("mixed", 1, 2), ("pixel", 2, 2), ("deferred", 2, 3)]
        {
            let flags = format!("{flags} --model {model} --stage {stage}");
            hits.check(&folder.render(&flags), tolerance, &flags, |hit| {
                hit.plain(model, &[SUN, BULB], pixel_lights)
            });
        }
    }
    (folder, flags)
}

#[test]
fn a_mirrored_and_unevenly_scaled_sphere() {
    matches_the_reference(&Setup::sphere());
}

#[test]
fn one_large_triangle_where_the_stages_differ() {
    let (folder, flags) = matches_the_reference(&Setup::triangle());
    for model in &MODELS[..6] {
        let [vertex, pixel] = ["vertex", "pixel"]
            .map(|stage| folder.render(&format!("{flags} --model {model} --stage {stage}")));
        assert!(differing(&vertex, &pixel, 4) > 500, "{model}");
    }
}

#[test]
fn the_back_of_an_open_mesh_is_lit_as_a_front() {
    let setup = Setup { degrees: dvec3(10.0, 160.0, 0.0), ..Setup::triangle() };
    let (folder, flags) = matches_the_reference(&setup);
    let culled = folder
        .render(&format!("{flags} --model lambert --stage pixel --faces front --background 0"));
    assert!(culled.pixels().all(|pixel| pixel.0 == [0; 3]));
}

/// Lights of every kind in order of rank, half of the local ones with a range.
fn many_lamps(count: usize) -> Vec<Lamp> {
    let mut rng = fastrand::Rng::with_seed(count as u64);
    let lamp = |index: usize| {
        let [place, color, aim] = [(); 3].map(|()| DVec3::from([(); 3].map(|()| rng.f64())));
        let (kind, vector) =
            (4 * index / count, dvec3(3.0, 3.0, 0.5) * place + dvec3(-1.5, -1.5, 1.2));
        Lamp {
            is_directional: kind == 0,
            vector,
            color: color * if kind == 0 { 1.0 } else { 6.0 } / count as f64,
            range: (kind > 0 && index % 2 == 1).then_some(1.8 + aim.z),
            cone: (kind > 1).then_some((
                aim - 0.5 - vector,
                5.0 + 10.0 * aim.x,
                16.0 + 20.0 * aim.y,
            )),
        }
    };
    (0..count).map(lamp).collect()
}

#[test]
fn spots_and_ranges_match_in_push_constants_and_beyond_them() {
    let (folder, setup) = (Folder::new(), Setup::sphere());
    let hits = setup.cast();
    for (count, model) in [(4, "ggx"), (32, "blinn-phong")] {
        let lamps = many_lamps(count);
        let flags = format!("{} --model {model}", setup.flags(&folder, &lamps));
        for (stage, pixel_lights) in
            [("vertex", 0), ("mixed", count / 2 + 1), ("pixel", count), ("deferred", count)]
        {
            let picture =
                folder.render(&format!("{flags} --stage {stage} --pixel-lights {pixel_lights}"));
            hits.check(&picture, 2, stage, |hit| hit.plain(model, &lamps, pixel_lights));
        }
    }
}

#[test]
fn mixed_is_the_pixel_or_the_vertex_stage_at_its_ends_and_can_drop_vertex_highlights() {
    let (folder, setup, lamps) = (Folder::new(), Setup::sphere(), many_lamps(8));
    let flags = setup.flags(&folder, &lamps);
    let draw = |more: &str| folder.render(&format!("{flags} --model blinn-phong --stage {more}"));
    assert!(draw("mixed --pixel-lights 0") == draw("vertex"));
    assert!(draw("mixed --pixel-lights 99") == draw("pixel"));

    let (hits, matte) = (setup.cast(), Surface { specular: Some(DVec3::ZERO), ..PLAIN });
    for (stage, (first, rest)) in [("vertex", lamps.split_at(0)), ("mixed", lamps.split_at(1))] {
        hits.check(&draw(&format!("{stage} --vertex-highlights off")), 2, stage, |hit| {
            let lit = hit.per_pixel("blinn-phong", &PLAIN, hit.normal(), first);
            PLAIN.glow() + lit + hit.per_vertex("blinn-phong", &matte, rest)
        });
    }
}

#[test]
fn each_material_can_have_its_own_stage() {
    let folder = Folder::new();
    let corners =
        "v -2 -1 0\nv 0 -1 0\nv -1 1 0\nv 2 -1 0\nv 1 1 0\nvn -1 0 1\nvn 1 0 1\nvn 0 1 1\n";
    let faces = "usemtl Left wall\nf 1//1 2//2 3//3\nusemtl Right\nf 2//1 4//2 5//3\n";
    folder.write("m.obj", format!("mtllib m.mtl\n{corners}{faces}"));
    folder
        .write("m.mtl", "newmtl Left wall\nKd 1 0 0\nKs 1 1 1\nnewmtl Right\nKd 0 1 0\nKs 1 1 1\n");
    let flags = "--mesh m.obj --model phong --size 120x60";
    let halves = |more: &str| {
        let picture = folder.render(&format!("{flags} --stage {more}"));
        [0, 60].map(|left| image::imageops::crop_imm(&picture, left, 0, 60, 60).to_image())
    };
    let (vertex, pixel) = (halves("vertex"), halves("pixel"));
    assert!(differing(&vertex[0], &pixel[0], 4) > 50 && differing(&vertex[1], &pixel[1], 4) > 50);
    for stages in [
        "pixel --stage-of 'Left wall=vertex'",
        "deferred --stage-of 'Left wall=vertex'",
        "vertex --stage-of Right=deferred",
    ] {
        let [left, right] = halves(stages);
        assert_eq!(
            differing(&left, &vertex[0], 1) + differing(&right, &pixel[1], 2),
            0,
            "{stages}"
        );
    }
    folder.refuses(
        &format!("render -o x.png {flags} --stage-of Roof=vertex"),
        1,
        "Left wall, Right",
    );
}

#[test]
fn half_precision_is_close_at_a_usual_shininess_and_bands_at_a_high_one() {
    let (folder, setup) = (Folder::new(), Setup::sphere());
    let (hits, flags) = (setup.cast(), setup.flags(&folder, &[SUN, BULB]));
    for (model, stage, pixel_lights) in [
        ("blinn-phong", "vertex", 0),
        ("blinn-phong", "mixed", 1),
        ("blinn-phong", "pixel", 2),
        ("phong", "pixel", 2),
        ("toon", "pixel", 2),
        ("ggx", "deferred", 2),
    ] {
        let flags = format!("{flags} --model {model} --stage {stage} --precision half");
        hits.check(&folder.render(&flags), 5, &flags, |hit| {
            hit.plain(model, &[SUN, BULB], pixel_lights)
        });
    }

    folder.write("mine.glsl", folder.run("model blinn-phong"));
    let flags = "--model mine.glsl --stage pixel --triangles 20k --light 0,0,1 --fov 3 --size 99x99 --albedo 0";
    let shades = |precision: &str| {
        let picture = folder.render(&format!("{flags} --shininess 2000 --precision {precision}"));
        std::collections::BTreeSet::from_iter(picture.pixels().map(|pixel| pixel[0])).len()
    };
    let (full, half) = (shades("full"), shades("half"));
    assert!(full > 100 && (3..25).contains(&half), "{full} {half}");
}

#[test]
fn any_model_runs_in_half_precision_whatever_its_names_and_epsilons() {
    let folder = Folder::new();
    let model = "const float LIGHTS = 2.0; struct Maps { mat3 lighting; };
        float irradiance(float x) { return x / max(x, 1e-20); }
        Reflection shade(Surface surface, vec3 to_light, vec3 to_eye) {
            Maps direct_light = Maps(mat3(0.25));
            float sum = irradiance(0.0 * surface.custom.x + surface.custom.y);
            for (int i = 0; i < 3; i++) sum += i * pow(max(dot(surface.normal, to_light), 0), 2) / 3;
            return Reflection(direct_light.lighting * vec3(sum * LIGHTS), vec3(0));
        }";
    folder.write("mine.glsl", model);
    let draw =
        |more: &str| folder.render(&format!("--model mine.glsl --stage pixel --size 40x40 {more}"));
    let full = draw("--shadows --environment studio");
    assert_eq!(differing(&full, &draw("--shadows --environment studio --precision half"), 1), 0);
    assert!(differing(&full, &draw("--light none --environment studio"), 9) > 100);
}

#[test]
fn wrong_lights_and_stages_are_refused_with_the_way_out() {
    let folder = Folder::new();
    for (flags, cause) in [
        (&*"--light 1,1,1 ".repeat(33), "at most 32"),
        ("--spot-light 0,0,2:0,0,-1:30,20", "smaller angle first"),
        ("--spot-light 0,0,2:0,0,0:10,20", "cannot be zero"),
        ("--spot-light 0,0,2:0,0,-1:10,200", "at most 180"),
        ("--spot-light 0,0,2:0,0,-1", "INNER,OUTER"),
        ("--point-light 0,0,2:1:0", "above zero"),
        ("--light 0,0,2:1:5", "X,Y,Z[:COLOR]"),
        ("--pixel-lights -1", "whole number"),
        ("--vertex-highlights maybe", "on, off"),
        ("--precision quarter", "full, half"),
        ("--stage-of Floor", "MATERIAL=STAGE"),
        ("--maps normal,shine", "normal,roughness,occlusion,emission"),
        ("--environment garden", "studio"),
    ] {
        folder.refuses(&format!("render -o x.png {flags}"), 2, cause);
    }
}
