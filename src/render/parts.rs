//! A mesh is drawn one part at a time, each with its own material, maps and pipeline.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use anyhow::{Result, ensure};
use ash::vk;
use rayon::prelude::*;

use super::shading::{Program, ShadedPart, Shading};
use super::{Assets, Pipelines, TargetDesc, pipelines};
use crate::gpu::descriptor::{DescriptorSets, Resource};
use crate::gpu::{CommandBuffer, Pipeline};
use crate::scene::material::Material;
use crate::scene::{ColorSpace, Setup};

/// One draw call. The geometry has all that its pipeline reads.
#[derive(Clone)]
pub(super) struct Draw {
    pub pipeline: Arc<Pipeline>,
    /// Its range of the index buffer.
    pub indices: Range<u32>,
    /// Its part's number.
    pub part: usize,
}

/// The draws of each pass.
pub(super) struct Parts {
    pub shadow: Vec<Draw>,
    pub gbuffer: Vec<Draw>,
    pub opaque: Vec<Draw>,
    pub blended: Vec<Draw>,
    sets: PartSets,
}

impl Parts {
    pub fn new(
        pipelines: &Pipelines,
        assets: &Assets,
        target: &TargetDesc,
        setup: &Setup,
        shaded: &[ShadedPart],
    ) -> Result<Self> {
        // Thousands of parts still share a few pipelines, which are built while the maps are uploaded.
        let shadings = |part: &ShadedPart| [part.shading].into_iter().chain(part.caster);
        let distinct: HashSet<Shading> = shaded.iter().flat_map(shadings).collect();
        let build = |shading: Shading| {
            ensure!(
                pipelines::inputs(shading).into_iter().all(|input| assets.geometry.has(input)),
                "a part of the mesh needs attributes that the mesh lacks"
            );
            Ok((shading, pipelines.for_part(&setup.settings, shading, target)?))
        };
        let (built, sets) = rayon::join(
            || distinct.into_par_iter().map(build).collect::<Result<HashMap<_, _>>>(),
            || PartSets::new(pipelines, assets, setup.settings.color_space, shaded),
        );
        let (built, [shadow, gbuffer, opaque, blended]) = (built?, Default::default());
        let mut parts = Self { shadow, gbuffer, opaque, blended, sets: sets? };

        for (part, (shaded, source)) in shaded.iter().zip(&assets.content.mesh.parts).enumerate() {
            let indices = &source.indices;
            ensure!(
                indices.start <= indices.end && indices.end <= assets.geometry.index_count,
                "a part of the mesh needs triangles that the mesh lacks"
            );
            for shading in shadings(shaded) {
                let list = match shading.program {
                    Program::Shadow => &mut parts.shadow,
                    Program::GBuffer => &mut parts.gbuffer,
                    _ if shading.features.alpha_blend => &mut parts.blended,
                    _ => &mut parts.opaque,
                };
                list.push(Draw {
                    pipeline: built[&shading].clone(),
                    indices: indices.clone(),
                    part,
                });
            }
        }
        Ok(parts)
    }

    /// A part's set 1.
    pub fn material_set(&self, part: usize) -> vk::DescriptorSet {
        self.sets.of_part[part][0]
    }

    /// Records `draws`, each with its own pipeline and material.
    ///
    /// # Safety
    /// `cmd` keeps these parts, and is inside a pass that suits the draws. Set 0, the push constants,
    /// the vertex buffers and the draws' index buffer are bound.
    pub unsafe fn record(&self, cmd: &CommandBuffer, draws: &[Draw]) {
        let (device, raw, graphics) =
            (&cmd.device().raw, cmd.raw(), vk::PipelineBindPoint::GRAPHICS);
        let mut bound = vk::Pipeline::null();
        for Draw { pipeline, indices, part } in draws {
            let (layout, sets) = (pipeline.layout().raw(), &self.sets.of_part[*part]);
            // SAFETY: the caller's promise, and `new` matched the pipelines to the geometry.
            unsafe {
                if pipeline.raw() != bound {
                    bound = pipeline.raw();
                    device.cmd_bind_pipeline(raw, graphics, bound);
                }
                device.cmd_bind_descriptor_sets(raw, graphics, layout, 1, sets, &[]);
                device.cmd_draw_indexed(raw, indices.len() as u32, 1, indices.start, 0, 0);
            }
        }
    }
}

struct PartSets {
    /// Each part's set 1, and its set 2 if it has more maps than a colour texture.
    of_part: Vec<Vec<vk::DescriptorSet>>,
    _owners: Vec<DescriptorSets>,
}

impl PartSets {
    fn new(
        pipelines: &Pipelines,
        assets: &Assets,
        space: ColorSpace,
        parts: &[ShadedPart],
    ) -> Result<Self> {
        let uniforms: Vec<_> = parts.iter().map(|part| part.uniforms).collect();
        let uniforms = Resource::uniforms(pipelines.device(), "materials", &uniforms)?;
        // A binding that no shader reads may be left empty, but Mesa 22 crashes on one.
        let unread = assets.texture(&assets.content.ramp, space)?;
        let image = |part: &ShadedPart, slot: usize| {
            // A map of numbers is read as it is stored, as all are in gamma space.
            let space = if Material::SLOT_IS_COLOR[slot] { space } else { ColorSpace::Gamma };
            part.maps[slot].map_or(Ok(unread.clone()), |map| assets.texture(map, space))
        };
        let (mut materials, mut maps, mut mapped) = (Vec::new(), Vec::new(), Vec::new());
        for (index, (part, uniforms)) in parts.iter().zip(uniforms).enumerate() {
            materials.push(vec![uniforms, image(part, 0)?]);
            if part.maps[1..].iter().any(Option::is_some) {
                maps.push(
                    (1..part.maps.len()).map(|slot| image(part, slot)).collect::<Result<_>>()?,
                );
                mapped.push(index);
            }
        }

        let layout = &pipelines.mesh_layout;
        let mut owners = vec![DescriptorSets::new(layout.set(1), "part", materials)?];
        let mut of_part: Vec<_> = (0..parts.len()).map(|part| vec![owners[0].raw(part)]).collect();
        if !maps.is_empty() {
            owners.push(DescriptorSets::new(layout.set(2), "maps", maps)?);
        }
        for (index, part) in mapped.into_iter().enumerate() {
            of_part[part].push(owners[1].raw(index));
        }
        Ok(Self { of_part, _owners: owners })
    }
}
