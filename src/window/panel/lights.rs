//! The lights, the ambient and the backdrop.

use egui::Ui;

use crate::scene::{Color, Light, LightKind, MAX_LIGHTS, Setup, World};
use crate::window::displayed::Viewpoint;
use crate::window::state::EditorState;
use crate::window::widgets::{self, chip, choice, numbers, row};

/// The brightest that the panel makes a lamp, for a mesh of radius 1.
const MAX_LIGHT_STRENGTH: f64 = 1000.0;

pub fn show(ui: &mut Ui, state: &mut EditorState, view: Option<&Viewpoint>) {
    let setup = state.edited_mut();
    if let Some(view) = view {
        source(ui, &mut setup.world, view);
        if !setup.world.file_lights {
            list(ui, setup, view);
        }
    }
    let world = &mut setup.world;
    for (label, color) in [("Ambient", &mut world.ambient), ("Backdrop", &mut world.background)] {
        row(ui, label, |ui| {
            *color = widgets::color(ui, *color, Color::MAX_SURFACE).unwrap_or(*color)
        });
    }
}

/// Chooses between the mesh file's lights and one's own.
fn source(ui: &mut Ui, world: &mut World, view: &Viewpoint) {
    let rig = &view.content.original.rig;
    if rig.lights.is_empty() {
        return;
    }
    ui.horizontal(|ui| {
        if chip(ui, world.file_lights, &format!("The file's lights ({})", rig.lights.len())) {
            (world.lights, world.file_lights) = (World::default().lights, !world.file_lights);
        }
        if world.file_lights && chip(ui, false, "Edit a copy") {
            world.set_lights(view.lights.clone());
        }
    });
    if world.file_lights {
        ui.small(format!("Scaled together by {}, for a good exposure.", rig.exposure));
    }
}

fn list(ui: &mut Ui, Setup { world, settings }: &mut Setup, view: &Viewpoint) {
    let (placement, space) = (view.content.placement(world), settings.color_space);
    let (count, mut removed) = (world.lights.len(), None);
    for (index, light) in world.lights.iter_mut().enumerate() {
        let is_directional = light.kind == LightKind::Directional;
        let unit = if is_directional { 1.0 } else { placement.radius };
        row(ui, &format!("Light {}", index + 1), |ui| {
            let kinds = [(LightKind::Directional, "directional"), (LightKind::Point, "point")];
            if let Some(kind) = choice(ui, &kinds, Some(light.kind)).filter(|&it| it != light.kind)
            {
                let fitted = placement.inverse().light(*light, space);
                *light = placement.light(fitted.as_kind(kind), space);
            }
        });
        row(ui, if is_directional { "   Toward" } else { "   Position" }, |ui| {
            numbers(ui, light.vector.as_mut(), 0.01 * unit)
        });
        row(ui, "   Colour", |ui| {
            let most = (MAX_LIGHT_STRENGTH * unit.powi(2).max(1.0)) as f32;
            light.color = widgets::color(ui, light.color, most).unwrap_or(light.color);
            if count > 1 && ui.small_button("remove").clicked() {
                removed = Some(index);
            }
        });
    }
    if let Some(index) = removed {
        world.lights.remove(index);
    }
    if count < MAX_LIGHTS && chip(ui, false, "Add a light") {
        world.lights.push(Light::RIG[count]);
    }
}
