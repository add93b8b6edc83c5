//! A ray caster that shares no code with the renderer, written straight from the formulas.

use std::f64::consts::PI;

use glam::{DMat3, DVec3, dvec3};
use image::{Rgb, RgbImage};

use crate::support::{Folder, distance};

const SIZE: (u32, u32) = (160, 120);
const ALBEDO: DVec3 = dvec3(0.6, 0.3, 0.15);
const AMBIENT: DVec3 = dvec3(0.02, 0.03, 0.05);
const EMISSION: DVec3 = dvec3(0.0, 0.01, 0.02);
const SUN: (DVec3, DVec3) = (dvec3(-1.0, 1.0, 1.5), dvec3(0.7, 0.6, 0.5));
const LAMP: (DVec3, DVec3) = (dvec3(0.9, -0.3, 1.4), dvec3(0.3, 0.4, 0.6));

/// A position and a normal.
pub type Corner = [DVec3; 2];

pub struct Setup {
    /// Already centred on its bounding box, with its farthest vertex at distance 1.
    pub triangles: Vec<[Corner; 3]>,
    pub scale: DVec3,
    pub degrees: DVec3,
    pub eye: DVec3,
}

fn list(vector: DVec3) -> String {
    format!("{},{},{}", vector.x, vector.y, vector.z)
}

fn ramp_texel(x: u32) -> [u8; 3] {
    [40 + 6 * x as u8, 250 - 5 * x as u8, (x * x / 4) as u8]
}

fn decode(byte: u8) -> f64 {
    let value = f64::from(byte) / 255.0;
    if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) }
}

fn encode(value: f64) -> u8 {
    let value = value.clamp(0.0, 1.0);
    (255.0 * if value <= 0.0031308 { 12.92 * value } else { 1.055 * value.powf(1.0 / 2.4) - 0.055 })
        .round() as u8
}

fn ramp(t: f64) -> DVec3 {
    let x = (t * 32.0 - 0.5).clamp(0.0, 31.0);
    let texel = |x: f64| DVec3::from(ramp_texel(x as u32).map(decode));
    texel(x.floor()).lerp(texel(x.ceil()), x.fract())
}

fn reflect(model: &str, n: DVec3, l: DVec3, v: DVec3) -> (DVec3, f64) {
    let (nl, h) = (n.dot(l), (l + v).normalize());
    let diffuse = match model {
        "half-lambert" => DVec3::splat(0.5 * nl + 0.5),
        "toon" => ramp(0.5 * nl + 0.5),
        _ => DVec3::splat(nl.max(0.0)),
    };
    let specular = match model {
        _ if nl <= 0.0 => 0.0,
        "phong" => (2.0 * nl * n - l).dot(v).max(0.0).powi(30),
        "blinn-phong" => n.dot(h).max(0.0).powi(48),
        "ggx" => {
            let (a2, nv) = (0.4_f64.powi(4), n.dot(v).max(0.0));
            let d = a2 / (PI * (n.dot(h).powi(2) * (a2 - 1.0) + 1.0).powi(2));
            let vis = 0.5
                / (nl * (nv * nv * (1.0 - a2) + a2).sqrt()
                    + nv * (nl * nl * (1.0 - a2) + a2).sqrt());
            PI * d * vis * (0.04 + 0.96 * (1.0 - v.dot(h)).powi(5)) * nl
        }
        _ => 0.0,
    };
    (diffuse, specular)
}

impl Setup {
    /// Writes the mesh and the ramp, and returns the flags of this scene.
    pub fn flags(&self, folder: &Folder) -> String {
        let corner =
            |[p, n]: &Corner| format!("v {} {} {}\nvn {} {} {}\n", p.x, p.y, p.z, n.x, n.y, n.z);
        let face = |corners: &[Corner; 3]| {
            corners.iter().map(corner).collect::<String>() + "f -3//-3 -2//-2 -1//-1\n"
        };
        folder.write("mesh.obj", self.triangles.iter().map(face).collect::<String>());
        RgbImage::from_fn(32, 1, |x, _| Rgb(ramp_texel(x))).save(folder.path("ramp.png")).unwrap();
        let vectors = [
            ("scale", self.scale),
            ("rotate", self.degrees),
            ("camera", self.eye),
            ("albedo", ALBEDO),
            ("ambient", AMBIENT),
            ("emission", EMISSION),
        ];
        let vectors = vectors.map(|(flag, value)| format!("--{flag} {}", list(value))).join(" ");
        let [sun, lamp] =
            [SUN, LAMP].map(|(vector, color)| format!("{}:{}", list(vector), list(color)));
        format!(
            "--mesh mesh.obj --ramp ramp.png --size {}x{} {vectors} --point-light {lamp} --light {sun}",
            SIZE.0, SIZE.1
        )
    }

