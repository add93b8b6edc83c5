//! The report and the picture of `diff`.

use anyhow::Result;
use egui::{Align2, Color32, FontId, Rect, pos2, vec2};
use glam::{UVec2, uvec2};
use image::{Rgb, RgbImage, imageops};

use super::text::Report;
use crate::measure::flip::Diff;
use crate::measure::{Header, Lab};
use crate::picture::theme::{INK, SERIES, SOFT_INK};
use crate::picture::{Drawing, Layout, canvas, labels};
use crate::scene::{Compare, Look, Scene};

/// The error in words.
pub fn report(header: &Header, model: &str, diff: &Diff) -> Report {
    let mut report = Report::new("How different it looks", header);
    report.notes.push(
        "FLIP runs from 0, no visible difference, to 1. It is taken at 67 pixels a degree.".into(),
    );
    report.findings.push(format!(
        "{model}: per vertex differs from per pixel by a mean FLIP error of {:.4}, and {:.4} at the 99th percentile, over {} covered pixels.",
        diff.flip.mean,
        diff.flip.p99,
        labels::count(diff.covered_pixels),
    ));
    report
}

/// Where the three cells of [`picture`] go.
pub fn layout_of(scene: &Scene) -> Layout {
    let look = Look { compare: Compare::Difference, ..Default::default() };
    Layout::new(&Scene { look, ..scene.clone() }, 1.0)
}

/// Per vertex, per pixel and a heat map of the error with its legend, side by side.
pub fn picture(lab: &Lab, diff: &Diff) -> Result<RgbImage> {
    let layout = layout_of(&lab.scene);
    let palette = nv_flip::magma_lut().to_vec();
    let heat =
        |error: f32| palette.as_chunks::<3>().0[(error.clamp(0.0, 1.0) * 255.0).round() as usize];

    // Small cells still leave room for the words.
    let size = layout.size().max(UVec2::new(640, 0));
    let drawing = Drawing::paint(size, |painter| {
        let summary =
            format!("FLIP error: mean {:.4}, 99th percentile {:.4}", diff.flip.mean, diff.flip.p99);
        labels::row_label(
            painter,
            layout.label_rect(0).with_max_x(size.x as f32 - 290.0),
            lab.scene.models[0].title(),
            &summary,
            false,
        );
        for (column, (title, color)) in
            (0..).zip([("Per vertex", SERIES[0]), ("Per pixel", SERIES[1]), ("FLIP error", INK)])
        {
            labels::column_label(painter, layout.rect(column, 0), title, "", color, false);
        }
        let corner = pos2(size.x as f32 - 276.0, 20.0);
        let mut bar = egui::Mesh::default();
        for step in 0..=255_u8 {
            let [red, green, blue] = heat(f32::from(step) / 255.0);
            let stripe = Rect::from_min_size(corner + vec2(step.into(), 0.0), vec2(1.0, 14.0));
            bar.add_colored_rect(stripe, Color32::from_rgb(red, green, blue));
        }
        painter.add(bar);
        for tick in [0.0, 0.25, 0.5, 0.75, 1.0] {
            painter.text(
                corner + vec2(256.0 * tick, 17.0),
                Align2::CENTER_TOP,
                tick,
                FontId::proportional(13.0),
                SOFT_INK,
            );
        }
    });
    let mut sheet = canvas::offscreen(lab.device(), size, drawing, None)?;
    let (width, height) = diff.pixel.dimensions();
    let map =
        RgbImage::from_fn(width, height, |x, y| Rgb(heat(diff.errors[(y * width + x) as usize])));
    for (column, cell) in (0..).zip([&diff.vertex, &diff.pixel, &map]) {
        let corner = layout.corner(uvec2(column, 0));
        imageops::replace(&mut sheet, cell, corner.x.into(), corner.y.into());
    }
    Ok(sheet)
}
