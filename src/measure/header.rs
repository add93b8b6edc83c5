//! How every report begins: what was measured, and on what.

use anyhow::Result;
use serde::Serialize;

use crate::gpu::adapter::Adapter;
use crate::lab::Lab;
use crate::options::asset_name;
use crate::render::baked_light::{BakeCost, UvSource};
use crate::scene::lightmap::BakeTarget;
use crate::scene::mesh::Faces;
use crate::scene::parse;

/// What was measured, and on what.
#[derive(Clone, Debug, Serialize)]
pub struct Header {
    /// The version of the JSON's layout.
    pub schema: u32,
    /// The device.
    pub device: DeviceInfo,
    /// The first set-up.
    pub scene: SceneInfo,
    /// Whether a CPU driver was held to one core.
    pub one_core: bool,
    /// What colours any timing.
    pub cautions: Vec<&'static str>,
    /// All that was left out or guessed on loading.
    pub warnings: Vec<String>,
    /// What each baked set-up cost before its first frame.
    pub bakes: Vec<BakeInfo>,
    /// What a title calls the mesh.
    #[serde(skip)]
    pub asset: String,
}

impl Header {
    /// Describes `lab`, which `command` gives again.
    pub fn new(lab: &Lab, command: String) -> Result<Self> {
        let (device, setup) = (lab.device(), &lab.experiment.first().setup);
        let (assets, size) = (lab.assets(setup)?, setup.settings.size());
        let mesh = &assets.content.mesh;
        let mut cautions = Vec::new();
        if device.adapter.is_cpu() {
            cautions.push("This is a CPU driver: its figures say little about any GPU.");
        }
        if lab.one_core {
            cautions.push("It is held to one core, so that its figures repeat. --all-cores times it as it draws.");
        }
        if device.instance.is_validating() {
            cautions.push("Validation is on, which slows the CPU's share of each figure.");
        }
        if cfg!(debug_assertions) {
            cautions.push("This is a debug build, which slows the CPU's share: use --release for frame rates.");
        }
        let any_both = mesh.parts.iter().any(|part| setup.world.faces_of(part) == Faces::Both);
        let faces = if any_both { Faces::Both } else { Faces::Front };
        Ok(Self {
            schema: 1,
            device: DeviceInfo::new(&device.adapter),
            scene: SceneInfo {
                command,
                triangles: mesh.triangle_count() as u64,
                vertices: mesh.positions.len() as u64,
                faces: parse::name_of(&Faces::NAMED, faces),
                width: size.x,
                height: size.y,
                file_lights_factor: lab.exposure(),
            },
            one_core: lab.one_core,
            cautions,
            warnings: lab.warnings(),
            bakes: BakeInfo::of(lab)?,
            asset: asset_name(&lab.experiment),
        })
    }
}

/// A device, for a report.
#[derive(Clone, Debug, Serialize)]
pub struct DeviceInfo {
    /// Its name.
    pub name: String,
    /// Its driver and version.
    pub driver: String,
    /// `discrete`, `integrated`, `virtual`, `cpu` or `other`.
    pub kind: &'static str,
}

impl DeviceInfo {
    /// Describes `adapter`.
    pub fn new(adapter: &Adapter) -> Self {
        Self { name: adapter.name.clone(), driver: adapter.driver.clone(), kind: adapter.kind() }
    }
}

/// A scene, for a report.
#[derive(Clone, Debug, Serialize)]
pub struct SceneInfo {
    /// The command that reproduces the report.
    pub command: String,
    /// The mesh's triangles.
    pub triangles: u64,
    /// Its vertices.
    pub vertices: u64,
    /// `both` if any part has its back faces lit, and otherwise `front`.
    pub faces: &'static str,
    /// The target's width.
    pub width: u32,
    /// Its height.
    pub height: u32,
    /// What the mesh file's lights were multiplied by, if they were used.
    pub file_lights_factor: Option<f32>,
}

/// A bake, for a report. None of it is in the set-up's time.
#[derive(Clone, Debug, Serialize)]
pub struct BakeInfo {
    /// The set-up's label.
    pub label: String,
    /// What it was baked into.
    pub into: BakeTarget,
    /// The lightmap's width and height.
    pub size: Option<[u32; 2]>,
    /// Where the lightmap's coordinates came from.
    pub uvs: Option<UvSource>,
    /// The time to find them.
    pub unwrap_ms: f64,
    /// The time to bake, with compiling its shaders.
    pub bake_ms: f64,
    /// The device memory that the light and its coordinates take.
    pub bytes: usize,
    /// The same figures, to be put in words.
    #[serde(skip)]
    pub cost: BakeCost,
}

impl BakeInfo {
    fn of(lab: &Lab) -> Result<Vec<Self>> {
        let costs = lab.bake(lab.experiment.setups(), &|_| Ok(()))?;
        let infos = lab.experiment.entries().zip(costs).filter_map(|(entry, cost)| {
            let cost = cost?;
            Some(Self {
                label: entry.label.clone(),
                into: entry.setup.settings.bake.target,
                size: cost.lightmap.map(|(size, _)| size.into()),
                uvs: cost.lightmap.map(|(_, source)| source),
                unwrap_ms: 1e3 * cost.unwrap_time.as_secs_f64(),
                bake_ms: 1e3 * cost.bake_time.as_secs_f64(),
                bytes: cost.bytes,
                cost,
            })
        });
        Ok(infos.collect())
    }
}
