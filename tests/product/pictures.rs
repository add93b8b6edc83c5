//! What the scene's flags do to the picture.

use glam::{UVec2, uvec2};
use image::{GenericImageView, Rgb, RgbImage};
use shadelab::options::{Pairing, Plan, Request, shell};
use shadelab::picture::{Arrangement, Layout};
use shadelab::scene::{Compare, LightingStage, Mistake};
use shadelab::window::lessons;

use crate::support::{Folder, differing, distance};

const ONE: &str = "--model blinn-phong --stage pixel --size 96x72";
/// The plane fills this view exactly.
const FLAT: &str = "--mesh plane --scale 1.41421,1.41421,1 --camera 0,0,1 --fov 90 --model unlit --stage pixel --size 64x64";

/// Where the cells of `plan` lie, if each has this `size`.
pub fn layout_of(plan: &Plan, size: UVec2) -> Layout {
    let experiment = plan.experiment(Pairing::ByModel).changed(|it| it.settings.size = Some(size));
    Layout::new(&Arrangement::new(&experiment, plan.presentation), 1.0)
}

/// One model at both stages, compared in this way.
pub fn one_row(compare: Compare) -> Plan {
    let mut plan = Plan::grid(&["phong"], &Plan::demo().stages());
    plan.presentation.compare = compare;
    plan
}

pub fn flags_of(request: &Request) -> String {
    shell::command(&[], request).replacen("shadelab ", "", 1)
}

pub fn cell(picture: &RgbImage, layout: &Layout, place: UVec2) -> RgbImage {
    let corner = layout.corner(place);
    picture.view(corner.x, corner.y, layout.cell.x, layout.cell.y).to_image()
}

#[test]
fn colours_are_encoded_exactly_once() {
    let folder = Folder::new();
    RgbImage::from_pixel(2, 2, Rgb([100; 3])).save(folder.path("grey.png")).unwrap();
    folder.write(
        "grey.obj",
        "v -1 -1 0 0.4 0.4 0.4\nv 1 -1 0 0.4 0.4 0.4\nv 0 1 0 0.4 0.4 0.4\nf 1 2 3\n",
    );
    for (flags, linear, gamma) in [
        ("--albedo 0.5", 188, 128),
        ("--albedo '#646464'", 100, 100),
        ("--texture grey.png", 100, 100),
        ("--mesh grey.obj", 102, 102),
    ] {
        for (space, expected) in [("linear", linear), ("gamma", gamma)] {
            let picture = folder.render(&format!(
                "--model unlit --stage pixel --size 9x9 {flags} --color-space {space}"
            ));
            assert!(
                distance(picture[(4, 4)].0, [expected; 3]) <= 1,
                "{flags} {space}: {:?}",
                picture[(4, 4)]
            );
        }
    }
}

#[test]
fn textures_are_upright_and_tile_and_have_mipmaps() {
    let folder = Folder::new();
    let quarter = |right: bool, low: bool| Rgb([255 * u8::from(right), 255 * u8::from(low), 0]);
    // Large enough to be uploaded in several pieces.
    RgbImage::from_fn(2048, 2048, |x, y| quarter(x >= 1024, y >= 1024))
        .save(folder.path("t.png"))
        .unwrap();
    for (flags, at, expected) in [
        ("", (16, 16), quarter(false, false)),
        ("", (48, 16), quarter(true, false)),
        ("--tiling 2,1", (24, 48), quarter(true, true)),
        ("--offset 0,0.25", (16, 40), quarter(false, false)),
        ("--tiling 500,500", (20, 20), Rgb([188, 188, 0])),
    ] {
        let found = folder.render(&format!("{FLAT} --texture t.png {flags}"))[at];
        assert!(distance(found.0, expected.0) <= 2, "{flags}: {found:?}");
    }
}

