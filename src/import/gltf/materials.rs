//! Fits glTF's physically based materials to our lighting, which has no metalness and no
//! environment to reflect.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use glam::{Affine2, Vec2, Vec3};

use super::container::Gltf;
use super::schema::{self, Document, TextureUse, item};
use crate::import::notes::Notes;
use crate::import::raw::RawMaterial;
use crate::import::textures::{Textures, User};
use crate::scene::material::{Material, shininess_from_roughness};
use crate::scene::texture::Wrap;

/// What glTF has a surface that is not a metal reflect head-on.
const DIELECTRIC_SPECULAR: Vec3 = Vec3::splat(0.04);
/// Stands in for the roughness map that we do not draw, whose factor alone would be fully matte.
const TYPICAL_MAP_ROUGHNESS: f32 = 0.5;

/// The set of texture coordinates that a material's colour texture uses.
pub fn uv_set(material: &schema::Material) -> usize {
    color_texture(material)
        .map_or(0, |it| it.extensions.transform.tex_coord.unwrap_or(it.tex_coord))
}

/// The file's materials by their numbers, then one for primitives that have none. Only those in
/// `used` are filled in.
pub fn convert(gltf: &Gltf, used: &BTreeSet<usize>, notes: &mut Notes) -> Result<Vec<RawMaterial>> {
    let document = &gltf.document;
    let mut materials = vec![RawMaterial::default(); document.materials.len() + 1];
    let mut images: BTreeMap<usize, Vec<User>> = BTreeMap::new();
    for &index in used {
        let source = &document.materials[index];
        note_not_drawn(source, notes);
        let raw = &mut materials[index];
        raw.material = surface(source);
        raw.single_sided = !source.double_sided;
        if let Some(texture_use) = color_texture(source) {
            raw.uv_transform = uv_transform(texture_use);
            let texture = item(&document.textures, texture_use.index, "texture")?;
            match texture.source {
                Some(image) => {
                    images.entry(image).or_default().push((index, wrap(document, texture)?))
                }
                None => {
                    notes.not_drawn("textures that are not PNG or JPEG");
                    notes.stand_in("a plain colour", &format!("texture {}", texture_use.index));
                }
            }
        }
    }

    let mut textures = Textures::default();
    for (image, users) in images {
        let (name, source) = gltf.image(image);
        textures.request(name, source, &users, notes);
    }
    textures.load(&mut materials, notes)?;
    Ok(materials)
}

/// Everything but the texture.
fn surface(source: &schema::Material) -> Material {
    let extensions = &source.extensions;
    let mut detail_maps = Vec::new();
    if source.normal_texture.is_some() {
        detail_maps.push("normal");
    }
    let Reflectance { albedo, specular, roughness } = match &extensions.specular_glossiness {
        Some(model) => specular_glossiness(model, &mut detail_maps),
        None => metallic_roughness(source, &mut detail_maps),
    };
    // Without the map that masks it, the factor would light up the whole surface.
    let emission = if source.emissive_texture.is_some() {
        Vec3::ZERO
    } else {
        let strength = extensions.emissive_strength.as_ref().and_then(|it| it.emissive_strength);
        (fraction_color(&source.emissive_factor) * strength.unwrap_or(1.0))
            .max(Vec3::ZERO)
            .min(Vec3::MAX)
    };
    Material {
        albedo: Some(albedo),
        emission: Some(emission),
        specular: Some(if extensions.unlit.is_some() { Vec3::ZERO } else { specular }),
        shininess: Some(shininess_from_roughness(roughness)),
        roughness: Some(roughness),
        detail_maps,
        ..Material::default()
    }
}

struct Reflectance {
    albedo: Vec3,
    specular: Vec3,
    roughness: f32,
}

impl Reflectance {
    /// A metal keeps its colour as albedo, or with nothing to mirror it would be black. Its
    /// highlight fades as it widens, since that albedo already stands for the broad reflection.
    fn blend(albedo: Vec3, dielectric: Vec3, metallic: f32, roughness: f32) -> Self {
        Self { albedo, specular: dielectric.lerp(albedo, metallic * (1.0 - roughness)), roughness }
    }
}

