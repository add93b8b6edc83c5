//! The report of `sweep`.

use anyhow::Result;
use plotters::prelude::*;

use super::chart::{self, Area, Chart, INK, stage_color};
use super::text::{self, Report, Table, number, or_none};
use super::{bench, csv};
use crate::measure::Header;
use crate::measure::axis::Axis;
use crate::measure::statistics::Interval;
use crate::measure::sweep::{Crossover, Sweep};
use crate::picture::labels::duration;
use crate::scene::{LightingStage, Scene, parse};

/// A table for each model, ending with where the stages cross.
pub fn report(header: &Header, scene: &Scene, sweep: &Sweep) -> Report {
    let mut report = Report::timed("Cost along one axis", header);
    let (stages, unit) = (&scene.stages, sweep.over.unit());
    let others = stages.len() - 1;
    for (row, model) in scene.models.iter().enumerate() {
        let mut table = Table::new(&["model", unit, "pixels a triangle"], 1);
        table.headings.extend(stages.iter().map(|stage| stage.name().into()));
        table.headings.extend(stages[1..].iter().flat_map(|stage| {
            [format!("{} / {}", stage.name(), stages[0].name()), "verdict".into()]
        }));
        for point in &sweep.points {
            let mut cells = vec![
                model.name.clone(),
                number(point.value),
                number(point.bench.pixels_per_triangle),
            ];
            let timings = &point.bench.results[row * stages.len()..][..stages.len()];
            cells.extend(
                timings.iter().map(|timing| or_none(timing.gpu_ms, |ms| duration(ms.estimate))),
            );
            let comparisons = &point.bench.comparisons[row * others..][..others];
            cells.extend(
                comparisons
                    .iter()
                    .flat_map(|it| [or_none(it.ratio, text::ratio), it.verdict.name().into()]),
            );
            table.rows.push(cells);
        }
        report.tables.push(table);
    }
    for point in &sweep.points {
        let place = number(point.value);
        report.notes.extend(
            bench::warnings(&point.bench).iter().map(|line| format!("At {place} {unit}: {line}")),
        );
    }
    report.notes.extend(
        sweep
            .empty
            .iter()
            .map(|&value| format!("At {} {unit}: The mesh covers no pixel.", number(value))),
    );
    report.notes.extend(
        sweep.interrupted.then(|| "Interrupted: these are the points that were done.".into()),
    );
    report
        .notes
        .push("Intervals are 95%. A verdict holds for this device, at 32-bit precision.".into());
    report.findings = sweep.crossovers.iter().map(|crossover| sentence(crossover, unit)).collect();
    report
}

fn sentence(crossover: &Crossover, unit: &str) -> String {
    let Crossover { model, baseline, candidate, .. } = crossover;
    match crossover.value.zip(crossover.cheaper_beyond) {
        Some((value, winner)) => {
            let loser = if winner == *candidate { baseline } else { candidate };
            let [at, low, high] = [value.estimate, value.low, value.high].map(number);
            format!(
                "{model}: {} becomes cheaper than {} at about {at} {unit} ({low}–{high}).",
                winner.phrase(),
                loser.phrase()
            )
        }
        None => format!(
            "{model}: no crossover of {} and {} is in range.",
            baseline.phrase(),
            candidate.phrase()
        ),
    }
}

/// A row for each model at each stage at each point.
pub fn csv(header: &Header, sweep: &Sweep) -> Result<Vec<u8>> {
    let points = sweep.points.iter().map(|point| (point.value, point.triangles, &point.bench));
    csv::timings(header, Some(parse::name_of(&Axis::NAMED, sweep.over)), points)
}

type Curve = (LightingStage, Vec<(f64, Interval)>);

