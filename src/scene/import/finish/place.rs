//! Fits a mesh into the unit sphere, and joins the positions that coincide.

use anyhow::{Result, ensure};
use foldhash::{HashMap, HashMapExt};
use glam::DVec3;
use rayon::prelude::*;

use crate::scene::import::raw::{NONE, RawMesh};

/// Positions are one if they round to the same point of a grid with this many steps to the radius.
/// That closes seams that differ by rounding, and is far below a pixel at any size we draw.
const WELD_STEPS: f64 = 1_000_000.0;

/// Afterwards each position is used and distinct, so triangles that touch share an index.
/// Triangles with no area are gone, and neither they nor unused positions affect the fit.
pub fn fit_and_weld(raw: &mut RawMesh) -> Result<()> {
    drop_degenerate(raw)?;
    let positions = &mut raw.positions;
    let mut is_used = vec![false; positions.values.len()];
    for &index in &positions.indices {
        is_used[index as usize] = true;
    }
    let all = positions.values.iter().zip(&is_used);
    let used = all.clone().filter(|(_, used)| **used).map(|(at, _)| *at);
    let low = used.clone().fold(DVec3::MAX, DVec3::min);
    let high = used.clone().fold(DVec3::MIN, DVec3::max);
    let centre = low.midpoint(high);
    let radius = used
        .map(|at| at.distance_squared(centre))
        .fold(0.0, f64::max)
        .sqrt();
    ensure!(
        radius.is_normal(),
        "its coordinates are too large or too small to scale"
    );

    let mut welded = Vec::new();
    let mut by_cell = HashMap::with_capacity(is_used.len().min(raw.triangle_materials.len()));
    let new_index: Vec<u32> = all
        .map(|(&position, &used)| {
            if !used {
                return NONE;
            }
            let position = (position - centre) / radius;
            // 21 bits an axis make a key that is quick to hash.
            let cell = ((position + 1.0) * WELD_STEPS + 0.5)
                .as_uvec3()
                .as_u64vec3();
            let cell = cell.x << 42 | cell.y << 21 | cell.z;
            *by_cell.entry(cell).or_insert_with(|| {
                welded.push(position);
                welded.len() as u32 - 1
            })
        })
        .collect();
    positions.values = welded;
    for index in &mut positions.indices {
        *index = new_index[*index as usize];
    }
    // Welding collapses the thinnest slivers.
    drop_degenerate(raw)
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
    }
    Ok(())
}
