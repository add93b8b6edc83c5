//! Words, quoted for this system's shell: a POSIX one, or on Windows the Command Prompt.

use std::ffi::OsStr;

/// `word` as it is typed into this system's shell.
pub fn quoted(word: &OsStr) -> String {
    if cfg!(windows) {
        return windows_quoted(&word.to_string_lossy());
    }
    match word.to_str() {
        Some(text) if !text.contains(char::is_control) => posix_quoted(text),
        // Such bytes cannot be shown or pasted, so the shell is asked to make them.
        _ => {
            let byte = |&byte: &u8| match byte {
                b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'.' | b'/' => char::from(byte).into(),
                _ => format!("\\{byte:03o}"),
            };
            format!(
                "\"$(printf '{}')\"",
                word.as_encoded_bytes().iter().map(byte).collect::<String>()
            )
        }
    }
}

/// `word` as it is typed into a POSIX shell, on any system.
pub fn posix_quoted(word: &str) -> String {
    match shlex::try_quote(word) {
        Ok(quoted) if needs_quotes(word) => quoted.into_owned(),
        _ => word.to_owned(),
    }
}

/// The Command Prompt knows only double quotes. A backslash is special only before one.
fn windows_quoted(word: &str) -> String {
    if !needs_quotes(word) {
        return word.to_owned();
    }
    let before_a_quote = |part: &str| {
        let last_backslashes = &part[part.trim_end_matches('\\').len()..];
        format!("\"{part}{last_backslashes}\"")
    };
    // Where two parts meet, `""` stands for the quote that was between them.
    word.split('"').map(before_a_quote).collect()
}

/// Commas need none, though shlex would add them to nearly every value.
fn needs_quotes(word: &str) -> bool {
    word.is_empty() || !word.chars().all(|c| c.is_ascii_alphanumeric() || "-_.,:/=".contains(c))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_is_quoted_as_the_command_prompt_reads_it() {
        for (word, expected) in [
            ("phong,ggx", "phong,ggx"),
            ("", r#""""#),
            (r"C:\My Lab\a.glsl", r#""C:\My Lab\a.glsl""#),
            (r"C:\My Lab\", r#""C:\My Lab\\""#),
            ("--msaa 4", r#""--msaa 4""#),
            (r#"--model "ana's.glsl""#, r#""--model ""ana's.glsl""""#),
        ] {
            assert_eq!(windows_quoted(word), expected);
        }
    }
}
