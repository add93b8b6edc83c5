//! The two live plots: each cell's time, and the model's lobes.

use anyhow::Result;
use egui::{RichText, Ui};
use egui_plot::{Line, LineStyle, Plot};

use super::live_cost::HISTORY;
use super::widgets::chip;
use super::workbench::Workbench;
use crate::measure::Lab;
use crate::measure::brdf::{self, Lobe};
use crate::measure::evaluator::Evaluator;
use crate::picture::labels;
use crate::picture::theme::{INK, SERIES, SOFT_INK};
use crate::report;
use crate::scene::material::ResolvedMaterial;
use crate::scene::{ColorSpace, LightingModel};

/// All that a lobe depends on: the model, its material and the ramp.
type Subject = (LightingModel, ResolvedMaterial, Option<std::path::PathBuf>, ColorSpace);

#[derive(Default)]
pub struct Plots {
    show_lobes: bool,
    evaluator: Option<Evaluator>,
    lobes: Option<(Subject, Vec<Lobe>)>,
}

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

impl Plots {
    /// The foot of the panel.
    pub fn show(&mut self, ui: &mut Ui, workbench: &Workbench) {
        // Scaled to the medians, so that one stall does not flatten the rest.
        let top = 1.6 * workbench.cost.times().into_iter().flatten().fold(1e-6, f64::max);
        ui.horizontal(|ui| {
            self.show_lobes &= !chip(ui, !self.show_lobes, "GPU time");
            self.show_lobes |= chip(ui, self.show_lobes, "BRDF lobes");
            if !self.show_lobes {
                ui.small(format!("0 to {}", labels::duration(top)));
            }
        });
        if self.show_lobes {
            return self.lobes(ui, &workbench.lab, ui.available_height() - 22.0);
        }
        let history = &workbench.cost.history;
        let columns = (history.len() / workbench.lab.scene.models.len()).max(1);
        still("cost", ui.available_height() - 40.0).show_axes(false).show_grid(false).show(
            ui,
            |plot| {
                plot.set_plot_bounds(egui_plot::PlotBounds::from_min_max(
                    [0.0, 0.0],
                    [HISTORY as f64, top],
                ));
                plot.hline(egui_plot::HLine::new("", 0.0).color(SOFT_INK.gamma_multiply(0.5)));
                for (index, times) in history.iter().enumerate() {
                    let points: Vec<[f64; 2]> = times
                        .iter()
                        .zip(HISTORY - times.len()..)
                        .map(|(&ms, at)| [at as f64, ms.min(top)])
                        .collect();
                    plot.line(
                        Line::new("", points)
                            .color(workbench.picture.color_of(index % columns))
                            .width(1.0_f32),
                    );
                }
            },
        );
        ui.small(cost_sentence(workbench));
    }

    /// The lobes of the last model, worked out again whenever it or its material changes.
    pub fn lobes(&mut self, ui: &mut Ui, lab: &Lab, height: f32) {
        if let Err(error) = self.refresh(lab) {
            ui.label(format!("{error:#}"));
            return;
        }
        let Some(((model, ..), lobes)) = &self.lobes else { return };
        let radius =
            lobes.iter().flat_map(Lobe::outline).map(|[x, y]| x.hypot(y)).fold(0.1, f64::max);
        still("lobes", height).show_axes(false).show_grid(false).data_aspect(1.0).show(
            ui,
            |plot| {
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
                        Line::new("", lobe.outline().collect::<Vec<_>>())
                            .color(color)
                            .width(1.5_f32),
                    );
                }
            },
        );
        ui.label(
            RichText::new(format!("{}: √BRDF, lit along each dashed ray", model.title()))
                .small()
                .color(INK),
        );
    }

    fn refresh(&mut self, lab: &Lab) -> Result<()> {
        let Lab { scene, assets, .. } = lab;
        let model = &scene.models[scene.models.len() - 1];
        let surface = assets.content.first_surface(scene, model)?;
        let subject = (model.clone(), surface, scene.ramp.clone(), scene.color_space);
        if self.lobes.as_ref().is_none_or(|(old, _)| *old != subject) {
            let evaluator = match &mut self.evaluator {
                Some(evaluator) if evaluator.model == *model => evaluator,
                other => other.insert(Evaluator::new(lab.device(), model)?),
            };
            self.lobes = Some((subject, brdf::lobes(evaluator, lab)?));
        }
        Ok(())
    }
}

/// The last comparison of the paired run, in words.
pub fn cost_sentence(workbench: &Workbench) -> String {
    match &workbench.cost.bench {
        None => "Measuring…".into(),
        Some(Err(error)) => format!("{error:#}"),
        Some(Ok(bench)) => {
            let caution = if bench.telling_size.is_some() {
                " The cells are too light to tell much."
            } else {
                ""
            };
            bench
                .comparisons
                .last()
                .map_or("Choose two stages to compare their cost.".into(), report::bench::sentence)
                + caution
        }
    }
}
