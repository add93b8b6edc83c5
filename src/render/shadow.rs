//! Shadow mapping. A first pass draws the mesh's depth as the light sees it. A point is then in
//! shadow if it lies behind the depth that is stored for its place.

use std::sync::Arc;

use anyhow::Result;
use ash::vk::{self, ImageUsageFlags as Usage};
use glam::dcamera::rh::{proj, view};
use glam::{DMat4, DVec3, Mat4, Vec3, dvec3};

use super::lights::Lighting;
use crate::gpu::descriptor::Resource;
use crate::gpu::format::DEPTH_FORMAT;
use crate::gpu::image::ImageDesc;
use crate::gpu::texture::{Sampler, SamplerDesc};
use crate::gpu::{Device, Image};
use crate::scene::World;
use crate::scene::mesh::{Mesh, Part};

/// The map's width and height.
const SIDE: u32 = 2048;
/// How many texels above a surface its shadow is looked up: as far as the filter reaches.
const OFFSET_TEXELS: f64 = 2.2;

/// A shadow map, and what it must know of its mesh.
pub(super) struct ShadowMap {
    pub image: Arc<Image>,
    sampler: Sampler,
    /// Two opposite corners of the mesh's bounding box.
    bounds: [Vec3; 2],
    /// Each part's [`bulge`].
    pub bulges: Vec<f32>,
}

impl ShadowMap {
    pub fn new(device: &Arc<Device>, mesh: &Mesh) -> Result<Arc<Self>> {
        let extent = vk::Extent2D { width: SIDE, height: SIDE };
        let usage = Usage::DEPTH_STENCIL_ATTACHMENT | Usage::SAMPLED;
        let image = Image::new(device, "shadow map", ImageDesc::new(DEPTH_FORMAT, extent, usage))?;
        let sampler = SamplerDesc { compares: true, blends_levels: false, ..SamplerDesc::SMOOTH };
        let grow = |[low, high]: [Vec3; 2], &point: &Vec3| [low.min(point), high.max(point)];
        Ok(Arc::new(Self {
            image: Arc::new(image),
            sampler: sampler.build(device, "shadow map")?,
            bounds: mesh.positions.iter().fold([Vec3::MAX, Vec3::MIN], grow),
            bulges: mesh.parts.iter().map(|part| bulge(mesh, part)).collect(),
        }))
    }

    pub fn resource(&self) -> Resource {
        Resource::Sampled(self.image.clone(), self.sampler.clone())
    }

    /// Fits the map round the mesh as it is seen from `to_light`. Fills in how `lighting` reads it,
    /// and returns the matrix that draws it.
    pub fn aim(&self, world: &World, to_light: Vec3, lighting: &mut Lighting) -> Mat4 {
        let to_light = to_light.as_dvec3().normalize();
        let up = if to_light.y.abs() < 0.99 { DVec3::Y } else { DVec3::Z };
        let light_from_world = view::look_at_mat4(DVec3::ZERO, -to_light, up);
        let light_from_model = light_from_world * world.world_from_model();
        let [low, high] = self.bounds.map(|corner| corner.as_dvec3());
        let centre = light_from_model.transform_point3((low + high) / 2.0);
        let reach =
            |axis: DVec3| light_from_model.transform_vector3(axis * (high - low) / 2.0).abs();
        let reach: DVec3 = DVec3::AXES.map(reach).into_iter().sum();
        // The margin keeps the border empty, and gives a flat mesh some depth.
        let reach = reach + 0.02 * reach.max_element();
        let (low, high) = (centre - reach, centre + reach);
        let clip_from_light =
            proj::vulkan::orthographic(low.x, high.x, low.y, high.y, -high.z, -low.z);

        // From −1..1 to 0..1, less half a texel, which centres the shader's four lookups.
        let middle = 0.5 - 0.5 / f64::from(SIDE);
        let map_from_clip = DMat4::from_translation(dvec3(middle, middle, 0.0))
            * DMat4::from_scale(dvec3(0.5, 0.5, 1.0));
        let eye = world.explicit_camera().eye;
        let light_from_world = light_from_world * DMat4::from_translation(eye);
        lighting.shadow_from_world = (map_from_clip * clip_from_light * light_from_world).as_mat4();
        let texel = 2.0 * reach.x.max(reach.y) / f64::from(SIDE);
        // The second term outlasts the rounding of positions that are far from the eye.
        lighting.shadow_offset = (OFFSET_TEXELS * texel + 1e-6 * eye.length()) as f32;
        lighting.mesh_scale = world.radius() as f32;
        (clip_from_light * light_from_model).as_mat4()
    }
}

/// About how far the smooth surface that the normals of `part` describe stands out from its
/// triangles: 0 where it is flat-shaded, and little where it is fine.
fn bulge(mesh: &Mesh, part: &Part) -> f32 {
    const ENOUGH_TRIANGLES: usize = 1000;
    /// Normals that turn further than this along an edge describe a corner, and not a curve.
    const LEAST_COSINE: f32 = 0.5;
    let indices = mesh.indices.get(part.indices.start as usize..part.indices.end as usize);
    let triangles = indices.unwrap_or_default().as_chunks::<3>().0;
    let mut heights = Vec::new();
    for triangle in triangles.iter().step_by((triangles.len() / ENOUGH_TRIANGLES) | 1) {
        let points = triangle.map(|index| mesh.positions[index as usize]);
        let normals = triangle.map(|index| mesh.normals[index as usize]);
        // An arc stands out from its chord by an eighth of this product.
        let height =
            |(from, to): (usize, usize)| match normals[from].dot(normals[to]) > LEAST_COSINE {
                true => (normals[to] - normals[from]).dot(points[to] - points[from]) / 8.0,
                false => 0.0,
            };
        heights.push([(0, 1), (1, 2), (2, 0)].map(height).into_iter().fold(0.0, f32::max));
    }
    // Not the highest: a few vast triangles of terrain must not lift the shadows off all the rest.
    heights.sort_by(f32::total_cmp);
    heights.get(heights.len() * 3 / 4).map_or(0.0, |height| 1.3 * height)
}
