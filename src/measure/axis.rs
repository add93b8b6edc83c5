//! What a sweep can vary, and the set-ups at each place along it.

use anyhow::{Result, ensure};
use glam::UVec2;
use serde::Serialize;

use super::timings;
use crate::lab::Lab;
use crate::scene::{Experiment, Light, MAX_LIGHTS, MeshSource, Setup, limits, parse};

/// What a sweep varies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Axis {
    /// The triangle count.
    Triangles,
    /// The target's height, at the same shape.
    Size,
    /// The camera's distance from its target.
    Distance,
    /// The number of lights.
    Lights,
    /// How many times the mesh is drawn over itself.
    Layers,
}

impl Axis {
    /// All, with their names.
    pub const NAMED: [(Self, &str); 5] = [
        (Self::Triangles, "triangles"),
        (Self::Size, "size"),
        (Self::Distance, "distance"),
        (Self::Lights, "lights"),
        (Self::Layers, "layers"),
    ];

    /// What its values count.
    pub fn unit(self) -> &'static str {
        match self {
            Self::Size => "pixels high",
            Self::Distance => "units away",
            _ => parse::name_of(&Self::NAMED, self),
        }
    }

    /// Refuses set-ups that differ along this axis, which a sweep would make alike.
    pub fn check(self, experiment: &Experiment) -> Result<()> {
        let place = |Setup { world, settings }: &Setup| match self {
            Self::Triangles => {
                (f64::from(world.mesh.triangles.unwrap_or(0)), f64::from(world.mesh.subdivide))
            }
            Self::Size => settings.size().as_dvec2().into(),
            Self::Distance => (0.0, 0.0),
            Self::Lights => (world.lights.len() as f64, 0.0),
            Self::Layers => (settings.layers.into(), 0.0),
        };
        let name = parse::name_of(&Self::NAMED, self);
        ensure!(
            experiment.setups().all(|setup| place(setup) == place(&experiment.first().setup)),
            "the sweep sets the {name} of every set-up, so --vs cannot change that too"
        );
        Ok(())
    }

    /// Reads one of the user's values: a number, or for the size also `WxH`.
    pub fn parse(self, text: &str, experiment: &Experiment) -> Result<Step> {
        if self == Self::Size && text.contains(['x', 'X', '×']) {
            let size = parse::size(text)?;
            return Step::new(
                size.y.into(),
                experiment.changed(|it| it.settings.size = Some(size)),
            );
        }
        let value = match self {
            Self::Distance => text.trim().parse::<f64>().unwrap_or_default(),
            _ => parse::count(text)? as f64,
        };
        ensure!(value.is_finite() && value > 0.0, "`{text}` is not a number above 0");
        self.step(value, experiment)
    }

    fn step(self, value: f64, experiment: &Experiment) -> Result<Step> {
        match self {
            Self::Triangles => limits::check_triangles(value as u64)?,
            Self::Lights => ensure!(
                value as usize <= MAX_LIGHTS,
                "{value} lights is too many: there are at most {MAX_LIGHTS}"
            ),
            _ => {}
        }
        Step::new(value, experiment.changed(|setup| self.set(value, setup)))
    }

    fn set(self, value: f64, Setup { world, settings }: &mut Setup) {
        match (self, &world.mesh.source) {
            (Self::Triangles, MeshSource::Shape(_)) => {
                (world.mesh.triangles, world.mesh.subdivide) = (Some(value as u32), 0)
            }
            // The subdivisions are settled later, once the file's own count is known.
            (Self::Triangles, MeshSource::File(_)) => {}
            (Self::Size, _) => {
                let size = settings.size().as_dvec2();
                settings.size = Some((size * value / size.y).round().as_uvec2().max(UVec2::ONE));
            }
            (Self::Distance, _) => {
                let camera = world.explicit_camera();
                world.camera.eye = Some(camera.target - value * camera.forward());
            }
            (Self::Lights, _) => {
                // Added lights are like the last one, so that each step costs the same.
                let last = world.lights.last().copied().unwrap_or(Light::RIG[0]);
                let like_last =
                    |count| Light { range: last.range, ..Light::to_add(count).as_kind(last.kind) };
                world.lights.extend((world.lights.len()..value as usize).map(like_last));
                world.lights.truncate(value as usize);
            }
            (Self::Layers, _) => settings.layers = value as u32,
        }
    }

    /// The steps to take where the user gives none.
    pub fn default_steps(self, lab: &Lab) -> Result<Vec<Step>> {
        let first = &lab.experiment.first().setup;
        let values: Vec<f64> = match self {
            Self::Triangles => {
                let covered = lab.coverage(first)?.pixels;
                // Per-vertex lighting loses only well below one pixel a triangle.
                let most = limits::MAX_TRIANGLES as f64;
                if first.world.mesh.file().is_some() {
                    let next = |&count: &f64| {
                        (count <= 10.0 * covered as f64 && 4.0 * count <= most)
                            .then_some(4.0 * count)
                    };
                    std::iter::successors(Some(lab.triangles(first)? as f64), next).collect()
                } else {
                    let last = (16.0 * covered as f64).clamp(3000.0, 0.99 * most);
                    (0..9)
                        .map(|step| (300.0 * (last / 300.0).powf(f64::from(step) / 8.0)).round())
                        .collect()
                }
            }
            Self::Size => vec![30.0, 60.0, 120.0, 240.0, 480.0, 720.0, 1080.0, 2160.0],
            Self::Distance => {
                let unit = lab.assets(first)?.content.placement(&first.world).radius;
                let radii = [2.0, 3.0, 5.0, 8.0, 16.0, 32.0, 64.0, 128.0];
                radii.map(|far| far * unit * first.world.radius()).into()
            }
            Self::Lights => vec![1.0, 2.0, 3.0, 4.0, 8.0, 16.0, 32.0],
            Self::Layers => vec![1.0, 2.0, 3.0, 4.0, 6.0, 8.0, 12.0, 16.0],
        };
        // The user did not ask for these values, so one that is past a limit is just left out.
        Ok(values.into_iter().flat_map(|value| self.step(value, &lab.experiment)).collect())
    }
}

/// A place on the axis, and the set-ups there.
#[derive(Clone, Debug)]
pub struct Step {
    pub(super) value: f64,
    pub(super) experiment: Experiment,
}

impl Step {
    fn new(value: f64, experiment: Experiment) -> Result<Self> {
        experiment.setups().try_for_each(Setup::check)?;
        timings::check_memory(&experiment)?;
        Ok(Self { value, experiment })
    }

    /// Subdivides each mesh file to as near this step's count as it can come. The value becomes
    /// the first set-up's true count, if that is a file.
    pub(super) fn subdivide_files(&mut self, lab: &Lab) -> Result<()> {
        let (wanted, first) = (self.value, self.experiment.first().id);
        for entry in self.experiment.groups.iter_mut().flat_map(|group| &mut group.entries) {
            if entry.setup.world.mesh.file().is_some() {
                let own = lab.assets(&entry.setup)?.content.original.mesh.triangle_count() as u64;
                let times = (wanted / own as f64).log(4.0).round() as u32;
                limits::check_triangles(own << (2 * times))?;
                entry.setup.world.mesh.subdivide = times;
                if entry.id == first {
                    self.value = (own << (2 * times)) as f64;
                }
            }
        }
        Ok(())
    }
}
