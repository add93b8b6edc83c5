//! Decides how each part of a mesh is drawn: by which shaders, with which maps and constants.
//! Each gets only what it needs, so that a timing tells what the scene really costs.

use std::sync::Arc;

use anyhow::Result;
use bytemuck::{Pod, Zeroable};
use glam::{Affine2, Vec3};

use super::uniforms::{self, Material};
use crate::scene::lightmap::BakeTarget;
use crate::scene::maps::MapChoice;
use crate::scene::material::AlphaMode;
use crate::scene::mesh::{Faces, Part};
use crate::scene::texture::Texture;
use crate::scene::{ColorSpace, Content, LightKind, LightingStage, Precision, Setup};
use crate::shader::variant::Features;

/// A pair of shaders that draws a mesh.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Program {
    Unlit,
    VertexLit,
    Mixed,
    PixelLit,
    BakedLit,
    GBuffer,
    Shadow,
}

/// The specialization constants, in the order of their `constant_id`s. A `bool` takes four bytes.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
pub(super) struct Constants {
    directional_lights: u32,
    point_lights: u32,
    spot_lights: u32,
    ranged_lights: u32,
    pixel_lights: u32,
    vertex_highlights: u32,
    emissive: u32,
    metallic: u32,
    occluded: u32,
    maps_on_second_uvs: u32,
    transformed_maps: u32,
    two_sided: u32,
    one_material: u32,
    white_specular: u32,
    baked_ambient: u32,
    gamma_space: u32,
}

impl Constants {
    /// Those for baking a part that is drawn with these. Its metalness is applied as it is drawn.
    pub fn for_baking(self) -> Self {
        Self {
            metallic: 0,
            emissive: 0,
            two_sided: 0,
            maps_on_second_uvs: 0,
            transformed_maps: 0,
            ..self
        }
    }
}

/// All that a part asks of its pipeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Shading {
    pub program: Program,
    pub features: Features,
    pub constants: Constants,
}

/// One part, ready to be given its GPU objects.
pub(super) struct ShadedPart<'a> {
    pub shading: Shading,
    /// How it is drawn into the shadow map, if there is one.
    pub caster: Option<Shading>,
    pub uniforms: uniforms::Part,
    /// The maps that are read, in the order of [`crate::scene::material::Material::slots`].
    pub maps: [Option<&'a Arc<Texture>>; 6],
}

/// How each part of `content` is drawn in `setup`.
pub(super) fn of_parts<'a>(content: &'a Content, setup: &Setup) -> Result<Vec<ShadedPart<'a>>> {
    content.check_material_names(&setup.settings)?;
    let defaults = setup.settings.model.defaults()?;
    let ambient = content.ambient(&setup.world).in_space(setup.settings.color_space);
    let mut parts = Vec::new();
    for (part, index) in content.mesh.parts.iter().zip(0..) {
        let (program, chosen) = (program(part, setup), setup.world.material.maps);
        let per_vertex = MapChoice { normal: false, roughness: false, ..chosen };
        let read = match program {
            Program::Unlit => MapChoice::NONE,
            Program::VertexLit => per_vertex,
            Program::BakedLit
                if !has_unbaked_light(setup) && content.environment_in(&setup.world).is_none() =>
            {
                per_vertex
            }
            _ => chosen,
        };
        let material = |read: MapChoice| {
            let resolved = content.material_of(part, setup, &defaults, read);
            Material { ambient, ..Material::new(&resolved, &setup.world.material, index) }
        };
        let (material, maps) =
            ([material(read), material(per_vertex)], content.maps_of(part, read));
        let uv_transforms =
            maps.map(|map| map.map_or(Zeroable::zeroed(), |it| uniforms::uv_transform(it)));
        parts.push(ShadedPart {
            shading: shading(program, content, part, setup, &material[0], maps),
            caster: setup.has_shadows().then(|| caster(content, part, setup)),
            uniforms: uniforms::Part {
                material: material[0],
                mean_material: material[1],
                uv_transforms,
            },
            maps,
        });
    }
    // All that draw into a G-buffer must agree on its images.
    let needs_room = |Shading { program, features, .. }: Shading| {
        program == Program::GBuffer
            && (features.roughness_map || features.specular_map || features.emission_map)
    };
    if parts.iter().any(|part| needs_room(part.shading)) {
        let shadings = parts.iter_mut().map(|part| &mut part.shading);
        shadings.for_each(|it| it.features.gbuffer_maps = it.program == Program::GBuffer);
    }
    Ok(parts)
}

