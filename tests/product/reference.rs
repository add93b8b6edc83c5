//! A ray caster that shares no code with the renderer, written straight from the formulas.

use std::f64::consts::PI;

use glam::{DMat3, DVec3, dvec3};
use image::{Rgb, RgbImage};

use crate::support::{Folder, distance};

const SIZE: (u32, u32) = (160, 120);
const ALBEDO: DVec3 = dvec3(0.6, 0.3, 0.15);
const AMBIENT: DVec3 = dvec3(0.02, 0.03, 0.05);
const EMISSION: DVec3 = dvec3(0.0, 0.01, 0.02);

/// A light.
#[derive(Clone, Copy)]
pub struct Lamp {
    pub is_directional: bool,
    /// The direction toward it, or its position.
    pub vector: DVec3,
    pub color: DVec3,
    pub range: Option<f64>,
    /// A spot's axis, and its inner and outer angles.
    pub cone: Option<(DVec3, f64, f64)>,
}

pub const SUN: Lamp = Lamp {
    is_directional: true,
    vector: dvec3(-1.0, 1.0, 1.5),
    color: dvec3(0.7, 0.6, 0.5),
    range: None,
    cone: None,
};
pub const BULB: Lamp = Lamp {
    is_directional: false,
    vector: dvec3(0.9, -0.3, 1.4),
    color: dvec3(0.3, 0.4, 0.6),
    ..SUN
};

impl Lamp {
    pub fn flag(&self) -> String {
        let (vector, color) = (list(self.vector), list(self.color));
        let range = self.range.map(|range| format!(":{range}")).unwrap_or_default();
        match self.cone {
            Some((axis, inner, outer)) => {
                format!(" --spot-light {vector}:{}:{inner},{outer}:{color}{range}", list(axis))
            }
            None if self.is_directional => format!(" --light {vector}:{color}"),
            None => format!(" --point-light {vector}:{color}{range}"),
        }
    }

    /// The direction to it from `position`, and the light that arrives there.
    fn arriving(&self, position: DVec3) -> (DVec3, DVec3) {
        if self.is_directional {
            return (self.vector.normalize(), self.color);
        }
        let (to_light, distance) = (self.vector - position).normalize_and_length();
        let faded =
            self.range.map_or(1.0, |range| (1.0 - (distance / range).powi(4)).clamp(0.0, 1.0));
        let inside = self.cone.map_or(1.0, |(axis, inner, outer)| {
            let [inner, outer] = [inner, outer].map(|angle| angle.to_radians().cos());
            ((-to_light.dot(axis.normalize()) - outer) / (inner - outer)).clamp(0.0, 1.0)
        });
        (to_light, self.color * faded * inside * inside / (distance * distance))
    }
}

/// A material at one point. `None` is the model's default.
#[derive(Clone, Copy)]
pub struct Surface {
    pub base: DVec3,
    pub emission: DVec3,
    pub specular: Option<DVec3>,
    pub shininess: Option<f64>,
    pub roughness: f64,
    pub metalness: f64,
    pub occlusion: f64,
}

/// The material that [`Setup::flags`] gives.
pub const PLAIN: Surface = Surface {
    base: ALBEDO,
    emission: EMISSION,
    specular: None,
    shininess: None,
    roughness: 0.4,
    metalness: 0.0,
    occlusion: 1.0,
};

impl Surface {
    /// What it shows with no lamp.
    pub fn glow(&self) -> DVec3 {
        self.emission + self.base * self.occlusion * AMBIENT
    }
}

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

pub fn decode(byte: u8) -> f64 {
    let value = f64::from(byte) / 255.0;
    if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) }
}

pub fn encode(value: f64) -> u8 {
    let value = value.clamp(0.0, 1.0);
    (255.0 * if value <= 0.0031308 { 12.92 * value } else { 1.055 * value.powf(1.0 / 2.4) - 0.055 })
        .round() as u8
}

fn ramp(t: f64) -> DVec3 {
    let x = (t * 32.0 - 0.5).clamp(0.0, 31.0);
    let texel = |x: f64| DVec3::from(ramp_texel(x as u32).map(decode));
    texel(x.floor()).lerp(texel(x.ceil()), x.fract())
}

