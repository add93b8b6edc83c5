//! Unpacks a glTF or GLB file into its JSON and the bytes that the JSON points to.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use base64::Engine;
use base64::prelude::BASE64_STANDARD_NO_PAD;
use percent_encoding::percent_decode_str;

use super::meshopt;
use super::schema::{self, BufferView, Document, Preamble, item};
use crate::import::companion::{self, Companions};
use crate::import::maps::Source;
use crate::scene::file;
use crate::scene::limits::check_total_bytes;

/// The extensions that we read, besides those for materials and textures.
const EXTENSIONS: [&str; 7] = [
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "KHR_draco_mesh_compression",
    "KHR_lights_punctual",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_node_visibility",
];

/// A parsed file. Buffers are read when first used, so a refusal need not wait for them.
pub struct Gltf<'a> {
    pub document: Document<'a>,
    path: &'a Path,
    companions: &'a Companions,
    binary_chunk: Option<&'a [u8]>,
    buffers: Vec<OnceCell<Vec<u8>>>,
    /// For each buffer, the first one that names the same file. Only that one holds the bytes.
    first_with_file: Vec<usize>,
    /// For each buffer view that was compressed, its bytes.
    unpacked: Vec<OnceCell<Vec<u8>>>,
}

impl<'a> Gltf<'a> {
    /// Parses the bytes of the file at `path`, in either form.
    pub fn parse(path: &'a Path, bytes: &'a [u8], companions: &'a Companions) -> Result<Self> {
        let (json, binary_chunk) =
            if bytes.starts_with(b"glTF") { split_glb(bytes)? } else { (bytes, None) };
        // Some exporters pad the JSON with zeros.
        let padding = json.iter().rev().take_while(|&&byte| byte == 0).count();
        let json = &json[..json.len() - padding];

        check_support(&schema::parse(json)?)?;
        let document: Document = schema::parse(json)?;
        let packed =
            document.buffer_views.iter().filter_map(|view| view.extensions.meshopt.as_ref());
        check_total_bytes(
            "unpacked buffers",
            packed.map(meshopt::unpacked_bytes).fold(0, u64::saturating_add),
        )?;
        let mut gltf = Self {
            buffers: vec![OnceCell::new(); document.buffers.len()],
            first_with_file: Vec::new(),
            unpacked: vec![OnceCell::new(); document.buffer_views.len()],
            document,
            path,
            companions,
            binary_chunk,
        };
        gltf.first_with_file = gltf.survey_files()?;
        Ok(gltf)
    }

    /// Looks for every file that is named, drawn or not, and refuses buffers that are too large
    /// together. One that is not found is an error only once it is used.
    fn survey_files(&self) -> Result<Vec<usize>> {
        let find =
            |uri: &str| if uri.is_empty() || is_data(uri) { None } else { self.find(uri).ok() };
        for uri in self.document.images.iter().filter_map(|image| image.uri.as_deref()) {
            find(uri);
        }
        let mut files = HashMap::new();
        let mut first_with_file = Vec::new();
        for (index, buffer) in self.document.buffers.iter().enumerate() {
            let first = find(&buffer.uri).map_or(index, |file| *files.entry(file).or_insert(index));
            first_with_file.push(first);
        }
        let sizes = files.keys().filter_map(|file| Some(file.metadata().ok()?.len()));
        check_total_bytes("buffers", sizes.sum())?;
        Ok(first_with_file)
    }

    /// The bytes of a buffer view, and its stride if it has one.
    pub fn view(&self, index: usize) -> Result<(&[u8], Option<usize>)> {
        let view = item(&self.document.buffer_views, index, "buffer view")?;
        let cell = &self.unpacked[index];
        let range = |buffer, offset, length| {
            self.range(buffer, offset, length).with_context(|| format!("buffer view {index}"))
        };
        let bytes = match (cell.get(), &view.extensions.meshopt) {
            (Some(bytes), _) => bytes,
            (None, Some(packed)) => {
                let stream = range(packed.buffer, packed.byte_offset, packed.byte_length)?;
                let bytes = meshopt::decode(packed, stream)
                    .with_context(|| format!("the meshopt data of buffer view {index}"))?;
                cell.get_or_init(|| bytes)
            }
            (None, None) => range(view.buffer, view.byte_offset, view.byte_length)?,
        };
        Ok((bytes, view.byte_stride.filter(|&stride| stride > 0).map(usize::from)))
    }

