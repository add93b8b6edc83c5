//! The rings that show the lights in a cell, and by which they are dragged.

use egui::{Color32, Painter, Pos2, Rect, Stroke, vec2};
use glam::{DVec2, dvec2};

use crate::picture::theme::PAPER;
use crate::scene::color::encode_srgb;
use crate::scene::{Camera, ColorSpace, Light, LightKind};

/// The radius of the ball that directional lights lie on, over half the cell's height.
const BALL: f64 = 0.96;

/// `at` as a camera counts it: from the middle of `cell`, Y up, in units of half its height.
pub fn place_in(cell: Rect, at: Pos2) -> DVec2 {
    let offset = (at - cell.center()) / (0.5 * cell.height());
    dvec2(offset.x.into(), (-offset.y).into())
}

/// Where a light shows.
pub struct Ring {
    pub at: Pos2,
    /// Whether the light is out of view, so that the ring waits at the cell's edge.
    pub is_outside: bool,
    /// Whether a directional light shines from behind the mesh.
    is_behind: bool,
}

impl Ring {
    /// A point light's ring is where the light is. A directional light is nowhere, so its ring lies
    /// in its direction on a ball that fills the cell's height.
    pub fn of(light: &Light, camera: &Camera, cell: Rect) -> Self {
        let vector = light.vector.as_dvec3();
        let (place, is_outside, is_behind) = if light.kind == LightKind::Directional {
            let seen = camera.orientation().inverse() * vector.normalize_or_zero();
            (BALL * seen.truncate(), false, seen.z < 0.0)
        } else {
            let (place, depth) = camera.project(vector);
            let corner = place_in(cell, cell.shrink(10.0).right_top());
            let beyond = (place / corner).abs().max_element();
            match depth > 0.0 && beyond <= 1.0 {
                true => (place, false, false),
                false if beyond.is_normal() => (place / beyond, true, false),
                false => (corner * DVec2::Y, true, false),
            }
        };
        let at = cell.center() + 0.5 * cell.height() * vec2(place.x as f32, -place.y as f32);
        Self { at, is_outside, is_behind }
    }

    /// A directional light has rays, like a sun. A point light that is out of view is an empty ring.
    pub fn paint(&self, painter: &Painter, light: &Light) {
        let color = light.color.in_space(ColorSpace::Linear);
        let color = encode_srgb(color / color.max_element().max(1e-9)) * 255.0;
        let color = Color32::from_rgb(color.x as u8, color.y as u8, color.z as u8);
        let (line, shadow) = (Stroke::new(1.5, color), Stroke::new(3.5, PAPER));
        let radius = if self.is_outside { 6.0 } else { 9.0 };
        painter.circle_stroke(self.at, radius - 1.0, shadow);
        painter.circle_stroke(self.at, radius, line);
        if !self.is_outside {
            let fill = if self.is_behind { PAPER } else { color };
            painter.circle(self.at, 6.0, fill, Stroke::new(1.5, PAPER));
        }
        for ray in (0..8_u8).filter(|_| light.kind == LightKind::Directional) {
            let out = egui::Vec2::angled(f32::from(ray) * std::f32::consts::FRAC_PI_4);
            painter.line_segment([self.at + 12.5 * out, self.at + 16.0 * out], line);
        }
    }
}

/// Moves `light` so that its ring is at `place`.
pub fn drag(light: &mut Light, camera: &Camera, place: DVec2) {
    let vector = light.vector.as_dvec3();
    let moved = if light.kind == LightKind::Directional {
        // Past the ball's outline the light goes on round to the back.
        let reach = place.length() / BALL;
        let angle = reach.min(1.0).asin() + 1.5 * (reach - 1.0).clamp(0.0, 1.0);
        let seen = (place.normalize_or_zero() * angle.sin()).extend(angle.cos());
        camera.orientation() * seen * vector.length()
    } else {
        // It keeps its depth, unless that is behind the camera.
        let depth = Some(camera.project(vector).1).filter(|&depth| depth > 0.0);
        camera.unproject(place, depth.unwrap_or(0.5 * camera.distance()))
    };
    light.vector = moved.as_vec3();
}

#[cfg(test)]
mod tests {
    use glam::{DVec3, Vec3};

    use super::*;

    #[test]
    fn a_dragged_lights_ring_is_under_the_pointer() {
        let (mut rng, cell) =
            (fastrand::Rng::with_seed(8), Rect::from_x_y_ranges(20.0..=420.0, 50.0..=350.0));
        for kind in [LightKind::Directional, LightKind::Point].repeat(100) {
            let [eye, target, vector] =
                [(); 3].map(|()| DVec3::from([(); 3].map(|()| 9.0 * rng.f64() - 3.0)));
            let camera = Camera { eye, target, ..Default::default() };
            let mut light = Light { kind, vector: vector.as_vec3() + Vec3::X, ..Light::RIG[0] };
            assert!(cell.contains(Ring::of(&light, &camera, cell).at));
            let pointer = cell.center() + 190.0 * vec2(rng.f32() - 0.5, rng.f32() - 0.5);
            drag(&mut light, &camera, place_in(cell, pointer));
            assert!(Ring::of(&light, &camera, cell).at.distance(pointer) < 0.1);
        }
    }
}
