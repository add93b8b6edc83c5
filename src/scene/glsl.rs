//! Reads a user's lighting model.

use anyhow::{Result, bail};

use super::Model;
use super::model::EXPECTED_FORM;

impl Model {
    /// Whether `name` is a model's file and not a built-in name.
    pub fn is_file(name: &str) -> bool {
        name.to_lowercase().ends_with(".glsl")
    }

    /// The source as the compiler gets it, on the same lines: no `#version`, since our templates
    /// have one, and no comments, since in some encodings they end in a line-joining backslash.
    pub fn code(&self) -> String {
        let mut code = String::new();
        let mut rest: &str = &self.source;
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
        let is_version = |line: &str| {
            line.trim().strip_prefix('#').is_some_and(|name| name.trim().starts_with("version"))
        };
        code.lines().flat_map(|line| [if is_version(line) { "" } else { line }, "\n"]).collect()
    }

    /// The same function runs in vertex, fragment and compute shaders, whose interfaces are ours.
    pub fn check_declarations(&self) -> Result<()> {
        let mut depth = 0;
        for (line, number) in self.code().lines().zip(1..) {
            let in_word = |c: char| c.is_alphanumeric() || c == '_';
            for piece in line.split_inclusive(|c| !in_word(c)) {
                let word = piece.trim_end_matches(|c| !in_word(c));
                let declares =
                    ["layout", "uniform", "buffer", "shared", "in", "out", "varying", "attribute"];
                if depth == 0 && word == "main" {
                    bail!("{}:{number}: a model has no `main`.\n{EXPECTED_FORM}", self.name);
                } else if depth == 0 && declares.contains(&word) {
                    bail!(
                        "{}:{number}: a model cannot declare its own bindings, inputs or outputs (`{word}`). \
                         Take parameters from `surface.custom`, which --custom sets",
                        self.name
                    );
                }
                depth +=
                    i32::from(piece.ends_with(['(', '{'])) - i32::from(piece.ends_with([')', '}']));
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn code_keeps_its_lines_and_loses_its_comments() {
        let model = Model::from_source("m", "#version 330\na / b /* x\ny */ c // d \\\ne");
        assert_eq!(model.code(), "\na / b \n  c  \ne\n");
        let mut rng = fastrand::Rng::with_seed(3);
        for _ in 0..2000 {
            let text: String =
                (0..20).map(|_| rng.choice(['/', '*', '\n', 'é', '{', ' ']).unwrap()).collect();
            let model = Model::from_source("m", &(text + "\n"));
            assert_eq!(model.code().lines().count(), model.source.lines().count());
        }
    }

    #[test]
    fn parameters_may_be_in_or_out_but_globals_may_not() {
        let check = |text| Model::from_source("m", text).check_declarations();
        check("// uniform\nvoid f(in vec3 a,\n out vec3 outline) {}").unwrap();
        assert!(check("void f() {}\nout vec4 c;").unwrap_err().to_string().starts_with("m:2:"));
    }
}
