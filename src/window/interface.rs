//! The whole interface, laid out once a frame.

use egui::{Align2, CentralPanel, FontId, Frame, Margin, Panel, RichText, Ui};
use glam::{UVec2, uvec2};

use super::displayed::Displayed;
use super::state::{Action, EditorState};
use super::{keys, panel, tour, viewport};
use crate::picture::labels;
use crate::picture::theme::{ALARM, INK, SOFT_INK};
use crate::scene::text::printable_lines;

const PANEL_WIDTH: f32 = 304.0;
const TOUR_WIDTH: f32 = 500.0;
/// How fast the lights circle, in radians a second.
const LIGHT_SPEED: f32 = 0.6;

/// The width of the tour or the panel, in a window that is `room` points wide.
pub fn side_width(in_tour: bool, room: f32) -> f32 {
    match in_tour {
        _ if room < PANEL_WIDTH + 100.0 => 0.0,
        true => TOUR_WIDTH.min(0.6 * room).round(),
        false => PANEL_WIDTH,
    }
}

/// The corner and the size of what is left for the picture, in a window of `size` pixels.
pub fn picture_area(state: &EditorState, size: UVec2, scale: f32) -> (UVec2, UVec2) {
    let in_tour = state.lesson.is_some();
    let side = if state.hide_panel { 0.0 } else { side_width(in_tour, size.x as f32 / scale) };
    let side = uvec2((side * scale).round() as u32, 0);
    (if in_tour { side } else { UVec2::ZERO }, size.saturating_sub(side))
}

/// Runs the interface for one frame.
pub fn show(ui: &mut Ui, state: &mut EditorState, displayed: &Displayed) {
    let (dropped, as_ramp) =
        ui.input(|input| (input.raw.dropped_files.clone(), input.modifiers.shift));
    state
        .actions
        .extend(dropped.iter().map(|file| Action::Open { path: file.path().into(), as_ramp }));
    let (lesson, hide_panel) = (state.lesson, state.hide_panel);
    keys::handle(ui.ctx(), state);
    if !state.paused {
        state.circle_lights(-LIGHT_SPEED * ui.input(|input| input.unstable_dt).min(0.1));
    }
    if !state.paused || (lesson, hide_panel) != (state.lesson, state.hide_panel) {
        ui.ctx().request_repaint();
    }

    // The panels have no fill: the cleared window is their paper, and blending one costs time.
    let width = side_width(state.lesson.is_some(), ui.available_width());
    let side = |panel: Panel, margin: i8| {
        panel
            .resizable(false)
            .exact_size(width)
            .frame(Frame::NONE.inner_margin(Margin::same(margin)))
    };
    match state.lesson {
        _ if state.hide_panel || width == 0.0 => {}
        Some(lesson) => drop(
            side(Panel::left("tour"), 22).show(ui, |ui| tour::show(ui, lesson, state, displayed)),
        ),
        None => {
            drop(side(Panel::right("panel"), 12).show(ui, |ui| panel::show(ui, state, displayed)))
        }
    }
    CentralPanel::no_frame().show(ui, |ui| {
        let pointed = viewport::handle(ui, &displayed.layout, state);
        let arrangement = displayed.shown.picture.arrangement();
        labels::paint(ui.painter(), arrangement, &displayed.layout, &displayed.cost.times());
        viewport::paint(ui.painter(), displayed, &state.edited_mut().world, pointed);
        cpu_caution(ui, displayed);
        notice(ui, state, displayed.is_loading);
    });
    keys::show_list(ui.ctx(), &mut state.show_keys);
}

fn cpu_caution(ui: &Ui, displayed: &Displayed) {
    if displayed.shown.lab.device().adapter.is_cpu() {
        let text = "This device is a CPU, not a GPU. Times and ratios are for all its cores.";
        let corner = ui.max_rect().right_top() + egui::vec2(-12.0, 2.0);
        ui.painter().text(corner, Align2::RIGHT_TOP, text, FontId::proportional(12.0), SOFT_INK);
    }
}

/// The latest message, at the foot of the picture until it is clicked away.
fn notice(ui: &Ui, state: &mut EditorState, is_loading: bool) {
    let (text, color) = match &state.notice {
        Some(notice) => (printable_lines(&notice.text), if notice.is_error { ALARM } else { INK }),
        None if is_loading => ("Loading…".into(), INK),
        None => return,
    };
    let room = ui.max_rect();
    let area = egui::Area::new(egui::Id::unique("notice"))
        .pivot(Align2::CENTER_BOTTOM)
        .fixed_pos(room.center_bottom() - egui::vec2(0.0, 16.0));
    let frame = Frame::popup(ui.style()).inner_margin(12).stroke((1.0, color.gamma_multiply(0.5)));
    let text =
        ui.painter().layout(text, FontId::monospace(14.0), color, (room.width() - 80.0).max(1.0));
    let contents = |ui: &mut Ui| {
        ui.label(text);
        if state.notice.is_some() {
            ui.label(RichText::new("Click or press Esc to dismiss").small());
        }
    };
    let shown = area.show(ui.ctx(), |ui| frame.show(ui, contents));
    if shown.response.interact(egui::Sense::click()).clicked() {
        state.notice = None;
    }
}
