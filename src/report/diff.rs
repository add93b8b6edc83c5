//! The report and the picture of `diff`.

use std::sync::LazyLock;

use anyhow::Result;
use egui::{Align2, Color32, FontId, Painter, Pos2, Rect, pos2, vec2};
use glam::{UVec2, uvec2};
use image::{Rgb, RgbImage, imageops};
use serde_json::{Value, json};

use super::text::Report;
use crate::lab::Lab;
use crate::measure::Header;
use crate::measure::diff::{Diff, Side};
use crate::measure::flip::{DEFAULT_MAX_ERROR, PATCH_SIDE};
use crate::picture::theme::{self, ALARM, INK, SOFT_INK};
use crate::picture::{Drawing, Layout, canvas, labels};
use crate::scene::text::printable;
use crate::scene::{Compare, Experiment, Presentation};

pub(super) fn meaning_of_error(threshold: f64) -> String {
    format!(
        "The error is NVIDIA's FLIP, from 0 to 1, in the worst patch of {PATCH_SIDE}×{PATCH_SIDE} pixels. \
         Below {threshold}, two pictures look the same."
    )
}

fn model_of<'a>(experiment: &'a Experiment, diff: &Diff) -> &'a str {
    diff.candidate.id.map_or("", |id| &experiment.entry(id).setup.settings.model.name)
}

/// Each error in words.
pub fn report(header: &Header, experiment: &Experiment, diffs: &[Diff]) -> Report {
    let mut report = Report::new("how different it looks", header);
    report.notes.push(meaning_of_error(DEFAULT_MAX_ERROR));
    for diff in diffs {
        let (baseline, candidate) = (&diff.baseline.phrase, &diff.candidate.phrase);
        let topic = match diff.baseline.id.zip(diff.candidate.id) {
            Some(ids) => super::bench::topic(experiment, ids.into()),
            None => format!("{}: ", model_of(experiment, diff)),
        };
        report.findings.push(match &diff.error {
            None => format!("{topic}{baseline} and {candidate} differ in size, so they have no error."),
            Some(error) => format!(
                "{topic}{baseline} and {candidate} look {}. The error is {:.3} in the worst patch, and {:.4} on average over {} covered pixels.",
                if error.flip.patch < DEFAULT_MAX_ERROR { "the same" } else { "different" },
                error.flip.patch,
                error.flip.mean,
                labels::count(error.covered_pixels),
            ),
        });
    }
    report
}

/// The fields of the JSON document: each comparison, and the first one's again at the top.
pub fn json(experiment: &Experiment, diffs: &[Diff]) -> Value {
    let fields = |diff: &Diff| {
        json!({
            "model": model_of(experiment, diff),
            "baseline": diff.baseline.name,
            "candidate": diff.candidate.name,
            "flip": diff.error.as_ref().map(|error| error.flip),
            "covered_pixels": diff.error.as_ref().map(|error| error.covered_pixels),
        })
    };
    let mut document = fields(&diffs[0]);
    document["comparisons"] = diffs.iter().map(fields).collect();
    document
}

fn heat(error: f32) -> [u8; 3] {
    static PALETTE: LazyLock<Vec<u8>> = LazyLock::new(|| nv_flip::magma_lut().to_vec());
    PALETTE.as_chunks::<3>().0[(error.clamp(0.0, 1.0) * 255.0).round() as usize]
}

/// The error at each pixel as a colour, if there is one.
pub(super) fn heat_map(diff: &Diff) -> Option<RgbImage> {
    let (errors, (width, height)) =
        (&diff.error.as_ref()?.at_pixels, diff.candidate.image.dimensions());
    Some(RgbImage::from_fn(width, height, |x, y| Rgb(heat(errors[(y * width + x) as usize]))))
}

