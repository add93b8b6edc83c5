//! The keyboard.

use egui::{Align2, Context, Event, Key, RichText};

use super::controls::Controls;
use super::lessons::LESSONS;
use super::workbench::Workbench;
use crate::picture::theme::ACCENT;
use crate::scene::{Compare, MeshSource, Scene, Shape, Term};

const LIST: [(&str, &str); 18] = [
    ("Drag", "orbit; or move a light or the wipe by its handle"),
    ("Right drag", "move the first light"),
    ("Wheel", "zoom"),
    ("Space", "pause the lights"),
    ("M", "next mesh"),
    ("Up, Down", "more or fewer triangles (also + and -)"),
    ("V", "grid, wipe or difference"),
    ("L", "next term of the lighting"),
    ("W", "wireframe"),
    ("T", "start or leave the tour"),
    ("Right, Left", "next or previous step of the tour"),
    ("O", "type a file's path"),
    ("S", "save a PNG"),
    ("C", "copy the command line"),
    ("P", "show or hide the panel"),
    ("Y", "vsync"),
    ("?", "this list"),
    ("Q", "quit"),
];

/// The id of the field that takes a path.
pub const PATH_FIELD: &str = "path";

pub fn handle(context: &Context, controls: &mut Controls, workbench: &mut Workbench) {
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
        let scene = &mut workbench.wanted;
        match key {
            Key::Space => controls.paused ^= true,
            Key::M => {
                let shape = if let MeshSource::Shape(shape) = scene.mesh {
                    next(&Shape::NAMED, shape)
                } else {
                    Shape::Sphere
                };
                set_shape(scene, shape);
            }
            Key::ArrowUp | Key::Plus | Key::Equals => refine(scene, true),
            Key::ArrowDown | Key::Minus => refine(scene, false),
            Key::V => controls.set_compare(scene, next(&Compare::NAMED, scene.look.compare)),
            Key::L => scene.look.term = next(&Term::NAMED, scene.look.term),
            Key::W => scene.look.wireframe ^= true,
            Key::T => {
                controls.go_to(if controls.lesson.is_some() { None } else { Some(0) }, workbench)
            }
            // Page Up and Page Down are what a presenter's clicker sends.
            Key::ArrowRight | Key::PageDown => controls.go_to(
                Some(controls.lesson.map_or(0, |at| at + 1).min(LESSONS.len() - 1)),
                workbench,
            ),
            Key::ArrowLeft | Key::PageUp => {
                controls.go_to(controls.lesson.map(|at| at.saturating_sub(1)), workbench)
            }
            Key::O => {
                controls.go_to(None, workbench);
                // The letter itself must not land in the field.
                context.input_mut(|input| input.events.clear());
                context.memory_mut(|memory| memory.request_focus(egui::Id::unique(PATH_FIELD)));
            }
            Key::S => workbench.save_png(),
            Key::C => workbench.copy_command(context),
            Key::P => controls.show_panel ^= true,
            Key::Y => controls.vsync ^= true,
            Key::Questionmark | Key::F1 => controls.show_keys ^= true,
            Key::Escape => (controls.show_keys, workbench.notice) = (false, None),
            Key::Q => controls.quit = true,
            _ => {}
        }
    }
}

fn next<T: Copy + PartialEq>(table: &[(T, &str)], now: T) -> T {
    table[table.iter().position(|&(value, _)| value == now).map_or(0, |at| at + 1) % table.len()].0
}

pub fn set_shape(scene: &mut Scene, shape: Shape) {
    (scene.mesh, scene.triangles, scene.subdivide) = (MeshSource::Shape(shape), None, 0);
}

fn refine(scene: &mut Scene, more: bool) {
    match scene.mesh {
        MeshSource::Shape(shape) => {
            let now = scene.triangles.unwrap_or(shape.default_triangles());
            scene.triangles = Some(if more { now.saturating_mul(2) } else { (now / 2).max(2) });
        }
        MeshSource::File(_) => {
            scene.subdivide =
                if more { scene.subdivide + 1 } else { scene.subdivide.saturating_sub(1) }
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
