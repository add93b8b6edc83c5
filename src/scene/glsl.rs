//! The little that we must understand of a model's text before the compiler sees it.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

use super::model::EXPECTED_FORM;

/// `source` as the compiler gets it, on the same lines: no `#version`, since our templates have
/// one, and no comments, since in some encodings they end in a line-joining backslash.
pub fn code(source: &str) -> String {
    let mut code = String::new();
    let mut rest = source;
    while let Some(start) = rest.find('/') {
        code += &rest[..start];
        rest = &rest[start..];
        let length = if rest.starts_with("//") {
            rest.find('\n').or(Some(rest.len()))
        } else {
            rest.strip_prefix("/*").and_then(|inside| inside.find("*/")).map(|end| end + 4)
        };
        match length {
            Some(length) => code.extend(rest[..length].matches('\n').chain([" "])),
            None => code.push('/'),
        }
        rest = &rest[length.unwrap_or(1)..];
    }
    code += rest;
    let is_version = |line: &str| directive(line, "version").is_some();
    code.lines().flat_map(|line| [if is_version(line) { "" } else { line }, "\n"]).collect()
}

/// What follows `#name`, if `line` is that directive.
fn directive<'a>(line: &'a str, name: &str) -> Option<&'a str> {
    Some(line.trim().strip_prefix('#')?.trim_start().strip_prefix(name)?.trim())
}

/// The file that `line` of the file at `path` includes, if it is an `#include`.
pub fn included_file(path: &Path, line: &str) -> Option<PathBuf> {
    let name = directive(line, "include")?.strip_prefix(['"', '<'])?.strip_suffix(['"', '>'])?;
    Some(path.with_file_name("").join(name.replace('\\', "/")))
}

/// Whether two paths lead to one file, or name the same missing one.
pub fn is_same_file(a: &Path, b: &Path) -> bool {
    a == b || matches!((a.canonicalize(), b.canonicalize()), (Ok(a), Ok(b)) if a == b)
}

/// Refuses what no model may hold. The same function runs in vertex, fragment and compute
/// shaders, whose interfaces are ours.
pub fn check(path: &Path, source: &str) -> Result<()> {
    let (name, mut depth) = (path.display(), 0);
    for (line, number) in code(source).lines().zip(1..) {
        ensure!(
            !line.contains('\0'),
            "{name}:{number}: error: there is a NUL byte: the file is damaged, or is not text"
        );
        if directive(line, "include").is_some() {
            continue;
        }
        let in_word = |c: char| c.is_alphanumeric() || c == '_';
        for piece in line.split_inclusive(|c| !in_word(c)) {
            let word = piece.trim_end_matches(|c| !in_word(c));
            let declares =
                ["layout", "uniform", "buffer", "shared", "in", "out", "varying", "attribute"];
            if depth == 0 && word == "main" {
                bail!("{name}:{number}: a model has no `main`.\n{EXPECTED_FORM}");
            } else if depth == 0 && declares.contains(&word) {
                bail!(
                    "{name}:{number}: a model cannot declare its own bindings, inputs or outputs (`{word}`). \
                     Take parameters from `surface.custom`, which --custom sets"
                );
            }
            depth +=
                i32::from(piece.ends_with(['(', '{'])) - i32::from(piece.ends_with([')', '}']));
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn code_keeps_its_lines_and_loses_its_comments() {
        assert_eq!(code("#version 330\na / b /* x\ny */ c // d \\\ne"), "\na / b \n  c  \ne\n");
        let mut rng = fastrand::Rng::with_seed(3);
        for _ in 0..2000 {
            let text: String =
                (0..20).map(|_| rng.choice(['/', '*', '\n', 'é', '{', ' ']).unwrap()).collect();
            let text = text + "\n";
            assert_eq!(code(&text).lines().count(), text.lines().count());
        }
    }

    #[test]
    fn parameters_may_be_in_or_out_but_globals_may_not() {
        let check = |text| check(Path::new("m"), text);
        check("// uniform \0\n#include \"shared/main.glsl\"\nvoid f(in vec3 a,\n out vec3 outline) {}").unwrap();
        assert!(check("void f() {}\nout vec4 c;").unwrap_err().to_string().starts_with("m:2:"));
    }
}