    /// For each pixel: the triangle hit, in world space and facing the eye, and the weights there.
    pub fn cast(&self) -> Hits {
        let [x, y, z] = self.degrees.to_array().map(f64::to_radians);
        let rotation =
            DMat3::from_rotation_z(z) * DMat3::from_rotation_y(y) * DMat3::from_rotation_x(x);
        let place = |[p, n]: Corner| {
            [rotation * (p * self.scale), (rotation * (n / self.scale)).normalize()]
        };
        let triangles: Vec<_> = self.triangles.iter().map(|corners| corners.map(place)).collect();
        let forward = -self.eye.normalize();
        let right = forward.cross(DVec3::Y).normalize();
        let step = 2.0 * 22.5_f64.to_radians().tan() / f64::from(SIZE.1);
        let hit = |index: u32| {
            let x = f64::from(index % SIZE.0) + 0.5 - f64::from(SIZE.0) / 2.0;
            let y = f64::from(index / SIZE.0) + 0.5 - f64::from(SIZE.1) / 2.0;
            let ray = forward + step * (x * right - y * right.cross(forward));
            let hits = triangles.iter().filter_map(|&corners| {
                let [a, b, c] = corners.map(|[p, _]| p - self.eye);
                let weights = dvec3(ray.dot(b.cross(c)), ray.dot(c.cross(a)), ray.dot(a.cross(b)));
                let weights = weights / weights.element_sum();
                (weights.min_element() >= 0.0)
                    .then(|| ((DMat3::from_cols(a, b, c) * weights).length(), corners, weights))
            });
            let (_, corners, weights) = hits.min_by(|a, b| a.0.total_cmp(&b.0))?;
            let [a, b, c] = corners.map(|[p, _]| p);
            let face = (b - a).cross(c - a);
            let seen_from_behind = face.dot(corners[0][1]) * face.dot(ray) > 0.0;
            Some((corners.map(|[p, n]| [p, if seen_from_behind { -n } else { n }]), weights))
        };
        Hits { eye: self.eye, pixels: (0..SIZE.0 * SIZE.1).map(hit).collect() }
    }
}

pub struct Hits {
    eye: DVec3,
    pixels: Vec<Option<([Corner; 3], DVec3)>>,
}

impl Hits {
    fn light(&self, model: &str, [position, normal]: Corner) -> DVec3 {
        let to_lamp = LAMP.0 - position;
        let lights =
            [(SUN.0.normalize(), SUN.1), (to_lamp.normalize(), LAMP.1 / to_lamp.length_squared())];
        let lit = lights.map(|(to_light, color)| {
            let (diffuse, specular) =
                reflect(model, normal, to_light, (self.eye - position).normalize());
            color * (ALBEDO * diffuse + specular)
        });
        if model == "unlit" { ALBEDO } else { EMISSION + ALBEDO * AMBIENT + lit[0] + lit[1] }
    }

    /// The share of interior pixels at which `picture` is within `tolerance` of the formulas.
    pub fn agreement(&self, picture: &RgbImage, model: &str, stage: &str, tolerance: u8) -> f64 {
        let at = |x: u32, y: u32| self.pixels.get((y * SIZE.0 + x) as usize).copied().flatten();
        let (mut interior, mut right) = (0, 0);
        for (x, y, pixel) in picture.enumerate_pixels().filter(|&(x, y, _)| x > 0 && y > 0) {
            let inside = (0..9).all(|near| at(x + near % 3 - 1, y + near / 3 - 1).is_some());
            let Some((corners, weights)) = at(x, y).filter(|_| inside) else { continue };
            let blend = |[a, b, c]: [DVec3; 3]| DMat3::from_cols(a, b, c) * weights;
            let color = match stage {
                "vertex" => blend(corners.map(|corner| self.light(model, corner))),
                _ => self.light(
                    model,
                    [blend(corners.map(|[p, _]| p)), blend(corners.map(|[_, n]| n)).normalize()],
                ),
            };
            interior += 1;
            right += u32::from(distance(pixel.0, color.to_array().map(encode)) <= tolerance);
        }
        assert!(interior > 2000);
        f64::from(right) / f64::from(interior)
    }
}
