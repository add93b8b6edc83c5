//! Compiles shaders at run time.

use std::path::Path;
use std::sync::LazyLock;
use std::thread;

use anyhow::{Result, anyhow, ensure};

use super::compiler::{Compiler, Source};
use super::errors::{self, MODEL_FILES};
use super::variant::Variant;
use super::{half, names};
use crate::scene::{LightingModel, glsl};

static SOURCES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/glsl.rs"));

const STACK_BYTES: usize = 256 << 20;

/// One for the whole run: its first compile builds tables that make the later ones quick.
static COMPILER: LazyLock<Result<Compiler, String>> = LazyLock::new(Compiler::new);

/// Compiles `variant` with `model`'s code and patches.
pub fn compile(variant: &Variant, model: &LightingModel) -> Result<Vec<u8>> {
    let mut own_files = files_of(model);
    let encoding_at = own_files.len();
    own_files.extend(model.encoding.iter().flat_map(|encoding| files_of(encoding)));
    // Numbered, since a path may hold characters that the compiler's messages would mangle.
    let numbered = own_files.iter().enumerate().map(|(number, &(path, source))| {
        (format!("shaders/{MODEL_FILES}{number}"), with_numbered_includes(path, source, &own_files))
    });
    let is_other =
        |path: &str| ["models", "encodings", "examples"].iter().any(|it| path.contains(it));
    let ours = SOURCES.iter().filter(|(path, _)| !is_other(path));
    let ours = ours.map(|&(path, text)| (path.to_owned(), text.to_owned()));
    let mut files: Vec<(String, String)> = numbered.chain(ours).collect();
    let encoding = format!("#include \"{MODEL_FILES}{encoding_at}\"\n");
    files.push(("shaders/encoding.glsl".into(), encoding));

    for patch in &model.patches {
        ensure!(
            files.iter().any(|(_, text)| text.contains(patch.find)),
            "neither {} nor the shaders around it have the text `{}` to edit",
            model.name,
            patch.find
        );
        files.iter_mut().for_each(|(_, text)| *text = text.replace(patch.find, patch.replace));
    }
    let (theirs, ours) = files.split_at_mut(own_files.len());
    if !model.built_in || model.encoding.as_ref().is_some_and(|it| !it.built_in) {
        names::make_way(ours, theirs);
    }
    // The variant's macros are ours, and must not get in the way of the model's names.
    let forget: String = variant.defines.iter().map(|name| format!("#undef {name}\n")).collect();
    let is_half = variant.defines.contains(&"HALF");
    let precision = if is_half { "precision mediump float;\n" } else { "" };
    theirs[0].1.insert_str(0, &format!("{forget}{precision}#line 1\n"));
    if let Some((_, text)) = theirs.get_mut(encoding_at) {
        text.insert_str(0, &format!("{forget}#line 1\n"));
    }

    let sources: Vec<Source> = files.iter().map(|(path, text)| Source { path, text }).collect();
    let compiler = COMPILER.as_ref().map_err(|error| anyhow!("cannot start shaderc: {error}"))?;
    // The optimizer recurses once for each block of code, and an unrolled loop has thousands.
    let spirv = thread::scope(|scope| {
        let compile = || compiler.compile(&sources, variant, Some(sources[0]));
        let worker = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, compile)?;
        worker.join().map_err(|_| anyhow!("the shader compiler failed on {}", model.name))
    })?;
    let spirv = spirv.map_err(|lines| anyhow!(errors::explain(&lines, &own_files)))?;
    if is_half { half::convert(&spirv) } else { Ok(spirv) }
}

/// The path and text of the model's own file, and then of each included one that exists.
fn files_of(model: &LightingModel) -> Vec<(&Path, &str)> {
    let included =
        model.includes.iter().filter_map(|file| Some((&*file.path, file.source.as_deref()?)));
    [(Path::new(&model.name), &*model.source)].into_iter().chain(included).collect()
}

/// The code of one of the `files`, calling each of them by its number.
fn with_numbered_includes(path: &Path, source: &str, files: &[(&Path, &str)]) -> String {
    let line = |line: &str| {
        let number = glsl::included_file(path, line)
            .and_then(|named| files.iter().position(|(path, _)| glsl::is_same_file(path, &named)));
        match number {
            Some(number) => format!("#include \"{MODEL_FILES}{number}\"\n"),
            None => format!("{line}\n"),
        }
    };
    glsl::code(source).lines().map(line).collect()
}

/// Pays the compiler's start-up now, so that the first edit is as quick as the rest.
pub fn warm_up() -> Result<()> {
    compile(&super::variant::probe(), &LightingModel::built_in()[0]).map(drop)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::model::Patch;
    use crate::shader::variant;

    #[test]
    fn an_edit_that_matches_nothing_is_an_error() {
        let mut model = LightingModel::named("lambert").unwrap();
        model.patches.push(Patch { find: "n_dot_l > 0.0", replace: "true" });
        assert!(compile(&variant::probe(), &model).unwrap_err().to_string().contains("to edit"));
    }
}
