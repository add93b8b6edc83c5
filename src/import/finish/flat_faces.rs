//! Finds the flat faces of a machined part, which smoothing would bend toward their narrow bevels.

use glam::Vec3;

use super::groups::{Buckets, Sets};
use super::normals::{CREASE_ANGLE, Face};
use crate::import::raw::{Attribute, FLAT, NONE};

/// Triangles whose normals are closer than this lie in one plane.
const COPLANAR_DISTANCE: f32 = 1e-3;
/// A point whose faces all lie within this angle of their mean bends none of them visibly.
const VISIBLE_BEND: f32 = 1_f32.to_radians();
/// A flat face is this many times as large as each plane that it would be smoothed with. The strips
/// of a cylinder are not: each has neighbours of its own size.
const AREA_RATIO: f32 = 4.0;
/// A neighbour within this angle starts a fillet, which is tangent to the face. Past it, a chamfer.
const FILLET_ANGLE: f32 = 16_f32.to_radians();
/// How many of a point's other corners each one is compared with, so that the work stays linear.
const REACH: usize = 16;

/// Moves the triangles of flat faces to the group [`FLAT`], and gives fillets their normal where
/// they meet. `evenness` is the cosine of each point's bend.
pub fn keep_flat(
    points: &[u32],
    evenness: &[f32],
    faces: &mut [Face],
    normals: &mut Attribute<Vec3>,
) {
    let unbent = VISIBLE_BEND.cos();
    let is_bent = |point: u32| evenness[point as usize] < unbent;
    let corners = points.iter().copied().zip(0..);
    let is_open = |corner: u32| faces[corner as usize / 3].group == NONE;
    let around = Buckets::new(
        evenness.len(),
        corners.filter(|&(point, corner)| is_bent(point) && is_open(corner)),
    );

    let mut planes = Sets::default();
    planes.reset(faces.len());
    let mut any_plane = false;
    for_each_pair(&around, |a, b| {
        if faces[a / 3].normal.distance_squared(faces[b / 3].normal) < COPLANAR_DISTANCE.powi(2) {
            planes.join(a / 3, b / 3);
            any_plane = true;
        }
    });
    if !any_plane {
        return;
    }
    let plane_of = Vec::from_iter((0..faces.len()).map(|triangle| planes.root(triangle) as u32));
    let mut sizes = vec![Plane::default(); faces.len()];
    for (face, &plane) in faces.iter().zip(&plane_of) {
        sizes[plane as usize].area += face.area;
        sizes[plane as usize].triangles += 1;
    }
    let smooth = CREASE_ANGLE.cos();
    for_each_pair(&around, |a, b| {
        let [plane_a, plane_b] = [a, b].map(|corner| plane_of[corner / 3] as usize);
        if plane_a != plane_b && faces[a / 3].normal.dot(faces[b / 3].normal) >= smooth {
            for (plane, other) in [(plane_a, plane_b), (plane_b, plane_a)] {
                sizes[plane].largest_neighbour =
                    sizes[plane].largest_neighbour.max(sizes[other].area);
            }
        }
    });

    let mut any_flat = false;
    for (face, &plane) in faces.iter_mut().zip(&plane_of) {
        if sizes[plane as usize].is_flat_face() {
            face.group = FLAT;
            any_flat = true;
        }
    }
    if any_flat {
        join_fillets(&around, faces, normals);
    }
}

/// Triangles that touch and lie in one plane.
#[derive(Clone, Default)]
struct Plane {
    area: f32,
    triangles: u32,
    largest_neighbour: f32,
}

impl Plane {
    fn is_flat_face(&self) -> bool {
        let neighbour = self.largest_neighbour;
        self.triangles > 1 && neighbour > 0.0 && self.area >= AREA_RATIO * neighbour
    }
}

fn join_fillets(around: &Buckets, faces: &[Face], normals: &mut Attribute<Vec3>) {
    let tangent = FILLET_ANGLE.cos();
    for_each_pair(around, |a, b| {
        for (corner, other) in [(a, b), (b, a)] {
            let (face, flat) = (&faces[corner / 3], &faces[other / 3]);
            let is_fillet =
                face.group == NONE && flat.group == FLAT && face.normal.dot(flat.normal) > tangent;
            if is_fillet && normals.indices[corner] == NONE {
                normals.indices[corner] = normals.add(flat.normal);
            }
        }
    });
}

/// Visits pairs of corners that lie at one point.
fn for_each_pair(around: &Buckets, mut visit: impl FnMut(usize, usize)) {
    for corners in around.iter() {
        for (place, &a) in corners.iter().enumerate() {
            for &b in &corners[place.saturating_sub(REACH)..place] {
                visit(a as usize, b as usize);
            }
        }
    }
}
