//! Where a ray meets a mesh, which tells what lies under the pointer or before a camera.

use glam::DVec3;
use rayon::prelude::*;

use super::mesh::{Faces, Mesh};

/// How many times `direction` leads from `origin` to the nearest triangle that is drawn from that
/// side. `faces` beats each part's own. One ray is too few to repay building a tree.
pub fn cast(mesh: &Mesh, faces: Option<Faces>, origin: DVec3, direction: DVec3) -> Option<f64> {
    let hits = mesh.parts.par_iter().flat_map(|part| {
        let indices = &mesh.indices[part.indices.start as usize..part.indices.end as usize];
        let faces = faces.unwrap_or(part.faces);
        indices.as_chunks::<3>().0.par_iter().filter_map(move |triangle| {
            let corners = triangle.map(|index| mesh.positions[index as usize].as_dvec3() - origin);
            hit(corners, direction, faces)
        })
    });
    hits.min_by(f64::total_cmp)
}

/// A ray from the origin passes through a triangle if it is on the same side of all three edges.
fn hit([a, b, c]: [DVec3; 3], direction: DVec3, faces: Faces) -> Option<f64> {
    let sides = [a.cross(b), b.cross(c), c.cross(a)].map(|edge| edge.dot(direction));
    let meets_front = sides.iter().all(|&side| side <= 0.0);
    let meets_back = sides.iter().all(|&side| side >= 0.0);
    let along = a.dot(b.cross(c)) / sides.iter().sum::<f64>();
    let is_drawn = meets_front || (meets_back && faces == Faces::Both);
    (is_drawn && along > 0.0 && along.is_finite()).then_some(along)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::Shape;

    #[test]
    fn a_ray_meets_the_near_side_of_a_sphere_and_from_inside_only_back_faces() {
        let (sphere, mut rng) = (Shape::Sphere.mesh(3000), fastrand::Rng::with_seed(3));
        for _ in 0..20 {
            let out = DVec3::from([(); 3].map(|()| rng.f64() - 0.5)).normalize();
            assert!((cast(&sphere, None, 3.0 * out, -2.0 * out).unwrap() - 1.0).abs() < 0.01);
            assert_eq!(cast(&sphere, None, 3.0 * out, out), None);
            assert_eq!(cast(&sphere, None, DVec3::ZERO, out), None);
            assert!(cast(&sphere, Some(Faces::Both), DVec3::ZERO, out).unwrap() > 0.99);
        }
    }
}
