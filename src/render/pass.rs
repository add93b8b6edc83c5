//! One model at one stage, drawn into a target. The window, the PNG and the benchmark all
//! record this, so what is timed is what is shown.

use std::collections::hash_map::{Entry, HashMap};
use std::ops::Range;
use std::sync::Arc;

use anyhow::{Context, Result};
use ash::vk::{self, BufferUsageFlags as Usage};
use bytemuck::Zeroable;
use gpu_allocator::MemoryLocation;
use image::RgbImage;

use super::pipelines::Pipeline;
use super::uniforms::{self, Lights, Material, View};
use super::variant::Features;
use super::{Assets, Pipelines, Target};
use crate::gpu::descriptor::{Resource, Sets};
use crate::gpu::frames::FRAMES_IN_FLIGHT;
use crate::gpu::{Access, Buffer, commands, pipeline, rendering};
use crate::scene::mesh::Faces;
use crate::scene::{LightKind, Model, Scene, Stage};

/// The distance between blocks in a uniform buffer: a multiple of what any device demands.
const UNIFORM_STRIDE: usize = size_of::<View>().next_multiple_of(256);

/// The second half of deferred shading.
struct Lighting {
    pipeline: Pipeline,
    set: Sets,
    _materials: Buffer,
}

/// All that it takes to draw one picture.
pub struct Pass {
    /// Where it draws.
    pub target: Arc<Target>,
    /// One [`View`] for each frame in flight, then one [`Material`] for each part.
    uniforms: Buffer,
    view_sets: Sets,
    part_sets: Sets,
    parts: Vec<(Pipeline, Range<u32>)>,
    deferred: Option<Lighting>,
    lights: Lights,
    mirrored: bool,
    layers: u32,
    background: [f32; 4],
    assets: Arc<Assets>,
    pipelines: Arc<Pipelines>,
}

impl Pass {
    /// Gathers the pipelines and descriptors that draw `scene` with `model` at `stage`.
    pub fn new(
        pipelines: &Arc<Pipelines>,
        assets: &Arc<Assets>,
        target: &Arc<Target>,
        scene: &Scene,
        model: &Model,
        stage: Stage,
    ) -> Result<Self> {
        let (device, content) = (pipelines.device(), &assets.content);
        let size = UNIFORM_STRIDE * (FRAMES_IN_FLIGHT + content.mesh.parts.len());
        let mut uniforms =
            Buffer::new(device, "uniforms", size, Usage::UNIFORM_BUFFER, MemoryLocation::CpuToGpu)?;
        let (defaults, mut materials) = (model.defaults()?, Vec::new());
        for (index, part) in content.mesh.parts.iter().enumerate() {
            materials.push(Material::new(
                scene,
                &content.surface_of(part, scene, &defaults),
                index as u32,
            ));
            uniforms.write(UNIFORM_STRIDE * (FRAMES_IN_FLIGHT + index), &materials[index..]);
        }
        let block = |index: usize, size: usize| {
            Resource::Uniform(&uniforms, UNIFORM_STRIDE * index..UNIFORM_STRIDE * index + size)
        };

        let ramp = assets.texture(&content.ramp, scene.color_space)?;
        let views: Vec<_> = (0..FRAMES_IN_FLIGHT)
            .map(|slot| vec![block(slot, size_of::<View>()), ramp.clone()])
            .collect();
        let (mut parts, mut part_resources) = (Vec::new(), Vec::new());
        let mut by_features = HashMap::new();
        for (index, part) in content.mesh.parts.iter().enumerate() {
            let texture = content.texture_of(part);
            let features = Features {
                textured: texture.is_some(),
                colored: part.colored,
                both_faces: scene.faces_of(part) == Faces::Both,
                point_lights: scene.lights_of(LightKind::Point).count() > 0,
            };
            // Thousands of parts still share a few pipelines.
            let pipeline = match by_features.entry(features) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => {
                    new.insert(pipelines.for_part(scene, model, stage, features, target)?)
                }
            };
            parts.push((pipeline.clone(), part.indices.clone()));
            // A binding that no shader reads may be left empty, but Mesa 22 crashes on one.
            let texture = assets.texture(texture.unwrap_or(&content.ramp), scene.color_space)?;
            part_resources
                .push(vec![block(FRAMES_IN_FLIGHT + index, size_of::<Material>()), texture]);
        }

