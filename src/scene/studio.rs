//! The built-in environment: a photographer's studio, with softboxes in a grey room.

use glam::{FloatExt, Vec2, Vec3, vec2, vec3};

/// Each softbox's direction, half its width and height at distance 1, and its light.
const SOFTBOXES: [(Vec3, Vec2, Vec3); 6] = [
    // The key, where the default light is.
    (vec3(-0.7, 0.55, 0.5), vec2(0.3, 0.24), vec3(3.0, 2.85, 2.6)),
    // A tall, cool fill on the other side, and a broad, dim one behind the camera for flat faces.
    (vec3(0.9, 0.15, 0.45), vec2(0.13, 0.55), vec3(1.7, 1.9, 2.2)),
    (vec3(0.1, 0.12, 1.0), vec2(0.5, 0.36), vec3(0.4, 0.4, 0.4)),
    // One overhead, and two strips behind that draw the outline.
    (vec3(0.1, 1.0, -0.25), vec2(0.55, 0.2), vec3(2.0, 2.0, 2.0)),
    (vec3(-0.8, 0.12, -0.6), vec2(0.1, 0.5), vec3(2.2, 2.2, 2.3)),
    (vec3(0.6, 0.25, -0.8), vec2(0.16, 0.4), vec3(2.0, 1.85, 1.7)),
];

/// A function from a unit direction to the light that comes from there.
pub fn radiance() -> impl Fn(Vec3) -> Vec3 + Sync {
    let softboxes = SOFTBOXES.map(|(direction, size, light)| {
        let (forward, right) = (direction.normalize(), direction.cross(Vec3::Y).normalize());
        (forward, right / size.x, right.cross(forward) / size.y, light)
    });
    move |direction: Vec3| {
        let mut sum = room(direction.y);
        for (forward, right, up, light) in softboxes {
            let depth = direction.dot(forward);
            if depth > 0.7 {
                // A square with round corners and a soft edge, a little brighter in the middle.
                let place = vec2(direction.dot(right), direction.dot(up)) / depth;
                let outward = (place * place * place).length_squared();
                sum += light
                    * (1.0 - smooth(0.4, 1.4, outward))
                    * (1.1 - 0.15 * place.length_squared());
            }
        }
        sum
    }
}

/// A warm floor that darkens toward the walls, and cool walls that darken toward the ceiling.
fn room(height: f32) -> Vec3 {
    let floor = vec3(1.0, 0.95, 0.88) * 0.07.lerp(0.22, smooth(0.0, 0.9, -height));
    let walls = vec3(0.93, 0.97, 1.03) * 0.3.lerp(0.1, smooth(0.0, 0.8, height));
    floor.lerp(walls, smooth(-0.16, -0.04, height))
}

fn smooth(from: f32, to: f32, value: f32) -> f32 {
    let t = ((value - from) / (to - from)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}