#[test]
fn a_texture_tints_the_diffuse_light_and_not_the_highlight_at_every_stage() {
    let folder = Folder::new();
    RgbImage::from_pixel(1, 1, Rgb([200, 40, 90])).save(folder.path("t.png")).unwrap();
    for flags in
        ["--stage vertex", "--stage vertex --faces both", "--stage pixel", "--stage deferred"]
    {
        let flags = format!("--model phong --size 96x72 --emission 0.02 {flags}");
        let [textured, tinted] = ["--texture t.png", "--albedo '#c8285a'"]
            .map(|albedo| folder.render(&format!("{flags} {albedo}")));
        assert_eq!(differing(&textured, &tinted, 1), 0, "{flags}");
    }
}

#[test]
fn each_part_keeps_its_material_until_a_flag_beats_it() {
    let folder = Folder::new();
    folder
        .write("m.mtl", "newmtl a\nKd 1 0 0\nKs 0 0 0\nnewmtl b\nKd 0 0 0\nKs 0 0 0\nKe 0 0.5 0\n");
    folder.write("m.obj", "mtllib m.mtl\nv -1 0 0\nv 0 -1 0\nv 0 1 0\nv 1 0 0\nusemtl a\nf 1 2 3\nusemtl b\nf 2 4 3\n");
    for stage in ["vertex", "pixel", "deferred"] {
        let flags = format!(
            "--mesh m.obj --model phong --stage {stage} --light 0,0,1 --ambient 0 --size 40x40"
        );
        for (flag, expected) in
            [("", [[255, 0, 0], [0, 188, 0]]), ("--albedo 0,0,1", [[0, 0, 255], [0, 188, 255]])]
        {
            let picture = folder.render(&format!("{flags} {flag}"));
            assert!(
                distance(picture[(14, 20)].0, expected[0]) <= 1
                    && distance(picture[(26, 20)].0, expected[1]) <= 1,
                "{stage} {flag}"
            );
        }
    }
}

#[test]
fn an_exponent_of_0_in_a_file_means_no_highlight() {
    let folder = Folder::new();
    folder.write("m.mtl", "newmtl a\nKd 0.5 0 0\nKs 1 1 1\nNs 0\n");
    folder.write("m.obj", "mtllib m.mtl\nv -1 -1 0\nv 1 -1 0\nv 0 1 0\nusemtl a\nf 1 2 3\n");
    let picture = folder.render(&format!("{ONE} --mesh m.obj --light 0,0,1 --ambient 0"));
    assert!(distance(picture[(48, 36)].0, [188, 0, 0]) <= 1);
}

#[test]
fn layers_and_subdivision_leave_the_picture_alone() {
    let folder = Folder::new();
    for stage in ["pixel", "deferred"] {
        let flags =
            format!("--mesh knot --model ggx --stage {stage} --size 96x72 --point-light 1,1,2:4");
        assert_eq!(
            differing(&folder.render(&flags), &folder.render(&format!("{flags} --layers 5")), 1),
            0
        );
    }
    let cube = format!("{ONE} --mesh cube --rotate 20,30,0");
    assert!(
        differing(&folder.render(&cube), &folder.render(&format!("{cube} --subdivide 2")), 1) < 5
    );
}

#[test]
fn msaa_softens_only_the_edges() {
    let folder = Folder::new();
    let flags = "--model unlit --stage pixel --size 96x72 --albedo 1 --background 0";
    let greys =
        |picture: RgbImage| picture.pixels().filter(|pixel| (1..255).contains(&pixel[0])).count();
    assert_eq!(greys(folder.render(flags)), 0);
    assert!((50..300).contains(&greys(folder.render(&format!("{flags} --msaa 4")))));
}

#[test]
fn awkward_scenes_still_draw() {
    let folder = Folder::new();
    for flags in [
        "--camera 0,3,0 --light 0,1,0",
        "--camera 0,-3,0 --light 0,-1,0",
        "--shininess 0",
        "--light 0,0,-1 --ambient 1",
        "--light 0,0,1e-30",
        "--camera 0,0,3000 --fov 0.05",
    ] {
        assert!(folder.render(&format!("{ONE} {flags}"))[(48, 36)][0] > 120, "{flags}");
    }
}

