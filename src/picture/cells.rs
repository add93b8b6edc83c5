//! The cells of a picture: a row for each model, and a column for each stage.

use std::sync::Arc;

use anyhow::Result;
use ash::vk;
use glam::{UVec2, uvec2};

use super::difference::Difference;
use super::wireframe::Wireframe;
use super::{Layout, Studio, canvas, theme};
use crate::gpu::frames::{FRAMES_IN_FLIGHT, Frame};
use crate::gpu::image::ImageRef;
use crate::gpu::queries::{Clock, Stopwatch};
use crate::gpu::{Access, Device, Image, barrier};
use crate::render::{Assets, Pass, Target};
use crate::scene::{Compare, Model, Scene, Stage};

/// What one cell draws.
struct Subject {
    scene: Scene,
    model: Model,
    stage: Stage,
}

/// The subjects, row by row. A mistake takes the place of the stages: right, then wrong.
fn subjects(scene: &Scene) -> Vec<Subject> {
    let mut columns: Vec<_> = match scene.look.mistake {
        Some(mistake) => vec![(Stage::Pixel, None), (Stage::Pixel, Some(mistake))],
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
    pub stage: Stage,
    /// Its time in the latest frame that has finished.
    pub gpu_ms: Option<f64>,
}

impl Cell {
    pub(super) fn image(&self) -> &Image {
        &self.pass.target.color
    }
}

/// All the passes of one picture.
pub struct Picture {
    /// The cells, row by row.
    pub cells: Vec<Cell>,
    /// One for each row, under [`Compare::Difference`].
    differences: Vec<Difference>,
    wireframe: Option<Wireframe>,
    /// A span for each cell in each frame in flight, unless the device has no clock.
    stopwatch: Option<Stopwatch>,
    /// The scene that it was built for, or last recorded.
    pub scene: Scene,
    /// Its mesh and images.
    pub assets: Arc<Assets>,
    frames_recorded: usize,
    device: Arc<Device>,
}

impl Picture {
    /// Builds the passes of `scene`.
    pub fn new(studio: &mut Studio, assets: &Arc<Assets>, scene: &Scene) -> Result<Self> {
        let pipelines = &studio.pipelines.clone();
        let device = pipelines.device();
        let mut cells = Vec::new();
        for Subject { scene, model, stage } in subjects(scene) {
            let target = Target::new(device, &scene, studio.channels)?;
            cells.push(Cell {
                pass: Pass::new(pipelines, assets, &target, &scene, &model, stage)?,
                name: format!("{}, {}", model.title(), stage.phrase()),
                stage,
                gpu_ms: None,
            });
        }
        let mut differences = Vec::new();
        if scene.look.compare == Compare::Difference {
            for pair in cells.as_chunks::<2>().0 {
                let sources = pair.each_ref().map(|cell| **cell.image());
                differences.push(Difference::new(studio.subtractor()?, sources)?);
            }
        }
        let wireframe = scene.look.wireframe.then(|| Wireframe::new(studio, &cells)).transpose()?;
        let stopwatch = || Stopwatch::new(device, "cell times", FRAMES_IN_FLIGHT * cells.len());
        let stopwatch = Clock::of(device).is_ok().then(stopwatch).transpose()?;
        let (scene, assets, device) = (scene.clone(), assets.clone(), device.clone());
        Ok(Self {
            cells,
            differences,
            wireframe,
            stopwatch,
            scene,
            assets,
            frames_recorded: 0,
            device,
        })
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

    /// Records every cell, and leaves them ready to be copied.
    pub fn record(&mut self, frame: Frame, scene: &Scene) {
        let Frame { cmd, slot } = frame;
        self.scene = scene.clone();
        let (device, count) = (&self.device, self.cells.len());
        let span = |cell: usize| slot * count + cell;
        let finished = self.stopwatch.as_ref().filter(|_| self.frames_recorded >= FRAMES_IN_FLIGHT);
        for (index, (cell, subject)) in self.cells.iter_mut().zip(subjects(scene)).enumerate() {
            cell.pass.aim(slot, &subject.scene);
            cell.gpu_ms = finished.and_then(|stopwatch| stopwatch.elapsed_ms(span(index)));
        }
        // The first pass of a frame pays for waking the GPU, so the cells take turns at it.
        self.frames_recorded += 1;
        for index in (0..count).map(|step| (self.frames_recorded + step) % count) {
            let cell = &self.cells[index];
            device.label(cmd, &cell.name, || match &self.stopwatch {
                Some(stopwatch) => stopwatch.time(cmd, span(index), || cell.pass.record(cmd, slot)),
                None => cell.pass.record(cmd, slot),
            });
        }

        for difference in &self.differences {
            device.label(cmd, "difference", || difference.record(cmd));
        }
        if let Some(wireframe) = &self.wireframe {
            device.label(cmd, "wireframe", || wireframe.record(frame, &self.cells, &self.assets));
        }
        let differences = self.differences.iter().map(|row| &row.image);
        let images = self.cells.iter().map(Cell::image).chain(differences);
        let transitions: Vec<_> = images
            .map(|image| image.transition(Access::COLOR_ATTACHMENT, Access::COPY_SOURCE))
            .collect();
        barrier::images(&self.device, cmd, &transitions);
    }

    /// Records copying the cells to their places on a canvas.
    pub fn copy_to(&self, cmd: vk::CommandBuffer, to: &ImageRef, layout: &Layout) {
        let size = self.scene.cell_size();
        let split = (self.scene.look.wipe * size.x as f32).round() as u32;
        for (row, cells) in (0..).zip(self.rows()) {
            let difference = self.differences.get(row as usize).map(|difference| &difference.image);
            let images = cells.iter().map(Cell::image).chain(difference);
            for (column, image) in (0..).zip(images) {
                let (column, start, end) = match self.scene.look.compare {
                    Compare::Wipe if column == 0 => (0, UVec2::ZERO, uvec2(split, size.y)),
                    Compare::Wipe => (0, uvec2(split, 0), size),
                    _ => (column, UVec2::ZERO, size),
                };
                let corner = layout.corner(uvec2(column, row));
                canvas::copy(&self.device, cmd, image, start..end, to, corner);
            }
        }
    }
}
