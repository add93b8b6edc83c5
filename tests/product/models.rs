//! Users' own `.glsl` models.

use shadelab::scene::Model;

use crate::support::{Folder, differing, files};

const GREEN: &str = "Reflection shade(Surface s, vec3 l, vec3 v) {\n    return Reflection(vec3(0), s.custom.rgb);\n}\n";
const FLAGS: &str = "--model my.glsl --stage pixel --size 9x9 --ambient 0 --custom 0,1,0,0";

#[test]
fn a_copy_of_a_built_in_model_gives_the_identical_picture() {
    let folder = Folder::new();
    for Model { name, .. } in Model::built_in() {
        folder.write("copy.glsl", folder.run(&format!("model {name}")));
        for stage in ["vertex", "pixel", "deferred"] {
            let [own, copy] = [name.as_str(), "copy.glsl"].map(|model| {
                folder.render(&format!(
                    "--model {model} --stage {stage} --size 64x48 --texture checker"
                ))
            });
            assert_eq!(own, copy, "{name} {stage}");
        }
    }
}

#[test]
fn a_file_as_people_save_it_is_the_same_model() {
    let folder = Folder::new();
    let utf16: Vec<u8> =
        format!("\u{feff}{GREEN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for contents in [
        GREEN.as_bytes().to_vec(),
        format!("\u{feff}#version 330 core\r\n{}", GREEN.replace('\n', "\r\n")).into(),
        format!("// old Mac\r{}", GREEN.replace('\n', "\r")).into(),
        // Latin-1, then a Shift-JIS letter whose second byte is a backslash.
        [b"// caf\xe9 \x95\x5c\n", GREEN.trim_end().as_bytes()].concat(),
        utf16,
        format!("#define HIGHLIGHT 32.0\nconst int TEXTURED = 1;\n{GREEN}").into(),
    ] {
        folder.write("my.glsl", contents);
        for flags in [FLAGS.into(), FLAGS.replace("pixel", "vertex --texture checker")] {
            assert_eq!(folder.render(&flags)[(4, 4)].0, [0, 255, 0]);
        }
    }
}

#[test]
fn an_error_names_the_users_own_line() {
    let folder = Folder::new();
    for (source, cause) in [
        (
            format!("#version 450\n/* a\nb */\n{}", GREEN.replace("s.custom", "s.costume")),
            "my.glsl:5:",
        ),
        (GREEN.replace("}\n", ""), "my.glsl:2:"),
        (GREEN.replace("shade", "light"), "Reflection shade(Surface surface"),
        (String::new(), "Reflection shade(Surface surface"),
        (GREEN.replace(", vec3 v", ""), "Reflection shade(Surface surface"),
        (
            "vec3 shade(Surface s, vec3 l, vec3 v) { return l; }".into(),
            "Reflection shade(Surface surface",
        ),
        (format!("\nuniform float mine;\n{GREEN}"), "my.glsl:2: a model cannot declare"),
        (
            format!("layout(location = 3) out vec4 extra;\n{GREEN}"),
            "my.glsl:1: a model cannot declare",
        ),
        (format!("// @shininess very\n{GREEN}"), "@shininess"),
    ] {
        folder.write("my.glsl", source);
        let message = folder.refuses(&format!("render -o out.png {FLAGS}"), 1, cause);
        assert!(!message.contains("shaders/"), "{message}");
    }
}

#[test]
fn the_example_models_work_at_every_stage() {
    let (folder, models) = (Folder::new(), files("examples/models", "glsl"));
    assert!(models.len() >= 3);
    for path in models {
        std::fs::copy(&path, folder.path("my.glsl")).unwrap();
        let [vertex, pixel, deferred] = ["vertex", "pixel", "deferred"].map(|stage| {
            folder
                .render(&format!("--model my.glsl --stage {stage} --size 96x72 --triangles 20000"))
        });
        assert!(
            differing(&pixel, &deferred, 3) == 0 && differing(&pixel, &vertex, 6) < 100,
            "{path:?}"
        );
        let brdf = &folder.json("brdf --model my.glsl")["models"][0];
        assert!(brdf["not_finite"] == 0 && brdf["negative"] == 0, "{path:?}");
    }
}
