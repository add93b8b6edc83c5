//! What a model reflects, found by running its own GLSL in a compute pass. With a white albedo,
//! its BRDF is (diffuse + specular) / (π N·L).

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use anyhow::Result;
use glam::{DVec3, Vec3};
use serde::Serialize;

use crate::lab::Lab;
use crate::render::brdf::{BrdfPipeline, Pair};
use crate::scene::Setup;
use crate::scene::maps::MapChoice;
use crate::scene::material::ResolvedMaterial;

/// The angles of incidence whose lobes are plotted.
const LOBES_DEG: [f64; 4] = [0.0, 20.0, 40.0, 60.0];
/// Steps of the integral: away from the mirror direction, and round it.
const RINGS: usize = 96;
const SPOKES: usize = 256;
/// What the integral and 32-bit arithmetic may be off by.
const TOLERANCE: f64 = 0.005;

/// The light reflected at one angle of incidence.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Energy {
    /// The light's angle from the normal.
    pub incidence_deg: f64,
    /// The share of what arrived, in the brightest channel. `None` if any output was not a
    /// finite number of 0 or more.
    pub reflected: Option<f64>,
}

/// The BRDF in the plane of incidence.
#[derive(Clone, Debug)]
pub struct Lobe {
    /// The light's angle from the normal.
    pub incidence_deg: f64,
    /// The eye's angle in degrees, positive on the side away from the light, and the BRDF there.
    pub points: Vec<[f64; 2]>,
}

/// How sound a model is.
#[derive(Clone, Debug, Serialize)]
pub struct Brdf {
    /// The model's name.
    pub model: String,
    /// From 0° to 85°.
    pub energy: Vec<Energy>,
    /// Whether it never reflects more than arrived. `None` if some output was unsound.
    pub conserves_energy: Option<bool>,
    /// Whether the light and the eye can swap places. `None` if some output was unsound.
    pub reciprocal: Option<bool>,
    /// Whether it reflects light that comes from behind the surface.
    pub lights_far_side: bool,
    /// How many outputs were NaN or infinite.
    pub not_finite: u64,
    /// How many were negative.
    pub negative: u64,
    /// How many there were.
    pub evaluations: u64,
    /// Its lobes.
    #[serde(skip)]
    pub lobes: Vec<Lobe>,
}

/// Examines the model of `setup`, with the material of its mesh's first part.
pub fn run(lab: &Lab, setup: &Setup, name: &str) -> Result<Brdf> {
    let (pipeline, assets) =
        (BrdfPipeline::new(lab.device(), &setup.settings.model)?, lab.assets(setup)?);
    let material = assets.content.first_material(setup, MapChoice::NONE)?;
    let (mut not_finite, mut negative, mut evaluations) = (0, 0, 0);
    // Diffuse plus specular for each pair, or `None` if any of them is unsound.
    let mut evaluate = |pairs: &[Pair]| -> Result<Option<Vec<DVec3>>> {
        let reflections = pipeline.evaluate(setup, &assets, &material, pairs)?;
        let faults = not_finite + negative;
        for [diffuse, specular] in &reflections {
            not_finite += u64::from(!(*diffuse + *specular).is_finite());
            negative += u64::from(diffuse.min(*specular).min_element() < -1e-6);
        }
        evaluations += pairs.len() as u64;
        let sums = reflections.iter().map(|[diffuse, specular]| (*diffuse + *specular).as_dvec3());
        Ok((not_finite + negative == faults).then(|| sums.collect()))
    };

    let mut energy = Vec::new();
    for incidence_deg in (0..18).map(|step| f64::from(5 * step)) {
        let to_light = in_plane(-incidence_deg);
        let (pairs, weights): (Vec<Pair>, Vec<f64>) = hemisphere(in_plane(incidence_deg))
            .map(|(to_eye, area)| (pair(to_light, to_eye), area * to_eye.z / (PI * to_light.z)))
            .unzip();
        let integral = |sums: Vec<DVec3>| {
            sums.iter().zip(&weights).map(|(sum, weight)| sum * weight).sum::<DVec3>()
        };
        energy.push(Energy {
            incidence_deg,
            reflected: evaluate(&pairs)?.map(integral).map(DVec3::max_element),
        });
    }

    let there = trial_pairs();
    let back: Vec<Pair> = there.iter().map(|&[to_light, to_eye]| [to_eye, to_light]).collect();
    let reciprocal = evaluate(&there)?.zip(evaluate(&back)?).map(|(there_sums, back_sums)| {
        there.iter().zip(there_sums.iter().zip(back_sums)).all(
            |([to_light, to_eye], (there, back))| {
                let (there, back) = (there / f64::from(to_light.z), back / f64::from(to_eye.z));
                (there - back).abs().cmple(there.max(back) * TOLERANCE + 1e-4).all()
            },
        )
    });
    let behind: Vec<Pair> =
        there.iter().map(|&[to_light, to_eye]| [to_light.with_z(-to_light.z), to_eye]).collect();
    let lights_far_side =
        evaluate(&behind)?.is_some_and(|sums| sums.iter().any(|sum| sum.max_element() > 1e-4));

    let most = energy.iter().try_fold(0.0, |most, energy| Some(energy.reflected?.max(most)));
    Ok(Brdf {
        model: name.into(),
        conserves_energy: most.map(|most| most <= 1.0 + TOLERANCE),
        energy,
        reciprocal,
        lights_far_side,
        not_finite,
        negative,
        evaluations,
        lobes: lobes(&pipeline, lab, setup)?,
    })
}

