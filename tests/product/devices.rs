//! Other devices than the one at hand, and shaders that need their features.

use std::process::Command;

use ash::vk;
use serde_json::Value;
use shadelab::gpu::Device;
use shadelab::gpu::executables::{self, Value as Figure};
use shadelab::gpu::pipeline::{Capture, GraphicsPipelineDesc, PipelineLayout};
use shadelab::gpu::validation::ValidationLog;
use shadelab::render::spirv;

use crate::support::{Folder, SHADELAB, on_gpu, refused, succeeded};

/// shadelab on the Apple M1's driver, which unlike lavapipe lowers its Vulkan version on request.
fn with_version(folder: &Folder, version: &str, arguments: &str) -> Command {
    let mut command = on_gpu("apple-m1", SHADELAB);
    command.arg("--validate").args(arguments.split(' ')).current_dir(folder.path(""));
    command.env("MESA_VK_VERSION_OVERRIDE", version);
    command
}

#[test]
fn vulkan_1_2_with_three_extensions_will_do() {
    let folder = Folder::new();
    let run = |arguments| succeeded(with_version(&folder, "1.2", arguments).output().unwrap());
    let listed: Value = serde_json::from_str(&run("devices --json -")).unwrap();
    assert!(listed["devices"][0]["vulkan"] == "1.2" && listed["devices"][0]["usable"] == true);
    run("render -o out.png --size 48x36 --stage vertex,pixel,deferred --compare difference");
}

#[test]
fn an_older_device_is_listed_and_refused_with_no_invalid_call() {
    let folder = Folder::new();
    for version in ["1.0", "1.1"] {
        let cause = format!("it has Vulkan {version}, and we need");
        let listed = with_version(&folder, version, "devices").output().unwrap();
        assert!(String::from_utf8_lossy(&listed.stdout).contains(&cause));
        assert!(!String::from_utf8_lossy(&listed.stderr).contains("validation:"));
        refused(with_version(&folder, version, "render -o out.png"), 1, &cause);
    }
}

/// A model whose diffuse term is Lambert's, by way of `expression` on `x`.
fn model(header: &str, expression: &str) -> String {
    format!(
        "{header}
Reflection shade(Surface surface, vec3 to_light, vec3 to_eye) {{
    float x = max(dot(surface.normal, to_light), 0.0);
    return Reflection(vec3(float({expression})), vec3(0.0));
}}"
    )
}

const TYPES: &str = "#extension GL_EXT_shader_explicit_arithmetic_types : require";

#[test]
fn a_model_may_use_the_number_types_that_the_device_has() {
    let folder = Folder::new();
    let lambert = folder.render("--model lambert --stage pixel --size 32x32");
    for expression in [
        "float16_t(x) * float16_t(1.001)",
        "sqrt(double(x) * double(x))",
        "float(int64_t(x * 1e12) / 1000l) / 1e9",
        "float(int16_t(x * 30000.0) / 3s) / 1e4",
        "float(uint8_t(x * 255.0) | uint8_t(1)) / 255.0",
    ] {
        folder.write("typed.glsl", model(TYPES, expression));
        let picture = folder.render("--model typed.glsl --stage pixel --size 32x32");
        assert_eq!(crate::support::differing(&picture, &lambert, 8), 0, "{expression}");
        folder.render("--model typed.glsl --stage vertex,deferred --size 32x32");
    }
}

#[test]
fn subgroup_operations_and_demotion_are_valid_or_refused() {
    let folder = Folder::new();
    for (extension, function) in [
        ("KHR_shader_subgroup_arithmetic", "return subgroupMax(x);"),
        ("KHR_shader_subgroup_clustered", "return subgroupClusteredMax(x, 2);"),
        ("KHR_shader_subgroup_quad", "return subgroupQuadSwapDiagonal(x);"),
        ("EXT_demote_to_helper_invocation", "if (x > 0.9) demote; return x;"),
        ("EXT_terminate_invocation", "if (x > 0.9) terminateInvocation; return x;"),
    ] {
        let header =
            format!("#extension GL_{extension} : require\nfloat f(float x) {{ {function} }}");
        folder.write("odd.glsl", model(&header, "f(x)"));
        for stage in ["vertex", "pixel"] {
            let arguments =
                format!("render -o out.png --model odd.glsl --stage {stage} --size 32x32");
            let output = folder.command(&arguments).output().unwrap();
            let message = String::from_utf8_lossy(&output.stderr);
            // GLSL itself allows no demotion in a vertex shader.
            let named = message.contains("it needs") || message.contains("odd.glsl:");
            assert!(output.status.success() || named, "{extension}, {stage}: {message}");
            assert!(!message.contains("validation:"), "{extension}, {stage}: {message}");
        }
    }
}

#[test]
fn a_model_that_needs_more_is_refused_by_name() {
    let folder = Folder::new();
    let arguments = "render -o out.png --model needy.glsl --stage pixel --size 32x32";
    folder.write("needy.glsl", model("", "x * gl_SamplePosition.x"));
    folder.refuses(arguments, 1, "SampleRateShading");
    folder.write("needy.glsl", model("", "sqrt(double(x))"));
    refused(with_version(&folder, "1.3", arguments), 1, "shaderFloat64");
}

/// Runs on the device at hand, and then starts itself again on an Adreno, which has the figures.
#[test]
fn a_driver_tells_what_it_compiled_or_says_that_it_cannot() {
    let log = ValidationLog::default();
    let device = Device::headless(Some(&log)).unwrap();
    let layout = PipelineLayout::new(&device, "test", &[], 0).unwrap();
    let compile = |capture| {
        let desc = GraphicsPipelineDesc {
            vertex: spirv::embedded("examples/triangle.vert").unwrap(),
            fragment: spirv::embedded("examples/color.frag").unwrap(),
            colors: &[vk::Format::R8G8B8A8_SRGB],
            capture,
            ..Default::default()
        };
        // SAFETY: these are the triangle example's shaders and layout.
        unsafe { desc.build(&layout, "test") }.and_then(|pipeline| executables::of(&pipeline))
    };
    assert!(compile(Capture::Nothing).is_err());
    if device.adapter.optional.executable_info {
        for capture in [Capture::Statistics, Capture::InternalRepresentations] {
            let all = compile(capture).unwrap();
            for stage in [vk::ShaderStageFlags::VERTEX, vk::ShaderStageFlags::FRAGMENT] {
                let one = all.iter().find(|one| one.stages.contains(stage)).unwrap();
                assert!(
                    one.statistics.iter().any(|figure| matches!(figure.value, Figure::Uint(1..)))
                );
                let has_text = one.representations.iter().any(|it| it.text.lines().count() > 1);
                assert_eq!(has_text, capture == Capture::InternalRepresentations, "{one:?}");
            }
        }
    } else {
        let error = compile(Capture::Statistics).unwrap_err().to_string();
        assert!(error.contains("VK_KHR_pipeline_executable_properties"), "{error}");
        assert!(!device.adapter.name.contains("Adreno"), "its driver has the extension");
        let mut again = on_gpu("adreno-740", std::env::current_exe().unwrap());
        let output = again.arg("a_driver_tells_what_it_compiled").output().unwrap();
        assert!(succeeded(output).contains("1 passed"));
    }
    assert_eq!(log.count(), 0);
}
