//! Unpacks a glTF or GLB file into its JSON and the bytes that the JSON points to.

use std::borrow::Cow;
use std::path::Path;
use std::sync::OnceLock;

use anyhow::{Context, Result, bail, ensure};
use base64::Engine;
use base64::prelude::BASE64_STANDARD_NO_PAD;
use percent_encoding::percent_decode_str;

use super::schema::{Document, Preamble, item};
use crate::import::companion;
use crate::scene::file;

/// A parsed file. Buffers are read when first used, so a refusal need not wait for them.
pub struct Gltf<'a> {
    pub document: Document<'a>,
    path: &'a Path,
    binary_chunk: Option<&'a [u8]>,
    buffers: Vec<OnceLock<Vec<u8>>>,
}

impl<'a> Gltf<'a> {
    /// Parses the bytes of the file at `path`, in either form.
    pub fn parse(path: &'a Path, bytes: &'a [u8]) -> Result<Self> {
        let (json, binary_chunk) =
            if bytes.starts_with(b"glTF") { split_glb(bytes)? } else { (bytes, None) };
        // Some exporters pad the JSON with zeros.
        let padding = json.iter().rev().take_while(|&&byte| byte == 0).count();
        let json = &json[..json.len() - padding];

        check_support(&serde_json::from_slice(json).context("it is not valid glTF")?)?;
        let document: Document = serde_json::from_slice(json).context("it is not valid glTF")?;
        Ok(Self {
            buffers: vec![OnceLock::new(); document.buffers.len()],
            document,
            path,
            binary_chunk,
        })
    }

    /// The bytes of a buffer view, and its stride if it has one.
    pub fn view(&self, index: usize) -> Result<(&[u8], Option<usize>)> {
        let view = item(&self.document.buffer_views, index, "buffer view")?;
        let buffer = self.buffer(view.buffer).with_context(|| format!("buffer {}", view.buffer))?;
        let bytes = buffer
            .get(view.byte_offset..view.byte_offset.saturating_add(view.byte_length))
            .with_context(|| {
                format!(
                    "buffer view {index} runs past its buffer's {} bytes: the data is cut short",
                    buffer.len()
                )
            })?;
        Ok((bytes, view.byte_stride.filter(|&stride| stride > 0).map(usize::from)))
    }

    /// The encoded bytes of an image.
    pub fn image(&self, index: usize) -> Result<Cow<'_, [u8]>> {
        let image = item(&self.document.images, index, "image")?;
        match (image.buffer_view, &image.uri) {
            (Some(view), _) => Ok(self.view(view)?.0.into()),
            (None, Some(uri)) => Ok(self.read_uri(uri)?.into()),
            (None, None) => bail!("it has no data"),
        }
    }

    fn buffer(&self, index: usize) -> Result<&[u8]> {
        let uri = &item(&self.document.buffers, index, "buffer")?.uri;
        if uri.is_empty() {
            return self.binary_chunk.context("it has no uri, and the file has no binary chunk");
        }
        if let Some(bytes) = self.buffers[index].get() {
            return Ok(bytes);
        }
        let bytes = self.read_uri(uri)?;
        Ok(self.buffers[index].get_or_init(|| bytes))
    }

    fn read_uri(&self, uri: &str) -> Result<Vec<u8>> {
        if uri.starts_with("data:") {
            let (_, data) = uri.split_once(";base64,").context("its data is not base64")?;
            let data = data.trim_end_matches('=');
            return BASE64_STANDARD_NO_PAD.decode(data).context("its base64 data is corrupt");
        }
        // Names should be percent-encoded, but not every exporter does it.
        let name = percent_decode_str(uri).decode_utf8_lossy();
        let path =
            companion::find(self.path, &name).or_else(|_| companion::find(self.path, uri))?;
        file::read(&path).with_context(|| format!("cannot read {}", path.display()))
    }
}

/// A GLB file is a 12-byte header, then chunks that each start with their length and type.
fn split_glb(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>)> {
    const CUT_SHORT: &str = "it is cut short or corrupt";
    let word = |at: usize| {
        let word = bytes.get(at..).and_then(<[u8]>::first_chunk).context(CUT_SHORT)?;
        anyhow::Ok(u32::from_le_bytes(*word) as usize)
    };
    let chunk = |at: usize| {
        let length = word(at)?;
        let data = bytes.get(at + 8..).and_then(|rest| rest.get(..length));
        data.with_context(|| {
            format!("{CUT_SHORT}: a chunk claims {length} bytes, and the file has {}", bytes.len())
        })
    };
    check_version(&word(4)?.to_string())?;
    let json = chunk(12)?;
    let next = 20 + json.len();
    let has_binary = bytes.get(next + 4..next + 8) == Some(b"BIN\0");
    Ok((json, has_binary.then(|| chunk(next)).transpose()?))
}

fn check_version(version: &str) -> Result<()> {
    ensure!(version.starts_with('2'), "it is glTF {version}, and only glTF 2 is read");
    Ok(())
}

fn check_support(preamble: &Preamble) -> Result<()> {
    check_version(preamble.asset.version.to_string().trim_matches('"'))?;
    for name in &preamble.extensions_required {
        let remedy = match name.as_str() {
            "KHR_mesh_quantization"
            | "KHR_texture_transform"
            | "KHR_node_visibility"
            | "EXT_mesh_gpu_instancing" => continue,
            // Our own lights and lighting models take the place of these.
            "KHR_lights_punctual" => continue,
            name if name.starts_with("KHR_materials_") => continue,
            "KHR_draco_mesh_compression" => {
                "decompress the Draco data with `gltf-transform copy in.glb out.glb`, or export it again without compression"
            }
            "EXT_meshopt_compression" | "KHR_meshopt_compression" => {
                "decompress it with `gltf-transform copy in.glb out.glb`, or export it again without compression"
            }
            "KHR_texture_basisu" | "EXT_texture_webp" | "EXT_texture_avif" => {
                "export it again with PNG or JPEG textures"
            }
            _ => "export it again without that extension",
        };
        bail!("it requires the extension {name}, which is not supported: {remedy}");
    }
    Ok(())
}