/// Whether the model of `setup` gives NaN or infinity, with any of its mesh's materials. A picture
/// shows that as black or white at every stage alike, so no error between two can see it.
pub fn gives_nan(lab: &Lab, setup: &Setup) -> Result<bool> {
    const MOST_MATERIALS: usize = 64;
    let model = &setup.settings.model;
    if model.built_in {
        return Ok(false);
    }
    let (pipeline, assets, defaults) =
        (BrdfPipeline::new(lab.device(), model)?, lab.assets(setup)?, model.defaults()?);
    let mut materials: Vec<ResolvedMaterial> = Vec::new();
    for part in &assets.content.mesh.parts {
        // The model never sees these two.
        let material = ResolvedMaterial {
            tint: Vec3::ONE,
            emission: Vec3::ZERO,
            ..assets.content.material_of(part, setup, &defaults, MapChoice::NONE)
        };
        if materials.len() < MOST_MATERIALS && !materials.contains(&material) {
            materials.push(material);
        }
    }
    // The light can lie behind the surface, and so can the eye, for a normal near the outline.
    let flipped = |[to_light, to_eye]: Pair| {
        let behind = |direction: Vec3| direction.with_z(-direction.z);
        [[to_light, to_eye], [behind(to_light), to_eye], [to_light, behind(to_eye)]]
    };
    let pairs: Vec<Pair> = trial_pairs().into_iter().flat_map(flipped).collect();
    for material in &materials {
        if !pipeline
            .evaluate(setup, &assets, material, &pairs)?
            .as_flattened()
            .iter()
            .all(|term| term.is_finite())
        {
            return Ok(true);
        }
    }
    Ok(false)
}

