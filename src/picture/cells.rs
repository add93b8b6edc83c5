//! The cells of a picture: a row for each model, and a column for each stage.

use std::ops::Range;
use std::sync::Arc;

use anyhow::Result;
use glam::{UVec2, uvec2};

use super::difference::Difference;
use super::wireframe::Wireframe;
use super::{Layout, PicturePipelines, theme};
use crate::gpu::frames::FRAMES_IN_FLIGHT;
use crate::gpu::queries::{Clock, GpuTimer};
use crate::gpu::{Access, CommandBuffer, Image, barrier};
use crate::render::{Assets, Pass, Target};
use crate::scene::{Compare, LightingModel, LightingStage, Scene};

/// What one cell draws.
struct Subject {
    scene: Scene,
    model: LightingModel,
    stage: LightingStage,
}

/// The subjects, row by row. A mistake takes the place of the stages: right, then wrong.
fn subjects(scene: &Scene) -> Vec<Subject> {
    let mut columns: Vec<_> = match scene.look.mistake {
        Some(mistake) => vec![(LightingStage::Pixel, None), (LightingStage::Pixel, Some(mistake))],
        None => scene.stages.iter().map(|&stage| (stage, None)).collect(),
    };
    if scene.look.compare != Compare::Grid {
        columns.truncate(2);
    }
    let mut subjects = Vec::new();
    for model in &scene.models {
        for &(stage, mistake) in &columns {
            let (mut scene, mut model) =
                (Scene { stages: vec![stage], ..scene.clone() }, model.clone());
            if let Some(mistake) = mistake {
                mistake.commit(&mut scene, &mut model);
            }
            scene.look.term.isolate(&mut scene, &mut model);
            subjects.push(Subject { scene, model, stage });
        }
    }
    subjects
}

/// One pass, and its live time.
pub struct Cell {
    pub(super) pass: Pass,
    /// What a debugger calls it.
    name: String,
    /// Its stage.
    pub stage: LightingStage,
    /// Its time in the latest frame that has finished.
    pub gpu_ms: Option<f64>,
    /// One for each frame in flight, unless the device has no clock.
    timers: Vec<GpuTimer>,
}

impl Cell {
    pub(super) fn image(&self) -> &Arc<Image> {
        &self.pass.target().color
    }
}

/// A piece of a picture, and where it goes on the canvas.
pub(super) struct Tile<'a> {
    pub image: &'a Arc<Image>,
    /// The part of the image that is shown.
    pub area: Range<UVec2>,
    /// Where the image's top left lies.
    pub corner: UVec2,
}

/// All the passes of one picture.
pub struct Picture {
    /// The cells, row by row.
    pub(crate) cells: Vec<Cell>,
    /// One for each row, under [`Compare::Difference`].
    differences: Vec<Arc<Difference>>,
    wireframe: Option<Arc<Wireframe>>,
    /// The scene that it was built for, or last recorded.
    pub scene: Scene,
    /// Its mesh and images.
    pub assets: Arc<Assets>,
    frames_recorded: usize,
}

impl Picture {
    /// Builds the passes of `scene`.
    pub fn new(
        pipelines: &mut PicturePipelines,
        assets: &Arc<Assets>,
        scene: &Scene,
    ) -> Result<Self> {
        let (device, subjects) = (&pipelines.lighting.device().clone(), subjects(scene));
        let timers = || GpuTimer::several(device, "cell times", FRAMES_IN_FLIGHT * subjects.len());
        let mut timers = Clock::of(device).is_ok().then(timers).transpose()?.into_iter().flatten();
        let mut cells = Vec::new();
        for Subject { scene, model, stage } in subjects {
            let target = Target::new(device, &scene, pipelines.channels)?;
            cells.push(Cell {
                pass: Pass::new(&pipelines.lighting, assets, &target, &scene, &model, stage)?,
                name: format!("{}, {}", model.title(), stage.phrase()),
                stage,
                gpu_ms: None,
                timers: timers.by_ref().take(FRAMES_IN_FLIGHT).collect(),
            });
        }
        let mut differences = Vec::new();
        if scene.look.compare == Compare::Difference {
            for pair in cells.as_chunks::<2>().0 {
                let sources = pair.each_ref().map(|cell| cell.image().clone());
                differences.push(Difference::new(pipelines.difference()?, sources)?);
            }
        }
        let wireframe = || {
            let each = cells.iter().map(|cell| pipelines.wireframe(cell.image().format));
            Wireframe::new(each.collect::<Result<_>>()?, assets, cells[0].image().extent)
        };
        let wireframe = scene.look.wireframe.then(wireframe).transpose()?;
        let (scene, assets) = (scene.clone(), assets.clone());
        Ok(Self { cells, differences, wireframe, scene, assets, frames_recorded: 0 })
    }

