//! The lights, the light from all round, and the backdrop.

use egui::Ui;
use glam::Vec3;

use crate::scene::{Color, EnvironmentSource, Light, LightKind, MAX_LIGHTS, Setup, World};
use crate::window::displayed::Viewpoint;
use crate::window::state::EditorState;
use crate::window::widgets::{self, chip, choice, file_name, numbers, optional_color, row, slider};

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
    environment(ui, world, view.is_some_and(|view| view.content.has_metal));
    let (ambient, space) =
        (view.map(|view| view.content.ambient(world)), setup.settings.color_space);
    optional_color(
        ui,
        "Ambient",
        &mut world.ambient,
        ambient.unwrap_or(Color::BLACK).in_space(space),
    );
    row(ui, "Backdrop", |ui| {
        let color = &mut world.background;
        *color = widgets::color(ui, *color, Color::MAX_SURFACE).unwrap_or(*color)
    });
}

fn environment(ui: &mut Ui, world: &mut World, has_metal: bool) {
    let now = world.environment(has_metal);
    row(ui, "Environment", |ui| {
        for (source, name) in
            [(EnvironmentSource::None, "none"), (EnvironmentSource::Studio, "studio")]
        {
            if chip(ui, now == source, name) {
                world.environment = Some(source);
            }
        }
    });
    match &now {
        EnvironmentSource::File(path) => row(ui, "", |ui| file_name(ui, path)),
        _ => drop(ui.small("Or open an .hdr panorama.")),
    }
}

/// The rows that only a point or a spot light has. `unit` is the mesh's radius.
fn reach(ui: &mut Ui, light: &mut Light, unit: f64) {
    if light.kind == LightKind::Spot {
        let mut direction = light.cone.direction;
        row(ui, "   Along", |ui| numbers(ui, direction.as_mut(), 0.01));
        let cone = &mut light.cone;
        cone.direction = if direction == Vec3::ZERO { cone.direction } else { direction };
        if let Some(inner) = slider(ui, "   Inner", cone.inner, 0.0..=90.0, false) {
            (cone.inner, cone.outer) = (inner, cone.outer.max(inner));
        }
        if let Some(outer) = slider(ui, "   Outer", cone.outer, 1.0..=90.0, false) {
            (cone.inner, cone.outer) = (cone.inner.min(outer), outer);
        }
    }
    row(ui, "   Range", |ui| {
        if chip(ui, light.range.is_none(), "endless") {
            light.range = light.range.xor(Some(3.0 * unit as f32));
        }
        let mut range = light.range;
        numbers(ui, range.as_mut_slice(), 0.01 * unit);
        light.range = range.filter(|&range| range > 0.0).or(light.range);
    });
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
            if let Some(kind) =
                choice(ui, &LightKind::NAMED, Some(light.kind)).filter(|&it| it != light.kind)
            {
                let fitted = placement.inverse().light(*light, space);
                *light = placement.light(fitted.as_kind(kind), space);
            }
        });
        row(ui, if is_directional { "   Toward" } else { "   Position" }, |ui| {
            numbers(ui, light.vector.as_mut(), 0.01 * unit)
        });
        if !is_directional {
            reach(ui, light, unit);
        }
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
        world.lights.push(Light::to_add(count));
    }
}
