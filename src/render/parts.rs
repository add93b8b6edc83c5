//! A mesh is drawn one part at a time, each with its own material, texture and pipeline.

use std::collections::hash_map::{Entry, HashMap};
use std::ops::Range;

use anyhow::Result;
use ash::vk;

use super::geometry::Geometry;
use super::pipelines::Pipeline;
use super::uniforms::Material;
use super::{Assets, Pipelines, Target};
use crate::gpu::descriptor::Sets;
use crate::gpu::pipeline;
use crate::gpu::uniform::Uniforms;
use crate::scene::mesh::Faces;
use crate::scene::{LightKind, Model, Scene, Stage};
use crate::shader::variant::Features;

pub(super) struct Parts {
    /// Each part's pipeline, and its range of the indices.
    draws: Vec<(Pipeline, Range<u32>)>,
    /// Each part's set 1.
    sets: Sets,
    _materials: Uniforms<Material>,
}

impl Parts {
    pub fn new(
        pipelines: &Pipelines,
        assets: &Assets,
        target: &Target,
        scene: &Scene,
        model: &Model,
        stage: Stage,
        materials: &[Material],
    ) -> Result<Self> {
        let content = &assets.content;
        let mut uniforms = Uniforms::new(pipelines.device(), "materials", materials.len())?;
        for (index, &material) in materials.iter().enumerate() {
            uniforms.write(index, material);
        }

        let (mut draws, mut resources, mut known) = (Vec::new(), Vec::new(), HashMap::new());
        for (index, part) in content.mesh.parts.iter().enumerate() {
            let texture = content.texture_of(part);
            let features = Features {
                textured: texture.is_some(),
                colored: part.colored,
                both_faces: scene.faces_of(part) == Faces::Both,
                point_lights: scene.lights_of(LightKind::Point).count() > 0,
            };
            // Thousands of parts still share a few pipelines.
            let pipeline = match known.entry(features) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => {
                    new.insert(pipelines.for_part(scene, model, stage, features, target)?)
                }
            };
            draws.push((pipeline.clone(), part.indices.clone()));
            // A binding that no shader reads may be left empty, but Mesa 22 crashes on one.
            let texture = assets.texture(texture.unwrap_or(&content.ramp), scene.color_space)?;
            resources.push(vec![uniforms.resource(index), texture]);
        }
        let sets = Sets::new(&pipelines.part_set, "part", &resources)?;
        Ok(Self { draws, sets, _materials: uniforms })
    }

    /// Records a draw for each part of `geometry`, which is bound. `bound` follows the pipeline
    /// from one call to the next, so that none is bound twice in a row.
    pub fn draw(
        &self,
        cmd: vk::CommandBuffer,
        layout: vk::PipelineLayout,
        geometry: &Geometry,
        bound: &mut vk::Pipeline,
    ) {
        for (index, (pipeline, indices)) in self.draws.iter().enumerate() {
            if pipeline.raw() != *bound {
                pipeline::bind(pipeline, cmd);
                *bound = pipeline.raw();
            }
            self.sets.bind(cmd, layout, 1, index);
            geometry.draw(cmd, indices);
        }
    }
}
