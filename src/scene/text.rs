//! Text from files, made safe to show.

use std::borrow::Cow;

/// `text` with each character that a terminal would obey, or that XML forbids, spelled out.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(is_unprintable) {
        return text.into();
    }
    let spelled =
        |c: char| if is_unprintable(c) { c.escape_default().to_string() } else { c.into() };
    text.chars().map(spelled).collect::<String>().into()
}

/// The same for text of several lines, which stay lines.
pub fn printable_lines(text: &str) -> String {
    text.split('\n').map(printable).collect::<Vec<_>>().join("\n")
}

/// Control codes, the marks that reverse the order of text, and the two non-characters.
pub fn is_unprintable(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
}