        let lighting = || -> Result<Lighting> {
            let buffer = Buffer::mapped(device, "materials", Usage::STORAGE_BUFFER, &materials)?;
            let mut resources =
                target.gbuffer.as_ref().context("the target has no G-buffer")?.resources();
            resources.extend([
                Resource::Storage(&buffer),
                block(FRAMES_IN_FLIGHT, size_of::<Material>()),
            ]);
            Ok(Lighting {
                pipeline: pipelines.for_gbuffer(scene, model, materials.len() == 1, target)?,
                set: Sets::new(&pipelines.gbuffer_set, "G-buffer", &[resources])?,
                _materials: buffer,
            })
        };
        let deferred = (stage == Stage::Deferred).then(lighting).transpose()?;
        let mut pass = Self {
            target: target.clone(),
            view_sets: Sets::new(&pipelines.view_set, "view", &views)?,
            part_sets: Sets::new(&pipelines.part_set, "part", &part_resources)?,
            uniforms,
            parts,
            deferred,
            lights: Lights::zeroed(),
            mirrored: false,
            layers: scene.layers,
            background: scene.background.in_space(scene.color_space).extend(1.0).into(),
            assets: assets.clone(),
            pipelines: pipelines.clone(),
        };
        (0..FRAMES_IN_FLIGHT).for_each(|slot| pass.aim(slot, scene));
        Ok(pass)
    }

    /// Takes what may change every frame from `scene`: the camera, the transform and the lights'
    /// directions and colours. The GPU must have finished with `slot`.
    pub fn aim(&mut self, slot: usize, scene: &Scene) {
        let extent = self.target.color.extent;
        let view = View::new(scene, f64::from(extent.width) / f64::from(extent.height));
        self.uniforms.write(UNIFORM_STRIDE * slot, &[view]);
        self.lights = uniforms::lights(scene);
        self.mirrored = scene.world_from_model().determinant() < 0.0;
    }

    /// Records the picture.
    pub fn record(&self, cmd: vk::CommandBuffer, slot: usize) {
        let Some((lighting, gbuffer)) = self.deferred.as_ref().zip(self.target.gbuffer.as_ref())
        else {
            return self.target.pass(cmd, self.background, None, || self.draw_mesh(cmd, slot));
        };
        gbuffer.pass(cmd, || self.draw_mesh(cmd, slot));
        self.target.pass(cmd, self.background, Some(gbuffer.depth_test()), || {
            // Set 0 and the lights stay bound: the two layouts agree up to there.
            pipeline::bind(&lighting.pipeline, cmd);
            lighting.set.bind(cmd, self.pipelines.gbuffer_layout.raw(), 1, 0);
            rendering::draw_fullscreen(self.pipelines.device(), cmd);
        });
    }

    /// Records a pass that only clears: the least that any picture on this target can cost.
    pub fn record_clear(&self, cmd: vk::CommandBuffer) {
        self.target.pass(cmd, self.background, None, || ());
    }

    /// Records binding the view and the mesh, for pipelines of [`Pipelines::mesh_layout`].
    pub fn bind(&self, cmd: vk::CommandBuffer, slot: usize) {
        self.view_sets.bind(cmd, self.pipelines.mesh_layout.raw(), 0, slot);
        self.assets.geometry.bind(cmd, self.mirrored);
    }

    fn draw_mesh(&self, cmd: vk::CommandBuffer, slot: usize) {
        let layout = &self.pipelines.mesh_layout;
        self.bind(cmd, slot);
        pipeline::push(layout, cmd, &self.lights);
        let mut bound = vk::Pipeline::null();
        // Each layer gets a nearer slice of the depth range, so it covers all that came before.
        for layer in (0..self.layers).rev() {
            let depth = |edge: u32| edge as f32 / self.layers as f32;
            let viewport = rendering::viewport(self.target.color.extent)
                .min_depth(depth(layer))
                .max_depth(depth(layer + 1));
            // SAFETY: `cmd` is recording, and both depths lie from 0 to 1.
            unsafe { layout.device().raw.cmd_set_viewport(cmd, 0, &[viewport]) };
            for (index, (pipeline, indices)) in self.parts.iter().enumerate() {
                if pipeline.raw() != bound {
                    pipeline::bind(pipeline, cmd);
                    bound = pipeline.raw();
                }
                self.part_sets.bind(cmd, layout.raw(), 1, index);
                self.assets.geometry.draw(cmd, indices);
            }
        }
    }

    /// Draws the picture once, and waits for its pixels.
    pub fn snapshot(&self) -> Result<RgbImage> {
        commands::run(self.pipelines.device(), |cmd| {
            self.record(cmd, 0);
        })?;
        self.target.color.download(Access::COLOR_ATTACHMENT)
    }
}
