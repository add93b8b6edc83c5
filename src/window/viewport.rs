//! The mouse in the picture, and what the window draws there beyond the labels.

use egui::{
    Align2, CursorIcon, FontId, Painter, PointerButton, Pos2, Rect, Sense, Stroke, Ui, vec2,
};
use glam::{Quat, Vec2, Vec3};

use super::workbench::Workbench;
use crate::measure::verdict::Verdict;
use crate::picture::Layout;
use crate::picture::theme::{INK, PAPER};
use crate::scene::color::encode_srgb;
use crate::scene::{Camera, ColorSpace, Compare, Light, Scene};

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

/// Applies the mouse to `scene`, and returns the cell that it is in.
pub fn handle(ui: &Ui, layout: &Layout, scene: &mut Scene, paused: &mut bool) -> Option<Rect> {
    let response = ui.interact(ui.max_rect(), egui::Id::unique("picture"), Sense::DRAG);
    let pointer = response.interact_pointer_pos().or(response.hover_pos())?;
    let origin = ui.input(|input| input.pointer.press_origin()).unwrap_or(pointer);
    let cells = (0..layout.count.y)
        .flat_map(|row| (0..layout.count.x).map(move |column| layout.rect(column, row)));
    let cell = cells.into_iter().find(|cell| cell.contains(origin))?;

    let light = scene
        .lights
        .iter()
        .position(|light| handle_of(light, &scene.camera, cell).distance(origin) < REACH);
    let on_wipe = scene.look.compare == Compare::Wipe
        && (cell.left() + scene.look.wipe * cell.width() - origin.x).abs() < REACH;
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
            if let Some(light) = scene.lights.get_mut(index).filter(|_| response.dragged()) {
                *paused = true;
                drag_light(light, &scene.camera, cell, pointer);
            }
        }
        Grip::Wipe => {
            ui.ctx().set_cursor_icon(CursorIcon::ResizeHorizontal);
            if response.dragged() {
                scene.look.wipe = ((pointer.x - cell.left()) / cell.width()).clamp(0.0, 1.0);
            }
        }
        Grip::Camera => orbit(&mut scene.camera, response.drag_delta()),
    }

    let zoom = ui.input(|input| (-0.003 * input.smooth_scroll_delta.y).exp() / input.zoom_delta());
    if zoom != 1.0 {
        let (distance, radius) = (scene.camera.eye.length(), scene.radius() as f32);
        let next =
            (distance * zoom).clamp(distance.min(1.1 * radius), distance.max(500.0 * radius));
        scene.camera.eye *= next / distance;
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

/// Paints the ratios, and the lights' handles in the cell under the pointer.
pub fn paint(painter: &Painter, layout: &Layout, workbench: &Workbench, pointed: Option<Rect>) {
    let scene = &workbench.lab.scene;
    let side_by_side = scene.look.mistake.is_none() && scene.look.compare != Compare::Wipe;
    if let Some(Ok(bench)) = workbench.cost.bench.as_ref().filter(|_| side_by_side) {
        let others = scene.stages.len() as u32 - 1;
        for (index, comparison) in (0..).zip(&bench.comparisons) {
            let (column, cell) =
                (1 + index % others, layout.rect(1 + index % others, index / others));
            if let Some(ratio) =
                comparison.ratio.filter(|_| column == 1 || scene.look.compare == Compare::Grid)
            {
                let doubt = if comparison.verdict == Verdict::Unclear { "?" } else { "" };
                let text = format!("{:.2}×{doubt}", ratio.estimate);
                let at = cell.right_bottom() + vec2(-8.0, -4.0);
                painter.with_clip_rect(cell).text(
                    at,
                    Align2::RIGHT_BOTTOM,
                    text,
                    FontId::proportional(19.0),
                    INK,
                );
            }
        }
    }
    let Some(cell) = pointed else { return };
    for light in &scene.lights {
        let color = light.color.in_space(ColorSpace::Linear);
        let [red, green, blue] = (encode_srgb(color / color.max_element().max(1.0)) * 255.0)
            .to_array()
            .map(|value| value as u8);
        let (color, at) =
            (egui::Color32::from_rgb(red, green, blue), handle_of(light, &scene.camera, cell));
        let in_front = light.vector.dot(scene.camera.eye) >= 0.0;
        painter.circle(at, 6.0, if in_front { color } else { PAPER }, Stroke::new(1.5, PAPER));
        painter.circle_stroke(at, 9.0, Stroke::new(1.5, color));
    }
}
