//! The whole interface, laid out once a frame.

use egui::{Align2, CentralPanel, Frame, Margin, Panel, RichText, Ui};
use glam::{Quat, UVec2, Vec3, vec2};

use super::plots::Plots;
use super::workbench::Workbench;
use super::{Options, keys, lessons, panel, tour, viewport};
use crate::picture::theme::{ALARM, INK};
use crate::picture::{Layout, labels};
use crate::scene::{Compare, LightingModel, Scene};

const PANEL_WIDTH: f32 = 304.0;
const TOUR_WIDTH: f32 = 500.0;
/// How fast the lights circle, in radians a second.
const LIGHT_SPEED: f32 = 0.6;

/// The state of the interface that is not part of the scene.
pub struct Controls {
    pub paused: bool,
    pub vsync: bool,
    pub quit: bool,
    pub show_panel: bool,
    pub show_keys: bool,
    pub lesson: Option<usize>,
    /// The path being typed.
    pub path: String,
    pub plots: Plots,
    /// Where the cells were last placed.
    pub layout: Layout,
    /// The user's own scene, while the tour shows others.
    before_tour: Option<Scene>,
    /// The same, while a mistake is shown.
    pub before_mistake: Option<Scene>,
    /// The rows that make way for a wipe.
    shelved_models: Vec<LightingModel>,
    /// Whether the user chose a size of cell, and with it any shape.
    any_shape: bool,
}

impl Controls {
    pub fn new(options: &Options) -> Self {
        Self {
            paused: options.paused,
            vsync: options.vsync,
            quit: false,
            show_panel: true,
            show_keys: false,
            lesson: options.lesson,
            path: String::new(),
            plots: Plots::default(),
            layout: Layout::new(&options.scene, 1.0),
            before_tour: None,
            before_mistake: None,
            shelved_models: Vec::new(),
            any_shape: options.scene.size.is_some(),
        }
    }

    /// The window's size in points, if the scene asks for a size of cell.
    pub fn window_size(&self, scene: &Scene) -> Option<UVec2> {
        let side = if self.lesson.is_some() { TOUR_WIDTH } else { PANEL_WIDTH };
        scene.size.map(|_| self.layout.size() + UVec2::new(side as u32, 0))
    }

    /// Opens a step of the tour, or leaves the tour.
    pub fn go_to(&mut self, lesson: Option<usize>, workbench: &mut Workbench) {
        workbench.notice = None;
        if let Some(lesson) = lesson {
            let own = std::mem::replace(&mut workbench.wanted, lessons::scene(lesson));
            if self.lesson.is_none() {
                self.before_tour = Some(own);
            }
        } else if let Some(own) = self.before_tour.take() {
            workbench.wanted = own;
            workbench.reload_models();
        }
        (self.lesson, self.show_panel) = (lesson, true);
    }

    /// Changes the comparison, and gives it the two stages that it needs.
    pub fn set_compare(&mut self, scene: &mut Scene, compare: Compare) {
        if compare != Compare::Grid && scene.stages.len() < 2 {
            scene.stages = Scene::default().stages;
        }
        let shelved = std::mem::take(&mut self.shelved_models).into_iter();
        let back: Vec<LightingModel> = shelved
            .filter(|model| scene.look.compare == Compare::Wipe && !scene.models.contains(model))
            .collect();
        scene.models.splice(..0, back);
        // A wipe is for looking closely at one mesh.
        if compare == Compare::Wipe {
            self.shelved_models = scene.models.drain(..scene.models.len() - 1).collect();
        }
        scene.look.compare = compare;
    }

