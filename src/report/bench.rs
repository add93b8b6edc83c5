//! The report of `bench`.

use anyhow::Result;

use super::text::{self, Report, Table, or_none};
use super::{chart, csv};
use crate::inspect::Shader;
use crate::measure::Header;
use crate::measure::bench::{Bench, Comparison, Timing};
use crate::measure::fps::FrameRate;
use crate::measure::verdict::Verdict;
use crate::picture::labels::{count, duration};
use crate::scene::experiment::SetupId;
use crate::scene::{Experiment, Precision};

pub(super) const METHOD: &str =
    "Each range is a 95% confidence interval. The figures hold for this device only.";

/// A sentence for each comparison, and the table of times.
pub fn report(header: &Header, experiment: &Experiment, bench: &Bench) -> Report {
    let mut report = Report::timed("what the lighting costs", header);
    let headings = [
        "set-up",
        "GPU time",
        "±",
        "drawing alone",
        "wall clock",
        "lighting alone",
        "shadow map",
        "vertex runs",
        "pixel runs",
        "instructions",
        "samples",
    ];
    let mut table = Table::new(&headings, 1);
    table.detail_columns = &["drawing alone", "wall clock", "vertex runs", "pixel runs", "samples"];
    for timing in &bench.results {
        table.rows.push(vec![
            timing.label.clone(),
            or_none(timing.gpu_ms, |ms| duration(ms.estimate)),
            or_none(timing.gpu_ms, |ms| format!("{:.1}%", 100.0 * ms.precision())),
            or_none(timing.draw_ms, |ms| duration(ms.estimate)),
            or_none(timing.wall_ms, duration),
            or_none(timing.lighting_ms, |ms| {
                if ms.holds(0.0) { "about 0".into() } else { duration(ms.estimate) }
            }),
            or_none(timing.shadow_ms, |ms| duration(ms.estimate)),
            or_none(timing.vertex_invocations, count),
            or_none(timing.shaded_lanes, count),
            or_none(timing.shaders.as_deref(), instructions),
            count(timing.samples as u64),
        ]);
    }
    report.tables.push(table.without_empty_columns());
    report.notes = vec![
        "GPU time is one whole pass. Lighting alone is what it takes more than an unlit pass."
            .into(),
        METHOD.into(),
    ];
    report.details = vec![
        format!(
            "The mesh covers {} pixels, {} a triangle. There are more pixel runs than that, since pixels are shaded in 2×2 quads, even where a triangle covers only one of the four.",
            count(bench.results[0].covered_pixels),
            text::number(bench.pixels_per_triangle),
        ),
        format!(
            "A pass that only clears takes {}. Drawing alone leaves that out.",
            or_none(bench.floor_ms, duration)
        ),
        format!(
            "As a control, the first set-up was timed against itself, which should give 1. It gave {}.",
            or_none(bench.control.ratio, text::ratio)
        ),
    ];
    report.notes.extend(remarks(bench));
    report.notes.extend(warnings(bench));
    report.findings = bench.comparisons.iter().map(|it| sentence(experiment, it)).collect();
    report
}

/// Such as "126/11": those of the longest vertex shader and the longest fragment shader.
fn instructions(shaders: &[Shader]) -> String {
    let longest = |stage: &str| {
        shaders.iter().filter(|it| it.stage == stage).filter_map(|it| it.instructions).max()
    };
    ["vertex", "fragment"].map(|stage| or_none(longest(stage), count)).join("/")
}

/// The set-ups that compute in 16 bits, and the share of each shadow map.
pub(super) fn remarks(bench: &Bench) -> Vec<String> {
    let mut lines = Vec::new();
    for Timing { label, precision, gpu_ms, lighting_ms, shadow_ms, .. } in &bench.results {
        if *precision == Precision::Half {
            lines.push(format!("{label}: the model runs in half precision."));
        }
        if let (Some(pass), Some(lighting), Some(shadow)) = (gpu_ms, lighting_ms, shadow_ms) {
            let share = 100.0 * shadow.estimate / pass.estimate;
            let more = if shadow.low > lighting.high {
                ", which is more than all the lighting"
            } else {
                ""
            };
            lines.push(format!(
                "{label}: drawing the shadow map takes {share:.0}% of the time{more}."
            ));
        }
    }
    lines
}

