//! Users' own `.glsl` models.

use shadelab::scene::LightingModel;

use crate::support::{Folder, differing, files};

const GREEN: &str = "Reflection shade(Surface s, vec3 l, vec3 v) {\n    return Reflection(vec3(0), s.custom.rgb);\n}\n";
const FLAGS: &str = "--model my.glsl --stage pixel --size 9x9 --ambient 0 --custom 0,1,0,0";

#[test]
fn a_copy_of_a_built_in_model_gives_the_identical_picture() {
    let folder = Folder::new();
    for LightingModel { name, .. } in LightingModel::built_in() {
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
        (format!("{GREEN}\0\0\0"), "my.glsl:4: error: there is a NUL byte"),
        (
            format!(
                "float b(float x);\nfloat a(float x) {{ return b(x); }}\nfloat b(float x) {{ return a(x); }}\n{}",
                GREEN.replace("vec3(0)", "vec3(a(l.x))")
            ),
            "no recursion",
        ),
        (
            format!("\n#include \"my.glsl\"\n#include \"./my.glsl\"\n{GREEN}"),
            "my.glsl:2: error: this file includes itself",
        ),
        (format!("{GREEN}#include \"model.glsl\""), "my.glsl:4: error: this file includes itself"),
        (format!("#include \"absent.glsl\"\n{GREEN}"), "there is no file `absent.glsl`"),
        (format!("#if 1\n{GREEN}"), "`#endif` missing"),
        (
            GREEN.replace("return", "vec3 a = sin(typo) * l;\nvec3 b = normalize(a.q);\nreturn"),
            "my.glsl:2: error: 'typo'",
        ),
        (format!("// @shininess very\n{GREEN}"), "@shininess"),
    ] {
        folder.write("my.glsl", source);
        let message = folder.refuses(&format!("render -o out.png {FLAGS}"), 1, cause);
        assert!(
            !message.contains("shaders/") && message.matches("my.glsl").count() == 1,
            "{message}"
        );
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

#[test]
fn a_model_includes_files_beside_it() {
    let folder = Folder::new();
    std::fs::create_dir_all(folder.path("art/shared")).unwrap();
    let guarded = |name: &str, code: &str| {
        format!("\u{feff}#ifndef {name}\r\n#define {name}\r\n{code}\r\n#endif")
    };
    folder.write(
        "art/shared/a.glsl",
        guarded("A", "#include \"../shared/b.glsl\"\nvec3 tint(Surface s) { return GREEN; }"),
    );
    folder.write(
        "art/shared/b.glsl",
        guarded("B", "#include \"a.glsl\"\nconst vec3 GREEN = vec3(0, 1, 0);"),
    );
    let includes = "#include \"shared\\a.glsl\" // ours\n#if 0\n#include \"absent.glsl\"\n#endif\n";
    folder.write("art/my.glsl", includes.to_owned() + &GREEN.replace("s.custom.rgb", "tint(s)"));
    let flags = FLAGS.replace("my.glsl", "art/my.glsl");
    assert_eq!(folder.render(&flags)[(4, 4)].0, [0, 255, 0]);

    for (code, cause) in [
        ("\nconst vec3 GREEN = oops;", "b.glsl:2: error: 'oops'"),
        ("uniform vec3 GREEN;", "b.glsl:1: a model cannot declare"),
    ] {
        folder.write("art/shared/b.glsl", code);
        folder.refuses(&format!("render -o out.png {flags}"), 1, cause);
    }
}
