//! Puts decoded images into materials.

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::Result;
use foldhash::HashMap;
use glam::{Affine2, Vec3};

use super::convert::{self, Conversion, Converter};
use super::{FirstSet, Map, Role, first_set};
use crate::import::notes::Notes;
use crate::import::raw::RawMaterial;
use crate::scene::material::{
    AlphaMode, DIELECTRIC_F0, Material, roughness_from_shininess, shininess_from_roughness,
};
use crate::scene::texture::{Filters, Texture, Wrap};

/// An image's number, and all that decides how it is sampled.
type TextureKey = (usize, [Wrap; 2], Filters, bool, u32, [u32; 6]);

/// Hands out textures so that equal ones are shared.
pub struct Applier {
    images: Converter,
    textures: HashMap<TextureKey, Arc<Texture>>,
    alpha_modes: HashMap<usize, AlphaMode>,
}

impl Applier {
    /// Takes the images by number, with `None` for those that could not be read.
    pub fn new(images: Vec<Option<Texture>>) -> Self {
        Self {
            images: Converter::new(images),
            textures: HashMap::default(),
            alpha_modes: HashMap::default(),
        }
    }

    /// Gives a material those of its maps that are `shown` and could be read.
    pub fn apply(
        &mut self,
        raw: &mut RawMaterial,
        shown: &[usize],
        notes: &mut Notes,
    ) -> Result<()> {
        let asked = std::mem::take(&mut raw.maps);
        let first = first_set(&asked);
        // The asset has these even if we cannot read them, and advice about it must allow for that.
        let details = BTreeSet::from_iter(asked.iter().filter_map(|map| map.role.detail()));
        raw.material.detail_maps = Vec::from_iter(details);
        let mut maps = Vec::new();
        for (place, &map) in asked.iter().enumerate() {
            if shown.contains(&place) && self.images.has(map.image) {
                maps.push(map);
            } else {
                do_without(map.role, &mut raw.material);
            }
        }
        if maps.is_empty() {
            return Ok(());
        }
        raw.uv_transform = first.transform;
        let find = |role| maps.iter().copied().find(|map| map.role == role);

        let color = self.color(find(Role::Color), find(Role::Opacity), notes)?;
        let normal = find(Role::Bump).map(|map| self.normals(map)).transpose()?;
        let roughness = match find(Role::RoughnessMetalness) {
            Some(map) => Some(map),
            None => self.roughness_and_metalness(&maps, &mut raw.material, notes)?,
        };
        let mut texture = |map: Option<Map>| map.map(|map| self.texture(map, first));
        let material = &mut raw.material;
        material.texture = texture(color);
        material.normal_map = texture(find(Role::Normal).or(normal));
        material.roughness_map = texture(roughness);
        material.specular_map = texture(find(Role::Specular));
        material.emission_map = texture(find(Role::Emission));
        material.occlusion_map = texture(find(Role::Occlusion));

        if find(Role::Color).is_some() {
            material.albedo = raw.textured_albedo.or(material.albedo).or(Some(Vec3::ONE));
        }
        if let Some(color) = color
            && raw.guess_alpha_mode
            && material.alpha_mode == AlphaMode::Opaque
        {
            let guess = || convert::alpha_mode(self.images.get(color.image));
            material.alpha_mode = *self.alpha_modes.entry(color.image).or_insert_with(guess);
        }
        settle_factors(material);
        Ok(())
    }

    /// The colour texture, with the opacity map as its alpha.
    fn color(
        &mut self,
        color: Option<Map>,
        opacity: Option<Map>,
        notes: &mut Notes,
    ) -> Result<Option<Map>> {
        let color_image = color.map(|map| map.image);
        let Some(opacity) = opacity.filter(|map| Some(map.image) != color_image) else {
            return Ok(color);
        };
        let conversion = Conversion::WithAlpha { color: color_image, opacity: opacity.image };
        let image = self.images.convert(conversion)?;
        Ok(merged([color, Some(opacity)], notes).map(|map| Map { image, ..map }))
    }

    fn normals(&mut self, bump: Map) -> Result<Map> {
        if convert::holds_normals(self.images.get(bump.image)) {
            return Ok(bump);
        }
        let conversion = Conversion::Normals { heights: bump.image, wrap: bump.wrap };
        Ok(Map { image: self.images.convert(conversion)?, ..bump })
    }

