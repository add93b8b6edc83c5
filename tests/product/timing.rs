//! The shape and sense of the timing reports. How fast anything is belongs to the benchmarks.

use std::process::{Command, Stdio};
use std::sync::Arc;
use std::time::Duration;

use anyhow::bail;
use glam::uvec2;
use shadelab::gpu::Device;
use shadelab::gpu::validation::ValidationLog;
use shadelab::import;
use shadelab::lab::Lab;
use shadelab::measure::axis::Axis;
use shadelab::measure::bench;
use shadelab::measure::sampler::Budget;
use shadelab::measure::{Interrupted, sweep};
use shadelab::options::{Pairing, Plan};

use crate::desktop::eventually;
use crate::support::{Folder, estimate, succeeded};

fn lab(device: &Arc<Device>) -> Lab {
    let plan = Plan::grid(&["phong"], &Plan::demo().stages());
    let experiment =
        plan.experiment(Pairing::ByModel).changed(|it| it.settings.size = Some(uvec2(64, 48)));
    let contents = import::contents(&experiment, &[]).unwrap();
    Lab::new(device, experiment, contents).unwrap()
}

#[test]
fn bench_reports_every_field_and_its_own_command() {
    let folder = Folder::new();
    let json =
        folder.json("bench --model phong --stage vertex,pixel,deferred --size 160x120 --layers 2");
    assert_eq!(
        (&json["schema"], &json["scene"]["faces"], &json["scene"]["width"]),
        (&1.into(), &"front".into(), &160.into())
    );
    assert!(json["device"]["name"].is_string() && json["floor_ms"].as_f64().unwrap() > 0.0);
    assert!(estimate(&json["control"]["ratio"]) > 0.0);
    let picture =
        folder.render("--model unlit --stage pixel --size 160x120 --albedo 1 --background 0");
    for (result, stage) in
        json["results"].as_array().unwrap().iter().zip(["vertex", "pixel", "deferred"])
    {
        assert_eq!((&result["model"], &result["stage"]), (&"phong".into(), &stage.into()));
        assert!(estimate(&result["gpu_ms"]) > 0.0 && result["wall_ms"].as_f64().unwrap() > 0.0);
        let covered = result["covered_pixels"].as_u64().unwrap();
        assert_eq!(covered, picture.pixels().filter(|pixel| pixel[0] > 0).count() as u64);
        let vertices = json["scene"]["vertices"].as_u64().unwrap();
        assert!(
            result["vertex_invocations"]
                .as_u64()
                .is_none_or(|count| (vertices..4 * vertices).contains(&count))
        );
        assert!(
            result["fragment_invocations"]
                .as_u64()
                .is_none_or(|count| (covered..12 * covered).contains(&count))
        );
    }
    assert_eq!(json["comparisons"].as_array().unwrap().len(), 2);
    assert_eq!(
        (&json["comparisons"][1]["baseline"], &json["comparisons"][1]["candidate"]),
        (&"vertex".into(), &"deferred".into())
    );
    let command = json["scene"]["command"].as_str().unwrap().strip_prefix("shadelab ").unwrap();
    assert_eq!(folder.json(&format!("{command} --time 0.01"))["scene"]["width"], 160);
}

#[test]
fn what_cannot_be_measured_is_no_figure() {
    let folder = Folder::new();
    let text = folder.run("bench --time 0.00001 --size 64x48 --json b.json -o b.csv -o b.svg");
    assert!(text.contains("too little time"), "{text}");
    let json: serde_json::Value = serde_json::from_str(&folder.read("b.json")).unwrap();
    assert!(json["results"][0]["gpu_ms"].is_null() && json["comparisons"][0]["ratio"].is_null());
    assert_eq!(json["comparisons"][0]["verdict"], "unclear");
    for command in ["bench", "bench --fps", "sweep --over lights", "compare", "diff", "advise"] {
        folder.refuses(
            &format!("{command} --scale 0.0001,0.0001,0.0001 --size 8x8"),
            1,
            "covers no pixel",
        );
    }
}