fn metallic_roughness(
    source: &schema::Material,
    detail_maps: &mut Vec<&'static str>,
) -> Reflectance {
    let model = &source.pbr_metallic_roughness;
    let mut dielectric = DIELECTRIC_SPECULAR;
    if let Some(specular) = &source.extensions.specular {
        let tint = specular.specular_color_factor.map_or(Vec3::ONE, Vec3::from);
        dielectric = (dielectric * tint).saturate() * fraction(specular.specular_factor);
        if specular.specular_texture.is_some() || specular.specular_color_texture.is_some() {
            detail_maps.push("specular");
        }
    }
    let mut metallic = fraction(model.metallic_factor);
    let mut roughness = fraction(model.roughness_factor);
    if model.metallic_roughness_texture.is_some() {
        detail_maps.push("roughness");
        metallic = 0.0;
        roughness *= TYPICAL_MAP_ROUGHNESS;
    }
    let albedo = fraction_color(&model.base_color_factor.unwrap_or([1.0; 4]));
    Reflectance::blend(albedo, dielectric, metallic, roughness)
}

fn specular_glossiness(
    model: &schema::SpecularGlossiness,
    detail_maps: &mut Vec<&'static str>,
) -> Reflectance {
    let diffuse = fraction_color(&model.diffuse_factor.unwrap_or([1.0; 4]));
    let glossiness = fraction(model.glossiness_factor);
    if model.specular_glossiness_texture.is_some() {
        detail_maps.extend(["specular", "roughness"]);
        let roughness = 1.0 - glossiness * (1.0 - TYPICAL_MAP_ROUGHNESS);
        return Reflectance::blend(diffuse, DIELECTRIC_SPECULAR, 0.0, roughness);
    }
    // This model writes a metal as a dark diffuse colour under a bright specular one.
    let specular = fraction_color(&model.specular_factor.unwrap_or([1.0; 3]));
    let is_metal = diffuse.max_element() < 0.04 && specular.max_element() > 0.2;
    let dielectric = specular.min(DIELECTRIC_SPECULAR);
    Reflectance {
        albedo: if is_metal { specular } else { diffuse },
        specular: dielectric.lerp(specular, glossiness),
        roughness: 1.0 - glossiness,
    }
}

/// A factor from 0 to 1, which is 1 unless given.
fn fraction(factor: Option<f32>) -> f32 {
    factor.unwrap_or(1.0).clamp(0.0, 1.0)
}

fn fraction_color(factor: &[f32]) -> Vec3 {
    Vec3::from_slice(factor).saturate()
}

fn color_texture(material: &schema::Material) -> Option<&TextureUse> {
    match &material.extensions.specular_glossiness {
        Some(model) => model.diffuse_texture.as_ref(),
        None => material.pbr_metallic_roughness.base_color_texture.as_ref(),
    }
}

fn uv_transform(texture_use: &TextureUse) -> Affine2 {
    let transform = &texture_use.extensions.transform;
    let scale = transform.scale.map_or(Vec2::ONE, Vec2::from);
    // The angle is counter-clockwise in the image, whose V points down.
    Affine2::from_scale_angle_translation(scale, -transform.rotation, transform.offset.into())
}

fn wrap(document: &Document, texture: &schema::Texture) -> Result<[Wrap; 2]> {
    let Some(index) = texture.sampler else {
        return Ok(Default::default());
    };
    let sampler = item(&document.samplers, index, "sampler")?;
    // The codes are OpenGL's.
    Ok([sampler.wrap_s, sampler.wrap_t].map(|code| match code {
        Some(33071) => Wrap::Clamp,
        Some(33648) => Wrap::Mirror,
        _ => Wrap::Repeat,
    }))
}

fn note_not_drawn(source: &schema::Material, notes: &mut Notes) {
    if matches!(source.alpha_mode.as_deref(), Some("BLEND" | "MASK")) {
        notes.not_drawn("transparency");
    }
    if source.emissive_texture.is_some() {
        notes.not_drawn("emission maps");
    }
    if source.occlusion_texture.is_some() {
        notes.not_drawn("occlusion maps");
    }
    for name in source.extensions.others.keys() {
        match name.strip_prefix("KHR_materials_") {
            Some("transmission" | "volume") => notes.not_drawn("transparency"),
            Some(effect @ ("anisotropy" | "clearcoat" | "iridescence" | "sheen")) => {
                notes.not_drawn(effect)
            }
            _ => {}
        }
    }
}
