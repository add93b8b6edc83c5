//! The real window, driven by real input.

use std::fs::File;

use glam::{DVec3, UVec2, dvec3, uvec2};
use image::{GenericImageView, RgbImage};
use shadelab::picture::Layout;
use shadelab::scene::Compare;
use shadelab::window::lessons::{self, LESSONS};

use crate::desktop::{Desktop, eventually};
use crate::pictures::{cell, flags_of, layout_of, one_row};
use crate::support::{Folder, differing};

/// With this size the window is made to fit, so the cells lie where they do in a PNG.
const CELLS: &str = "--model blinn-phong --size 400x400";

fn open(folder: &Folder, flags: &str) -> Desktop {
    let mut command = folder.command(&format!("view --json summary.json {flags}"));
    command.stderr(File::create(folder.path("log")).unwrap());
    Desktop::open(command)
}

fn layout() -> Layout {
    layout_of(&one_row(Compare::Grid), uvec2(400, 400))
}

/// A cell without the strip at its foot, where the window writes the times.
fn bare(picture: &RgbImage, layout: &Layout, place: UVec2) -> RgbImage {
    cell(picture, layout, place).view(0, 0, layout.cell.x, layout.cell.y - 30).to_image()
}

/// Waits until the window shows what `render` makes of `flags`.
#[track_caller]
fn shows(desktop: &Desktop, folder: &Folder, flags: &str) {
    let (expected, layout) = (folder.render(flags), layout());
    let same = |screen: &RgbImage, place| {
        differing(&bare(screen, &layout, place), &bare(&expected, &layout, place), 1) == 0
    };
    desktop.until(flags, |screen| {
        screen.width() > 1000 && same(screen, uvec2(0, 0)) && same(screen, uvec2(1, 0))
    });
}

/// Presses C, and returns the scene's flags once they contain `wanted`.
#[track_caller]
fn copied(desktop: &Desktop, wanted: &str) -> String {
    eventually(wanted, || {
        desktop.xdotool("key c");
        let flags = desktop.clipboard().strip_prefix("shadelab render -o scene.png ")?.to_owned();
        desktop.xdotool("key Escape");
        flags.contains(wanted).then_some(flags)
    })
}

fn drag(desktop: &Desktop, button: u32, from: UVec2, to: UVec2) {
    let go = |at: UVec2| format!("mousemove --window WINDOW {} {} sleep 0.3", at.x, at.y);
    desktop.xdotool(&format!(
        "{} mousedown {button} sleep 0.3 {} {} mouseup {button} sleep 0.3",
        go(from),
        go((from + to) / 2),
        go(to)
    ));
}

fn open_file(desktop: &Desktop, name: &str) {
    desktop.xdotool("key o sleep 0.7");
    desktop.xdotool(&format!("type {name}"));
    desktop.xdotool("sleep 0.3 key Return sleep 0.3");
}

#[test]
fn the_copied_command_and_the_saved_png_give_the_picture_on_screen() {
    let folder = Folder::new();
    let desktop = open(&folder, CELLS);
    let place = layout();
    let first = bare(&desktop.until("a frame", |_| true), &place, uvec2(1, 0));
    desktop.until("the light moving", |screen| {
        differing(&first, &bare(screen, &place, uvec2(1, 0)), 20) > 500
    });
    desktop.xdotool("key space m Up");
    copied(&desktop, "--mesh torus --triangles 1000");

    drag(&desktop, 1, uvec2(30, 130), uvec2(110, 170));
    copied(&desktop, "--camera");
    desktop.xdotool("click 5 sleep 1");
    drag(&desktop, 3, uvec2(200, 300), uvec2(300, 380));
    desktop.xdotool("mousemove 1399 899 sleep 1");
    let flags = copied(&desktop, "--camera");
    let [eye, target, light] = ["--camera ", "--target ", "--light "].map(|it| vector(&flags, it));
    assert!(eye.distance(target) > 3.05 && light.y < 0.0, "{flags}");
    shows(&desktop, &folder, &flags);

    folder.write("shadelab.png", "mine");
    desktop.xdotool("key s");
    eventually("a saved picture", || folder.path("shadelab-2.png").exists().then_some(()));
    assert_eq!(
        (folder.image("shadelab-2.png"), folder.read("shadelab.png")),
        (folder.render(&flags), "mine".into())
    );
    desktop.close();
}

