//! The built-in meshes. Each is one or more grids of quads, bent into shape.

use std::f32::consts::{FRAC_1_SQRT_2, PI, TAU};

use glam::{Vec2, Vec3};

use super::mesh::{Faces, Mesh, Part};
use super::{bricks, order};

/// A grid is listed in strips of this many quads. Two rows of a strip's vertices fit the smallest
/// post-transform cache, so each row is still there for the next.
const STRIP_WIDTH: u32 = 5;

/// A built-in mesh.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// Radius 1.
    Sphere,
    /// A ring that faces +Z.
    Torus,
    /// A tube tied in a trefoil.
    Knot,
    /// Flat faces with sharp edges.
    Cube,
    /// A square that faces +Z.
    Plane,
    /// The cube, with maps that make it a brick wall.
    Bricks,
}

impl Shape {
    /// All, with their names.
    pub const NAMED: [(Self, &str); 6] = [
        (Self::Sphere, "sphere"),
        (Self::Torus, "torus"),
        (Self::Knot, "knot"),
        (Self::Cube, "cube"),
        (Self::Plane, "plane"),
        (Self::Bricks, "bricks"),
    ];

    /// Few enough triangles that the stages differ at a glance.
    pub fn default_triangles(self) -> u32 {
        match self {
            Self::Sphere => 360,
            Self::Torus => 500,
            Self::Knot => 1200,
            Self::Cube | Self::Bricks => 48,
            Self::Plane => 32,
        }
    }

    /// The shape with about this many `triangles`, or the fewest that still make it, in cache order.
    pub fn mesh(self, triangles: u32) -> Mesh {
        let quads = triangles as f32 / 2.0;
        // The columns and rows of a grid that is `aspect` times as long as it is tall.
        let divide = |quads: f32, aspect: f32, least: f32| {
            let rows = (quads / aspect).sqrt().round().max(least);
            [(quads / rows).floor().max(least * aspect.sqrt()) as u32, rows as u32]
        };
        let mut mesh = Mesh::default();
        match self {
            Self::Sphere => {
                let [columns, rows] = divide(quads, 2.0, 2.0);
                // The two rows at the poles have half as many triangles, so they count as one.
                add_grid(&mut mesh, [columns.max(3), rows + 1], sphere);
            }
            Self::Torus => add_grid(&mut mesh, divide(quads, 2.4, 3.0), torus),
            Self::Knot => add_grid(&mut mesh, divide(quads, 9.0, 3.0), knot),
            Self::Plane => add_grid(&mut mesh, divide(quads, 1.0, 1.0), |uv| {
                (square(uv, Vec3::Z, Vec3::Y) * FRAC_1_SQRT_2, Vec3::Z)
            }),
            Self::Cube | Self::Bricks => {
                let [_, side] = divide(quads / 6.0, 1.0, 1.0);
                for normal in Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
                    let up = if normal.y == 0.0 { Vec3::Y } else { Vec3::NEG_Z * normal.y };
                    add_grid(&mut mesh, [side; 2], |uv| {
                        ((normal + square(uv, normal, up)) / 3_f32.sqrt(), normal)
                    });
                    if self == Self::Bricks {
                        mesh.tangents.resize(mesh.positions.len(), up.cross(normal).extend(1.0));
                    }
                }
            }
        }
        mesh.parts.push(Part {
            indices: 0..mesh.indices.len() as u32,
            material: if self == Self::Bricks {
                bricks::MATERIAL.clone()
            } else {
                Default::default()
            },
            faces: if self == Self::Plane { Faces::Both } else { Faces::Front },
            colored: false,
        });
        order::order_vertices(&mut mesh);
        mesh
    }
}

/// Adds a grid whose `surface` gives a position and a normal. From the front, U runs right and V down.
fn add_grid(mesh: &mut Mesh, [columns, rows]: [u32; 2], surface: impl Fn(Vec2) -> (Vec3, Vec3)) {
    let first = mesh.positions.len() as u32;
    for row in 0..=rows {
        for column in 0..=columns {
            let uv = Vec2::new(column as f32 / columns as f32, row as f32 / rows as f32);
            let (position, normal) = surface(uv);
            mesh.positions.push(position);
            mesh.normals.push(normal);
            mesh.uvs.push(uv);
        }
    }
    // Down one strip and up the next. All one way, a border's vertices would keep one distance
    // from their neighbours in the list, and at some sizes push them out of lavapipe's cache.
    for (strip, left) in (0..columns).step_by(STRIP_WIDTH as usize).enumerate() {
        for row in (0..rows).map(|step| if strip % 2 == 0 { step } else { rows - 1 - step }) {
            for column in left..columns.min(left + STRIP_WIDTH) {
                let top = first + row * (columns + 1) + column;
                let bottom = top + columns + 1;
                for triangle in [[top, bottom, top + 1], [top + 1, bottom, bottom + 1]] {
                    let [a, b, c] = triangle.map(|index| mesh.positions[index as usize]);
                    // At a pole, two corners are one point.
                    if a != c && b != c {
                        mesh.indices.extend(triangle);
                    }
                }
            }
        }
    }
}

