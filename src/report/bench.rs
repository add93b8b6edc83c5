//! The report of `bench`.

use anyhow::Result;

use super::text::{self, Report, Table, or_none};
use super::{chart, csv};
use crate::measure::Header;
use crate::measure::bench::{Bench, Comparison};
use crate::measure::fps::FrameRate;
use crate::measure::verdict::Verdict;
use crate::picture::labels::{count, duration};

/// The table of times, ending with a sentence for each comparison.
pub fn report(header: &Header, bench: &Bench) -> Report {
    let mut report = Report::timed("What each stage costs", header);
    let headings = [
        "model",
        "stage",
        "GPU time",
        "±",
        "wall",
        "over unlit",
        "vertex runs",
        "fragment runs",
        "samples",
    ];
    let mut table = Table::new(&headings, 2);
    for timing in &bench.results {
        table.rows.push(vec![
            timing.model.clone(),
            timing.stage.name().into(),
            or_none(timing.gpu_ms, |ms| duration(ms.estimate)),
            or_none(timing.gpu_ms, |ms| format!("{:.1}%", 100.0 * ms.precision())),
            or_none(timing.wall_ms, duration),
            or_none(timing.lighting_ms, |ms| duration(ms.estimate)),
            or_none(timing.vertex_invocations, count),
            or_none(timing.fragment_invocations, count),
            count(timing.samples as u64),
        ]);
    }
    report.tables.push(table);
    report.notes = vec![
        format!(
            "The mesh covers {} pixels, {} a triangle. The floor, a pass that only clears, is {}.",
            count(bench.results[0].covered_pixels),
            text::number(bench.pixels_per_triangle),
            or_none(bench.floor_ms, duration),
        ),
        format!(
            "The control, one pipeline against itself, is {}.",
            or_none(bench.control.ratio, text::ratio)
        ),
        "Intervals are 95%. A verdict holds for this device, at 32-bit precision.".into(),
    ];
    report.notes.extend(warnings(bench));
    report.findings = bench.comparisons.iter().map(sentence).collect();
    report
}

/// What stands in the way of trusting the figures.
pub(super) fn warnings(bench: &Bench) -> Vec<String> {
    let mut lines = Vec::new();
    match bench.control.ratio {
        None => lines.push("There was too little time for a verdict: give a longer --time.".into()),
        Some(control) if !control.holds(1.0) => lines.push(
            "The control misses 1, so a difference counts only if it is larger than the control's."
                .into(),
        ),
        Some(_) => {}
    }
    if bench.dropped_samples > 0 {
        lines.push(format!(
            "{} samples had zero or reversed timestamps, and were dropped.",
            bench.dropped_samples
        ));
    }
    if let Some([width, height]) = bench.telling_size {
        lines.push(format!(
            "The scene is too light: the floor is most of a pass, which pulls each ratio toward 1. \
             Try --size {width}x{height}, with the mesh filling the view."
        ));
    }
    if bench.overdraw_removed == Some(true) {
        lines.push("The device removed the overdraw: it did not shade the hidden layers.".into());
    }
    lines
}

/// One comparison in plain words.
pub fn sentence(comparison: &Comparison) -> String {
    let Comparison { model, verdict, .. } = comparison;
    let (baseline, candidate) = (comparison.baseline.phrase(), comparison.candidate.phrase());
    let Some((ratio, difference)) = comparison.ratio.zip(comparison.difference_ms) else {
        return format!("{model}: too few samples to compare {candidate} with {baseline}.");
    };
    let digits = if ratio.high - ratio.low < 0.02 { 3 } else { 2 };
    let (estimate, low, high) = (ratio.estimate, ratio.low, ratio.high);
    let micros = text::number(1e3 * difference.estimate.abs());
    let ending = match verdict {
        Verdict::Slower => format!("{micros} µs more a pass"),
        Verdict::Faster => format!("{micros} µs less a pass"),
        Verdict::Same => "the same to within 1%".into(),
        Verdict::Unclear => "which leaves it unclear".into(),
    };
    format!(
        "{model}: {candidate} costs {estimate:.digits$}× {baseline} ({low:.digits$}–{high:.digits$}), {ending}."
    )
}

/// A bar for each time, with its interval.
pub fn svg(header: &Header, bench: &Bench) -> Result<String> {
    let bars = bench
        .results
        .iter()
        .filter_map(|timing| Some((timing.model.as_str(), timing.stage, timing.gpu_ms?)));
    chart::bars(
        header,
        "GPU time of one pass (ms), with its 95% interval",
        &bars.collect::<Vec<_>>(),
    )
}

/// A row for each model at each stage.
pub fn csv(header: &Header, bench: &Bench) -> Result<Vec<u8>> {
    csv::timings(header, None, [(0.0, header.scene.triangles, bench)])
}

/// The table of `bench --fps`.
pub fn fps_report(header: &Header, rates: &[FrameRate]) -> Report {
    let mut report = Report::timed("Frames a second", header);
    let mut table = Table::new(&["model", "stage", "frames a second", "frames"], 2);
    let row = |rate: &FrameRate| {
        vec![
            rate.model.clone(),
            rate.stage.name().into(),
            format!("{:.1}", rate.fps),
            count(rate.frames),
        ]
    };
    table.rows = rates.iter().map(row).collect();
    report.tables.push(table);
    report
        .notes
        .push("Whole frames of the turning mesh, offscreen, two in flight and unpaced.".into());
    report
}

/// A bar for each frame rate.
pub fn fps_svg(header: &Header, rates: &[FrameRate]) -> Result<String> {
    let exactly =
        |fps: f64| crate::measure::statistics::Interval { estimate: fps, low: fps, high: fps };
    let bars: Vec<_> =
        rates.iter().map(|rate| (rate.model.as_str(), rate.stage, exactly(rate.fps))).collect();
    chart::bars(header, "Frames a second", &bars)
}

pub use super::csv::frame_rates as fps_csv;
