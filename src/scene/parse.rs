//! Numbers and names, to and from the text of a flag.

use anyhow::{Context, Result, anyhow};

/// Finite numbers with commas between them.
pub fn list(text: &str) -> Result<Vec<f32>> {
    let number = |text: &str| {
        let number = text.trim().parse::<f32>().ok().filter(|number| number.is_finite());
        number.with_context(|| format!("`{text}` is not a finite number"))
    };
    text.split(',').map(number).collect()
}

/// Exactly `N` finite numbers.
pub fn numbers<const N: usize>(text: &str) -> Result<[f32; N]> {
    list(text)?.try_into().map_err(|_| match N {
        1 => anyhow!("give one number, with a point for decimals"),
        _ => anyhow!("give {N} numbers with commas between them"),
    })
}

/// A size such as `800x600`.
pub fn size(text: &str) -> Result<glam::UVec2> {
    let side = |text: &str| text.trim().parse::<u32>().ok();
    let size =
        text.split_once(['x', 'X', '×']).and_then(|(width, height)| side(width).zip(side(height)));
    size.map(Into::into).context(
        "a size is WIDTHxHEIGHT, such as 800x600, within the limit of 16,384 pixels a side",
    )
}

/// The text that [`list`] reads back exactly.
pub fn join(numbers: &[f32]) -> String {
    numbers.iter().map(f32::to_string).collect::<Vec<_>>().join(",")
}

/// The value that `table` calls `name`.
pub fn named<T: Copy>(table: &[(T, &str)], name: &str) -> Result<T> {
    let found = table.iter().find(|(_, known)| known.eq_ignore_ascii_case(name.trim()));
    found.map(|&(value, _)| value).with_context(|| {
        let names: Vec<&str> = table.iter().map(|&(_, name)| name).collect();
        format!("`{name}` is not one of {}", names.join(", "))
    })
}

/// What `table`, which lists every value, calls `value`.
pub fn name_of<T: PartialEq>(table: &[(T, &'static str)], value: T) -> &'static str {
    table.iter().find(|(known, _)| *known == value).map_or("", |&(_, name)| name)
}
