//! `diff` and `advise`.

use shadelab::gpu::Device;
use shadelab::gpu::validation::ValidationLog;
use shadelab::lab::Lab;
use shadelab::measure::Interrupted;
use shadelab::measure::advice::{self, Motion};
use shadelab::options::{Given, Plan, Request};
use shadelab::scene::{Experiment, Setup};

use crate::support::{Folder, estimate, number};

#[test]
fn the_error_falls_as_the_triangles_shrink() {
    let folder = Folder::new();
    let diff = |flags: &str| folder.json(&format!("diff --size 200x150 -o diff.png {flags}"));
    let (coarse, fine, unlit) = (diff(""), diff("--triangles 20000"), diff("--model unlit"));
    assert!(number(&coarse, "/flip/p99") > 5.0 * number(&fine, "/flip/p99"));
    assert!(number(&coarse, "/flip/p99") > number(&coarse, "/flip/mean"));
    assert_eq!(number(&unlit, "/flip/p99"), 0.0);
    assert!((12_000.0..13_000.0).contains(&number(&coarse, "/covered_pixels")));
    assert!(folder.image("diff.png").width() > 600);
}

const LIGHTS: &str = "--light -1,1,1 --light 1,0,1:0.1 --light 0,-1,1:0.1 --light 0,1,0:0.1";

#[test]
fn a_coarse_shiny_sphere_needs_pixels_and_the_remedies_hold() {
    let folder = Folder::new();
    let advice = folder.json("advise --size 160x120 --triangles 1500 -o page.html");
    assert_eq!(advice["recommendation"], "pixel");
    let limit = number(&advice, "/max_error");
    assert!(number(&advice, "/flip/patch") > limit && estimate(&advice["saving"]) < 1.0);
    assert!(
        folder.read("page.html").contains("data:image/png")
            && folder.read("page.html").contains("<g data-point")
    );

    let worst = advice["worst_view"].as_str().unwrap().strip_prefix("shadelab ").unwrap();
    let error = |command: &str| number(&folder.json(command), "/flip/patch");
    assert!((error(worst) - number(&advice, "/flip/patch")).abs() < 0.002);
    let size = format!("{}x{}", advice["switch"]["size"][0], advice["switch"]["size"][1]);
    assert!(error(&worst.replace("160x120", &size)) < 1.05 * limit);
    assert_eq!(advice["switch_height_px"].is_null(), advice["switch"]["saves"] == false);
    assert!(advice["equal_quality"]["subdivisions"].as_u64().unwrap() >= 1);
}

#[test]
fn the_best_set_up_looks_the_same_in_other_views_and_comes_as_flags_and_as_a_scene() {
    let folder = Folder::new();
    let scene = format!("--size 320x240 --model ggx --roughness 0.6 --triangles 3000 {LIGHTS}");
    let advice = folder.json(&format!("advise {scene} --save-scene s.toml"));
    let (frontier, best) = (advice["frontier"].as_array().unwrap(), &advice["best"]);
    assert!(
        frontier[0]["vs"] == ""
            && frontier[0]["patch"] == 0.0
            && estimate(&frontier[0]["ratio"]) == 1.0
    );
    assert!(frontier.is_sorted_by_key(|point| number(point, "/patch")), "{advice}");
    let last_that_passes = frontier.iter().rfind(|point| number(point, "/patch") < 0.1).unwrap();
    assert!(best["vs"] == last_that_passes["vs"] && estimate(&best["gpu_ms"]) > 0.0);

    let vs = shlex::try_quote(best["vs"].as_str().unwrap()).unwrap().into_owned();
    for rotate in ["0,0,0", "31,77,5", "-50,200,0"] {
        assert!(
            number(
                &folder.json(&format!("diff {scene} --rotate {rotate} --vs {vs}")),
                "/flip/patch"
            ) < 0.12
        );
    }
    if best["vs"] != "" {
        assert_eq!(folder.render("--scene s.toml"), folder.render(&format!("{scene} --vs {vs}")));
    }
    for level in advice["levels"].as_array().unwrap() {
        let (size, vs) = (
            format!("{}x{}", level["size"][0], level["size"][1]),
            shlex::try_quote(level["vs"].as_str().unwrap()).unwrap(),
        );
        assert!(
            number(
                &folder.json(&format!("diff {} --vs {vs}", scene.replace("320x240", &size))),
                "/flip/patch"
            ) < 0.11
        );
    }
}

#[test]
fn only_static_lights_are_baked_and_only_if_the_model_allows() {
    let folder = Folder::new();
    let scene = format!("--size 320x240 --mesh knot --triangles 20k --shadows {LIGHTS}");
    let frontier =
        |flags: &str| folder.json(&format!("advise {scene} {flags}"))["frontier"].clone();
    assert!(frontier("--model lambert --static").to_string().contains("--stage baked"));
    assert!(!frontier("--model lambert").to_string().contains("baked"));
    folder.write("rim.glsl", "Reflection shade(Surface s, vec3 l, vec3 v) { return Reflection(vec3(abs(dot(s.normal, v))), vec3(0)); }");
    for point in frontier("--model rim.glsl --static").as_array().unwrap() {
        let vs = point["vs"].as_str().unwrap();
        assert!(!vs.contains("baked") || vs.contains("--model"), "{vs}");
    }
}

