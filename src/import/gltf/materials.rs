//! glTF's materials and the maps that they ask for.

use std::collections::{BTreeSet, HashMap};

use anyhow::{Context, Result};
use glam::{Affine2, Vec2, Vec3};

use super::container::Gltf;
use super::schema::{self, Document, Sampler, TextureUse, item};
use crate::import::maps::{Images, Map, Role};
use crate::import::notes::Notes;
use crate::import::raw::RawMaterial;
use crate::scene::material::{AlphaMode, DIELECTRIC_F0, Material};
use crate::scene::mesh::Faces;
use crate::scene::texture::{Filter, Filters, Wrap};

/// The file's materials by their numbers, then one for primitives that have none. Only those of
/// `meshes` are filled in.
pub fn convert<'a>(
    gltf: &'a Gltf,
    meshes: &BTreeSet<usize>,
    notes: &mut Notes,
) -> Result<(Vec<RawMaterial>, Images<'a>)> {
    let document = &gltf.document;
    let single_sided = RawMaterial { faces: Some(Faces::Front), ..RawMaterial::default() };
    let mut materials = vec![single_sided; document.materials.len() + 1];
    let mut images = Images::default();
    let mut numbers = HashMap::new();
    let primitives = meshes.iter().flat_map(|&mesh| &document.meshes[mesh].primitives);
    for index in BTreeSet::from_iter(primitives.filter_map(|primitive| primitive.material)) {
        let source = item(&document.materials, index, "material")?;
        let raw = &mut materials[index];
        let name = source.name.clone().filter(|name| !name.is_empty());
        raw.material = Material { name: name.unwrap_or(index.to_string()), ..factors(source) };
        raw.faces = Some(if source.double_sided { Faces::Both } else { Faces::Front });
        for (role, texture_use) in texture_uses(source) {
            let (image, sampler) = match texture(document, texture_use.index) {
                Ok((image, sampler)) => {
                    let add = || {
                        let (name, source) = gltf.image(image);
                        images.add(name, source)
                    };
                    (*numbers.entry(image).or_insert_with(add), sampler)
                }
                Err(error) => {
                    (images.add(format!("texture {}", texture_use.index), Err(error)), None)
                }
            };
            raw.maps.push(map(Map::new(role, image), texture_use, sampler));
        }
        note_not_drawn(source, notes);
    }
    Ok((materials, images))
}

/// Everything but the maps.
fn factors(source: &schema::Material) -> Material {
    let extensions = &source.extensions;
    let mut material = Material::default();
    let base_color = match &extensions.specular_glossiness {
        Some(model) => {
            material.specular =
                Some(model.specular_factor.map_or(Vec3::ONE, Vec3::from).saturate());
            material.f0 = material.specular;
            material.set_roughness(1.0 - fraction(model.glossiness_factor));
            model.diffuse_factor
        }
        None => {
            let model = &source.pbr_metallic_roughness;
            material.specular = Some(dielectric_f0(extensions));
            material.metalness = fraction(model.metallic_factor);
            material.set_roughness(fraction(model.roughness_factor));
            model.base_color_factor
        }
    };
    let [color @ .., opacity] = base_color.unwrap_or([1.0; 4]);
    material.albedo = Some(Vec3::from(color).saturate());
    material.alpha_mode = match source.alpha_mode.as_deref() {
        Some("MASK") => {
            AlphaMode::Mask { cutoff: source.alpha_cutoff.unwrap_or(0.5).clamp(0.0, f32::MAX) }
        }
        Some("BLEND") => AlphaMode::Blend,
        _ => AlphaMode::Opaque,
    };
    material.opacity = opacity.clamp(0.0, 1.0);

    let strength = extensions.emissive_strength.as_ref().and_then(|it| it.emissive_strength);
    let emission = Vec3::from(source.emissive_factor).saturate() * strength.unwrap_or(1.0);
    material.emission = Some(emission.max(Vec3::ZERO).min(Vec3::MAX));
    let normal_scale = source.normal_texture.as_ref().and_then(|it| it.scale);
    material.normal_scale = normal_scale.filter(|scale| scale.is_finite()).unwrap_or(1.0);
    material.occlusion_strength =
        fraction(source.occlusion_texture.as_ref().and_then(|it| it.strength));
    if extensions.unlit.is_some() {
        let none = Some(Vec3::ZERO);
        material =
            Material { unlit: true, emission: none, specular: none, metalness: 0.0, ..material };
    }
    material
}

/// What the surface reflects head-on where it is not a metal.
fn dielectric_f0(extensions: &schema::MaterialExtensions) -> Vec3 {
    let ior =
        extensions.ior.as_ref().and_then(|it| it.ior).filter(|&ior| ior >= 0.0 && ior.is_finite());
    let f0 = ior.map_or(DIELECTRIC_F0, |ior| Vec3::splat(((ior - 1.0) / (ior + 1.0)).powi(2)));
    let Some(specular) = &extensions.specular else { return f0 };
    let tint = specular.specular_color_factor.map_or(Vec3::ONE, Vec3::from);
    (f0 * tint).saturate() * fraction(specular.specular_factor)
}

