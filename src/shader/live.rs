//! Compiles shaders at run time, and words the errors for the model's author.

use std::sync::LazyLock;

use anyhow::{Result, anyhow};

use super::compiler::{Compiler, Source};
use super::variant::Variant;
use crate::scene::Model;
use crate::scene::model::EXPECTED_FORM;

static SOURCES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/glsl.rs"));

/// One for the whole run: its first compile builds tables that make the later ones quick.
static COMPILER: LazyLock<Result<Compiler, String>> = LazyLock::new(Compiler::new);

/// Compiles `variant` with `model`'s code and patch.
pub fn compile(variant: &Variant, model: &Model) -> Result<Vec<u8>> {
    let patched = |text: &str| {
        model
            .patches
            .iter()
            .fold(text.to_owned(), |text, patch| text.replace(patch.find, patch.replace))
    };
    let texts: Vec<String> = SOURCES.iter().map(|(_, text)| patched(text)).collect();
    let sources: Vec<Source> =
        SOURCES.iter().zip(&texts).map(|((path, _), text)| Source { path, text }).collect();
    // The variant's macros are ours, and must not get in the way of the model's names.
    let forget: String = variant.defines.iter().map(|name| format!("#undef {name}\n")).collect();
    // A fixed name, since a path may hold characters that the compiler's messages would mangle.
    let code =
        Source { path: "model", text: &format!("{forget}#line 1\n{}", patched(&model.code())) };
    let compiler = COMPILER.as_ref().map_err(|error| anyhow!("cannot start shaderc: {error}"))?;
    compiler
        .compile(&sources, variant, Some(code))
        .map_err(|errors| anyhow!(explain(&errors, model)))
}

/// Keeps the errors that lie in the model's file. Any other can only mean that `shade` is missing
/// or that the file ends too early.
fn explain(errors: &str, model: &Model) -> String {
    let name = &model.name;
    let own = errors.lines().filter(|line| !line.contains("compilation terminated"));
    let own: Vec<String> =
        own.filter_map(|line| Some(format!("{name}:{}", line.strip_prefix("model:")?))).collect();
    if own.iter().any(|line| line.contains("shade") || line.contains("overloaded")) {
        format!("{}\n{EXPECTED_FORM}", own.join("\n"))
    } else if !own.is_empty() {
        own.join("\n")
    } else if errors.contains("No function definition") {
        format!(
            "{name}: a function has no body, or `shade` is missing or misdeclared.\n{EXPECTED_FORM}"
        )
    } else {
        let last = model.source.lines().count().max(1);
        format!(
            "{name}:{last}: error: the file ends too early: is a `}}`, `;` or `#endif` missing?"
        )
    }
}

/// Pays the compiler's start-up now, so that the first edit is as quick as the rest.
pub fn warm_up() {
    let _ = compile(&super::variant::probe(), &Model::built_in()[0]);
}
