//! The panel: a control for all that the scene's flags set.

use std::path::Path;

use egui::{CollapsingHeader, Frame, Key, Panel, RichText, ScrollArea, TextEdit, Ui};

use super::displayed::Displayed;
use super::state::{Action, EditorState, Notice};
use super::widgets::{self, chip, choice, choice_row, numbers, optional_color, row, slider};
use super::{keys, plots};
use crate::picture::theme::{ALARM, INK};
use crate::scene::material::ResolvedMaterial;
use crate::scene::mesh::Faces;
use crate::scene::{
    Color, ColorSpace, Compare, Light, LightKind, LightingModel, LightingStage, MAX_LIGHTS,
    MaterialOverrides, MeshSource, Mistake, Setup, Shape, Term, TextureSource, World,
};

/// The brightest that the panel makes a lamp.
const MAX_LIGHT_STRENGTH: f32 = 1000.0;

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
        pin(ui, state);
    });
    if ui.available_height() > 400.0 {
        let foot = Panel::bottom("plots").resizable(false).exact_size(150.0);
        foot.frame(Frame::NONE.inner_margin(egui::Margin { top: 8, ..Default::default() }))
            .show(ui, |ui| plots::show(ui, &mut state.show_lobes, displayed));
    }

    let resolved = edited_material(state, displayed);
    ui.spacing_mut().scroll = egui::style::ScrollStyle::thin();
    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        section(ui, "Models and stages", true, |ui| models_and_stages(ui, state));
        section(ui, "Mesh", true, |ui| mesh(ui, state));
        section(ui, "View", true, |ui| view(ui, state));
        let world = &mut state.edited_mut().world;
        section(ui, "Material", false, |ui| {
            resolved.iter().for_each(|now| material(ui, &mut world.material, now))
        });
        section(ui, "Texture and ramp", false, |ui| images(ui, &mut world.material));
        section(ui, "Lights", false, |ui| lights(ui, world));
        section(ui, "Camera and transform", false, |ui| placement(ui, world));
        section(ui, "Rendering", false, |ui| rendering(ui, state));
        section(ui, "Classic mistakes", false, |ui| mistakes(ui, state));
    });
}