#[test]
fn a_grid_holds_the_bare_pictures_and_fits_the_screen() {
    let folder = Folder::new();
    for flags in ["", "--model all --stage vertex,pixel,deferred", "--model ggx"] {
        let (width, height) = folder.render(flags).dimensions();
        assert!(width <= 1280 && height <= 720 && (width > 1200 || height > 700), "{flags}");
    }
    assert_eq!(folder.render("--model wrap --stage vertex").dimensions(), (800, 600));
    let layout = layout_of(&Plan::demo(), uvec2(96, 72));
    assert_eq!(cell(&folder.render("--size 96x72"), &layout, uvec2(1, 2)), folder.render(ONE));
}

#[test]
fn the_terms_add_up_to_the_picture() {
    let folder = Folder::new();
    let [all, ambient, diffuse, specular, normals] = ["all", "ambient", "diffuse", "specular", "normals"]
        .map(|term| folder.render(&format!("--model ggx --stage pixel --size 96x72 --color-space gamma --background 0 --term {term}")));
    let sum = RgbImage::from_fn(96, 72, |x, y| {
        Rgb([0, 1, 2].map(|c| {
            ambient[(x, y)][c]
                .saturating_add(diffuse[(x, y)][c])
                .saturating_add(specular[(x, y)][c])
        }))
    });
    assert_eq!(differing(&all, &sum, 2), 0);
    assert!(differing(&all, &diffuse, 2) > 1000 && specular.pixels().any(|pixel| pixel[0] > 40));
    assert!(distance(normals[(48, 36)].0, [64, 64, 255]) < 6);
}

#[test]
fn the_wipe_the_difference_and_the_wireframe() {
    let folder = Folder::new();
    let [vertex, pixel] = ["vertex", "pixel"]
        .map(|stage| folder.render(&format!("--model phong --size 200x150 --stage {stage}")));
    let show = |compare: Compare, name: &str, column: u32| {
        cell(
            &folder.render(&format!("--model phong --size 200x150 --wipe 0.4 --compare {name}")),
            &layout_of(&one_row(compare), uvec2(200, 150)),
            uvec2(column, 0),
        )
    };
    let (wipe, difference) =
        (show(Compare::Wipe, "wipe", 0), show(Compare::Difference, "difference", 2));
    for (x, y, found) in wipe.enumerate_pixels() {
        assert!(
            x.abs_diff(80) < 12 || *found == if x < 80 { vertex[(x, y)] } else { pixel[(x, y)] }
        );
        let apart = distance(vertex[(x, y)].0, pixel[(x, y)].0);
        assert!(
            difference[(x, y)].0.into_iter().max().unwrap()
                >= apart.saturating_mul(8).saturating_sub(8)
        );
        assert!(apart > 0 || difference[(x, y)].0 == [0; 3]);
    }
    let wired = folder.render("--model phong --size 200x150 --stage pixel --wireframe");
    let lines = wired
        .pixels()
        .zip(pixel.pixels())
        .filter(|(wired, plain)| plain[0].saturating_sub(wired[0]) > 30)
        .count();
    assert!((1000..5000).contains(&lines), "{lines}");
}

#[test]
fn each_mistake_shows_beside_the_right_picture() {
    let folder = Folder::new();
    for (mistake, name) in Mistake::NAMED {
        let mut plan = lessons::mistake_plan(mistake);
        plan.first.settings.size = Some(uvec2(160, 120));
        let (layout, picture) =
            (layout_of(&plan, uvec2(160, 120)), folder.render(&flags_of(&plan.request())));
        let [right, wrong] = [0, 1].map(|column| cell(&picture, &layout, uvec2(column, 0)));
        assert!(differing(&right, &wrong, 12) > 100, "{name}");
        plan.presentation.mistake = None;
        plan.set_stages(vec![LightingStage::Pixel]);
        assert_eq!(right, folder.render(&flags_of(&plan.request())));
    }
}

