//! The panel: a control for all that the scene's flags set.

use std::path::Path;

use egui::{CollapsingHeader, Frame, Key, Panel, RichText, ScrollArea, TextEdit, Ui};

use super::controls::Controls;
use super::widgets::{self, chip, choice, choice_row, numbers, optional_color, row, slider};
use super::workbench::Workbench;
use super::{keys, lessons};
use crate::picture::theme::INK;
use crate::scene::material::ResolvedMaterial;
use crate::scene::mesh::Faces;
use crate::scene::{
    ColorSpace, Compare, Light, LightKind, LightingModel, LightingStage, MAX_LIGHTS, MeshSource,
    Mistake, Scene, Shape, Term, TextureSource,
};

pub fn show(ui: &mut Ui, controls: &mut Controls, workbench: &mut Workbench) {
    ui.horizontal(|ui| {
        ui.label(RichText::new("shadelab").heading().color(INK));
        ui.add_space(8.0);
        if chip(ui, true, "Take the tour") {
            controls.go_to(Some(0), workbench);
        }
        controls.show_keys ^= chip(ui, false, "Keys ?");
    });
    ui.horizontal(|ui| {
        controls.paused ^= chip(ui, controls.paused, "Pause");
        if chip(ui, false, "Save PNG") {
            workbench.save_png();
        }
        if chip(ui, false, "Copy command") {
            workbench.copy_command(ui.ctx());
        }
    });
    path_field(ui, controls, workbench);
    if ui.available_height() > 400.0 {
        let foot = Panel::bottom("plots").resizable(false).exact_size(150.0);
        foot.frame(Frame::NONE.inner_margin(egui::Margin { top: 8, ..Default::default() }))
            .show(ui, |ui| controls.plots.show(ui, workbench));
    }

    let (content, model) = (&workbench.lab.assets.content, workbench.lab.scene.models.last());
    let surface = model.and_then(|model| content.first_surface(&workbench.lab.scene, model).ok());
    let scene = &mut workbench.wanted;
    ui.spacing_mut().scroll = egui::style::ScrollStyle::thin();
    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        let mut section = |title: &str, open: bool, body: &mut dyn FnMut(&mut Ui)| {
            CollapsingHeader::new(RichText::new(title).size(16.0).color(INK))
                .default_open(open)
                .show_unindented(ui, body);
        };
        section("Models and stages", true, &mut |ui| models(ui, scene));
        section("Mesh", true, &mut |ui| mesh(ui, scene));
        section("View", true, &mut |ui| view(ui, scene, controls));
        section("Material", false, &mut |ui| {
            surface.iter().for_each(|surface| material(ui, scene, surface))
        });
        section("Texture and ramp", false, &mut |ui| images(ui, scene));
        section("Lights", false, &mut |ui| lights(ui, scene));
        section("Classic mistakes", false, &mut |ui| {
            mistakes(ui, scene, &mut controls.before_mistake)
        });
        section("Camera and transform", false, &mut |ui| placement(ui, scene));
        section("Rendering", false, &mut |ui| rendering(ui, scene, &mut controls.vsync));
    });
}

fn path_field(ui: &mut Ui, controls: &mut Controls, workbench: &mut Workbench) {
    let field = TextEdit::singleline(&mut controls.path)
        .id(egui::Id::unique(keys::PATH_FIELD))
        .desired_width(f32::INFINITY);
    let response = ui.add(field.hint_text("Drop or type a mesh, image or .glsl").margin(4));
    let (enter, shift) = ui.input(|input| (input.key_pressed(Key::Enter), input.modifiers.shift));
    if response.lost_focus() && enter && !controls.path.trim().is_empty() {
        // File managers put quotes round a copied path.
        workbench.open(
            Path::new(std::mem::take(&mut controls.path).trim().trim_matches(['"', '\''])),
            shift,
        );
    }
}

