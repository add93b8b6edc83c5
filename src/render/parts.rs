//! A mesh is drawn one part at a time, each with its own material, texture and pipeline.

use std::collections::hash_map::{Entry, HashMap};
use std::ops::Range;
use std::sync::Arc;

use anyhow::{Result, ensure};

use super::geometry::Geometry;
use super::uniforms::Material;
use super::{Assets, Pipelines, TargetDesc};
use crate::gpu::Pipeline;
use crate::gpu::descriptor::{DescriptorSets, Resource};
use crate::scene::mesh::Faces;
use crate::scene::{LightKind, Setup};
use crate::shader::variant::Features;

pub(super) struct Parts {
    /// Each part's pipeline, and its range of the indices. The geometry has all that they read.
    pub draws: Vec<(Arc<Pipeline>, Range<u32>)>,
    /// Each part's set 1.
    pub sets: DescriptorSets,
}

impl Parts {
    pub fn new(
        pipelines: &Pipelines,
        assets: &Assets,
        target: &TargetDesc,
        setup: &Setup,
        materials: &[Material],
    ) -> Result<Self> {
        let Assets { content, geometry, .. } = assets;
        let materials = Resource::uniforms(pipelines.device(), "materials", materials)?;

        let (mut draws, mut resources, mut known) = (Vec::new(), Vec::new(), HashMap::new());
        for (part, material) in content.mesh.parts.iter().zip(materials) {
            let texture = content.texture_of(part);
            let features = Features {
                textured: texture.is_some(),
                colored: part.colored,
                both_faces: setup.world.faces_of(part) == Faces::Both,
                point_lights: setup.world.lights_of(LightKind::Point).count() > 0,
            };
            ensure!(
                part.indices.start <= part.indices.end
                    && part.indices.end <= geometry.index_count
                    && (!features.textured || geometry.has(Geometry::UVS))
                    && (!features.colored || geometry.has(Geometry::COLORS)),
                "a part of the mesh needs triangles or attributes that the mesh lacks"
            );
            // Thousands of parts still share a few pipelines.
            let pipeline = match known.entry(features) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => new.insert(pipelines.for_part(setup, features, target)?),
            };
            draws.push((pipeline.clone(), part.indices.clone()));
            // A binding that no shader reads may be left empty, but Mesa 22 crashes on one.
            let texture =
                assets.texture(texture.unwrap_or(&content.ramp), setup.settings.color_space)?;
            resources.push(vec![material, texture]);
        }
        Ok(Self {
            draws,
            sets: DescriptorSets::new(pipelines.mesh_layout.set(1), "part", resources)?,
        })
    }
}
