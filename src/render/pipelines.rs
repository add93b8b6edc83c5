//! The lighting pipelines: one for each model, stage and kind of part, built on first use.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;

use anyhow::{Result, ensure};
use ash::vk::{self, DescriptorType as Type};

use super::gbuffer::PACKED_FORMAT;
use super::geometry::Geometry;
use super::lights::Lights;
use super::shading::{Constants, Program, Shading};
use super::spirv::ShaderCache;
use super::{TargetDesc, baked_light};
use crate::gpu::descriptor::SetLayout;
use crate::gpu::format::DEPTH_FORMAT;
use crate::gpu::pipeline::{GRAPHICS_STAGES, GraphicsPipelineDesc, PipelineLayout, VertexInput};
use crate::gpu::{Device, Pipeline, float_texture};
use crate::scene::text::printable;
use crate::scene::{LightingModel, Settings, Setup};
use crate::shader::needs::Needs;
use crate::shader::variant::{self, Features, Variant};

/// All that tells one pipeline from another.
#[derive(PartialEq, Eq, Hash)]
struct Key {
    model: LightingModel,
    shaders: [Variant; 2],
    constants: Constants,
    cull: vk::CullModeFlags,
    colors: Vec<vk::Format>,
    samples: vk::SampleCountFlags,
}

type Observer = Box<dyn Fn(&Arc<Pipeline>, &GraphicsPipelineDesc) + Send + Sync>;

/// The layouts that the lighting shaders expect, and a cache of their pipelines.
pub struct Pipelines {
    /// For pipelines that draw a mesh.
    pub(crate) mesh_layout: Arc<PipelineLayout>,
    /// For pipelines that light a G-buffer.
    gbuffer_layout: Arc<PipelineLayout>,
    /// For pipelines that bake.
    bake_layout: Arc<PipelineLayout>,
    cache: Mutex<HashMap<Key, Arc<Pipeline>>>,
    shaders: Arc<ShaderCache>,
    /// Hears of each pipeline that is built, and what from.
    pub(crate) observer: Option<Observer>,
}

impl Pipelines {
    /// Makes the layouts.
    pub fn new(device: &Arc<Device>) -> Result<Arc<Self>> {
        let set = |name: &str, types: &[Type]| SetLayout::new(device, name, GRAPHICS_STAGES, types);
        let (uniform, image) = (Type::UNIFORM_BUFFER, Type::COMBINED_IMAGE_SAMPLER);
        // Set 0: the view, the toon ramp, the lighting, the environment, the shadow map and two lightmaps.
        let view_set = set("view", &[uniform, image, uniform, image, image, image, image])?;
        // Set 1 when drawing a mesh: one part's material and texture.
        let part_set = set("part", &[uniform, image])?;
        // Set 2: its five other maps. Most parts have none, and need not pay for binding them.
        let maps_set = SetLayout::new(device, "maps", vk::ShaderStageFlags::FRAGMENT, &[image; 5])?;
        // Set 1 when lighting a G-buffer: its four images, all the materials, and the first alone.
        let gbuffer_set =
            set("G-buffer", &[image, image, image, image, Type::STORAGE_BUFFER, uniform])?;
        let layout = |name: &str, sets: &[&Arc<SetLayout>]| {
            PipelineLayout::new(device, name, sets, size_of::<Lights>())
        };
        // Set 2 when baking: the triangles.
        let bake_sets = [&view_set, &part_set, &set("triangles", &[Type::STORAGE_BUFFER])?];
        Ok(Arc::new(Self {
            bake_layout: layout("bake", &bake_sets)?,
            mesh_layout: layout("mesh", &[&view_set, &part_set, &maps_set])?,
            gbuffer_layout: layout("G-buffer", &[&view_set, &gbuffer_set])?,
            cache: Mutex::default(),
            shaders: Arc::default(),
            observer: None,
        }))
    }

    /// The device.
    pub fn device(&self) -> &Arc<Device> {
        self.mesh_layout.device()
    }