#[test]
fn a_pass_that_is_mostly_fixed_cost_is_judged_by_its_drawing() {
    let folder = Folder::new();
    // Drawing this takes a small part of the time that clearing the picture does.
    let text = folder.run("bench --model ggx --mesh plane --triangles 2 --scale 0.2 --size 256x256 --time 1.5 --json b.json");
    let json: serde_json::Value = serde_json::from_str(&folder.read("b.json")).unwrap();
    assert!(
        json["extra_copies"].as_u64().unwrap() >= 3 && json["builds"].as_u64().unwrap() >= 3,
        "{json}"
    );
    assert!(
        estimate(&json["results"][0]["draw_ms"]) < estimate(&json["results"][0]["gpu_ms"]) / 2.0,
        "{json}"
    );
    // On a busy machine the slope may be lost in the noise, and then nothing is claimed for it.
    let comparison = &json["comparisons"][0];
    let has_slope = comparison["draw_ratio"].is_object();
    assert!(
        comparison["by_drawing"] == has_slope && text.contains("the drawing time of") == has_slope,
        "{text}"
    );
    assert!(has_slope || comparison["verdict"] != "same");
    assert!(!text.contains("--size"));
}

/// For each of lavapipe's threads in a process, the cores that it may run on.
fn cores_of_driver(process: u32) -> Vec<String> {
    let threads = std::fs::read_dir(format!("/proc/{process}/task")).unwrap().flatten();
    let states = threads.flat_map(|thread| std::fs::read_to_string(thread.path().join("status")));
    states.filter(|state| state.contains("llvmpipe")).map(|state| allowed_cores(&state)).collect()
}

fn allowed_cores(status: &str) -> String {
    status.lines().find_map(|line| line.strip_prefix("Cpus_allowed_list:")).unwrap().trim().into()
}

#[test]
fn every_command_that_times_passes_holds_a_cpu_driver_to_one_core() {
    let folder = Folder::new();
    let all_cores = allowed_cores(&std::fs::read_to_string("/proc/thread-self/status").unwrap());
    folder.write("m.obj", format!("mtllib missing.mtl\n{}", crate::support::TRIANGLE));
    for (command, held) in [
        ("bench --time 60", true),
        ("compare --time 60", true),
        ("sweep --over lights --time 60", true),
        ("advise", true),
        ("bench --time 60 --all-cores", false),
        ("bench --time 60 --fps", false),
    ] {
        let mut command =
            folder.command(&format!("{command} --device llvmpipe --mesh m.obj --size 32x24"));
        command.stdout(Stdio::null()).stderr(std::fs::File::create(folder.path("log")).unwrap());
        let mut child = command.spawn().unwrap();
        // The warning comes once the device is open for good.
        eventually("the warning", || folder.read("log").contains("warning").then_some(()));
        let cores = cores_of_driver(child.id());
        child.kill().unwrap();
        child.wait().unwrap();
        let is_right =
            |cores: &String| if held { cores.parse::<u32>().is_ok() } else { *cores == all_cores };
        assert!(!cores.is_empty() && cores.iter().all(is_right), "{command:?}: {cores:?}");
    }
    let json = folder.json("bench --time 0.01 --size 32x24 --model phong --device llvmpipe");
    assert!(json["one_core"] == true && json["cautions"].to_string().contains("one core"));
}

#[test]
fn frames_are_counted_for_each_stage() {
    let folder = Folder::new();
    let json = folder.json("bench --fps --time 0.1 --model ggx --size 64x48 -o f.csv -o f.html");
    assert!((0..2).all(|index| json["results"][index]["fps"].as_f64().unwrap() > 0.0));
    assert_eq!(folder.read("f.csv").lines().count(), 3);
}

