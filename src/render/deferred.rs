//! Deferred shading. A first pass fills the G-buffer. A second lights each pixel once, however
//! often it was drawn over.

use std::sync::Arc;

use anyhow::{Context, Result};
use ash::vk;

use super::gbuffer::GBuffer;
use super::shading::{self, ShadedPart};
use super::uniforms::Material;
use super::{Pipelines, Target};
use crate::gpu::descriptor::{DescriptorSets, Resource};
use crate::gpu::{Buffer, Pipeline};
use crate::scene::{Content, Setup};

/// What the second pass binds.
pub(super) struct LightingPass {
    pub gbuffer: GBuffer,
    pub pipeline: Arc<Pipeline>,
    /// Its set 1.
    pub set: DescriptorSets,
}

impl LightingPass {
    /// The pass for `parts`, unless none of them draws into a G-buffer.
    pub fn new(
        pipelines: &Pipelines,
        content: &Content,
        target: &Target,
        setup: &Setup,
        parts: &[ShadedPart],
    ) -> Result<Option<Self>> {
        let Some((features, constants)) = shading::of_gbuffer(parts, content, setup) else {
            return Ok(None);
        };
        let mut gbuffer = target.gbuffer.clone().context("the target has no G-buffer")?;
        if features.gbuffer_maps {
            gbuffer.make_room_for_maps()?;
        }
        let materials: Vec<Material> = parts.iter().map(|part| part.uniforms.material).collect();
        let usage = vk::BufferUsageFlags::STORAGE_BUFFER | vk::BufferUsageFlags::UNIFORM_BUFFER;
        let buffer =
            Arc::new(Buffer::mapped(pipelines.device(), "all materials", usage, &materials)?);
        let mut resources = gbuffer.resources();
        resources.push(Resource::Storage(buffer.clone()));
        resources.push(Resource::Uniform(buffer, 0..size_of::<Material>()));
        let pipeline =
            pipelines.for_gbuffer(&setup.settings.model, (features, constants), &target.desc)?;
        let set = DescriptorSets::new(pipeline.layout().set(1), "G-buffer", vec![resources])?;
        Ok(Some(Self { gbuffer, pipeline, set }))
    }
}
