//! KTX2 files: Basis Universal, as glTF ships it, and the plain GPU formats.

use std::io::Read;

use anyhow::{Context, Result, anyhow, bail, ensure};
use basisu::{DecodeFlags, TargetFormat, Transcoder};
use image::{DynamicImage, RgbaImage};
use ktx2::{Format, Header, Reader, SupercompressionScheme};

use super::DAMAGED;
use super::texels::Layout;

pub fn dimensions(mut source: impl Read) -> Result<(u32, u32)> {
    let mut bytes = [0; Header::LENGTH];
    source.read_exact(&mut bytes)?;
    let header = Header::from_bytes(&bytes)?;
    Ok((header.pixel_width, header.pixel_height.max(1)))
}

/// The largest mip level.
pub fn decode(bytes: &[u8]) -> Result<DynamicImage> {
    let reader = Reader::new(bytes).context(DAMAGED)?;
    let header = reader.header();
    ensure!(
        header.face_count.max(header.layer_count).max(header.pixel_depth) <= 1,
        "it is a cube map, an array or a volume, and not one flat image"
    );
    let (width, height) = dimensions(bytes)?;
    let level = reader.levels().next().context(DAMAGED)?;
    // The decoders set aside what the file claims. No format takes over 16 bytes a texel.
    let padded_texels = u64::from(width + 3) * u64::from(height + 3);
    ensure!(level.uncompressed_byte_length <= 16 * padded_texels, DAMAGED);

    let image = match (header.format.and_then(layout), header.supercompression_scheme) {
        (None, _) => transcode(bytes, header, width, height)?,
        (Some(layout), None) => layout.decode(level.data, width, height)?,
        (Some(layout), Some(SupercompressionScheme::Zstandard)) => {
            let mut data = Vec::new();
            let decoder = ruzstd::StreamingDecoder::new(level.data).context(DAMAGED)?;
            decoder.take(level.uncompressed_byte_length).read_to_end(&mut data).context(DAMAGED)?;
            layout.decode(&data, width, height)?
        }
        (Some(_), Some(scheme)) => bail!("its supercompression {scheme:?} is not read"),
    };
    let rows_run_up =
        |(key, value): (_, &[u8])| key == "KTXorientation" && value.starts_with(b"ru");
    Ok(if reader.key_value_data().any(rows_run_up) { image.flipv() } else { image })
}

/// Decodes ETC1S, UASTC and ASTC.
fn transcode(bytes: &[u8], header: Header, width: u32, height: u32) -> Result<DynamicImage> {
    let pixels = Transcoder::new(bytes)
        .and_then(|texture| texture.transcode(0, TargetFormat::Rgba32, DecodeFlags::NONE))
        .map_err(|error| match (header.format, error) {
            (Some(format), _) => anyhow!("its format {format:?} is not read, or {DAMAGED}"),
            (None, basisu::Error::Unsupported { source, .. }) => {
                anyhow!("its format {source:?} is not read")
            }
            (None, _) => anyhow!(DAMAGED),
        })?;
    Ok(RgbaImage::from_raw(width, height, pixels).context(DAMAGED)?.into())
}

fn layout(format: Format) -> Option<Layout> {
    Some(match format {
        Format::R8_UNORM | Format::R8_SRGB => Layout::GREY,
        Format::R8G8B8_UNORM | Format::R8G8B8_SRGB => Layout::RGB,
        Format::R8G8B8A8_UNORM | Format::R8G8B8A8_SRGB => Layout::RGBA,
        Format::B8G8R8A8_UNORM | Format::B8G8R8A8_SRGB => Layout::BGRA,
        Format::BC1_RGB_UNORM_BLOCK | Format::BC1_RGB_SRGB_BLOCK => Layout::Bc1,
        Format::BC1_RGBA_UNORM_BLOCK | Format::BC1_RGBA_SRGB_BLOCK => Layout::Bc1,
        Format::BC2_UNORM_BLOCK | Format::BC2_SRGB_BLOCK => Layout::Bc2,
        Format::BC3_UNORM_BLOCK | Format::BC3_SRGB_BLOCK => Layout::Bc3,
        Format::BC4_UNORM_BLOCK => Layout::Bc4,
        Format::BC5_UNORM_BLOCK => Layout::Bc5,
        Format::BC7_UNORM_BLOCK | Format::BC7_SRGB_BLOCK => Layout::Bc7,
        _ => return None,
    })
}
