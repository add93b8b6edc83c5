//! `--vs`, `compare` and its gate.

use serde_json::Value;

use crate::support::{Folder, estimate, number};

const SMALL: &str = "--size 96x72 --time 0.3";

fn labels(json: &Value) -> Vec<&str> {
    json["setups"]
        .as_array()
        .unwrap()
        .iter()
        .map(|setup| setup["label"].as_str().unwrap())
        .collect()
}

#[test]
fn the_answer_comes_first_and_further_columns_on_request() {
    let folder = Folder::new();
    let bench =
        |flag: &str| folder.run(&format!("bench --model phong --size 48x36 --time 0.01 {flag}"));
    let (brief, detailed) = (bench(""), bench("--details"));
    assert!(brief.starts_with("phong: per pixel") && !brief.contains("pixel runs"), "{brief}");
    assert!(detailed.contains("pixel runs") && detailed.contains("quads"), "{detailed}");
}

#[test]
fn labels_name_only_what_differs_and_each_command_draws_its_set_up() {
    let folder = Folder::new();
    folder.write("art/fast.glsl", folder.run("model ggx"));
    for (flags, expected) in [
        ("", &["vertex", "pixel"][..]),
        ("--model ggx,art/fast.glsl", &["ggx", "fast.glsl"]),
        ("--mesh knot --vs '--msaa 4'", &["msaa 1", "msaa 4"]),
        (
            "--vs '--mesh cube' --vs '--stage vertex'",
            &["pixel, sphere", "pixel, cube", "vertex, sphere"],
        ),
        (
            "--light 0,0,1 --light 1,0,0 --vs '--msaa 4' --vs '--light 0,1,0'",
            &["2 lights, msaa 1", "msaa 4", "1 light"],
        ),
        ("--vs ''", &["blinn-phong", "blinn-phong (2)"]),
        ("--vs \"--albedo #4060c0\"", &["default albedo", "albedo #4060c0"]),
    ] {
        let json = folder.json(&format!("compare --size 48x36 --time 0.01 {flags}"));
        assert_eq!(labels(&json), expected);
        assert_eq!(json["comparisons"].as_array().unwrap().len(), expected.len() - 1);
        assert!(
            json["comparisons"][0]["baseline"] == expected[0]
                && json["comparisons"][0]["candidate"] == expected[1]
        );
    }
    let json = folder.json("compare --size 48x36 --time 0.01 --mesh knot --vs '--msaa 4'");
    folder.run(json["setups"][1]["command"].as_str().unwrap().strip_prefix("shadelab ").unwrap());
    assert_eq!(
        folder.image("setup.png"),
        folder.render("--model blinn-phong --stage pixel --size 48x36 --mesh knot --msaa 4")
    );
}

#[test]
fn a_copy_looks_the_same_and_another_size_has_no_error() {
    let folder = Folder::new();
    folder.write("copy.glsl", folder.run("model ggx"));
    let json = folder.json("compare --size 48x36 --model ggx --vs '--model copy.glsl' --vs '--size 24x18' -o r.html -o r.md");
    let [copy, small] = [0, 1].map(|index| &json["comparisons"][index]);
    assert!(
        copy["flip"]["patch"] == 0.0 && copy["passed"] == true && estimate(&copy["ratio"]) > 0.0
    );
    assert!(
        small["flip"].is_null()
            && estimate(&small["ratio"]) > 0.0
            && estimate(&json["setups"][2]["gpu_ms"]) > 0.0
    );
    let (page, table) = (folder.read("r.html"), folder.read("r.md"));
    assert!(
        page.contains("<title>sphere: ")
            && page.contains("class=\"wipe\"")
            && !page.contains("src=\"http")
    );
    assert!(table.contains("and looks the same.") && table.contains("| ---: |"), "{table}");
}

#[test]
fn the_gate_fails_with_3_and_still_writes_its_report() {
    let folder = Folder::new();
    let status = |flags: &str| {
        folder.command(&format!("compare {flags} -o r.md")).output().unwrap().status.code()
    };
    assert_eq!(status(&format!("{SMALL} --max-error 0.01")), Some(3));
    assert!(folder.read("r.md").contains("fails --max-error"));
    assert_eq!(status(&format!("{SMALL} --vs '' --max-error 0")), Some(0));
    assert_eq!(status("--size 48x36 --vs '--layers 50' --max-ratio 1.01"), Some(3));
    assert_eq!(status("--size 48x36 --layers 50 --vs '--layers 1' --max-ratio 1.01"), Some(0));
}

#[test]
fn one_set_up_is_held_against_a_reference() {
    let folder = Folder::new();
    folder.run("render --model blinn-phong --stage pixel --size 96x72 -o good.png");
    for (stage, same) in [("pixel", true), ("vertex", false)] {
        let flags = format!("--size 96x72 --stage {stage} --reference good.png");
        let compared = number(
            &folder.json(&format!("compare --time 0.01 {flags}")),
            "/comparisons/0/flip/patch",
        );
        assert_eq!(compared, number(&folder.json(&format!("diff {flags}")), "/flip/patch"));
        assert_eq!(compared == 0.0, same);
    }
    folder.refuses("compare --reference good.png -o r.md", 2, "--size 96x72");
    assert!(!folder.path("r.md").exists());
}

#[test]
fn a_later_mesh_is_placed_as_the_first_was() {
    let folder = Folder::new();
    let square = "v 4 0 0\nv 6 0 0\nv 6 2 0\nv 4 2 0\nf 1 2 3 4\n";
    folder.write("lod0.obj", format!("{square}v 6 1 0\nv 9 1 0\nv 6 1.001 0\nf 5 6 7\n"));
    folder.write("lod1.obj", square);
    let json = folder.json("diff --size 96x72 --mesh lod0.obj --vs '--mesh lod1.obj'");
    assert!(number(&json, "/flip/patch") < 0.01, "{json}");
}

#[test]
fn several_models_at_one_stage_are_held_against_the_first() {
    let folder = Folder::new();
    for command in ["bench --time 0.01", "diff"] {
        let json =
            folder.json(&format!("{command} --size 48x36 --model phong,ggx,lambert --stage pixel"));
        assert!(
            json["comparisons"][1]["baseline"] == "phong"
                && json["comparisons"][1]["candidate"] == "lambert"
        );
    }
    let json =
        folder.json("sweep --over lights --values 1,2 --size 48x36 --time 0.01 --vs '--msaa 4'");
    assert_eq!(json["crossovers"][0]["candidate"], "msaa 4");
}

#[test]
fn a_wrong_comparison_gets_one_message_and_writes_nothing() {
    let folder = Folder::new();
    for (flags, cause) in [
        ("--vs '--velvet 3'", "--velvet"),
        ("--vs '-o other.md'", "not a flag"),
        ("--vs '--json x'", "--json"),
        ("--vs \"--mesh 'a.obj\"", "quote"),
        ("--vs '--msaa 3'", "--vs \"--msaa 3\""),
        ("--vs '--stage vertex,deferred'", "of its own"),
        ("--stage pixel", "only one set-up"),
        ("--vs '--size 8x8' --max-error 0.1", "one size"),
        ("--max-ratio 0", "above 0"),
    ] {
        folder.refuses(&format!("compare -o r.md --save-scene s.toml {flags}"), 2, cause);
    }
    assert_eq!(std::fs::read_dir(folder.path("")).unwrap().count(), 0);
}
