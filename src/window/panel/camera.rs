//! The camera, the units that it is measured in, and the mesh's transform.

use egui::{ComboBox, Ui};

use crate::scene::mesh::{Placement, Units};
use crate::scene::{CameraChoice, Setup, World};
use crate::window::displayed::Viewpoint;
use crate::window::navigation;
use crate::window::state::EditorState;
use crate::window::widgets::{chip, choice, numbers, row, slider};

pub fn show(ui: &mut Ui, state: &mut EditorState, view: Option<&Viewpoint>) {
    ui.horizontal(|ui| {
        state.flying ^= chip(ui, state.flying, "Fly");
        if chip(ui, false, "Reset") {
            state.reset_camera();
        }
        if chip(ui, false, "Frame the mesh") {
            state.choose_camera(CameraChoice::default());
        }
    });
    if let Some(view) = view {
        file_cameras(ui, state, view);
        let mut camera = view.camera;
        let speed = 0.007 * camera.distance();
        row(ui, "Camera", |ui| numbers(ui, camera.eye.as_mut(), speed));
        row(ui, "Target", |ui| numbers(ui, camera.target.as_mut(), speed));
        row(ui, "Up", |ui| numbers(ui, camera.up.as_mut(), 0.01));
        if camera != view.camera {
            state.edited_mut().world.camera = navigation::rounded(camera).into();
        }
        let fov = &mut state.edited_mut().world.camera.fov;
        *fov = slider(ui, "View angle", camera.fov, 5.0..=120.0, false).or(*fov);
        if view.world.mesh.file().is_some() {
            row(ui, "Units", |ui| {
                if let Some(units) = choice(ui, &Units::NAMED, Some(view.world.units)) {
                    convert(state, units, view);
                }
            });
        }
    }
    let World { scale, rotate, .. } = &mut state.edited_mut().world;
    row(ui, "Scale", |ui| numbers(ui, scale.as_mut(), 0.01));
    row(ui, "Rotate", |ui| numbers(ui, rotate.as_mut(), 1.0));
}

fn file_cameras(ui: &mut Ui, state: &mut EditorState, view: &Viewpoint) {
    let rig = &view.content.original.rig;
    if rig.cameras.is_empty() {
        return;
    }
    // Its name, unless that would find another camera.
    let name = |index: usize| {
        let name = &rig.cameras[index].name;
        let is_word = matches!(name.to_lowercase().as_str(), "" | "auto" | "none");
        let finds_it = !is_word && rig.camera_index(name).is_ok_and(|found| found == index);
        if finds_it { name.clone() } else { index.to_string() }
    };
    let now = view.world.camera.from_file.as_ref().and_then(|it| rig.camera_index(it).ok());
    row(ui, "From file", |ui| {
        let text = now.map_or(format!("Choose among {}", rig.cameras.len()), name);
        let list = ComboBox::from_id_salt("cameras")
            .selected_text(text)
            .width(ui.available_width() - 12.0)
            .truncate();
        list.show_ui(ui, |ui| {
            for index in 0..rig.cameras.len() {
                if ui.selectable_label(now == Some(index), name(index)).clicked() {
                    let from_file = Some(name(index));
                    state.choose_camera(CameraChoice { from_file, ..Default::default() });
                }
            }
        });
    });
}

/// Changes the `units`, and the numbers with them, so that the picture stays as it is.
fn convert(state: &mut EditorState, units: Units, view: &Viewpoint) {
    if units == view.world.units {
        return;
    }
    let from = view.content.placement(&view.world).inverse();
    let to = view.content.placement(&World { units, ..view.world.clone() });
    let change = Placement { centre: to.point(from.centre), radius: to.radius * from.radius };
    let Setup { world, settings } = state.edited_mut();
    if world.camera.eye.is_some() || world.camera.target.is_some() {
        world.camera = navigation::rounded(change.camera(view.camera)).into();
    }
    world.lights.iter_mut().for_each(|light| *light = change.light(*light, settings.color_space));
    world.units = units;
    // The place that the camera started from was in the old units.
    let camera = world.camera.clone();
    state.choose_camera(camera);
}
