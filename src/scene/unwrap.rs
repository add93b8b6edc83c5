//! Gives each triangle a place of its own in a lightmap.

use anyhow::{Result, bail, ensure};
use glam::{UVec2, Vec2, Vec3, uvec2, vec2};
use rayon::prelude::*;
use uvunwrap::{Density, MeshInput, Options, Packing, Stage};

use super::lightmap::DEFAULT_SIZE;
use super::mesh::Mesh;
use super::order;

/// Normals further apart than about 2° make a crease. The light jumps there, so filtering must not
/// blend across it.
const CREASE_COSINE: f32 = 0.9995;

/// Whether the mesh's second texture coordinates are fit to bake into. They often are not: an
/// engine gives each object the whole square, or the set is for some other map.
pub fn has_lightmap_uvs(mesh: &Mesh) -> bool {
    const SIDE: usize = 512;
    let uvs = &mesh.second_uvs;
    if uvs.is_empty() || !uvs.iter().all(|uv| (*uv - 0.5).abs().max_element() <= 0.501) {
        return false;
    }
    let mut taken = vec![false; SIDE * SIDE];
    let (mut covered, mut twice, mut area, mut unmapped_area) = (0, 0, 0.0, 0.0);
    for triangle in mesh.indices.as_chunks::<3>().0 {
        let [p, q, r] = triangle.map(|index| mesh.positions[index as usize]);
        let corners = triangle.map(|index| uvs[index as usize] * SIDE as f32);
        let own_area = f64::from((q - p).cross(r - p).length());
        area += own_area;
        if (corners[1] - corners[0]).perp_dot(corners[2] - corners[0]) == 0.0 {
            unmapped_area += own_area;
        }
        for texel in texels_within(corners, SIDE as u32) {
            let was_taken =
                std::mem::replace(&mut taken[texel.y as usize * SIDE + texel.x as usize], true);
            *(if was_taken { &mut twice } else { &mut covered }) += 1;
        }
        if twice > SIDE * SIDE / 1000 {
            return false;
        }
    }
    covered > 1000 * twice && unmapped_area <= 1e-3 * area
}

/// The texels of a square of this `side` whose centres are strictly inside the triangle.
fn texels_within([a, b, c]: [Vec2; 3], side: u32) -> impl Iterator<Item = UVec2> {
    let low = a.min(b).min(c).as_uvec2();
    let high = a.max(b).max(c).ceil().as_uvec2().min(UVec2::splat(side));
    let texels = (low.y..high.y).flat_map(move |y| (low.x..high.x).map(move |x| uvec2(x, y)));
    texels.filter(move |texel| {
        let centre = texel.as_vec2() + 0.5;
        let edges = [(a, b), (b, c), (c, a)];
        let sides = Vec3::from(edges.map(|(from, to)| (to - from).perp_dot(centre - from)));
        sides.min_element() > 1e-3 || sides.max_element() < -1e-3
    })
}

/// A mesh, cut into charts that lie flat and side by side.
pub struct Unwrapped {
    /// The same triangles, with the vertices along the cuts doubled.
    pub mesh: Mesh,
    /// Each vertex's place in the lightmap.
    pub uvs: Vec<Vec2>,
    /// The lightmap's size, with any empty rows left off.
    pub size: UVec2,
}