/// What stands in the way of trusting the figures.
pub(super) fn warnings(bench: &Bench) -> Vec<String> {
    let mut lines = Vec::new();
    match bench.control.ratio {
        None => lines.push("There was too little time for a verdict: give a longer --time.".into()),
        Some(control) if !control.holds(1.0) => lines.push(
            "The machine was noisy: the first set-up, timed twice, did not match itself. Only a larger difference than that counts."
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
    if bench.overdraw_removed == Some(true) {
        lines.push("The device removed the overdraw: it did not shade the hidden layers.".into());
    }
    lines
}

/// The model that two set-ups share, as the start of a sentence about them.
pub(super) fn topic(experiment: &Experiment, ids: [SetupId; 2]) -> String {
    let [baseline, candidate] = ids.map(|id| &experiment.entry(id).setup.settings.model);
    if baseline == candidate { format!("{}: ", baseline.name) } else { String::new() }
}

/// "B takes 0.93× the time of A (0.92–0.94)", if that was measured.
pub(super) fn time_clause(experiment: &Experiment, comparison: &Comparison) -> String {
    let [baseline, candidate] = comparison.ids.map(|id| experiment.entry(id).phrase());
    let time = if comparison.by_drawing { "drawing time" } else { "time" };
    match comparison.leading_ratio().map(text::ratio_parts) {
        Some([ratio, interval]) => {
            format!("{candidate} takes {ratio} the {time} of {baseline} ({interval})")
        }
        None => format!("{candidate} has too few samples to be timed against {baseline}"),
    }
}

fn more_or_less(ms: f64) -> String {
    format!("{} {}", duration(ms.abs()), if ms > 0.0 { "more" } else { "less" })
}

/// Where the drawing alone was judged: what its difference comes to, and the whole pass's ratio.
pub(super) fn scale_of_drawing(comparison: &Comparison) -> String {
    let Some(whole) = comparison.ratio.filter(|_| comparison.by_drawing) else {
        return String::new();
    };
    let is_clear = matches!(comparison.verdict, Verdict::Slower | Verdict::Faster);
    let screen = comparison.full_screen_ms.filter(|_| is_clear);
    let screen = screen
        .map(|ms| format!(" That is {} for a full 1920×1080 screen of it.", more_or_less(ms)));
    format!(
        "{} With its clears and barriers, a whole pass takes {}.",
        screen.unwrap_or_default(),
        text::ratio_parts(whole)[0]
    )
}

/// One comparison in plain words.
pub fn sentence(experiment: &Experiment, comparison: &Comparison) -> String {
    let start = topic(experiment, comparison.ids) + &time_clause(experiment, comparison);
    let Some(difference) = comparison.difference_ms else { return start + "." };
    let ending = match comparison.verdict {
        Verdict::Same => ", the same to within 1%".into(),
        Verdict::Unclear => ", which leaves it unclear".into(),
        _ if comparison.by_drawing => String::new(),
        _ => format!(", {} a pass", more_or_less(difference.estimate)),
    };
    format!("{start}{ending}.{}", scale_of_drawing(comparison))
}

/// A bar for each time, with its interval.
pub fn svg(header: &Header, experiment: &Experiment, bench: &Bench) -> Result<String> {
    let bars = bench
        .results
        .iter()
        .filter_map(|timing| Some((experiment.entry(timing.id), timing.gpu_ms?)));
    chart::bars(
        header,
        "GPU time of one pass (ms), with its 95% interval",
        &bars.collect::<Vec<_>>(),
    )
}

/// A row for each set-up.
pub fn csv(header: &Header, bench: &Bench) -> Result<Vec<u8>> {
    csv::timings(header, None, [(0.0, bench)])
}

/// The table of `bench --fps`.
pub fn fps_report(header: &Header, rates: &[FrameRate]) -> Report {
    let mut report = Report::timed("frames a second", header);
    let mut table = Table::new(&["set-up", "frames a second", "frames"], 1);
    let row =
        |rate: &FrameRate| vec![rate.label.clone(), format!("{:.1}", rate.fps), count(rate.frames)];
    table.rows = rates.iter().map(row).collect();
    report.tables.push(table);
    report.notes.push(
        "These are whole frames of the turning mesh, drawn off screen as fast as they can be."
            .into(),
    );
    report
}

/// A bar for each frame rate.
pub fn fps_svg(header: &Header, experiment: &Experiment, rates: &[FrameRate]) -> Result<String> {
    let exactly =
        |fps: f64| crate::measure::statistics::Interval { estimate: fps, low: fps, high: fps };
    let bars: Vec<_> =
        rates.iter().map(|rate| (experiment.entry(rate.id), exactly(rate.fps))).collect();
    chart::bars(header, "Frames a second", &bars)
}

pub use super::csv::frame_rates as fps_csv;