#[test]
fn the_panel_and_the_wipe_answer_the_mouse() {
    let folder = Folder::new();
    let desktop = open(&folder, &format!("{CELLS} --paused"));
    let panel = layout().size().x;
    // The "knot" chip.
    desktop.xdotool(&format!("mousemove --window WINDOW {} 295 sleep 0.3 click 1", panel + 128));
    shows(&desktop, &folder, &format!("{CELLS} --mesh knot"));

    desktop.xdotool("key v");
    copied(&desktop, "--compare wipe");
    let wipe = layout_of(&one_row(Compare::Wipe), UVec2::ONE).filled(UVec2::ZERO, layout().size());
    let middle = wipe.corner(UVec2::ZERO) + wipe.cell / 2;
    drag(&desktop, 1, middle, middle + uvec2(wipe.cell.x / 4, 0));
    copied(&desktop, "--wipe 0.7");
    desktop.close();
}

#[test]
fn a_bad_file_shows_its_error_and_the_scene_stays() {
    let folder = Folder::new();
    folder.write("good.obj", "v -1 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    folder.write("bad.obj", "v 0 0 0\nf 1 2 3\n");
    let desktop = open(&folder, &format!("{CELLS} --paused"));
    open_file(&desktop, "good.obj");
    shows(&desktop, &folder, &format!("{CELLS} --mesh good.obj"));
    // The same name again, after a new export.
    folder.write("good.obj", "v -1 0 0\nv 1 0 0\nv 1 -1 0\nf 1 2 3\n");
    open_file(&desktop, "good.obj");
    shows(&desktop, &folder, &format!("{CELLS} --mesh good.obj"));
    open_file(&desktop, "bad.obj");
    let alarm = |pixel: &image::Rgb<u8>| {
        pixel[0] > 220 && pixel[1] == pixel[2] && (115..=140).contains(&pixel[1])
    };
    desktop.until("an error in red", |screen| {
        screen.pixels().filter(|pixel| alarm(pixel)).count() > 50
    });
    assert!(folder.read("log").contains("cannot import bad.obj"));
    desktop.xdotool("key Escape");
    shows(&desktop, &folder, &format!("{CELLS} --mesh good.obj"));
    desktop.close();
}

#[test]
fn a_saved_model_reloads_and_a_broken_one_leaves_the_last_good() {
    let folder = Folder::new();
    let source = |name: &str| folder.run(&format!("model {name}"));
    folder.write("my.glsl", source("lambert"));
    let desktop = open(&folder, "--model my.glsl --size 400x400 --paused");
    folder.write("my.glsl", source("toon"));
    shows(&desktop, &folder, "--model toon --size 400x400");

    folder.write("my.glsl", source("phong").replace("dot(mirrored", "dote(mirrored"));
    eventually("the error", || folder.read("log").contains("my.glsl:9:").then_some(()));
    desktop.xdotool("key Escape");
    shows(&desktop, &folder, "--model toon --size 400x400");

    folder.write("draft", source("phong"));
    std::fs::rename(folder.path("draft"), folder.path("my.glsl")).unwrap();
    shows(&desktop, &folder, "--model phong --size 400x400");

    // A model that is broken when it is opened appears once it is mended.
    folder.write("new.glsl", "oops");
    open_file(&desktop, "new.glsl");
    eventually("the error", || folder.read("log").contains("new.glsl:").then_some(()));
    folder.write("new.glsl", source("ggx"));
    copied(&desktop, "--model my.glsl,new.glsl");
    desktop.close();
}

#[test]
fn the_tour_goes_forward_and_back_and_returns_the_users_scene() {
    let folder = Folder::new();
    let desktop = open(&folder, "--mesh cube --paused");
    for step in (0..LESSONS.len()).chain([LESSONS.len() - 2]).enumerate() {
        desktop.xdotool(if step.0 == step.1 { "key Right" } else { "key Left" });
        let flags = flags_of(&lessons::plan(step.1).request());
        copied(&desktop, &flags.split(' ').take(4).collect::<Vec<_>>().join(" "));
    }
    desktop.xdotool("key t");
    copied(&desktop, "--mesh cube");
    desktop.close();
}

#[test]
fn any_size_minimizing_and_any_scene_leave_it_sound() {
    let folder = Folder::new();
    let desktop = open(&folder, &format!("{CELLS} --paused"));
    let (width, height) = desktop.until("a frame", |_| true).dimensions();
    let mut rng = fastrand::Rng::with_seed(10);
    for step in 0..60 {
        desktop.xdotool(&match step % 4 {
            0 if step % 20 == 0 => "windowsize WINDOW 1 1 sleep 0.2".into(),
            1 if step % 12 == 1 => {
                "windowminimize WINDOW sleep 0.2 windowactivate --sync WINDOW".into()
            }
            // An even number of each key, so that all ends as it began.
            2 => format!(
                "key {0} sleep 0.1 key {0}",
                rng.choice(["w", "y", "p", "question"]).unwrap()
            ),
            _ => format!("windowsize WINDOW {} {} sleep 0.05", rng.u32(1..1300), rng.u32(1..800)),
        });
    }
    desktop.xdotool(&format!("windowsize WINDOW {width} {height} windowmove WINDOW 0 0"));
    shows(&desktop, &folder, CELLS);
    desktop.close();
    let summary: serde_json::Value = serde_json::from_str(&folder.read("summary.json")).unwrap();
    assert!(summary["device_bytes"].as_u64().unwrap() < 40 << 20);
}

#[test]
fn a_paused_window_still_exits_after_its_frames() {
    let folder = Folder::new();
    Desktop::run(folder.command("view --paused --frames 400 --size 60x50 --json summary.json"));
    assert!(folder.read("summary.json").contains("\"frames\": 400"));
}

#[test]
fn a_pinned_set_up_stays_while_the_other_is_edited_and_both_are_saved() {
    let folder = Folder::new();
    let desktop = open(&folder, &format!("{CELLS} --paused"));
    desktop.xdotool("key a m");
    let flags = copied(&desktop, "--vs '--mesh torus'");
    shows(&desktop, &folder, &flags);
    desktop.xdotool("key e");
    eventually("a saved scene", || folder.path("shadelab.toml").exists().then_some(()));
    assert_eq!(folder.render("--scene shadelab.toml"), folder.render(&flags));

    folder.run(&format!("render -o out.png {CELLS} --mesh cube --save-scene cube.toml"));
    open_file(&desktop, "cube.toml");
    shows(&desktop, &folder, "--scene cube.toml");
    desktop.close();
}

#[test]
fn included_files_are_watched_even_in_a_folder_that_is_made_again() {
    let folder = Folder::new();
    let source = |name: &str| folder.run(&format!("model {name}"));
    folder.write("art/my.glsl", "#include \"parts/shade.glsl\"\n");
    folder.write("art/parts/shade.glsl", source("lambert"));
    let desktop = open(&folder, "--model art/my.glsl --size 400x400 --paused");
    shows(&desktop, &folder, "--model lambert --size 400x400");
    folder.write("art/parts/shade.glsl", source("toon"));
    shows(&desktop, &folder, "--model toon --size 400x400");

    std::fs::remove_dir_all(folder.path("art")).unwrap();
    desktop.xdotool("sleep 0.5");
    folder.write("art/my.glsl", "#include \"parts/shade.glsl\"\n");
    eventually("the error", || folder.read("log").contains("parts/shade.glsl").then_some(()));
    folder.write("art/parts/shade.glsl", source("half-lambert"));
    shows(&desktop, &folder, "--model half-lambert --size 400x400");
    desktop.close();
}

#[test]
fn the_window_draws_and_closes_while_a_model_is_still_compiling() {
    let folder = Folder::new();
    // Unrolling this takes about a minute.
    folder.write(
        "slow.glsl",
        "#extension GL_EXT_control_flow_attributes : enable
Reflection shade(Surface s, vec3 l, vec3 v) {
    float x = l.x;
    [[unroll]] for (int i = 0; i < 5000; i++) x = cos(x) + l.y;
    return Reflection(vec3(x), vec3(0));
}",
    );
    let desktop = open(&folder, "--model slow.glsl --size 400x400 --paused");
    let before = desktop.until("a frame", |_| true);
    desktop.xdotool("key question");
    desktop.until("the list of keys", |screen| differing(screen, &before, 20) > 10_000);
    desktop.close();
}

/// The numbers after `flag`.
fn vector(flags: &str, flag: &str) -> DVec3 {
    let text = flags.split(flag).nth(1).and_then(|rest| rest.split_whitespace().next());
    text.map_or(DVec3::ZERO, |text| shadelab::scene::parse::point(text).unwrap())
}

#[test]
fn the_camera_focuses_pans_flies_and_is_reset_and_a_new_mesh_is_framed() {
    let folder = Folder::new();
    folder.write("stage.gltf", crate::levels::stage(1, 10.0));
    let level = "--mesh stage.gltf --units file --file-camera Top --file-lights";
    let desktop = open(&folder, &format!("{CELLS} {level} --paused"));
    shows(&desktop, &folder, &format!("{CELLS} {level}"));

    // The tile is 1 m to the right and 4.5 m below, which at 50° is 95 pixels.
    let middle = layout().corner(UVec2::ZERO) + 200;
    desktop.xdotool(&format!(
        "mousemove --window WINDOW {} {} sleep 0.5 click --repeat 2 --delay 20 1",
        middle.x + 95,
        middle.y
    ));
    let focused = copied(&desktop, "--target");
    assert!(vector(&focused, "--target ").abs_diff_eq(dvec3(101.0, 0.5, 0.0), 0.03), "{focused}");

    desktop.xdotool("key r");
    copied(&desktop, "--file-camera Top");
    drag(&desktop, 2, middle, middle - uvec2(86, 0));
    let panned = copied(&desktop, "--target");
    assert!(vector(&panned, "--camera ").abs_diff_eq(dvec3(101.0, 5.0, 0.0), 0.05), "{panned}");

    // In flight, Q sinks and does not quit, and W is no wireframe.
    desktop.xdotool("key f keydown w sleep 0.4 keyup w key q sleep 0.2 key f mousemove 1399 899");
    let flown =
        eventually("flight", || Some(copied(&desktop, "--target")).filter(|it| *it != panned));
    assert!(vector(&flown, "--camera ").y < 4.9 && !flown.contains("wireframe"), "{flown}");
    shows(&desktop, &folder, &flown);

    desktop.xdotool("key m");
    shows(&desktop, &folder, CELLS);
    desktop.close();
}

#[test]
fn a_dragged_light_is_baked_again_and_a_saved_encoding_reloads() {
    let folder = Folder::new();
    let flags = "--model lambert --stage pixel,baked --size 400x400 --lightmap-size 128";
    // It is not paused, and yet baked lights stand still.
    let desktop = open(&folder, flags);
    shows(&desktop, &folder, flags);
    drag(&desktop, 3, uvec2(200, 300), uvec2(300, 380));
    desktop.xdotool("mousemove 1399 899");
    shows(&desktop, &folder, &copied(&desktop, "--light "));

    folder.paint("light.png", [90, 120, 150]);
    folder.write("mine.glsl", folder.run("model hdr"));
    let flags = format!("{flags} --light 0,0,1 --lightmap light.png --lightmap-encoding");
    folder.render(&format!("{flags} mine.glsl --save-scene own.toml"));
    open_file(&desktop, "own.toml");
    shows(&desktop, &folder, &format!("{flags} hdr"));
    folder.write("mine.glsl", folder.run("model dldr"));
    shows(&desktop, &folder, &format!("{flags} dldr"));
    desktop.close();
}