    /// The same layouts and SPIR-V with an empty cache, so that each pipeline is built anew.
    pub fn without_cache(&self) -> Self {
        Self {
            mesh_layout: self.mesh_layout.clone(),
            bake_layout: self.bake_layout.clone(),
            gbuffer_layout: self.gbuffer_layout.clone(),
            cache: Mutex::default(),
            shaders: self.shaders.clone(),
            observer: None,
        }
    }

    /// The pipeline that draws a part with this `shading`.
    pub(super) fn for_part(
        &self,
        Settings { model, bake, .. }: &Settings,
        shading: Shading,
        target: &TargetDesc,
    ) -> Result<Arc<Pipeline>> {
        let Shading { program, features, constants } = shading;
        let needs = || self.shaders.needs(model);
        let shaders = match program {
            Program::Unlit => variant::unlit(features),
            Program::VertexLit => variant::vertex_lit(needs()?, features),
            Program::Mixed => variant::mixed(needs()?, features),
            Program::PixelLit => variant::pixel_lit(needs()?, features),
            Program::BakedLit => variant::baked_lit(needs()?, features),
            Program::GBuffer => variant::deferred_geometry(features),
            Program::Shadow => variant::shadow(features),
        };
        let (colors, samples): (&[vk::Format], _) = match program {
            Program::Shadow => (&[], vk::SampleCountFlags::TYPE_1),
            Program::GBuffer if features.gbuffer_maps => {
                (&[target.format, PACKED_FORMAT, PACKED_FORMAT], target.samples)
            }
            Program::GBuffer => (&[target.format, PACKED_FORMAT], target.samples),
            _ => (&[target.format], target.samples),
        };
        let cull =
            if features.both_faces { vk::CullModeFlags::NONE } else { vk::CullModeFlags::BACK };
        let mut inputs = inputs(shading);
        if program == Program::BakedLit {
            baked_light::adapt_inputs(
                &mut inputs,
                features,
                shaders[0].defines.contains(&"SURFACE"),
            );
        }
        let encoding = features.encoding.then(|| Arc::new(bake.encoding.file.clone()));
        let model = &LightingModel { encoding, ..model.clone() };
        let state = GraphicsPipelineDesc {
            inputs: &inputs,
            cull,
            colors,
            samples,
            depth: Some(DEPTH_FORMAT),
            // What is seen through hides nothing, and may lie right on another surface.
            depth_write: !features.alpha_blend,
            depth_compare: match features.alpha_blend {
                true => vk::CompareOp::LESS_OR_EQUAL,
                false => vk::CompareOp::LESS,
            },
            blend: features.alpha_blend,
            ..Default::default()
        };
        self.get(&self.mesh_layout, model, shaders, constants, state)
    }

    /// The pipeline that bakes so many `sides` of a part with this `shading`.
    pub(super) fn for_baking(
        &self,
        setup: &Setup,
        shading: Shading,
        sides: usize,
    ) -> Result<Arc<Pipeline>> {
        let shaders = variant::bake(sides == 2, setup.has_shadows() && !shading.features.shadows);
        let colors = &vec![float_texture::FORMAT; sides];
        let state =
            GraphicsPipelineDesc { colors, depth: Some(DEPTH_FORMAT), ..Default::default() };
        let constants = shading.constants.for_baking();
        self.get(&self.bake_layout, &setup.settings.model, shaders, constants, state)
    }

    /// Refuses to bake the light of a model that would look right from only one place.
    pub fn check_baking(&self, Setup { world, settings }: &Setup) -> Result<()> {
        let (model, has_lamps) =
            (&settings.model, world.lights.len() > settings.unbaked_lights() as usize);
        ensure!(
            !(settings.bakes()
                && has_lamps
                && self.shaders.needs(model)?.eye
                && Needs::from_probe(&self.shaders.load(&variant::diffuse_probe(), model)?).eye),
            "{} cannot be baked, because its diffuse term depends on the eye: choose another --model, or --stage mixed",
            model.name
        );
        Ok(())
    }

