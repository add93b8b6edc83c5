//! The search for cheaper lighting, and its plot of time against error.

use egui::{ProgressBar, RichText, Ui};
use egui_plot::{HLine, Line, LineStyle, Plot, Points};

use crate::measure::advice::{Advice, Engine, Point};
use crate::picture::theme::{ACCENT, ALARM, INK, SERIES};
use crate::report;
use crate::window::advisor::Advisor;
use crate::window::state::{Action, EditorState};
use crate::window::widgets::{chip, choice_row};

pub fn show(ui: &mut Ui, state: &mut EditorState, advisor: &Advisor) {
    choice_row(
        ui,
        "Lights",
        &[(false, "move"), (true, "are static")],
        &mut state.question.is_static,
    );
    choice_row(
        ui,
        "Engine",
        &[(None, "any"), (Some(Engine::Urp), "URP"), (Some(Engine::Godot), "Godot")],
        &mut state.question.engine,
    );
    ui.horizontal(|ui| {
        let progress = advisor.progress();
        if chip(ui, true, if progress.is_some() { "Stop" } else { "Find cheaper lighting" }) {
            state.actions.push(Action::Advise);
        }
        progress
            .into_iter()
            .for_each(|share| drop(ui.add(ProgressBar::new(share).show_percentage())));
    });
    match &advisor.latest {
        None => {}
        Some(Err(error)) => drop(ui.label(RichText::new(format!("{error:#}")).color(ALARM))),
        Some(Ok(advice)) => result(ui, state, advice),
    }
}

fn result(ui: &mut Ui, state: &mut EditorState, advice: &Advice) {
    ui.label(RichText::new(report::advice::sentence(advice)).color(INK));
    advice.engine_settings.iter().for_each(|line| drop(ui.small(line)));
    let is_shown = |point: &Point| {
        state.plan.versus.first().is_some_and(|it| {
            it.settings == point.worst_view[1].settings
                && it.world.material == point.setup.world.material
                && (&it.world.mesh, it.world.faces)
                    == (&point.setup.world.mesh, point.setup.world.faces)
        })
    };
    let mut chosen = plot(ui, advice, &is_shown);
    for point in &advice.frontier[1..] {
        let text = format!("{:.2}×, error {:.2}: {}", point.cost(), point.patch, point.label);
        chosen = ui
            .add(egui::Button::new(text).selected(is_shown(point)).wrap())
            .clicked()
            .then_some(point)
            .or(chosen);
    }
    if let Some(point) = chosen {
        state.show_in_wipe(point.worst_view.clone());
    }
}

/// Returns the point that was clicked.
fn plot<'a>(
    ui: &mut Ui,
    advice: &'a Advice,
    is_shown: &dyn Fn(&Point) -> bool,
) -> Option<&'a Point> {
    let place = |point: &Point| [point.cost(), point.patch];
    let plot = Plot::new("frontier")
        .height(150.0)
        .allow_zoom(false)
        .allow_scroll(false)
        .allow_drag(false)
        .show_x(false)
        .show_y(false);
    let shown = plot.include_x(0.0).x_axis_label("time").y_axis_label("error").show(ui, |plot| {
        plot.hline(
            HLine::new("", advice.question.max_error)
                .color(SERIES[2])
                .style(LineStyle::dashed_dense()),
        );
        plot.line(
            Line::new("", advice.frontier.iter().map(place).collect::<Vec<_>>()).color(SERIES[0]),
        );
        for point in &advice.frontier {
            plot.points(Points::new("", place(point)).radius(5.0_f32).color(if is_shown(point) {
                ACCENT
            } else {
                SERIES[0]
            }));
        }
    });
    let pointer = shown.response.interact_pointer_pos().filter(|_| shown.response.clicked())?;
    let distance =
        |point: &Point| shown.transform.position_from_point(&place(point).into()).distance(pointer);
    advice.frontier.iter().min_by(|a, b| distance(a).total_cmp(&distance(b)))
}
