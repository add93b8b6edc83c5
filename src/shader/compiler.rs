//! GLSL to SPIR-V with shaderc.

use std::cell::Cell;

use shaderc::{CompileOptions, ResolvedInclude, ShaderKind};

use super::variant::Variant;

const MAX_INCLUDE_DEPTH: usize = 32;
const MAX_INCLUDES: u32 = 2000;
/// The error for `#include`s that go on past those limits.
pub const ENDLESS_INCLUDES: &str = "this file includes itself, directly or through others";

// Where the system's shaderc does not link, as on Debian 12, `scripts/setup` writes this file,
// whose `#[link]` attribute names a complete one. Cargo's own ways to add a library do not reach
// build.rs, which uses this module too. It is a Linux library, so a cross build leaves it out.
#[cfg(target_os = "linux")]
const _: Option<()> = include_optional::include_optional!("/usr/local/lib/shadelab/link.rs");

/// A GLSL file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Source<'a> {
    /// The name that errors call it by.
    pub path: &'a str,
    /// Its text.
    pub text: &'a str,
}

/// An optimizing compiler.
pub struct Compiler(shaderc::Compiler);

impl Compiler {
    /// Starts shaderc.
    pub fn new() -> Result<Self, String> {
        shaderc::Compiler::new().map(Self).map_err(|error| error.to_string())
    }

    /// Compiles `variant`, finding it and its includes among `sources`. An error is the
    /// compiler's lines, each `FILE:LINE: error: ...`.
    pub fn compile(
        &self,
        sources: &[Source],
        variant: &Variant,
        model: Option<Source>,
    ) -> Result<Vec<u8>, String> {
        let find = |name: &str| {
            let file = sources
                .iter()
                .copied()
                .find(|source| source.path.strip_prefix("shaders/") == Some(name));
            let source = if name == "model.glsl" { model } else { file };
            source.ok_or_else(|| format!("there is no file `{name}`"))
        };
        let mut options = CompileOptions::new().map_err(|error| error.to_string())?;
        // SPIR-V 1.5 is the newest in which `discard` needs no device feature.
        options.set_target_env(shaderc::TargetEnv::Vulkan, shaderc::EnvVersion::Vulkan1_2 as u32);
        options.set_optimization_level(shaderc::OptimizationLevel::Performance);
        // Keeps the names and the source, for RenderDoc. Drivers ignore them.
        options.set_generate_debug_info();
        for name in &variant.defines {
            options.add_macro_definition(name, None);
        }
        let included = Cell::new(0);
        options.set_include_callback(move |name, _, _, depth| {
            // Once past either limit every `#include` fails, which ends the compile at once.
            included.set(if depth > MAX_INCLUDE_DEPTH { MAX_INCLUDES } else { included.get() } + 1);
            if included.get() > MAX_INCLUDES {
                return Err(ENDLESS_INCLUDES.into());
            }
            let Source { path, text } = find(name)?;
            Ok(ResolvedInclude { resolved_name: path.into(), content: text.into() })
        });

        let main = find(&variant.file)?;
        let kind = match main.path.rsplit('.').next() {
            Some("vert") => ShaderKind::Vertex,
            Some("comp") => ShaderKind::Compute,
            _ => ShaderKind::Fragment,
        };
        match self.0.compile_into_spirv(main.text, kind, main.path, "main", Some(&options)) {
            Ok(artifact) => Ok(artifact.as_binary_u8().to_vec()),
            Err(shaderc::Error::CompilationError(_, lines)) => Err(lines),
            Err(error) => Err(error.to_string()),
        }
    }
}
