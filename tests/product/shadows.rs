//! Shadows fall where they should, and nowhere else.

use crate::support::{Folder, differing};

#[test]
fn a_convex_shape_does_not_shadow_itself() {
    let folder = Folder::new();
    for (shape, stage) in [
        ("sphere", "pixel"),
        ("sphere --triangles 100 --scale -3,3,3 --camera 0,0,9", "deferred"),
        ("sphere --triangles 20k --light 1,0.2,0.1", "pixel"),
        ("cube --rotate 20,50,0", "vertex"),
        ("plane --light 1,0,0.03:9", "pixel"),
        ("plane --light 0,0,1", "deferred"),
    ] {
        let flags = format!("--mesh {shape} --model lambert --stage {stage} --size 200x200");
        let (plain, shadowed) =
            (folder.render(&flags), folder.render(&format!("{flags} --shadows")));
        assert_eq!(differing(&plain, &shadowed, 2), 0, "{flags}");
    }
}

#[test]
fn a_wall_shades_the_floor_from_its_foot_and_only_from_the_first_light() {
    let folder = Folder::new();
    let floor = "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nf 1 2 3 4\n";
    folder.write(
        "m.obj",
        format!("s off\n{floor}v 0 -1 0\nv 0 1 0\nv 0 1 0.5\nv 0 -1 0.5\nf 5 6 7 8\n"),
    );
    // From above, a pixel is 0.01 units of the floor, and the shadow is as long as the wall is high.
    let view = "--mesh m.obj --units file --target 0,0,0 --camera 0,0,57.3 --fov 2 --size 200x200 --albedo 1";
    let lights =
        "--point-light 0,0,100:0,2000,0 --light -1,0,1:1,0,0 --light -1,0,1:0,0,1 --ambient 0";
    for stage in ["vertex", "mixed", "pixel", "deferred"] {
        let flags = format!("{view} {lights} --model lambert --stage {stage}");
        let (plain, shadowed) =
            (folder.render(&flags), folder.render(&format!("{flags} --shadows")));
        for x in (5..195).filter(|x| !(149..=150).contains(x)) {
            let mut expected = plain[(x, 100)];
            assert!(expected.0.iter().all(|&channel| channel > 100));
            expected[0] *= u8::from(!(100..150).contains(&x));
            assert!(crate::support::distance(shadowed[(x, 100)].0, expected.0) <= 1, "{stage} {x}");
        }
    }
}

#[test]
fn the_reports_give_the_shadow_map_the_precision_and_the_cost_of_a_light() {
    let (folder, brief) = (Folder::new(), "--model lambert --stage pixel --size 32x32 --time 0.3");
    let bench = folder.json(&format!("bench {brief} --vs '--shadows --precision half'"));
    let [plain, shadowed] = [0, 1].map(|index| &bench["results"][index]);
    assert!(plain["shadow_ms"].is_null() && shadowed["shadow_ms"].is_object(), "{bench}");
    assert_eq!([&plain["precision"], &shadowed["precision"]], ["full", "half"]);
    let sweep = folder.json(&format!("sweep --over lights --values 1,32 {brief}"));
    assert!(sweep["per_light"][0]["ms"].is_f64(), "{sweep}");
}
