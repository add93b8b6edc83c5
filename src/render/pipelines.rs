//! The lighting pipelines: one for each model, stage and kind of part, built on first use.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::Result;
use ash::vk::{self, DescriptorType as Type};

use super::gbuffer::NORMAL_MATERIAL_FORMAT;
use super::geometry::Geometry;
use super::spirv::ShaderCache;
use super::{TargetDesc, uniforms};
use crate::gpu::descriptor::SetLayout;
use crate::gpu::format::DEPTH_FORMAT;
use crate::gpu::pipeline::{GRAPHICS_STAGES, GraphicsPipelineDesc, PipelineLayout};
use crate::gpu::{Device, Pipeline};
use crate::scene::text::printable;
use crate::scene::{LightKind, LightingModel, LightingStage, Settings, Setup};
use crate::shader::variant::{self, Features, Variant};

/// All that tells one pipeline from another.
#[derive(PartialEq, Eq, Hash)]
struct Key {
    model: LightingModel,
    shaders: [Variant; 2],
    constants: [u32; 3],
    cull: vk::CullModeFlags,
    format: vk::Format,
    samples: vk::SampleCountFlags,
}

type Observer = Box<dyn Fn(&Arc<Pipeline>, &GraphicsPipelineDesc) + Send + Sync>;

/// The layouts that the lighting shaders expect, and a cache of their pipelines.
pub struct Pipelines {
    /// For pipelines that draw a mesh.
    pub(crate) mesh_layout: Arc<PipelineLayout>,
    /// For pipelines that light a G-buffer.
    gbuffer_layout: Arc<PipelineLayout>,
    cache: Mutex<HashMap<Key, Arc<Pipeline>>>,
    shaders: Arc<ShaderCache>,
    /// Hears of each pipeline that is built, and what from.
    pub(crate) observer: Option<Observer>,
}

impl Pipelines {
    /// Makes the layouts.
    pub fn new(device: &Arc<Device>) -> Result<Arc<Self>> {
        let set = |name: &str, types: &[Type]| SetLayout::new(device, name, GRAPHICS_STAGES, types);
        let image = Type::COMBINED_IMAGE_SAMPLER;
        // Set 0: the view and the toon ramp.
        let view_set = set("view", &[Type::UNIFORM_BUFFER, image])?;
        // Set 1 when drawing a mesh: one part's material and texture.
        let part_set = set("part", &[Type::UNIFORM_BUFFER, image])?;
        // Set 1 when lighting a G-buffer: its three images, all the materials, and the first alone.
        let gbuffer_set =
            set("G-buffer", &[image, image, image, Type::STORAGE_BUFFER, Type::UNIFORM_BUFFER])?;
        let layout = |name: &str, set_1: &Arc<SetLayout>| {
            PipelineLayout::new(device, name, &[&view_set, set_1], size_of::<uniforms::Lights>())
        };
        Ok(Arc::new(Self {
            mesh_layout: layout("mesh", &part_set)?,
            gbuffer_layout: layout("G-buffer", &gbuffer_set)?,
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
            gbuffer_layout: self.gbuffer_layout.clone(),
            cache: Mutex::default(),
            shaders: self.shaders.clone(),
            observer: None,
        }
    }

    /// The pipeline that draws a part with these `features`.
    pub(super) fn for_part(
        &self,
        setup: &Setup,
        features: Features,
        target: &TargetDesc,
    ) -> Result<Arc<Pipeline>> {
        let &Settings { ref model, stage, .. } = &setup.settings;
        let mut colors = vec![target.format];
        let shaders = match stage {
            LightingStage::Deferred => {
                colors.push(NORMAL_MATERIAL_FORMAT);
                variant::deferred_geometry(features)
            }
            _ if !model.is_lit() => variant::unlit(features),
            LightingStage::Vertex => variant::vertex_lit(self.shaders.needs(model)?, features),
            LightingStage::Pixel => variant::pixel_lit(self.shaders.needs(model)?, features),
        };
        let mut inputs = vec![Geometry::POSITIONS];
        inputs.extend(
            (model.is_lit() || stage == LightingStage::Deferred).then_some(Geometry::NORMALS),
        );
        inputs.extend(features.textured.then_some(Geometry::UVS));
        inputs.extend(features.colored.then_some(Geometry::COLORS));
        let cull =
            if features.both_faces { vk::CullModeFlags::NONE } else { vk::CullModeFlags::BACK };
        let state = GraphicsPipelineDesc {
            inputs: &inputs,
            cull,
            colors: &colors,
            depth: Some(DEPTH_FORMAT),
            samples: target.samples,
            ..Default::default()
        };
        self.get(&self.mesh_layout, model, shaders, constants(setup, features.both_faces), state)
    }

    /// The pipeline that lights a G-buffer.
    pub(super) fn for_gbuffer(
        &self,
        setup: &Setup,
        one_material: bool,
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
        let model = &setup.settings.model;
        let shaders = variant::deferred_lighting(model.is_lit());
        self.get(&self.gbuffer_layout, model, shaders, constants(setup, one_material), state)
    }

    /// The pipeline of these shaders, built if it is new. The shaders, the constants, the culling,
    /// the first colour format and the samples must settle all the rest of `state`.
    fn get(
        &self,
        layout: &Arc<PipelineLayout>,
        model: &LightingModel,
        shaders: [Variant; 2],
        constants: [u32; 3],
        state: GraphicsPipelineDesc,
    ) -> Result<Arc<Pipeline>> {
        let (cull, format, samples) = (state.cull, state.colors[0], state.samples);
        let key = Key { model: model.clone(), shaders, constants, cull, format, samples };
        // Not locked while building, so that no thread waits for another's pipeline.
        let cache = || self.cache.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(pipeline) = cache().get(&key) {
            return Ok(pipeline.clone());
        }
        let [vertex, fragment] = &key.shaders;
        let name = format!("{} {}", vertex.name(&model.name), fragment.name(&model.name));
        let name = printable(&name);
        let (vertex, fragment) =
            (&self.shaders.load(vertex, model)?, &self.shaders.load(fragment, model)?);
        let desc = GraphicsPipelineDesc { vertex, fragment, constants: &constants, ..state };
        // SAFETY: shaderc compiled our shaders, which were written for this layout and these inputs.
        let pipeline = unsafe { desc.build(layout, &name) }?;
        self.observer.iter().for_each(|observer| observer(&pipeline, &desc));
        let mut cache = cache();
        // Each edit of a model adds pipelines, so now and then the unused ones go.
        if cache.len() >= 512 {
            cache.retain(|_, pipeline| Arc::strong_count(pipeline) > 1);
        }
        cache.insert(key, pipeline.clone());
        Ok(pipeline)
    }
}

/// The specialization constants: the two light counts, then one switch of the shader's own.
fn constants(setup: &Setup, switch: bool) -> [u32; 3] {
    let count = |kind: LightKind| setup.world.lights_of(kind).count() as u32;
    [count(LightKind::Directional), count(LightKind::Point), switch.into()]
}