#[test]
fn an_engine_gets_only_what_it_can_do_and_a_budget_may_be_out_of_reach() {
    let folder = Folder::new();
    let scene = format!("--size 320x240 --model ggx --roughness 0.9 --triangles 2000 {LIGHTS}");
    let urp = folder.json(&format!("advise {scene} --engine URP"));
    for vs in urp["frontier"].as_array().unwrap().iter().map(|point| point["vs"].as_str().unwrap())
    {
        assert!(!vs.contains("--stage vertex") && !vs.contains("half"), "{vs}");
        assert_eq!(vs.contains("mixed"), vs.contains("--vertex-highlights off"), "{vs}");
    }
    assert_eq!(urp["best"]["vs"] == "", urp["engine_settings"].as_array().unwrap().is_empty());

    let godot = folder.json(&format!("advise {scene} --engine godot --budget 0.000001"));
    assert!(godot["best"].is_null() && godot["answer"].as_str().unwrap().contains("nothing fits"));
    assert!(!godot["frontier"].to_string().contains("mixed"));
    for (flags, cause) in [
        ("--budget 0", "above 0"),
        ("--budget -3", "above 0"),
        ("--max-error 0", "above 0"),
        ("--engine unreal", "godot"),
    ] {
        folder.refuses(&format!("advise {flags}"), 2, cause);
    }
}

#[test]
fn a_prop_turns_and_a_level_stays_with_its_lights() {
    for (flags, is_static, motion) in [
        (&[][..], false, Motion::MeshTurns),
        (&[], true, Motion::CameraOrbits),
        (&[("point-light", "0,0.2,0")], false, Motion::CameraOrbits),
        (&[("camera", "0,0.1,0.3")], false, Motion::CameraLooksRound),
    ] {
        let options = flags.iter().map(|&(name, value)| Given::new(name, value)).collect();
        let setup = Plan::default().with(&[Request { options, versus: Vec::new() }]).unwrap().first;
        let content = &shadelab::import::content(&setup, &[]).unwrap();
        assert_eq!(Motion::choose(&setup, content, is_static).unwrap(), motion);
        let own = content.camera(&setup.world).unwrap();
        for view in &motion.views(&setup, content, 20).unwrap()[1..] {
            let seen = view.of(&setup, content).unwrap().world;
            let camera = content.camera(&seen).unwrap();
            assert_eq!(seen.lights, setup.world.lights);
            assert_eq!(seen.rotate != setup.world.rotate, motion == Motion::MeshTurns);
            assert_eq!(camera.eye != own.eye, motion == Motion::CameraOrbits);
            assert!(camera.eye.y >= own.eye.y - 1e-9, "a floor is never seen from underneath");
        }
    }
}

#[test]
fn an_interrupted_search_gives_its_best_so_far() {
    let log = ValidationLog::default();
    let setup = Setup::default().changed(|it| it.settings.size = Some([64, 48].into()));
    let experiment = Experiment::of([(String::new(), setup.clone())]);
    let contents = shadelab::import::contents(&experiment, &[]).unwrap();
    let lab = Lab::new(&Device::headless(Some(&log)).unwrap(), experiment, contents).unwrap();
    let stop = |share: f64| if share > 0.15 { anyhow::bail!(Interrupted) } else { Ok(()) };
    let found = advice::run(&lab, &setup, Default::default(), &stop).unwrap();
    assert!(found.interrupted && found.best.as_ref().unwrap().looks_same);
    assert!(shadelab::report::advice::sentence(&found).contains("best so far"));
    assert_eq!(log.count(), 0);
}

#[test]
fn a_lost_highlight_fails_though_a_percentile_misses_it() {
    let flip = &Folder::new().json("diff --triangles 5000 --shininess 5000")["flip"];
    assert!(number(flip, "/p99") < 0.1 && number(flip, "/patch") > 0.1, "{flip}");
}

#[test]
fn a_model_that_gives_nan_is_not_judged() {
    let folder = Folder::new();
    for value in ["sqrt(-1.0 - abs(l.x))", "pow(dot(s.normal, l), 1.5)"] {
        folder.write("my.glsl", format!("Reflection shade(Surface s, vec3 l, vec3 v) {{ return Reflection(vec3({value}), vec3(0)); }}"));
        folder.refuses("advise --model my.glsl --size 32x24", 1, "NaN");
        assert!(
            folder.json("diff --model my.glsl --size 32x24")["warnings"]
                .to_string()
                .contains("NaN")
        );
    }
}

#[test]
fn a_bump_map_settles_it() {
    let folder = Folder::new();
    folder.write("m.mtl", "newmtl a\nKd 1 1 1\nmap_bump bumps.png\n");
    folder.write("m.obj", "mtllib m.mtl\nv -1 0 0\nv 1 0 0\nv 0 1 0\nusemtl a\nf 1 2 3\n");
    let advice = folder.json("advise --size 64x48 --mesh m.obj --model lambert --max-error 1");
    assert_eq!(advice["recommendation"], "pixel");
    assert!(
        advice["reason"].as_str().unwrap().contains("normal map")
            && advice["switch_height_px"].is_null()
    );
}
