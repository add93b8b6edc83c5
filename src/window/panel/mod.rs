//! The panel: a control for all that the scene's flags set. Each file has some of its sections.

mod advice;
mod baking;
mod camera;
mod comparison;
mod lights;
mod material;
mod mesh;
mod rendering;
mod stages;

use egui::{CollapsingHeader, Frame, Key, Panel, RichText, ScrollArea, TextEdit, Ui};

use super::displayed::Displayed;
use super::state::{Action, EditorState, Notice};
use super::widgets::chip;
use super::{keys, plots};
use crate::picture::theme::{ALARM, INK};

const PLOT_HEIGHT: f32 = 150.0;

pub fn show(ui: &mut Ui, state: &mut EditorState, displayed: &Displayed) {
    ui.horizontal(|ui| {
        ui.label(RichText::new("shadelab").heading().color(INK));
        ui.add_space(8.0);
        if chip(ui, true, "Take the tour") {
            state.go_to(Some(0));
        }
        state.show_keys ^= chip(ui, false, "Keys ?");
    });
    ui.horizontal(|ui| {
        for (text, action) in [
            ("Save PNG", Action::SavePng),
            ("Save scene", Action::SaveScene),
            ("Copy flags", Action::CopyCommand),
        ] {
            state.actions.extend(chip(ui, false, text).then_some(action));
        }
    });
    path_field(ui, state);
    warnings(ui, state, displayed.warnings);
    ui.horizontal_wrapped(|ui| {
        state.paused ^= chip(ui, state.paused, "Pause");
        comparison::pin(ui, state);
    });
    // In a low window the plots scroll with the rest.
    let has_foot = ui.available_height() > 400.0;
    if has_foot {
        let foot = Panel::bottom("plots").resizable(false).exact_size(PLOT_HEIGHT);
        foot.frame(Frame::NONE.inner_margin(egui::Margin { top: 8, ..Default::default() }))
            .show(ui, |ui| plots::show(ui, &mut state.show_lobes, displayed));
    }

    let is_baked = state.edits_baked_stage();
    let view = displayed.viewpoint(state.edited_mut());
    ui.spacing_mut().scroll = egui::style::ScrollStyle::thin();
    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        section(ui, "Models and stages", true, |ui| comparison::models_and_stages(ui, state));
        section(ui, "Mesh", true, |ui| mesh::show(ui, state, view.as_ref()));
        section(ui, "View", true, |ui| comparison::view(ui, state));
        section(ui, "Advice", false, |ui| advice::show(ui, state, displayed.advisor));
        section(ui, "Material", false, |ui| material::show(ui, state, displayed));
        section(ui, "Texture and ramp", false, |ui| {
            material::images(ui, &mut state.edited_mut().world.material)
        });
        section(ui, "Lights", false, |ui| lights::show(ui, state, view.as_ref()));
        section(ui, "Mixing stages", false, |ui| {
            stages::show(ui, &mut state.edited_mut().settings, view.as_ref(), is_baked)
        });
        section(ui, "Baking and lightmaps", false, |ui| baking::show(ui, state, displayed));
        section(ui, "Camera and transform", false, |ui| camera::show(ui, state, view.as_ref()));
        section(ui, "Rendering", false, |ui| rendering::show(ui, state));
        section(ui, "Classic mistakes", false, |ui| comparison::mistakes(ui, state));
        if !has_foot {
            section(ui, "Plots", false, |ui| {
                let size = egui::vec2(ui.available_width(), PLOT_HEIGHT);
                ui.allocate_ui(size, |ui| plots::show(ui, &mut state.show_lobes, displayed));
            });
        }
    });
}

fn section(ui: &mut Ui, title: &str, open: bool, body: impl FnOnce(&mut Ui)) {
    CollapsingHeader::new(RichText::new(title).size(16.0).color(INK))
        .default_open(open)
        .show_unindented(ui, body);
}

fn path_field(ui: &mut Ui, state: &mut EditorState) {
    let field = TextEdit::singleline(&mut state.path)
        .id(egui::Id::unique(keys::PATH_FIELD))
        .desired_width(f32::INFINITY);
    let response = ui.add(field.hint_text("Drop a file here, or type its path").margin(4));
    let (enter, as_ramp) = ui.input(|input| (input.key_pressed(Key::Enter), input.modifiers.shift));
    if response.lost_focus() && enter && !state.path.trim().is_empty() {
        // File managers put quotes round a copied path.
        let path = std::mem::take(&mut state.path).trim().trim_matches(['"', '\'']).into();
        state.actions.push(Action::Open { path, as_ramp });
    }
}

/// Stays for as long as the picture lacks something, and shows what on a click.
fn warnings(ui: &mut Ui, state: &mut EditorState, warnings: &[String]) {
    let text = match warnings.len() {
        0 => return,
        1 => "1 warning about the mesh".into(),
        count => format!("{count} warnings about the mesh"),
    };
    if ui.button(RichText::new(text).color(ALARM)).clicked() {
        state.notice = Some(Notice { text: warnings.join("\n"), is_error: false });
    }
}