/// A factor from 0 to 1, which is 1 unless given.
fn fraction(factor: Option<f32>) -> f32 {
    factor.unwrap_or(1.0).clamp(0.0, 1.0)
}

/// The textures that show in a material.
fn texture_uses(source: &schema::Material) -> Vec<(Role, &TextureUse)> {
    let extensions = &source.extensions;
    let mut uses = match &extensions.specular_glossiness {
        Some(model) => {
            let glossiness = Role::AlphaGlossiness(fraction(model.glossiness_factor));
            let both = &model.specular_glossiness_texture;
            vec![(Role::Color, &model.diffuse_texture), (Role::Specular, both), (glossiness, both)]
        }
        None => {
            let model = &source.pbr_metallic_roughness;
            let specular =
                extensions.specular.as_ref().map_or(&None, |it| &it.specular_color_texture);
            vec![
                (Role::Color, &model.base_color_texture),
                (Role::RoughnessMetalness, &model.metallic_roughness_texture),
                (Role::Specular, specular),
            ]
        }
    };
    uses.insert(1, (Role::Normal, &source.normal_texture));
    uses.push((Role::Occlusion, &source.occlusion_texture));
    if source.emissive_factor != [0.0; 3] {
        uses.push((Role::Emission, &source.emissive_texture));
    }
    if extensions.unlit.is_some() {
        uses.retain(|&(role, _)| role == Role::Color);
    }
    uses.into_iter().filter_map(|(role, texture)| Some((role, texture.as_ref()?))).collect()
}

/// A texture's image and sampler.
fn texture<'a>(document: &'a Document, index: usize) -> Result<(usize, Option<&'a Sampler>)> {
    let texture = item(&document.textures, index, "texture")?;
    let other = |name: &str| Some(texture.extensions.get(name)?.get("source")?.as_f64()? as usize);
    // An AVIF image is not read, but then the warning names it.
    let formats =
        ["EXT_texture_webp", "KHR_texture_basisu", "MSFT_texture_dds", "EXT_texture_avif"];
    let image = texture.source.or_else(|| formats.into_iter().find_map(other));
    let sampler = texture.sampler.map(|index| item(&document.samplers, index, "sampler"));
    Ok((image.with_context(|| format!("texture {index} has no image"))?, sampler.transpose()?))
}

fn map(mut map: Map, texture_use: &TextureUse, sampler: Option<&Sampler>) -> Map {
    let transform = &texture_use.extensions.transform;
    let scale = transform.scale.map_or(Vec2::ONE, Vec2::from);
    map.uv_set = transform.tex_coord.unwrap_or(texture_use.tex_coord);
    // The angle is counter-clockwise in the image, whose V points down.
    map.transform =
        Affine2::from_scale_angle_translation(scale, -transform.rotation, transform.offset.into());

    let Some(sampler) = sampler else { return map };
    // The codes are OpenGL's.
    map.wrap = [sampler.wrap_s, sampler.wrap_t].map(|code| match code {
        Some(33071) => Wrap::Clamp,
        Some(33648) => Wrap::Mirror,
        _ => Wrap::Repeat,
    });
    const NEAREST: u32 = 9728;
    const LINEAR: u32 = 9729;
    const NEAREST_MIPMAP_NEAREST: u32 = 9984;
    const LINEAR_MIPMAP_NEAREST: u32 = 9985;
    const NEAREST_MIPMAP_LINEAR: u32 = 9986;
    let nearest_for = |code: Option<u32>, codes: &[u32]| match code {
        Some(code) if codes.contains(&code) => Filter::Nearest,
        _ => Filter::Linear,
    };
    map.filters = Filters {
        magnify: nearest_for(sampler.mag_filter, &[NEAREST]),
        minify: nearest_for(
            sampler.min_filter,
            &[NEAREST, NEAREST_MIPMAP_NEAREST, NEAREST_MIPMAP_LINEAR],
        ),
        mipmap: nearest_for(sampler.min_filter, &[NEAREST_MIPMAP_NEAREST, LINEAR_MIPMAP_NEAREST]),
    };
    map.mipmaps = !matches!(sampler.min_filter, Some(NEAREST | LINEAR));
    map
}

fn note_not_drawn(source: &schema::Material, notes: &mut Notes) {
    if source.extensions.specular.as_ref().is_some_and(|it| it.specular_texture.is_some()) {
        notes.not_drawn("specular strength maps");
    }
    for (name, members) in &source.extensions.others {
        let Some((_, effect)) = name.split_once("_materials_") else { continue };
        // Exporters also write the effects that are turned off.
        if members[format!("{effect}Factor")].as_f64() != Some(0.0) {
            notes.not_drawn(&effect.replace('_', " "));
        }
    }
}
