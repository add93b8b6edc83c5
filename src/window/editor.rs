//! The lab without its window: the state, the picture that follows it, and the actions.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use glam::UVec2;

use super::advisor::Advisor;
use super::displayed::Displayed;
use super::files::Files;
use super::live_cost::LiveCost;
use super::lobes::Lobes;
use super::state::{Action, EditorState, Notice};
use super::viewer::{Viewer, arrangement_of};
use super::watch::Watch;
use super::{Options, Wake, interface, lessons};
use crate::gpu::Device;
use crate::gpu::format::Channels;
use crate::lab::Lab;
use crate::options::{Pairing, Plan, scene_file};
use crate::picture::{Layout, Picture, canvas, wireframe};
use crate::report::{self, output};
use crate::scene::{LightingModel, LightingStage, Setup};

/// All of the lab that does not depend on a window system.
pub struct Editor {
    pub(super) state: EditorState,
    pub(super) viewer: Viewer,
    pub(super) files: Files,
    cost: LiveCost,
    lobes: Lobes,
    advisor: Advisor,
    watch: Watch,
    layout: Layout,
    /// What the shown meshes have left out.
    warnings: Vec<String>,
    /// Whether the plan that the user started with has been shown. Until then an error ends the program.
    pub(super) has_started: bool,
    /// Whether the user chose a size of cell, and with it any shape.
    any_shape: bool,
    /// The size of cell to stay within, once a larger one has failed.
    largest_cell: UVec2,
    save_folder: PathBuf,
    wake: Wake,
    tell: fn(&str),
}

impl Editor {
    /// Starts on `device`, for a canvas with these `channels`. It takes the contents of `options`.
    pub fn new(
        device: &Arc<Device>,
        options: &mut Options,
        channels: Channels,
        wake: &Wake,
    ) -> Result<Self> {
        let mut state = EditorState::default();
        state.open_plan(options.plan.clone());
        (state.paused, state.vsync, state.lesson) = (options.paused, options.vsync, options.lesson);
        let contents = std::mem::take(&mut options.contents);
        let lab = Lab::new(device, state.plan.experiment(Pairing::ByModel), contents)?;

        // A user's model may take long to compile, so the window opens with the bare meshes.
        let mut bare = Plan { presentation: Default::default(), ..state.plan.clone() };
        bare.models_mut()
            .filter(|model| !model.built_in)
            .for_each(|model| *model = LightingModel::unlit());
        // So may a bake.
        let unbaked =
            |stage| if stage == LightingStage::Baked { LightingStage::Vertex } else { stage };
        bare.other_stages.iter_mut().for_each(|stage| *stage = unbaked(*stage));
        for Setup { settings, .. } in bare.setups_mut() {
            settings.stage = unbaked(settings.stage);
            settings.stage_of.iter_mut().for_each(|(_, stage)| *stage = unbaked(*stage));
        }
        let viewer = Viewer::new(&lab, bare, UVec2::ONE, channels, wake)?;
        Ok(Self {
            layout: Layout::new(viewer.shown.picture.arrangement(), 1.0),
            any_shape: state.plan.first.settings.size.is_some(),
            state,
            viewer,
            files: Files::default(),
            cost: LiveCost::new(wake),
            lobes: Lobes::default(),
            advisor: Advisor::default(),
            watch: Watch::new(wake),
            warnings: Vec::new(),
            has_started: false,
            largest_cell: UVec2::MAX,
            save_folder: options.save_folder.clone(),
            wake: wake.clone(),
            tell: options.tell,
        })
    }

    /// Brings the GPU's objects up to date for a canvas of `size` pixels, with `scale` of them a
    /// point. Returns how soon it needs another frame, if it does.
    pub fn update(&mut self, size: UVec2, scale: f32) -> Result<Option<Duration>> {
        match self.watch.take_change() {
            Ok(false) => {}
            Ok(true) => {
                self.state.notice = None;
                self.perform(Action::ReloadModels, None);
            }
            Err(error) => self.report(Err(error)),
        }
        // A step of the tour is still worth seeing without its wireframe.
        if self.state.plan.presentation.wireframe
            && let Err(error) = wireframe::check(self.viewer.shown.lab.device())
        {
            self.state.plan.presentation.wireframe = false;
            self.report(Err(error));
        }

        let (corner, area) = interface::picture_area(&self.state, size, scale);
        let place = if self.any_shape { Layout::filled } else { Layout::fitted };
        let cell = place(Layout::new(&arrangement_of(&self.state.plan), scale), corner, area).cell;
        match self.viewer.update(&self.state.plan, cell.min(self.largest_cell)) {
            Ok(()) => self.has_started |= !self.viewer.is_busy(),
            Err(error) if self.has_started => self.restore_after(error),
            Err(error) => return Err(error),
        }
        let shown = &self.viewer.shown;
        let natural = Layout::new(shown.picture.arrangement(), scale);
        self.layout = Layout { cell: natural.cell, ..place(natural, corner, area) };

        let has_lobes = self.state.lesson.map_or(self.state.show_lobes, lessons::has_lobes);
        if has_lobes {
            self.lobes.update(&shown.lab, &self.wake)?;
        }
        self.advisor.update();
        let is_busy = self.viewer.is_busy() || self.advisor.progress().is_some();
        let wait = self.cost.update(&shown.lab, &shown.picture, is_busy);
        // Until the first plan is shown, its files are not those on the screen.
        let watched =
            self.files.watched(if self.has_started { &shown.plan } else { &self.state.plan });
        if let Err(error) = self.watch.follow(watched) {
            self.report(Err(error));
        }
        self.announce_warnings();
        // "Loading…" and the next build both wait for a slow one to grow old.
        Ok(self.viewer.is_busy().then_some(Duration::from_millis(100)).or(wait))
    }

