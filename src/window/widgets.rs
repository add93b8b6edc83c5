//! The panel's small controls. Each changes its value only when the user does.

use std::ops::RangeInclusive;
use std::path::Path;

use egui::{DragValue, Slider, SliderClamping, Ui};
use glam::Vec3;

use crate::scene::Color;
use crate::scene::color::{decode_srgb, encode_srgb};

/// A line with `label` at its left.
pub fn row(ui: &mut Ui, label: &str, contents: impl FnOnce(&mut Ui)) {
    ui.horizontal(|ui| {
        let (rect, _) = ui.allocate_exact_size(egui::vec2(72.0, 18.0), egui::Sense::hover());
        let font = egui::TextStyle::Body.resolve(ui.style());
        ui.painter().text(
            rect.left_center(),
            egui::Align2::LEFT_CENTER,
            label,
            font,
            ui.visuals().text_color(),
        );
        contents(ui);
    });
}

/// A line of chips that are set close, so that many fit.
pub fn tight<T>(ui: &mut Ui, contents: impl FnOnce(&mut Ui) -> T) -> T {
    let contents = |ui: &mut Ui| {
        (ui.spacing_mut().item_spacing.x, ui.spacing_mut().button_padding.x) = (3.0, 4.0);
        contents(ui)
    };
    ui.horizontal_wrapped(contents).inner
}

/// A button that stays lit while `on`. Returns whether it was clicked.
pub fn chip(ui: &mut Ui, on: bool, text: &str) -> bool {
    ui.add(egui::Button::new(text).selected(on)).clicked()
}

/// A chip for each value in `table`. Returns the one that was clicked.
pub fn choice<T: Copy + PartialEq>(ui: &mut Ui, table: &[(T, &str)], now: Option<T>) -> Option<T> {
    let mut chosen = None;
    for &(value, name) in table {
        if chip(ui, now == Some(value), name) {
            chosen = Some(value);
        }
    }
    chosen
}

/// A row of chips that set `value`.
pub fn choice_row<T: Copy + PartialEq>(
    ui: &mut Ui,
    label: &str,
    table: &[(T, &str)],
    value: &mut T,
) {
    row(ui, label, |ui| *value = choice(ui, table, Some(*value)).unwrap_or(*value));
}

/// A slider that shows `value`, and returns the new one when it is moved.
pub fn slider<T: egui::emath::Numeric>(
    ui: &mut Ui,
    label: &str,
    mut value: T,
    range: RangeInclusive<T>,
    logarithmic: bool,
) -> Option<T> {
    let mut changed = false;
    row(ui, label, |ui| {
        ui.spacing_mut().slider_width = 112.0;
        changed = ui
            .add(
                Slider::new(&mut value, range)
                    .logarithmic(logarithmic)
                    .clamping(SliderClamping::Edits),
            )
            .changed();
    });
    changed.then_some(value)
}

/// A field for each number, to drag or to type in.
pub fn numbers<T: egui::emath::Numeric>(ui: &mut Ui, values: &mut [T], speed: f64) {
    // A level's long coordinates must not push the panel wider, so the fields share what is left.
    let count = values.len() as f32;
    let width = (ui.available_width() - 12.0) / count - ui.spacing().item_spacing.x + 2.0;
    ui.spacing_mut().button_padding.x = 2.0;
    for value in values {
        let mut edited = *value;
        let field = DragValue::new(&mut edited).speed(speed).custom_formatter(|it, _| short(it));
        let field = ui.add_sized([width.min(60.0), 20.0], field.update_while_editing(false));
        // Leaving a field takes in its text, which has fewer figures than the value.
        let is_edited =
            field.dragged() || edited.to_f64() != short(value.to_f64()).parse().unwrap_or(0.0);
        if field.changed() && is_edited && edited.to_f64().is_finite() {
            *value = edited;
        }
    }
}

/// A number in at most seven characters.
fn short(number: f64) -> String {
    match number.abs() {
        0.0 => "0.00".into(),
        ..0.001 | 1e6.. => format!("{number:.1e}"),
        ..0.1 => format!("{number:.4}"),
        ..100.0 => format!("{number:.2}"),
        ..1e4 => format!("{number:.1}"),
        _ => format!("{number:.0}"),
    }
}

/// A swatch, and a strength of up to `most` that takes it past white. Returns the new colour when it changes.
pub fn color(ui: &mut Ui, color: Color, most: f32) -> Option<Color> {
    let (mut bytes, mut strength) = match color {
        Color::Srgb(bytes) => (bytes, 1.0),
        Color::Linear(value) => {
            let strength = value.max_element().max(1.0);
            (
                (encode_srgb(value / strength) * 255.0).round().to_array().map(|byte| byte as u8),
                strength,
            )
        }
    };
    let picked = ui.color_edit_button_srgb(&mut bytes).changed();
    let speed = 0.02 * strength;
    let field =
        DragValue::new(&mut strength).speed(speed).range(1.0..=most).clamp_existing_to_range(false);
    let text = |it: f64, _| if it < 1e4 { format!("{it:.1}") } else { short(it) };
    let scaled = ui.add(field.custom_formatter(text).prefix("×")).changed() && strength.is_finite();
    let brightened =
        Color::Linear(decode_srgb(Vec3::from(bytes.map(f32::from)) / 255.0) * strength.min(most));
    (picked || scaled).then_some(if strength == 1.0 { Color::Srgb(bytes) } else { brightened })
}

/// A row for a colour that is `otherwise` until the user sets it.
pub fn optional_color(ui: &mut Ui, label: &str, value: &mut Option<Color>, otherwise: Vec3) {
    row(ui, label, |ui| {
        *value =
            color(ui, value.unwrap_or(Color::Linear(otherwise)), Color::MAX_SURFACE).or(*value);
        if value.is_some() && ui.small_button("reset").clicked() {
            *value = None;
        }
    });
}

/// The last part of a path, cut short if it does not fit.
pub fn file_name(ui: &mut Ui, path: &Path) {
    ui.add(egui::Label::new(path.file_name().unwrap_or_default().to_string_lossy()).truncate());
}