    /// Whether [`Self::record`] can draw `scene`: it differs only in what may change every frame.
    pub fn serves(&self, scene: &Scene) -> bool {
        let mut moved = Scene {
            camera: scene.camera,
            rotate: scene.rotate,
            scale: scene.scale,
            ambient: scene.ambient,
            ..self.scene.clone()
        };
        moved.look.wipe = scene.look.wipe;
        for (old, new) in moved.lights.iter_mut().zip(&scene.lights) {
            (old.vector, old.color) = (new.vector, new.color);
        }
        moved == *scene
    }

    /// The colour that stands for a column, in labels and plots.
    pub fn color_of(&self, column: usize) -> egui::Color32 {
        match self.scene.look.mistake {
            Some(_) => [theme::SERIES[2], theme::ALARM][column % 2],
            None => theme::SERIES[self.cells[column].stage as usize],
        }
    }

    /// The cells of each row.
    pub fn rows(&self) -> std::slice::Chunks<'_, Cell> {
        self.cells.chunks(self.cells.len() / self.scene.models.len())
    }

    /// Records every cell, and leaves them as [`Access::COPY_SOURCE`].
    pub fn record(&mut self, cmd: &CommandBuffer, scene: &Scene) -> Result<()> {
        self.scene = scene.clone();
        for (cell, subject) in self.cells.iter_mut().zip(subjects(scene)) {
            cell.pass.update_uniforms(&subject.scene)?;
        }
        // The first pass of a frame pays for waking the GPU, so the cells take turns at it.
        self.frames_recorded += 1;
        let count = self.cells.len();
        for index in (0..count).map(|step| (self.frames_recorded + step) % count) {
            let cell = &mut self.cells[index];
            cmd.begin_label(&cell.name);
            // The timer that has come free is the one from the frame before last.
            if let Some(timer) = cell.timers.iter_mut().find(|timer| timer.is_free()) {
                cell.gpu_ms = timer.elapsed_ms();
                timer.begin(cmd);
                cell.pass.record(cmd);
                timer.end(cmd);
            } else {
                cell.pass.record(cmd);
            }
            cmd.end_label();
        }

        let differences = self.differences.iter().map(|row| &row.image);
        let images = self.cells.iter().map(Cell::image).chain(differences);
        let transitions: Vec<_> = images
            .map(|image| image.transition(Access::COLOR_ATTACHMENT, Access::COPY_SOURCE))
            .collect();
        // SAFETY: `cmd` has just drawn the cells and keeps them. Each pass leaves colour attachments.
        unsafe {
            for difference in &self.differences {
                cmd.begin_label("difference");
                difference.record(cmd);
                cmd.end_label();
            }
            if let Some(wireframe) = &self.wireframe {
                cmd.begin_label("wireframe");
                for (index, cell) in self.cells.iter().enumerate() {
                    wireframe.record(cmd, index, &cell.pass);
                }
                cmd.end_label();
            }
            barrier::images(cmd, &transitions);
        }
        Ok(())
    }

    /// The cells and differences, in their places under `layout`.
    pub(super) fn tiles(&self, layout: &Layout) -> Vec<Tile<'_>> {
        let size = self.scene.cell_size();
        let split = (self.scene.look.wipe * size.x as f32).round() as u32;
        let mut tiles = Vec::new();
        for (row, cells) in (0..).zip(self.rows()) {
            let difference = self.differences.get(row as usize).map(|difference| &difference.image);
            let images = cells.iter().map(Cell::image).chain(difference);
            for (column, image) in (0..).zip(images) {
                let (column, area) = match self.scene.look.compare {
                    Compare::Wipe if column == 0 => (0, UVec2::ZERO..uvec2(split, size.y)),
                    Compare::Wipe => (0, uvec2(split, 0)..size),
                    _ => (column, UVec2::ZERO..size),
                };
                tiles.push(Tile { image, area, corner: layout.corner(uvec2(column, row)) });
            }
        }
        tiles
    }
}