/// For each model, its times beside its ratios, with interval bands and the crossover.
pub fn svg(header: &Header, scene: &Scene, sweep: &Sweep) -> Result<String> {
    let stages = &scene.stages;
    let others = stages.len() - 1;
    let across = chart::span(sweep.points.iter().map(|point| point.value), 1.1);
    let extent = |curves: &[Curve], also: Option<f64>, room: f64| {
        chart::span(
            curves
                .iter()
                .flat_map(|(_, curve)| curve)
                .flat_map(|(_, it)| [it.low, it.high])
                .chain(also),
            room,
        )
    };
    chart::sheet(header, 380 * scene.models.len() as u32, |root| {
        let areas = root.split_evenly((scene.models.len(), 2));
        for (row, ([left, right], model)) in
            areas.as_chunks::<2>().0.iter().zip(&scene.models).enumerate()
        {
            let times = |(column, &stage): (usize, &LightingStage)| {
                let index = row * stages.len() + column;
                (
                    stage,
                    sweep
                        .points
                        .iter()
                        .filter_map(|point| Some((point.value, point.bench.results[index].gpu_ms?)))
                        .collect(),
                )
            };
            let times: Vec<Curve> = stages.iter().enumerate().map(times).collect();
            let mut cost = chart::titled(left, &format!("{}: one pass (ms)", model.title()))
                .build_cartesian_2d(
                    across.clone().log_scale(),
                    extent(&times, None, 1.4).log_scale(),
                )?;
            chart::axes(&mut cost, sweep.over.unit(), [16, 16])?;
            draw_curves(left, &mut cost, &times)?;

            let ratios: Vec<Curve> = (0..others)
                .map(|other| (stages[other + 1], sweep.ratios(row * others + other)))
                .collect();
            let up = extent(&ratios, Some(1.0), 1.1);
            let mut ratio =
                chart::titled(right, &format!("Cost relative to {}", stages[0].phrase()))
                    .build_cartesian_2d(across.clone().log_scale(), up.clone())?;
            chart::axes(&mut ratio, sweep.over.unit(), [16, 10])?;
            ratio.draw_series(LineSeries::new(
                [(across.start, 1.0), (across.end, 1.0)],
                stage_color(stages[0]),
            ))?;
            draw_curves(right, &mut ratio, &ratios)?;
            for value in sweep.crossovers[row * others..][..others]
                .iter()
                .filter_map(|crossover| crossover.value)
            {
                ratio.draw_series([Rectangle::new(
                    [(value.low, up.start), (value.high, up.end)],
                    INK.mix(0.16).filled(),
                )])?;
                let late = value.estimate > (across.start * across.end).sqrt();
                let label = Text::new(
                    format!("crossover at {}", number(value.estimate)),
                    (if late { -150 } else { 10 }, 12),
                    chart::font(17, &INK),
                );
                ratio.draw_series([EmptyElement::at((value.estimate, 1.0))
                    + Circle::new((0, 0), 5, INK.filled())
                    + label])?;
            }
        }
        Ok(())
    })
}

fn draw_curves<X: Ranged<ValueType = f64>, Y: Ranged<ValueType = f64>>(
    area: &Area,
    chart: &mut Chart<X, Y>,
    curves: &[Curve],
) -> Result<()> {
    for (stage, curve) in curves.iter().filter(|(_, curve)| !curve.is_empty()) {
        let color = stage_color(*stage);
        let edge =
            |pick: fn(&Interval) -> f64| curve.iter().map(move |(at, value)| (*at, pick(value)));
        let band: Vec<_> = edge(|it| it.high).chain(edge(|it| it.low).rev()).collect();
        chart.draw_series([Polygon::new(band, color.mix(0.3))])?;
        chart.draw_series(
            LineSeries::new(edge(|it| it.estimate), color.filled().stroke_width(2)).point_size(3),
        )?;
    }
    chart::legend(
        area,
        &curves
            .iter()
            .map(|(stage, _)| (stage.phrase().into(), stage_color(*stage)))
            .collect::<Vec<_>>(),
    )
}
