//! The lighting pipelines: one for each model, stage and kind of part, built on first use.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::Result;
use ash::vk::{self, DescriptorType as Type};

use super::gbuffer::NORMAL_MATERIAL_FORMAT;
use super::geometry::Geometry;
use super::{Target, spirv, uniforms};
use crate::gpu::descriptor::SetLayout;
use crate::gpu::format::DEPTH_FORMAT;
use crate::gpu::pipeline::{GRAPHICS_STAGES, GraphicsPipelineDesc, PipelineLayout};
use crate::gpu::{Device, Pipeline};
use crate::scene::{LightKind, LightingModel, LightingStage, Scene};
use crate::shader::needs::Needs;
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

/// The layouts that the lighting shaders expect, and a cache of their pipelines.
pub struct Pipelines {
    /// For pipelines that draw a mesh.
    pub(crate) mesh_layout: Arc<PipelineLayout>,
    /// For pipelines that light a G-buffer.
    gbuffer_layout: Arc<PipelineLayout>,
    cache: Mutex<HashMap<Key, Arc<Pipeline>>>,
    needs: Mutex<HashMap<LightingModel, Needs>>,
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
            needs: Mutex::default(),
        }))
    }

    /// The device.
    pub fn device(&self) -> &Arc<Device> {
        self.mesh_layout.device()
    }

    /// What `model` asks of the shaders. For a user's model, this is also the check that it compiles.
    fn needs(&self, model: &LightingModel) -> Result<Needs> {
        let mut known = self.needs.lock().unwrap_or_else(PoisonError::into_inner);
        if !known.contains_key(model) {
            known.insert(model.clone(), Needs::from_probe(&spirv::load(&variant::probe(), model)?));
        }
        Ok(known[model])
    }

    /// The pipeline that draws a part with these `features`.
    pub(super) fn for_part(
        &self,
        scene: &Scene,
        model: &LightingModel,
        stage: LightingStage,
        features: Features,
        target: &Target,
    ) -> Result<Arc<Pipeline>> {
        let mut colors = vec![target.color.format];
        let shaders = match stage {
            LightingStage::Deferred => {
                colors.push(NORMAL_MATERIAL_FORMAT);
                variant::deferred_geometry(features)
            }
            _ if !model.is_lit() => variant::unlit(features),
            LightingStage::Vertex => variant::vertex_lit(self.needs(model)?, features),
            LightingStage::Pixel => variant::pixel_lit(self.needs(model)?, features),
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
        self.get(&self.mesh_layout, model, shaders, constants(scene, features.both_faces), state)
    }

    /// The pipeline that lights a G-buffer.
    pub(super) fn for_gbuffer(
        &self,
        scene: &Scene,
        model: &LightingModel,
        one_material: bool,
        target: &Target,
    ) -> Result<Arc<Pipeline>> {
        let state = GraphicsPipelineDesc {
            colors: &[target.color.format],
            depth: Some(DEPTH_FORMAT),
            // The triangle lies at the far plane, so this passes only where the mesh was drawn.
            depth_compare: vk::CompareOp::GREATER,
            depth_write: false,
            ..Default::default()
        };
        let shaders = variant::deferred_lighting(model.is_lit());
        self.get(&self.gbuffer_layout, model, shaders, constants(scene, one_material), state)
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
        let (vertex, fragment) = (&spirv::load(vertex, model)?, &spirv::load(fragment, model)?);
        let desc = GraphicsPipelineDesc { vertex, fragment, constants: &constants, ..state };
        // SAFETY: shaderc compiled our shaders, which were written for this layout and these inputs.
        let pipeline = unsafe { desc.build(layout, &name) }?;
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
fn constants(scene: &Scene, switch: bool) -> [u32; 3] {
    let count = |kind: LightKind| scene.lights_of(kind).count() as u32;
    [count(LightKind::Directional), count(LightKind::Point), switch.into()]
}
