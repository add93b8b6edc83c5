//! The passes of a picture: one for each cell, and any that compare them or draw over them.

use std::ops::Range;
use std::sync::Arc;

use anyhow::{Result, ensure};
use glam::{UVec2, uvec2};

use super::difference::Difference;
use super::heat_map::HeatMap;
use super::scaling::Enlarged;
use super::wireframe::Wireframe;
use super::{Arrangement, Layout, PicturePipelines};
use crate::gpu::frames::FRAMES_IN_FLIGHT;
use crate::gpu::queries::{Clock, GpuTimer};
use crate::gpu::{Access, CommandBuffer, Image, barrier};
use crate::lab::Lab;
use crate::render::{Pass, Target, TargetDesc};
use crate::scene::{Compare, Setup, Term};

/// One pass, and its live time.
pub struct Cell {
    pass: Pass,
    /// Only where the set-up is smaller than the cell.
    enlarged: Option<Enlarged>,
    wireframe: Option<Arc<Wireframe>>,
    heat_map: Option<Arc<HeatMap>>,
    /// What a debugger calls it.
    name: String,
    /// Its time in the latest frame that has finished.
    pub gpu_ms: Option<f64>,
    /// One for each frame in flight, unless the device has no clock.
    timers: Vec<GpuTimer>,
}

impl Cell {
    fn new(
        pipelines: &PicturePipelines,
        lab: &Lab,
        setup: &Setup,
        size: UVec2,
        name: String,
    ) -> Result<Self> {
        let target =
            Target::new(lab.device(), TargetDesc::new(&setup.settings, pipelines.channels))?;
        let enlarged = (setup.settings.size() != size)
            .then(|| Enlarged::new(&target.color, size))
            .transpose()?;
        Ok(Self {
            pass: lab.pass(&target, setup)?,
            enlarged,
            wireframe: None,
            heat_map: None,
            name,
            gpu_ms: None,
            timers: Vec::new(),
        })
    }

    pub(super) fn image(&self) -> &Arc<Image> {
        self.enlarged.as_ref().map_or(&self.pass.target().color, |enlarged| &enlarged.image)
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
    /// What it shows.
    arrangement: Arrangement,
    /// One for each of its subjects.
    cells: Vec<Cell>,
    /// One for each row, under [`Compare::Difference`].
    differences: Vec<Arc<Difference>>,
    frames_recorded: usize,
}

impl Picture {
    /// Builds the passes of `arrangement`, with the meshes of `lab`.
    pub fn new(pipelines: &PicturePipelines, lab: &Lab, arrangement: Arrangement) -> Result<Self> {
        let (device, size) = (lab.device(), arrangement.cell_size());
        ensure!(Arc::ptr_eq(device, pipelines.lighting.device()), "the lab is on another device");
        let mut cells = Vec::new();
        for row in &arrangement.rows {
            for subject in &row.subjects {
                let name = format!("{}, {}", row.title, subject.heading);
                cells.push(Cell::new(pipelines, lab, &subject.setup, size, name)?);
            }
        }
        if Clock::of(device).is_ok() {
            let mut timers =
                GpuTimer::several(device, "cell times", FRAMES_IN_FLIGHT * cells.len())?;
            cells.iter_mut().for_each(|cell| cell.timers.extend(timers.drain(..FRAMES_IN_FLIGHT)));
        }
        for cell in cells.iter_mut().filter(|_| arrangement.presentation.wireframe) {
            let image = cell.image();
            let area = cell.enlarged.as_ref().map_or(image.extent.into(), |enlarged| enlarged.area);
            cell.wireframe = Some(Wireframe::new(pipelines.wireframe(image.format)?, image, area)?);
        }
        if arrangement.presentation.term == Term::Overdraw {
            for (cell, subject) in cells.iter_mut().zip(arrangement.subjects()) {
                cell.heat_map =
                    Some(HeatMap::new(&pipelines.lighting, &cell.pass, &subject.setup)?);
            }
        }
        let mut differences = Vec::new();
        if arrangement.presentation.compare == Compare::Difference {
            for pair in cells.as_chunks::<2>().0 {
                let sources = pair.each_ref().map(|cell| cell.image().clone());
                differences.push(Difference::new(pipelines.difference()?, sources)?);
            }
        }
        Ok(Self { arrangement, cells, differences, frames_recorded: 0 })
    }

    /// What it shows.
    pub fn arrangement(&self) -> &Arrangement {
        &self.arrangement
    }

    /// The cells, in the order of the arrangement's subjects.
    pub fn cells(&self) -> &[Cell] {
        &self.cells
    }

    /// Takes from `wanted` all that can change without new passes. Returns whether that was all
    /// that differed.
    pub fn follow(&mut self, wanted: &Arrangement) -> Result<bool> {
        let (serves, shown) = (self.arrangement.serves(wanted), &mut self.arrangement);
        if serves {
            *shown = wanted.clone();
        } else if shown.has_shape_of(wanted) {
            for (subject, wanted) in
                shown.rows.iter_mut().flat_map(|row| &mut row.subjects).zip(wanted.subjects())
            {
                subject.setup.move_as(&wanted.setup);
            }
        }
        for (cell, subject) in self.cells.iter_mut().zip(shown.subjects()) {
            cell.pass.update_uniforms(&subject.setup)?;
        }
        Ok(serves)
    }

    /// Records every cell, and leaves them as [`Access::COPY_SOURCE`].
    pub fn record(&mut self, cmd: &CommandBuffer) {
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
            for cell in &self.cells {
                cell.heat_map.iter().for_each(|heat_map| heat_map.record(cmd, &cell.pass));
            }
            for enlarged in self.cells.iter().flat_map(|cell| &cell.enlarged) {
                enlarged.record(cmd);
            }
            for difference in &self.differences {
                cmd.begin_label("difference");
                difference.record(cmd);
                cmd.end_label();
            }
            for cell in &self.cells {
                if let Some(wireframe) = &cell.wireframe {
                    cmd.begin_label("wireframe");
                    wireframe.record(cmd, &cell.pass);
                    cmd.end_label();
                }
            }
            barrier::images(cmd, &transitions);
        }
    }

    /// The cells and differences, in their places under `layout`.
    pub(super) fn tiles(&self, layout: &Layout) -> Vec<Tile<'_>> {
        let (size, presentation) = (self.arrangement.cell_size(), self.arrangement.presentation);
        let split = (presentation.wipe * size.x as f32).round() as u32;
        let (mut tiles, mut cells) = (Vec::new(), self.cells.iter());
        for (row, subjects) in (0..).zip(self.arrangement.rows.iter().map(|row| row.subjects.len()))
        {
            let difference = self.differences.get(row as usize).map(|difference| &difference.image);
            let images = cells.by_ref().take(subjects).map(Cell::image).chain(difference);
            for (column, image) in (0..).zip(images) {
                let (column, area) = match presentation.compare {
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
