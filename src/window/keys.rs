//! The keyboard.

use egui::{Align2, Context, Event, Key, RichText};
use glam::DVec3;

use super::displayed::Viewpoint;
use super::lessons::LESSONS;
use super::navigation;
use super::state::{Action, EditorState};
use crate::picture::theme::ACCENT;
use crate::scene::{Compare, MeshChoice, MeshSource, Shape, Term};

/// The keys and what they do, in two columns.
const LIST: [[(&str, &str); 12]; 2] = [
    [
        ("Drag", "orbit; or move a light or the wipe"),
        ("Shift drag", "pan (also the middle button)"),
        ("Wheel", "zoom to the pointer"),
        ("Double click", "look at that point, and orbit it"),
        ("F", "fly with W A S D Q E; or land"),
        ("R", "reset the camera"),
        ("Right drag", "move the first light"),
        ("Space", "pause the lights"),
        ("M", "next mesh"),
        ("Up, Down", "more or fewer triangles (also + and -)"),
        ("T", "start or leave the tour"),
        ("Right, Left", "next or previous step of the tour"),
    ],
    [
        ("V", "grid, wipe or difference"),
        ("A", "pin as A and edit B; or unpin"),
        ("L", "next term of the lighting"),
        ("W", "wireframe"),
        ("O", "type a file's path"),
        ("S", "save a PNG"),
        ("E", "save a scene file"),
        ("C", "copy the command line"),
        ("P", "show or hide the panel"),
        ("Y", "vsync"),
        ("?", "this list"),
        ("Q", "quit"),
    ],
];

/// While flying, these keys move the camera right, up and forward, and do nothing else.
const FLIGHT: [(Key, DVec3); 6] = [
    (Key::D, DVec3::X),
    (Key::A, DVec3::NEG_X),
    (Key::E, DVec3::Y),
    (Key::Q, DVec3::NEG_Y),
    (Key::W, DVec3::Z),
    (Key::S, DVec3::NEG_Z),
];

/// The id of the field that takes a path.
pub const PATH_FIELD: &str = "path";

pub fn handle(context: &Context, state: &mut EditorState) {
    if context.egui_wants_keyboard_input() {
        return;
    }
    let pressed = |event: &Event| match event {
        // A Q that is still held on landing must not quit.
        Event::Key { key, repeat: true, .. } if FLIGHT.iter().any(|(flies, _)| flies == key) => {
            None
        }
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
            _ if state.flying && FLIGHT.iter().any(|&(flies, _)| flies == key) => {}
            Key::F => state.flying ^= true,
            Key::R | Key::Home => state.reset_camera(),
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

/// Moves the camera by the keys that are held, for a frame of so many `seconds`.
pub fn fly(context: &Context, view: &Viewpoint, seconds: f32, state: &mut EditorState) {
    if !state.flying || context.egui_wants_keyboard_input() {
        return;
    }
    let direction: DVec3 = context.input(|input| {
        let held = FLIGHT.iter().filter(|&&(key, _)| input.key_down(key) || input.key_pressed(key));
        held.map(|&(_, way)| way).sum::<DVec3>() * if input.modifiers.shift { 4.0 } else { 1.0 }
    });
    if direction != DVec3::ZERO {
        // Zooming in slows the flight, down to what crosses the mesh in a minute or so.
        let speed = (0.5 * view.camera.distance()).clamp(0.03 * view.radius(), view.radius());
        let camera = navigation::fly(view.camera, direction * speed * f64::from(seconds));
        state.move_camera(navigation::rounded(camera).into());
        context.request_repaint();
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
    let window = egui::Window::new("Keys").open(open).collapsible(false).auto_sized();
    window.anchor(Align2::CENTER_CENTER, [0.0, 0.0]).show(context, |ui| {
        egui::Grid::new("keys").spacing([18.0, 6.0]).min_col_width(0.0).show(ui, |ui| {
            for (left, right) in LIST[0].into_iter().zip(LIST[1]) {
                for (key, action) in [left, right] {
                    ui.label(RichText::new(key).size(15.0).color(ACCENT));
                    ui.label(RichText::new(action).size(15.0).strong());
                }
                ui.end_row();
            }
        });
    });
}
