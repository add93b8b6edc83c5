//! Reads image files. Their content tells their format, whatever their extension says.

mod dds;
mod jpeg;
mod ktx;
mod texels;

use std::io::{BufRead, BufReader, Cursor, Seek};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, Limits};

use crate::scene::file;
use crate::scene::limits::MAX_SIDE;
use crate::scene::texture::Texture;

const FORMATS: &str = "a PNG, JPEG, WebP, TGA, BMP, DDS or KTX2 image";
const DAMAGED: &str = "it is cut short or corrupt";

impl Texture {
    /// Reads a PNG, JPEG, WebP, TGA, BMP, DDS or KTX2 file.
    pub fn load(path: &Path) -> Result<Self> {
        file::read(path).and_then(|bytes| Self::decode(&bytes)).with_context(|| cannot_read(path))
    }

    /// Decodes an image in any of those formats, and turns it upright if its EXIF data says so.
    pub fn decode(bytes: &[u8]) -> Result<Self> {
        Size::of_bytes(bytes)?;
        let (mut image, orientation) = match Format::of(bytes)? {
            Format::Dds => return Ok(Self::new(dds::decode(bytes)?)),
            Format::Ktx2 => return Ok(Self::new(ktx::decode(bytes)?)),
            Format::Jpeg => jpeg::decode(bytes).context(DAMAGED)?,
            Format::Other(format) => {
                let mut decoder = decoder(Cursor::new(bytes), format).context(DAMAGED)?;
                let orientation = decoder.orientation().context(DAMAGED)?;
                (DynamicImage::from_decoder(decoder).context(DAMAGED)?, orientation)
            }
        };
        image.apply_orientation(orientation);
        Ok(Self::new(image))
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Format {
    Dds,
    Jpeg,
    Ktx2,
    /// One that the `image` crate decodes for us.
    Other(ImageFormat),
}

impl Format {
    fn of(start: &[u8]) -> Result<Self> {
        use ImageFormat::*;
        Ok(match (image::guess_format(start), start) {
            (Ok(Dds), _) => Self::Dds,
            (Ok(Jpeg), _) => Self::Jpeg,
            (Ok(format @ (Png | WebP | Bmp)), _) => Self::Other(format),
            _ if start.starts_with(b"\xabKTX 20") => Self::Ktx2,
            (Ok(other @ (Avif | Gif | Tiff | OpenExr | Hdr)), _) => {
                bail!("it is {}, and not {FORMATS}", other.extensions_str()[0].to_uppercase())
            }
            // TGA has no signature, but few values are valid as its palette's type and its own.
            (_, [_, 0 | 1, 1..=3 | 9..=11, ..]) => Self::Other(Tga),
            _ => bail!("it is not {FORMATS}"),
        })
    }
}

/// How large an image is, from its header alone. Reading it checks the limit on each side.
#[derive(Clone, Copy, Debug)]
pub struct Size {
    /// Its width times its height.
    pub pixels: u64,
    /// Its length before it is decoded.
    pub encoded_bytes: u64,
}

impl Size {
    /// The size of an image file.
    pub fn of_file(path: &Path) -> Result<Self> {
        file::open(path)
            .and_then(|file| Self::read(BufReader::new(&file), file.metadata()?.len()))
            .with_context(|| cannot_read(path))
    }

    /// The size of an image in memory.
    pub fn of_bytes(bytes: &[u8]) -> Result<Self> {
        Self::read(Cursor::new(bytes), bytes.len() as u64)
    }

    fn read(mut source: impl BufRead + Seek, encoded_bytes: u64) -> Result<Self> {
        let format = Format::of(source.fill_buf()?)?;
        let dimensions = match format {
            Format::Dds => dds::dimensions(source),
            Format::Jpeg => jpeg::header(source).map(|(_, dimensions)| dimensions),
            Format::Ktx2 => ktx::dimensions(source),
            Format::Other(format) => decoder(source, format).map(|decoder| decoder.dimensions()),
        };
        let (width, height) = dimensions.context(DAMAGED)?;
        ensure!(width.min(height) > 0, "{DAMAGED}: it has no pixels");
        ensure!(
            width.max(height) <= MAX_SIDE,
            "{width}x{height} is past the limit of 16,384 pixels a side"
        );
        // Deflate packs 1,032 to 1, and a pixel takes at least a bit. Only WebP and KTX2 can hold
        // more: a plain colour of any size takes them next to nothing.
        const MAX_PIXELS_PER_BYTE: u64 = 1032 * 8;
        let pixels = u64::from(width) * u64::from(height);
        ensure!(
            pixels <= encoded_bytes * MAX_PIXELS_PER_BYTE
                || matches!(format, Format::Ktx2 | Format::Other(ImageFormat::WebP)),
            "it is cut short: {encoded_bytes} bytes cannot hold {width}x{height} pixels"
        );
        Ok(Self { pixels, encoded_bytes })
    }
}

fn cannot_read(path: &Path) -> String {
    format!("cannot read the image {}", path.display())
}

/// A decoder that has read the header.
fn decoder<'a>(
    source: impl BufRead + Seek + 'a,
    format: ImageFormat,
) -> Result<impl ImageDecoder + 'a> {
    // The library's default of 512 MiB would refuse our largest image, at 8 bytes a pixel.
    let mut limits = Limits::no_limits();
    limits.max_alloc = Some(8 * u64::from(MAX_SIDE).pow(2));
    let mut reader = ImageReader::with_format(source, format);
    reader.limits(limits);
    Ok(reader.into_decoder()?)
}
