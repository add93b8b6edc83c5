//! The ways in which the mouse and the keys move a camera.

use glam::{DQuat, DVec2, DVec3};

use crate::scene::Camera;

/// Radians for each point that the pointer is dragged.
const ORBIT_SPEED: f64 = 0.008;
const LOOK_SPEED: f64 = 0.004;

/// Circles the target.
pub fn orbit(camera: Camera, drag: DVec2) -> Camera {
    let forward = turned(&camera, ORBIT_SPEED * drag);
    Camera { eye: camera.target - forward * camera.distance(), ..camera }
}

/// Turns where it stands.
pub fn look_around(camera: Camera, drag: DVec2) -> Camera {
    let forward = turned(&camera, LOOK_SPEED * drag);
    Camera { target: camera.eye + forward * camera.distance(), ..camera }
}

/// The line of sight, turned right and down by these `angles`.
fn turned(camera: &Camera, angles: DVec2) -> DVec3 {
    let (up, right) = (camera.up.normalize(), camera.orientation() * DVec3::X);
    // Short of the poles, where the picture would spin.
    let pitch = (camera.forward().dot(up).clamp(-1.0, 1.0).asin() - angles.y).clamp(-1.55, 1.55);
    let level = DQuat::from_axis_angle(up, -angles.x) * up.cross(right);
    level * pitch.cos() + up * pitch.sin()
}

/// Slides so that what is at the target's depth goes from one place in the picture `to` another.
pub fn pan(camera: Camera, from: DVec2, to: DVec2) -> Camera {
    let [from, to] = [from, to].map(|place| camera.unproject(place, camera.distance()));
    moved(camera, from - to)
}

/// Multiplies the distance by `factor`, while what shows at `place` stays there. The mesh's
/// `radius` sets the limits.
pub fn zoom(camera: Camera, place: DVec2, factor: f64, radius: f64) -> Camera {
    let distance = camera.distance();
    let next = (distance * factor).clamp(distance.min(1e-4 * radius), distance.max(500.0 * radius));
    let anchor = camera.unproject(place, distance);
    let [eye, target] = [camera.eye, camera.target].map(|at| anchor.lerp(at, next / distance));
    Camera { eye, target, ..camera }
}

/// Takes a `step` right, up and forward. Up is the world's, as in a level editor.
pub fn fly(camera: Camera, step: DVec3) -> Camera {
    let right = camera.orientation() * DVec3::X;
    moved(camera, step.x * right + step.y * camera.up.normalize() + step.z * camera.forward())
}

fn moved(camera: Camera, offset: DVec3) -> Camera {
    Camera { eye: camera.eye + offset, target: camera.target + offset, ..camera }
}

/// Drops the digits that no pixel shows, so that a copied command is fit to read.
pub fn rounded(camera: Camera) -> Camera {
    let span = camera.distance() * f64::from(camera.fov.min(45.0)) / 45.0;
    let steps = 10_f64.powf((5.0 - span.log10()).floor().max(0.0));
    // Adding zero turns -0 into 0.
    let [eye, target] = [camera.eye, camera.target].map(|at| (at * steps).round() / steps + 0.0);
    Camera { eye, target, ..camera }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_move_keeps_what_it_should() {
        let mut rng = fastrand::Rng::with_seed(4);
        for _ in 0..300 {
            let [eye, target, up, any] =
                [(); 4].map(|()| DVec3::from([(); 3].map(|()| 2.0 * rng.f64() - 1.0)));
            let (camera, place) = (Camera { eye, target, up, fov: 60.0 }, any.truncate());
            let under_pointer = camera.unproject(place, camera.distance());
            let shows_at = |camera: Camera| camera.project(under_pointer).0;

            let nearer = zoom(camera, place, 0.5, 1.0);
            assert!(shows_at(nearer).abs_diff_eq(place, 1e-9));
            assert!((nearer.distance() - 0.5 * camera.distance()).abs() < 1e-9);
            assert!(shows_at(pan(camera, place, DVec2::X)).abs_diff_eq(DVec2::X, 1e-9));
            assert!(shows_at(rounded(camera)).abs_diff_eq(place, 1e-3));

            let circled = orbit(camera, 50.0 * place);
            assert!((circled.distance() - camera.distance()).abs() < 1e-9);
            assert!(orbit(camera, DVec2::ZERO).forward().dot(camera.forward()) > 0.999);
            // Looking to the right moves the picture to the left.
            assert!(look_around(camera, DVec2::X).project(target).0.x < 0.0);
        }
    }
}
