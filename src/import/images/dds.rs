//! DirectDraw Surface files.

use std::io::Read;

use anyhow::{Context, Result, bail};
use ddsfile::{Dds, DxgiFormat, FourCC, Header, PixelFormat};
use image::DynamicImage;

use super::DAMAGED;
use super::texels::Layout;

pub fn dimensions(mut source: impl Read) -> Result<(u32, u32)> {
    let mut signature = [0; 4];
    source.read_exact(&mut signature)?;
    let header = Header::read(source)?;
    Ok((header.width, header.height))
}

/// The largest mip level of the first image.
pub fn decode(bytes: &[u8]) -> Result<DynamicImage> {
    let dds = Dds::read(bytes).context(DAMAGED)?;
    let layout = match &dds.header10 {
        Some(header) => dxgi_layout(header.dxgi_format)?,
        None => legacy_layout(&dds.header.spf)?,
    };
    layout.decode(&dds.data, dds.header.width, dds.header.height)
}

fn dxgi_layout(format: DxgiFormat) -> Result<Layout> {
    use DxgiFormat::*;
    Ok(match format {
        BC1_Typeless | BC1_UNorm | BC1_UNorm_sRGB => Layout::Bc1,
        BC2_Typeless | BC2_UNorm | BC2_UNorm_sRGB => Layout::Bc2,
        BC3_Typeless | BC3_UNorm | BC3_UNorm_sRGB => Layout::Bc3,
        BC4_Typeless | BC4_UNorm => Layout::Bc4,
        BC5_Typeless | BC5_UNorm => Layout::Bc5,
        BC7_Typeless | BC7_UNorm | BC7_UNorm_sRGB => Layout::Bc7,
        R8_UNorm => Layout::GREY,
        R8G8B8A8_Typeless | R8G8B8A8_UNorm | R8G8B8A8_UNorm_sRGB => Layout::RGBA,
        B8G8R8A8_Typeless | B8G8R8A8_UNorm | B8G8R8A8_UNorm_sRGB => Layout::BGRA,
        B8G8R8X8_Typeless | B8G8R8X8_UNorm | B8G8R8X8_UNorm_sRGB => Layout::BGRX,
        _ => bail!("its format {format:?} is not read: save it as BC1 to BC5, BC7 or 8-bit RGBA"),
    })
}

/// Files from before Direct3D 10 name a compression, or give each channel's bits.
fn legacy_layout(format: &PixelFormat) -> Result<Layout> {
    if let Some(FourCC(code)) = format.fourcc {
        return Ok(match &code.to_le_bytes() {
            b"DXT1" => Layout::Bc1,
            b"DXT2" | b"DXT3" => Layout::Bc2,
            b"DXT4" | b"DXT5" => Layout::Bc3,
            b"ATI1" | b"BC4U" => Layout::Bc4,
            b"ATI2" | b"BC5U" => Layout::Bc5,
            name => bail!("its format \"{}\" is not read", name.escape_ascii()),
        });
    }
    let Some(bits @ (8 | 16 | 24 | 32)) = format.rgb_bit_count else {
        bail!("its format is not read: it has neither colours nor greys of 8 to 32 bits");
    };
    let alpha = format.a_bit_mask.unwrap_or(0);
    // A luminance image has no masks for its colours.
    let grey = u32::MAX >> (32 - bits) & !alpha;
    let [red, green, blue] =
        [format.r_bit_mask, format.g_bit_mask, format.b_bit_mask].map(|mask| mask.unwrap_or(grey));
    Ok(Layout::Packed { bytes: bits as usize / 8, masks: [red, green, blue, alpha] })
}