    /// Runs the interface for one frame, and returns where the cells go.
    pub fn show(&mut self, ui: &mut Ui, workbench: &mut Workbench) -> Layout {
        for file in ui.input(|input| input.raw.dropped_files.clone()) {
            workbench.open(file.path(), ui.input(|input| input.modifiers.shift));
        }
        keys::handle(ui.ctx(), self, workbench);
        self.move_lights(ui, &mut workbench.wanted);

        // The panels have no fill: the cleared window is their paper, and blending one costs time.
        let side = |panel: Panel, width: f32, margin: i8| {
            panel
                .resizable(false)
                .exact_size(width)
                .frame(Frame::NONE.inner_margin(Margin::same(margin)))
        };
        let room = ui.available_width();
        match self.lesson {
            _ if !self.show_panel || room < PANEL_WIDTH + 100.0 => {}
            Some(lesson) => drop(
                side(Panel::left("tour"), TOUR_WIDTH.min(0.6 * room), 22)
                    .show(ui, |ui| tour::show(ui, lesson, self, workbench)),
            ),
            None => drop(
                side(Panel::right("panel"), PANEL_WIDTH, 12)
                    .show(ui, |ui| panel::show(ui, self, workbench)),
            ),
        }
        CentralPanel::no_frame().show(ui, |ui| {
            let (area, scale) = (ui.max_rect(), ui.pixels_per_point());
            let pixels = |points: egui::Vec2| (vec2(points.x, points.y) * scale).round().as_uvec2();
            let place = if self.any_shape { Layout::filled } else { Layout::fitted };
            let fit = |scene: &Scene| {
                place(Layout::new(scene, scale), pixels(area.min.to_vec2()), pixels(area.size()))
            };
            let pointer =
                viewport::handle(ui, &self.layout, &mut workbench.wanted, &mut self.paused);
            workbench.update(fit(&workbench.wanted).cell);
            self.layout =
                Layout { cell: workbench.lab.scene.cell_size(), ..fit(&workbench.lab.scene) };

            let loading = workbench.is_loading();
            if let Some(wait) = workbench.cost.update(&workbench.lab, &workbench.picture, loading) {
                ui.ctx().request_repaint_after(wait);
            }
            labels::paint(ui.painter(), &workbench.picture, &self.layout, &workbench.cost.times());
            viewport::paint(ui.painter(), &self.layout, workbench, pointer);
            notice(ui, workbench);
        });
        keys::show_list(ui.ctx(), &mut self.show_keys);
        self.layout
    }

    /// The lights circle the line of sight, so that the side we see is always lit.
    fn move_lights(&self, ui: &Ui, scene: &mut Scene) {
        if !self.paused {
            let angle = -LIGHT_SPEED * ui.input(|input| input.unstable_dt).min(0.1);
            let turn = Quat::from_axis_angle(scene.camera.eye.normalize_or(Vec3::Z), angle);
            scene.lights.iter_mut().for_each(|light| light.vector = turn * light.vector);
            ui.ctx().request_repaint();
        }
    }
}

/// The latest message, at the foot of the picture until it is clicked away.
fn notice(ui: &Ui, workbench: &mut Workbench) {
    let (text, color) = match &workbench.notice {
        Some(notice) => (notice.text.as_str(), if notice.is_error { ALARM } else { INK }),
        None if workbench.is_loading() => ("Loading…", INK),
        None => return,
    };
    let room = ui.max_rect();
    let area = egui::Area::new(egui::Id::unique("notice"))
        .pivot(Align2::CENTER_BOTTOM)
        .fixed_pos(room.center_bottom() - egui::vec2(0.0, 16.0));
    let shown = area.show(ui.ctx(), |ui| {
        Frame::popup(ui.style()).inner_margin(12).stroke((1.0, color.gamma_multiply(0.5))).show(
            ui,
            |ui| {
                let text = ui.painter().layout(
                    text.into(),
                    egui::FontId::monospace(14.0),
                    color,
                    (room.width() - 80.0).max(1.0),
                );
                ui.label(text);
                ui.label(RichText::new("Click or press Esc to dismiss").small());
            },
        );
    });
    if shown.response.interact(egui::Sense::click()).clicked() {
        workbench.notice = None;
    }
}
