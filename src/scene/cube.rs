//! A picture of all directions, on the six faces of a cube.

use glam::{Vec2, Vec3, vec2, vec3};
use rayon::prelude::*;

/// One mip level of a cube map.
#[derive(Clone, Debug)]
pub struct Cube {
    /// A face's width and height in texels.
    pub side: u32,
    /// The faces +X, −X, +Y, −Y, +Z and −Z, each row by row, as Vulkan lays them out.
    pub texels: Vec<Vec3>,
}

impl Cube {
    /// The cube whose texels have the `color` of their unit directions.
    pub fn from_fn(side: u32, color: impl Fn(Vec3) -> Vec3 + Sync) -> Self {
        let texel = |index: u32| color(point(side, index).normalize());
        Self { side, texels: (0..6 * side * side).into_par_iter().map(texel).collect() }
    }

    /// The cube of half the size, each texel the mean of four.
    pub fn halved(&self) -> Self {
        let side = self.side as usize;
        let mut texels = Vec::with_capacity(self.texels.len() / 4);
        for rows in self.texels.chunks(2 * side) {
            let mean =
                |x: usize| (rows[x] + rows[x + 1] + rows[side + x] + rows[side + x + 1]) / 4.0;
            texels.extend((0..side).step_by(2).map(mean));
        }
        Self { side: self.side / 2, texels }
    }

    /// Each texel's unit direction, its share of the whole sphere, and its colour.
    pub fn samples(&self) -> impl Iterator<Item = (Vec3, f32, Vec3)> {
        // A texel far from the middle of its face is further away, and seen at a slant.
        let solid_angle = |point: Vec3| point.length_recip().powi(3);
        let points = (0..self.texels.len() as u32).map(|index| point(self.side, index));
        let total: f64 = points.clone().map(|point| f64::from(solid_angle(point))).sum();
        let sample = move |(point, &color): (Vec3, &Vec3)| {
            (point.normalize(), solid_angle(point) / total as f32, color)
        };
        points.zip(&self.texels).map(sample)
    }

    /// The colour in `direction`, blended from the four nearest texels of its face.
    pub fn sample(&self, direction: Vec3) -> Vec3 {
        let (Vec3 { x, y, z }, size) = (direction, direction.abs());
        let (face, across) = if size.x >= size.y && size.x >= size.z {
            (usize::from(x < 0.0), vec2(-z / x, -y / size.x))
        } else if size.y >= size.z {
            (2 + usize::from(y < 0.0), vec2(x / size.y, z / y))
        } else {
            (4 + usize::from(z < 0.0), vec2(x / z, -y / size.z))
        };
        let (side, last) = (self.side as usize, self.side as f32 - 1.0);
        let place =
            (across * (0.5 * self.side as f32) + 0.5 * last).clamp(Vec2::ZERO, Vec2::splat(last));
        let (left, top) = (place.x as usize, place.y as usize);
        let (right, bottom) = ((left + 1).min(side - 1), (top + 1).min(side - 1));
        let row = |y: usize| {
            let start = (face * side + y) * side;
            self.texels[start + left].lerp(self.texels[start + right], place.x - left as f32)
        };
        row(top).lerp(row(bottom), place.y - top as f32)
    }
}

/// The middle of a texel, on the cube from −1 to 1.
fn point(side: u32, index: u32) -> Vec3 {
    let [u, v] =
        [index % side, index / side % side].map(|at| (2 * at + 1) as f32 / side as f32 - 1.0);
    match index / (side * side) {
        0 => vec3(1.0, -v, -u),
        1 => vec3(-1.0, -v, u),
        2 => vec3(u, 1.0, v),
        3 => vec3(u, -1.0, -v),
        4 => vec3(u, -v, 1.0),
        _ => vec3(-u, -v, -1.0),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cube_of_directions_gives_back_the_direction_that_it_is_asked() {
        let (cube, mut rng) =
            (Cube::from_fn(64, |direction| direction), fastrand::Rng::with_seed(8));
        let halved = cube.halved();
        for _ in 0..2000 {
            let direction = Vec3::from([(); 3].map(|()| rng.f32() - 0.5)).normalize();
            assert!(cube.sample(3.0 * direction).abs_diff_eq(direction, 0.015), "{direction}");
            assert!(halved.sample(direction).abs_diff_eq(direction, 0.03), "{direction}");
        }
    }
}
