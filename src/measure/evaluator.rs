//! Runs a lighting model on chosen directions in a compute pass, with nothing drawn.

use std::sync::Arc;

use anyhow::{Result, ensure};
use ash::vk::{BufferUsageFlags as Usage, DescriptorType as Type};
use glam::{Vec3, Vec4};
use gpu_allocator::MemoryLocation;

use super::Lab;
use crate::gpu::compute::Compute;
use crate::gpu::descriptor::Resource;
use crate::gpu::{Buffer, Device};
use crate::render::spirv;
use crate::render::uniforms::Material;
use crate::scene::Model;
use crate::shader::variant;

/// `local_size_x` in `shaders/lab/brdf.comp`.
const GROUP_SIZE: usize = 64;

/// The directions to the light and to the eye, for a surface that faces +Z.
pub type Pair = [Vec3; 2];

/// One model's compute pipeline.
pub struct Evaluator {
    /// The model.
    pub model: Model,
    shader: Compute,
}

impl Evaluator {
    /// Builds the pipeline.
    pub fn new(device: &Arc<Device>, model: &Model) -> Result<Self> {
        ensure!(
            model.is_lit(),
            "`unlit` reflects no light, so it has no BRDF: choose another --model"
        );
        let storage = Type::STORAGE_BUFFER;
        let types = [Type::UNIFORM_BUFFER, Type::COMBINED_IMAGE_SAMPLER, storage, storage];
        let shader = Compute::new(device, "BRDF", &spirv::load(&variant::brdf(), model)?, &types)?;
        Ok(Self { model: model.clone(), shader })
    }

    /// The diffuse and specular terms for each pair, with the material of the mesh's first part.
    pub fn evaluate(&self, lab: &Lab, pairs: &[Pair]) -> Result<Vec<[Vec3; 2]>> {
        let (device, scene, content) = (lab.device(), &lab.scene, &lab.assets.content);
        let material = Material::new(scene, &content.first_surface(scene, &self.model)?, 0);
        let material = Buffer::mapped(device, "material", Usage::UNIFORM_BUFFER, &[material])?;
        let padded: Vec<[Vec4; 2]> =
            pairs.iter().map(|pair| pair.map(|vector| vector.extend(0.0))).collect();
        let usage = Usage::STORAGE_BUFFER;
        let questions = Buffer::mapped(device, "directions", usage, &padded)?;
        let answers =
            Buffer::new(device, "reflections", questions.size(), usage, MemoryLocation::GpuToCpu)?;
        let resources = vec![
            Resource::Uniform(&material, 0..material.size()),
            lab.assets.texture(&content.ramp, scene.color_space)?,
            Resource::Storage(&questions),
            Resource::Storage(&answers),
        ];
        self.shader.run(resources, pairs.len().div_ceil(GROUP_SIZE) as u32)?;
        let answers = answers
            .bytes()
            .chunks(size_of::<[Vec4; 2]>())
            .map(bytemuck::pod_read_unaligned::<[Vec4; 2]>);
        Ok(answers.map(|terms| terms.map(Vec4::truncate)).collect())
    }
}
