//! Which pipelines a set-up draws with, and how often each one's shaders run.

use std::sync::{Arc, mpsc};

use anyhow::Result;

use super::recipe::Recipe;
use crate::gpu::{Pipeline, queries};
use crate::lab::Lab;
use crate::render::{Pass, Target, overdraw};
use crate::scene::Setup;

pub(super) struct UsedPipeline {
    pub recipe: Recipe,
    pub vertex_runs: u64,
    pub lanes: u64,
}

pub(super) struct Usage {
    pub pipelines: Vec<UsedPipeline>,
    /// The triangles drawn, in all layers.
    pub triangles: u64,
}

type Built = Vec<(Arc<Pipeline>, Recipe)>;

/// The pass of `setup`, and each pipeline that was built for it.
pub(super) fn record_pass(lab: &Lab, setup: &Setup) -> Result<(Pass, Built)> {
    let (mut pipelines, (sender, built)) = (lab.pipelines.without_cache(), mpsc::channel());
    pipelines.observer = Some(Box::new(move |pipeline, desc| {
        drop(sender.send((pipeline.clone(), Recipe::of(pipeline.layout(), desc))))
    }));
    let target = Target::new(lab.device(), Lab::target_desc(&setup.settings))?;
    let pass = Pass::new(&pipelines, &lab.assets(setup)?, &target, setup)?;
    // They are built side by side, and end in any order.
    let used = Vec::from_iter(
        pass.part_pipelines().chain(pass.lighting_pipeline()).chain(pass.shadow_pipelines()),
    );
    let mut built: Built = built.try_iter().collect();
    built.sort_by_cached_key(|(pipeline, _)| used.iter().position(|it| Arc::ptr_eq(it, pipeline)));
    Ok((pass, built))
}

impl Usage {
    /// Draws `setup` on the lab's device, and counts.
    pub fn count(lab: &Lab, setup: &Setup) -> Result<Self> {
        lab.coverage(setup)?;
        let (pass, built) = record_pass(lab, setup)?;
        let (mesh, layers) = (&pass.assets().content.mesh, u64::from(setup.settings.layers));
        let lanes = overdraw::count(&lab.pipelines, &pass, setup)?;
        // A vertex runs again once it has left the GPU's cache, which only the device can tell.
        let counted = queries::count_invocations(lab.device(), |cmd| pass.record(cmd))?;
        let draws = layers + u64::from(pass.shadow_pipelines().next().is_some());
        let vertex_runs = counted.map_or(mesh.positions.len() as u64 * draws, |runs| runs.vertex);

        let used = |(pipeline, recipe): (Arc<Pipeline>, Recipe)| {
            if pass.lighting_pipeline().is_some_and(|it| Arc::ptr_eq(it, &pipeline)) {
                return UsedPipeline { recipe, vertex_runs: 3, lanes: lanes.of_lighting };
            }
            let (mut indices, mut own_lanes) = (0, 0);
            for ((part, lanes), own) in
                mesh.parts.iter().zip(&lanes.of_parts).zip(pass.part_pipelines())
            {
                if Arc::ptr_eq(own, &pipeline) {
                    (indices, own_lanes) =
                        (indices + part.indices.len() as u64 * layers, own_lanes + lanes);
                }
            }
            let casters = mesh.parts.iter().zip(pass.shadow_pipelines());
            let casters = casters.filter(|(_, own)| Arc::ptr_eq(own, &pipeline));
            indices += casters.map(|(part, _)| part.indices.len() as u64).sum::<u64>();
            let share = indices as f64 / (mesh.indices.len() as u64 * draws) as f64;
            UsedPipeline {
                recipe,
                vertex_runs: (share * vertex_runs as f64).round() as u64,
                lanes: own_lanes,
            }
        };
        Ok(Self {
            pipelines: built.into_iter().map(used).collect(),
            triangles: mesh.triangle_count() as u64 * layers,
        })
    }
}
