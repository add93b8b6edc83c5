//! What the baked stage bakes, or which lightmap it reads.

use egui::Ui;

use crate::picture::labels;
use crate::scene::TextureSource;
use crate::scene::lightmap::{BakeTarget, Encoding};
use crate::window::displayed::Displayed;
use crate::window::state::EditorState;
use crate::window::widgets::{chip, choice_row, file_name, row};

pub fn show(ui: &mut Ui, state: &mut EditorState, displayed: &Displayed) {
    let is_baked = state.edits_baked_stage();
    let setup = state.edited_mut();
    let bake = &mut setup.settings.bake;
    if bake.lightmap.is_empty() {
        choice_row(ui, "Bake into", &BakeTarget::NAMED, &mut bake.target);
        if bake.target == BakeTarget::Lightmap {
            let sizes =
                [(Some(64), "64"), (Some(256), "256"), (None, "1024"), (Some(4096), "4096")];
            choice_row(ui, "Size", &sizes, &mut bake.size);
        }
    } else {
        for (path, label) in bake.lightmap.iter().zip(["Lightmap", "Second"]) {
            row(ui, label, |ui| file_name(ui, path));
        }
        let mut encodings = Encoding::built_in();
        encodings.extend((!bake.encoding.file.built_in).then(|| bake.encoding.clone()));
        ui.horizontal_wrapped(|ui| {
            for encoding in encodings {
                let has_images = bake.lightmap.len() == 2 || !encoding.reads_second_image();
                let button =
                    egui::Button::new(encoding.file.title()).selected(encoding == bake.encoding);
                if ui
                    .add_enabled(has_images, button)
                    .on_disabled_hover_text("It reads two images.")
                    .clicked()
                {
                    bake.encoding = encoding;
                }
            }
        });
        if chip(ui, false, "Bake one instead") {
            bake.lightmap.clear();
        }
    }

    if !is_baked {
        ui.small("These are for the baked stage.");
    } else if let Some(cost) = &displayed.shown.bake_cost {
        ui.small(format!(
            "{}. Baked lights stand still: drag one to bake again.",
            labels::bake(cost)
        ));
    }
    // An image that is opened becomes the texture, and can be moved here from there.
    let Some(TextureSource::File(path)) = setup.world.material.texture.clone() else {
        ui.small("For a lightmap of your own, open its image.");
        return;
    };
    let first = setup.settings.bake.lightmap.first().cloned();
    let mut images = chip(ui, false, "Use the texture as the lightmap").then(|| vec![path.clone()]);
    if first.is_some() && chip(ui, false, "Use it as the second image") {
        images = Some(first.into_iter().chain([path]).collect());
    }
    if let Some(images) = images {
        setup.world.material.texture = None;
        state.set_lightmap(images);
    }
}
