//! The plot of time against error on the page of `advise`. Choosing a point shows its worst view.

use anyhow::Result;

use super::html::{Figure, escape};
use super::text::number;
use crate::measure::advice::{Advice, Point};

const WIDTH: f64 = 960.0;
const HEIGHT: f64 = 380.0;
/// The room for the axes' labels.
const MARGIN: f64 = 56.0;

/// The plot, and for each point a section that the page's script shows when it is chosen.
pub fn html(advice: &Advice) -> Result<String> {
    let is_best =
        |point: &Point| advice.best.as_ref().unwrap_or(&advice.frontier[0]).vs == point.vs;
    let mut page = plot(advice, is_best);
    for (index, point) in advice.frontier.iter().enumerate() {
        let [reference, own] = point.pictures.clone();
        let sides = [("per pixel".to_owned(), reference), (point.label.clone(), own)];
        let figures: String = sides
            .map(|(label, picture)| Figure::Picture(label, picture).html())
            .into_iter()
            .collect::<Result<_>>()?;
        page += &format!(
            "<section data-point=\"{index}\"{}><h2>The worst view of “{}”: error {:.3}</h2>\n<div class=\"figures\">{figures}</div>\n{}</section>\n",
            if is_best(point) { "" } else { " hidden" },
            escape(&point.label),
            point.patch,
            if point.vs.is_empty() {
                String::new()
            } else {
                format!("<pre>{}</pre>", escape(&point.vs))
            },
        );
    }
    Ok(page)
}

fn plot(advice: &Advice, is_best: impl Fn(&Point) -> bool) -> String {
    let (points, limit) = (&advice.frontier, advice.question.max_error);
    let ms = |point: &Point| point.gpu_ms.map_or(0.0, |ms| ms.estimate);
    let most_ms = 1.08 * points.iter().map(ms).fold(1e-6, f64::max);
    let most_error = 1.2 * points.iter().map(|point| point.patch).fold(limit, f64::max);
    let x = |ms: f64| MARGIN + (WIDTH - MARGIN - 10.0) * ms / most_ms;
    let y = |error: f64| (HEIGHT - MARGIN) * (1.0 - error / most_error);

    let mut svg = format!(
        "<svg class=\"frontier\" viewBox=\"0 0 {WIDTH} {HEIGHT}\">\n\
         <rect class=\"same\" x=\"{MARGIN}\" y=\"{0:.1}\" width=\"{1:.1}\" height=\"{2:.1}\"/>\
         <text x=\"{3}\" y=\"{4:.1}\">looks the same</text>\n\
         <text x=\"{5}\" y=\"{6}\" text-anchor=\"middle\">time of a pass (ms). Choose a point to see it.</text>\
         <text x=\"{3}\" y=\"16\">error of the worst view</text>\n",
        y(limit),
        x(most_ms) - MARGIN,
        y(0.0) - y(limit),
        MARGIN + 8.0,
        y(0.0) - 8.0,
        WIDTH / 2.0,
        HEIGHT - 6.0,
    );
    for value in ticks(most_ms) {
        svg += &format!(
            "<text x=\"{:.1}\" y=\"{:.1}\" text-anchor=\"middle\">{}</text>",
            x(value),
            y(0.0) + 24.0,
            number(value)
        );
    }
    for value in ticks(most_error) {
        svg += &format!(
            "<path class=\"grid\" d=\"M{MARGIN} {0:.1}H{WIDTH}\"/><text x=\"{1}\" y=\"{0:.1}\" text-anchor=\"end\">{value:.2}</text>",
            y(value),
            MARGIN - 8.0
        );
    }
    let corners: Vec<String> =
        points.iter().map(|point| format!("{:.1},{:.1}", x(ms(point)), y(point.patch))).collect();
    svg += &format!("\n<polyline points=\"{}\"/>\n", corners.join(" "));
    for (index, point) in points.iter().enumerate() {
        let (x, y) = (x(ms(point)), y(point.patch));
        let (offset, anchor) = if x > WIDTH / 2.0 { (0.0, "end") } else { (12.0, "start") };
        svg += &format!(
            "<g data-point=\"{index}\" tabindex=\"0\" role=\"button\" aria-pressed=\"{}\"><title>{label}</title><circle cx=\"{x:.1}\" cy=\"{y:.1}\" r=\"8\"/>\
             <text x=\"{:.1}\" y=\"{:.1}\" text-anchor=\"{anchor}\">{label}</text></g>\n",
            is_best(point),
            x + offset,
            y - 12.0,
            label = escape(&point.label),
        );
    }
    svg + "</svg>\n"
}

/// Round values from 0 up to `most`.
fn ticks(most: f64) -> impl Iterator<Item = f64> {
    let power = 10_f64.powf((most / 3.0).log10().floor());
    let step = [1.0, 2.0, 5.0]
        .map(|times| times * power)
        .into_iter()
        .find(|step| most / step < 8.0)
        .unwrap_or(power);
    (0..=(most / step) as u32).map(move |count| f64::from(count) * step)
}
