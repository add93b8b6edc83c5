//! The colours and type of everything that egui draws.

use egui::{Color32, FontId, TextStyle};

use crate::scene::experiment::Entry;

/// Behind everything.
pub const PAPER: Color32 = Color32::from_rgb(0x10, 0x12, 0x18);
/// Titles and figures.
pub const INK: Color32 = Color32::from_rgb(0xf2, 0xf3, 0xf7);
/// Explanations.
pub const SOFT_INK: Color32 = Color32::from_rgb(0xb4, 0xbc, 0xcc);
/// What is selected, or worth noticing.
pub const ACCENT: Color32 = Color32::from_rgb(0xff, 0xb0, 0x70);
/// Errors.
pub const ALARM: Color32 = Color32::from_rgb(0xff, 0x8a, 0x8a);
/// One colour for each column.
pub const SERIES: [Color32; 5] = [
    Color32::from_rgb(0x70, 0xc0, 0xff),
    ACCENT,
    Color32::from_rgb(0x8c, 0xdc, 0xa0),
    Color32::from_rgb(0xd8, 0xa0, 0xf0),
    Color32::from_rgb(0xec, 0xdc, 0x78),
];

/// The colour that stands for a set-up in labels and plots. A stage always has the same one.
pub fn color_of(entry: &Entry) -> Color32 {
    let stage = entry.setup.settings.stage;
    SERIES[if entry.name == stage.name() { stage as usize } else { entry.id.0 } % SERIES.len()]
}

/// An egui context in our style.
pub fn context() -> egui::Context {
    let context = egui::Context::default();
    context.set_theme(egui::Theme::Dark);
    context.global_style_mut(|style| {
        for (kind, size) in [
            (TextStyle::Body, 14.0),
            (TextStyle::Button, 14.0),
            (TextStyle::Small, 12.0),
            (TextStyle::Heading, 22.0),
        ] {
            style.text_styles.insert(kind, FontId::proportional(size));
        }
        style.text_styles.insert(TextStyle::Monospace, FontId::monospace(12.5));
        style.spacing.item_spacing = egui::vec2(6.0, 6.0);
        style.spacing.button_padding = egui::vec2(7.0, 2.0);
        style.interaction.selectable_labels = false;
        // Controls answer at once, and nothing keeps the window drawing after they have.
        style.animation_time = 0.0;
        let visuals = &mut style.visuals;
        visuals.window_fill = Color32::from_rgb(0x1f, 0x23, 0x2e);
        visuals.window_shadow = egui::Shadow::NONE;
        visuals.extreme_bg_color = Color32::from_rgb(0x1b, 0x1f, 0x29);
        visuals.selection.bg_fill = Color32::from_rgb(0x8a, 0x45, 0x26);
        visuals.selection.stroke.color = INK;
        visuals.slider_trailing_fill = true;
        visuals.text_cursor.blink = false;
        visuals.widgets.noninteractive.fg_stroke.color = SOFT_INK;
        visuals.widgets.noninteractive.bg_stroke.color = Color32::from_rgb(0x2b, 0x30, 0x3e);
        visuals.widgets.inactive.fg_stroke.color = Color32::from_rgb(0xdc, 0xe0, 0xea);
        visuals.widgets.inactive.bg_fill = Color32::from_rgb(0x2f, 0x35, 0x45);
        visuals.widgets.inactive.weak_bg_fill = Color32::from_rgb(0x26, 0x2b, 0x38);
    });
    context
}
