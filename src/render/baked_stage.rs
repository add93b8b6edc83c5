//! Readies a mesh for the baked stage: unwraps and bakes it, or uploads the user's lightmap. That is
//! slow, and many passes draw the same light, so the mesh's assets remember the latest.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use ash::vk;
use glam::Vec2;

use super::assets::{Assets, Atlas};
use super::bake::{Bake, Proceed};
use super::baked_light::{BakeCost, BakedLight, UvSource};
use crate::gpu::descriptor::Resource;
use crate::gpu::texture::SamplerDesc;
use crate::gpu::{Buffer, Device, float_texture};
use crate::scene::lightmap::{self, BakeTarget, LightmapImage};
use crate::scene::{ColorSpace, Setup};

/// The share of the progress bar that an unwrap takes.
const UNWRAP_SHARE: f64 = 0.6;

/// The atlas that `setup` bakes into, if it bakes into a lightmap.
pub fn atlas(assets: &Assets, setup: &Setup, proceed: Proceed) -> Result<Option<Arc<Atlas>>> {
    let settings = &setup.settings.bake;
    let is_needed = setup.settings.bakes() && settings.target == BakeTarget::Lightmap;
    let make = || new_atlas(assets, settings.size, &|share| proceed(UNWRAP_SHARE * share));
    is_needed.then(|| assets.atlases.get_or_make(settings.size, 4, make)).transpose()
}

#[cfg(feature = "lab")]
fn new_atlas(assets: &Assets, side: Option<u32>, proceed: Proceed) -> Result<Atlas> {
    use crate::scene::unwrap;
    let (started, mesh) = (Instant::now(), &assets.content.mesh);
    let (split, uvs, size) = if unwrap::has_lightmap_uvs(mesh) {
        (None, mesh.second_uvs.clone(), glam::UVec2::splat(side.unwrap_or(lightmap::DEFAULT_SIZE)))
    } else {
        let unwrapped = unwrap::unwrap(mesh, side, proceed)?;
        (Some(assets.with_mesh(unwrapped.mesh)?), unwrapped.uvs, unwrapped.size)
    };
    let buffer = upload_uvs(assets.device(), &uvs)?;
    Ok(Atlas { assets: split, uvs, buffer, size, time: started.elapsed() })
}

#[cfg(not(feature = "lab"))]
fn new_atlas(_: &Assets, side: Option<u32>, _: Proceed) -> Result<Atlas> {
    let side = side.unwrap_or(lightmap::DEFAULT_SIZE);
    anyhow::bail!("unwrapping a lightmap of {side} texels takes the `lab` feature")
}

fn upload_uvs(device: &Arc<Device>, uvs: &[Vec2]) -> Result<Arc<Buffer>> {
    let usage = vk::BufferUsageFlags::VERTEX_BUFFER;
    Buffer::upload(device, "lightmap coordinates", usage, uvs).map(Arc::new)
}

/// The light of `setup`, whose mesh is in `assets`. `plan` is called only if it must be baked.
pub fn light<'a>(
    assets: &Assets,
    atlas: Option<&Atlas>,
    setup: &Setup,
    plan: impl FnOnce() -> Result<Bake<'a>>,
    proceed: Proceed,
) -> Result<Arc<BakedLight>> {
    // About 256 MB of lightmaps, and never too few for a small grid.
    let side = setup.settings.bake.size.unwrap_or(lightmap::DEFAULT_SIZE) as usize;
    let most = ((32 << 20) / side.pow(2)).clamp(2, 16);
    assets.baked_lights.get_or_make(setup.as_baked(), most, || match setup.settings.bakes() {
        true => bake(atlas, plan, proceed),
        false => upload(assets, setup),
    })
}

fn bake<'a>(
    atlas: Option<&Atlas>,
    plan: impl FnOnce() -> Result<Bake<'a>>,
    proceed: Proceed,
) -> Result<BakedLight> {
    let (started, bake) = (Instant::now(), plan()?);
    let (mut images, mut bytes) = (Vec::new(), 0);
    let vertex_buffers = match atlas {
        None => bake.vertices(proceed)?.into_iter().map(Arc::new).collect(),
        Some(Atlas { uvs, size, buffer, .. }) => {
            let proceed = |share: f64| proceed(UNWRAP_SHARE + (1.0 - UNWRAP_SHARE) * share);
            let sampler = SamplerDesc::SMOOTH.build(bake.device, "lightmap")?;
            for image in bake.lightmaps(uvs, *size, &proceed)? {
                images.push(Resource::Sampled(Arc::new(image), sampler.clone()));
                bytes += size.element_product() as usize * float_texture::TEXEL_BYTES;
            }
            vec![buffer.clone()]
        }
    };
    let source =
        |it: &Atlas| if it.assets.is_some() { UvSource::Unwrapped } else { UvSource::File };
    let cost = BakeCost {
        lightmap: atlas.map(|atlas| (atlas.size, source(atlas))),
        unwrap_time: atlas.map_or(Duration::ZERO, |atlas| atlas.time),
        bake_time: started.elapsed(),
        bytes: bytes + vertex_buffers.iter().map(|buffer| buffer.size()).sum::<usize>(),
    };
    Ok(BakedLight { images, vertex_buffers, cost: Some(cost) })
}

/// The user's own lightmap.
fn upload(assets: &Assets, Setup { settings, .. }: &Setup) -> Result<BakedLight> {
    let (device, content) = (assets.device(), &assets.content);
    // A texture of numbers is read as it is stored, as all are in gamma space.
    let second_is_data = settings.bake.encoding.names("second_data");
    let spaces = [
        settings.color_space,
        if second_is_data { ColorSpace::Gamma } else { settings.color_space },
    ];
    let upload = |(image, space): (&LightmapImage, ColorSpace)| match image {
        LightmapImage::Bytes(texture) => assets.texture(texture, space),
        LightmapImage::Floats(texels, size) => {
            let extent = vk::Extent2D { width: size.x, height: size.y };
            let image = float_texture::upload(device, "lightmap", extent, texels)?;
            Ok(Resource::Sampled(Arc::new(image), SamplerDesc::SMOOTH.build(device, "lightmap")?))
        }
    };
    Ok(BakedLight {
        images: content.lightmap.iter().zip(spaces).map(upload).collect::<Result<_>>()?,
        vertex_buffers: vec![upload_uvs(device, content.lightmap_uvs()?)?],
        cost: None,
    })
}
