//! The mesh, and which of its nodes are drawn.

use egui::{CollapsingHeader, Label, ScrollArea, TextEdit, Ui};

use crate::scene::{CameraChoice, MeshSource, Shape};
use crate::window::displayed::Viewpoint;
use crate::window::state::EditorState;
use crate::window::widgets::{chip, choice, file_name, row, slider, tight};

pub fn show(ui: &mut Ui, state: &mut EditorState, view: Option<&Viewpoint>) {
    let now = match state.edited_mut().world.mesh.source {
        MeshSource::Shape(shape) => Some(shape),
        MeshSource::File(_) => None,
    };
    if let Some(shape) = tight(ui, |ui| choice(ui, &Shape::NAMED, now)) {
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
    // No edge is longer than the mesh is wide.
    if let Some(length) = slider(ui, "Max edge", mesh.max_edge.unwrap_or(2.0), 0.05..=2.0, true) {
        mesh.max_edge = (length < 2.0).then_some(length);
    }
    if let Some(names) = view.map(|view| &view.content.original.nodes).filter(|it| !it.is_empty()) {
        let title = format!("Nodes ({})", names.len());
        CollapsingHeader::new(title)
            .id_salt("nodes")
            .show_unindented(ui, |ui| nodes(ui, state, names));
    }
}

/// A row for each node, with chips that put it in `--node` or in `--without-node`.
fn nodes(ui: &mut Ui, state: &mut EditorState, names: &[String]) {
    let mut mesh = state.edited_mut().world.mesh.clone();
    ui.horizontal(|ui| {
        if chip(ui, !mesh.chooses_nodes(), "all") {
            (mesh.nodes, mesh.without_nodes) = Default::default();
        }
        let field = TextEdit::singleline(&mut state.node_filter).hint_text("Find, or type Wheel*");
        ui.add(field.desired_width(ui.available_width() - 20.0));
    });

    // Patterns come first: the one being typed, and those in use.
    let filter = state.node_filter.trim();
    let in_use = mesh.nodes.iter().chain(&mesh.without_nodes).map(String::as_str);
    let mut rows: Vec<String> = Vec::new();
    for pattern in [filter].into_iter().chain(in_use).filter(|it| it.contains('*')) {
        rows.extend(rows.iter().all(|row| row != pattern).then(|| pattern.into()));
    }
    let filter = filter.to_lowercase();
    let is_found = |name: &&String| filter.split('*').all(|it| name.to_lowercase().contains(it));
    rows.extend(names.iter().filter(is_found).cloned());

    let list = ScrollArea::vertical().max_height(170.0).min_scrolled_height(170.0);
    list.auto_shrink([false, true]).show_rows(ui, 21.0, rows.len(), |ui, shown| {
        for name in &rows[shown] {
            ui.horizontal(|ui| {
                let pattern = pattern_for(name);
                let (only, hidden) = (&mut mesh.nodes, &mut mesh.without_nodes);
                toggle(ui, "only", &pattern, only, hidden);
                toggle(ui, "hide", &pattern, hidden, only);
                ui.add(Label::new(name).truncate());
            });
        }
    });

    let mut setup = state.edited_mut().clone();
    if mesh == setup.world.mesh {
        return;
    }
    let picks_others = mesh.nodes != setup.world.mesh.nodes;
    setup.world.mesh = mesh;
    let mesh = &mut setup.world.mesh;
    if state.is_pinned() {
        mesh.fit_to = mesh.fit_to.take().or(mesh.file().cloned());
    } else if picks_others || !mesh.chooses_nodes() {
        mesh.fit_to.take_if(|file| MeshSource::File(file.clone()) == mesh.source);
    } else if mesh.nodes.is_empty() && mesh.fit_to.is_none() {
        // Hiding a roof must not move the rooms under it.
        mesh.fit_to = mesh.file().cloned();
    }
    *state.edited_mut() = setup;
    state.plan.fit_first_as_the_others();
    if picks_others && !state.is_pinned() {
        state.choose_camera(CameraChoice::default());
    }
}

/// A chip that adds `pattern` to `list` and takes it out of the `other`, or removes it again.
fn toggle(
    ui: &mut Ui,
    text: &str,
    pattern: &String,
    list: &mut Vec<String>,
    other: &mut Vec<String>,
) {
    let is_on = list.contains(pattern);
    if chip(ui, is_on, text) {
        list.retain(|it| it != pattern);
        other.retain(|it| it != pattern);
        list.extend((!is_on).then(|| pattern.clone()));
    }
}

/// What finds the node called `name` in a flag, where commas, outer spaces and `none` mean more.
fn pattern_for(name: &str) -> String {
    let pattern = name.replace(',', "*");
    if name == "none" || name.trim() != name { format!("*{}*", pattern.trim()) } else { pattern }
}