fn program(part: &Part, Setup { world, settings }: &Setup) -> Program {
    let material = &part.material;
    match settings.stage_for(&material.name) {
        _ if material.unlit => Program::Unlit,
        // A G-buffer holds one surface a pixel, so it has no room for one that is seen through.
        LightingStage::Deferred if material.alpha_mode != AlphaMode::Blend => Program::GBuffer,
        _ if !settings.model.is_lit() => Program::Unlit,
        LightingStage::Baked => Program::BakedLit,
        LightingStage::Vertex => Program::VertexLit,
        LightingStage::Mixed if settings.pixel_lights() == 0 => Program::VertexLit,
        LightingStage::Mixed if (settings.pixel_lights() as usize) < world.lights.len() => {
            Program::Mixed
        }
        _ => Program::PixelLit,
    }
}

fn shading(
    program: Program,
    content: &Content,
    part: &Part,
    setup: &Setup,
    material: &Material,
    maps: [Option<&Arc<Texture>>; 6],
) -> Shading {
    let [textured, normal_map, roughness_map, specular_map, emission_map, occlusion_map] =
        maps.map(|map| map.is_some());
    let bits = |test: fn(&Texture) -> bool| bits(maps.map(|map| map.is_some_and(|it| test(it))));
    let maps_on_second_uvs = bits(|map| map.uv_set > 0);
    let transformed_maps = bits(|map| map.uv_transform != Affine2::IDENTITY);
    let (alpha_mode, both_faces) =
        (part.material.alpha_mode, setup.world.faces_of(part) == Faces::Both);
    let mut features = Features {
        textured,
        normal_map,
        roughness_map,
        specular_map,
        emission_map,
        occlusion_map,
        colored: part.colored,
        both_faces,
        second_uvs: maps_on_second_uvs != 0,
        uv_transforms: transformed_maps != 0,
        alpha_mask: matches!(alpha_mode, AlphaMode::Mask { .. }),
        alpha_blend: alpha_mode == AlphaMode::Blend,
        vertex_alpha: alpha_mode != AlphaMode::Opaque && !content.mesh.alphas.is_empty(),
        ..Default::default()
    };
    let mut constants = Constants {
        maps_on_second_uvs,
        transformed_maps,
        two_sided: both_faces.into(),
        ..Default::default()
    };
    if matches!(
        program,
        Program::VertexLit | Program::Mixed | Program::PixelLit | Program::BakedLit
    ) {
        add_lighting(&mut features, &mut constants, content, setup, [material]);
        constants.occluded |= u32::from(occlusion_map);
    }
    if matches!(program, Program::VertexLit | Program::Mixed) {
        features.matte_vertices = !setup.settings.vertex_highlights;
        constants.vertex_highlights = setup.settings.vertex_highlights.into();
    }
    if program == Program::BakedLit {
        add_baking(&mut features, &mut constants, setup);
    }
    if program == Program::Mixed {
        constants.pixel_lights = setup.settings.pixel_lights();
    }
    if matches!(program, Program::Mixed | Program::BakedLit) {
        let mut per_pixel = setup.world.ranked_lights().take(constants.pixel_lights as usize);
        features.point_lights = per_pixel.any(|light| light.kind != LightKind::Directional);
    }
    Shading { program, features, constants }
}

