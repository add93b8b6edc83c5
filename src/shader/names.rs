//! A model is compiled into one shader with our code, and may use any name for its own. Where it
//! picks one of ours, ours gives way.

use std::collections::HashSet;

use crate::scene::glsl;

/// The names that a model or an encoding shares with us, and `main`.
const SHARED: [&str; 14] = [
    "Lightmap",
    "decode_lightmap",
    "GAMMA_SPACE",
    "Surface",
    "Reflection",
    "shade",
    "ramp",
    "normal",
    "specular",
    "shininess",
    "roughness",
    "custom",
    "diffuse",
    "main",
];
/// Words that stand where a declared name could.
const KEYWORDS: [&str; 3] = ["layout", "in", "float"];

/// Renames all that is global in `ours` and is also a word in `theirs`. Each file is a path and a text.
pub fn make_way(ours: &mut [(String, String)], theirs: &[(String, String)]) {
    let used: HashSet<&str> =
        theirs.iter().flat_map(|(_, text)| text.split(|c| !in_word(c))).collect();
    let mut clashes: HashSet<String> = ours.iter().flat_map(|(_, text)| globals(text)).collect();
    clashes.retain(|name| used.contains(&**name) && !SHARED.contains(&&**name));
    let rename_in = |line: &str| -> String {
        let rename = |piece: &str| match clashes.contains(piece.trim_end_matches(|c| !in_word(c))) {
            true => format!("shadelab_{piece}"),
            false => piece.into(),
        };
        match line.starts_with("#include") {
            true => line.into(),
            false => line.split_inclusive(|c| !in_word(c)).map(rename).collect(),
        }
    };
    for (_, text) in ours {
        *text = text.split_inclusive('\n').map(rename_in).collect();
    }
}

fn in_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// The macros, types, functions and variables that `source` declares outside any function, with
/// the members of its uniform blocks.
fn globals(source: &str) -> Vec<String> {
    let (mut names, mut in_block) = (Vec::new(), false);
    // Our files indent all that is not global.
    for line in glsl::code(source).lines() {
        let is_global = !line.starts_with(' ');
        let declaration = match line.strip_prefix('#') {
            Some(directive) => {
                directive.strip_prefix("define ").and_then(|it| it.split(' ').next())
            }
            None if !is_global && !in_block => None,
            None if line.starts_with("layout") => line.split_once(')').map(|(_, rest)| rest),
            None => Some(line),
        };
        let before_value = declaration.and_then(|it| it.split(['(', '[', '=', ';', '{']).next());
        let name = before_value.and_then(|it| it.split_whitespace().last());
        let name = name.filter(|name| name.chars().all(in_word) && !KEYWORDS.contains(name));
        names.extend(name.map(String::from));
        if is_global && !line.is_empty() {
            in_block = line.starts_with("layout") && line.ends_with('{');
        }
    }
    names
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_declared_names_are_found() {
        let source = "#define SEEN(a) a\n#ifdef X\nlayout(set = 0) uniform View {\n    mat4 m[2];\n} view;\n\
            struct S {\n    vec3 member;\n};\nconst int N = max(1, 2);\nlayout(early) in;\n\
            vec3 f(vec3 x) {\n    vec3 local = x;\n}\nprecision highp float;\n";
        assert_eq!(globals(source), ["SEEN", "View", "m", "view", "S", "N", "f"]);
    }
}
