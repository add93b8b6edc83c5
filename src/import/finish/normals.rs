//! Makes the normals that a file lacks: smooth, but for sharp edges.

use std::f32::consts::PI;

use glam::Vec3;
use rayon::prelude::*;

use super::groups::{Buckets, Sets};
use crate::import::raw::{Attribute, NONE, RawMesh};

/// Faces that meet at more than this keep their edge. It is just under a chamfer's 45°.
const CREASE_ANGLE: f32 = 44_f32.to_radians();

/// Scales the file's normals to length 1, and forgets those that have no direction.
pub fn normalize_given(raw: &mut RawMesh) {
    let normals = &mut raw.normals;
    for normal in &mut normals.values {
        *normal = normal.as_dvec3().normalize_or_zero().as_vec3();
    }
    if normals.values.contains(&Vec3::ZERO) {
        for index in &mut normals.indices {
            if normals.values.get(*index as usize) == Some(&Vec3::ZERO) {
                *index = NONE;
            }
        }
    }
    if normals.indices.iter().all(|&index| index == NONE) {
        *normals = Default::default();
    }
}

/// Gives each corner without a normal the mean normal of the faces around it that no crease cuts
/// off. Faces count by their angle at the corner, so it does not matter how they were triangulated.
pub fn make_missing(raw: &mut RawMesh) {
    raw.normals.indices.resize(raw.positions.indices.len(), NONE);
    if !raw.normals.indices.contains(&NONE) {
        return;
    }
    let faces: Vec<Face> = (0..raw.triangle_count())
        .into_par_iter()
        .map(|triangle| Face::new(raw, triangle))
        .collect();
    let points = &raw.positions.indices;
    let point_count = raw.positions.values.len();

    // Most points lie on no crease, and all their corners share one normal.
    let mut means = vec![Vec3::ZERO; point_count];
    for (corner, &point) in points.iter().enumerate() {
        means[point as usize] += faces[corner / 3].weighted_normal(corner);
    }
    for mean in &mut means {
        *mean = mean.normalize_or_zero();
    }
    // Faces within half the crease angle of their mean are within the whole angle of each other.
    let close_to_mean = (CREASE_ANGLE / 2.0).cos();
    let mut may_crease = vec![false; point_count];
    for (corner, &point) in points.iter().enumerate() {
        may_crease[point as usize] |=
            faces[corner / 3].normal.dot(means[point as usize]) < close_to_mean;
    }
    let first_mean = raw.normals.values.len() as u32;
    raw.normals.values.extend(means);
    for (index, &point) in raw.normals.indices.iter_mut().zip(points) {
        if *index == NONE && !may_crease[point as usize] {
            *index = first_mean + point;
        }
    }
    if !may_crease.contains(&true) {
        return;
    }

    let creased = points.iter().copied().zip(0..).filter(|&(point, _)| may_crease[point as usize]);
    let mut fan = Fan::default();
    for corners in Buckets::new(point_count, creased).iter() {
        fan.join_smooth_neighbours(corners, &raw.positions.indices, &faces);
        fan.give_normals(corners, &faces, &mut raw.normals);
    }
}

struct Face {
    normal: Vec3,
    angles: [f32; 3],
}

impl Face {
    fn new(raw: &RawMesh, triangle: usize) -> Self {
        let [a, b, c] = raw.triangle(triangle);
        let [ab, bc, ca] = [b - a, c - b, a - c].map(|edge| edge.as_vec3());
        let (at_a, at_b) = (ab.angle_between(-ca), bc.angle_between(-ab));
        Self {
            normal: raw.area_vector(triangle).as_vec3().normalize_or(Vec3::Z),
            angles: [at_a, at_b, (PI - at_a - at_b).max(0.0)],
        }
    }

    fn weighted_normal(&self, corner: usize) -> Vec3 {
        self.normal * self.angles[corner % 3]
    }
}

/// The corners around one point, by their place in its list. The buffers serve point after point.
#[derive(Default)]
struct Fan {
    smooth: Sets,
    /// The far end of each edge that leaves the point, and the corner that it belongs to.
    spokes: Vec<(u32, usize)>,
    /// For each smooth set, its sum of normals and then that normal's index.
    normals: Vec<(Vec3, Option<u32>)>,
}

impl Fan {
    fn join_smooth_neighbours(&mut self, corners: &[u32], points: &[u32], faces: &[Face]) {
        self.spokes.clear();
        for (place, &corner) in corners.iter().enumerate() {
            let far_end = |step| points[(corner - corner % 3 + (corner + step) % 3) as usize];
            self.spokes.extend([(far_end(1), place), (far_end(2), place)]);
        }
        self.spokes.sort_unstable();

        self.smooth.reset(corners.len());
        let normal = |place: usize| faces[corners[place] as usize / 3].normal;
        for same_edge in self.spokes.chunk_by(|a, b| a.0 == b.0) {
            for (count, &(_, a)) in same_edge.iter().enumerate() {
                // A sheet with a back has four faces on an edge. Looking no further keeps this linear.
                for &(_, b) in same_edge[..count].iter().rev().take(3) {
                    if normal(a).dot(normal(b)) >= CREASE_ANGLE.cos() {
                        self.smooth.join(a, b);
                    }
                }
            }
        }
    }

    fn give_normals(&mut self, corners: &[u32], faces: &[Face], normals: &mut Attribute<Vec3>) {
        let corners = corners.iter().map(|&corner| corner as usize).enumerate();
        self.normals.clear();
        self.normals.resize(corners.len(), (Vec3::ZERO, None));
        for (place, corner) in corners.clone() {
            self.normals[self.smooth.root(place)].0 += faces[corner / 3].weighted_normal(corner);
        }
        for (place, corner) in corners {
            if normals.indices[corner] == NONE {
                let (sum, index) = &mut self.normals[self.smooth.root(place)];
                let add = || normals.add(sum.normalize_or(faces[corner / 3].normal));
                normals.indices[corner] = *index.get_or_insert_with(add);
            }
        }
    }
}