fn reflect(model: &str, surface: &Surface, [n, l, v]: [DVec3; 3]) -> (DVec3, DVec3) {
    let (nl, h) = (n.dot(l), (l + v).normalize());
    let diffuse = match model {
        "half-lambert" => DVec3::splat(0.5 * nl + 0.5),
        "toon" => ramp(0.5 * nl + 0.5),
        _ => DVec3::splat(nl.max(0.0)),
    };
    let dielectric =
        surface.specular.unwrap_or(DVec3::splat(if model == "ggx" { 0.04 } else { 1.0 }));
    let s = dielectric.lerp(surface.base, surface.metalness);
    let specular = match model {
        _ if nl <= 0.0 => DVec3::ZERO,
        "phong" => s * (2.0 * nl * n - l).dot(v).max(0.0).powf(surface.shininess.unwrap_or(30.0)),
        "blinn-phong" => s * n.dot(h).max(0.0).powf(surface.shininess.unwrap_or(48.0)),
        "ggx" => {
            let (a2, nv) = (surface.roughness.powi(4), n.dot(v).max(0.0));
            let d = a2 / (PI * (n.dot(h).powi(2) * (a2 - 1.0) + 1.0).powi(2));
            let vis = 0.5
                / (nl * (nv * nv * (1.0 - a2) + a2).sqrt()
                    + nv * (nl * nl * (1.0 - a2) + a2).sqrt());
            PI * d * vis * (s + (1.0 - s) * (1.0 - v.dot(h)).powi(5)) * nl
        }
        _ => DVec3::ZERO,
    };
    (diffuse, specular)
}

impl Setup {
    /// One large triangle, whose normals spread.
    pub fn triangle() -> Self {
        let corner = |x: f64, y: f64| [dvec3(x, y, 0.0), dvec3(x, y, 1.0).normalize()];
        let triangles = vec![[corner(-0.8, -0.6), corner(0.8, -0.6), corner(0.0, 0.6)]];
        let (degrees, eye) = (dvec3(-15.0, 20.0, 0.0), dvec3(0.0, 0.0, 3.0));
        Self { triangles, scale: DVec3::splat(1.5), degrees, eye }
    }

    /// A sphere that is mirrored and unevenly scaled.
    pub fn sphere() -> Self {
        let corner = |(column, row): (i32, i32)| {
            let (around, down) = (PI * f64::from(column % 24) / 12.0, PI * f64::from(row) / 12.0);
            [dvec3(down.sin() * around.sin(), down.cos(), down.sin() * around.cos()); 2]
        };
        let quad = |(x, y): (i32, i32)| {
            let halves = [
                (y > 0, [(x, y), (x, y + 1), (x + 1, y)]),
                (y < 11, [(x + 1, y), (x, y + 1), (x + 1, y + 1)]),
            ];
            halves.into_iter().filter(|&(has_area, _)| has_area).map(|(_, half)| half.map(corner))
        };
        Self {
            triangles: (0..24 * 12).map(|index| (index % 24, index / 24)).flat_map(quad).collect(),
            scale: dvec3(-1.2, 0.6, 0.9),
            degrees: dvec3(20.0, 30.0, -25.0),
            eye: dvec3(0.5, 0.8, 2.8),
        }
    }

    /// The flags for all but the mesh, its material and the lamps.
    pub fn view_flags(&self) -> String {
        let [scale, rotate, eye, ambient] = [self.scale, self.degrees, self.eye, AMBIENT].map(list);
        let (width, height) = SIZE;
        format!(
            "--size {width}x{height} --scale {scale} --rotate {rotate} --camera {eye} --ambient {ambient}"
        )
    }

    /// Writes the mesh and the ramp, and returns the flags of this scene under these `lamps`.
    pub fn flags(&self, folder: &Folder, lamps: &[Lamp]) -> String {
        let corner =
            |[p, n]: &Corner| format!("v {} {} {}\nvn {} {} {}\n", p.x, p.y, p.z, n.x, n.y, n.z);
        let face = |corners: &[Corner; 3]| {
            corners.iter().map(corner).collect::<String>() + "f -3//-3 -2//-2 -1//-1\n"
        };
        folder.write("mesh.obj", self.triangles.iter().map(face).collect::<String>());
        RgbImage::from_fn(32, 1, |x, _| Rgb(ramp_texel(x))).save(folder.path("ramp.png")).unwrap();
        let (albedo, emission, view) = (list(ALBEDO), list(EMISSION), self.view_flags());
        let lamps: String = lamps.iter().map(Lamp::flag).collect();
        format!(
            "--mesh mesh.obj --ramp ramp.png --albedo {albedo} --emission {emission} {view}{lamps}"
        )
    }

    pub fn rotation(&self) -> DMat3 {
        let [x, y, z] = self.degrees.to_array().map(f64::to_radians);
        DMat3::from_rotation_z(z) * DMat3::from_rotation_y(y) * DMat3::from_rotation_x(x)
    }

