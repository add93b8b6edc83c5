//! `diff` and `advise`.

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

#[test]
fn a_coarse_shiny_sphere_needs_pixels_and_the_remedies_hold() {
    let folder = Folder::new();
    let advice = folder.json("advise --size 160x120 --triangles 1500 -o page.html");
    assert_eq!(advice["recommendation"], "pixel");
    let limit = number(&advice, "/max_error");
    assert!(number(&advice, "/flip/patch") > limit && estimate(&advice["saving"]) < 1.0);
    assert!(folder.read("page.html").contains("data:image/png"));

    let worst = advice["worst_view"].as_str().unwrap().strip_prefix("shadelab ").unwrap();
    let error = |command: &str| number(&folder.json(command), "/flip/patch");
    assert!(error(worst) > limit && error(worst) <= number(&advice, "/flip/patch"));
    let size = format!("{}x{}", advice["switch"]["size"][0], advice["switch"]["size"][1]);
    assert!(error(&worst.replace("160x120", &size)) < limit);
    assert!(
        error(&format!("{worst} --subdivide {}", advice["equal_quality"]["subdivisions"])) < limit
    );
    assert_eq!(advice["switch_height_px"].is_null(), advice["switch"]["saves"] == false);
}

#[test]
fn a_smooth_matte_sphere_gets_vertices_wherever_they_save_time() {
    let advice = Folder::new().json("advise --size 160x120 --triangles 5000 --model lambert");
    assert!(number(&advice, "/flip/patch") < number(&advice, "/max_error"));
    assert_eq!(advice["recommendation"] == "vertex", advice["saves"] == true);
    assert_eq!(advice["equal_quality"]["subdivisions"], 0);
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
