//! A set-up's mesh and images on the GPU, shared by all the passes that draw it.

use std::collections::hash_map::{Entry, HashMap};
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::Result;
use ash::vk;

use super::geometry::Geometry;
use crate::gpu::descriptor::Resource;
use crate::gpu::texture::{self, Sampler};
use crate::gpu::{Device, Image};
use crate::scene::texture::{Texture, Wrap};
use crate::scene::{ColorSpace, Content};

#[derive(Default)]
struct Textures {
    /// By the address of the image in the content, and by its colour space.
    images: HashMap<(usize, ColorSpace), Arc<Image>>,
    /// Shared, since a device may allow only 4,000 samplers.
    samplers: HashMap<[Wrap; 2], Sampler>,
}

/// [`Content`], uploaded.
pub struct Assets {
    /// What was uploaded.
    pub content: Content,
    /// The mesh.
    pub(crate) geometry: Geometry,
    textures: Mutex<Textures>,
    device: Arc<Device>,
}

impl Assets {
    /// Uploads the mesh, and its textures.
    pub fn upload(device: &Arc<Device>, content: Content) -> Result<Arc<Self>> {
        let geometry = Geometry::upload(device, &content.mesh)?;
        let assets = Self { content, geometry, textures: Mutex::default(), device: device.clone() };
        for part in &assets.content.mesh.parts {
            if let Some(texture) = assets.content.texture_of(part) {
                assets.texture(texture, assets.content.loaded_for.settings.color_space)?;
            }
        }
        Ok(Arc::new(assets))
    }

    /// The descriptor for one of `content`'s images, uploaded on first use.
    pub fn texture(&self, source: &Arc<Texture>, space: ColorSpace) -> Result<Resource> {
        let mut textures = self.textures.lock().unwrap_or_else(PoisonError::into_inner);
        let image = match textures.images.entry((Arc::as_ptr(&source.image).addr(), space)) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(new) => {
                let (srgb, mipmaps) = (space == ColorSpace::Linear, source.mipmaps);
                let image = texture::upload(&self.device, "texture", &source.image, srgb, mipmaps)?;
                new.insert(Arc::new(image)).clone()
            }
        };
        let sampler = match textures.samplers.entry(source.wrap) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(new) => {
                let (filters, wrap) = ([vk::Filter::LINEAR; 2], source.wrap.map(address_mode));
                new.insert(texture::sampler(&self.device, "texture", filters, wrap)?).clone()
            }
        };
        Ok(Resource::Sampled(image, sampler))
    }
}

fn address_mode(wrap: Wrap) -> vk::SamplerAddressMode {
    match wrap {
        Wrap::Repeat => vk::SamplerAddressMode::REPEAT,
        Wrap::Mirror => vk::SamplerAddressMode::MIRRORED_REPEAT,
        Wrap::Clamp => vk::SamplerAddressMode::CLAMP_TO_EDGE,
    }
}
