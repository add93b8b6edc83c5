//! Imports run one way.

use std::collections::BTreeMap;

use crate::support::files;

#[test]
fn each_layer_uses_only_those_below_it() {
    let levels = [
        ("gpu", 0),
        ("scene", 0),
        ("import", 1),
        ("shader", 1),
        ("options", 2),
        ("render", 2),
        ("lab", 3),
        ("inspect", 4),
        ("picture", 4),
        ("measure", 5),
        ("report", 6),
        ("window", 7),
        ("cli", 8),
    ];
    for (layer, level) in levels {
        for path in files(format!("src/{layer}"), "rs") {
            let text = std::fs::read_to_string(&path).unwrap();
            let code: String =
                text.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
            for (other, _) in
                levels.iter().filter(|&&(other, above)| other != layer && above >= level)
            {
                assert!(!code.contains(&format!("crate::{other}")), "{path:?} uses {other}");
            }
            assert!(!code.contains("crate::{"), "{path:?} hides its imports from this test");
            assert!(layer == "window" || !code.contains("winit"), "{path:?} uses winit");
            assert!(
                matches!(layer, "gpu" | "render" | "picture")
                    || path.ends_with("window/screen.rs")
                    || path.ends_with("inspect/recipe.rs")
                    || !code.contains("unsafe"),
                "{path:?} is unsafe"
            );
        }
    }
}

/// The files of its own folder that `text` imports from, by name or through `mod.rs`.
fn siblings_used(text: &str, siblings: &BTreeMap<String, String>) -> Vec<String> {
    let code = text.split("#[cfg(test)]").next().unwrap();
    let imports = code.split("\nuse super::").skip(1).map(|rest| rest.split(';').next().unwrap());
    // In `a::{b, c}` the first name says which file it is.
    let first_names = imports.flat_map(|import| match import.strip_prefix('{') {
        Some(list) => list.trim_end_matches('}').split(',').map(str::trim).collect(),
        None => vec![import.split("::").next().unwrap()],
    });
    let home = |name: &str| {
        let defines = |text: &String| {
            ["struct", "enum"].iter().any(|kind| text.contains(&format!("pub {kind} {name} ")))
        };
        siblings
            .iter()
            .find(|(file, text)| *file == name || defines(text))
            .map(|(file, _)| file.clone())
    };
    first_names.filter_map(home).collect()
}

/// In `gpu`, everything is made by a device that owns some of it, so `device.rs` is left out.
#[test]
fn the_files_of_a_layer_import_each_other_in_no_circle() {
    for layer in ["gpu", "render", "inspect", "picture", "measure", "report", "window"] {
        let read = |path: std::path::PathBuf| {
            (
                path.file_stem().unwrap().to_string_lossy().into_owned(),
                std::fs::read_to_string(path).unwrap(),
            )
        };
        let mut left: BTreeMap<String, String> =
            files(format!("src/{layer}"), "rs").into_iter().map(read).collect();
        left.retain(|name, _| name != "mod" && name != "device");
        assert!(left.values().any(|text| !siblings_used(text, &left).is_empty()));
        // Files that import none of the others are taken away, until only circles could be left.
        while let Some(name) =
            left.keys().find(|name| siblings_used(&left[*name], &left).is_empty()).cloned()
        {
            left.remove(&name);
        }
        assert!(left.is_empty(), "{layer}: {:?}", left.keys());
    }
}
