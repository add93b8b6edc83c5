//! Runs a lighting model on chosen directions in a compute pass, with nothing drawn.

use std::sync::Arc;

use anyhow::{Result, ensure};
use ash::vk::{self, BufferUsageFlags as Usage, DescriptorType as Type};
use glam::{Vec3, Vec4};
use gpu_allocator::MemoryLocation;

use super::uniforms::Material;
use super::{Assets, spirv, variant};
use crate::gpu::descriptor::{Resource, SetLayout, Sets};
use crate::gpu::{Access, Buffer, Device, Owned, barrier, commands, pipeline};
use crate::scene::{Model, Scene};

/// `local_size_x` in `shaders/lab/brdf.comp`.
const GROUP_SIZE: usize = 64;

/// The directions to the light and to the eye, for a surface that faces +Z.
pub type Pair = [Vec3; 2];

/// One model's compute pipeline.
pub struct Evaluator {
    /// The model.
    pub model: Model,
    pipeline: Owned<vk::Pipeline>,
    layout: Owned<vk::PipelineLayout>,
    set_layout: SetLayout,
}

impl Evaluator {
    /// Builds the pipeline.
    pub fn new(device: &Arc<Device>, model: &Model) -> Result<Self> {
        ensure!(
            model.is_lit(),
            "`unlit` reflects no light, so it has no BRDF: choose another --model"
        );
        let types = [
            Type::UNIFORM_BUFFER,
            Type::COMBINED_IMAGE_SAMPLER,
            Type::STORAGE_BUFFER,
            Type::STORAGE_BUFFER,
        ];
        let set_layout = SetLayout::new(device, "BRDF", vk::ShaderStageFlags::COMPUTE, &types)?;
        let layout = pipeline::layout(device, "BRDF", &[&set_layout], 0)?;
        let pipeline = pipeline::compute(&layout, "BRDF", &spirv::load(&variant::brdf(), model)?)?;
        Ok(Self { model: model.clone(), pipeline, layout, set_layout })
    }

    /// The diffuse and specular terms for each pair, with the material of the mesh's first part.
    pub fn evaluate(
        &self,
        assets: &Assets,
        scene: &Scene,
        pairs: &[Pair],
    ) -> Result<Vec<[Vec3; 2]>> {
        let (device, content) = (self.pipeline.device(), &assets.content);
        let material = Material::new(scene, &content.first_surface(scene, &self.model)?, 0);
        let material = Buffer::mapped(device, "material", Usage::UNIFORM_BUFFER, &[material])?;
        let padded: Vec<[Vec4; 2]> =
            pairs.iter().map(|pair| pair.map(|vector| vector.extend(0.0))).collect();
        let questions = Buffer::mapped(device, "directions", Usage::STORAGE_BUFFER, &padded)?;
        let answers = Buffer::new(
            device,
            "reflections",
            questions.size(),
            Usage::STORAGE_BUFFER,
            MemoryLocation::GpuToCpu,
        )?;
        let resources = vec![
            Resource::Uniform(&material, 0..material.size()),
            assets.texture(&content.ramp, scene.color_space)?,
            Resource::Storage(&questions),
            Resource::Storage(&answers),
        ];
        let set = Sets::new(&self.set_layout, "BRDF", &[resources])?;
        commands::run(device, |cmd| {
            let point = vk::PipelineBindPoint::COMPUTE;
            // SAFETY: the set fits the layout, and `run` waits for the dispatch.
            unsafe {
                device.raw.cmd_bind_pipeline(cmd, point, self.pipeline.raw());
                device.raw.cmd_bind_descriptor_sets(
                    cmd,
                    point,
                    self.layout.raw(),
                    0,
                    &[set.raw(0)],
                    &[],
                );
                device.raw.cmd_dispatch(cmd, pairs.len().div_ceil(GROUP_SIZE) as u32, 1, 1);
            }
            barrier::memory(device, cmd, Access::EVERYTHING, Access::HOST_READ);
        })?;
        let answers = answers
            .bytes()
            .chunks(size_of::<[Vec4; 2]>())
            .map(bytemuck::pod_read_unaligned::<[Vec4; 2]>);
        Ok(answers.map(|terms| terms.map(Vec4::truncate)).collect())
    }
}