#[test]
fn a_sweep_measures_each_value_in_order() {
    let folder = Folder::new();
    folder.write("t.obj", "v -1 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    let sweep =
        |flags: &str| folder.json(&format!("sweep --model phong --size 64x48 --time 0.02 {flags}"));
    for (flags, values, thinning) in [
        ("--over triangles --values 4000,500", vec![500.0, 4000.0], true),
        ("--over triangles --values 1,16 --mesh t.obj", vec![1.0, 16.0], true),
        ("--over size --values 24,64x48", vec![24.0, 48.0], false),
        ("--over distance --values 3,6,100000", vec![3.0, 6.0], true),
        ("--over lights", vec![1.0, 2.0, 3.0, 4.0, 8.0, 16.0, 32.0], false),
        ("--over layers --values 1,3", vec![1.0, 3.0], false),
    ] {
        let json = sweep(flags);
        let column = |key: &str| {
            json["points"]
                .as_array()
                .unwrap()
                .iter()
                .map(|point| point[key].as_f64().unwrap())
                .collect::<Vec<_>>()
        };
        assert_eq!(column("value"), values, "{flags}");
        assert_eq!(
            column("pixels_per_triangle")[1] < column("pixels_per_triangle")[0],
            thinning,
            "{flags}"
        );
        assert_eq!(json["crossovers"][0]["model"], "phong");
    }
    for flags in ["--over triangles", "--over triangles --mesh t.obj"] {
        let json = sweep(flags);
        assert!(
            json["points"].as_array().unwrap().last().unwrap()["pixels_per_triangle"]
                .as_f64()
                .unwrap()
                < 0.1
        );
    }
}

#[test]
fn an_interrupted_sweep_keeps_its_points() {
    let log = ValidationLog::default();
    let lab = lab(&Device::headless(Some(&log)).unwrap());
    let steps = Axis::Lights.default_steps(&lab).unwrap();
    let stop = |share: f64| if share > 2.0 / 7.0 { bail!(Interrupted) } else { Ok(()) };
    let sweep =
        sweep::run(&lab, Axis::Lights, steps, Budget::Exactly(Duration::from_millis(5)), &stop)
            .unwrap();
    assert!(sweep.interrupted && sweep.points.len() == 2);
    assert_eq!(log.count(), 0);
}

#[test]
fn a_name_stays_text_in_every_format() {
    let folder = Folder::new();
    let name = "=a<b>&'$(touch x).glsl";
    folder.write(name, folder.run("model lambert"));
    let model = shlex::try_quote(name).unwrap();
    for command in ["bench", "sweep --over lights --values 1,2"] {
        let json = folder.json(&format!(
            "{command} --model {model} --size 32x24 -o r.csv -o r.svg -o r.html --time 0.2"
        ));
        for file in ["r.svg", "r.html"] {
            assert!(!folder.read(file).contains("<b>"), "{file}");
        }
        assert!(
            folder.read("r.html").contains("=a&lt;b&gt;&amp;")
                && folder.read("r.html").contains("data:image/png")
        );
        assert!(folder.read("r.csv").contains("'=a<b>"));
        let echo =
            json["scene"]["command"].as_str().unwrap().replacen("shadelab", "printf '%s\\n'", 1);
        let words = succeeded(
            Command::new("sh").args(["-c", &echo]).current_dir(folder.path("")).output().unwrap(),
        );
        assert!(words.lines().any(|word| word == name), "{words}");
    }
}

#[test]
fn queries_read_as_on_moltenvk_give_the_same_counts_and_sound_times() {
    let log = ValidationLog::default();
    let [copied, read] = [false, true].map(|portability_subset| {
        let mut device = Device::headless(Some(&log)).unwrap();
        Arc::get_mut(&mut device).unwrap().adapter.portability_subset = portability_subset;
        bench::run(&lab(&device), Budget::AtMost(Duration::from_millis(20)), &|_| Ok(())).unwrap()
    });
    for (copied, read) in copied.results.iter().zip(&read.results) {
        assert!(read.gpu_ms.unwrap().estimate > 0.0);
        assert_eq!(read.vertex_invocations, copied.vertex_invocations);
        assert_eq!(read.fragment_invocations, copied.fragment_invocations);
    }
    assert_eq!(log.count(), 0);
}
