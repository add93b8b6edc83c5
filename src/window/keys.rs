//! The keyboard.

use egui::{Align2, Context, Event, Key, RichText};

use super::lessons::LESSONS;
use super::state::{Action, EditorState};
use crate::picture::theme::ACCENT;
use crate::scene::{Compare, MeshChoice, MeshSource, Shape, Term};

const LIST: [(&str, &str); 20] = [
    ("Drag", "orbit; or move a light or the wipe by its handle"),
    ("Right drag", "move the first light"),
    ("Wheel", "zoom"),
    ("Space", "pause the lights"),
    ("M", "next mesh"),
    ("Up, Down", "more or fewer triangles (also + and -)"),
    ("V", "grid, wipe or difference"),
    ("A", "pin this set-up as A and edit B; or unpin"),
    ("L", "next term of the lighting"),
    ("W", "wireframe"),
    ("T", "start or leave the tour"),
    ("Right, Left", "next or previous step of the tour"),
    ("O", "type a file's path"),
    ("S", "save a PNG"),
    ("E", "save a scene file"),
    ("C", "copy the command line"),
    ("P", "show or hide the panel"),
    ("Y", "vsync"),
    ("?", "this list"),
    ("Q", "quit"),
];

/// The id of the field that takes a path.
pub const PATH_FIELD: &str = "path";

pub fn handle(context: &Context, state: &mut EditorState) {
    if context.egui_wants_keyboard_input() {
        return;
    }
    let pressed = |event: &Event| match event {
        Event::Key { key, pressed: true, modifiers, .. }
            if !modifiers.command && !modifiers.alt =>
        {
            Some(*key)
        }
        _ => None,
    };
    for key in context.input(|input| input.events.iter().filter_map(pressed).collect::<Vec<_>>()) {
        let presentation = &mut state.plan.presentation;
        match key {
            Key::Space => state.paused ^= true,
            Key::M => {
                let shape = match state.edited_mut().world.mesh.source {
                    MeshSource::Shape(shape) => next(&Shape::NAMED, shape),
                    MeshSource::File(_) => Shape::Sphere,
                };
                state.set_mesh(MeshSource::Shape(shape));
            }
            Key::ArrowUp | Key::Plus | Key::Equals => {
                refine(&mut state.edited_mut().world.mesh, true)
            }
            Key::ArrowDown | Key::Minus => refine(&mut state.edited_mut().world.mesh, false),
            Key::V => state.set_compare(next(&Compare::NAMED, state.plan.presentation.compare)),
            Key::A if !state.plan.versus.is_empty() => state.unpin(),
            Key::A => state.pin(),
            Key::L => presentation.term = next(&Term::NAMED, presentation.term),
            Key::W => presentation.wireframe ^= true,
            Key::T => state.go_to(if state.lesson.is_some() { None } else { Some(0) }),
            // Page Up and Page Down are what a presenter's clicker sends.
            Key::ArrowRight | Key::PageDown => {
                state.go_to(Some(state.lesson.map_or(0, |at| at + 1).min(LESSONS.len() - 1)))
            }
            Key::ArrowLeft | Key::PageUp => {
                state.go_to(state.lesson.map(|at| at.saturating_sub(1)))
            }
            Key::O => {
                state.go_to(None);
                // The letter itself must not land in the field.
                context.input_mut(|input| input.events.clear());
                context.memory_mut(|memory| memory.request_focus(egui::Id::unique(PATH_FIELD)));
            }
            Key::S => state.actions.push(Action::SavePng),
            Key::E => state.actions.push(Action::SaveScene),
            Key::C => state.actions.push(Action::CopyCommand),
            Key::P => state.hide_panel ^= true,
            Key::Y => state.vsync ^= true,
            Key::Questionmark | Key::F1 => state.show_keys ^= true,
            Key::Escape => (state.show_keys, state.notice) = (false, None),
            Key::Q => state.quit = true,
            _ => {}
        }
    }
}

fn next<T: Copy + PartialEq>(table: &[(T, &str)], now: T) -> T {
    table[table.iter().position(|&(value, _)| value == now).map_or(0, |at| at + 1) % table.len()].0
}

fn refine(mesh: &mut MeshChoice, more: bool) {
    match mesh.known_triangles() {
        Some(now) => {
            mesh.triangles = Some(if more { now.saturating_mul(2) } else { (now / 2).max(2) })
        }
        None => {
            mesh.subdivide =
                if more { mesh.subdivide + 1 } else { mesh.subdivide.saturating_sub(1) }
        }
    }
}

pub fn show_list(context: &Context, open: &mut bool) {
    let window = egui::Window::new("Keys").open(open).collapsible(false).resizable(false);
    window.anchor(Align2::CENTER_CENTER, [0.0, 0.0]).show(context, |ui| {
        egui::Grid::new("keys").spacing([22.0, 5.0]).show(ui, |ui| {
            for (key, action) in LIST {
                ui.label(RichText::new(key).size(16.0).color(ACCENT));
                ui.label(RichText::new(action).size(16.0).strong());
                ui.end_row();
            }
        });
    });
}
