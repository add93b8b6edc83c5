//! Numbers and names, to and from the text of a flag.

use anyhow::{Context, Result, anyhow};

/// Finite numbers with commas between them, and perhaps brackets around them.
pub fn list(text: &str) -> Result<Vec<f32>> {
    list_of(text)
}

fn list_of<T: std::str::FromStr + Copy + Into<f64>>(text: &str) -> Result<Vec<T>> {
    let number = |text: &str| {
        let number = text.trim().parse::<T>().ok().filter(|&number| number.into().is_finite());
        number.with_context(|| format!("`{text}` is not a finite number"))
    };
    text.trim()
        .trim_start_matches(['(', '['])
        .trim_end_matches([')', ']'])
        .split(',')
        .map(number)
        .collect()
}

/// Exactly `N` finite numbers.
pub fn numbers<const N: usize>(text: &str) -> Result<[f32; N]> {
    list(text)?.try_into().map_err(|_| match N {
        1 => anyhow!("give one number, with a point for decimals"),
        _ => anyhow!("give {N} numbers with commas between them"),
    })
}

/// Three finite numbers, in double precision.
pub fn point(text: &str) -> Result<glam::DVec3> {
    numbers::<3>(text)?;
    list_of(text).map(|list| glam::DVec3::from_slice(&list))
}

/// `N` factors, or one that stands for them all.
pub fn factors<const N: usize>(text: &str) -> Result<[f32; N]> {
    match list(text)?[..] {
        [factor] => Ok([factor; N]),
        _ => numbers(text),
    }
}

/// A whole number, such as `10000`, `10,000`, `1e4`, `10k` or `1.5M`.
pub fn count(text: &str) -> Result<u64> {
    let lower = text.trim().to_lowercase();
    let (number, exponent) = match (lower.strip_suffix('k'), lower.strip_suffix('m')) {
        (Some(thousands), _) => (thousands, "e3"),
        (_, Some(millions)) => (millions, "e6"),
        _ => (lower.as_str(), ""),
    };
    // "1,5k" has a decimal comma, and must not pass for 15k.
    let groups: Vec<&str> = number.trim().split([',', '_']).collect();
    let in_thousands = groups[1..].iter().all(|group| group.len() == 3);
    let value = (groups.concat() + exponent).parse::<f64>().ok();
    let whole = value.filter(|value| in_thousands && *value >= 0.0 && value.fract() == 0.0);
    whole
        .map(|value| value as u64)
        .with_context(|| format!("`{text}` is not a whole number, such as 4 or 10k"))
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

/// Whether `typed` is `name`, in any letter case and with any `-`, `_` or spaces.
pub fn is_name(typed: &str, name: &str) -> bool {
    let letters = |text: &str| text.replace(['-', '_', ' '], "").to_lowercase();
    letters(typed) == letters(name)
}

/// The value that `table` calls `name`.
pub fn named<T: Copy>(table: &[(T, &str)], name: &str) -> Result<T> {
    let found = table.iter().find(|(_, known)| is_name(name, known));
    found.map(|&(value, _)| value).with_context(|| {
        let names: Vec<&str> = table.iter().map(|&(_, name)| name).collect();
        format!("`{name}` is not one of {}", names.join(", "))
    })
}

/// What `table`, which lists every value, calls `value`.
pub fn name_of<T: PartialEq>(table: &[(T, &'static str)], value: T) -> &'static str {
    table.iter().find(|(known, _)| *known == value).map_or("", |&(_, name)| name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_are_read_as_people_write_them() {
        let mut rng = fastrand::Rng::with_seed(11);
        for number in (0..500).map(|_| rng.u64(1000..1_000_000)) {
            let (high, low) = (number / 1000, number % 1000);
            for text in [
                format!(" {number}"),
                format!("{high},{low:03}"),
                format!("{high}.{low:03}K"),
                format!("0.{number:06}m"),
            ] {
                assert_eq!(count(&text).unwrap(), number, "{text}");
            }
        }
        for text in ["", "k", "1,5k", "1.5", "-3", "nan", "inf", "10kk"] {
            assert!(count(text).is_err(), "{text}");
        }
    }
}
