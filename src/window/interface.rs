//! The whole interface, laid out once a frame.

use egui::scroll_area::ScrollSource;
use egui::{Align2, CentralPanel, FontId, Frame, Margin, Panel, RichText, Ui};
use glam::{UVec2, uvec2};

use super::displayed::Displayed;
use super::state::{Action, EditorState};
use super::{keys, panel, tour, viewport};
use crate::picture::labels;
use crate::picture::theme::{ACCENT, ALARM, INK, SOFT_INK};
use crate::scene::text::printable_lines;

const PANEL_WIDTH: f32 = 304.0;
const TOUR_WIDTH: f32 = 500.0;
/// How fast the lights circle, in radians a second.
const LIGHT_SPEED: f32 = 0.6;

/// How much to enlarge the interface in a window of this `size` in the desktop's points. Many
/// desktops leave a 4K screen unscaled, where our text would be too small to read.
pub fn zoom_for(size: glam::Vec2) -> f32 {
    let (larger, smaller) = (size / glam::vec2(1500.0, 840.0), size / glam::vec2(800.0, 500.0));
    match smaller.min_element() < 1.0 {
        true => 0.8,
        false => ((4.0 * larger.min_element()).floor() / 4.0).max(1.0),
    }
}

/// The width of the tour or the panel, in a window that is `room` points wide.
pub fn side_width(in_tour: bool, room: f32) -> f32 {
    match in_tour {
        _ if room < PANEL_WIDTH + 100.0 => 0.0,
        true => (0.42 * room).clamp(PANEL_WIDTH, TOUR_WIDTH).round(),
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
    // Esc first closes whatever is open. In the tour, the next step stops a bake.
    let is_plain = state.notice.is_none() && !state.show_keys && lesson.is_none();
    keys::handle(ui.ctx(), state);
    let escapes = ui.input(|input| input.key_pressed(egui::Key::Escape));
    if escapes && is_plain && state.actions.is_empty() && displayed.baked_share.is_some() {
        state.plan = displayed.shown.plan.clone();
    }
    let seconds = ui.input(|input| input.unstable_dt).min(0.1);
    if let Some(view) = displayed.viewpoint(state.edited_mut()) {
        keys::fly(ui.ctx(), &view, seconds, state);
        if !state.paused {
            state.circle_lights(&view.camera, -LIGHT_SPEED * seconds);
        }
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
        let view = displayed.viewpoint(state.edited_mut());
        let pointed =
            view.as_ref().and_then(|view| viewport::handle(ui, &displayed.layout, view, state));
        let arrangement = displayed.shown.picture.arrangement();
        // Until the first picture is ready, its cells are one pixel each.
        if displayed.layout.cell != UVec2::ONE {
            labels::paint(ui.painter(), arrangement, &displayed.layout, &displayed.cost.times());
        }
        viewport::paint(ui.painter(), displayed, view.as_ref(), pointed);
        status_line(ui, state, displayed);
        notice(ui, state, displayed);
    });
    keys::show_list(ui.ctx(), &mut state.show_keys);
}

/// A line above the picture, in the longest wording that fits.
fn status_line(ui: &Ui, state: &EditorState, displayed: &Displayed) {
    let (color, wordings) = if state.flying {
        let long = "Flying: W A S D move, Q and E sink and rise, Shift hurries, a drag looks round. F lands.";
        (ACCENT, [long, "Flying: W A S D Q E. F lands."])
    } else if displayed.shown.lab.device().adapter.is_cpu() {
        let long = "This device is a CPU, not a GPU. Times and ratios are for all its cores.";
        (SOFT_INK, [long, "This device is a CPU, not a GPU."])
    } else {
        return;
    };
    let lay_out =
        |text: &str| ui.painter().layout_no_wrap(text.into(), FontId::proportional(12.0), color);
    let room = ui.max_rect().shrink2(egui::vec2(12.0, 2.0));
    if let Some(line) = wordings.map(lay_out).into_iter().find(|it| it.size().x <= room.width()) {
        ui.painter().galley(room.right_top() - egui::vec2(line.size().x, 0.0), line, color);
    }
}

/// The latest message, at the foot of the picture until it is clicked away.
fn notice(ui: &Ui, state: &mut EditorState, displayed: &Displayed) {
    let stop = if state.lesson.is_none() { " Esc stops it." } else { "" };
    let baking =
        displayed.baked_share.map(|share| format!("Baking… {:2.0}%.{stop}", 100.0 * share));
    let (text, color) = match (&state.notice, baking) {
        (Some(notice), baking) => {
            let lines = [printable_lines(&notice.text)].into_iter().chain(baking);
            (lines.collect::<Vec<_>>().join("\n"), if notice.is_error { ALARM } else { INK })
        }
        (None, Some(baking)) => (baking, INK),
        (None, None) if displayed.is_loading => ("Loading…".into(), INK),
        (None, None) => return,
    };
    let room = ui.max_rect();
    let area = egui::Area::new(egui::Id::unique("notice"))
        .sense(egui::Sense::click())
        .pivot(Align2::CENTER_BOTTOM)
        .fixed_pos(room.center_bottom() - egui::vec2(0.0, 16.0));
    let frame = Frame::popup(ui.style()).inner_margin(12).stroke((1.0, color.gamma_multiply(0.5)));
    let text =
        ui.painter().layout(text, FontId::monospace(14.0), color, (room.width() - 80.0).max(1.0));
    let contents = |ui: &mut Ui| {
        // A compiler's errors, or a level's nodes, may be more than a window holds.
        let height = (room.height() - 100.0).max(20.0);
        let area = egui::ScrollArea::vertical().max_height(height).min_scrolled_height(height);
        area.scroll_source(ScrollSource::SCROLL_BAR | ScrollSource::MOUSE_WHEEL)
            .show(ui, |ui| ui.label(text));
        if state.notice.is_some() {
            ui.label(RichText::new("Click or press Esc to dismiss").small());
        }
    };
    let shown = area.show(ui.ctx(), |ui| frame.show(ui, contents));
    if shown.response.clicked() {
        state.notice = None;
    }
}