    /// The pipeline that lights a G-buffer.
    pub(super) fn for_gbuffer(
        &self,
        model: &LightingModel,
        (features, constants): (Features, Constants),
        target: &TargetDesc,
    ) -> Result<Arc<Pipeline>> {
        let state = GraphicsPipelineDesc {
            colors: &[target.format],
            depth: Some(DEPTH_FORMAT),
            // The triangle lies at the far plane, so this passes only where the mesh was drawn.
            depth_compare: vk::CompareOp::GREATER,
            depth_write: false,
            ..Default::default()
        };
        let needs = model.is_lit().then(|| self.shaders.needs(model)).transpose()?;
        let shaders = variant::deferred_lighting(needs, features);
        self.get(&self.gbuffer_layout, model, shaders, constants, state)
    }

    /// The pipeline of these shaders, built if it is new. The shaders, the constants, the culling,
    /// the colour formats and the samples must settle all the rest of `state`.
    fn get(
        &self,
        layout: &Arc<PipelineLayout>,
        model: &LightingModel,
        shaders: [Variant; 2],
        constants: Constants,
        state: GraphicsPipelineDesc,
    ) -> Result<Arc<Pipeline>> {
        let (cull, colors, samples) = (state.cull, state.colors.to_vec(), state.samples);
        let key = Key { model: model.clone(), shaders, constants, cull, colors, samples };
        // Not locked while building, so that no thread waits for another's pipeline.
        let cache = || self.cache.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(pipeline) = cache().get(&key) {
            return Ok(pipeline.clone());
        }
        let [vertex, fragment] = &key.shaders;
        let name = format!("{} {}", vertex.name(&model.name), fragment.name(&model.name));
        let name = printable(&name);
        let adapter = &self.device().adapter;
        ensure!(
            adapter.optional.float16 || !key.shaders.iter().any(|it| it.defines.contains(&"HALF")),
            "{} cannot compute in 16 bits, for lack of shaderFloat16: use --precision full, or another --device",
            adapter.name
        );
        let depth_only = state.colors.is_empty() && !fragment.defines.contains(&"ALPHA_MASK");
        let (vertex, fragment) = thread::scope(|scope| {
            let vertex = scope.spawn(|| self.shaders.load(vertex, model));
            let fragment = (!depth_only).then(|| self.shaders.load(fragment, model)).transpose();
            (vertex.join().expect("loading a shader does not panic"), fragment)
        });
        let (vertex, fragment) = (&vertex?, &fragment?.unwrap_or_default());
        let constants = bytemuck::cast_slice(bytemuck::bytes_of(&constants));
        let desc = GraphicsPipelineDesc { vertex, fragment, constants, ..state };
        // SAFETY: shaderc compiled our shaders, which were written for this layout and these inputs.
        let pipeline = unsafe { desc.build(layout, &name) }?;
        // Baking is no part of a frame.
        let observer = self.observer.iter().filter(|_| !Arc::ptr_eq(layout, &self.bake_layout));
        observer.for_each(|observer| observer(&pipeline, &desc));
        let mut cache = cache();
        // Each edit of a model adds pipelines, so now and then the unused ones go.
        if cache.len() >= 512 {
            cache.retain(|_, pipeline| Arc::strong_count(pipeline) > 1);
        }
        cache.insert(key, pipeline.clone());
        Ok(pipeline)
    }
}

/// The attributes that a part's vertex shader reads.
pub(super) fn inputs(Shading { program, features, .. }: Shading) -> Vec<VertexInput> {
    let wanted = [
        (Geometry::POSITIONS, true),
        (Geometry::NORMALS, !matches!(program, Program::Unlit | Program::Shadow)),
        (Geometry::UVS, features.needs_uvs()),
        (Geometry::COLORS, features.colored),
        (Geometry::TANGENTS, features.normal_map),
        (Geometry::SECOND_UVS, features.second_uvs),
        (Geometry::ALPHAS, features.vertex_alpha),
    ];
    wanted.into_iter().filter_map(|(input, is_read)| is_read.then_some(input)).collect()
}