/// A point on the unit circle. `fract` makes a full turn end exactly where it began: no crack.
fn circle(turns: f32) -> Vec2 {
    Vec2::from_angle(TAU * turns.fract())
}

fn sphere(uv: Vec2) -> (Vec3, Vec3) {
    let ring = (PI * uv.y.min(1.0 - uv.y)).sin() * circle(uv.x);
    // The seam is at the back.
    let point = Vec3::new(-ring.y, (PI * uv.y).cos(), -ring.x);
    (point, point)
}

fn torus(uv: Vec2) -> (Vec3, Vec3) {
    let (outward, tube) = (circle(uv.x).extend(0.0), circle(uv.y));
    let normal = outward * tube.x - Vec3::Z * tube.y;
    (0.68 * outward + 0.32 * normal, normal)
}

fn knot(uv: Vec2) -> (Vec3, Vec3) {
    // The path winds twice round the Z axis and three times through the hole of a torus.
    let (around, through, tube) = (circle(2.0 * uv.x), circle(3.0 * uv.x), circle(uv.y));
    let (major, minor) = (0.55, 0.26);
    let outward = Vec3::new(-around.y, around.x, 0.0);
    let away = outward * through.x + Vec3::Z * through.y;
    let forward = 2.0 * (major + minor * through.x) * Vec3::Z.cross(outward)
        + 3.0 * minor * (Vec3::Z * through.x - outward * through.y);
    let normal = away * tube.x + forward.normalize().cross(away) * tube.y;
    (major * outward + minor * away + (1.0 - major - minor) * normal, normal)
}

/// A point of the square from -1 to 1 that faces `normal`.
fn square(uv: Vec2, normal: Vec3, up: Vec3) -> Vec3 {
    up.cross(normal) * (2.0 * uv.x - 1.0) + up * (1.0 - 2.0 * uv.y)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shapes_are_ordered_as_well_as_files_are() {
        for (shape, name) in Shape::NAMED {
            for triangles in [5000, 200_000] {
                let own = shape.mesh(triangles);
                let mut optimized = own.clone();
                order::optimize(&mut optimized);
                // Vertices in the cache, and vertices and triangles in a batch, on three kinds of GPU.
                for [cache, batch, group] in [[32, 32, 32], [14, 64, 128], [128, 0, 0]] {
                    let shaded = |mesh: &Mesh| {
                        meshopt::analyze_vertex_cache(
                            &mesh.indices,
                            mesh.positions.len(),
                            cache,
                            batch,
                            group,
                        )
                        .acmr
                    };
                    assert!(shaded(&own) < 1.06 * shaded(&optimized), "{name} {triangles} {cache}");
                }
            }
        }
    }

    #[test]
    fn shapes_have_the_size_asked_for_and_wind_with_their_normals() {
        let mut rng = fastrand::Rng::with_seed(4);
        for (shape, name) in Shape::NAMED {
            assert!(shape.mesh(1).triangle_count() >= 2);
            for wanted in (0..10).map(|_| rng.u32(1000..20_000)) {
                let mesh = shape.mesh(wanted);
                let share = mesh.triangle_count() as f32 / wanted as f32;
                assert!((share - 1.0).abs() < 0.12, "{name} {wanted}");
                assert!(mesh.positions.iter().all(|point| point.length() < 1.0001));
                assert!(mesh.normals.iter().all(|normal| normal.is_normalized()));
                for triangle in mesh.indices.as_chunks::<3>().0 {
                    let [a, b, c] = triangle.map(|index| mesh.positions[index as usize]);
                    assert!(
                        (b - a).cross(c - a).dot(mesh.normals[triangle[0] as usize]) > 0.0,
                        "{name}"
                    );
                }
            }
        }
    }
}
