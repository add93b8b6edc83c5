//! A device with an experiment loaded on it: what every picture and measurement starts from.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, ensure};
use glam::UVec2;
use image::RgbImage;

use crate::gpu::Device;
use crate::gpu::format::Channels;
use crate::import;
use crate::render::bake::Proceed;
use crate::render::baked_light::BakeCost;
use crate::render::{Assets, Pass, Pipelines, Target, TargetDesc};
use crate::scene::text::printable;
use crate::scene::{Color, Content, Experiment, LightingModel, Settings, Setup};

/// An experiment, ready to draw. Cloning shares its meshes and pipelines.
#[derive(Clone)]
pub struct Lab {
    /// The set-ups.
    pub experiment: Experiment,
    /// The device's pipelines.
    pub pipelines: Arc<Pipelines>,
    /// Whether the device is a CPU driver that is held to one core.
    pub one_core: bool,
    /// The set-ups' meshes and images, each once.
    assets: Vec<Arc<Assets>>,
}

impl Lab {
    /// Uploads `contents`, which [`import::contents`] loaded for `experiment`.
    pub fn new(
        device: &Arc<Device>,
        experiment: Experiment,
        contents: Vec<Content>,
    ) -> Result<Self> {
        let assets = contents.into_iter().map(|content| Assets::upload(device, content));
        let (assets, pipelines) = (assets.collect::<Result<_>>()?, Pipelines::new(device)?);
        Ok(Self { experiment, pipelines, one_core: false, assets })
    }

    /// The lab for another experiment, loading only what differs.
    pub fn with(&self, experiment: Experiment) -> Result<Self> {
        experiment.setups().try_for_each(Setup::check)?;
        let mut assets = self.assets.clone();
        assets.retain(|old| experiment.setups().any(|setup| old.content.serves(setup)));
        for content in import::contents(&experiment, &self.contents())? {
            assets.push(Assets::upload_beside(self.device(), content, &self.assets)?);
        }
        Ok(Self { experiment, assets, pipelines: self.pipelines.clone(), one_core: self.one_core })
    }

    /// The same, reading every file again.
    pub fn reread(&self, experiment: Experiment) -> Result<Self> {
        Self { assets: Vec::new(), ..self.clone() }.with(experiment)
    }

    fn contents(&self) -> Vec<Content> {
        self.assets.iter().map(|assets| assets.content.clone()).collect()
    }

    /// The device.
    pub fn device(&self) -> &Arc<Device> {
        self.pipelines.device()
    }

    /// The mesh and images of `setup`, loaded now if it is not one of the experiment's.
    pub fn assets(&self, setup: &Setup) -> Result<Arc<Assets>> {
        match self.assets.iter().find(|assets| assets.content.serves(setup)) {
            Some(assets) => Ok(assets.clone()),
            None => Assets::upload(self.device(), import::content(setup, &self.contents())?),
        }
    }

    /// The mesh and images of `setup`, if they are loaded.
    pub fn content(&self, setup: &Setup) -> Option<&Content> {
        self.assets.iter().map(|assets| &assets.content).find(|content| content.serves(setup))
    }

    /// The same lab, with each set-up's camera and lights spelled out so that they can be changed.
    pub fn explicit(&self) -> Result<Self> {
        let mut lab = self.clone();
        for entry in lab.experiment.groups.iter_mut().flat_map(|group| &mut group.entries) {
            entry.setup = self.assets(&entry.setup)?.content.explicit(&entry.setup)?;
        }
        Ok(lab)
    }

    /// What the file's lights are multiplied by, in the first set-up that uses them.
    pub fn exposure(&self) -> Option<f32> {
        let setup = self.experiment.setups().find(|setup| setup.world.file_lights)?;
        Some(self.content(setup)?.original.rig.exposure)
    }

    /// How many triangles the mesh of `setup` has.
    pub fn triangles(&self, setup: &Setup) -> Result<u64> {
        Ok(self.assets(setup)?.content.mesh.triangle_count() as u64)
    }

    /// All that was left out or guessed on loading, a line each.
    pub fn warnings(&self) -> Vec<String> {
        let mut lines = self.lines_about_meshes(Content::warnings);
        for setup in self.experiment.setups() {
            let line = self.content(setup).and_then(|content| content.light_warning(setup));
            lines.extend(line.filter(|line| !lines.contains(line)));
        }
        let settings = || self.experiment.setups().map(|setup| &setup.settings);
        if settings().any(|it| !it.bake.lightmap.is_empty())
            && !settings().any(Settings::has_baked_stage)
        {
            lines.push("the lightmap is not drawn: it needs --stage baked, and a lit model".into());
        }
        lines
    }

