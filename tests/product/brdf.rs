//! `brdf` against closed forms.

use serde_json::Value;

use crate::support::Folder;

fn reflected(model: &Value, index: usize) -> f64 {
    model["energy"][index]["reflected"].as_f64().unwrap()
}

#[test]
fn lambert_reflects_all_and_only_sound_models_are_reciprocal() {
    let folder = Folder::new();
    let json = folder.json("brdf --model lambert,half-lambert,phong,ggx -o lobes.svg");
    let models = json["models"].as_array().unwrap();
    assert_eq!(models[0]["energy"][0]["incidence_deg"], 0.0);
    assert!((0..18).all(|index| (reflected(&models[0], index) - 1.0).abs() < 0.001));
    // At 60°, (0.5 cos + 0.5) / cos.
    assert!((reflected(&models[1], 12) - 1.5).abs() < 0.002);
    let column =
        |key: &str| models.iter().map(|model| model[key].as_bool().unwrap()).collect::<Vec<_>>();
    assert_eq!(column("reciprocal"), [true, false, false, true]);
    assert_eq!(column("conserves_energy"), [true, false, false, false]);
    assert!(folder.read("lobes.svg").contains("ggx: lobes"));
}

#[test]
fn sharp_lobes_integrate_rightly() {
    let folder = Folder::new();
    for exponent in [1.0, 30.0, 1000.0] {
        let json =
            folder.json(&format!("brdf --model phong --specular 0.5 --shininess {exponent}"));
        let added = reflected(&json["models"][0], 0) - 1.0;
        assert!(
            (added / (2.0 * 0.5 / (exponent + 2.0)) - 1.0).abs() < 0.005,
            "{exponent}: {added}"
        );
    }
    // A nearly smooth mirror with F = 1 loses nothing.
    let json = folder.json("brdf --model ggx --specular 1 --roughness 0.05");
    assert!(
        (0..17).all(|index| (reflected(&json["models"][0], index) - 2.0).abs() < 0.005),
        "{json}"
    );
}

#[test]
fn unsound_output_is_reported_and_not_averaged_away() {
    let folder = Folder::new();
    for (value, count, words) in [
        ("v.x > 0.9 ? uintBitsToFloat(0x7fc00000u) : 0.0", "not_finite", "NaN"),
        ("v.x > 0.9 ? -0.1 : 0.0", "negative", "negative"),
    ] {
        folder.write("my.glsl", format!("Reflection shade(Surface s, vec3 l, vec3 v) {{ return Reflection(vec3(0.5), vec3({value})); }}"));
        let model = &folder.json("brdf --model my.glsl")["models"][0];
        assert!(model[count].as_u64().unwrap() > 0 && model["energy"][0]["reflected"].is_null());
        assert!(folder.run("brdf --model my.glsl").contains(words));
    }
}
