//! egui's output, as triangles and texture updates.

use egui::ClippedPrimitive;
use egui::epaint::ImageDelta;
use glam::UVec2;

use super::theme;

/// What egui wants drawn in one frame.
pub struct Drawing {
    /// New pixels for the font atlas.
    pub atlas: Vec<ImageDelta>,
    /// Its meshes, each with a clipping rectangle.
    pub triangles: Vec<ClippedPrimitive>,
    /// Pixels a point.
    pub scale: f32,
}

impl Drawing {
    /// Takes the shapes and texture updates out of `output`.
    pub fn take(context: &egui::Context, output: &mut egui::FullOutput) -> Self {
        let atlas = output.textures_delta.set.drain().flat_map(|(_, deltas)| deltas).collect();
        // Our only texture is the font atlas, which is never freed.
        output.textures_delta.clear();
        let scale = output.pixels_per_point;
        Self {
            atlas,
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
