//! A scene's mesh and images on the GPU, shared by all the passes that draw it.

use std::collections::hash_map::{Entry, HashMap};
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::Result;
use ash::vk;

use super::geometry::Geometry;
use super::target::color_format;
use crate::gpu::descriptor::Resource;
use crate::gpu::{self, Device};
use crate::scene::texture::{Texture, Wrap};
use crate::scene::{ColorSpace, Content, Scene};

/// [`Content`], uploaded.
pub struct Assets {
    /// What was uploaded.
    pub content: Content,
    /// The mesh.
    pub geometry: Geometry,
    /// By the address of the image in `content`, and by whether reading decodes it.
    textures: Mutex<HashMap<(usize, ColorSpace), gpu::texture::Texture>>,
    device: Arc<Device>,
}

impl Assets {
    /// Uploads the mesh, and the images that `scene` shows.
    pub fn upload(device: &Arc<Device>, scene: &Scene, content: Content) -> Result<Arc<Self>> {
        let geometry = Geometry::upload(device, &content.mesh)?;
        let assets = Self { content, geometry, textures: Mutex::default(), device: device.clone() };
        for part in &assets.content.mesh.parts {
            if let Some(texture) = assets.content.texture_of(part) {
                assets.texture(texture, scene.color_space)?;
            }
        }
        Ok(Arc::new(assets))
    }

    /// The descriptor for one of `content`'s images, uploaded on first use.
    pub fn texture(&self, texture: &Arc<Texture>, space: ColorSpace) -> Result<Resource<'_>> {
        let mut textures = self.textures.lock().unwrap_or_else(PoisonError::into_inner);
        let key = (Arc::as_ptr(texture).addr(), space);
        let uploaded = match textures.entry(key) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert(upload_texture(&self.device, texture, space)?),
        };
        Ok(uploaded.resource())
    }
}

/// Uploads one image, to be decoded on reading unless `space` is gamma.
pub fn upload_texture(
    device: &Arc<Device>,
    texture: &Texture,
    space: ColorSpace,
) -> Result<gpu::texture::Texture> {
    let wrap = texture.wrap.map(|wrap| match wrap {
        Wrap::Repeat => vk::SamplerAddressMode::REPEAT,
        Wrap::Mirror => vk::SamplerAddressMode::MIRRORED_REPEAT,
        Wrap::Clamp => vk::SamplerAddressMode::CLAMP_TO_EDGE,
    });
    gpu::texture::Texture::upload(
        device,
        "texture",
        &texture.image,
        color_format(space, false),
        wrap,
    )
}