/// Unwraps `mesh` for a lightmap of this `side`. With none given, the lightmap grows where the mesh
/// has more charts than the default holds. `proceed` hears the share done, and stops it by failing.
pub fn unwrap(
    mesh: &Mesh,
    side: Option<u32>,
    proceed: &(dyn Fn(f64) -> Result<()> + Sync),
) -> Result<Unwrapped> {
    // What is baked can depend on the material, so no chart spans two parts.
    let parts = mesh.parts.iter().zip(0..);
    let parts = Vec::from_iter(parts.flat_map(|(part, at)| vec![at; part.indices.len() / 3]));
    let creases = creases(mesh);
    let input = MeshInput {
        face_materials: Some(&parts),
        seams: Some(creases.as_chunks().0),
        ..MeshInput::new(bytemuck::cast_slice(&mesh.positions), &mesh.indices)
    };
    let options = Options {
        density: Density::Auto { page_size: side.unwrap_or(DEFAULT_SIZE) },
        // Filtering reaches one texel beyond a chart.
        padding: 1,
        packing: Packing::Fast,
        // Flatter charts are quicker to solve, and our seams do not show.
        max_chart_angle: 45.0,
        ..Default::default()
    };
    let stopped = std::sync::OnceLock::new();
    let atlas = uvunwrap::generate_with_progress(&[input], &options, |progress| {
        let share = match progress.stage {
            Stage::Segmenting => 0.0,
            Stage::Parameterizing => 0.2 + 0.6 * progress.done as f64 / parts.len() as f64,
            _ => 0.8,
        };
        proceed(share).map_err(|error| stopped.set(error)).is_ok()
    });
    if let Some(error) = stopped.into_inner() {
        return Err(error);
    }
    let mut atlas = match atlas {
        Ok(atlas) => atlas,
        Err(error) => {
            bail!("cannot unwrap the mesh ({error}): raise --lightmap-size, or use --bake vertex")
        }
    };

    // Charts that overflow the page are on further pages, which we lay side by side.
    let columns = f64::from(atlas.page_count).sqrt().ceil().max(1.0) as u32;
    let pages = uvec2(columns, atlas.page_count.div_ceil(columns).max(1));
    let size = uvec2(atlas.width, atlas.height).max(UVec2::ONE) * pages;
    ensure!(
        atlas.page_count <= if side.is_some() { 1 } else { 16 },
        "the mesh's {} charts need a lightmap of about {} texels a side: raise --lightmap-size, or use --bake vertex",
        atlas.chart_count,
        size.x
    );
    let output = atlas.meshes.swap_remove(0);
    let uv = |vertex: &uvunwrap::OutputVertex| {
        let page = vertex.page.unwrap_or(0);
        let corner = vec2((page % columns) as f32, (page / columns) as f32);
        (corner + Vec2::from(vertex.uv)) / pages.as_vec2()
    };
    let mut mesh = Mesh { indices: output.indices, ..mesh.clone() };
    order::gather_vertices(&mut mesh, &Vec::from_iter(output.vertices.iter().map(|it| it.xref)));
    Ok(Unwrapped { mesh, uvs: output.vertices.iter().map(uv).collect(), size })
}

/// For the edge that starts at each corner, whether the normals on its two sides differ.
fn creases(mesh: &Mesh) -> Vec<bool> {
    let place = |vertex: usize| (mesh.positions[vertex] + 0.0).to_array().map(f32::to_bits);
    let ends = |corner: usize| {
        let next = corner - corner % 3 + (corner + 1) % 3;
        let mut ends = [corner, next].map(|corner| mesh.indices[corner] as usize);
        ends.sort_by_key(|&vertex| place(vertex));
        ends
    };
    // Sorting brings together the triangles that share an edge.
    let corners = (0..mesh.indices.len()).into_par_iter();
    let mut edges: Vec<_> = corners.map(|corner| (ends(corner).map(place), corner)).collect();
    edges.par_sort_unstable();
    let mut creases = vec![false; mesh.indices.len()];
    for pair in edges.windows(2).filter(|pair| pair[0].0 == pair[1].0) {
        let normals = |at: usize| ends(pair[at].1).map(|it| mesh.normals[it].normalize_or_zero());
        let mut at_ends = normals(0).into_iter().zip(normals(1));
        creases[pair[0].1] = at_ends.any(|(one, other)| one.dot(other) < CREASE_COSINE);
    }
    creases
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::Shape;

    #[test]
    fn an_unwrap_keeps_the_triangles_and_is_fit_to_bake_into_unless_it_is_folded() {
        for (shape, _) in Shape::NAMED {
            let mesh = shape.mesh(600);
            let Unwrapped { mesh: mut cut, uvs, .. } =
                unwrap(&mesh, Some(256), &|_| Ok(())).unwrap();
            let corners = |mesh: &Mesh| {
                let corner = |&at: &u32| (mesh.positions[at as usize], mesh.normals[at as usize]);
                Vec::from_iter(mesh.indices.iter().map(corner))
            };
            assert_eq!(corners(&cut), corners(&mesh));
            cut.second_uvs = uvs.clone();
            assert!(has_lightmap_uvs(&cut), "{shape:?}");
            let spoilers: [fn(Vec2) -> Vec2; 3] =
                [|uv| (uv - 0.45).abs(), |uv| 2.0 * uv, |uv| uv.with_y(0.0)];
            for spoil in spoilers {
                cut.second_uvs = uvs.iter().copied().map(spoil).collect();
                assert!(!has_lightmap_uvs(&cut), "{shape:?}");
            }
        }
    }

    #[test]
    fn an_unwrap_can_be_stopped() {
        let stopped = unwrap(&Shape::Knot.mesh(600), None, &|_| bail!("enough"));
        assert_eq!(stopped.err().unwrap().to_string(), "enough");
    }
}
