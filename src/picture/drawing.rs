//! egui's output, as triangles and texture updates.

use egui::epaint::ImageDelta;
use egui::{ClippedPrimitive, TextureId};
use glam::UVec2;

use super::theme;

/// What egui wants drawn in one frame.
pub struct Drawing {
    /// New textures and patches to old ones, such as the font atlas, to apply in order first.
    pub updates: Vec<(TextureId, ImageDelta)>,
    /// The textures that are not needed after this frame.
    pub freed: Vec<TextureId>,
    /// Its meshes, each with a clipping rectangle.
    pub triangles: Vec<ClippedPrimitive>,
    /// Pixels a point.
    pub scale: f32,
}

impl Drawing {
    /// Takes the shapes and texture updates out of `output`.
    pub fn take(context: &egui::Context, output: &mut egui::FullOutput) -> Self {
        let mut updates = Vec::new();
        for (id, deltas) in output.textures_delta.set.drain() {
            updates.extend(deltas.into_iter().map(|delta| (id, delta)));
        }
        let scale = output.pixels_per_point;
        Self {
            updates,
            freed: output.textures_delta.free.drain().collect(),
            triangles: context.tessellate(std::mem::take(&mut output.shapes), scale),
            scale,
        }
    }

    /// What `paint` draws on a picture of `size`, with no window.
    pub fn paint(size: UVec2, mut paint: impl FnMut(&egui::Painter)) -> Self {
        let context = theme::context();
        let screen =
            egui::Rect::from_min_size(egui::Pos2::ZERO, egui::vec2(size.x as f32, size.y as f32));
        let input = egui::RawInput { screen_rect: Some(screen), ..Default::default() };
        Self::take(&context, &mut context.run_ui(input, |ui| paint(ui.painter())))
    }
}
