//! The two live plots: each cell's time, and the model's lobes.

use egui::{RichText, Ui};
use egui_plot::{HLine, Line, LineStyle, Plot, PlotBounds};

use super::displayed::Displayed;
use super::live_cost::HISTORY;
use super::lobes::{Lobes, Plotted};
use super::widgets::chip;
use crate::measure::brdf::Lobe;
use crate::picture::labels;
use crate::picture::theme::{INK, SERIES, SOFT_INK};

fn still<'a>(name: &str, height: f32) -> Plot<'a> {
    Plot::new(name)
        .height(height.max(1.0))
        .sense(egui::Sense::hover())
        .allow_zoom(false)
        .allow_scroll(false)
        .show_x(false)
        .show_y(false)
        .show_background(false)
}

/// The foot of the panel.
pub fn show(ui: &mut Ui, show_lobes: &mut bool, displayed: &Displayed) {
    // Scaled to the medians, so that one stall does not flatten the rest.
    let top = 1.6 * displayed.cost.times().into_iter().flatten().fold(1e-6, f64::max);
    ui.horizontal(|ui| {
        *show_lobes &= !chip(ui, !*show_lobes, "GPU time");
        *show_lobes |= chip(ui, *show_lobes, "BRDF lobes");
        if !*show_lobes {
            ui.small(format!("0 to {}", labels::duration(top)));
        }
    });
    if *show_lobes {
        return lobes(ui, displayed.lobes, ui.available_height() - 22.0);
    }
    let subjects = displayed.shown.picture.arrangement().subjects();
    still("cost", ui.available_height() - 54.0).show_axes(false).show_grid(false).show(
        ui,
        |plot| {
            plot.set_plot_bounds(PlotBounds::from_min_max([0.0, 0.0], [HISTORY as f64, top]));
            plot.hline(HLine::new("", 0.0).color(SOFT_INK.gamma_multiply(0.5)));
            for (times, subject) in displayed.cost.history.iter().zip(subjects) {
                let points = times
                    .iter()
                    .zip(HISTORY - times.len()..)
                    .map(|(&ms, at)| [at as f64, ms.min(top)]);
                plot.line(
                    Line::new("", points.collect::<Vec<_>>()).color(subject.color).width(1.0_f32),
                );
            }
        },
    );
    // There is room for only the first sentence.
    let whole = displayed.cost_sentence();
    ui.small(whole.split_inclusive(". ").next().unwrap_or_default()).on_hover_text(&*whole);
}

/// The lobes of the last model.
pub fn lobes(ui: &mut Ui, lobes: &Lobes, height: f32) {
    let Plotted { model, lobes, .. } = match &lobes.latest {
        Some(Ok(plotted)) => plotted,
        Some(Err(error)) => return drop(ui.label(format!("{error:#}"))),
        None => return ui.ctx().request_repaint(),
    };
    let radius = lobes.iter().flat_map(Lobe::outline).map(|[x, y]| x.hypot(y)).fold(0.1, f64::max);
    still("lobes", height).show_axes(false).show_grid(false).data_aspect(1.0).show(ui, |plot| {
        plot.line(Line::new("", vec![[-radius, 0.0], [radius, 0.0]]).color(SOFT_INK));
        for (lobe, color) in lobes.iter().zip(SERIES) {
            let (sine, cosine) = lobe.incidence_deg.to_radians().sin_cos();
            let ray = vec![[0.0, 0.0], [-0.7 * radius * sine, 0.7 * radius * cosine]];
            plot.line(
                Line::new("", ray)
                    .color(color.gamma_multiply(0.6))
                    .style(LineStyle::dashed_dense()),
            );
            plot.line(
                Line::new("", lobe.outline().collect::<Vec<_>>()).color(color).width(1.5_f32),
            );
        }
    });
    let caption = format!("{}: √BRDF, lit along each dashed ray", model.title());
    ui.label(RichText::new(caption).small().color(INK));
}
