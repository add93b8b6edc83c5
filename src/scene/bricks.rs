//! The material of the built-in `bricks`: a wall whose relief is all in its maps.

use std::f32::consts::TAU;
use std::sync::{Arc, LazyLock};

use glam::{FloatExt, Vec2, Vec3, vec2, vec3};
use image::{Rgb, RgbImage};

use super::material::{DIELECTRIC_F0, Material, shininess_from_roughness};
use super::texture::Texture;

/// The maps' width and height in texels.
const SIDE: u32 = 384;
/// Bricks across and down a face.
const BRICKS: Vec2 = vec2(3.0, 6.0);

/// Glazed bricks in rough mortar.
pub static MATERIAL: LazyLock<Material> = LazyLock::new(|| {
    let uv = |index: u32| (vec2((index % SIDE) as f32, (index / SIDE) as f32) + 0.5) / SIDE as f32;
    let texels: Vec<Texel> = (0..SIDE * SIDE).map(|index| Texel::at(uv(index))).collect();
    let at = |x: u32, y: u32| &texels[(y % SIDE * SIDE + x % SIDE) as usize];
    let map = |value: &dyn Fn(u32, u32) -> Vec3| {
        let pixel = |x, y| Rgb(value(x, y).to_array().map(|it| (255.0 * it + 0.5) as u8));
        Some(Arc::new(Texture::new(RgbImage::from_fn(SIDE, SIDE, pixel).into())))
    };
    let normal = |x: u32, y: u32| {
        // Green points up the image, where rows count down.
        let fall_rightward = at(x + SIDE - 1, y).height - at(x + 1, y).height;
        let fall_upward = at(x, y + 1).height - at(x, y + SIDE - 1).height;
        0.5 + 0.5 * vec3(fall_rightward, fall_upward, 2.0 / SIDE as f32).normalize()
    };
    // One image holds the occlusion in red and the roughness in green, as glTF files often do.
    let packed = map(&|x, y| vec3(0.45, 0.95, 0.0).lerp(vec3(1.0, 0.42, 0.0), at(x, y).brick));
    Material {
        name: "bricks".into(),
        texture: map(&|x, y| at(x, y).color),
        normal_map: map(&normal),
        roughness_map: packed.clone(),
        occlusion_map: packed,
        roughness: Some(1.0),
        shininess: Some(shininess_from_roughness(0.5)),
        specular: Some(Vec3::splat(0.15)),
        f0: Some(DIELECTRIC_F0),
        detail_maps: vec!["normal", "roughness"],
        ..Default::default()
    }
});

struct Texel {
    /// From 0 in the mortar to 1 on a brick's face.
    brick: f32,
    /// In widths of the wall.
    height: f32,
    /// In sRGB.
    color: Vec3,
}

impl Texel {
    fn at(uv: Vec2) -> Self {
        let row = (uv.y * BRICKS.y).floor();
        let place = uv * BRICKS + vec2(row % 2.0 / 2.0, 0.0);
        // A number from 0 to 1 that differs from each brick to its neighbours.
        let own = (0.618 * (place.x.floor() % BRICKS.x) + 0.377 * row * row).fract();
        let ripple = |across: f32, down: f32| (TAU * (uv.dot(vec2(across, down)) + own)).sin();
        let dents =
            ripple(9.0, 4.0) * ripple(-3.0, 11.0) + 0.3 * ripple(23.0, -7.0) * ripple(8.0, 29.0);
        // The distance in from the edge of a rectangle with round corners.
        let beyond = ((place.fract() - 0.5).abs() - 0.5) / BRICKS + 0.035;
        let inset = 0.027 - beyond.max(Vec2::ZERO).length() + 0.001 * dents;
        let rise = (inset / 0.022).clamp(0.0, 1.0);
        let clay = vec3(0.66, 0.3, 0.2).lerp(vec3(0.8, 0.46, 0.3), own);
        let brick = (4.0 * rise).min(1.0);
        Self {
            brick,
            height: rise * (2.0 - rise) * 0.011.lerp(0.015, own) + 0.0011 * dents,
            color: vec3(0.62, 0.58, 0.53).lerp(clay, brick),
        }
    }
}
