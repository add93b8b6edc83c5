//! Makes the normals that a file lacks: by its smoothing groups, or smooth but for sharp edges.

use std::f32::consts::PI;

use glam::{DVec3, Vec3};
use rayon::prelude::*;

use super::flat_faces;
use super::groups::{Buckets, Sets};
use crate::import::raw::{Attribute, FLAT, NONE, RawMesh};

/// Faces that meet at more than this keep their edge. It is just under a chamfer's 45°.
pub const CREASE_ANGLE: f32 = 44_f32.to_radians();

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
    let mut faces: Vec<Face> = (0..raw.triangle_count())
        .into_par_iter()
        .map(|triangle| Face::new(raw, triangle))
        .collect();
    if faces.iter().any(|face| face.group != FLAT) {
        smooth(raw, &mut faces);
    } else {
        give_flat_normals(&faces, &mut raw.normals);
    }
}

fn give_flat_normals(faces: &[Face], normals: &mut Attribute<Vec3>) {
    for (face, corners) in faces.iter().zip(normals.indices.as_chunks_mut::<3>().0) {
        if face.group == FLAT && corners.contains(&NONE) {
            let normal = normals.values.len() as u32;
            normals.values.push(face.normal);
            *corners = corners.map(|index| if index == NONE { normal } else { index });
        }
    }
}

fn smooth(raw: &mut RawMesh, faces: &mut [Face]) {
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
    // For each point, the cosine of the angle by which a face strays farthest from that mean.
    let mut evenness = vec![1.0_f32; point_count];
    for (corner, &point) in points.iter().enumerate() {
        let cosine = faces[corner / 3].normal.dot(means[point as usize]);
        evenness[point as usize] = evenness[point as usize].min(cosine);
    }
    // Faces within half the crease angle of their mean are within the whole angle of each other.
    let close_to_mean = (CREASE_ANGLE / 2.0).cos();
    let mut may_crease = Vec::from_iter(evenness.iter().map(|&cosine| cosine < close_to_mean));

    flat_faces::keep_flat(points, &evenness, faces, &mut raw.normals);
    if faces.iter().any(|face| face.group != NONE) {
        give_flat_normals(faces, &mut raw.normals);
        let mut groups = vec![None; point_count];
        for (corner, &point) in points.iter().enumerate() {
            let group = faces[corner / 3].group;
            may_crease[point as usize] |= *groups[point as usize].get_or_insert(group) != group;
        }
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
        fan.join_smooth_neighbours(corners, &raw.positions.indices, faces);
        fan.give_normals(corners, faces, &mut raw.normals);
    }
}

/// What smoothing needs to know of a triangle.
pub struct Face {
    pub normal: Vec3,
    pub area: f32,
    /// Its smoothing group.
    pub group: u32,
    angles: [f32; 3],
}

impl Face {
    fn new(raw: &RawMesh, triangle: usize) -> Self {
        let [a, b, c] = raw.triangle(triangle);
        let [ab, bc, ca] = [b - a, c - b, a - c].map(|edge| edge.as_vec3());
        // An edge too short for a float has no angle.
        let [at_a, at_b] = [ab.angle_between(-ca), bc.angle_between(-ab)].map(|at| at.max(0.0));
        let area_vector = raw.area_vector(triangle);
        Self {
            normal: area_vector.normalize_or(DVec3::Z).as_vec3(),
            area: area_vector.length() as f32 / 2.0,
            group: raw.smoothing_groups.get(triangle).copied().unwrap_or(NONE),
            angles: [at_a, at_b, (PI - at_a - at_b).max(0.0)],
        }
    }

    fn is_smooth_with(&self, other: &Self) -> bool {
        match self.group {
            group if group != other.group || group == FLAT => false,
            NONE => self.normal.dot(other.normal) >= CREASE_ANGLE.cos(),
            _ => true,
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
        let face = |place: usize| &faces[corners[place] as usize / 3];
        for same_edge in self.spokes.chunk_by(|a, b| a.0 == b.0) {
            for (count, &(_, a)) in same_edge.iter().enumerate() {
                // A sheet with a back has four faces on an edge. Looking no further keeps this linear.
                for &(_, b) in same_edge[..count].iter().rev().take(3) {
                    if face(a).is_smooth_with(face(b)) {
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
