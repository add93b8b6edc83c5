//! Settles how each part's surface looks, from the set-up, the mesh file and the lighting model.

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::{Result, bail};
use glam::Vec3;

use super::maps::MapChoice;
use super::material::{
    AlphaMode, DIELECTRIC_F0, ResolvedMaterial, SHININESS_RANGE, shininess_from_roughness,
};
use super::mesh::Part;
use super::model::Defaults;
use super::texture::Texture;
use super::{Color, ColorSpace, Content, Settings, Setup};

/// The albedo of a surface that has no colour from anywhere else.
const DEFAULT_ALBEDO: Color = Color::Srgb([0xd8, 0x62, 0x3c]);

impl Content {
    /// The texture that `part` shows.
    pub fn texture_of<'a>(&'a self, part: &'a Part) -> Option<&'a Arc<Texture>> {
        self.texture.as_ref().or(part.material.texture.as_ref())
    }

    /// That texture and those of the part's maps that are `read`, in the order of its material's slots.
    pub fn maps_of<'a>(&'a self, part: &'a Part, read: MapChoice) -> [Option<&'a Arc<Texture>>; 6] {
        let [_, normal, roughness, specular, emission, occlusion] = part.material.slots();
        [
            self.texture_of(part),
            normal.filter(|_| read.normal),
            roughness.filter(|_| read.roughness),
            specular.filter(|_| read.roughness),
            emission.filter(|_| read.emission),
            occlusion.filter(|_| read.occlusion),
        ]
    }

    /// The material of `part`: the set-up's own values first, then the mesh file's, then the model's.
    /// The maps that are not `read` are multiplied in by their means.
    pub fn material_of(
        &self,
        part: &Part,
        setup: &Setup,
        defaults: &Defaults,
        read: MapChoice,
    ) -> ResolvedMaterial {
        let (given, file, space) =
            (&setup.world.material, &part.material, setup.settings.color_space);
        let color = |given: Option<Color>, file: Option<Vec3>, otherwise: Color| {
            given.or(file.map(Color::Linear)).unwrap_or(otherwise).in_space(space)
        };
        let mean = |map: &Option<Arc<Texture>>, is_read: bool, space: ColorSpace| match map {
            Some(map) if !is_read && space == ColorSpace::Linear => map.decoded_mean,
            Some(map) if !is_read => map.mean.truncate(),
            _ => Vec3::ONE,
        };
        let mean_number = |map, is_read| mean(map, is_read, ColorSpace::Gamma);
        let has_colors = part.colored || self.texture_of(part).is_some();
        let plain = if has_colors { Color::WHITE } else { DEFAULT_ALBEDO };

        // To a model with no Fresnel term, the specular colour is a highlight's strength, which may
        // be far more than any dielectric mirrors.
        let has_fresnel = defaults.has_fresnel();
        let specular = file.f0.filter(|_| has_fresnel).or(file.specular);
        let specular = color(given.specular, specular, defaults.specular);
        let f0 = if has_fresnel { specular } else { specular.min(DIELECTRIC_F0) };
        let f0 = color(given.specular, file.f0, Color::Linear(f0));
        let mean_specular = mean(&file.specular_map, read.roughness, space);

        let factors = mean_number(&file.roughness_map, read.roughness);
        let roughness =
            given.roughness.or(file.roughness).unwrap_or(defaults.roughness) * factors.y;
        let follows_map = file.roughness_map.is_some() && given.shininess.is_none();
        let shininess = match follows_map {
            true => shininess_from_roughness(roughness),
            false => given.shininess.or(file.shininess).unwrap_or(defaults.shininess),
        };
        let occlusion = mean_number(&file.occlusion_map, read.occlusion).x;
        ResolvedMaterial {
            tint: color(given.albedo, file.albedo, plain),
            specular: specular * mean_specular,
            f0: f0 * mean_specular,
            emission: color(given.emission, file.emission, Color::BLACK)
                * mean(&file.emission_map, read.emission, space),
            shininess,
            shininess_range: if follows_map { SHININESS_RANGE } else { [shininess; 2] },
            roughness,
            metalness: file.metalness * factors.z,
            custom: given.custom.unwrap_or(defaults.custom),
            normal_scale: file.normal_scale,
            opacity: file.opacity,
            alpha_cutoff: match file.alpha_mode {
                AlphaMode::Mask { cutoff } => cutoff,
                AlphaMode::Opaque | AlphaMode::Blend => 0.5,
            },
            occlusion: 1.0 + file.occlusion_strength * (occlusion - 1.0),
            occlusion_strength: file.occlusion_strength,
        }
    }

    /// The material of the first part, which stands for the mesh where only one can be shown.
    pub fn first_material(&self, setup: &Setup, read: MapChoice) -> Result<ResolvedMaterial> {
        Ok(self.material_of(&self.mesh.parts[0], setup, &setup.settings.model.defaults()?, read))
    }

    /// The names of the mesh's materials, in alphabetical order.
    pub fn material_names(&self) -> BTreeSet<&str> {
        let names = self.mesh.parts.iter().map(|part| part.material.name.as_str());
        names.filter(|name| !name.is_empty()).collect()
    }

    /// Refuses `settings` that give a stage to a material that the mesh lacks.
    pub fn check_material_names(&self, settings: &Settings) -> Result<()> {
        const MOST_LISTED: usize = 40;
        for (name, _) in &settings.stage_of {
            let known = self.material_names();
            if known.is_empty() {
                bail!("--stage-of {name}: the mesh has no named materials, so use --stage");
            } else if !known.contains(name.as_str()) {
                let more = if known.len() > MOST_LISTED { ", and more" } else { "" };
                let listed = Vec::from_iter(known.into_iter().take(MOST_LISTED)).join(", ");
                bail!("--stage-of: the mesh has no material `{name}`: choose from {listed}{more}");
            }
        }
        Ok(())
    }
}
