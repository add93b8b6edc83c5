//! What was left out is said wherever figures are, and stays text.

use crate::support::{Folder, TRIANGLE};

const SMALL: &str = "--mesh m.obj --size 32x24 --model lambert";

#[test]
fn every_report_carries_the_warnings_with_their_control_codes_spelled_out() {
    let folder = Folder::new();
    folder.write("m.obj", format!("mtllib \x1b[31m\u{9b}<gone>.mtl\nusemtl \x07a\n{TRIANGLE}"));
    for (command, files) in [
        ("bench --time 0.01", &["r.csv", "r.svg", "r.html"][..]),
        ("bench --time 0.01 --fps", &["r.csv", "r.svg", "r.html"]),
        ("sweep --time 0.01 --over lights --values 1", &["r.csv", "r.svg", "r.html"]),
        ("compare --time 0.01", &["r.md", "r.html"]),
        ("advise", &["r.html"]),
        ("diff", &[]),
        ("brdf", &["r.svg"]),
    ] {
        let outputs: String = files.iter().map(|name| format!(" -o {name}")).collect();
        let output =
            folder.command(&format!("{command} {SMALL} --json r.json{outputs}")).output().unwrap();
        assert!(output.status.success(), "{command}");
        let streams = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        for text in files.iter().chain(&["r.json"]).map(|name| folder.read(name)).chain(streams) {
            assert!(text.contains("gone"), "{command}: {text}");
            assert!(!text.contains(|c: char| c.is_control() && c != '\n'), "{command}: {text}");
        }
        assert!(
            files.iter().all(|name| name.ends_with("csv") || !folder.read(name).contains("<gone>"))
        );
    }
}

#[test]
fn advice_begins_with_the_stand_in_that_it_judged() {
    let folder = Folder::new();
    folder.write("m.obj", format!("mtllib m.mtl\nusemtl a\n{TRIANGLE}"));
    folder.write("m.mtl", "newmtl a\nmap_Kd wood.png\n");
    let text = folder.run(&format!("advise {SMALL}"));
    assert!(
        text.lines().any(|line| line.starts_with("Judged with") && line.contains("wood.png")),
        "{text}"
    );
}

#[test]
fn an_image_from_elsewhere_is_left_out_until_its_folder_is_allowed() {
    let folder = Folder::new();
    folder.paint("private/photo.png", [0, 255, 0]);
    folder.write("downloads/mesh/m.obj", format!("mtllib m.mtl\nusemtl a\n{TRIANGLE}"));
    folder.write("downloads/mesh/m.mtl", "newmtl a\nKd 1 1 1\nmap_Kd ../../private/photo.png\n");
    let flags = "--mesh downloads/mesh/m.obj --model unlit --stage pixel --size 9x9";
    assert_ne!(folder.render(flags)[(4, 4)].0, [0, 255, 0]);
    assert!(folder.json(&format!("diff {flags}"))["warnings"].to_string().contains("--assets"));
    assert_eq!(folder.render(&format!("{flags} --assets private"))[(4, 4)].0, [0, 255, 0]);
}
