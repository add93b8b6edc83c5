//! One set-up, drawn into a target. The window, the PNG and the benchmark all
//! record this, so what is timed is what is shown.

use std::sync::Arc;

use anyhow::{Result, ensure};
use ash::vk;
use bytemuck::Zeroable;
use glam::Mat4;
use image::RgbImage;

use super::bake::{Bake, BakedPart, Proceed};
use super::baked_light::{BakeCost, BakedLight};
use super::blending::Sorted;
use super::deferred::LightingPass;
use super::geometry::Geometry;
use super::lights::{self, Lights};
use super::parts::{Draw, Parts};
use super::shading::{Program, ShadedPart};
use super::shadow::ShadowMap;
use super::uniforms::View;
use super::{Assets, Pipelines, Target, baked_stage, shading};
use crate::gpu::descriptor::{DescriptorSets, Resource};
use crate::gpu::frames::PerFrame;
use crate::gpu::pipeline::{GRAPHICS_STAGES, PipelineLayout};
use crate::gpu::{Access, CommandBuffer, Pipeline, barrier, rendering};
use crate::scene::{MAX_LIGHTS, Setup};

const GRAPHICS: vk::PipelineBindPoint = vk::PipelineBindPoint::GRAPHICS;

/// What never changes in a pass. A command buffer keeps it all by one `Arc`, however many parts
/// the mesh has.
struct Resources {
    target: Arc<Target>,
    assets: Arc<Assets>,
    layout: Arc<PipelineLayout>,
    parts: Parts,
    deferred: Option<LightingPass>,
    shadow_map: Option<Arc<ShadowMap>>,
}