/// The lobes alone, which are quick enough to follow a slider.
pub fn lobes(pipeline: &BrdfPipeline, lab: &Lab, setup: &Setup) -> Result<Vec<Lobe>> {
    let angles: Vec<f64> = (-356..=356).map(|step| f64::from(step) / 4.0).collect();
    let slice = |incidence: f64| {
        angles.iter().map(move |&angle| pair(in_plane(-incidence), in_plane(angle)))
    };
    let pairs: Vec<Pair> = LOBES_DEG.into_iter().flat_map(slice).collect();
    let assets = lab.assets(setup)?;
    let reflections = pipeline.evaluate(
        setup,
        &assets,
        &assets.content.first_material(setup, MapChoice::NONE)?,
        &pairs,
    )?;
    let lobe = |(incidence_deg, reflections): (f64, &[[Vec3; 2]])| {
        let brdf = |[diffuse, specular]: &[Vec3; 2]| {
            f64::from((*diffuse + *specular).max_element()) / (PI * in_plane(incidence_deg).z)
        };
        let points =
            angles.iter().zip(reflections).map(|(&angle, reflection)| [angle, brdf(reflection)]);
        Lobe {
            incidence_deg,
            points: points.filter(|[_, value]| value.is_finite() && *value >= 0.0).collect(),
        }
    };
    Ok(LOBES_DEG.into_iter().zip(reflections.chunks(angles.len())).map(lobe).collect())
}

impl Lobe {
    /// Its outline, with the surface along X. The radius is the BRDF's square root, so that a
    /// tall highlight leaves the diffuse part in sight.
    pub fn outline(&self) -> impl Iterator<Item = [f64; 2]> {
        self.points
            .iter()
            .map(|&[angle, brdf]| in_plane(angle) * brdf.sqrt())
            .map(|point| [point.x, point.z])
    }
}

fn in_plane(degrees: f64) -> DVec3 {
    let (sine, cosine) = degrees.to_radians().sin_cos();
    DVec3::new(sine, 0.0, cosine)
}

fn pair(to_light: DVec3, to_eye: DVec3) -> Pair {
    [to_light.as_vec3(), to_eye.as_vec3()]
}

/// Directions that tile the hemisphere, with their solid angles. They lie on spokes from `mirror`
/// to the horizon, and crowd toward `mirror`, so that even a needle of a highlight is resolved.
fn hemisphere(mirror: DVec3) -> impl Iterator<Item = (DVec3, f64)> {
    let downhill = DVec3::Y.cross(mirror);
    (0..SPOKES).flat_map(move |spoke| {
        let (sine, cosine) = (TAU * (spoke as f64 + 0.5) / SPOKES as f64).sin_cos();
        let along = downhill * cosine + DVec3::Y * sine;
        let horizon = FRAC_PI_2 + along.z.atan2(mirror.z);
        (0..RINGS).map(move |ring| {
            // Rings come in pairs at the two Gauss points of a band, which beats even spacing by far.
            let gauss = if ring % 2 == 0 { -1.0 } else { 1.0 } / 3_f64.sqrt();
            let t = ((ring | 1) as f64 + gauss) / RINGS as f64;
            let (angle, step) = (horizon * t.powi(3), horizon * 3.0 * t * t / RINGS as f64);
            let (sine, cosine) = angle.sin_cos();
            (mirror * cosine + along * sine, sine * step * TAU / SPOKES as f64)
        })
    })
}

/// Pairs of directions above the surface: half anywhere, and half near each other's mirror image.
fn trial_pairs() -> Vec<Pair> {
    let mut rng = fastrand::Rng::with_seed(0);
    let mut direction =
        || DVec3::new(2.0 * rng.f64() - 1.0, 2.0 * rng.f64() - 1.0, 0.1 + rng.f64()).normalize();
    let trial = |index: i32| {
        let (to_light, anywhere) = (direction(), direction());
        let stray = if index % 2 == 0 { 1.0 } else { 0.5_f64.powi(index % 7) };
        pair(to_light, (-to_light).with_z(to_light.z).lerp(anywhere, stray).normalize())
    };
    (0..4096).map(trial).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_directions_tile_the_hemisphere_at_any_angle() {
        for degrees in [0.0, 20.0, 60.0, 85.0] {
            let projected: f64 =
                hemisphere(in_plane(degrees)).map(|(direction, area)| direction.z * area).sum();
            assert!((projected / PI - 1.0).abs() < 0.001, "{degrees}: {projected}");
            assert!(hemisphere(in_plane(degrees)).all(|(direction, _)| direction.z > 0.0));
        }
    }
}
