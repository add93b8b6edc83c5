//! The report of `brdf`.

use anyhow::Result;
use plotters::prelude::*;

use super::chart::{self, SOFT_INK};
use super::text::{Report, Table, or_none};
use crate::measure::Header;
use crate::measure::brdf::{Brdf, Lobe};
use crate::picture::labels::count;
use crate::picture::theme::SERIES;

/// The reflected energy by angle, ending with a verdict on each model.
pub fn report(header: &Header, models: &[Brdf]) -> Report {
    let mut report = Report::new("what each model reflects", header);
    report.context.truncate(1);
    let shown = |brdf: &Brdf| {
        brdf.energy.iter().step_by(3).chain(brdf.energy.last()).copied().collect::<Vec<_>>()
    };
    let mut table = Table::new(&["light at"], 1);
    table
        .headings
        .extend(shown(&models[0]).iter().map(|energy| format!("{}°", energy.incidence_deg)));
    for brdf in models {
        let shares = shown(brdf)
            .into_iter()
            .map(|energy| or_none(energy.reflected, |share| format!("{share:.3}")));
        table.rows.push([brdf.model.clone()].into_iter().chain(shares).collect());
    }
    report.tables.push(table);
    report.notes.push(
        "The share of the arriving light that a white surface reflects: 1 is all of it.".into(),
    );
    report.findings = models.iter().map(sentence).collect();
    report
}

fn sentence(brdf: &Brdf) -> String {
    let mut parts = Vec::new();
    for (number, fault) in [(brdf.not_finite, "NaN or infinite"), (brdf.negative, "negative")] {
        if number > 0 {
            parts.push(format!(
                "Its output was {fault} in {} of {} evaluations.",
                count(number),
                count(brdf.evaluations)
            ));
        }
    }
    let measured =
        brdf.energy.iter().filter_map(|energy| Some((energy.reflected?, energy.incidence_deg)));
    let (most, angle) = measured.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default();
    parts.push(match brdf.conserves_energy {
        Some(true) => "It conserves energy.".into(),
        Some(false) => format!(
            "It does not conserve energy: at {angle}° it reflects {most:.2} times what arrives."
        ),
        None => "Its energy cannot be judged.".into(),
    });
    parts.push(match brdf.reciprocal {
        Some(true) => "It is reciprocal.".into(),
        Some(false) => "It is not reciprocal: swapping the light and the eye changes it.".into(),
        None => "Its reciprocity cannot be judged.".into(),
    });
    parts.extend(brdf.lights_far_side.then(|| "It also lights the side that faces away.".into()));
    format!("{}: {}", brdf.model, parts.join(" "))
}

/// For each model, its lobes beside its reflected energy.
pub fn svg(header: &Header, models: &[Brdf]) -> Result<String> {
    chart::sheet(header, 330 * models.len() as u32, |root| {
        for ([left, right], brdf) in
            root.split_evenly((models.len(), 2)).as_chunks::<2>().0.iter().zip(models)
        {
            let radius = chart::span(
                brdf.lobes.iter().flat_map(Lobe::outline).map(|[x, y]| x.hypot(y).max(0.1)),
                1.05,
            )
            .end;
            let mut builder = chart::titled(left, &format!("{}: lobes (radius √BRDF)", brdf.model));
            // The chart is about 1.7 times as wide as it is high, and the lobes must keep their shape.
            let mut lobes = builder
                .y_label_area_size(0)
                .x_label_area_size(24)
                .build_cartesian_2d(-radius..radius, 0.0..1.09 * radius)?;
            lobes.draw_series(LineSeries::new([(-radius, 0.0), (radius, 0.0)], SOFT_INK))?;
            let mut legend = Vec::new();
            for (lobe, color) in brdf.lobes.iter().zip(SERIES.map(chart::rgb)) {
                let (sine, cosine) = lobe.incidence_deg.to_radians().sin_cos();
                lobes.draw_series(DashedLineSeries::new(
                    [(0.0, 0.0), (-0.9 * radius * sine, 0.9 * radius * cosine)],
                    4,
                    5,
                    color.mix(0.6).into(),
                ))?;
                lobes.draw_series(LineSeries::new(
                    lobe.outline().map(|[x, y]| (x, y)),
                    color.stroke_width(2),
                ))?;
                legend.push((format!("light at {}°", lobe.incidence_deg), color));
            }
            chart::legend(left, &legend)?;

            let energy = brdf
                .energy
                .iter()
                .filter_map(|energy| Some((energy.incidence_deg, energy.reflected?)));
            let top = chart::span(energy.clone().map(|(_, share)| share).chain([1.0]), 1.15).end;
            let mut shares = chart::titled(right, "Reflected share of the light")
                .build_cartesian_2d(0.0..90.0, 0.0..top)?;
            chart::axes(&mut shares, "angle of incidence (degrees)", [10, 10])?;
            shares.draw_series(DashedLineSeries::new(
                [(0.0, 1.0), (90.0, 1.0)],
                4,
                5,
                SOFT_INK.into(),
            ))?;
            shares.draw_series(LineSeries::new(energy, chart::rgb(SERIES[1]).stroke_width(2)))?;
        }
        Ok(())
    })
}