    /// The bytes from the start of a buffer view to the end of its buffer, unless it was compressed.
    pub fn view_onward(&self, index: usize) -> Result<Option<&[u8]>> {
        let view = item(&self.document.buffer_views, index, "buffer view")?;
        if view.extensions.meshopt.is_some() || self.unpacked[index].get().is_some() {
            return Ok(None);
        }
        Ok(self.buffer(view.buffer)?.get(view.byte_offset..))
    }

    /// Adds a buffer view that holds these bytes, and returns its number.
    pub fn add_view(&mut self, bytes: Vec<u8>) -> usize {
        self.document.buffer_views.push(BufferView::default());
        self.unpacked.push(bytes.into());
        self.unpacked.len() - 1
    }

    fn range(&self, buffer: usize, offset: usize, length: usize) -> Result<&[u8]> {
        let bytes = self.buffer(buffer).with_context(|| format!("buffer {buffer}"))?;
        bytes.get(offset..offset.saturating_add(length)).with_context(|| {
            format!("it runs past its buffer's {} bytes: the data is cut short", bytes.len())
        })
    }

    /// What messages call an image, and where its encoded bytes lie.
    pub fn image(&self, index: usize) -> (String, Result<Source<'_>>) {
        let numbered = format!("image {index}");
        let image = item(&self.document.images, index, "image");
        let embedded = match image.map(|image| (image.buffer_view, image.uri.as_deref())) {
            Ok((Some(view), _)) => self.view(view).map(|(bytes, _)| bytes.into()),
            Ok((None, Some(uri))) if is_data(uri) => decode_data(uri).map(Cow::from),
            Ok((None, Some(uri))) => {
                let name = companion::file_name(&Cow::from(percent_decode_str(uri)));
                return (name, self.find(uri).map(Source::File));
            }
            Ok((None, None)) => Err(anyhow!("it has no data")),
            Err(error) => Err(error),
        };
        (numbered.clone(), embedded.map(Source::Embedded).context(numbered))
    }

    fn buffer(&self, index: usize) -> Result<&[u8]> {
        let uri = &item(&self.document.buffers, index, "buffer")?.uri;
        if uri.is_empty() {
            return self.binary_chunk.context("it has no uri, and the file has no binary chunk");
        }
        let cell = &self.buffers[self.first_with_file[index]];
        if let Some(bytes) = cell.get() {
            return Ok(bytes);
        }
        let bytes = if is_data(uri) {
            decode_data(uri)?
        } else {
            let path = self.find(uri)?;
            file::read(&path).with_context(|| format!("cannot read {}", path.display()))?
        };
        Ok(cell.get_or_init(|| bytes))
    }

    fn find(&self, uri: &str) -> Result<PathBuf> {
        let find = |name: &[u8]| self.companions.find(self.path, name);
        // Names should be percent-encoded, but not every exporter does it.
        let found = find(&Cow::from(percent_decode_str(uri)))
            .or_else(|error| find(uri.as_bytes()).map_err(|_| error))?;
        Ok(found.real)
    }
}

fn is_data(uri: &str) -> bool {
    uri.starts_with("data:")
}

fn decode_data(uri: &str) -> Result<Vec<u8>> {
    let (_, data) = uri.split_once(";base64,").context("its data is not base64")?;
    BASE64_STANDARD_NO_PAD.decode(data.trim_end_matches('=')).context("its base64 data is corrupt")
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
        // A mesh still shows without some of its materials' effects, or without its textures.
        let is_about_looks = name.contains("_materials_") || name.contains("_texture_");
        ensure!(
            is_about_looks || EXTENSIONS.contains(&name.as_str()),
            "it requires the extension {name}, which is not supported: export it again without it"
        );
    }
    Ok(())
}
