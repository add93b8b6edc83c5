//! The camera: what the user chose of it, and its matrices.

use glam::dcamera::rh::{proj, view};
use glam::{DMat4, DQuat, DVec2, DVec3};

/// The camera's flags. Whatever is `None` comes from the file's camera, or else frames the mesh.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct CameraChoice {
    /// The name or the index of one of the mesh file's cameras.
    pub from_file: Option<String>,
    /// Its position.
    pub eye: Option<DVec3>,
    /// What it looks at.
    pub target: Option<DVec3>,
    /// The direction that is up in the picture.
    pub up: Option<DVec3>,
    /// The vertical field of view, in degrees.
    pub fov: Option<f32>,
}

impl CameraChoice {
    /// `base`, with all that was chosen put over it.
    pub fn over(&self, base: Camera) -> Camera {
        // Someone who places the camera by hand counts from the origin.
        let by_hand = self.eye.is_some() && self.from_file.is_none();
        Camera {
            eye: self.eye.unwrap_or(base.eye),
            target: self.target.unwrap_or(if by_hand { DVec3::ZERO } else { base.target }),
            up: self.up.unwrap_or(base.up),
            fov: self.fov.unwrap_or(base.fov),
        }
    }
}

impl From<Camera> for CameraChoice {
    /// The fewest flags that give `camera`, whatever the mesh.
    fn from(Camera { eye, target, up, fov }: Camera) -> Self {
        let default = Camera::default();
        Self {
            from_file: None,
            eye: Some(eye),
            target: (target != default.target).then_some(target),
            up: (up != default.up).then_some(up),
            fov: (fov != default.fov).then_some(fov),
        }
    }
}

/// Where we look from. It is in `f64`, since a level may lie kilometres from its origin.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// Its position.
    pub eye: DVec3,
    /// What it looks at, and orbits.
    pub target: DVec3,
    /// The direction that is up in the picture.
    pub up: DVec3,
    /// The vertical field of view, in degrees.
    pub fov: f32,
}

impl Default for Camera {
    /// Frames the unit sphere.
    fn default() -> Self {
        Self { eye: DVec3::new(0.0, 0.0, 3.0), target: DVec3::ZERO, up: DVec3::Y, fov: 45.0 }
    }
}

impl Camera {
    /// From the eye to the target.
    pub fn distance(&self) -> f64 {
        self.eye.distance(self.target)
    }

    /// The unit vector along which it looks.
    pub fn forward(&self) -> DVec3 {
        (self.target - self.eye).normalize_or(DVec3::NEG_Z)
    }

    /// Turns the camera's own axes (right, up, back) into the world's.
    pub fn orientation(&self) -> DQuat {
        let (forward, mut up) = (self.forward(), self.up.normalize_or(DVec3::Y));
        // Looking straight up or down, `up` cannot be up. We take the limit of tilting there from +Z.
        if forward.cross(up).length() < 1e-7 {
            up = DQuat::from_rotation_arc(DVec3::Y, up) * DVec3::Z * forward.dot(up).signum();
        }
        DQuat::from_mat4(&view::look_at_mat4(DVec3::ZERO, forward, up)).inverse().normalize()
    }

    /// World space to the camera's, in which it looks along -Z.
    pub fn view_from_world(&self) -> DMat4 {
        DMat4::from_quat(self.orientation().inverse()) * DMat4::from_translation(-self.eye)
    }

    /// World space to Vulkan's clip space: Y down, and depth from 0 to 1. The depth range hugs a
    /// sphere of `radius` about the origin, which spends all its precision on the mesh.
    pub fn clip_from_world(&self, aspect: f64, radius: f64) -> DMat4 {
        let centre_depth = -self.eye.dot(self.forward());
        // The second margin outlasts the rounding of the matrix to `f32`.
        let reach = 1.01 * radius + 1e-4 * self.eye.length();
        // From inside the sphere, the target tells at what scale the user is looking.
        let near = (centre_depth - reach).max(1e-3 * self.distance().min(radius));
        let far = (centre_depth + reach).max(near + reach);
        let fov = f64::from(self.fov).to_radians();
        proj::vulkan::perspective(fov, aspect, near, far) * self.view_from_world()
    }

    /// The point at `depth` that shows at `place`. A place is counted from the picture's middle,
    /// with Y up, in units of half its height.
    pub fn unproject(&self, place: DVec2, depth: f64) -> DVec3 {
        self.eye + self.orientation() * (place * self.half_height()).extend(-1.0) * depth
    }

    /// The place and depth at which `point` shows. The depth is negative behind the camera.
    pub fn project(&self, point: DVec3) -> (DVec2, f64) {
        let seen = self.orientation().inverse() * (point - self.eye);
        (seen.truncate() / (seen.z.abs().max(f64::MIN_POSITIVE) * self.half_height()), -seen.z)
    }

    /// The share of the picture's height that a sphere of `radius` about the origin spans, up to
    /// all of it.
    pub fn share_of_height(&self, radius: f64) -> f64 {
        let half_angle = (radius / self.eye.length()).min(1.0).asin();
        (half_angle.tan() / self.half_height()).min(1.0)
    }

    /// Half the height of what it sees at depth 1.
    fn half_height(&self) -> f64 {
        (f64::from(self.fov) / 2.0).to_radians().tan()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn all_of_the_mesh_that_is_ahead_is_in_the_depth_range_and_where_project_says() {
        let mut rng = fastrand::Rng::with_seed(2);
        let mut direction = || DVec3::from([(); 3].map(|()| rng.f64() - 0.5)).normalize();
        let eyes: Vec<_> = (-60..200).map(|step| direction() * 1.05_f64.powi(step)).collect();
        for eye in eyes.into_iter().chain([DVec3::Y * 3.0, DVec3::NEG_Y * 3.0]) {
            for target in [DVec3::ZERO, direction()] {
                let camera = Camera { eye, target, ..Default::default() };
                let matrix = camera.clip_from_world(1.5, 1.0);
                for point in [direction(), target, camera.forward(), -camera.forward()] {
                    let (place, depth) = camera.project(point);
                    if depth > 0.002 {
                        let rounded = matrix.as_mat4().project_point3(point.as_vec3());
                        assert!((0.0..1.0).contains(&rounded.z), "{camera:?} {point}");
                        let clip = matrix.project_point3(point).truncate();
                        assert!((clip * DVec2::new(1.5, -1.0)).abs_diff_eq(place, 1e-6));
                        assert!(camera.unproject(place, depth).abs_diff_eq(point, 1e-6));
                    }
                }
            }
        }
    }
}
