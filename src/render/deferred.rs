//! Deferred shading. A first pass fills the G-buffer. A second lights each pixel once, however
//! often it was drawn over.

use std::sync::Arc;

use anyhow::{Context, Result};
use ash::vk;

use super::gbuffer::GBuffer;
use super::uniforms::Material;
use super::{Pipelines, Target};
use crate::gpu::descriptor::{DescriptorSets, Resource};
use crate::gpu::{Buffer, Pipeline};
use crate::scene::Setup;

/// What the second pass binds.
pub(super) struct LightingPass {
    pub gbuffer: Arc<GBuffer>,
    pub pipeline: Arc<Pipeline>,
    /// Its set 1.
    pub set: DescriptorSets,
}

impl LightingPass {
    pub fn new(
        pipelines: &Pipelines,
        target: &Target,
        setup: &Setup,
        materials: &[Material],
    ) -> Result<Self> {
        let gbuffer = target.gbuffer.clone().context("the target has no G-buffer")?;
        let usage = vk::BufferUsageFlags::STORAGE_BUFFER | vk::BufferUsageFlags::UNIFORM_BUFFER;
        let buffer =
            Arc::new(Buffer::mapped(pipelines.device(), "all materials", usage, materials)?);
        let mut resources = gbuffer.resources();
        resources.push(Resource::Storage(buffer.clone()));
        resources.push(Resource::Uniform(buffer, 0..size_of::<Material>()));
        let pipeline = pipelines.for_gbuffer(setup, materials.len() == 1, &target.desc)?;
        let set = DescriptorSets::new(pipeline.layout().set(1), "G-buffer", vec![resources])?;
        Ok(Self { gbuffer, pipeline, set })
    }
}
