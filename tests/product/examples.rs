//! Each example runs, under validation, and draws what the guide says.

use std::path::Path;
use std::process::Command;

use crate::desktop::Desktop;
use crate::support::{Folder, differing, distance, succeeded};

/// `cargo test` builds the examples beside the binary.
fn example(folder: &Folder, name: &str) -> Command {
    let mut command = Command::new(
        Path::new(env!("CARGO_BIN_EXE_shadelab")).with_file_name("examples").join(name),
    );
    command.current_dir(folder.path(""));
    command
}

fn run(name: &str) -> (Folder, String) {
    let folder = Folder::new();
    let output =
        example(&folder, name).output().expect("build the examples: cargo build --examples");
    (folder, succeeded(output))
}

#[test]
fn triangle() {
    let picture = run("triangle").0.image("triangle.png");
    // A third of each primary, encoded.
    assert!(distance(picture[(320, 296)].0, [156; 3]) <= 2);
    assert!(picture[(320, 80)][0] > 240 && picture[(10, 10)][0] < 40);
}

#[test]
fn window() {
    let folder = Folder::new();
    let desktop = Desktop::open(example(&folder, "window"));
    desktop.xdotool("windowsize WINDOW 300 200");
    desktop.until("the triangle at the new size", |screen| {
        screen.width() == 300 && screen[(150, 38)][0] > 220
 // As in the PNG, a third of each primary is encoded.
 && distance(screen[(150, 123)].0, [156; 3]) <= 3
    });
    desktop.close();
}

#[test]
fn mesh() {
    let folder = run("mesh").0;
    let flags = "--mesh knot --triangles 8000 --model lambert --stage vertex --term normals --size 640x480 --background 0";
    // The example shows the normals as they are and `--term normals` squares them.
    let expected = folder.render(&format!("{flags} --color-space gamma"));
    let mut found = folder.image("mesh.png");
    for found in found.iter_mut() {
        let normal =
            shadelab::scene::color::decode_srgb(glam::Vec3::splat(f32::from(*found) / 255.0)).x;
        *found = (255.0 * normal * normal).round() as u8;
    }
    assert!(differing(&found, &expected, 6) < 300);
}

#[test]
fn light() {
    let folder = run("light").0;
    for stage in ["vertex", "pixel"] {
        let flags = "--model blinn-phong --albedo 0.7,0.12,0.05 --ambient 0.03 --light -0.6,0.55,0.7 --background 0.01,0.01,0.02";
        let expected = folder.render(&format!("{flags} --stage {stage}"));
        assert!(
            differing(&folder.image(&format!("per-{stage}.png")), &expected, 1) < 50,
            "{stage}"
        );
    }
}

#[test]
fn timing() {
    let text = run("timing").1;
    let times: Vec<f64> = text
        .lines()
        .filter_map(|line| line.split_once(": ")?.1.strip_suffix(" ms")?.parse().ok())
        .collect();
    assert!(times.len() == 2 && times.iter().all(|&ms| ms > 0.0), "{text}");
}
