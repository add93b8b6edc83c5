//! Puts figures into words, tables, charts and files. It computes none.

pub mod advice;
pub mod bench;
pub mod brdf;
mod chart;
pub mod compare;
mod csv;
pub mod devices;
pub mod diff;
pub mod frontier;
pub mod html;
pub mod inspect;
mod markdown;
pub mod output;
pub mod sweep;
mod text;

use anyhow::Result;
use image::RgbImage;
use serde::Serialize;

pub use self::text::Report;
use crate::measure::Header;
use crate::scene::text::is_unprintable;

/// A JSON document: the header's fields, then the body's.
pub fn json(header: &Header, body: impl Serialize) -> Result<Vec<u8>> {
    #[derive(Serialize)]
    struct Document<'a, Body> {
        #[serde(flatten)]
        header: &'a Header,
        #[serde(flatten)]
        body: Body,
    }
    let mut text = String::new();
    for letter in serde_json::to_string_pretty(&Document { header, body })?.chars() {
        // JSON itself escapes only the first 32 of the codes that a terminal obeys.
        match letter != '\n' && is_unprintable(letter) {
            true => text += &format!("\\u{:04x}", u32::from(letter)),
            false => text.push(letter),
        }
    }
    Ok((text + "\n").into_bytes())
}

/// A PNG file's bytes.
pub fn png(picture: &RgbImage) -> Result<Vec<u8>> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    picture.write_to(&mut bytes, image::ImageFormat::Png)?;
    Ok(bytes.into_inner())
}