    /// One map in glTF's layout, from those that hold roughness or metalness in another.
    fn roughness_and_metalness(
        &mut self,
        maps: &[Map],
        material: &mut Material,
        notes: &mut Notes,
    ) -> Result<Option<Map>> {
        let roughness = maps.iter().find_map(|&map| Some((map, roughness_table(map.role)?)));
        let metalness = maps.iter().copied().find(|map| map.role == Role::Metalness);
        let Some(map) = merged([roughness.map(|(map, _)| map), metalness], notes) else {
            return Ok(None);
        };
        if roughness.is_some() {
            material.roughness = Some(1.0);
        }
        if metalness.is_some() {
            material.metalness = 1.0;
        }
        let image = self.images.convert(Conversion::RoughnessMetalness {
            roughness: roughness.map(|(map, table)| {
                let channel = if matches!(map.role, Role::AlphaGlossiness(_)) { 3 } else { 1 };
                (map.image, channel, Box::new(table))
            }),
            metalness: metalness.map(|map| map.image),
        })?;
        Ok(Some(Map { image, ..map }))
    }

    fn texture(&mut self, map: Map, first: FirstSet) -> Arc<Texture> {
        let uv_set = u32::from(map.uv_set != first.uv_set);
        // The first set already has a transform.
        let uv_transform = match uv_set {
            0 if map.transform == first.transform => Affine2::IDENTITY,
            0 => map.transform * first.transform.inverse(),
            _ => map.transform,
        };
        let uv_transform = if uv_transform.is_finite() { uv_transform } else { Affine2::IDENTITY };
        let Map { image, wrap, filters, mipmaps, .. } = map;
        let transform_bits = uv_transform.to_cols_array().map(f32::to_bits);
        let key = (image, wrap, filters, mipmaps, uv_set, transform_bits);
        let make = || {
            let image = self.images.get(image).clone();
            Arc::new(Texture { wrap, filters, mipmaps, uv_set, uv_transform, ..image })
        };
        self.textures.entry(key).or_insert_with(make).clone()
    }
}

/// Two maps that go into one image are sampled as the first of them is.
fn merged([first, second]: [Option<Map>; 2], notes: &mut Notes) -> Option<Map> {
    if let (Some(a), Some(b)) = (first, second)
        && (a.uv_set, a.transform) != (b.uv_set, b.transform)
    {
        notes.not_drawn("an opacity or metalness map's own texture coordinates");
    }
    first.or(second)
}

/// The roughness for each value of a map, if its role tells of roughness.
fn roughness_table(role: Role) -> Option<[u8; 256]> {
    let table = |roughness: &dyn Fn(f32) -> f32| {
        std::array::from_fn(|byte| (255.0 * roughness(byte as f32 / 255.0)).round() as u8)
    };
    Some(match role {
        Role::Roughness => table(&|value| value),
        Role::Glossiness => table(&|value| 1.0 - value),
        Role::AlphaGlossiness(factor) => table(&|value| 1.0 - factor * value),
        Role::Shininess(exponent) => table(&|value| roughness_from_shininess(exponent * value)),
        _ => return None,
    })
}

/// Factors are set for their map to scale them down. Alone, they would make the whole surface glow,
/// or shine, or be a rough metal.
fn do_without(role: Role, material: &mut Material) {
    const TYPICAL_MAP_VALUE: f32 = 0.5;
    match role {
        Role::Emission => material.emission = None,
        Role::Specular => {
            material.specular = material.specular.map(|color| color.min(DIELECTRIC_F0));
            material.f0 = material.f0.map(|color| color.min(DIELECTRIC_F0));
        }
        Role::RoughnessMetalness => {
            material.metalness = 0.0;
            material.set_roughness(material.roughness.unwrap_or(1.0) * TYPICAL_MAP_VALUE);
        }
        Role::AlphaGlossiness(factor) => material.set_roughness(1.0 - factor * TYPICAL_MAP_VALUE),
        _ => {}
    }
}

/// Fills in what follows from a material's maps.
fn settle_factors(material: &mut Material) {
    if material.emission_map.is_some() {
        material.emission.get_or_insert(Vec3::ONE);
    }
    if material.roughness_map.is_some() {
        material.shininess = material.mean_roughness().map(shininess_from_roughness);
    }
}
