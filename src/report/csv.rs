//! Figures for a spreadsheet. A figure that could not be measured is an empty cell.

use anyhow::Result;

use crate::measure::Header;
use crate::measure::bench::Bench;
use crate::measure::fps::FrameRate;
use crate::measure::statistics::Interval;
use crate::scene::text::printable;

/// Keeps a spreadsheet from running a file's name as a formula.
fn as_text(text: &str) -> String {
    let text = printable(text);
    if text.starts_with(['=', '+', '-', '@']) { format!("'{text}") } else { text.into() }
}

/// The columns that end every row.
fn last_cells(header: &Header, label: &str) -> [String; 3] {
    [&header.device.name, label, &header.warnings.join("; ")].map(as_text)
}

fn cell(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

fn cells(interval: Option<Interval>) -> [String; 3] {
    [interval.map(|i| i.estimate), interval.map(|i| i.low), interval.map(|i| i.high)].map(cell)
}

/// A row for each timing of each `(value, bench)`. A sweep names its `axis`.
pub fn timings<'a>(
    header: &Header,
    axis: Option<&str>,
    benches: impl IntoIterator<Item = (f64, &'a Bench)>,
) -> Result<Vec<u8>> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    let headings = "model stage gpu_ms gpu_ms_low gpu_ms_high ratio ratio_low ratio_high verdict wall_ms floor_ms \
        samples vertex_invocations fragment_invocations covered_pixels triangles device label warnings \
        draw_ms draw_ms_low draw_ms_high draw_ratio draw_ratio_low draw_ratio_high shaded_lanes";
    writer.write_record(axis.iter().flat_map(|_| ["over", "value"]).chain(headings.split(' ')))?;
    for (value, bench) in benches {
        for timing in &bench.results {
            let comparison = bench.comparison(timing.id);
            let mut row: Vec<String> =
                axis.iter().flat_map(|axis| [axis.to_string(), value.to_string()]).collect();
            row.extend([as_text(&timing.model), timing.stage.name().into()]);
            row.extend(cells(timing.gpu_ms));
            row.extend(cells(comparison.and_then(|comparison| comparison.ratio)));
            row.extend([
                cell(comparison.map(|comparison| comparison.verdict.name())),
                cell(timing.wall_ms),
                cell(bench.floor_ms),
                timing.samples.to_string(),
                cell(timing.vertex_invocations),
                cell(timing.fragment_invocations),
                timing.covered_pixels.to_string(),
                timing.triangles.to_string(),
            ]);
            row.extend(last_cells(header, &timing.label));
            row.extend(cells(timing.draw_ms));
            row.extend(cells(comparison.and_then(|comparison| comparison.draw_ratio)));
            row.push(cell(timing.shaded_lanes));
            writer.write_record(row)?;
        }
    }
    Ok(writer.into_inner()?)
}

/// A row for each frame rate.
pub fn frame_rates(header: &Header, rates: &[FrameRate]) -> Result<Vec<u8>> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(["model", "stage", "fps", "frames", "device", "label", "warnings"])?;
    for rate in rates {
        writer.serialize((
            as_text(&rate.model),
            rate.stage,
            rate.fps,
            rate.frames,
            last_cells(header, &rate.label),
        ))?;
    }
    Ok(writer.into_inner()?)
}
