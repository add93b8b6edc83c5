//! JPEG, decoded so that damage shows.

use std::borrow::Cow;
use std::io::{BufRead, Cursor, Seek};

use anyhow::{Context, Result};
use image::metadata::Orientation;
use image::{DynamicImage, RgbImage};
use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

/// A decoder that has read up to the pixels, with the width and height. The `image` crate wraps the
/// same one, but has it read the whole file first and paint whatever is missing grey.
pub fn header<R: BufRead + Seek>(source: R) -> Result<(JpegDecoder<R>, (u32, u32))> {
    let options = DecoderOptions::default()
        .jpeg_set_out_colorspace(ColorSpace::RGB)
        .set_strict_mode(false)
        .set_max_width(usize::MAX)
        .set_max_height(usize::MAX);
    let mut decoder = JpegDecoder::new_with_options(source, options);
    decoder.decode_headers()?;
    let (width, height) = decoder.dimensions().context("it has no size")?;
    Ok((decoder, (width as u32, height as u32)))
}

/// The pixels as they are stored, and the turn that makes them upright.
pub fn decode(bytes: &[u8]) -> Result<(DynamicImage, Orientation)> {
    const END_OF_IMAGE: [u8; 2] = [0xff, 0xd9];
    // Zeros would decode as pixels, so they go, but for the one that must follow a data byte 0xff.
    let last = bytes.iter().rposition(|&byte| byte != 0).unwrap_or(0);
    let length = bytes.len().min(last + 1 + usize::from(bytes[last] == 0xff));
    let mut bytes = Cow::from(&bytes[..length]);
    // A file that lacks only its end marker is whole, which shows when the last pixel decodes. A
    // progressive one has all its pixels from the first scan on, so only the marker can tell.
    let info = header(Cursor::new(&bytes))?.0.info();
    if !bytes.ends_with(&END_OF_IMAGE) && info.is_some_and(|info| !info.sof.is_progressive()) {
        bytes.to_mut().extend(END_OF_IMAGE);
    }
    let (mut decoder, (width, height)) = header(Cursor::new(bytes))?;
    // Cameras bend the rules for headers, but a fault in the pixels' data is damage.
    decoder.set_options(decoder.options().set_strict_mode(true));
    let image = RgbImage::from_raw(width, height, decoder.decode()?);
    let orientation = decoder.exif().and_then(|exif| Orientation::from_exif_chunk(exif));
    Ok((
        image.context("it has too few pixels")?.into(),
        orientation.unwrap_or(Orientation::NoTransforms),
    ))
}