    /// If a requested change fails, the previous plan is restored.
    fn restore_after(&mut self, error: anyhow::Error) {
        let shown = &self.viewer.shown;
        if arrangement_of(&shown.plan).serves(&arrangement_of(&self.state.plan)) {
            self.largest_cell = shown.picture.arrangement().cell_size();
        }
        self.state.plan = shown.plan.clone();
        self.report(Err(error));
        (self.wake)();
    }

    fn announce_warnings(&mut self) {
        let warnings = self.viewer.shown.lab.warnings();
        if warnings != self.warnings && !warnings.is_empty() {
            warnings.iter().for_each(|line| (self.tell)(&format!("warning: {line}")));
            self.state.notice = Some(Notice { text: warnings.join("\n"), is_error: false });
        }
        self.warnings = warnings;
    }

    /// Runs the interface for one frame, and then takes the actions that it asked for.
    pub fn interact(&mut self, context: &egui::Context, input: egui::RawInput) -> egui::FullOutput {
        let before = self.state.plan.clone();
        let displayed = Displayed {
            shown: &self.viewer.shown,
            layout: self.layout,
            cost: &self.cost,
            lobes: &self.lobes,
            advisor: &self.advisor,
            warnings: &self.warnings,
            baked_share: self.viewer.baked_share(),
            is_loading: self.viewer.is_busy(),
        };
        let mut output =
            context.run_ui(input, |ui| interface::show(ui, &mut self.state, &displayed));
        let actions = std::mem::take(&mut self.state.actions);
        if !actions.is_empty() || self.state.plan != before {
            (self.wake)();
        }
        actions
            .into_iter()
            .for_each(|action| self.perform(action, Some(&mut output.platform_output)));
        output
    }

    /// The picture, and where its cells go.
    pub fn picture(&mut self) -> (&mut Picture, &Layout) {
        (&mut self.viewer.shown.picture, &self.layout)
    }

    /// Whether a new picture is being built, or a search is running.
    pub fn is_busy(&self) -> bool {
        self.viewer.is_busy() || self.advisor.progress().is_some()
    }

    /// Starts afresh from `plan`, or from a step of the tour.
    pub fn restart(&mut self, plan: Plan, lesson: Option<usize>) {
        let EditorState { paused, vsync, .. } = self.state;
        self.state = EditorState::default();
        (self.state.paused, self.state.vsync) = (paused, vsync);
        self.state.open_plan(plan);
        self.state.go_to(lesson);
    }

    fn perform(&mut self, action: Action, platform: Option<&mut egui::PlatformOutput>) {
        let shown = &self.viewer.shown;
        let saved = |path: PathBuf| Some(format!("Saved {}", path.display()));
        let outcome = match action {
            Action::Open { path, as_ramp } => {
                self.state.notice = None;
                let opened = self.files.open(&mut self.state, &path, as_ramp);
                self.viewer.reread |=
                    opened.is_ok() && !LightingModel::is_file(&path.to_string_lossy());
                opened.map(|()| None)
            }
            Action::Advise => {
                // In a grid that is the last model. Moving lights would take time from the search.
                let grid =
                    (!self.state.is_pinned()).then(|| self.state.plan.setups().pop()).flatten();
                let setup = grid.unwrap_or_else(|| self.state.edited_mut().clone());
                self.advisor.start_or_stop(&shown.lab, setup, self.state.question, &self.wake);
                self.state.paused = true;
                Ok(None)
            }
            Action::ReloadModels => self.files.reload_models(&mut self.state).map(|()| None),
            Action::SavePng => canvas::render(&shown.lab, shown.plan.presentation)
                .and_then(|picture| {
                    output::write_new(&self.save_folder, "png", &report::png(&picture)?)
                })
                .map(saved),
            Action::SaveScene => {
                scene_file::write(&shown.plan.request(), &self.save_folder.join("."))
                    .and_then(|text| output::write_new(&self.save_folder, "toml", text.as_bytes()))
                    .map(saved)
            }
            Action::CopyCommand => {
                let command = shown.sized_plan.command(&["render", "-o", "scene.png"]);
                let copy = egui::OutputCommand::CopyText(command.clone());
                platform.into_iter().for_each(|platform| platform.commands.push(copy.clone()));
                Ok(Some(format!("Copied: {command}")))
            }
        };
        outcome.transpose().into_iter().for_each(|outcome| self.report(outcome));
    }

    /// Shows how an action went, here and in the terminal.
    fn report(&mut self, outcome: Result<String>) {
        let is_error = outcome.is_err();
        let text = outcome.unwrap_or_else(|error| format!("{error:#}"));
        (self.tell)(&if is_error { format!("error: {text}") } else { text.clone() });
        self.state.notice = Some(Notice { text, is_error });
    }
}