fn section(ui: &mut Ui, title: &str, open: bool, body: impl FnOnce(&mut Ui)) {
    CollapsingHeader::new(RichText::new(title).size(16.0).color(INK))
        .default_open(open)
        .show_unindented(ui, body);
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
    assets.content.first_material(&setup).ok()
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

fn pin(ui: &mut Ui, state: &mut EditorState) {
    if !state.is_pinned() {
        if chip(ui, false, "Pin as A, and edit B") {
            state.pin();
        }
        return;
    }
    let editing = state.editing.min(state.plan.versus.len());
    for (index, letter) in (0..=state.plan.versus.len()).zip('A'..='Z') {
        if chip(ui, index == editing, &format!("Edit {letter}")) {
            state.editing = index;
        }
    }
    if chip(ui, false, "Unpin") {
        state.unpin();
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

/// Each chip adds or removes a row or a column. For a pinned set-up, it chooses the one it has.
fn models_and_stages(ui: &mut Ui, state: &mut EditorState) {
    let mut all = LightingModel::built_in();
    all.push(LightingModel::unlit());
    for model in state.plan.models_mut() {
        all.extend((!all.contains(model)).then(|| model.clone()));
    }
    let (pinned, edited) = (state.is_pinned(), state.edited_mut().settings.clone());
    let (mut models, mut stages) = match pinned {
        true => (vec![edited.model], vec![edited.stage]),
        false => (state.plan.models(), state.plan.stages()),
    };
    let model = ui.horizontal_wrapped(|ui| {
        all.iter().filter(|it| chip(ui, models.contains(it), it.title())).last()
    });
    let all_stages = LightingStage::NAMED.map(|(stage, _)| stage);
    let stage = ui.horizontal(|ui| {
        all_stages.iter().filter(|it| chip(ui, stages.contains(it), it.phrase())).last()
    });
    match (model.inner, stage.inner) {
        (None, None) => return,
        (Some(model), _) if pinned => state.edited_mut().settings.model = model.clone(),
        (_, Some(&stage)) if pinned => state.edited_mut().settings.stage = stage,
        (Some(model), _) => {
            toggle(&mut models, model, &all);
            state.plan.set_models(models);
        }
        (_, Some(stage)) => {
            toggle(&mut stages, stage, &all_stages);
            state.plan.set_stages(stages);
            state.plan.presentation.mistake = None;
        }
    }
    state.leave_pair_view_if_alone();
}

fn mesh(ui: &mut Ui, state: &mut EditorState) {
    let now = match state.edited_mut().world.mesh.source {
        MeshSource::Shape(shape) => Some(shape),
        MeshSource::File(_) => None,
    };
    if let Some(shape) = ui.horizontal(|ui| choice(ui, &Shape::NAMED, now)).inner {
        state.set_mesh(MeshSource::Shape(shape));
    }
    let mesh = &mut state.edited_mut().world.mesh;
    if let Some(triangles) = mesh.known_triangles() {
        mesh.triangles =
            slider(ui, "Triangles", triangles, 12..=2_000_000, true).or(mesh.triangles);
    }
    if let Some(path) = mesh.file() {
        row(ui, "File", |ui| file_name(ui, path));
    }
    mesh.subdivide =
        slider(ui, "Subdivide", mesh.subdivide, 0..=6, false).unwrap_or(mesh.subdivide);
}

fn view(ui: &mut Ui, state: &mut EditorState) {
    ui.horizontal(|ui| {
        if let Some(compare) = choice(ui, &Compare::NAMED, Some(state.plan.presentation.compare)) {
            state.set_compare(compare);
        }
        state.plan.presentation.wireframe ^=
            chip(ui, state.plan.presentation.wireframe, "wireframe");
    });
    ui.horizontal_wrapped(|ui| {
        (ui.spacing_mut().item_spacing.x, ui.spacing_mut().button_padding.x) = (3.0, 4.0);
        let term = &mut state.plan.presentation.term;
        *term = choice(ui, &Term::NAMED, Some(*term)).unwrap_or(*term);
    });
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

fn images(ui: &mut Ui, given: &mut MaterialOverrides) {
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

fn file_name(ui: &mut Ui, path: &Path) {
    ui.add(egui::Label::new(path.file_name().unwrap_or_default().to_string_lossy()).truncate());
}

fn lights(ui: &mut Ui, world: &mut World) {
    let (count, mut removed) = (world.lights.len(), None);
    for (index, light) in world.lights.iter_mut().enumerate() {
        row(ui, &format!("Light {}", index + 1), |ui| {
            light.color =
                widgets::color(ui, light.color, MAX_LIGHT_STRENGTH).unwrap_or(light.color);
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
        world.lights.remove(index);
    }
    if count < MAX_LIGHTS && chip(ui, false, "Add a light") {
        world.lights.push(Light::RIG[count]);
    }
    for (label, color) in [("Ambient", &mut world.ambient), ("Backdrop", &mut world.background)] {
        row(ui, label, |ui| {
            *color = widgets::color(ui, *color, Color::MAX_SURFACE).unwrap_or(*color)
        });
    }
}

fn mistakes(ui: &mut Ui, state: &mut EditorState) {
    for (mistake, _) in Mistake::NAMED {
        if chip(ui, state.plan.presentation.mistake == Some(mistake), mistake.explanation()[0]) {
            state.toggle_mistake(mistake);
        }
    }
}

fn placement(ui: &mut Ui, World { camera, scale, rotate, .. }: &mut World) {
    row(ui, "Camera", |ui| numbers(ui, camera.eye.as_mut(), 0.02));
    camera.fov = slider(ui, "View angle", camera.fov, 5.0..=120.0, false).unwrap_or(camera.fov);
    row(ui, "Scale", |ui| numbers(ui, scale.as_mut(), 0.01));
    row(ui, "Rotate", |ui| numbers(ui, rotate.as_mut(), 1.0));
}

fn rendering(ui: &mut Ui, state: &mut EditorState) {
    let Setup { world, settings } = state.edited_mut();
    let faces = [(None, "auto"), (Some(Faces::Front), "front"), (Some(Faces::Both), "both")];
    choice_row(ui, "Faces", &faces, &mut world.faces);
    choice_row(ui, "Colour", &ColorSpace::NAMED, &mut settings.color_space);
    choice_row(ui, "MSAA", &[(1, "off"), (4, "4×")], &mut settings.msaa);
    settings.layers =
        slider(ui, "Layers", settings.layers, 1..=16, false).unwrap_or(settings.layers);
    choice_row(ui, "Vsync", &[(false, "off"), (true, "on")], &mut state.vsync);
}
