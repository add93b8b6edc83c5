//! The mouse in the picture, and what the window draws there beyond the labels.

use egui::{
    Align2, CursorIcon, FontId, Painter, PointerButton, Pos2, Rect, Sense, Stroke, Ui, vec2,
};
use glam::{Quat, Vec2, Vec3};

use super::displayed::Displayed;
use super::state::EditorState;
use crate::measure::verdict::Verdict;
use crate::picture::Layout;
use crate::picture::theme::{INK, PAPER};
use crate::scene::color::encode_srgb;
use crate::scene::{Camera, ColorSpace, Compare, Light, World};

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
pub fn handle(ui: &Ui, layout: &Layout, state: &mut EditorState) -> Option<Rect> {
    let response = ui.interact(ui.max_rect(), egui::Id::unique("picture"), Sense::DRAG);
    let pointer = response.interact_pointer_pos().or(response.hover_pos())?;
    let origin = ui.input(|input| input.pointer.press_origin()).unwrap_or(pointer);
    let cells = (0..layout.count.y)
        .flat_map(|row| (0..layout.count.x).map(move |column| layout.rect(column, row)));
    let cell = cells.into_iter().find(|cell| cell.contains(origin))?;

    let presentation = state.plan.presentation;
    let World { lights, camera, .. } = &state.edited_mut().world;
    let light =
        lights.iter().position(|light| handle_of(light, camera, cell).distance(origin) < REACH);
    let on_wipe = presentation.compare == Compare::Wipe
        && (cell.left() + presentation.wipe * cell.width() - origin.x).abs() < REACH;
    let mut grip = light.map(Grip::Light).or(on_wipe.then_some(Grip::Wipe)).unwrap_or_default();
    // A drag keeps what it first took hold of.
    if response.dragged() && !response.drag_started() {
        grip = ui.data(|data| data.get_temp(response.id)).unwrap_or_default();
    }
    ui.data_mut(|data| data.insert_temp(response.id, grip));
    if response.dragged_by(PointerButton::Secondary) {
        grip = Grip::Light(0);
    }
    match grip {
        Grip::Light(index) => {
            ui.ctx().set_cursor_icon(CursorIcon::Grab);
            if response.dragged() {
                state.paused = true;
                state.move_view(|World { lights, camera, .. }| {
                    lights
                        .get_mut(index)
                        .into_iter()
                        .for_each(|light| drag_light(light, camera, cell, pointer))
                });
            }
        }
        Grip::Wipe => {
            ui.ctx().set_cursor_icon(CursorIcon::ResizeHorizontal);
            if response.dragged() {
                state.plan.presentation.wipe =
                    ((pointer.x - cell.left()) / cell.width()).clamp(0.0, 1.0);
            }
        }
        Grip::Camera => state.move_view(|world| orbit(&mut world.camera, response.drag_delta())),
    }

    let zoom = ui.input(|input| (-0.003 * input.smooth_scroll_delta.y).exp() / input.zoom_delta());
    if zoom != 1.0 {
        state.move_view(|world| {
            let (distance, radius) = (world.camera.eye.length(), world.radius() as f32);
            let next =
                (distance * zoom).clamp(distance.min(1.1 * radius), distance.max(500.0 * radius));
            world.camera.eye *= next / distance;
        });
    }
    Some(cell)
}

fn orbit(camera: &mut Camera, drag: egui::Vec2) {
    if drag != egui::Vec2::ZERO {
        let Vec3 { x, y, z } = camera.eye;
        // Short of the poles, where the picture would spin.
        let pitch = (y.atan2(x.hypot(z)) + 0.008 * drag.y).clamp(-1.55, 1.55);
        let yaw = x.atan2(z) - 0.008 * drag.x;
        camera.eye = Quat::from_rotation_y(yaw)
            * Quat::from_rotation_x(-pitch)
            * Vec3::Z
            * camera.eye.length();
    }
}

/// A light's handle lies on a ball that fills the cell's height, in the light's direction.
fn handle_of(light: &Light, camera: &Camera, cell: Rect) -> Pos2 {
    let seen = camera.orientation().inverse() * light.vector.normalize_or_zero();
    cell.center() + 0.48 * cell.height() * vec2(seen.x, -seen.y)
}

/// Past the ball's outline the light goes on round to the back.
fn drag_light(light: &mut Light, camera: &Camera, cell: Rect, pointer: Pos2) {
    let offset = (pointer - cell.center()) / (0.48 * cell.height());
    let (toward, reach) = (Vec2::new(offset.x, -offset.y).normalize_or_zero(), offset.length());
    let (sine, cosine) = (reach.min(1.0).asin() + 1.5 * (reach - 1.0).clamp(0.0, 1.0)).sin_cos();
    light.vector = camera.orientation() * (toward * sine).extend(cosine) * light.vector.length();
}

/// Paints the ratios, and the handles of the lights of `world` in the cell under the pointer.
pub fn paint(painter: &Painter, displayed: &Displayed, world: &World, pointed: Option<Rect>) {
    let (arrangement, bench) =
        (displayed.shown.picture.arrangement(), displayed.cost.bench.as_ref());
    let wiped = arrangement.presentation.compare == Compare::Wipe;
    for (row, subjects) in (0..).zip(arrangement.rows.iter().map(|row| &row.subjects)) {
        for (column, subject) in (0..).zip(subjects) {
            let comparison = subject.id.and_then(|id| bench?.as_ref().ok()?.comparison(id));
            let Some((ratio, verdict)) = comparison.and_then(|it| Some((it.ratio?, it.verdict)))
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
            let at = cell.right_bottom() + vec2(-8.0, if wiped { -22.0 } else { -4.0 });
            painter.with_clip_rect(cell).text(
                at,
                Align2::RIGHT_BOTTOM,
                text,
                FontId::proportional(19.0),
                INK,
            );
        }
    }
    let Some(cell) = pointed else { return };
    for light in &world.lights {
        let color = light.color.in_space(ColorSpace::Linear);
        let [red, green, blue] = (encode_srgb(color / color.max_element().max(1.0)) * 255.0)
            .to_array()
            .map(|value| value as u8);
        let (color, at) =
            (egui::Color32::from_rgb(red, green, blue), handle_of(light, &world.camera, cell));
        let in_front = light.vector.dot(world.camera.eye) >= 0.0;
        painter.circle(at, 6.0, if in_front { color } else { PAPER }, Stroke::new(1.5, PAPER));
        painter.circle_stroke(at, 9.0, Stroke::new(1.5, color));
    }
}
