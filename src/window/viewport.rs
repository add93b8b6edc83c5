//! The mouse in the picture, and what the window draws there beyond the labels.

use egui::{Align2, CursorIcon, FontId, Painter, PointerButton, Rect, Response, Sense, Ui, vec2};
use glam::dvec2;

use super::displayed::{Displayed, Viewpoint};
use super::navigation;
use super::rings::{self, Ring, place_in};
use super::state::EditorState;
use crate::measure::verdict::Verdict;
use crate::picture::theme::INK;
use crate::picture::{Layout, labels};
use crate::scene::{Camera, Compare};

/// How near a handle the pointer must be to take it, in points.
const REACH: f32 = 16.0;

/// What a drag moves.
#[derive(Clone, Copy, Default, PartialEq)]
enum Grip {
    #[default]
    Camera,
    Light(usize),
    Wipe,
}

/// Applies the mouse to the view, and returns the cell that it is in.
pub fn handle(ui: &Ui, layout: &Layout, view: &Viewpoint, state: &mut EditorState) -> Option<Rect> {
    let response = ui.interact(ui.max_rect(), egui::Id::unique("picture"), Sense::DRAG);
    let pointer = response.interact_pointer_pos().or(response.hover_pos())?;
    let origin = ui.input(|input| input.pointer.press_origin()).unwrap_or(pointer);
    let cells = (0..layout.count.y)
        .flat_map(|row| (0..layout.count.x).map(move |column| layout.rect(column, row)));
    let cell = cells.into_iter().find(|cell| cell.contains(origin))?;

    let presentation = state.plan.presentation;
    let light = rings_in(view, cell).find(|(_, ring)| ring.at.distance(origin) < REACH);
    let on_wipe = presentation.compare == Compare::Wipe
        && (cell.left() + presentation.wipe * cell.width() - origin.x).abs() < REACH;
    let light = light.map(|(index, _)| Grip::Light(index));
    let mut grip = light.or(on_wipe.then_some(Grip::Wipe)).unwrap_or_default();
    // A drag keeps what it first took hold of.
    if response.dragged() && !response.drag_started() {
        grip = ui.data(|data| data.get_temp(response.id)).unwrap_or_default();
    }
    ui.data_mut(|data| data.insert_temp(response.id, grip));
    if response.dragged_by(PointerButton::Secondary) {
        grip = Grip::Light(0);
    } else if response.dragged_by(PointerButton::Middle) {
        grip = Grip::Camera;
    }

    let (mut camera, place) = (view.camera, place_in(cell, pointer));
    match grip {
        Grip::Light(index) => {
            ui.ctx().set_cursor_icon(CursorIcon::Grab);
            let mut lights = view.lights.clone();
            if response.drag_delta() != egui::Vec2::ZERO && index < lights.len() {
                rings::drag(&mut lights[index], &camera, place);
                state.paused = true;
                state.move_lights(lights);
            }
        }
        Grip::Wipe => {
            ui.ctx().set_cursor_icon(CursorIcon::ResizeHorizontal);
            if response.dragged() {
                state.plan.presentation.wipe =
                    ((pointer.x - cell.left()) / cell.width()).clamp(0.0, 1.0);
            }
        }
        Grip::Camera => camera = dragged(camera, &response, cell, state.flying),
    }

    if ui.input(|input| input.pointer.button_double_clicked(PointerButton::Primary)) {
        let hit = view.content.pick(&view.world, camera.eye, camera.unproject(place, 1.0));
        camera.target = hit.unwrap_or(camera.target);
    }
    let zoom = ui.input(|input| (-0.003 * input.smooth_scroll_delta.y).exp() / input.zoom_delta());
    if zoom != 1.0 {
        camera = navigation::zoom(camera, place, zoom.into(), view.radius());
    }
    if camera != view.camera {
        state.move_camera(navigation::rounded(camera).into());
    }
    Some(cell)
}

fn dragged(camera: Camera, response: &Response, cell: Rect, flying: bool) -> Camera {
    let drag = response.drag_delta();
    let pans = response.dragged_by(PointerButton::Middle)
        || response.ctx.input(|input| input.modifiers.shift);
    if drag == egui::Vec2::ZERO {
        camera
    } else if pans {
        navigation::pan(camera, glam::DVec2::ZERO, place_in(cell, cell.center() + drag))
    } else if flying {
        navigation::look_around(camera, dvec2(drag.x.into(), drag.y.into()))
    } else {
        navigation::orbit(camera, dvec2(drag.x.into(), drag.y.into()))
    }
}

/// Each light's index and ring. A level's many lamps would crowd the edge, so they show only in view.
fn rings_in(view: &Viewpoint, cell: Rect) -> impl Iterator<Item = (usize, Ring)> {
    let rings = view.lights.iter().map(move |light| Ring::of(light, &view.camera, cell));
    let has_many = view.world.file_lights || view.lights.len() > 4;
    rings.enumerate().filter(move |(_, ring)| !(ring.is_outside && has_many))
}

/// Paints the ratios, and the lights' rings in the cell under the pointer.
pub fn paint(
    painter: &Painter,
    displayed: &Displayed,
    view: Option<&Viewpoint>,
    pointed: Option<Rect>,
) {
    let (arrangement, bench) =
        (displayed.shown.picture.arrangement(), displayed.cost.bench.as_ref());
    let wiped = arrangement.presentation.compare == Compare::Wipe;
    for (row, subjects) in (0..).zip(arrangement.rows.iter().map(|row| &row.subjects)) {
        for (column, subject) in (0..).zip(subjects) {
            let comparison = subject.id.and_then(|id| bench?.as_ref().ok()?.comparison(id));
            let Some((ratio, verdict)) =
                comparison.and_then(|it| Some((it.leading_ratio()?, it.verdict)))
            else {
                continue;
            };
            let text = format!(
                "{:.2}×{}",
                ratio.estimate,
                if verdict == Verdict::Unclear { "?" } else { "" }
            );
            let cell = displayed.layout.rect(if wiped { 0 } else { column }, row);
            // In a wipe the candidate's time has the corner, so the ratio stands above it.
            let at = cell.right_bottom() + vec2(-8.0, if wiped { -24.0 } else { -4.0 });
            let font = FontId::proportional(if cell.width() < 150.0 { 13.0 } else { 19.0 });
            labels::figure(
                &painter.with_clip_rect(cell),
                (at, Align2::RIGHT_BOTTOM),
                text,
                font,
                INK,
            );
        }
    }
    if let Some((view, cell)) = view.zip(pointed) {
        rings_in(view, cell).for_each(|(index, ring)| ring.paint(painter, &view.lights[index]));
    }
}
