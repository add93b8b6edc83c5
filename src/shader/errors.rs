//! Words the compiler's errors for a model's author.

use std::path::Path;

use super::compiler::ENDLESS_INCLUDES;
use crate::scene::model::EXPECTED_FORM;
use crate::scene::{glsl, lightmap};

/// The compiler knows each of a model's files by this and its number.
pub const MODEL_FILES: &str = "model-file-";

/// The one error worth reading among the compiler's `lines`: the rest mostly follow from it.
/// `files` has the path and text of each of the model's files, its own first.
pub fn explain(lines: &str, files: &[(&Path, &str)]) -> String {
    // Such as "shaders/model-file-0:12: error: 'x' : undeclared identifier".
    let located = |line: &str| {
        let (number, rest) = line.split_once(MODEL_FILES)?.1.split_once(':')?;
        let (line, message) = rest.split_once(": error: ")?;
        let place = format!("{}:{line}", files.get(number.parse::<usize>().ok()?)?.0.display());
        Some((place, message.to_owned()))
    };
    let errors: Vec<(String, String)> = lines.lines().filter_map(located).collect();
    let (name, source) = (files[0].0.display(), files[0].1);

    if let Some((place, _)) = errors.iter().find(|(_, message)| message.contains(ENDLESS_INCLUDES))
    {
        format!("{place}: error: {ENDLESS_INCLUDES}")
    } else if let Some((place, message)) = errors.first() {
        let about_shade = message.contains("'shade'") || message.contains("overloaded functions");
        let about_encoding = files.iter().any(|(path, source)| {
            place.starts_with(&*path.to_string_lossy()) && source.contains("decode_lightmap")
        });
        let form = if about_encoding { lightmap::EXPECTED_FORM } else { EXPECTED_FORM };
        let hint = if about_shade { format!("\n{form}") } else { String::new() };
        format!("{place}: error: {message}{hint}")
    } else if let Some(function) = recursive_function(lines) {
        let place = first_mention(function, files).unwrap_or(name.to_string());
        format!(
            "{place}: error: `{function}` calls itself, directly or through others, and GLSL has no recursion: write a loop"
        )
    } else if lines.contains("No function definition") && lines.contains("decode_lightmap") {
        let path = files.iter().find(|(_, source)| source.contains("decode_lightmap"));
        let name = path.map_or(name, |(path, _)| path.display());
        format!("{name}: `decode_lightmap` is misdeclared.\n{}", lightmap::EXPECTED_FORM)
    } else if lines.contains("No function definition") {
        format!(
            "{name}: a function has no body, or `shade` is missing or misdeclared.\n{EXPECTED_FORM}"
        )
    } else if lines.contains("syntax error")
        || lines.contains("#endif")
        || lines.contains("comment")
    {
        // The model comes last in our shader, so the compiler trips over what follows it.
        let last = source.lines().count().max(1);
        format!(
            "{name}:{last}: error: the file ends too early: is a `}}`, `;` or `#endif` missing?"
        )
    } else {
        format!("{name}: {}", lines.trim_end())
    }
}

/// The linker says "Recursion detected:", and on the next line "f(f1; calling f(f1;".
fn recursive_function(lines: &str) -> Option<&str> {
    let before_calling = lines.split_once("Recursion detected")?.1.split_once(" calling ")?.0;
    before_calling.split_whitespace().last()?.split('(').next()
}

/// `FILE:LINE` of the first line that has `word`.
fn first_mention(word: &str, files: &[(&Path, &str)]) -> Option<String> {
    let has_word =
        |line: &str| line.split(|c: char| !c.is_alphanumeric() && c != '_').any(|it| it == word);
    files.iter().find_map(|(path, source)| {
        Some(format!("{}:{}", path.display(), glsl::code(source).lines().position(has_word)? + 1))
    })
}
