//! Puts figures into words, tables, charts and files. It computes none.

pub mod advice;
pub mod bench;
pub mod brdf;
mod chart;
mod csv;
pub mod devices;
pub mod diff;
mod html;
pub mod output;
pub mod sweep;
mod text;

use anyhow::Result;
use image::RgbImage;
use serde::Serialize;

pub use self::text::Report;
use crate::measure::Header;

/// A JSON document: the header's fields, then the body's.
pub fn json(header: &Header, body: impl Serialize) -> Result<Vec<u8>> {
    #[derive(Serialize)]
    struct Document<'a, Body> {
        #[serde(flatten)]
        header: &'a Header,
        #[serde(flatten)]
        body: Body,
    }
    let mut bytes = serde_json::to_vec_pretty(&Document { header, body })?;
    bytes.push(b'\n');
    Ok(bytes)
}

/// A PNG file's bytes.
pub fn png(picture: &RgbImage) -> Result<Vec<u8>> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    picture.write_to(&mut bytes, image::ImageFormat::Png)?;
    Ok(bytes.into_inner())
}
