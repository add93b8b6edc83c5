//! FBX's materials: its own Lambert and Phong, and the physically based ones of each program.
//!
//! In all of them a texture takes the place of its property's value.

use std::path::Path;

use glam::{Affine2, DVec3, Vec3};
use ufbx::{MaterialMap, Mesh, Node, Scene, ShaderType, Texture, WrapMode};

use crate::import::companion::{self, Companions};
use crate::import::maps::{Images, Map, Role, Source};
use crate::import::notes::Notes;
use crate::import::raw::{RawMaterial, transform_from_v_up};
use crate::scene::material::{DIELECTRIC_F0, Material, roughness_from_shininess};
use crate::scene::texture::Wrap;

/// The file's materials by their numbers, then one for faces that have none. Only those of the
/// `drawn` nodes are filled in.
pub fn convert<'a>(
    scene: &'a Scene,
    drawn: &[(&'a Node, &Mesh)],
    path: &Path,
    companions: &Companions,
    notes: &mut Notes,
) -> (Vec<RawMaterial>, Images<'a>) {
    let mut images = Images::default();
    // Every file is looked for, since it counts as the mesh's own even if it is not drawn.
    let mut add = |texture: &'a Texture| {
        let names = [&texture.raw_relative_filename, &texture.raw_absolute_filename];
        let [first, second] = if names[0].is_empty() { [names[1]; 2] } else { names };
        let find = |name: &[u8]| companions.find(path, name);
        let found = || find(first).or_else(|error| find(second).map_err(|_| error));
        let file = scene.texture_files.get(texture.file_index as usize);
        let embedded = [Some(&texture.content), file.map(|file| &file.content)];
        let source = match embedded.into_iter().flatten().find(|bytes| !bytes.is_empty()) {
            Some(bytes) => Ok(Source::Embedded(bytes[..].into())),
            None => found().map(|found| Source::File(found.real)),
        };
        images.add(companion::file_name(first), source)
    };
    let numbers = Vec::from_iter(scene.textures.iter().map(|texture| add(texture)));

    let mut materials = vec![None; scene.materials.len() + 1];
    for (node, mesh) in drawn {
        for source in &node.materials {
            materials[source.element.typed_id as usize].get_or_insert_with(|| {
                let mut raw = factors(source);
                raw.maps = maps(source, mesh, &numbers, notes);
                raw
            });
        }
    }
    (materials.into_iter().map(Option::unwrap_or_default).collect(), images)
}

fn is_physically_based(source: &ufbx::Material) -> bool {
    source.features.pbr.enabled || source.shader_type == ShaderType::BlenderPhong
}

/// Everything but the maps.
fn factors(source: &ufbx::Material) -> RawMaterial {
    let (pbr, fbx) = (&source.pbr, &source.fbx);
    let weight = number(&pbr.base_factor).unwrap_or(1.0);
    let mut material = Material {
        name: source.element.name.to_string(),
        albedo: color(&pbr.base_color).map(|color| (color * weight).saturate()),
        emission: weighted(&pbr.emission_color, &pbr.emission_factor),
        unlit: source.features.unlit.enabled,
        ..Material::default()
    };
    if is_physically_based(source) {
        material.specular = Some(DIELECTRIC_F0);
        if source.shader_type == ShaderType::E3DsMaxPbrSpecGloss {
            material.specular = weighted(&pbr.specular_color, &pbr.specular_factor);
            material.f0 = material.specular;
        }
        material.metalness = number(&pbr.metalness).unwrap_or(0.0).min(1.0);
        material.set_roughness(number(&pbr.roughness).unwrap_or(0.5).min(1.0));
    } else {
        material.shininess = number(&fbx.specular_exponent);
        material.roughness = material.shininess.map(roughness_from_shininess);
        let is_matte =
            source.shader_type == ShaderType::FbxLambert || material.shininess == Some(0.0);
        let specular = weighted(&fbx.specular_color, &fbx.specular_factor).filter(|_| !is_matte);
        material.specular = Some(specular.unwrap_or(Vec3::ZERO));
    }
    if texture(&pbr.normal_map).is_none() {
        material.normal_scale = number(&fbx.bump_factor).unwrap_or(1.0);
    }
    if opacity_map(source).is_none() {
        material.set_opacity(opacity(source));
    }
    let textured_albedo = Some(Vec3::splat(weight.min(1.0)));
    RawMaterial { material, textured_albedo, guess_alpha_mode: true, ..RawMaterial::default() }
}

