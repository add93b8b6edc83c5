//! One model at one stage, drawn into a target. The window, the PNG and the benchmark all
//! record this, so what is timed is what is shown.

use std::sync::Arc;

use anyhow::Result;
use ash::vk;
use bytemuck::Zeroable;

use super::deferred::Lighting;
use super::parts::Parts;
use super::uniforms::{self, Lights, Material, View};
use super::{Assets, Pipelines, Target};
use crate::gpu::descriptor::Sets;
use crate::gpu::frames::FRAMES_IN_FLIGHT;
use crate::gpu::uniform::Uniforms;
use crate::gpu::{pipeline, rendering};
use crate::scene::{Model, Scene, Stage};

/// All that it takes to draw one picture.
pub struct Pass {
    /// Where it draws.
    pub target: Arc<Target>,
    /// One for each frame in flight, and so is set 0, which points at it.
    views: Uniforms<View>,
    view_sets: Sets,
    parts: Parts,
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
        let views = Uniforms::new(pipelines.device(), "views", FRAMES_IN_FLIGHT)?;
        let ramp = assets.texture(&assets.content.ramp, scene.color_space)?;
        let resources: Vec<_> =
            (0..FRAMES_IN_FLIGHT).map(|slot| vec![views.resource(slot), ramp.clone()]).collect();
        let materials = Material::of_parts(&assets.content, scene, model)?;
        let mut pass = Self {
            target: target.clone(),
            view_sets: Sets::new(&pipelines.view_set, "view", &resources)?,
            views,
            parts: Parts::new(pipelines, assets, target, scene, model, stage, &materials)?,
            deferred: (stage == Stage::Deferred)
                .then(|| Lighting::new(pipelines, target, scene, model, &materials))
                .transpose()?,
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
        self.views
            .write(slot, View::new(scene, f64::from(extent.width) / f64::from(extent.height)));
        self.lights = uniforms::lights(scene);
        self.mirrored = scene.world_from_model().determinant() < 0.0;
    }

    /// Records the picture.
    pub fn record(&self, cmd: vk::CommandBuffer, slot: usize) {
        match &self.deferred {
            None => self.target.pass(cmd, self.background, None, || self.draw_mesh(cmd, slot)),
            Some(lighting) => {
                lighting.gbuffer.pass(cmd, || self.draw_mesh(cmd, slot));
                let depth = Some(lighting.gbuffer.depth_test());
                self.target.pass(cmd, self.background, depth, || lighting.draw(cmd));
            }
        }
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
            self.parts.draw(cmd, layout.raw(), &self.assets.geometry, &mut bound);
        }
    }

    /// Records binding the view and the mesh, for pipelines of [`Pipelines::mesh_layout`].
    pub fn bind(&self, cmd: vk::CommandBuffer, slot: usize) {
        self.view_sets.bind(cmd, self.pipelines.mesh_layout.raw(), 0, slot);
        self.assets.geometry.bind(cmd, self.mirrored);
    }

    /// Records a pass that only clears: the least that any picture on this target can cost.
    pub fn record_clear(&self, cmd: vk::CommandBuffer) {
        self.target.pass(cmd, self.background, None, || ());
    }
}
