//! The panel that shows one step of the tour, in type large enough to project.

use egui::text::LayoutJob;
use egui::{FontId, Frame, Panel, RichText, ScrollArea, TextFormat, Ui};

use super::displayed::Displayed;
use super::lessons::{Extra, LESSONS};
use super::plots;
use super::state::EditorState;
use super::widgets::{chip, slider};
use crate::picture::theme::{ACCENT, INK, SERIES, SOFT_INK};
use crate::scene::Setup;

const CODE_SIZE: f32 = 14.0;

pub fn show(ui: &mut Ui, index: usize, state: &mut EditorState, displayed: &Displayed) {
    let lesson = &LESSONS[index];
    Panel::bottom("steps").resizable(false).show_separator_line(false).frame(Frame::NONE).show(
        ui,
        |ui| {
            ui.add_space(8.0);
            ui.horizontal(|ui| {
                if ui.add_enabled(index > 0, egui::Button::new("Back")).clicked() {
                    state.go_to(Some(index - 1));
                }
                if ui
                    .add_enabled(
                        index + 1 < LESSONS.len(),
                        egui::Button::new("Next").selected(true),
                    )
                    .clicked()
                {
                    state.go_to(Some(index + 1));
                }
                if chip(ui, false, "Leave the tour") {
                    state.go_to(None);
                }
                let hint =
                    if ui.available_width() > 200.0 { "  ·  Left and Right keys" } else { "" };
                ui.label(format!("{} of {}{hint}", index + 1, LESSONS.len()));
            });
        },
    );
    ui.spacing_mut().scroll = egui::style::ScrollStyle::thin();
    ScrollArea::vertical().id_salt(index).auto_shrink(false).show(ui, |ui| {
        // A narrow tour has smaller type, so that it shows as many words.
        let scale = (ui.available_width() / 450.0).clamp(0.75, 1.0);
        let text = |text: &str, size: f32| RichText::new(text).size((size * scale).round());
        ui.spacing_mut().item_spacing.y = 12.0 * scale;
        ui.label(text(lesson.title, 30.0).color(INK));
        ui.label(text(lesson.text, 20.0).color(INK));
        ui.label(text(lesson.look_for, 20.0).color(ACCENT));
        let Setup { world, settings } = state.edited_mut();
        match lesson.extra {
            Extra::Nothing => {}
            Extra::Triangles => {
                let now = world.mesh.known_triangles().unwrap_or_default();
                world.mesh.triangles =
                    slider(ui, "Triangles", now, 100..=500_000, true).or(world.mesh.triangles);
            }
            Extra::Layers => {
                settings.layers =
                    slider(ui, "Layers", settings.layers, 1..=16, false).unwrap_or(settings.layers)
            }
            Extra::PixelLights => {
                let (now, all) = (settings.pixel_lights(), world.lights.len() as u32);
                settings.pixel_lights =
                    slider(ui, "Pixel lights", now, 0..=all, false).or(settings.pixel_lights);
            }
            Extra::Shininess => {
                let now = world.material.shininess.unwrap_or_default();
                if let Some(new) = slider(ui, "Shininess", now, 20.0..=4000.0, true) {
                    state.plan.setups_mut().for_each(|it| it.world.material.shininess = Some(new));
                }
            }
            Extra::Lobes => {
                world.material.roughness = slider(
                    ui,
                    "Roughness",
                    world.material.roughness.unwrap_or(0.4),
                    0.05..=1.0,
                    false,
                )
                .or(world.material.roughness);
                plots::lobes(ui, displayed.lobes, 150.0);
            }
        }
        if matches!(lesson.extra, Extra::Triangles | Extra::Layers) {
            ui.label(text(&displayed.cost_sentence(), 18.0).color(SERIES[0]));
        }
        for model in displayed.shown.plan.models() {
            Frame::NONE.fill(ui.visuals().extreme_bg_color).corner_radius(6).inner_margin(10).show(
                ui,
                |ui| {
                    ui.set_width(ui.available_width());
                    ui.spacing_mut().item_spacing.y = 4.0;
                    ui.label(format!("{}: shade(surface, to_light, to_eye)", model.title()));
                    let size = (CODE_SIZE * scale).max(12.0);
                    let columns = (ui.available_width() / (0.61 * size)) as usize;
                    ui.label(highlighted(&body_of_shade(&model.source, columns), size));
                },
            );
        }
    });
}

/// The statements of a model's `shade`, wrapped to `columns` with a hanging indent.
fn body_of_shade(source: &str, columns: usize) -> String {
    let lines = source.lines().skip_while(|line| !line.contains("Reflection shade")).skip(1);
    let mut wrapped: Vec<String> = Vec::new();
    for line in
        lines.take_while(|line| *line != "}").filter(|line| !line.trim_start().starts_with("//"))
    {
        for (index, word) in line.split_whitespace().enumerate() {
            match wrapped.last_mut().filter(|last| index > 0 && last.len() + word.len() < columns) {
                Some(last) => *last += &format!(" {word}"),
                None => wrapped.push(if index == 0 { word.into() } else { format!("    {word}") }),
            }
        }
    }
    wrapped.join("\n")
}

/// Code with its calls picked out.
fn highlighted(code: &str, size: f32) -> LayoutJob {
    let mut job = LayoutJob::default();
    for piece in code.split_inclusive(|c: char| !c.is_alphanumeric() && c != '_') {
        let color = match piece {
            "float " | "vec3 " | "Surface " | "Reflection " | "return " => SOFT_INK,
            _ if piece.ends_with('(') => SERIES[0],
            _ => INK,
        };
        job.append(piece, 0.0, TextFormat::simple(FontId::monospace(size), color));
    }
    job
}
