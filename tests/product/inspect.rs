//! `inspect`, and drawing on the drivers that it uses.

use serde_json::Value;

use crate::support::{Folder, SHADELAB, number, on_gpu, refused, succeeded};

fn shader<'a>(setup: &'a Value, stage: &str) -> &'a Value {
    setup["shaders"].as_array().unwrap().iter().find(|shader| shader["stage"] == stage).unwrap()
}

#[test]
fn every_gpu_moves_the_instructions_with_the_lighting_and_weighs_them() {
    let folder = Folder::new();
    let json = folder.json("inspect --gpu all --isa --size 200x150 --stage vertex,pixel,deferred");
    let lanes = number(
        &folder.json("bench --time 0.001 --size 200x150 --model phong"),
        "/results/0/shaded_lanes",
    );
    assert_eq!(json["targets"].as_array().unwrap().len(), 5);
    for target in json["targets"].as_array().unwrap() {
        assert!(
            target["error"].is_null() && target["driver"].as_str().unwrap().contains("Mesa"),
            "{target}"
        );
        let [vertex, pixel] = [0, 1].map(|index| &target["setups"][index]);
        let length = |setup, stage| number(shader(setup, stage), "/instructions");
        assert!(
            length(vertex, "vertex") > length(pixel, "vertex")
                && length(vertex, "fragment") < length(pixel, "fragment")
        );

        let work = |setup: &Value| -> f64 {
            setup["shaders"]
                .as_array()
                .unwrap()
                .iter()
                .map(|it| number(it, "/instructions") * number(it, "/runs"))
                .sum()
        };
        assert!(
            vertex["estimate"] == 1.0
                && (number(pixel, "/estimate") - work(pixel) / work(vertex)).abs() < 1e-9
        );
        assert!(
            (0.01..10.0).contains(&number(pixel, "/break_even_px"))
                && number(target, "/setups/2/estimate") > 1.0
        );

        let fragment = shader(pixel, "fragment");
        assert!(
            number(fragment, "/runs") == lanes
                && number(fragment, "/registers") > 0.0
                && number(fragment, "/occupancy") > 0.0
        );
        let name = target["gpu"].as_str().unwrap();
        assert_eq!(fragment["cycles"].is_null(), name.starts_with("adreno"));
        assert_eq!(fragment["isa"].is_null(), name == "apple-m1");
    }
}

/// The numbers that stand `before` or `after` some words.
fn numbers_beside(text: &str, before: &str, after: &str) -> Vec<u64> {
    let number = |line: &str| {
        let rest = line.split_once(before)?.1;
        let rest = if after.is_empty() { rest } else { rest.split_once(after)?.0 };
        rest.split_whitespace().last()?.parse().ok()
    };
    text.lines().filter_map(number).collect()
}

#[test]
fn the_counts_are_those_that_each_driver_prints_while_it_draws_with_validation() {
    let folder = Folder::new();
    let flags = "--model ggx --stage vertex,pixel,deferred --size 64x48 --texture checker --point-light 1,1,2";
    for (gpu, (variable, value), [before, after]) in [
        ("steam-deck", ("RADV_DEBUG", "nonggc,shaderstats"), ["Instructions: ", ""]),
        ("adreno-618", ("IR3_SHADER_DEBUG", "vs,fs"), [" prog ", " instr,"]),
        ("adreno-740", ("IR3_SHADER_DEBUG", "vs,fs"), [" prog ", " instr,"]),
        ("apple-m1", ("AGX_MESA_DEBUG", "shaderdb"), [" shader: ", " inst"]),
    ] {
        let mut render = on_gpu(gpu, SHADELAB);
        render.args(["--validate", "render", "-o", "out.png"]).args(flags.split(' '));
        let output = render.env(variable, value).current_dir(folder.path("")).output().unwrap();
        let errors = String::from_utf8_lossy(&output.stderr).into_owned();
        let printed = numbers_beside(&(succeeded(output) + &errors), before, after);

        let json = folder.json(&format!("inspect --gpu {gpu} {flags}"));
        let setups = json["targets"][0]["setups"].as_array().unwrap();
        for shader in setups.iter().flat_map(|setup| setup["shaders"].as_array().unwrap()) {
            assert!(
                printed.contains(&shader["instructions"].as_u64().unwrap()),
                "{gpu}: {} {} {printed:?}",
                shader["stage"],
                shader["instructions"]
            );
        }
    }
}

#[test]
fn a_driver_that_fails_costs_only_its_own_row() {
    let folder = Folder::new();
    folder.write("wide.glsl", "Reflection shade(Surface s, vec3 l, vec3 v) { return Reflection(vec3(sqrt(double(s.normal.x) + 2.0)), vec3(0)); }");
    let json = folder.json("inspect --gpu apple-m1,steam-deck --model wide.glsl --size 32x24");
    assert!(json["targets"][0]["error"].as_str().unwrap().contains("shaderFloat64"));
    assert!(number(&json, "/targets/1/setups/1/estimate") > 0.0);
}

#[test]
fn what_cannot_be_inspected_says_what_would_work() {
    let folder = Folder::new();
    folder.refuses("inspect --gpu voodoo", 2, "steam-deck");
    folder.refuses("inspect --device llvmpipe", 1, "--gpu all");
    let mut without_drivers = folder.command("inspect --gpu all");
    without_drivers.env("XDG_CACHE_HOME", folder.path(""));
    refused(without_drivers, 1, "scripts/setup --gpus");
}