fn opacity(source: &ufbx::Material) -> f32 {
    let fbx = &source.fbx;
    let stated = source.element.props.find_prop("Opacity").map(|it| it.value_vec4.x as f32);
    let transparency = color(&fbx.transparency_color).map_or(1.0, |it| it.element_sum() / 3.0)
        * number(&fbx.transparency_factor).unwrap_or(0.0);
    let opacity = stated.or(number(&source.pbr.opacity)).unwrap_or(1.0 - transparency);
    // Some exporters have the scale backward, and few authors mean a surface to vanish.
    if opacity > 0.0 { opacity.min(1.0) } else { 1.0 }
}

fn opacity_map(source: &ufbx::Material) -> Option<&Texture> {
    let fbx = &source.fbx;
    [&source.pbr.opacity, &fbx.transparency_color, &fbx.transparency_factor]
        .into_iter()
        .find_map(texture)
}

/// `images` has the number of each of the file's textures.
fn maps(source: &ufbx::Material, mesh: &Mesh, images: &[usize], notes: &mut Notes) -> Vec<Map> {
    let (pbr, fbx) = (&source.pbr, &source.fbx);
    let mut uses = vec![
        (Role::Color, texture(&pbr.base_color).or(texture(&fbx.diffuse_color))),
        (Role::Bump, [&pbr.normal_map, &fbx.normal_map, &fbx.bump].into_iter().find_map(texture)),
        (Role::Emission, texture(&pbr.emission_color)),
        (Role::Occlusion, texture(&pbr.ambient_occlusion)),
        (Role::Opacity, opacity_map(source)),
    ];
    if is_physically_based(source) {
        uses.push((Role::Roughness, texture(&pbr.roughness)));
        uses.push((Role::Glossiness, texture(&pbr.glossiness)));
        uses.push((Role::Metalness, texture(&pbr.metalness)));
        if source.shader_type == ShaderType::E3DsMaxPbrSpecGloss {
            uses.push((Role::Specular, texture(&pbr.specular_color)));
        }
    } else {
        uses.push((Role::Specular, texture(&fbx.specular_color).or(texture(&fbx.specular_factor))));
        uses.push((Role::Glossiness, texture(&fbx.specular_exponent)));
    }
    let uses = Vec::from_iter(uses.into_iter().filter_map(|(role, it)| Some((role, it?))));

    for connection in &source.textures {
        let id = |texture: &Texture| images[texture.element.typed_id as usize];
        let files = &connection.texture.file_textures;
        let is_drawn = |file: &Texture| uses.iter().any(|(_, used)| id(used) == id(file));
        if files.is_empty() || !files.into_iter().all(is_drawn) {
            notes.not_drawn(&format!("{} maps", connection.material_prop));
        }
    }
    let map = |(role, texture): (Role, &Texture)| {
        let m = &texture.texture_to_uv;
        let transform = [m.m00, m.m10, m.m01, m.m11, m.m03, m.m13].map(|value| value as f32);
        Map {
            wrap: [texture.wrap_u, texture.wrap_v]
                .map(|mode| if mode == WrapMode::Clamp { Wrap::Clamp } else { Wrap::Repeat }),
            uv_set: mesh.uv_sets.iter().position(|set| *set.name == *texture.uv_set).unwrap_or(0),
            transform: transform_from_v_up(Affine2::from_cols_array(&transform)),
            ..Map::new(role, images[texture.element.typed_id as usize])
        }
    };
    uses.into_iter().map(map).collect()
}

/// The image behind a property. Of a stack of layers, that is the first.
fn texture(property: &MaterialMap) -> Option<&Texture> {
    let texture = property.texture.as_ref().filter(|_| property.texture_enabled)?;
    Some(texture.file_textures.first()?)
}

fn number(property: &MaterialMap) -> Option<f32> {
    let value = property.value_vec4.x as f32;
    (property.has_value && value.is_finite()).then_some(value.max(0.0))
}

fn color(property: &MaterialMap) -> Option<Vec3> {
    let value = property.value_vec4;
    let color = DVec3::new(value.x, value.y, value.z).as_vec3();
    (property.has_value && color.is_finite()).then_some(color.max(Vec3::ZERO))
}

/// A colour times its factor. A texture makes either of them 1, since it multiplies the result.
fn weighted(color_property: &MaterialMap, factor: &MaterialMap) -> Option<Vec3> {
    let color = if texture(color_property).is_some() { Vec3::ONE } else { color(color_property)? };
    let factor = number(factor).filter(|_| texture(factor).is_none()).unwrap_or(1.0);
    Some((color * factor).min(Vec3::MAX))
}