/// Adds `item` in its place among `all`, or removes it unless it is the last.
fn toggle<T: PartialEq + Clone>(chosen: &mut Vec<T>, item: &T, all: &[T]) {
    if !chosen.contains(item) {
        chosen.push(item.clone());
        chosen.sort_by_key(|one| all.iter().position(|other| other == one));
    } else if chosen.iter().any(|one| one != item) {
        chosen.retain(|one| one != item);
    }
}

fn models(ui: &mut Ui, scene: &mut Scene) {
    let mut all = LightingModel::built_in();
    all.push(LightingModel::unlit());
    all.extend(scene.models.iter().filter(|model| !model.built_in).cloned());
    ui.horizontal_wrapped(|ui| {
        for model in &all {
            if chip(ui, scene.models.contains(model), model.title()) {
                toggle(&mut scene.models, model, &all);
            }
        }
    });
    ui.horizontal(|ui| {
        for (stage, _) in LightingStage::NAMED {
            if chip(ui, scene.stages.contains(&stage), stage.phrase()) {
                toggle(&mut scene.stages, &stage, &LightingStage::NAMED.map(|(stage, _)| stage));
                scene.look.mistake = None;
                if scene.stages.len() < 2 {
                    scene.look.compare = Compare::Grid;
                }
            }
        }
    });
}

fn mesh(ui: &mut Ui, scene: &mut Scene) {
    let now = if let MeshSource::Shape(shape) = scene.mesh { Some(shape) } else { None };
    if let Some(shape) = ui.horizontal(|ui| choice(ui, &Shape::NAMED, now)).inner {
        keys::set_shape(scene, shape);
    }
    match &scene.mesh {
        MeshSource::Shape(shape) => {
            let triangles = scene.triangles.unwrap_or(shape.default_triangles());
            scene.triangles =
                slider(ui, "Triangles", triangles, 12..=2_000_000, true).or(scene.triangles);
        }
        MeshSource::File(path) => row(ui, "File", |ui| file_name(ui, path)),
    }
    scene.subdivide =
        slider(ui, "Subdivide", scene.subdivide, 0..=6, false).unwrap_or(scene.subdivide);
}

fn view(ui: &mut Ui, scene: &mut Scene, controls: &mut Controls) {
    ui.horizontal(|ui| {
        if let Some(compare) = choice(ui, &Compare::NAMED, Some(scene.look.compare)) {
            controls.set_compare(scene, compare);
        }
        scene.look.wireframe ^= chip(ui, scene.look.wireframe, "wireframe");
    });
    ui.horizontal(|ui| {
        (ui.spacing_mut().item_spacing.x, ui.spacing_mut().button_padding.x) = (3.0, 4.0);
        scene.look.term =
            choice(ui, &Term::NAMED, Some(scene.look.term)).unwrap_or(scene.look.term);
    });
}

fn material(ui: &mut Ui, scene: &mut Scene, now: &ResolvedMaterial) {
    optional_color(ui, "Albedo", &mut scene.albedo, now.tint);
    optional_color(ui, "Specular", &mut scene.specular, now.specular);
    optional_color(ui, "Emission", &mut scene.emission, now.emission);
    scene.shininess =
        slider(ui, "Shininess", now.shininess, 1.0..=1000.0, true).or(scene.shininess);
    scene.roughness = slider(ui, "Roughness", now.roughness, 0.0..=1.0, false).or(scene.roughness);
    let mut custom = now.custom;
    row(ui, "Custom", |ui| numbers(ui, custom.as_mut(), 0.01));
    if custom != now.custom {
        scene.custom = Some(custom);
    }
}

