//! Scene files, which are a stored format.

use std::path::Path;

use crate::support::{Folder, ROOT, TRIANGLE};

/// The flags with which `tests/stored/format-1` was saved. Its files must never change.
const STORED_FLAGS: &str = "--model phong,art/wrap.glsl --stage vertex,pixel --mesh art/mesh.obj --subdivide 1 \
    --assets art --faces both --scale 1,0.8,1 --rotate 10,20,0 --camera 0.5,0.5,3 --fov 50 \
    --light '-1,1,1:#ffe0c0' --point-light 1,0,2:2 --ambient 0.05 --background '#102030' \
    --albedo 0.8,0.6,0.4 --specular 0.5 --emission 0.01 --shininess 20 --roughness 0.3 --custom 0.5,0,0,0 \
    --texture checker --tiling 2,3 --offset 0.25,0 --size 64x48 --layers 2 --color-space gamma --msaa 4 \
    --compare wipe --wipe 0.4 --term diffuse --wireframe \
    --vs '--mesh knot --triangles 900 --light 0,1,1 --albedo auto' --vs '--stage deferred --msaa 1'";

#[test]
fn a_file_of_format_1_gives_what_its_flags_give() {
    let (folder, stored) = (Folder::new(), Path::new(ROOT).join("tests/stored/format-1"));
    std::os::unix::fs::symlink(stored.join("art"), folder.path("art")).unwrap();
    let opened = folder.render(&format!(
        "--scene {}",
        shlex::try_quote(stored.join("scene.toml").to_str().unwrap()).unwrap()
    ));
    assert_eq!(opened, folder.render(STORED_FLAGS));
}

#[test]
fn a_scene_opens_from_anywhere_after_its_folder_has_moved_and_flags_beat_it() {
    let folder = Folder::new();
    folder.write("project/meshes/a b.obj", TRIANGLE);
    folder.write("project/scenes/keep", "");
    folder.paint("project/t.png", [200, 30, 90]);
    let flags =
        "--mesh 'project/meshes/a b.obj' --texture project/t.png --size 32x24 --vs '--model toon'";
    let (expected, changed) = (folder.render(flags), folder.render(&format!("{flags} --fov 20")));
    for command in ["render -o out.png", "compare --time 0.01", "bench --time 0.01", "diff", "brdf"]
    {
        folder.run(&format!("{command} {flags} --save-scene project/scenes/s.toml"));
        std::fs::rename(folder.path("project"), folder.path("moved")).unwrap();
        assert_eq!(folder.render("--scene moved/scenes/s.toml"), expected, "{command}");
        std::fs::rename(folder.path("moved"), folder.path("project")).unwrap();
    }
    assert_eq!(folder.render("--scene project/scenes/s.toml --fov 20"), changed);
}

#[test]
fn a_file_as_people_write_it_is_the_same_scene() {
    let folder = Folder::new();
    let expected = folder
        .render("--model phong --stage pixel --size 32x24 --point-light 1,1,2:4 --camera 0,1,3");
    let text = "\u{feff}format = 1 # mine\r\nmodel = 'Phong'\r\nstage = ['pixel']\r\nsize = '32x24'\r\n\
        point_light = '1, 1, 2:4'\r\ncamera = [0, 1.0, 3]";
    for bytes in
        [text.as_bytes().to_vec(), text.encode_utf16().flat_map(u16::to_le_bytes).collect()]
    {
        folder.write("s.toml", bytes);
        assert_eq!(folder.render("--scene s.toml"), expected);
    }
}

#[test]
fn a_fault_is_named_with_its_line_and_nothing_is_written() {
    let folder = Folder::new();
    for (text, cause) in [
        ("format = 1\nshinyness = 3", "s.toml:2: unknown key `shinyness`"),
        ("format = 1\noutput = 'x.png'", "s.toml:2: unknown key `output`"),
        ("format = 1\njson = 'x'", "s.toml:2: unknown key `json`"),
        ("format = 1\nsave-scene = 'x.toml'", "s.toml:2: unknown key"),
        ("format = 1\n\nfov = 'wide'", "s.toml:3: --fov wide"),
        ("format = 1\nfov = 200", "s.toml:2: --fov"),
        ("format = 1\n[[vs]]\nmsaa = 3", "s.toml:3: --msaa"),
        ("format = 1\n[[vs]]\nwireframe = true", "s.toml:3: unknown key"),
        ("format = 2\nnovelty = 1", "s.toml:1: format 2 is from a later"),
        ("mesh = 'knot'", "format = 1"),
        ("format = 1\nmesh = 'knot", "s.toml:2:"),
    ] {
        folder.write("s.toml", text);
        folder.refuses("render --scene s.toml -o out.png", 2, cause);
    }
    assert!(!folder.path("out.png").exists());
}
