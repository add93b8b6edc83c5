//! Runs a lighting model on chosen directions in a compute pass, with nothing drawn.

use std::sync::Arc;

use anyhow::{Result, ensure};
use ash::vk::{BufferUsageFlags as Usage, DescriptorType as Type};
use glam::{Vec3, Vec4};
use gpu_allocator::MemoryLocation;

use super::uniforms::Material;
use super::{Assets, spirv};
use crate::gpu::compute::ComputePipeline;
use crate::gpu::descriptor::Resource;
use crate::gpu::{Buffer, Device};
use crate::scene::material::ResolvedMaterial;
use crate::scene::{LightingModel, Setup};
use crate::shader::variant;

/// `local_size_x` in `shaders/lab/brdf.comp`.
const GROUP_SIZE: usize = 64;

/// The directions to the light and to the eye, for a surface that faces +Z.
pub type Pair = [Vec3; 2];

/// One model's compute pipeline.
pub struct BrdfPipeline {
    pipeline: ComputePipeline,
    device: Arc<Device>,
}

impl BrdfPipeline {
    /// Builds the pipeline.
    pub fn new(device: &Arc<Device>, model: &LightingModel) -> Result<Self> {
        ensure!(
            model.is_lit(),
            "`unlit` reflects no light, so it has no BRDF: choose another --model"
        );
        let storage = Type::STORAGE_BUFFER;
        let types = [Type::UNIFORM_BUFFER, Type::COMBINED_IMAGE_SAMPLER, storage, storage];
        let spirv = spirv::load(&variant::brdf(), model)?;
        // SAFETY: shaderc compiled `brdf.comp`, which has these bindings.
        let pipeline = unsafe { ComputePipeline::new(device, "BRDF", &spirv, &types) }?;
        Ok(Self { pipeline, device: device.clone() })
    }

    /// The diffuse and specular terms for each pair, with the ramp and this `material` of `setup`.
    pub fn evaluate(
        &self,
        setup: &Setup,
        assets: &Assets,
        material: &ResolvedMaterial,
        pairs: &[Pair],
    ) -> Result<Vec<[Vec3; 2]>> {
        let material = Material::new(material, &setup.world.material, 0);
        let (device, usage) = (&self.device, Usage::STORAGE_BUFFER);
        let padded: Vec<[Vec4; 2]> =
            pairs.iter().map(|pair| pair.map(|vector| vector.extend(0.0))).collect();
        let directions = Arc::new(Buffer::mapped(device, "directions", usage, &padded)?);
        let (size, location) = (directions.size(), MemoryLocation::GpuToCpu);
        let reflections = Arc::new(Buffer::new(device, "reflections", size, usage, location)?);
        let mut resources = Resource::uniforms(device, "material", &[material])?;
        resources.push(assets.texture(&assets.content.ramp, setup.settings.color_space)?);
        resources.extend([directions, reflections.clone()].map(Resource::Storage));
        // SAFETY: the shader writes one reflection for each pair, and `run` waits for it.
        let bytes = unsafe {
            self.pipeline.run(resources, pairs.len().div_ceil(GROUP_SIZE) as u32)?;
            reflections.bytes()
        };
        let terms = bytes.chunks(size_of::<[Vec4; 2]>()).map(bytemuck::pod_read_unaligned);
        Ok(terms.map(|terms: [Vec4; 2]| terms.map(Vec4::truncate)).collect())
    }
}
