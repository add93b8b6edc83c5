//! Keeps what is drawn in step with what the user wants. If a requested change fails, the
//! previous scene is restored.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, bail};
use glam::UVec2;

use super::Wake;
use super::job::Job;
use super::live_cost::LiveCost;
use super::watch::Watch;
use crate::gpu::format::Channels;
use crate::import;
use crate::measure::Lab;
use crate::picture::{Picture, PicturePipelines, canvas, wireframe};
use crate::render::Assets;
use crate::report::{self, output};
use crate::scene::{LightingModel, MeshSource, Scene, TextureSource};

/// A message for the user.
pub struct Notice {
    pub text: String,
    pub is_error: bool,
}

pub struct Workbench {
    /// What the controls edit.
    pub wanted: Scene,
    /// What is drawn. Its mesh and images lag behind `wanted` while they load.
    pub lab: Lab,
    pub picture: Picture,
    pub cost: LiveCost,
    pub notice: Option<Notice>,
    loading: Option<Job<Result<Arc<Assets>>>>,
    /// Whether the next load must read the files again, even under the same names.
    reread: bool,
    /// The model that was last opened. It is watched even while it does not compile.
    opened_model: Option<String>,
    /// The size of cell to stay within, once a larger one has failed.
    largest_cell: UVec2,
    watch: Watch,
    pipelines: PicturePipelines,
    wake: Wake,
    tell: fn(&str),
}

impl Workbench {
    pub fn new(mut lab: Lab, channels: Channels, wake: &Wake, tell: fn(&str)) -> Result<Self> {
        let mut pipelines = PicturePipelines::new(&lab.pipelines, channels);
        let wanted = lab.scene.clone();
        // The first update adds it, where the device can.
        lab.scene.look.wireframe = false;
        let mut workbench = Self {
            wanted,
            picture: Picture::new(&mut pipelines, &lab.assets, &lab.scene)?,
            lab,
            cost: LiveCost::new(wake),
            notice: None,
            loading: None,
            reread: false,
            opened_model: None,
            largest_cell: UVec2::MAX,
            watch: Watch::default(),
            pipelines,
            wake: wake.clone(),
            tell,
        };
        workbench.show_warnings();
        Ok(workbench)
    }

    pub fn is_loading(&self) -> bool {
        self.loading.is_some()
    }

    /// Brings the picture up to `wanted`, as far as can be done within a frame.
    pub fn update(&mut self, cell: UVec2) {
        self.wanted.size = Some(cell.min(self.largest_cell));
        if self.watch.take_change() {
            self.notice = None;
            self.reload_models();
        }
        // A step of the tour is still worth seeing without its wireframe.
        if self.wanted.look.wireframe
            && let Err(error) = wireframe::check(self.lab.device())
        {
            self.wanted.look.wireframe = false;
            self.report(Err(error));
        }
        if let Err(error) = self.apply() {
            let only_resized = Scene { size: self.wanted.size, ..self.lab.scene.clone() };
            if self.wanted == only_resized && self.wanted.size != self.lab.scene.size {
                self.largest_cell = self.lab.scene.cell_size();
            }
            self.wanted = only_resized;
            self.report(Err(error));
            (self.wake)();
        }
        let shown = self.lab.scene.models.iter().map(|model| model.name.clone());
        let files =
            shown.chain(self.opened_model.clone()).filter(|name| LightingModel::is_file(name));
        if let Err(error) = self.watch.follow(files.collect(), &self.wake) {
            self.report(Err(error));
        }
    }

