//! A set-up's mesh and images on the GPU, shared by all the passes that draw it.

use std::collections::hash_map::{Entry, HashMap};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use anyhow::Result;
use ash::vk;
use glam::{UVec2, Vec2};

use super::baked_light::BakedLight;
use super::geometry::Geometry;
use super::latest::Latest;
use super::shadow::ShadowMap;
use crate::gpu::descriptor::Resource;
use crate::gpu::texture::{self, Sampler, SamplerDesc};
use crate::gpu::{Buffer, Device, Image, cube_map};
use crate::scene::environment::Environment;
use crate::scene::mesh::Mesh;
use crate::scene::texture::{Filter, Texture, Wrap};
use crate::scene::{ColorSpace, Content, Setup};

#[derive(Default)]
struct Textures {
    /// By the address of the image in the content, its colour space, and whether it has mipmaps.
    images: HashMap<(usize, ColorSpace, bool), Arc<Image>>,
    /// Shared, since a device may allow only 4,000 samplers.
    samplers: HashMap<SamplerDesc, Sampler>,
}

/// Where each triangle lies in a lightmap.
pub(super) struct Atlas {
    /// The mesh, if its vertices had to be split for that.
    pub assets: Option<Arc<Assets>>,
    pub uvs: Vec<Vec2>,
    /// The same coordinates, on the GPU.
    pub buffer: Arc<Buffer>,
    pub size: UVec2,
    /// How long it took to make.
    pub time: Duration,
}

/// [`Content`], uploaded.
pub struct Assets {
    /// What was uploaded.
    pub content: Content,
    /// The mesh.
    pub(crate) geometry: Geometry,
    /// The cube map of the content's environment.
    pub(super) environment: Option<Resource>,
    /// Its atlases, by the size that was asked for.
    pub(super) atlases: Latest<Option<u32>, Atlas>,
    /// What has been baked for it.
    pub(super) baked_lights: Latest<Setup, BakedLight>,
    textures: Arc<Mutex<Textures>>,
    shadow_map: Arc<Mutex<Option<Arc<ShadowMap>>>>,
    device: Arc<Device>,
}

impl Assets {
    /// Uploads the mesh and the environment. Textures follow when a pass first needs them.
    pub fn upload(device: &Arc<Device>, content: Content) -> Result<Arc<Self>> {
        Self::upload_beside(device, content, &[])
    }

    /// The same, sharing the textures of any of the `others` that has the same ones.
    pub fn upload_beside(
        device: &Arc<Device>,
        content: Content,
        others: &[Arc<Self>],
    ) -> Result<Arc<Self>> {
        let is_twin = |other: &&Arc<Self>| {
            Arc::ptr_eq(&other.device, device) && other.content.has_images_of(&content)
        };
        let textures = others.iter().find(is_twin).map(|twin| twin.textures.clone());
        let environment = content.environment.as_ref().map(|it| upload_environment(device, it));
        Ok(Arc::new(Self {
            geometry: Geometry::upload(device, &content.mesh)?,
            environment: environment.transpose()?,
            content,
            atlases: Latest::default(),
            baked_lights: Latest::default(),
            textures: textures.unwrap_or_default(),
            shadow_map: Arc::default(),
            device: device.clone(),
        }))
    }

    /// The same with another `mesh` of the same triangles. The two share their images.
    pub fn with_mesh(&self, mesh: Mesh) -> Result<Arc<Self>> {
        Ok(Arc::new(Self {
            geometry: Geometry::upload(&self.device, &mesh)?,
            content: Content { mesh: Arc::new(mesh), ..self.content.clone() },
            environment: self.environment.clone(),
            atlases: Latest::default(),
            baked_lights: Latest::default(),
            textures: self.textures.clone(),
            shadow_map: self.shadow_map.clone(),
            device: self.device.clone(),
        }))
    }

    /// The device that they are on.
    pub fn device(&self) -> &Arc<Device> {
        &self.device
    }

    /// The descriptor for one of `content`'s images, uploaded on first use. In the linear `space`
    /// it is decoded from sRGB as it is read.
    pub fn texture(&self, source: &Arc<Texture>, space: ColorSpace) -> Result<Resource> {
        let mut textures = self.textures.lock().unwrap_or_else(PoisonError::into_inner);
        let key = (Arc::as_ptr(&source.image).addr(), space, source.mipmaps);
        let image = match textures.images.entry(key) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(new) => {
                let (srgb, mipmaps) = (space == ColorSpace::Linear, source.mipmaps);
                let image = texture::upload(&self.device, "texture", &source.image, srgb, mipmaps)?;
                new.insert(Arc::new(image)).clone()
            }
        };
        let desc = SamplerDesc {
            filters: [source.filters.magnify, source.filters.minify].map(filter),
            blends_levels: source.filters.mipmap == Filter::Linear,
            wrap: source.wrap.map(address_mode),
            compares: false,
        };
        let sampler = match textures.samplers.entry(desc) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(new) => new.insert(desc.build(&self.device, "texture")?).clone(),
        };
        Ok(Resource::Sampled(image, sampler))
    }

    /// The shadow map, made on first use. Passes take turns at it: each draws it afresh.
    pub(super) fn shadow_map(&self) -> Result<Arc<ShadowMap>> {
        let mut known = self.shadow_map.lock().unwrap_or_else(PoisonError::into_inner);
        match &*known {
            Some(map) => Ok(map.clone()),
            None => Ok(known.insert(ShadowMap::new(&self.device, &self.content.mesh)?).clone()),
        }
    }
}

fn upload_environment(device: &Arc<Device>, environment: &Environment) -> Result<Resource> {
    let levels: Vec<_> = environment.levels.iter().map(|level| &*level.texels).collect();
    let image = cube_map::upload(device, "environment", environment.levels[0].side, &levels)?;
    Ok(Resource::Sampled(Arc::new(image), SamplerDesc::SMOOTH.build(device, "environment")?))
}

fn filter(filter: Filter) -> vk::Filter {
    match filter {
        Filter::Linear => vk::Filter::LINEAR,
        Filter::Nearest => vk::Filter::NEAREST,
    }
}

fn address_mode(wrap: Wrap) -> vk::SamplerAddressMode {
    match wrap {
        Wrap::Repeat => vk::SamplerAddressMode::REPEAT,
        Wrap::Mirror => vk::SamplerAddressMode::MIRRORED_REPEAT,
        Wrap::Clamp => vk::SamplerAddressMode::CLAMP_TO_EDGE,
    }
}