/// Where the cells of [`picture`] go: three for each pair.
pub fn layout_of(experiment: &Experiment) -> Layout {
    Layout {
        count: uvec2(3, experiment.pairs().count().max(1) as u32),
        cell: experiment.setups().map(|setup| setup.settings.size()).fold(UVec2::ONE, UVec2::max),
        scale: 1.0,
        origin: UVec2::ZERO,
        presentation: Presentation { compare: Compare::Difference, ..Default::default() },
        row_label: Layout::ROW_LABEL,
        one_title: true,
        headings_on_each_row: true,
    }
}

/// For each pair, both pictures and a heat map of the error, with its legend and any warnings.
pub fn picture(lab: &Lab, header: &Header, diffs: &[Diff]) -> Result<RgbImage> {
    const WARNING_HEIGHT: u32 = 22;
    let (experiment, layout) = (&lab.experiment, layout_of(&lab.experiment));
    let warnings = &header.warnings[..header.warnings.len().min(8)];
    // Small cells still leave room for the words.
    let size = layout.size().max(uvec2(640, 0)) + uvec2(0, WARNING_HEIGHT * warnings.len() as u32);
    let heading = |side: &Side| match side.id.map(|id| experiment.entry(id)) {
        Some(entry) if experiment.groups.len() > 1 => (entry.label.clone(), theme::color_of(entry)),
        Some(entry) => (side.phrase.clone(), theme::color_of(entry)),
        None => (side.phrase.clone(), INK),
    };
    let drawing = Drawing::paint(size, |painter| {
        let model = &experiment.first().setup.settings.model;
        let shared = experiment.setups().all(|setup| setup.settings.model == *model);
        let summary = printable(if shared { model.title() } else { "" });
        let room = layout.label_rect(0).with_max_x(size.x as f32 - 290.0);
        labels::row_label(painter, room, &header.asset, &summary, false);
        legend(painter, pos2(size.x as f32 - 276.0, 20.0));
        for (row, diff) in (0..).zip(diffs) {
            let error = match &diff.error {
                Some(error) => format!("FLIP error {:.3}", error.flip.patch),
                None => "No error: the sizes differ".into(),
            };
            let headings = [heading(&diff.baseline), heading(&diff.candidate), (error, INK)];
            for (column, (title, color)) in (0..).zip(headings) {
                let detail =
                    if column == 2 && diff.error.is_some() { "in the worst patch" } else { "" };
                labels::column_label(
                    painter,
                    layout.rect(column, row),
                    &title,
                    detail,
                    color,
                    false,
                );
            }
        }
        for (warning, top) in
            warnings.iter().zip((layout.size().y..).step_by(WARNING_HEIGHT as usize))
        {
            let (at, text) = (pos2(14.0, top as f32 - 4.0), format!("Warning: {warning}"));
            painter.text(at, Align2::LEFT_TOP, text, FontId::proportional(14.0), ALARM);
        }
    });
    let mut sheet = canvas::offscreen(lab.device(), size, drawing, None)?;
    for (row, diff) in (0..).zip(diffs) {
        let map = heat_map(diff);
        for (column, cell) in
            (0..).zip([&*diff.baseline.image, &*diff.candidate.image].into_iter().chain(&map))
        {
            let corner = layout.corner(uvec2(column, row));
            imageops::replace(&mut sheet, cell, corner.x.into(), corner.y.into());
        }
    }
    Ok(sheet)
}

fn legend(painter: &Painter, corner: Pos2) {
    let mut bar = egui::Mesh::default();
    for step in 0..=255_u8 {
        let [red, green, blue] = heat(f32::from(step) / 255.0);
        let stripe = Rect::from_min_size(corner + vec2(step.into(), 0.0), vec2(1.0, 14.0));
        bar.add_colored_rect(stripe, Color32::from_rgb(red, green, blue));
    }
    painter.add(bar);
    for tick in [0.0, 0.25, 0.5, 0.75, 1.0] {
        let at = corner + vec2(256.0 * tick, 17.0);
        painter.text(at, Align2::CENTER_TOP, tick, FontId::proportional(13.0), SOFT_INK);
    }
}
