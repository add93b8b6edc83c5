//! Files give their lights in lux, candela or watts, and we have no tone mapping. So a file's lights
//! are scaled together, until the brighter of the surfaces that they reach are about white.

use glam::Vec3;

use super::LightKind;
use super::mesh::{Faces, Mesh};
use super::rig::FileLight;

const SAMPLES: usize = 2048;
/// The share of the lit surface that stays below white. The rest lies close to a lamp.
const BELOW_WHITE: f32 = 0.95;

/// A point on the mesh.
struct Sample {
    position: Vec3,
    normal: Vec3,
    faces: Faces,
}

/// Sorts `lights` by how much each gives to `mesh`, most first, and returns the factor that
/// exposes the first `drawn` of them.
pub fn rank_and_expose(lights: &mut [FileLight], drawn: usize, mesh: &Mesh) -> f32 {
    if lights.is_empty() {
        return 1.0;
    }
    let samples = samples(mesh);
    lights.sort_by_cached_key(|light| {
        // The root keeps a lamp that touches one wall from outranking one that fills the room.
        let total: f32 = samples.iter().map(|sample| arriving(light, sample).sqrt()).sum();
        // Positive floats sort as their bits do.
        std::cmp::Reverse(total.abs().to_bits())
    });
    let total = |sample| lights.iter().take(drawn).map(|light| arriving(light, sample)).sum();
    let mut lit: Vec<f32> = samples.iter().map(total).filter(|&total| total > 0.0).collect();
    lit.sort_by(f32::total_cmp);
    let white = lit.get((BELOW_WHITE * lit.len() as f32) as usize).copied().unwrap_or(1.0);
    // Two figures, so that the factor that we show is the very one that we use.
    format!("{:.1e}", 1.0 / white).parse().ok().filter(|it: &f32| it.is_normal()).unwrap_or(1.0)
}

/// What `light` gives to `sample`, in its strongest channel.
fn arriving(light: &FileLight, sample: &Sample) -> f32 {
    let (to_light, falloff) = match light.kind {
        LightKind::Directional => (light.vector, 1.0),
        _ => {
            let offset = light.vector - sample.position;
            let (to_light, squared) = (offset.normalize_or_zero(), offset.length_squared());
            let in_range = light.range.map_or(1.0, |range| 1.0 - (squared / range.powi(2)).powi(2));
            let in_cone = light.cone.map_or(1.0, |cone| cone.weights().dot(to_light.extend(1.0)));
            (to_light, in_range.max(0.0) * in_cone.clamp(0.0, 1.0).powi(2) / squared.max(1e-12))
        }
    };
    let facing = sample.normal.dot(to_light);
    let facing = if sample.faces == Faces::Both { facing.abs() } else { facing.max(0.0) };
    light.color.max_element() * falloff * facing
}

/// Points spread evenly over the mesh's area.
fn samples(mesh: &Mesh) -> Vec<Sample> {
    let triangles = mesh.parts.iter().flat_map(|part| {
        let indices = &mesh.indices[part.indices.start as usize..part.indices.end as usize];
        indices.as_chunks::<3>().0.iter().map(|triangle| {
            let [a, b, c] = triangle.map(|index| mesh.positions[index as usize]);
            (a, [b - a, c - a], part.faces)
        })
    });
    let area = |[u, v]: [Vec3; 2]| f64::from(u.cross(v).length());
    let step = triangles.clone().map(|(_, edges, _)| area(edges)).sum::<f64>() / SAMPLES as f64;
    let (mut samples, mut passed) = (Vec::new(), 0.0);
    for (corner, [u, v], faces) in triangles {
        passed += area([u, v]);
        while samples.len() < SAMPLES && (samples.len() as f64 + 0.5) * step < passed {
            // The R2 sequence fills a square evenly, and folding the square fills a triangle.
            let [s, t] = [0.754_877_7, 0.569_840_3].map(|it| (it * samples.len() as f32).fract());
            let [s, t] = if s + t > 1.0 { [1.0 - s, 1.0 - t] } else { [s, t] };
            let (position, normal) = (corner + s * u + t * v, u.cross(v).normalize_or_zero());
            samples.push(Sample { position, normal, faces });
        }
    }
    samples
}
