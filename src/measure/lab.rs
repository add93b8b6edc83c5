//! A device with a scene loaded on it: what every measurement starts from.

use std::sync::Arc;

use anyhow::{Result, ensure};
use image::RgbImage;
use serde::Serialize;

use crate::gpu::Device;
use crate::gpu::adapter::Adapter;
use crate::render::{Assets, Pass, Pipelines, Target};
use crate::scene::mesh::Faces;
use crate::scene::{Color, Content, Model, Scene, Stage, parse};

/// A scene, ready to draw.
#[derive(Clone)]
pub struct Lab {
    /// The scene.
    pub scene: Scene,
    /// Its mesh and images.
    pub assets: Arc<Assets>,
    /// The device's pipelines.
    pub pipelines: Arc<Pipelines>,
    /// Whether the device is a CPU driver that is held to one core.
    pub one_core: bool,
}

impl Lab {
    /// Uploads `content`, which was loaded for `scene`.
    pub fn new(device: &Arc<Device>, scene: Scene, content: Content) -> Result<Self> {
        Ok(Self {
            assets: Assets::upload(device, &scene, content)?,
            pipelines: Pipelines::new(device)?,
            one_core: false,
            scene,
        })
    }

    /// The lab for another scene, loading only what differs.
    pub fn with(&self, scene: Scene) -> Result<Self> {
        scene.check()?;
        let assets = match &self.assets.content {
            content if content.serves(&scene) => self.assets.clone(),
            content => {
                Assets::upload(self.device(), &scene, Content::load(&scene, Some(content))?)?
            }
        };
        Ok(Self { scene, assets, pipelines: self.pipelines.clone(), one_core: self.one_core })
    }

    /// The device.
    pub fn device(&self) -> &Arc<Device> {
        self.pipelines.device()
    }

    /// How many triangles the mesh has.
    pub fn triangles(&self) -> u64 {
        self.assets.content.mesh.triangle_count() as u64
    }

    /// A new target of the scene's size.
    pub fn target(&self) -> Result<Arc<Target>> {
        Target::new(self.device(), &self.scene, true)
    }

    /// The pass that draws the scene into `target`.
    pub fn pass(&self, target: &Arc<Target>, model: &Model, stage: Stage) -> Result<Pass> {
        Pass::new(&self.pipelines, &self.assets, target, &self.scene, model, stage)
    }

    /// The bare picture of one model at one stage.
    pub fn snapshot(&self, model: &Model, stage: Stage) -> Result<RgbImage> {
        let lab = self.with(Scene {
            stages: vec![stage],
            look: Default::default(),
            ..self.scene.clone()
        })?;
        lab.pass(&lab.target()?, model, stage)?.snapshot()
    }

    /// For each pixel, whether the mesh covers it. Drawn glowing white on black, since drivers'
    /// own counts are inexact.
    pub fn coverage(&self) -> Result<Vec<bool>> {
        let scene = Scene {
            lights: Vec::new(),
            emission: Some(Color::WHITE),
            background: Color::BLACK,
            layers: 1,
            ..self.scene.clone()
        };
        let picture = self.with(scene)?.snapshot(&Model::named("lambert")?, Stage::Vertex)?;
        Ok(picture.pixels().map(|pixel| pixel[0] > 0).collect())
    }

    /// How many pixels the mesh covers.
    pub fn covered_pixels(&self) -> Result<u64> {
        Ok(self.coverage()?.into_iter().map(u64::from).sum())
    }

    /// How every report begins. `words` are the command and its own flags.
    pub fn header(&self, words: &[&str]) -> Header {
        // Only the window has ways to look; the commands that measure would refuse their flags.
        let look = if words == ["view"] { self.scene.look } else { Default::default() };
        let (mesh, size) = (&self.assets.content.mesh, self.scene.cell_size());
        let any_both = mesh.parts.iter().any(|part| self.scene.faces_of(part) == Faces::Both);
        let device = self.device();
        let cautions = [
            (
                device.adapter.is_cpu(),
                "This is a CPU driver: its figures say little about any GPU.",
            ),
            (
                self.one_core,
                "It is held to one core, so that its figures repeat. --all-cores times it as it draws.",
            ),
            (
                device.instance.is_validating(),
                "Validation is on, which slows the CPU's share of each figure.",
            ),
            (
                cfg!(debug_assertions),
                "This is a debug build, which slows the CPU's share: use --release for frame rates.",
            ),
        ];
        Header {
            schema: 1,
            one_core: self.one_core,
            device: DeviceInfo::new(&device.adapter),
            scene: SceneInfo {
                command: Scene { look, ..self.scene.clone() }.command(words),
                triangles: self.triangles(),
                vertices: mesh.positions.len() as u64,
                faces: parse::name_of(
                    &Faces::NAMED,
                    if any_both { Faces::Both } else { Faces::Front },
                ),
                width: size.x,
                height: size.y,
            },
            cautions: cautions
                .into_iter()
                .filter_map(|(holds, text)| holds.then_some(text))
                .collect(),
        }
    }
}

/// The error for a view with nothing in it.
#[derive(Debug)]
pub(super) struct NothingCovered;

impl std::fmt::Display for NothingCovered {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str("the mesh covers no pixel, so there is nothing to measure: check --camera, --scale, --size and --faces")
    }
}

pub(super) fn require_coverage(covered_pixels: u64) -> Result<()> {
    ensure!(covered_pixels > 0, NothingCovered);
    Ok(())
}

/// What was measured, and on what.
#[derive(Clone, Debug, Serialize)]
pub struct Header {
    /// The version of the JSON's layout.
    pub schema: u32,
    /// The device.
    pub device: DeviceInfo,
    /// The scene.
    pub scene: SceneInfo,
    /// Whether a CPU driver was held to one core.
    pub one_core: bool,
    /// What colours any timing.
    pub cautions: Vec<&'static str>,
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
}