    fn apply(&mut self) -> Result<()> {
        let loaded = Job::finished(&mut self.loading).transpose()?;
        self.wanted.check()?;
        let assets = loaded.as_ref().unwrap_or(&self.lab.assets).clone();
        let scene = assets.content.put_into(&self.wanted);
        if loaded.is_some() || !self.picture.serves(&scene) {
            self.picture = Picture::new(&mut self.pipelines, &assets, &scene)?;
        }
        let other_mesh =
            scene.mesh != self.lab.scene.mesh || scene.texture != self.lab.scene.texture;
        (self.lab.scene, self.lab.assets) = (scene, assets);
        if other_mesh {
            self.show_warnings();
        }
        self.opened_model
            .take_if(|name| self.lab.scene.models.iter().any(|model| model.name == *name));
        if self.loading.is_none() && (self.reread || self.lab.scene != self.wanted) {
            let (lab, wanted, reread) =
                (self.lab.clone(), self.wanted.clone(), std::mem::take(&mut self.reread));
            self.loading = Some(Job::start(&self.wake, move || {
                let earlier = (!reread).then_some(&lab.assets.content);
                Assets::upload(lab.device(), &wanted, import::content(&wanted, earlier)?)
            }));
        }
        Ok(())
    }

    /// Reads the models' files again.
    pub fn reload_models(&mut self) {
        let names: Vec<String> = self
            .wanted
            .models
            .iter()
            .map(|model| model.name.clone())
            .chain(self.opened_model.clone())
            .collect();
        // Between an editor's two renames there is no file. Its return is another change.
        for name in
            names.iter().filter(|name| LightingModel::is_file(name) && Path::new(name).exists())
        {
            if let Err(error) = take_file(&mut self.wanted, Path::new(name), false) {
                self.report(Err(error));
            }
        }
    }

    fn show_warnings(&mut self) {
        let warnings = self.lab.assets.content.warnings();
        warnings.iter().for_each(|line| (self.tell)(&format!("warning: {line}")));
        self.notice =
            (!warnings.is_empty()).then(|| Notice { text: warnings.join("\n"), is_error: false });
    }

    /// Shows how an action went, here and in the terminal.
    pub fn report(&mut self, outcome: Result<String>) {
        let is_error = outcome.is_err();
        let text = outcome.unwrap_or_else(|error| format!("{error:#}"));
        (self.tell)(&if is_error { format!("error: {text}") } else { text.clone() });
        self.notice = Some(Notice { text, is_error });
    }

    /// Takes a dropped or typed file: a mesh, a model, or an image for the texture or the ramp.
    pub fn open(&mut self, path: &Path, as_ramp: bool) {
        self.notice = None;
        match path.to_string_lossy() {
            name if LightingModel::is_file(&name) => self.opened_model = Some(name.into()),
            _ => self.reread = true,
        }
        if let Err(error) = take_file(&mut self.wanted, path, as_ramp) {
            self.report(Err(error));
        }
    }

    pub fn save_png(&mut self) {
        let Lab { scene, assets, pipelines, .. } = &self.lab;
        let saved = canvas::render(pipelines, assets, scene)
            .and_then(|picture| output::write_new("png", &report::png(&picture)?));
        self.report(saved.map(|path| format!("Saved {}", path.display())));
    }

    pub fn copy_command(&mut self, context: &egui::Context) {
        let command = self.lab.scene.command(&["render", "-o", "scene.png"]);
        context.copy_text(command.clone());
        self.report(Ok(format!("Copied: {command}")));
    }
}

fn take_file(scene: &mut Scene, path: &Path, as_ramp: bool) -> Result<()> {
    match &*path.extension().unwrap_or_default().to_string_lossy().to_lowercase() {
        "glsl" => {
            let model = import::model(&path.to_string_lossy())?;
            match scene.models.iter_mut().find(|other| other.name == model.name) {
                Some(older) => *older = model,
                None => scene.models.push(model),
            }
        }
        "png" | "jpg" | "jpeg" if as_ramp => scene.ramp = Some(path.into()),
        "png" | "jpg" | "jpeg" => scene.texture = Some(TextureSource::File(path.into())),
        kind if import::EXTENSIONS.contains(&kind) => {
            (scene.mesh, scene.triangles, scene.subdivide) =
                (MeshSource::File(path.into()), None, 0);
        }
        _ => bail!(
            "cannot open {}: it is not a mesh (.{}), an image (.png, .jpg) or a model (.glsl)",
            path.display(),
            import::EXTENSIONS.join(", .")
        ),
    }
    Ok(())
}
