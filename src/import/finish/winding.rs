//! Decides which side of each triangle is its front, and whether the mesh is closed.

use std::hash::BuildHasher;
use std::num::Wrapping;

use foldhash::quality::FixedState;
use rayon::prelude::*;

use super::groups::{Buckets, Sets};
use crate::import::raw::{NONE, RawMesh, Winding};

/// Winds the triangles of a welded mesh, and says whether it is closed.
pub fn orient(raw: &mut RawMesh) -> bool {
    if raw.winding == Winding::Final {
        return is_closed(raw);
    }
    let has_normals = !raw.normals.indices.is_empty();
    let votes = if has_normals { agree_with_normals(raw) } else { Vec::new() };
    let mut closed = is_closed(raw);
    if !closed && !has_normals {
        agree_with_neighbours(raw);
        closed = is_closed(raw);
    }
    if closed && raw.winding != Winding::Confirmed {
        turn_outward(raw, &votes);
    }
    closed
}

/// A triangle is flipped if its normals all point behind it. Where they differ, as smooth normals
/// do in a tight fold, it does what most of the mesh does: flipping it alone would tear a hole.
///
/// Returns 1 for each triangle that agreed with its normals, −1 if it did not, and else 0.
fn agree_with_normals(raw: &mut RawMesh) -> Vec<i8> {
    let votes: Vec<i8> = (0..raw.triangle_count())
        .into_par_iter()
        .map(|triangle| {
            let front = raw.area_vector(triangle);
            let normals = (0..3).filter_map(|corner| raw.normals.at(3 * triangle + corner));
            let (mut ahead, mut behind) = (false, false);
            for side in normals.map(|normal| normal.as_dvec3().dot(front)) {
                ahead |= side > 0.0;
                behind |= side < 0.0;
            }
            i8::from(ahead) - i8::from(behind)
        })
        .collect();
    let most_are_backward = votes.iter().map(|&vote| i64::from(vote)).sum::<i64>() < 0;
    for (triangle, &vote) in votes.iter().enumerate() {
        let has_normal = || raw.normals.at(3 * triangle).is_some();
        if vote < 0 || (vote == 0 && most_are_backward && has_normal()) {
            raw.flip(triangle);
        }
    }
    votes
}

/// A mesh is closed if each edge is crossed as often one way as the other. Adding a hash for one
/// way and subtracting it for the other finds that out with no table of edges.
fn is_closed(raw: &RawMesh) -> bool {
    let hasher = FixedState::default();
    let signed_hash = |from: u32, to: u32| {
        let hash = Wrapping(hasher.hash_one((from.min(to), from.max(to))));
        if from < to { hash } else { -hash }
    };
    let balance = raw
        .triangles()
        .par_iter()
        .map(|&[a, b, c]| signed_hash(a, b) + signed_hash(b, c) + signed_hash(c, a))
        .sum::<Wrapping<u64>>();
    balance.0 == 0
}

/// Gives each connected sheet the winding that most of its triangles have.
fn agree_with_neighbours(raw: &mut RawMesh) {
    // Member 2t is triangle t as it is, and 2t + 1 is the same triangle flipped. A set holds the
    // choices that go together.
    let mut choices = Sets::default();
    choices.reset(2 * raw.triangle_count());
    let mut any_clash = false;
    for_each_shared_edge(raw, |a, b, clash| {
        choices.join(2 * a, 2 * b + usize::from(clash));
        choices.join(2 * a + 1, 2 * b + usize::from(!clash));
        any_clash |= clash;
    });
    if !any_clash {
        return;
    }
    let mut support = vec![0_u32; 2 * raw.triangle_count()];
    for triangle in 0..raw.triangle_count() {
        support[choices.root(2 * triangle)] += 1;
    }
    for triangle in 0..raw.triangle_count() {
        // On a Möbius strip the two are one set, and nothing is flipped.
        let [kept, flipped] = [2 * triangle, 2 * triangle + 1].map(|choice| choices.root(choice));
        if (support[flipped], kept) > (support[kept], flipped) {
            raw.flip(triangle);
        }
    }
}

/// Visits each pair of triangles that have an edge to themselves, and says whether they clash:
/// neighbours with the same winding run along their edge in opposite directions.
fn for_each_shared_edge(raw: &RawMesh, mut visit: impl FnMut(usize, usize, bool)) {
    let indices = &raw.positions.indices;
    let edge = |corner: u32| {
        let next = corner - corner % 3 + (corner + 1) % 3;
        (indices[corner as usize], indices[next as usize])
    };
    let by_low_end = (0..indices.len() as u32).map(|corner| {
        let (from, to) = edge(corner);
        (from.min(to), corner)
    });
    let mut edges = Vec::new();
    for corners in Buckets::new(raw.positions.values.len(), by_low_end).iter() {
        edges.clear();
        edges.extend(corners.iter().map(|&corner| {
            let (from, to) = edge(corner);
            (from.max(to), corner as usize / 3, from < to)
        }));
        edges.sort_unstable_by_key(|&(high_end, ..)| high_end);
        for same_edge in edges.chunk_by(|a, b| a.0 == b.0) {
            if let &[(_, a, a_rises), (_, b, b_rises)] = same_edge {
                visit(a, b, a_rises == b_rises);
            }
        }
    }
}

/// Turns each shell that encloses a negative volume, normals and all. One whose normals agreed
/// with its winding, by their `votes`, is a room and stays as it is.
fn turn_outward(raw: &mut RawMesh, votes: &[i8]) {
    let mut shells = Sets::default();
    shells.reset(raw.positions.values.len());
    for &[a, b, c] in raw.triangles() {
        shells.join(a as usize, b as usize);
        shells.join(a as usize, c as usize);
    }
    let mut volumes = vec![0.0; raw.positions.values.len()];
    for triangle in 0..raw.triangle_count() {
        let [a, b, c] = raw.triangle(triangle);
        volumes[shells.root(raw.triangles()[triangle][0] as usize)] += a.dot(b.cross(c));
    }
    // Two sheets back to back enclose nothing, give or take rounding.
    let is_inside_out = |volume: f64| volume < -1e-12;
    if !volumes.iter().copied().any(is_inside_out) {
        return;
    }

    let mut agreement = vec![0_i32; volumes.len()];
    for (&[first, ..], &vote) in raw.triangles().iter().zip(votes) {
        agreement[shells.root(first as usize)] += i32::from(vote);
    }

    // Other shells may share a normal, so the turned ones use negated copies.
    let normal_count = raw.normals.values.len();
    raw.normals.values.extend_from_within(..);
    for normal in &mut raw.normals.values[normal_count..] {
        *normal = -*normal;
    }
    for triangle in 0..raw.triangle_count() {
        let shell = shells.root(raw.triangles()[triangle][0] as usize);
        if is_inside_out(volumes[shell]) && agreement[shell] <= 0 {
            raw.flip(triangle);
            let normals = raw.normals.indices.iter_mut().skip(3 * triangle).take(3);
            for index in normals.filter(|index| **index != NONE) {
                *index += normal_count as u32;
            }
        }
    }
}
