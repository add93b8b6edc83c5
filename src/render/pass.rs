//! One model at one stage, drawn into a target. The window, the PNG and the benchmark all
//! record this, so what is timed is what is shown.

use std::sync::Arc;

use anyhow::{Result, ensure};
use ash::vk;
use bytemuck::Zeroable;
use image::RgbImage;

use super::deferred::LightingPass;
use super::parts::Parts;
use super::uniforms::{self, Lights, Material, View};
use super::{Assets, Pipelines, Target};
use crate::gpu::descriptor::{DescriptorSets, Resource};
use crate::gpu::frames::PerFrame;
use crate::gpu::pipeline::{GRAPHICS_STAGES, PipelineLayout};
use crate::gpu::{Access, CommandBuffer, barrier, rendering};
use crate::scene::{LightingModel, LightingStage, MAX_LIGHTS, Scene};

/// What never changes in a pass. A command buffer keeps it all by one `Arc`, however many parts
/// the mesh has.
struct Resources {
    target: Arc<Target>,
    assets: Arc<Assets>,
    layout: Arc<PipelineLayout>,
    parts: Parts,
    deferred: Option<LightingPass>,
}

/// All that it takes to draw one picture.
pub struct Pass {
    resources: Arc<Resources>,
    /// Set 0: the view, in a uniform buffer of its own, and the ramp.
    view_sets: PerFrame<DescriptorSets>,
    ramp: Resource,
    lights: Lights,
    front_face: vk::FrontFace,
    layers: u32,
    background: [f32; 4],
}

impl Pass {
    /// Gathers the pipelines and descriptors that draw `scene` with `model` at `stage`.
    pub fn new(
        pipelines: &Arc<Pipelines>,
        assets: &Arc<Assets>,
        target: &Arc<Target>,
        scene: &Scene,
        model: &LightingModel,
        stage: LightingStage,
    ) -> Result<Self> {
        let devices = [assets.geometry.indices.device(), target.color.device()];
        let one_device = devices.iter().all(|device| Arc::ptr_eq(device, pipelines.device()));
        ensure!(one_device, "the pipelines, the assets and the target are not on one device");
        ensure!(scene.lights.len() <= MAX_LIGHTS, "a pass has at most {MAX_LIGHTS} lights");
        let materials = Material::of_parts(&assets.content, scene, model)?;
        let resources = Resources {
            target: target.clone(),
            assets: assets.clone(),
            layout: pipelines.mesh_layout.clone(),
            parts: Parts::new(pipelines, assets, target, scene, model, stage, &materials)?,
            deferred: (stage == LightingStage::Deferred)
                .then(|| LightingPass::new(pipelines, target, scene, model, &materials))
                .transpose()?,
        };
        let mut pass = Self {
            resources: Arc::new(resources),
            view_sets: PerFrame::default(),
            ramp: assets.texture(&assets.content.ramp, scene.color_space)?,
            lights: Lights::zeroed(),
            front_face: vk::FrontFace::COUNTER_CLOCKWISE,
            layers: scene.layers,
            background: scene.background.in_space(scene.color_space).extend(1.0).into(),
        };
        pass.update_uniforms(scene)?;
        Ok(pass)
    }

    /// Takes what may change every frame from `scene`: the camera, the transform and the lights'
    /// directions and colours. What is already recorded keeps the old values.
    pub fn update_uniforms(&mut self, scene: &Scene) -> Result<()> {
        let Resources { target, layout, .. } = &*self.resources;
        let vk::Extent2D { width, height } = target.color.extent;
        let view = View::new(scene, f64::from(width) / f64::from(height));
        let new_set = || {
            let mut resources = Resource::uniforms(layout.device(), "view", &[view])?;
            resources.push(self.ramp.clone());
            DescriptorSets::new(layout.set(0), "view", vec![resources])
        };
        self.view_sets.writable(new_set)?.write_uniform(0, view)?;
        self.lights = uniforms::lights(scene);
        // A mirroring transform turns every triangle's winding round.
        self.front_face = match scene.world_from_model().determinant() < 0.0 {
            true => vk::FrontFace::CLOCKWISE,
            false => vk::FrontFace::COUNTER_CLOCKWISE,
        };
        Ok(())
    }

