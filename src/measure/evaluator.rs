//! Evaluates a lighting model with a lab's material.

use std::sync::Arc;

use anyhow::Result;
use glam::Vec3;

use super::Lab;
use crate::gpu::Device;
use crate::render::brdf::BrdfPipeline;
pub use crate::render::brdf::Pair;
use crate::render::uniforms::Material;
use crate::scene::LightingModel;

/// A model, and its compute pipeline.
pub struct Evaluator {
    /// The model.
    pub model: LightingModel,
    pipeline: BrdfPipeline,
}

impl Evaluator {
    /// Builds the pipeline.
    pub fn new(device: &Arc<Device>, model: &LightingModel) -> Result<Self> {
        Ok(Self { model: model.clone(), pipeline: BrdfPipeline::new(device, model)? })
    }

    /// The diffuse and specular terms for each pair, with the material of the mesh's first part.
    pub fn evaluate(&self, lab: &Lab, pairs: &[Pair]) -> Result<Vec<[Vec3; 2]>> {
        let Lab { scene, assets, .. } = lab;
        let material = Material::new(scene, &assets.content.first_surface(scene, &self.model)?, 0);
        self.pipeline.evaluate(material, assets, scene.color_space, pairs)
    }
}