/// All that it takes to draw one picture.
pub struct Pass {
    resources: Arc<Resources>,
    /// Set 0: the view and the lighting, in uniform buffers of its own, and the images that all parts share.
    view_sets: PerFrame<DescriptorSets>,
    ramp: Resource,
    lights: Lights,
    /// Model space to the shadow map's clip space.
    shadow_from_model: Mat4,
    /// Whether each frame draws that map. It does not where all the shadows are baked.
    draws_shadows: bool,
    baked: Option<Arc<BakedLight>>,
    blended: Option<Arc<Sorted>>,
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
        Self::with_progress(pipelines, assets, target, setup, &|_| Ok(()))
    }

    /// The same, where `proceed` hears how far any baking has come.
    pub fn with_progress(
        pipelines: &Pipelines,
        assets: &Arc<Assets>,
        target: &Arc<Target>,
        setup: &Setup,
        proceed: Proceed,
    ) -> Result<Self> {
        let setup = &assets.content.fitted(setup)?;
        let Setup { world, settings } = setup;
        let devices = [assets.geometry.indices.device(), target.color.device()];
        let one_device = devices.iter().all(|device| Arc::ptr_eq(device, pipelines.device()));
        ensure!(one_device, "the pipelines, the assets and the target are not on one device");
        ensure!(world.lights.len() <= MAX_LIGHTS, "a pass has at most {MAX_LIGHTS} lights");
        pipelines.check_baking(setup)?;
        let (original, atlas) = (assets, baked_stage::atlas(assets, setup, proceed)?);
        let assets = atlas.as_ref().and_then(|atlas| atlas.assets.as_ref()).unwrap_or(original);
        let mut shaded = shading::of_parts(&assets.content, setup)?;
        let shadow_map = setup.has_shadows().then(|| assets.shadow_map()).transpose()?;
        for (part, &bulge) in shaded.iter_mut().zip(shadow_map.iter().flat_map(|it| &it.bulges)) {
            part.uniforms.material.bulge = bulge;
        }
        let resources = Resources {
            target: target.clone(),
            assets: assets.clone(),
            layout: pipelines.mesh_layout.clone(),
            parts: Parts::new(pipelines, assets, &target.desc, setup, &shaded)?,
            deferred: LightingPass::new(pipelines, &assets.content, target, setup, &shaded)?,
            shadow_map,
        };
        let mut pass = Self {
            resources: Arc::new(resources),
            view_sets: PerFrame::default(),
            ramp: assets.texture(&assets.content.ramp, settings.color_space)?,
            lights: Lights::zeroed(),
            shadow_from_model: Mat4::IDENTITY,
            draws_shadows: !settings.has_only_baked_shadows(),
            baked: None,
            blended: None,
            front_face: vk::FrontFace::COUNTER_CLOCKWISE,
            layers: settings.layers,
            background: world.background.in_space(settings.color_space).extend(1.0).into(),
        };
        pass.update_uniforms(setup)?;
        if settings.has_baked_stage() {
            let prepare = |cmd: &CommandBuffer| {
                pass.record_shadow_map(cmd);
                pass.bind_with_lights(cmd);
            };
            let plan = || pass.plan_bake(pipelines, setup, &shaded, &prepare);
            pass.baked =
                Some(baked_stage::light(original, atlas.as_deref(), setup, plan, proceed)?);
            // Set 0 is made again, now with the lightmaps in it.
            pass.view_sets = PerFrame::default();
            pass.update_uniforms(setup)?;
        }
        Ok(pass)
    }

    /// A bake of the parts that have the baked stage.
    fn plan_bake<'a>(
        &'a self,
        pipelines: &Pipelines,
        setup: &Setup,
        shaded: &[ShadedPart],
        prepare: &'a dyn Fn(&CommandBuffer),
    ) -> Result<Bake<'a>> {
        let Resources { assets, parts, .. } = &*self.resources;
        let mesh = &*assets.content.mesh;
        let shadings = shaded.iter().map(|part| part.shading).enumerate();
        let baked = shadings.filter(|(_, shading)| shading.program == Program::BakedLit);
        let sides = if baked.clone().any(|(_, it)| it.features.both_faces) { 2 } else { 1 };
        let part = |(index, shading): (usize, _)| {
            let (material, indices) =
                (parts.material_set(index), mesh.parts[index].indices.clone());
            Ok(BakedPart {
                pipeline: pipelines.for_baking(setup, shading, sides)?,
                material,
                indices,
            })
        };
        let parts = baked.map(part).collect::<Result<_>>()?;
        Ok(Bake { device: assets.device(), mesh, parts, sides, prepare })
    }

    /// What its bake cost, if it has one.
    pub fn bake_cost(&self) -> Option<BakeCost> {
        self.baked.as_ref()?.cost
    }

    /// Takes what may change every frame from `setup`: the camera, the transform and the lights'
    /// directions and colours. What is already recorded keeps the old values.
    pub fn update_uniforms(&mut self, setup: &Setup) -> Result<()> {
        let Resources { target, assets, layout, parts, shadow_map, .. } = &*self.resources;
        let setup = &assets.content.fitted(setup)?;
        let size = target.desc.size.as_dvec2();
        let view = View::new(setup, assets.content.radius, size.x / size.y);
        let (pushed, mut lighting) = lights::gather(setup, &assets.content);
        self.lights = pushed;
        if let Some(map) = shadow_map {
            self.shadow_from_model = map.aim(&setup.world, pushed[0].vector, &mut lighting);
        }
        let new_set = || {
            let (device, ramp) = (layout.device(), || self.ramp.clone());
            let mut resources = Resource::uniforms(device, "view", &[view])?;
            resources.push(ramp());
            resources.extend(Resource::uniforms(device, "lighting", &[lighting])?);
            // The ramp fills the bindings that no shader reads.
            resources.push(assets.environment.clone().unwrap_or_else(ramp));
            resources.push(shadow_map.as_ref().map_or_else(ramp, |map| map.resource()));
            let lightmaps = self.baked.iter().flat_map(|baked| baked.images.clone());
            resources.extend(lightmaps.chain([ramp(), ramp()]).take(2));
            DescriptorSets::new(layout.set(0), "view", vec![resources])
        };
        let view_set = self.view_sets.writable(new_set)?;
        view_set.write_uniform(0, view)?;
        view_set.write_uniform(2, lighting)?;
        // A mirroring transform turns every triangle's winding round.
        self.front_face = match view.handedness < 0.0 {
            true => vk::FrontFace::CLOCKWISE,
            false => vk::FrontFace::COUNTER_CLOCKWISE,
        };
        let eye = setup
            .world
            .world_from_model()
            .inverse()
            .transform_point3(setup.world.explicit_camera().eye)
            .as_vec3();
        if !parts.blended.is_empty() && self.blended.as_ref().is_none_or(|old| old.eye != eye) {
            self.blended =
                Some(Sorted::new(layout.device(), &assets.content.mesh, &parts.blended, eye)?);
        }
        Ok(())
    }

    /// Records the picture, and leaves it as [`Access::COLOR_ATTACHMENT`].
    pub fn record(&self, cmd: &CommandBuffer) {
        self.record_copies(cmd, 1);
    }

    /// Records one pass that draws the picture in each of the target's first so many tiles. With
    /// none it only clears, which is the least that a pass on this target can cost.
    pub fn record_copies(&self, cmd: &CommandBuffer, copies: u32) {
        let Resources { target, parts, deferred, .. } = &*self.resources;
        assert!(copies <= target.desc.tiles.element_product(), "the target has too few tiles");
        let tiles: Vec<vk::Rect2D> = (0..copies).map(|index| target.desc.tile(index)).collect();
        let (device, raw, extent) = (&cmd.device().raw, cmd.raw(), target.color.extent);
        let (picture, blended) = ([target.cleared(self.background)], self.blended.as_deref());

        // 1. Draw the shadow map, if there is one.
        tiles.iter().filter(|_| self.draws_shadows).for_each(|_| self.record_shadow_map(cmd));

        // 2. Bind what all parts share: the view, the mesh and the lights.
        self.bind_with_lights(cmd);
        // SAFETY: `cmd` keeps all that these commands use. The images are discarded, so their old
        // layouts do not matter, and `new` matched the pipelines to the target and the geometry.
        unsafe {
            let Some(LightingPass { gbuffer, pipeline, set }) = deferred else {
                // 3. Make the images attachments, and draw each part into them.
                barrier::images(cmd, &target.before_drawing(true));
                rendering::begin(cmd, extent, &picture, Some(rendering::depth(&target.depth)));
                self.draw(cmd, &tiles, &parts.opaque, blended);
                return device.cmd_end_rendering(raw);
            };

            // 3. Or, in the deferred stage, draw the parts into a G-buffer.
            barrier::images(cmd, &gbuffer.before_drawing());
            let depth = gbuffer.depth_attachment();
            rendering::begin(cmd, extent, &gbuffer.color_attachments(), Some(depth));
            self.draw(cmd, &tiles, &parts.gbuffer, None);
            device.cmd_end_rendering(raw);

            // 4. Light that with one triangle over the whole picture. Set 0 and the lights are still
            //    bound, since the two layouts agree up to there.
            barrier::images(cmd, &gbuffer.before_reading());
            barrier::images(cmd, &target.before_drawing(false));
            rendering::begin(cmd, extent, &picture, Some(gbuffer.read_only_depth()));
            let layout = pipeline.layout().raw();
            device.cmd_bind_pipeline(raw, GRAPHICS, pipeline.raw());
            device.cmd_bind_descriptor_sets(raw, GRAPHICS, layout, 1, &[set.raw(0)], &[]);
            for &tile in &tiles {
                device.cmd_set_viewport(raw, 0, &[viewport_over(tile)]);
                device.cmd_set_scissor(raw, 0, &[tile]);
                device.cmd_draw(raw, 3, 1, 0, 0);
            }
            device.cmd_end_rendering(raw);

            // 5. Add the parts that a G-buffer cannot hold.
            if !parts.opaque.is_empty() || blended.is_some() {
                let lit =
                    target.color.transition(Access::COLOR_ATTACHMENT, Access::COLOR_ATTACHMENT);
                barrier::images(cmd, &[lit, gbuffer.before_forward_parts()]);
                let picture = [rendering::loaded(&target.color)];
                rendering::begin(cmd, extent, &picture, Some(gbuffer.loaded_depth()));
                self.draw(cmd, &tiles, &parts.opaque, blended);
                device.cmd_end_rendering(raw);
            }
        }
    }

    /// Draws the mesh's depth as the light sees it, if there are shadows.
    fn record_shadow_map(&self, cmd: &CommandBuffer) {
        let Resources { layout, parts, shadow_map: Some(map), .. } = &*self.resources else {
            return;
        };
        self.bind(cmd);
        let (device, raw, image) = (&cmd.device().raw, cmd.raw(), &map.image);
        let depth = rendering::depth(image).store_op(vk::AttachmentStoreOp::STORE);
        let (drawn, matrix) =
            (Access::DEPTH_ATTACHMENT, bytemuck::bytes_of(&self.shadow_from_model));
        // SAFETY: as in `record_copies`.
        unsafe {
            barrier::images(cmd, &[image.transition(Access::discard(&[Access::SAMPLED]), drawn)]);
            rendering::begin(cmd, image.extent, &[], Some(depth));
            device.cmd_push_constants(raw, layout.raw(), GRAPHICS_STAGES, 0, matrix);
            device.cmd_set_front_face(raw, self.front_face);
            self.bind_indices(cmd);
            parts.record(cmd, &parts.shadow);
            device.cmd_end_rendering(raw);
            barrier::images(cmd, &[image.transition(drawn, Access::SAMPLED)]);
        }
    }

    /// Hands `cmd` all that the pass uses, and binds set 0 and the vertex buffers.
    fn bind(&self, cmd: &CommandBuffer) {
        let Resources { assets, layout, .. } = &*self.resources;
        cmd.assert_device(layout.device());
        cmd.keep(&self.resources);
        cmd.keep(self.view_set());
        self.blended.iter().for_each(|sorted| cmd.keep(sorted));
        self.baked.iter().for_each(|baked| cmd.keep(baked));
        let baked = self.baked.iter().flat_map(|baked| baked.vertex_buffers());
        let (device, raw, sets) = (&cmd.device().raw, cmd.raw(), [self.view_set().raw(0)]);
        // SAFETY: `cmd` keeps these, and they are its device's.
        unsafe {
            device.cmd_bind_descriptor_sets(raw, GRAPHICS, layout.raw(), 0, &sets, &[]);
            for (binding, buffer) in assets.geometry.vertex_buffers().chain(baked) {
                device.cmd_bind_vertex_buffers(raw, binding, &[buffer], &[0]);
            }
        }
    }

    /// The same, and pushes the lights.
    fn bind_with_lights(&self, cmd: &CommandBuffer) {
        self.bind(cmd);
        let (layout, lights) = (self.resources.layout.raw(), bytemuck::bytes_of(&self.lights));
        // SAFETY: the layout has room for them, and `cmd` keeps it.
        unsafe {
            cmd.device().raw.cmd_push_constants(cmd.raw(), layout, GRAPHICS_STAGES, 0, lights)
        };
    }

    /// # Safety
    /// [`Self::bind`] has been called.
    unsafe fn bind_indices(&self, cmd: &CommandBuffer) {
        let Geometry { indices, index_type, .. } = &self.assets().geometry;
        // SAFETY: `cmd` keeps the geometry.
        unsafe { cmd.device().raw.cmd_bind_index_buffer(cmd.raw(), indices.raw(), 0, *index_type) };
    }

    /// In each tile and layer, draws the `opaque` parts and then the `blended` ones.
    ///
    /// # Safety
    /// [`Self::bind`] has been called, the lights are pushed, and `cmd` is in a pass that suits the parts.
    unsafe fn draw(
        &self,
        cmd: &CommandBuffer,
        tiles: &[vk::Rect2D],
        opaque: &[Draw],
        blended: Option<&Sorted>,
    ) {
        let (device, raw, parts) = (&cmd.device().raw, cmd.raw(), &self.resources.parts);
        // SAFETY: the caller's promise.
        unsafe {
            device.cmd_set_front_face(raw, self.front_face);
            for (tile, viewport) in tiles.iter().flat_map(|&tile| self.viewports(tile)) {
                device.cmd_set_viewport(raw, 0, &[viewport]);
                device.cmd_set_scissor(raw, 0, &[tile]);
                self.bind_indices(cmd);
                parts.record(cmd, opaque);
                if let Some(Sorted { indices, draws, .. }) = blended {
                    device.cmd_bind_index_buffer(raw, indices.raw(), 0, vk::IndexType::UINT32);
                    parts.record(cmd, draws);
                }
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
        let Parts { gbuffer, opaque, blended, .. } = &self.resources.parts;
        let mut draws: Vec<&Draw> = gbuffer.iter().chain(opaque).chain(blended).collect();
        draws.sort_by_key(|draw| draw.part);
        draws.into_iter().map(|draw| &draw.pipeline)
    }

    /// The same for its shadow pass, if it has one.
    pub fn shadow_pipelines(&self) -> impl Iterator<Item = &Arc<Pipeline>> {
        self.resources.parts.shadow.iter().filter(|_| self.draws_shadows).map(|draw| &draw.pipeline)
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
