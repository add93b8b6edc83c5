//! What the importers read and the renderer does not draw.

use glam::Vec3;

use crate::scene::material::AlphaMode;
use crate::scene::mesh::Mesh;
use crate::scene::texture::Filter;

/// Puts each map's mean in its place, and says what is lost.
pub fn fit_to_renderer(mesh: &mut Mesh, warnings: &mut Vec<String>) {
    let mut lost = std::collections::BTreeSet::new();
    for material in mesh.parts.iter_mut().map(|part| &mut part.material) {
        let texture = material.texture.as_deref();
        let features = [
            (material.normal_map.is_some(), "normal maps"),
            (material.roughness_map.is_some(), "roughness maps"),
            (material.specular_map.is_some(), "specular maps"),
            (material.emission_map.is_some(), "emission maps"),
            (material.occlusion_map.is_some(), "occlusion maps"),
            (material.alpha_mode != AlphaMode::Opaque, "transparency"),
            (material.has_metal(), "metalness"),
            (material.unlit, "unlit materials"),
            (texture.is_some_and(|it| it.filters.magnify == Filter::Nearest), "nearest filtering"),
        ];
        lost.extend(features.into_iter().filter_map(|(is_used, name)| is_used.then_some(name)));
        material.emission = material.emission.filter(|_| material.emission_map.is_none());
        material.roughness = material.mean_roughness();
        let shine = material.mean_metalness() * (1.0 - material.roughness.unwrap_or(1.0));
        let mean = material.specular_map.as_ref().map_or(Vec3::ONE, |map| map.decoded_mean);
        let albedo = material.albedo.unwrap_or(Vec3::ONE);
        material.specular = material.specular.map(|color| (color * mean).lerp(albedo, shine));
    }
    if !lost.is_empty() {
        warnings.push(format!("not drawn: {}", Vec::from_iter(lost).join(", ")));
    }
}