/// Adds what it takes to light any of the `materials`.
fn add_lighting<'a>(
    features: &mut Features,
    constants: &mut Constants,
    content: &Content,
    setup: &Setup,
    materials: impl IntoIterator<Item = &'a Material>,
) {
    let world = &setup.world;
    let count = |kind: LightKind| world.lights_of(kind).count() as u32;
    constants.directional_lights = count(LightKind::Directional);
    constants.point_lights = count(LightKind::Point);
    constants.spot_lights = count(LightKind::Spot);
    constants.ranged_lights = bits(world.ranked_lights().map(|light| light.range.is_some()));
    constants.white_specular = (!features.specular_map).into();
    for material in materials {
        constants.white_specular &= u32::from(material.specular == Vec3::ONE);
        constants.emissive |= u32::from(material.emission != Vec3::ZERO);
        constants.metallic |= u32::from(material.metalness > 0.0);
        constants.occluded |= u32::from(material.occlusion < 1.0);
    }
    features.point_lights = constants.point_lights + constants.spot_lights > 0;
    features.metallic = constants.metallic != 0;
    features.environment = content.environment_in(world).is_some();
    features.shadows = setup.has_shadows();
    features.half = setup.settings.precision == Precision::Half;
}

/// Adds what the baked stage takes, to what lighting does.
fn add_baking(features: &mut Features, constants: &mut Constants, setup: &Setup) {
    let Setup { world, settings } = setup;
    constants.pixel_lights = settings.unbaked_lights().min(world.lights.len() as u32);
    features.shadows &= constants.pixel_lights > 0;
    features.encoding = !settings.bakes();
    features.vertex_bake = settings.bake.target == BakeTarget::Vertex;
    features.unbaked_light = has_unbaked_light(setup);
    // Metalness dims only the lamps and occlusion only the ambient, so there one sum cannot hold both.
    let is_plain = !features.environment && constants.metallic == 0 && constants.occluded == 0;
    constants.baked_ambient = (is_plain || features.encoding).into();
    constants.gamma_space = (features.encoding && settings.color_space == ColorSpace::Gamma).into();
}

/// Whether the baked stage has lamps to do per pixel, or an encoding that looks at the surface.
fn has_unbaked_light(Setup { world, settings }: &Setup) -> bool {
    let encoding_names = |word| !settings.bakes() && settings.bake.encoding.names(word);
    (settings.unbaked_lights() > 0 && !world.lights.is_empty())
        || encoding_names("normal")
        || encoding_names("eye_distance")
}

/// A number whose bit `i` is the `i`th of `flags`.
fn bits(flags: impl IntoIterator<Item = bool>) -> u32 {
    flags.into_iter().enumerate().map(|(bit, flag)| u32::from(flag) << bit).sum()
}

/// A shadow map holds no colours and no partial cover, so blending counts as a mask there.
fn caster(content: &Content, part: &Part, setup: &Setup) -> Shading {
    let has_holes = part.material.alpha_mode != AlphaMode::Opaque;
    let maps = content.maps_of(part, MapChoice::NONE).map(|map| map.filter(|_| has_holes));
    let mut shading = shading(Program::Shadow, content, part, setup, &Material::zeroed(), maps);
    shading.features =
        Features { colored: false, alpha_mask: has_holes, alpha_blend: false, ..shading.features };
    shading
}

/// What lighting a G-buffer takes, or `None` if none of the `parts` draws into one.
pub(super) fn of_gbuffer(
    parts: &[ShadedPart],
    content: &Content,
    setup: &Setup,
) -> Option<(Features, Constants)> {
    let deferred = || parts.iter().filter(|part| part.shading.program == Program::GBuffer);
    let mut features = Features {
        gbuffer_maps: deferred().next()?.shading.features.gbuffer_maps,
        roughness_map: deferred().any(|part| part.shading.features.roughness_map),
        specular_map: deferred().any(|part| part.shading.features.specular_map),
        occlusion_map: deferred().any(|part| part.shading.features.occlusion_map),
        ..Default::default()
    };
    let mut constants = Constants {
        one_material: (parts.len() == 1).into(),
        occluded: features.occlusion_map.into(),
        ..Default::default()
    };
    let materials = deferred().map(|part| &part.uniforms.material);
    add_lighting(&mut features, &mut constants, content, setup, materials);
    Some((features, constants))
}