    /// Records the picture, and leaves it as [`Access::COLOR_ATTACHMENT`].
    pub fn record(&self, cmd: &CommandBuffer) {
        let Resources { target, assets, layout, parts, deferred } = &*self.resources;
        let (geometry, view_set, extent) = (&assets.geometry, self.view_set(), target.color.extent);
        cmd.assert_device(layout.device());
        cmd.keep(&self.resources);
        cmd.keep(view_set);
        let (device, raw, layout) = (&cmd.device().raw, cmd.raw(), layout.raw());
        let graphics = vk::PipelineBindPoint::GRAPHICS;
        let picture = [target.cleared(self.background)];

        // SAFETY: `cmd` keeps all that these commands use. The images are discarded, so their old
        // layouts do not matter, and `new` matched the pipelines to the target and the geometry.
        unsafe {
            // 1. Make the images attachments, and begin drawing into them.
            if let Some(LightingPass { gbuffer, .. }) = deferred {
                barrier::images(cmd, &gbuffer.before_drawing());
                rendering::begin(
                    cmd,
                    extent,
                    &gbuffer.color_attachments(),
                    Some(gbuffer.depth_attachment()),
                );
            } else {
                barrier::images(cmd, &target.before_drawing(true));
                rendering::begin(cmd, extent, &picture, Some(rendering::depth(&target.depth)));
            }

            // 2. Bind what all parts share: the view, the mesh and the lights.
            device.cmd_bind_descriptor_sets(raw, graphics, layout, 0, &[view_set.raw(0)], &[]);
            for (binding, buffer) in geometry.vertex_buffers() {
                device.cmd_bind_vertex_buffers(raw, binding, &[buffer], &[0]);
            }
            device.cmd_bind_index_buffer(raw, geometry.indices.raw(), 0, geometry.index_type);
            device.cmd_set_front_face(raw, self.front_face);
            let lights = bytemuck::bytes_of(&self.lights);
            device.cmd_push_constants(raw, layout, GRAPHICS_STAGES, 0, lights);

            // 3. Draw each part with its own pipeline and material.
            let mut bound = vk::Pipeline::null();
            for layer in (0..self.layers).rev() {
                device.cmd_set_viewport(raw, 0, &[self.viewport(layer)]);
                for (part, (pipeline, indices)) in parts.draws.iter().enumerate() {
                    if pipeline.raw() != bound {
                        bound = pipeline.raw();
                        device.cmd_bind_pipeline(raw, graphics, bound);
                    }
                    let material = [parts.sets.raw(part)];
                    device.cmd_bind_descriptor_sets(raw, graphics, layout, 1, &material, &[]);
                    device.cmd_draw_indexed(raw, indices.len() as u32, 1, indices.start, 0, 0);
                }
            }
            device.cmd_end_rendering(raw);

            // 4. If that filled a G-buffer, light it with one triangle over the whole picture. Set 0
            //    and the lights are still bound, since the two layouts agree up to there.
            if let Some(LightingPass { gbuffer, pipeline, set }) = deferred {
                barrier::images(cmd, &gbuffer.before_reading());
                barrier::images(cmd, &target.before_drawing(false));
                rendering::begin(cmd, extent, &picture, Some(gbuffer.read_only_depth()));
                let layout = pipeline.layout().raw();
                device.cmd_bind_pipeline(raw, graphics, pipeline.raw());
                device.cmd_bind_descriptor_sets(raw, graphics, layout, 1, &[set.raw(0)], &[]);
                device.cmd_draw(raw, 3, 1, 0, 0);
                device.cmd_end_rendering(raw);
            }
        }
    }

    /// Each layer gets a nearer slice of the depth range than the one above it in number, so it
    /// covers all that came before.
    fn viewport(&self, layer: u32) -> vk::Viewport {
        let depth = |edge: u32| edge as f32 / self.layers as f32;
        let whole = rendering::viewport(self.target().color.extent);
        whole.min_depth(depth(layer)).max_depth(depth(layer + 1))
    }

    /// Records a pass that only clears: the least that any picture on this target can cost.
    pub fn record_clear(&self, cmd: &CommandBuffer) {
        let target = self.target();
        cmd.assert_device(target.color.device());
        cmd.keep(target);
        let (picture, depth) = (target.cleared(self.background), rendering::depth(&target.depth));
        // SAFETY: `cmd` keeps the images, which are discarded.
        unsafe {
            barrier::images(cmd, &target.before_drawing(true));
            rendering::begin(cmd, target.color.extent, &[picture], Some(depth));
            cmd.device().raw.cmd_end_rendering(cmd.raw());
        }
    }

    /// Draws the picture, waits, and copies it to the CPU.
    pub fn snapshot(&self) -> Result<RgbImage> {
        let color = &self.target().color;
        // SAFETY: a target's picture is 8-bit and can be copied, and `record` leaves it this way.
        unsafe { color.download_after(|cmd| self.record(cmd), Access::COLOR_ATTACHMENT) }
    }

    /// Where it draws.
    pub fn target(&self) -> &Arc<Target> {
        &self.resources.target
    }

    /// Set 0, with the latest view.
    pub fn view_set(&self) -> &Arc<DescriptorSets> {
        self.view_sets.latest()
    }
}
