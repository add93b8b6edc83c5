//! The report of `sweep`.

use anyhow::Result;
use plotters::prelude::*;

use super::chart::{self, Area, Chart, INK, color_of};
use super::text::{self, Report, Table, number, or_none};
use super::{bench, csv};
use crate::measure::Header;
use crate::measure::axis::Axis;
use crate::measure::statistics::Interval;
use crate::measure::sweep::{Crossover, LightCost, Point, Sweep};
use crate::picture::labels::duration;
use crate::scene::experiment::{Entry, Group};
use crate::scene::{Experiment, parse};

/// What a group's table and chart are called: its model, if it has only one.
fn title<'a>(header: &'a Header, group: &'a Group) -> &'a str {
    if group.shares_model() { group.baseline().setup.settings.model.title() } else { &header.asset }
}

/// Where each group's set-ups cross, and its table.
pub fn report(header: &Header, experiment: &Experiment, sweep: &Sweep) -> Report {
    let unit = sweep.over.unit();
    let mut report = Report::timed(
        &format!("cost against {}", parse::name_of(&Axis::NAMED, sweep.over)),
        header,
    );
    for group in &experiment.groups {
        let (entries, baseline) = (&group.entries, &group.baseline().name);
        let mut table = Table::new(&["", unit, "pixels a triangle"], 1);
        table.detail_columns = &["verdict"];
        table.headings.extend(entries.iter().map(|entry| entry.name.clone()));
        for entry in &entries[1..] {
            let kind = if sweep.by_drawing(entry.id) { ", drawing alone" } else { "" };
            table.headings.extend([format!("{} / {baseline}{kind}", entry.name), "verdict".into()]);
        }
        for point @ Point { value, bench, .. } in &sweep.points {
            let mut cells = vec![
                title(header, group).into(),
                number(*value),
                number(bench.pixels_per_triangle),
            ];
            cells.extend(
                entries
                    .iter()
                    .map(|it| or_none(bench.timing(it.id).gpu_ms, |ms| duration(ms.estimate))),
            );
            let comparisons = entries.iter().filter_map(|entry| bench.comparison(entry.id));
            cells.extend(comparisons.flat_map(|it| {
                [or_none(sweep.ratio(point, it.ids[1]), text::ratio), it.verdict.name().into()]
            }));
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
    report.notes.push(bench::METHOD.into());
    report.findings =
        sweep.crossovers.iter().map(|crossover| sentence(experiment, crossover, unit)).collect();
    let cost = |it: &LightCost| format!("{}: one more light costs {}.", it.label, duration(it.ms));
    report.findings.extend(sweep.per_light.iter().map(cost));
    report
}

fn sentence(experiment: &Experiment, crossover: &Crossover, unit: &str) -> String {
    let topic = bench::topic(experiment, crossover.ids);
    let [baseline, candidate] = crossover.ids.map(|id| experiment.entry(id).phrase());
    match crossover.value.zip(crossover.cheaper_beyond.as_ref()) {
        Some((value, cheaper)) => {
            let [winner, loser] = if *cheaper == crossover.candidate {
                [candidate, baseline]
            } else {
                [baseline, candidate]
            };
            let [at, low, high] = [value.estimate, value.low, value.high].map(number);
            format!(
                "{topic}{winner} becomes cheaper than {loser} at about {at} {unit} ({low}–{high})."
            )
        }
        None => format!("{topic}no crossover of {baseline} and {candidate} is in range."),
    }
}

/// A row for each set-up at each point.
pub fn csv(header: &Header, sweep: &Sweep) -> Result<Vec<u8>> {
    let points = sweep.points.iter().map(|point| (point.value, &point.bench));
    csv::timings(header, Some(parse::name_of(&Axis::NAMED, sweep.over)), points)
}

type Curve<'a> = (&'a Entry, Vec<(f64, Interval)>);

/// For each group, its times beside its ratios, with interval bands and the crossover.
pub fn svg(header: &Header, experiment: &Experiment, sweep: &Sweep) -> Result<String> {
    let groups = &experiment.groups;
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
    chart::sheet(header, 380 * groups.len() as u32, |root| {
        let areas = root.split_evenly((groups.len(), 2));
        for ([left, right], group) in areas.as_chunks::<2>().0.iter().zip(groups) {
            let times_of = |entry: &Entry| {
                sweep
                    .points
                    .iter()
                    .filter_map(|point| Some((point.value, point.bench.timing(entry.id).gpu_ms?)))
                    .collect()
            };
            let times: Vec<Curve> =
                group.entries.iter().map(|entry| (entry, times_of(entry))).collect();
            let mut cost = chart::titled(left, &format!("{}: one pass (ms)", title(header, group)))
                .build_cartesian_2d(
                    across.clone().log_scale(),
                    extent(&times, None, 1.4).log_scale(),
                )?;
            chart::axes(&mut cost, sweep.over.unit(), [16, 16])?;
            draw_curves(left, &mut cost, &times)?;

            let ratios: Vec<Curve> =
                group.entries[1..].iter().map(|entry| (entry, sweep.ratios(entry.id))).collect();
            let cost = if group.entries.iter().any(|it| sweep.by_drawing(it.id)) {
                "Drawing"
            } else {
                "Cost"
            };
            let up = extent(&ratios, Some(1.0), 1.1);
            let mut ratio =
                chart::titled(right, &format!("{cost} relative to {}", group.baseline().phrase()))
                    .build_cartesian_2d(across.clone().log_scale(), up.clone())?;
            chart::axes(&mut ratio, sweep.over.unit(), [16, 10])?;
            ratio.draw_series(LineSeries::new(
                [(across.start, 1.0), (across.end, 1.0)],
                color_of(group.baseline()),
            ))?;
            draw_curves(right, &mut ratio, &ratios)?;
            let own = sweep.crossovers.iter().filter(|it| it.ids[0] == group.baseline().id);
            for value in own.filter_map(|crossover| crossover.value) {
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
    for (entry, curve) in curves.iter().filter(|(_, curve)| !curve.is_empty()) {
        let color = color_of(entry);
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
            .map(|(entry, _)| (entry.phrase().into(), color_of(entry)))
            .collect::<Vec<_>>(),
    )
}
