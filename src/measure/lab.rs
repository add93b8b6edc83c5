//! A device with a scene loaded on it: what every measurement starts from.

use std::sync::Arc;

use anyhow::{Result, ensure};
use image::RgbImage;

use crate::gpu::Device;
use crate::gpu::format::Channels;
use crate::import;
use crate::render::{Assets, Pass, Pipelines, Target};
use crate::scene::{Color, Content, LightingModel, LightingStage, Scene};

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
                Assets::upload(self.device(), &scene, import::content(&scene, Some(content))?)?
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

    /// A new target of the scene's size, in the channel order of most windows.
    pub fn target(&self) -> Result<Arc<Target>> {
        Target::new(self.device(), &self.scene, Channels::Bgra)
    }

    /// The pass that draws the scene into `target`.
    pub fn pass(
        &self,
        target: &Arc<Target>,
        model: &LightingModel,
        stage: LightingStage,
    ) -> Result<Pass> {
        Pass::new(&self.pipelines, &self.assets, target, &self.scene, model, stage)
    }

    /// The bare picture of one model at one stage.
    pub fn snapshot(&self, model: &LightingModel, stage: LightingStage) -> Result<RgbImage> {
        let lab = self.with(Scene {
            stages: vec![stage],
            look: Default::default(),
            ..self.scene.clone()
        })?;
        lab.pass(&lab.target()?, model, stage)?.snapshot()
    }

    /// Where the mesh is, or an error if it is nowhere. It is drawn glowing white on black, since
    /// drivers' own counts are inexact.
    pub(super) fn coverage(&self) -> Result<Coverage> {
        let scene = Scene {
            lights: Vec::new(),
            emission: Some(Color::WHITE),
            background: Color::BLACK,
            layers: 1,
            ..self.scene.clone()
        };
        let picture =
            self.with(scene)?.snapshot(&LightingModel::named("lambert")?, LightingStage::Vertex)?;
        let mask: Vec<bool> = picture.pixels().map(|pixel| pixel[0] > 0).collect();
        let pixels = mask.iter().copied().map(u64::from).sum();
        ensure!(pixels > 0, NothingCovered);
        Ok(Coverage { mask, pixels })
    }
}

pub(super) struct Coverage {
    /// For each pixel, row by row, whether the mesh covers it.
    pub mask: Vec<bool>,
    /// How many it covers: at least one.
    pub pixels: u64,
}

/// The error for a view with nothing in it.
#[derive(Debug)]
pub(super) struct NothingCovered;

impl std::fmt::Display for NothingCovered {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str("the mesh covers no pixel, so there is nothing to measure: check --camera, --scale, --size and --faces")
    }
}
