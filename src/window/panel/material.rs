//! The material, its texture and the toon ramp.

use egui::Ui;

use crate::scene::maps::MapChoice;
use crate::scene::material::ResolvedMaterial;
use crate::scene::{MaterialOverrides, TextureSource};
use crate::window::displayed::Displayed;
use crate::window::state::EditorState;
use crate::window::widgets::{chip, file_name, numbers, optional_color, row, slider, tight};

pub fn show(ui: &mut Ui, state: &mut EditorState, displayed: &Displayed) {
    if let Some(now) = edited_material(state, displayed) {
        material(ui, &mut state.edited_mut().world.material, &now);
    }
}

/// The material of the edited set-up's first part. In a grid, it is that of the last model.
fn edited_material(
    state: &mut EditorState,
    Displayed { shown, .. }: &Displayed,
) -> Option<ResolvedMaterial> {
    let mut setup = state.edited_mut().clone();
    if !state.is_pinned() {
        setup.settings.model = state.plan.models().pop()?;
    }
    // The mesh on the screen stands in for one that is still loading.
    let drawn = shown.lab.experiment.setups().find(|it| it.world.mesh == setup.world.mesh);
    let assets = shown.lab.assets(drawn.unwrap_or(&shown.lab.experiment.first().setup)).ok()?;
    assets.content.first_material(&setup, MapChoice::ALL).ok()
}

fn material(ui: &mut Ui, given: &mut MaterialOverrides, now: &ResolvedMaterial) {
    optional_color(ui, "Albedo", &mut given.albedo, now.tint);
    optional_color(ui, "Specular", &mut given.specular, now.specular);
    optional_color(ui, "Emission", &mut given.emission, now.emission);
    given.shininess =
        slider(ui, "Shininess", now.shininess, 1.0..=1000.0, true).or(given.shininess);
    given.roughness = slider(ui, "Roughness", now.roughness, 0.0..=1.0, false).or(given.roughness);
    let mut custom = now.custom;
    row(ui, "Custom", |ui| numbers(ui, custom.as_mut(), 0.01));
    if custom != now.custom {
        given.custom = Some(custom);
    }
}

pub fn images(ui: &mut Ui, given: &mut MaterialOverrides) {
    row(ui, "Texture", |ui| {
        for (source, name) in [(None, "mesh's own"), (Some(TextureSource::Checker), "checker")] {
            if chip(ui, given.texture == source, name) {
                given.texture = source;
            }
        }
    });
    if let Some(TextureSource::File(path)) = given.texture.clone() {
        row(ui, "", |ui| file_name(ui, &path));
        if chip(ui, false, "Use this image as the toon ramp") {
            (given.ramp, given.texture) = (Some(path), None);
        }
    }
    ui.small("The mesh's own maps:");
    tight(ui, |ui| {
        for (name, is_drawn) in given.maps.switches() {
            *is_drawn ^= chip(ui, *is_drawn, name);
        }
    });
    row(ui, "Tiling", |ui| numbers(ui, given.tiling.as_mut(), 0.02));
    row(ui, "Offset", |ui| numbers(ui, given.offset.as_mut(), 0.005));
    row(ui, "Ramp", |ui| {
        if chip(ui, given.ramp.is_none(), "banded") {
            given.ramp = None;
        }
        given.ramp.iter().for_each(|path| file_name(ui, path));
    });
    ui.small("Hold Shift to open an image as the ramp.");
}