fn images(ui: &mut Ui, scene: &mut Scene) {
    row(ui, "Texture", |ui| {
        for (source, name) in [(None, "mesh's own"), (Some(TextureSource::Checker), "checker")] {
            if chip(ui, scene.texture == source, name) {
                scene.texture = source;
            }
        }
    });
    if let Some(TextureSource::File(path)) = scene.texture.clone() {
        row(ui, "", |ui| file_name(ui, &path));
        if chip(ui, false, "Use this image as the toon ramp") {
            (scene.ramp, scene.texture) = (Some(path), None);
        }
    }
    row(ui, "Tiling", |ui| numbers(ui, scene.tiling.as_mut(), 0.02));
    row(ui, "Offset", |ui| numbers(ui, scene.offset.as_mut(), 0.005));
    row(ui, "Ramp", |ui| {
        if chip(ui, scene.ramp.is_none(), "banded") {
            scene.ramp = None;
        }
        scene.ramp.iter().for_each(|path| file_name(ui, path));
    });
    ui.small("Hold Shift to open an image as the ramp.");
}

fn file_name(ui: &mut Ui, path: &Path) {
    ui.add(egui::Label::new(path.file_name().unwrap_or_default().to_string_lossy()).truncate());
}

fn lights(ui: &mut Ui, scene: &mut Scene) {
    let (count, mut removed) = (scene.lights.len(), None);
    for (index, light) in scene.lights.iter_mut().enumerate() {
        row(ui, &format!("Light {}", index + 1), |ui| {
            light.color = widgets::color(ui, light.color).unwrap_or(light.color);
            if count > 1 && ui.small_button("remove").clicked() {
                removed = Some(index);
            }
        });
        ui.horizontal(|ui| {
            let is_point = light.kind == LightKind::Point;
            if ui.add_sized([72.0, 18.0], egui::Button::new("point").selected(is_point)).clicked() {
                *light =
                    light.as_kind(if is_point { LightKind::Directional } else { LightKind::Point });
            }
            numbers(ui, light.vector.as_mut(), 0.01);
        });
    }
    if let Some(index) = removed {
        scene.lights.remove(index);
    }
    if count < MAX_LIGHTS && chip(ui, false, "Add a light") {
        scene.lights.push(Light::RIG[count]);
    }
    for (label, color) in [("Ambient", &mut scene.ambient), ("Backdrop", &mut scene.background)] {
        row(ui, label, |ui| *color = widgets::color(ui, *color).unwrap_or(*color));
    }
}

/// Each switch brings the scene that shows its mistake best, and gives the user's own back after.
fn mistakes(ui: &mut Ui, scene: &mut Scene, own: &mut Option<Scene>) {
    for (mistake, _) in Mistake::NAMED {
        let on = scene.look.mistake == Some(mistake);
        if chip(ui, on, mistake.explanation()[0]) {
            if scene.look.mistake.is_none() {
                *own = Some(scene.clone());
            }
            scene.look.mistake = None;
            *scene = if on {
                own.take().unwrap_or(scene.clone())
            } else {
                lessons::mistake_scene(mistake)
            };
        }
    }
}

fn placement(ui: &mut Ui, scene: &mut Scene) {
    row(ui, "Camera", |ui| numbers(ui, scene.camera.eye.as_mut(), 0.02));
    scene.camera.fov =
        slider(ui, "View angle", scene.camera.fov, 5.0..=120.0, false).unwrap_or(scene.camera.fov);
    row(ui, "Scale", |ui| numbers(ui, scene.scale.as_mut(), 0.01));
    row(ui, "Rotate", |ui| numbers(ui, scene.rotate.as_mut(), 1.0));
}

fn rendering(ui: &mut Ui, scene: &mut Scene, vsync: &mut bool) {
    choice_row(
        ui,
        "Faces",
        &[(None, "auto"), (Some(Faces::Front), "front"), (Some(Faces::Both), "both")],
        &mut scene.faces,
    );
    choice_row(ui, "Colour", &ColorSpace::NAMED, &mut scene.color_space);
    choice_row(ui, "MSAA", &[(1, "off"), (4, "4×")], &mut scene.msaa);
    choice_row(ui, "Vsync", &[(false, "off"), (true, "on")], vsync);
    scene.layers = slider(ui, "Layers", scene.layers, 1..=16, false).unwrap_or(scene.layers);
}