    /// What each pixel sees.
    pub fn cast(&self) -> Hits {
        let rotation = self.rotation();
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
            let hits = triangles.iter().enumerate().filter_map(|(triangle, &corners)| {
                let [a, b, c] = corners.map(|[p, _]| p - self.eye);
                let weights = dvec3(ray.dot(b.cross(c)), ray.dot(c.cross(a)), ray.dot(a.cross(b)));
                let weights = weights / weights.element_sum();
                (weights.min_element() >= 0.0).then(|| {
                    ((DMat3::from_cols(a, b, c) * weights).length(), triangle, corners, weights)
                })
            });
            let (_, triangle, corners, weights) = hits.min_by(|a, b| a.0.total_cmp(&b.0))?;
            let [a, b, c] = corners.map(|[p, _]| p);
            let face = (b - a).cross(c - a);
            let side = if face.dot(corners[0][1]) * face.dot(ray) > 0.0 { -1.0 } else { 1.0 };
            let corners = corners.map(|[p, n]| [p, side * n]);
            Some(Hit { eye: self.eye, triangle, corners, weights, side })
        };
        Hits((0..SIZE.0 * SIZE.1).map(hit).collect())
    }
}

/// What one pixel sees.
#[derive(Clone, Copy)]
pub struct Hit {
    eye: DVec3,
    pub triangle: usize,
    /// In world space, and facing the eye.
    pub corners: [Corner; 3],
    weights: DVec3,
    /// −1 if the triangle is seen from behind, else 1.
    pub side: f64,
}

impl Hit {
    /// Interpolates a value from the corners.
    pub fn blend(&self, [a, b, c]: [DVec3; 3]) -> DVec3 {
        DMat3::from_cols(a, b, c) * self.weights
    }

    pub fn normal(&self) -> DVec3 {
        self.blend(self.corners.map(|[_, n]| n)).normalize()
    }

    fn light(
        &self,
        model: &str,
        surface: &Surface,
        [position, normal]: Corner,
        lamps: &[Lamp],
    ) -> DVec3 {
        let lit = |lamp: &Lamp| {
            let (to_light, color) = lamp.arriving(position);
            let to_eye = (self.eye - position).normalize();
            let (diffuse, specular) = reflect(model, surface, [normal, to_light, to_eye]);
            color * (surface.base * (1.0 - surface.metalness) * diffuse + specular)
        };
        lamps.iter().map(lit).sum()
    }

    /// The light of `lamps`, worked out here.
    pub fn per_pixel(
        &self,
        model: &str,
        surface: &Surface,
        normal: DVec3,
        lamps: &[Lamp],
    ) -> DVec3 {
        self.light(model, surface, [self.blend(self.corners.map(|[p, _]| p)), normal], lamps)
    }

    /// The same, worked out at the corners.
    pub fn per_vertex(&self, model: &str, surface: &Surface, lamps: &[Lamp]) -> DVec3 {
        self.blend(self.corners.map(|corner| self.light(model, surface, corner, lamps)))
    }

    /// The colour of the plain material, with the first so many `lamps` done per pixel.
    pub fn plain(&self, model: &str, lamps: &[Lamp], pixel_lights: usize) -> DVec3 {
        if model == "unlit" {
            return ALBEDO;
        }
        let (first, rest) = lamps.split_at(pixel_lights);
        PLAIN.glow()
            + self.per_pixel(model, &PLAIN, self.normal(), first)
            + self.per_vertex(model, &PLAIN, rest)
    }
}

pub struct Hits(Vec<Option<Hit>>);

impl Hits {
    /// Demands that nearly all interior pixels of `picture` are within `tolerance` of the `expected` colour.
    #[track_caller]
    pub fn check(
        &self,
        picture: &RgbImage,
        tolerance: u8,
        what: &str,
        expected: impl Fn(&Hit) -> DVec3,
    ) {
        let at = |x: u32, y: u32| self.0.get((y * SIZE.0 + x) as usize).and_then(Option::as_ref);
        let mut errors = Vec::new();
        for (x, y, pixel) in picture.enumerate_pixels().filter(|&(x, y, _)| x > 0 && y > 0) {
            let inside = (0..9).all(|near| at(x + near % 3 - 1, y + near / 3 - 1).is_some());
            let Some(hit) = at(x, y).filter(|_| inside) else { continue };
            errors.push(distance(pixel.0, expected(hit).to_array().map(encode)));
        }
        assert!(errors.len() > 2000);
        errors.sort_unstable();
        let (error, worst) = (errors[errors.len() * 995 / 1000], errors[errors.len() - 1]);
        assert!(error <= tolerance, "{what}: off by {error}, and at worst by {worst}");
    }
}
