//! Light from all round.

use std::f32::consts::{PI, TAU};

use glam::{Vec3, vec3};
use image::{Rgb, Rgb32FImage};

use crate::reference::encode;
use crate::support::{Folder, TRIANGLE, distance};

const BALL: &str =
    "--environment sky.hdr --light none --size 41x41 --triangles 3000 --camera 0,0,50 --fov 2.4";

fn write_sky(folder: &Folder, radiance: impl Fn(Vec3) -> Vec3) {
    let pixel = |x: u32, y: u32| {
        let (around, down) = (TAU * ((x as f32 + 0.5) / 64.0 - 0.5), PI * (y as f32 + 0.5) / 32.0);
        Rgb(radiance(vec3(down.sin() * around.sin(), down.cos(), -down.sin() * around.cos()))
            .into())
    };
    Rgb32FImage::from_fn(64, 32, pixel).save(folder.path("sky.hdr")).unwrap();
}

fn bytes(color: Vec3) -> [u8; 3] {
    color.as_dvec3().to_array().map(encode)
}

#[test]
fn a_white_surface_in_an_even_environment_shows_its_value() {
    let (folder, value) = (Folder::new(), vec3(0.125, 0.25, 0.5));
    write_sky(&folder, |_| value);
    for flags in [
        "lambert --stage pixel",
        "blinn-phong --stage vertex",
        "ggx --stage deferred",
        "ggx --stage pixel --specular 1 --roughness 0.1",
    ] {
        let picture = folder
            .render(&format!("{BALL} --albedo 1 --background 0.125,0.25,0.5 --model {flags}"));
        assert!(picture.pixels().all(|pixel| distance(pixel.0, bytes(value)) <= 1), "{flags}");
    }
}

#[test]
fn a_matte_ball_shows_the_cosine_integral_and_a_mirror_what_is_around() {
    let (folder, sky) = (Folder::new(), |direction: Vec3| 0.5 + 0.4 * direction);
    write_sky(&folder, sky);
    let matte = folder.render(&format!("{BALL} --stage pixel --model lambert --albedo 1"));
    let mirror =
        folder.render(&format!("{BALL} --stage pixel --model ggx --specular 1 --roughness 0"));
    for (x, y) in [(20, 20), (32, 20), (8, 20), (20, 6), (20, 34), (9, 31)] {
        let step = 2.0 * 50.0 * 1.2_f32.to_radians().tan() / 41.0;
        let across = step * glam::vec2(x as f32 - 20.0, 20.0 - y as f32) * 0.985;
        let normal = across.extend((1.0 - across.length_squared()).sqrt());
        assert!(distance(matte[(x, y)].0, bytes(sky(normal * 2.0 / 3.0))) <= 2, "{x} {y}");
        assert!(
            distance(mirror[(x, y)].0, bytes(sky(Vec3::NEG_Z.reflect(normal)))) <= 4,
            "{x} {y}"
        );
    }
}

#[test]
fn a_metal_gets_the_studio_unless_an_ambient_light_is_given() {
    let folder = Folder::new();
    folder.write("m.obj", format!("mtllib m.mtl\nusemtl a\n{TRIANGLE}"));
    let draw = |more: &str| {
        folder.render(&format!("--mesh m.obj --model ggx --stage pixel --size 20x20 {more}"))
    };
    folder.write("m.mtl", "newmtl a\nKd 0.9 0.7 0.3\nPr 0.3\nPm 1\n");
    assert!(draw("") == draw("--environment studio --ambient 0"));
    assert!(draw("--ambient 0") == draw("--environment none --ambient 0"));
    assert!(draw("")[(10, 12)][0] > draw("--ambient 0")[(10, 12)][0] + 50);
    folder.write("m.mtl", "newmtl a\nKd 0.9 0.7 0.3\nPr 0.3\nPm 0\n");
    assert!(draw("") == draw("--environment none --ambient '#303a58'"));
}

#[test]
fn a_damaged_environment_is_named() {
    let folder = Folder::new();
    write_sky(&folder, |direction| direction.abs());
    let whole = std::fs::read(folder.path("sky.hdr")).unwrap();
    for (contents, cause) in [
        (&whole[..whole.len() / 2], "cut short"),
        (b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 8000 +X 16000\n", "cut short"),
        (b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 90000 +X 90000\n", "limit"),
        (b"\x89PNG", "not a Radiance"),
    ] {
        folder.write("bad.hdr", contents);
        assert!(
            folder.refuses("render -o x.png --environment bad.hdr", 1, cause).contains("bad.hdr")
        );
    }
    folder.refuses("render -o x.png --environment none.hdr", 1, "none.hdr");
}
