//! One set-up, drawn into a target. The window, the PNG and the benchmark all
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
use crate::gpu::{Access, CommandBuffer, Pipeline, barrier, rendering};
use crate::scene::{LightingStage, MAX_LIGHTS, Setup};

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
    pub(super) front_face: vk::FrontFace,
    layers: u32,
    background: [f32; 4],
}

impl Pass {
    /// Gathers the pipelines and descriptors that draw `setup`, whose mesh is in `assets`.
    pub fn new(
        pipelines: &Pipelines,
        assets: &Arc<Assets>,
        target: &Arc<Target>,
        setup: &Setup,
    ) -> Result<Self> {
        let setup = &assets.content.fitted(setup)?;
        let Setup { world, settings } = setup;
        let devices = [assets.geometry.indices.device(), target.color.device()];
        let one_device = devices.iter().all(|device| Arc::ptr_eq(device, pipelines.device()));
        ensure!(one_device, "the pipelines, the assets and the target are not on one device");
        ensure!(world.lights.len() <= MAX_LIGHTS, "a pass has at most {MAX_LIGHTS} lights");
        let materials = Material::of_parts(&assets.content, setup)?;
        let resources = Resources {
            target: target.clone(),
            assets: assets.clone(),
            layout: pipelines.mesh_layout.clone(),
            parts: Parts::new(pipelines, assets, &target.desc, setup, &materials)?,
            deferred: (settings.stage == LightingStage::Deferred)
                .then(|| LightingPass::new(pipelines, target, setup, &materials))
                .transpose()?,
        };
        let mut pass = Self {
            resources: Arc::new(resources),
            view_sets: PerFrame::default(),
            ramp: assets.texture(&assets.content.ramp, settings.color_space)?,
            lights: Lights::zeroed(),
            front_face: vk::FrontFace::COUNTER_CLOCKWISE,
            layers: settings.layers,
            background: world.background.in_space(settings.color_space).extend(1.0).into(),
        };
        pass.update_uniforms(setup)?;
        Ok(pass)
    }

    /// Takes what may change every frame from `setup`: the camera, the transform and the lights'
    /// directions and colours. What is already recorded keeps the old values.
    pub fn update_uniforms(&mut self, setup: &Setup) -> Result<()> {
        let Resources { target, assets, layout, .. } = &*self.resources;
        let setup = &assets.content.fitted(setup)?;
        let size = target.desc.size.as_dvec2();
        let view = View::new(setup, assets.content.radius, size.x / size.y);
        let new_set = || {
            let mut resources = Resource::uniforms(layout.device(), "view", &[view])?;
            resources.push(self.ramp.clone());
            DescriptorSets::new(layout.set(0), "view", vec![resources])
        };
        self.view_sets.writable(new_set)?.write_uniform(0, view)?;
        self.lights = uniforms::lights(setup);
        // A mirroring transform turns every triangle's winding round.
        self.front_face = match setup.world.world_from_model().determinant() < 0.0 {
            true => vk::FrontFace::CLOCKWISE,
            false => vk::FrontFace::COUNTER_CLOCKWISE,
        };
        Ok(())
    }

    /// Records the picture, and leaves it as [`Access::COLOR_ATTACHMENT`].
    pub fn record(&self, cmd: &CommandBuffer) {
        self.record_copies(cmd, 1);
    }

    /// Records one pass that draws the picture in each of the target's first so many tiles. With
    /// none it only clears, which is the least that a pass on this target can cost.
    pub fn record_copies(&self, cmd: &CommandBuffer, copies: u32) {
        let Resources { target, assets, layout, parts, deferred } = &*self.resources;
        let (geometry, view_set, extent) = (&assets.geometry, self.view_set(), target.color.extent);
        assert!(copies <= target.desc.tiles.element_product(), "the target has too few tiles");
        let tiles = (0..copies).map(|index| target.desc.tile(index));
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
            for (tile, viewport) in tiles.clone().flat_map(|tile| self.viewports(tile)) {
                device.cmd_set_viewport(raw, 0, &[viewport]);
                device.cmd_set_scissor(raw, 0, &[tile]);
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
                for tile in tiles {
                    device.cmd_set_viewport(raw, 0, &[viewport_over(tile)]);
                    device.cmd_set_scissor(raw, 0, &[tile]);
                    device.cmd_draw(raw, 3, 1, 0, 0);
                }
                device.cmd_end_rendering(raw);
            }
        }
    }

    /// `tile` and its viewport, once for each layer. Each layer gets a nearer slice of the depth
    /// range than the last, so it covers all that came before.
    pub(super) fn viewports(
        &self,
        tile: vk::Rect2D,
    ) -> impl Iterator<Item = (vk::Rect2D, vk::Viewport)> {
        let depth = |edge: u32| edge as f32 / self.layers as f32;
        (0..self.layers).rev().map(move |layer| {
            (tile, viewport_over(tile).min_depth(depth(layer)).max_depth(depth(layer + 1)))
        })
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

    /// Its mesh and images.
    pub fn assets(&self) -> &Arc<Assets> {
        &self.resources.assets
    }

    /// The pipeline of each part of its mesh, in order.
    pub fn part_pipelines(&self) -> impl Iterator<Item = &Arc<Pipeline>> {
        self.resources.parts.draws.iter().map(|(pipeline, _)| pipeline)
    }

    /// The pipeline that lights its G-buffer, if it has one.
    pub fn lighting_pipeline(&self) -> Option<&Arc<Pipeline>> {
        self.resources.deferred.as_ref().map(|lighting| &lighting.pipeline)
    }

    /// Set 0, with the latest view.
    pub fn view_set(&self) -> &Arc<DescriptorSets> {
        self.view_sets.latest()
    }
}

/// A viewport over `area` and all depths.
pub(crate) fn viewport_over(area: vk::Rect2D) -> vk::Viewport {
    rendering::viewport(area.extent).x(area.offset.x as f32).y(area.offset.y as f32)
}
