//! No output destroys what the user would miss.

use std::os::unix::fs::symlink;

use crate::support::{Folder, TRIANGLE};

#[test]
fn an_output_that_is_an_input_is_refused_under_any_name() {
    let folder = Folder::new();
    folder.write("in.obj", format!("mtllib in.mtl\nusemtl a\n{TRIANGLE}"));
    folder.write("in.mtl", "newmtl a\nmap_Kd named.png\n");
    folder.write("my.glsl", "#include \"part.json\"\n");
    folder.write("part.json", folder.run("model phong"));
    folder.write("scene.toml", "format = 1\nramp = 'ramp.png'\n");
    ["named.png", "t.png", "ramp.png"].iter().for_each(|name| folder.paint(name, [9; 3]));
    symlink("t.png", folder.path("link.png")).unwrap();
    std::fs::hard_link(folder.path("t.png"), folder.path("hard.png")).unwrap();
    let contents = || {
        let mut paths: Vec<_> =
            std::fs::read_dir(folder.path("")).unwrap().map(|it| it.unwrap().path()).collect();
        paths.sort();
        paths.into_iter().map(|path| std::fs::read(path).unwrap()).collect::<Vec<_>>()
    };
    let before = contents();
    for arguments in [
        "bench --mesh in.obj --json in.obj",
        "brdf --model my.glsl --json ./my.glsl",
        "brdf --model my.glsl --json part.json",
        "render --texture t.png -o t.png",
        "render --texture t.png -o link.png",
        "render --texture link.png -o hard.png",
        "render --mesh in.obj -o named.png",
        "render --vs '--mesh in.obj' -o named.png",
        "render --scene scene.toml -o ramp.png",
        "diff --reference t.png --size 2x2 -o t.png",
    ] {
        folder.refuses(arguments, 2, "would destroy the input");
    }
    assert_eq!(contents(), before);
}

#[test]
fn json_replaces_only_json_and_a_scene_only_a_scene() {
    let folder = Folder::new();
    for precious in ["notes", "1\n2\n", TRIANGLE] {
        folder.write("old", precious);
        folder.refuses("devices --json old", 2, "not JSON");
        assert_eq!(folder.read("old"), precious);
    }
    for old in ["", "\u{feff}{\"a\": 1}\r\n"] {
        folder.write("old", old);
        folder.run("devices --json old");
        assert!(folder.read("old").contains("schema"));
    }
    folder.write("Cargo.toml", "[package]\n");
    folder.refuses("render -o out.png --save-scene Cargo.toml", 2, "not a scene");
    folder.refuses("bench -o a.csv --json a.csv", 2, "another output");
}

#[test]
fn a_link_is_written_through_and_standard_output_is_appended_to() {
    let folder = Folder::new();
    symlink("real.png", folder.path("out.png")).unwrap();
    assert_eq!(folder.render("--size 8x8"), folder.image("real.png"));
    assert!(folder.path("out.png").is_symlink());

    folder.write("log", "earlier\n");
    let log = std::fs::File::options().append(true).open(folder.path("log")).unwrap();
    assert!(folder.command("devices --json /dev/stdout").stdout(log).status().unwrap().success());
    assert!(
        folder.read("log").starts_with("earlier\n") && folder.read("log").contains("\"schema\"")
    );
}
