//! Imports run one way.

use crate::support::files;

#[test]
fn each_layer_uses_only_those_below_it() {
    let levels = [
        ("gpu", 0),
        ("scene", 0),
        ("import", 1),
        ("shader", 1),
        ("render", 2),
        ("picture", 3),
        ("measure", 4),
        ("report", 5),
        ("window", 6),
        ("cli", 7),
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
                    || !code.contains("unsafe"),
                "{path:?} is unsafe"
            );
        }
    }
}
