//! Each example runs, under validation, and draws what the guide says.

use std::path::Path;
use std::process::Command;

use glam::Vec3;
use image::RgbImage;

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
        let normal = shadelab::scene::color::decode_srgb(Vec3::splat(f32::from(*found) / 255.0)).x;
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

/// How many of the pixels are nearly `color` in hue, however brightly they are lit.
fn count_hue(picture: &RgbImage, color: [u8; 3]) -> usize {
    let hue = |color: [u8; 3]| Vec3::from(color.map(f32::from)).normalize_or_zero();
    picture.pixels().filter(|pixel| hue(pixel.0).distance(hue(color)) < 0.05).count()
}

/// Whether the picture shows plenty of each of a texture's colours, on the examples' background.
fn shows(picture: &RgbImage, colors: [[u8; 3]; 3]) -> bool {
    distance(picture[(2, 2)].0, [25, 25, 39]) <= 2
        && colors.iter().all(|&color| count_hue(picture, color) > picture.pixels().len() / 1000)
}

const RING: [[u8; 3]; 3] = [[226, 172, 76], [16, 104, 128], [240, 232, 214]];
const TILE: [[u8; 3]; 3] = [[206, 96, 58], [24, 110, 130], [244, 234, 212]];

#[test]
fn plain() {
    let (folder, text) = run("plain");
    let picture = folder.image("plain.png");
    assert!(shows(&picture, RING));
    // We see through the hole, and the light comes from above.
    assert_eq!(picture[(400, 300)], picture[(2, 2)]);
    let white = |y| (0..800).any(|x| picture[(x, y)].0.iter().all(|&it| it > 235));
    assert!((0..300).any(white) && !(500..600).any(white));
    let ms = text.lines().next().unwrap().strip_suffix(" ms").unwrap().rsplit(' ').next().unwrap();
    assert!(ms.parse::<f64>().unwrap() > 0.0, "{text}");
    assert!(!include_str!("../../examples/plain.rs").contains("shadelab::"));
}

/// Resizes the window, and sees the texture there and then moving.
fn turns(desktop: &Desktop, colors: [[u8; 3]; 3]) {
    desktop.until("the mesh", |screen| shows(screen, colors));
    desktop.xdotool("windowsize WINDOW 300 200");
    let first =
        desktop.until("the new size", |screen| screen.width() == 300 && shows(screen, colors));
    desktop
        .until("it to turn", |screen| differing(screen, &first, 30) > 500 && shows(screen, colors));
}

#[test]
fn plain_in_a_window() {
    let folder = Folder::new();
    let mut command = example(&folder, "plain");
    command.arg("--window");
    let desktop = Desktop::open(command);
    turns(&desktop, RING);
    desktop.close();
}

#[test]
fn uniforms() {
    let picture = run("uniforms").0.image("uniforms.png");
    // Each sphere has its own block: gold in the middle, and crimson at the rim.
    let green_share =
        |x: u32, y: u32| f32::from(picture[(x, y)][1]) / f32::from(picture[(x, y)][0]);
    assert!((0.75..0.9).contains(&green_share(402, 302)));
    assert!(count_hue(&picture, [196, 45, 123]) > 5000);
}

#[test]
fn texture() {
    let picture = run("texture").0.image("texture.png");
    assert!(shows(&picture, TILE));
    // Near the horizon, neighbouring pixels jump about without mipmaps, and agree with them.
    let noise = |left: u32| -> u32 {
        let step = |x, y| u32::from(distance(picture[(x, y)].0, picture[(x + 1, y)].0));
        (60..90).flat_map(|y| (left..left + 300).map(move |x| step(x, y))).sum()
    };
    assert!(noise(50) > 10 * noise(450), "{} and {}", noise(50), noise(450));
}

#[test]
fn shadow() {
    let picture = run("shadow").0.image("shadow.png");
    let count = |color| picture.pixels().filter(|pixel| distance(pixel.0, color) <= 1).count();
    // In the shadow, the floor has its albedo times the ambient light, and nothing more.
    assert!((15_000..60_000).contains(&count([100, 91, 80])), "{}", count([100, 91, 80]));
    // The floor does not shadow itself, nor is it dark beyond the map.
    assert!((0..800).all(|x| (0..20).chain(580..600).all(|y| picture[(x, y)][0] > 220)));
}

#[test]
fn turntable() {
    let folder = Folder::new();
    let desktop = Desktop::open(example(&folder, "turntable"));
    turns(&desktop, TILE);
    let title = desktop.xdotool("getwindowname WINDOW");
    let ms = title.trim().strip_prefix("shadelab: ").and_then(|rest| rest.strip_suffix(" ms"));
    assert!(ms.is_some_and(|ms| ms.parse::<f64>().is_ok()), "{title}");
    desktop.close();
}
