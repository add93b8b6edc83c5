//! The changes that may make a set-up cheaper.

use anyhow::Result;
use glam::Vec3;

use super::judge::Judge;
use crate::scene::mesh::{Faces, Mesh};
use crate::scene::subdivide::split_long_edges;
use crate::scene::{
    Color, ColorSpace, Content, EnvironmentSource, LightingModel, Precision, Setup,
};

/// A change that leaves the lights and the stages alone.
#[derive(Clone, Debug)]
pub enum Lever {
    /// Cull the back faces.
    FrontFaces,
    /// Put an even ambient light in place of the environment.
    NoEnvironment(Color),
    /// Leave out one kind of map, by its name in `--maps`.
    NoMap(&'static str),
    /// Use another model, with this highlight's colour and exponent if it has a highlight.
    Model(LightingModel, Option<(Color, f32)>),
    /// Compute in 16 bits.
    HalfPrecision,
}

impl Lever {
    /// `setup` with this change.
    pub fn pulled(&self, setup: &Setup) -> Setup {
        setup.changed(|Setup { world, settings }| match self {
            Self::FrontFaces => world.faces = Some(Faces::Front),
            Self::NoEnvironment(ambient) => {
                (world.environment, world.ambient) = (Some(EnvironmentSource::None), Some(*ambient))
            }
            Self::NoMap(name) => world
                .material
                .maps
                .switches()
                .into_iter()
                .for_each(|(kind, on)| *on &= kind != *name),
            Self::Model(model, highlight) => {
                settings.model = model.clone();
                if let Some((specular, shininess)) = *highlight {
                    (world.material.specular, world.material.shininess) =
                        (Some(specular), Some(shininess));
                }
            }
            Self::HalfPrecision => settings.precision = Precision::Half,
        })
    }

    /// Those that would change `setup`, the likely largest gains first.
    pub fn all_for(setup: &Setup, content: &Content, has_half: bool) -> Result<Vec<Self>> {
        let (world, parts) = (&setup.world, &content.mesh.parts);
        let mut levers = vec![Self::Model(LightingModel::named("lambert")?, None)];
        if parts.iter().any(|part| world.faces_of(part) == Faces::Both) {
            levers.push(Self::FrontFaces);
        }
        if let Some(environment) = content.environment_in(world) {
            let ambient =
                content.ambient(world).in_space(ColorSpace::Linear) + environment.irradiance[0];
            levers.push(Self::NoEnvironment(Color::Linear(rounded(ambient))));
        }
        for material in parts.iter().map(|part| &part.material) {
            let maps = [
                ("normal", material.normal_map.is_some()),
                ("roughness", material.roughness_map.is_some() || material.specular_map.is_some()),
                ("occlusion", material.occlusion_map.is_some()),
                ("emission", material.emission_map.is_some()),
            ];
            for (name, _) in maps.into_iter().filter(|&(_, is_there)| is_there) {
                let is_listed = levers
                    .iter()
                    .any(|lever| matches!(lever, Self::NoMap(other) if *other == name));
                levers.extend((!is_listed).then_some(Self::NoMap(name)));
            }
        }
        levers.extend(has_half.then_some(Self::HalfPrecision));
        levers.retain(|lever| lever.pulled(setup) != *setup);
        Ok(levers)
    }

    /// Blinn-Phong, with the highlight that matches `setup` best in the user's own view.
    pub fn fit_blinn_phong(judge: &Judge, setup: &Setup) -> Result<Self> {
        let model = LightingModel::named("blinn-phong")?;
        let lever = |[specular, shininess]: [f32; 2]| {
            Self::Model(
                model.clone(),
                Some((Color::Linear(rounded(Vec3::splat(specular))), shininess.round())),
            )
        };
        let error = |values: [f32; 2]| {
            Ok::<_, anyhow::Error>(judge.worst(&lever(values).pulled(setup), 0..1, 0.0)?.patch)
        };
        // Neither value needs a new pipeline, so a few steps along each are cheap.
        let (mut best, mut least) = ([0.3, 48.0], error([0.3, 48.0])?);
        for factor in [4.0_f32, 2.0, 1.4] {
            // A narrower highlight must be brighter, to reflect as much.
            for [brighter, narrower] in [[1.0, 1.0], [-1.0, -1.0], [1.0, 0.0], [-1.0, 0.0]] {
                let values = [
                    (best[0] * factor.powf(brighter)).min(Color::MAX_SURFACE),
                    best[1] * factor.powf(narrower),
                ];
                let found = error(values)?;
                if found < least {
                    (best, least) = (values, found);
                }
            }
        }
        Ok(lever(best))
    }
}

/// To three decimals, so that the flags can be read.
fn rounded(color: Vec3) -> Vec3 {
    (1000.0 * color).round() / 1000.0
}

/// For each of the rising `budgets`, the shortest `--max-edge` that adds no more triangles than that.
pub fn edge_lengths(mesh: &Mesh, budgets: [usize; 3]) -> Vec<f32> {
    let lengths = [1.0, 10.0, 100.0]
        .into_iter()
        .flat_map(|scale: f32| [7.0, 5.0, 3.0, 2.0, 1.5, 1.0].map(|it: f32| it / (10.0 * scale)));
    let mut chosen = [None; 3];
    for length in lengths {
        let Ok(fine) = split_long_edges(mesh, length) else { break };
        let added = fine.triangle_count() - mesh.triangle_count();
        for (choice, budget) in chosen.iter_mut().zip(budgets) {
            *choice = (1..=budget).contains(&added).then_some(length).or(*choice);
        }
        if added > budgets[2] {
            break;
        }
    }
    let mut chosen: Vec<f32> = chosen.into_iter().flatten().collect();
    chosen.dedup();
    chosen
}