    /// What is drawn in place of each missing material or texture.
    pub fn stand_ins(&self) -> Vec<String> {
        self.lines_about_meshes(|content| content.original.stand_ins.clone())
    }

    /// Each line once, and with its mesh's name where there are several meshes.
    fn lines_about_meshes(&self, lines_of: fn(&Content) -> Vec<String>) -> Vec<String> {
        let file = |assets: &Assets| assets.content.loaded_for.world.mesh.file().cloned();
        let several = self.assets.iter().any(|assets| file(assets) != file(&self.assets[0]));
        let mut lines = Vec::new();
        for assets in &self.assets {
            let name = file(assets).filter(|_| several).map(|path| format!("{}: ", path.display()));
            for line in lines_of(&assets.content) {
                let line = printable(&(name.clone().unwrap_or_default() + &line)).into_owned();
                lines.extend((!lines.contains(&line)).then_some(line));
            }
        }
        lines
    }

    /// The files that the meshes name or were read from.
    pub fn mesh_files(&self) -> impl Iterator<Item = &PathBuf> {
        self.assets.iter().flat_map(|assets| &assets.content.original.files)
    }

    /// The target that `settings` are timed on: it has the channel order of most windows.
    pub fn target_desc(settings: &Settings) -> TargetDesc {
        TargetDesc::new(settings, Channels::Bgra)
    }

    /// The pass that draws `setup` into `target`.
    pub fn pass(&self, target: &Arc<Target>, setup: &Setup) -> Result<Pass> {
        Pass::new(&self.pipelines, &self.assets(setup)?, target, setup)
    }

    /// Bakes those of the `setups` that need it, so that their passes are quick to make. Returns
    /// what each cost.
    pub fn bake<'a>(
        &self,
        setups: impl Iterator<Item = &'a Setup> + Clone,
        proceed: Proceed,
    ) -> Result<Vec<Option<BakeCost>>> {
        let count = setups.clone().filter(|setup| setup.settings.bakes()).count() as f64;
        let (mut costs, mut done) = (Vec::new(), 0.0);
        for setup in setups {
            let mut cost = None;
            if setup.settings.bakes() {
                let settings = Settings { size: Some(UVec2::ONE), ..setup.settings.clone() };
                let target = Target::new(self.device(), Self::target_desc(&settings))?;
                let proceed = |share: f64| proceed((done + share) / count);
                let assets = self.assets(setup)?;
                cost = Pass::with_progress(&self.pipelines, &assets, &target, setup, &proceed)?
                    .bake_cost();
                done += 1.0;
            }
            costs.push(cost);
        }
        Ok(costs)
    }

    /// The bare picture of `setup`.
    pub fn snapshot(&self, setup: &Setup) -> Result<RgbImage> {
        self.pass(&Target::new(self.device(), Self::target_desc(&setup.settings))?, setup)?
            .snapshot()
    }

    /// Where the mesh is, or an error if it is nowhere. It is drawn black on white, since
    /// drivers' own counts are inexact.
    pub fn coverage(&self, setup: &Setup) -> Result<Coverage> {
        let picture = self.snapshot(&Coverage::setup(setup)?)?;
        let mask: Vec<bool> = picture.pixels().map(|pixel| pixel[0] < u8::MAX).collect();
        let pixels = mask.iter().copied().map(u64::from).sum();
        ensure!(pixels > 0, NothingCovered);
        Ok(Coverage { mask, pixels })
    }
}

/// The pixels that a mesh covers.
pub struct Coverage {
    /// For each pixel, row by row, whether the mesh covers it.
    pub mask: Vec<bool>,
    /// How many it covers: at least one.
    pub pixels: u64,
}

impl Coverage {
    /// The set-up that shows the coverage of `setup`. Where two are equal, so are the coverages.
    pub fn setup(setup: &Setup) -> Result<Setup> {
        let Setup { mut world, settings } = setup.clone();
        world.set_lights(Vec::new());
        (world.material.albedo, world.background) = (Some(Color::BLACK), Color::WHITE);
        let Settings { size, color_space, msaa, .. } = settings;
        let model = LightingModel::unlit();
        let settings = Settings { model, size, color_space, msaa, ..Default::default() };
        Ok(Setup { world, settings })
    }
}

/// The error for a view with nothing in it.
#[derive(Debug)]
pub struct NothingCovered;

impl std::fmt::Display for NothingCovered {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str("the mesh covers no pixel, so there is nothing to measure: check --camera, --target, --scale, --size and --faces")
    }
}