#[test]
fn the_gamma_mistake_is_the_gamma_colour_space_for_vertex_colours_too() {
    let folder = Folder::new();
    folder.write(
        "grey.obj",
        "v -1 -1 0 0.4 0.4 0.4\nv 1 -1 0 0.4 0.4 0.4\nv 0 1 0 0.4 0.4 0.4\nf 1 2 3\n",
    );
    let flags = format!("{ONE} --mesh grey.obj");
    let layout = layout_of(&lessons::mistake_plan(Mistake::Gamma), uvec2(96, 72));
    let wrong = cell(&folder.render(&format!("{flags} --mistake gamma")), &layout, uvec2(1, 0));
    assert_eq!(wrong, folder.render(&format!("{flags} --color-space gamma")));
}

#[test]
fn a_mistake_that_changes_nothing_is_not_called_wrong() {
    let folder = Folder::new();
    for flags in [
        "--model ggx --mistake unlit-highlight",
        "--mistake model-matrix",
        "--mesh cube --mistake unnormalized",
    ] {
        folder.refuses(&format!("render -o out.png --size 48x36 {flags}"), 2, "changes nothing");
    }
}

#[test]
fn flags_are_read_as_people_type_them() {
    let folder = Folder::new();
    for (typed, clean) in [
        (
            "--albedo '#FfF' --model Blinn_Phong --stage Vertex",
            "--albedo '#ffffff' --model blinn-phong --stage vertex",
        ),
        ("--stage 'vertex, pixel' --model ALL", "--stage vertex,pixel --model all"),
        (
            "--scale 0.5 --triangles 1k --msaa 4x --mesh Knot",
            "--scale 0.5,0.5,0.5 --triangles 1000 --msaa 4 --mesh knot",
        ),
    ] {
        let [typed, clean] =
            [typed, clean].map(|flags| folder.render(&format!("--size 32x24 {flags}")));
        assert_eq!(typed, clean);
    }
    for flag in ["albedo", "background"] {
        folder.refuses(&format!("render -o out.png --{flag} 255,128,0"), 2, "#ff8000");
    }
}

#[test]
fn any_two_set_ups_can_be_wiped_and_subtracted() {
    let folder = Folder::new();
    let (a, b) = (
        folder.render(ONE),
        folder.render(&format!("{ONE} --mesh knot --msaa 4 --color-space gamma")),
    );
    let show = |versus: &str, compare: Compare, name: &str, column: u32| {
        let picture = folder.render(&format!("{ONE} --vs '{versus}' --compare {name}"));
        cell(&picture, &layout_of(&one_row(compare), uvec2(96, 72)), uvec2(column, 0))
    };
    let versus = "--mesh knot --msaa 4 --color-space gamma";
    let (wipe, difference) = (
        show(versus, Compare::Wipe, "wipe", 0),
        show(versus, Compare::Difference, "difference", 2),
    );
    for (x, y, found) in wipe.enumerate_pixels() {
        assert!(x.abs_diff(48) < 12 || *found == if x < 48 { a[(x, y)] } else { b[(x, y)] });
        assert_eq!(a[(x, y)] == b[(x, y)], difference[(x, y)].0 == [0; 3]);
    }
    // A smaller picture is enlarged, pixel by pixel.
    let (small, enlarged) = (
        folder.render(&ONE.replace("96x72", "48x36")),
        show("--size 48x36", Compare::Grid, "grid", 1),
    );
    assert!(enlarged.enumerate_pixels().all(|(x, y, found)| *found == small[(x / 2, y / 2)]));
}

#[test]
fn with_no_display_a_bare_call_writes_a_new_png_and_the_table() {
    let folder = Folder::new();
    folder.write("shadelab.png", "mine");
    assert!(folder.run("--size 64x48 --compare wipe").contains("blinn-phong: per pixel takes"));
    assert_eq!(folder.read("shadelab.png"), "mine");
    assert_eq!(folder.image("shadelab-2.png"), folder.render("--size 64x48 --compare wipe"));
    folder.refuses("view", 1, "shadelab render");
}
