//! A scene's mesh and images on the GPU, shared by all the passes that draw it.

use std::collections::hash_map::{Entry, HashMap};
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::Result;
use ash::vk;

use super::geometry::Geometry;
use super::target::color_format;
use crate::gpu::descriptor::Resource;
use crate::gpu::image::Channels;
use crate::gpu::{Device, Image, Owned, texture};
use crate::scene::texture::{Texture, Wrap};
use crate::scene::{ColorSpace, Content, Scene};

#[derive(Default)]
struct Textures {
    /// By the address of the image in the content, and by whether reading decodes it.
    images: HashMap<(usize, ColorSpace), Image>,
    /// Shared, since a device may allow only 4,000 samplers.
    samplers: HashMap<[Wrap; 2], Owned<vk::Sampler>>,
}

/// [`Content`], uploaded.
pub struct Assets {
    /// What was uploaded.
    pub content: Content,
    /// The mesh.
    pub geometry: Geometry,
    textures: Mutex<Textures>,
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
    pub fn texture(&self, source: &Arc<Texture>, space: ColorSpace) -> Result<Resource<'_>> {
        let mut textures = self.textures.lock().unwrap_or_else(PoisonError::into_inner);
        let view = match textures.images.entry((Arc::as_ptr(&source.image).addr(), space)) {
            Entry::Occupied(known) => known.get().view,
            Entry::Vacant(new) => {
                let format = color_format(space, Channels::Rgba);
                let levels = if source.mipmaps { texture::all_levels(&source.image) } else { 1 };
                new.insert(texture::upload(&self.device, "texture", &source.image, format, levels)?)
                    .view
            }
        };
        let sampler = match textures.samplers.entry(source.wrap) {
            Entry::Occupied(known) => known.get().raw(),
            Entry::Vacant(new) => {
                let wrap = source.wrap.map(address_mode);
                new.insert(texture::sampler(&self.device, "texture", vk::Filter::LINEAR, wrap)?)
                    .raw()
            }
        };
        Ok(Resource::Sampled(view, sampler))
    }
}

fn address_mode(wrap: Wrap) -> vk::SamplerAddressMode {
    match wrap {
        Wrap::Repeat => vk::SamplerAddressMode::REPEAT,
        Wrap::Mirror => vk::SamplerAddressMode::MIRRORED_REPEAT,
        Wrap::Clamp => vk::SamplerAddressMode::CLAMP_TO_EDGE,
    }
}
