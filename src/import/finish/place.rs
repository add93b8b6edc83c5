//! Fits a mesh into the unit sphere, and joins the positions that coincide.

use anyhow::{Result, ensure};
use glam::DVec3;
use rayon::prelude::*;

use crate::import::raw::{Attribute, NONE, RawMesh};
use crate::scene::mesh::Placement;

/// Positions are one if they round to the same point of a grid with this many steps to the radius.
/// That closes seams that differ by rounding, and is far below a pixel at any size we draw.
const WELD_STEPS: f64 = 1_000_000.0;

/// Afterwards triangles with no area are gone, and neither they nor unused positions affect the fit.
pub fn fit(raw: &mut RawMesh) -> Result<Placement> {
    drop_degenerate(raw)?;
    let mut is_used = vec![false; raw.positions.values.len()];
    for &index in &raw.positions.indices {
        is_used[index as usize] = true;
    }
    if is_used.contains(&false) {
        let itself = |index: usize| if is_used[index] { index as u32 } else { NONE };
        merge(&mut raw.positions, (0..is_used.len()).map(itself).collect());
    }
    fit_positions(&mut raw.positions.values)
}

/// Afterwards each position of a fitted mesh is distinct, so triangles that touch share an index.
pub fn weld(raw: &mut RawMesh) -> Result<()> {
    let first_in_cell = first_in_cell(&raw.positions.values);
    if first_in_cell.iter().copied().ne(0..first_in_cell.len() as u32) {
        merge(&mut raw.positions, first_in_cell);
        // Welding collapses the thinnest slivers.
        drop_degenerate(raw)?;
    }
    Ok(())
}

/// Moves positions that were fitted by their `own` placement to where `wanted` puts them.
pub fn refit(positions: &mut [DVec3], own: Placement, wanted: Placement) -> Result<()> {
    let scale = own.radius / wanted.radius;
    let offset = (own.centre - wanted.centre) / wanted.radius;
    ensure!(
        (scale as f32).is_normal() && (offset.abs() + scale).as_vec3().is_finite(),
        "its size or position is too far from that of the mesh it is to line up with"
    );
    positions.par_iter_mut().for_each(|at| *at = *at * scale + offset);
    Ok(())
}

fn fit_positions(positions: &mut [DVec3]) -> Result<Placement> {
    let bounds = (DVec3::MAX, DVec3::MIN);
    let (low, high) = positions.iter().fold(bounds, |(low, high), &at| (low.min(at), high.max(at)));
    let centre = low.midpoint(high);
    let distances = positions.iter().map(|at| at.distance_squared(centre));
    let radius = distances.fold(0.0, f64::max).sqrt();
    ensure!(radius.is_normal(), "its coordinates are too large or too small to scale");
    positions.par_iter_mut().for_each(|at| *at = (*at - centre) / radius);
    Ok(Placement { centre, radius })
}

/// For each position, the first one that rounds to the same grid point.
fn first_in_cell(positions: &[DVec3]) -> Vec<u32> {
    let cell = |(index, &position): (usize, &DVec3)| {
        // 21 bits an axis make one key.
        let cell = ((position + 1.0) * WELD_STEPS + 0.5).as_uvec3().as_u64vec3();
        (cell.x << 42 | cell.y << 21 | cell.z, index as u32)
    };
    // Sorting beats a hash table here, which would miss the CPU's cache at every position.
    let mut cells: Vec<(u64, u32)> = positions.par_iter().enumerate().map(cell).collect();
    cells.par_sort_unstable_by_key(|&(cell, _)| cell);
    let mut first: Vec<u32> = (0..positions.len() as u32).collect();
    for same in cells.chunk_by(|a, b| a.0 == b.0).filter(|same| same.len() > 1) {
        let indices = same.iter().map(|&(_, index)| index);
        let lowest = indices.clone().fold(NONE, u32::min);
        indices.for_each(|index| first[index as usize] = lowest);
    }
    first
}

/// Each position's target is itself to stay, an earlier position to join it, or `NONE` to go.
fn merge(positions: &mut Attribute<DVec3>, mut targets: Vec<u32>) {
    let mut kept = 0;
    for index in 0..targets.len() {
        if targets[index] as usize == index {
            positions.values[kept] = positions.values[index];
            targets[index] = kept as u32;
            kept += 1;
        } else if targets[index] != NONE {
            targets[index] = targets[targets[index] as usize];
        }
    }
    positions.values.truncate(kept);
    positions.values.shrink_to_fit();
    for index in &mut positions.indices {
        *index = targets[*index as usize];
    }
}

fn drop_degenerate(raw: &mut RawMesh) -> Result<()> {
    let keep: Vec<bool> = (0..raw.triangle_count())
        .into_par_iter()
        .map(|triangle| raw.area_vector(triangle) != DVec3::ZERO)
        .collect();
    ensure!(keep.contains(&true), "it has no triangles with any area");
    if keep.contains(&false) {
        let retain = |list: &mut Vec<u32>, per_triangle: usize| {
            let mut at = 0..;
            list.retain(|_| at.next().is_some_and(|at| keep[at / per_triangle]));
        };
        raw.index_lists().for_each(|list| retain(list, 3));
        retain(&mut raw.triangle_materials, 1);
        retain(&mut raw.smoothing_groups, 1);
    }
    Ok(())
}
