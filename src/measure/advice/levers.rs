//! The changes that may make a set-up cheaper.

use anyhow::Result;
use glam::Vec3;

use super::judge::Judge;
use crate::scene::color::decode_srgb;
use crate::scene::mesh::Faces;
use crate::scene::{
    Color, ColorSpace, Content, EnvironmentSource, Light, LightingModel, LightingStage, Precision,
    Setup,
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

/// A set-up's lights in the order in which they should be done per pixel.
pub struct LightOrder {
    /// As they rank in the set-up.
    given: Vec<Light>,
    best: Vec<Light>,
}

impl LightOrder {
    /// Draws each light alone at both stages, to see which lose most at the vertices.
    pub fn find(judge: &Judge, content: &Content) -> Result<Self> {
        let explicit = content.explicit(&judge.reference)?;
        let given: Vec<Light> = explicit.world.ranked_lights().copied().collect();
        let decoded: [f32; 256] =
            std::array::from_fn(|byte| decode_srgb(Vec3::splat(byte as f32 / 255.0)).x);
        let loss = |light: &Light| -> Result<f64> {
            if explicit.world.lights_of(light.kind).count() == 1 {
                return Ok(0.0);
            }
            let [vertex, pixel] = [LightingStage::Vertex, LightingStage::Pixel].map(|stage| {
                explicit.changed(|Setup { world, settings }| {
                    (world.lights, world.ambient, world.environment) =
                        (vec![*light], Some(Color::BLACK), Some(EnvironmentSource::None));
                    (settings.stage, settings.shadows) = (stage, false);
                })
            });
            let (mut at_vertices, mut at_pixels, mut sum) =
                (judge.painter(&vertex)?, judge.painter(&pixel)?, 0.0);
            for view in 0..3 {
                let apart = |(a, b): (&u8, &u8)| {
                    f64::from(decoded[usize::from(*a)] - decoded[usize::from(*b)]).powi(2)
                };
                sum += at_vertices(view)?
                    .iter()
                    .zip(at_pixels(view)?.iter())
                    .filter(|(a, b)| a != b)
                    .map(apart)
                    .sum::<f64>();
            }
            Ok(sum)
        };
        let mut losses: Vec<(Light, f64)> =
            given.iter().map(|light| Ok((*light, loss(light)?))).collect::<Result<_>>()?;
        // The kinds keep their rank, and the light that casts the shadows its place.
        let fixed = usize::from(explicit.has_shadows());
        losses[fixed..]
            .sort_by(|a, b| (a.0.kind as u8).cmp(&(b.0.kind as u8)).then(b.1.total_cmp(&a.1)));
        Ok(Self { given, best: losses.into_iter().map(|(light, _)| light).collect() })
    }

    /// How many lights there are.
    pub fn count(&self) -> usize {
        self.given.len()
    }

    /// Has `setup` do the best `count` lights per pixel. They are named only if they are not first.
    pub fn put_first(&self, count: usize, setup: &mut Setup) {
        if !self.best[..count].iter().all(|light| self.given[..count].contains(light)) {
            setup.world.set_lights(self.best.clone());
        }
        setup.settings.pixel_lights = Some(count as u32);
    }
}
