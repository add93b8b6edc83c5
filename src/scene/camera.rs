//! A camera that looks at the origin.

use glam::dcamera::rh::{proj, view};
use glam::{DMat4, DQuat, DVec3, Quat, Vec3};

/// Where we look from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// Its position.
    pub eye: Vec3,
    /// The vertical field of view, in degrees.
    pub fov: f32,
}

impl Camera {
    /// World space to the camera's, in which it looks along -Z.
    pub fn view_from_world(&self) -> DMat4 {
        let eye = self.eye.as_dvec3();
        // Straight above or below, +Y cannot be up. We take the limit of tilting there from +Z.
        let on_axis = eye.x.hypot(eye.z) < 1e-7 * eye.y.abs();
        let up = if on_axis { DVec3::NEG_Z * eye.y.signum() } else { DVec3::Y };
        view::look_at_mat4(eye, DVec3::ZERO, up)
    }

    /// Turns the camera's own axes (right, up, back) into the world's.
    pub fn orientation(&self) -> Quat {
        DQuat::from_mat4(&self.view_from_world()).inverse().as_quat().normalize()
    }

    /// World space to Vulkan's clip space: Y down, and depth from 0 to 1. The depth range hugs a
    /// sphere of `radius`, which spends all its precision on the mesh.
    pub fn clip_from_world(&self, aspect: f64, radius: f64) -> DMat4 {
        let distance = self.eye.as_dvec3().length();
        // The second margin outlasts the rounding of the matrix to `f32`.
        let reach = 1.01 * radius + 1e-4 * distance;
        let near = (distance - reach).max(1e-3 * distance.min(radius));
        let fov = f64::from(self.fov).to_radians();
        proj::vulkan::perspective(fov, aspect, near, distance + reach) * self.view_from_world()
    }

    /// The share of the picture's height that a sphere of `radius` spans, up to all of it.
    pub fn share_of_height(&self, radius: f64) -> f64 {
        let half_angle = (radius / self.eye.as_dvec3().length()).min(1.0).asin();
        (half_angle.tan() / (f64::from(self.fov) / 2.0).to_radians().tan()).min(1.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_mesh_stays_within_the_depth_range_from_anywhere() {
        let mut rng = fastrand::Rng::with_seed(2);
        let mut direction = || Vec3::from([(); 3].map(|()| rng.f32() - 0.5)).normalize();
        let eyes: Vec<_> = (0..200).map(|step| direction() * 1.05_f32.powi(step + 1)).collect();
        for eye in eyes.into_iter().chain([Vec3::Y * 3.0, Vec3::NEG_Y * 3.0]) {
            let matrix = Camera { eye, fov: 45.0 }.clip_from_world(1.5, 1.0).as_mat4();
            for point in [direction(), eye.normalize(), -eye.normalize()] {
                assert!((0.0..1.0).contains(&matrix.project_point3(point).z), "{eye} {point}");
            }
        }
    }
}
