//! Which lights and which materials are done at which stage.

use egui::{ComboBox, Ui};

use crate::scene::text::printable;
use crate::scene::{LightingStage, MAX_LIGHTS, Settings};
use crate::window::displayed::Viewpoint;
use crate::window::widgets::{choice_row, slider};

/// A level may have thousands of materials. The flag reaches the rest.
const MOST_MATERIALS: usize = 100;

pub fn show(ui: &mut Ui, settings: &mut Settings, view: Option<&Viewpoint>, is_baked: bool) {
    ui.small("How many lights mixed and baked do per pixel:");
    let now = if is_baked { settings.unbaked_lights() } else { settings.pixel_lights() };
    let count = slider(ui, "Pixel lights", now, 0..=MAX_LIGHTS as u32, false);
    settings.pixel_lights = count.or(settings.pixel_lights);
    ui.small("Whether lights that are done per vertex have them:");
    choice_row(ui, "Highlights", &[(false, "off"), (true, "on")], &mut settings.vertex_highlights);

    let names = view.map(|view| view.content.material_names()).unwrap_or_default();
    if names.len() > 1 {
        ui.small("Each material's own stage:");
        names.into_iter().take(MOST_MATERIALS).for_each(|name| own_stage(ui, settings, name));
    }
}

fn own_stage(ui: &mut Ui, settings: &mut Settings, material: &str) {
    let before = settings.stage_of.iter().find(|(name, _)| name == material).map(|it| it.1);
    let (mut chosen, text) =
        (before, |stage: Option<_>| stage.map_or("as all", LightingStage::name));
    ui.horizontal(|ui| {
        ComboBox::from_id_salt(material).width(80.0).selected_text(text(before)).show_ui(
            ui,
            |ui| {
                for stage in [None].into_iter().chain(LightingStage::NAMED.map(|(it, _)| Some(it)))
                {
                    ui.selectable_value(&mut chosen, stage, text(stage));
                }
            },
        );
        ui.add(egui::Label::new(printable(material)).truncate());
    });
    if chosen != before {
        settings.set_stage_of(material, chosen);
    }
}
