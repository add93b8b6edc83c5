//! The renderer's own settings.

use egui::Ui;

use crate::scene::mesh::Faces;
use crate::scene::{ColorSpace, Precision, Setup};
use crate::window::state::EditorState;
use crate::window::widgets::{choice_row, slider};

pub fn show(ui: &mut Ui, state: &mut EditorState) {
    let Setup { world, settings } = state.edited_mut();
    let faces = [(None, "auto"), (Some(Faces::Front), "front"), (Some(Faces::Both), "both")];
    choice_row(ui, "Faces", &faces, &mut world.faces);
    choice_row(ui, "Colour", &ColorSpace::NAMED, &mut settings.color_space);
    choice_row(ui, "Shadows", &[(false, "off"), (true, "on")], &mut settings.shadows);
    choice_row(ui, "Precision", &Precision::NAMED, &mut settings.precision);
    choice_row(ui, "MSAA", &[(1, "off"), (4, "4×")], &mut settings.msaa);
    settings.layers =
        slider(ui, "Layers", settings.layers, 1..=16, false).unwrap_or(settings.layers);
    choice_row(ui, "Vsync", &[(false, "off"), (true, "on")], &mut state.vsync);
}
