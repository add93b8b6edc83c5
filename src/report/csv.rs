//! Figures for a spreadsheet. A figure that could not be measured is an empty cell.

use anyhow::Result;

use crate::measure::Header;
use crate::measure::bench::Bench;
use crate::measure::fps::FrameRate;
use crate::measure::statistics::Interval;

/// Keeps a spreadsheet from running a file's name as a formula.
fn as_text(text: &str) -> String {
    if text.starts_with(['=', '+', '-', '@', '\t', '\r']) {
        format!("'{text}")
    } else {
        text.into()
    }
}

fn cell(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

fn cells(interval: Option<Interval>) -> [String; 3] {
    [interval.map(|i| i.estimate), interval.map(|i| i.low), interval.map(|i| i.high)].map(cell)
}

/// A row for each timing of each `(value, triangles, bench)`. A sweep names its `axis`.
pub fn timings<'a>(
    header: &Header,
    axis: Option<&str>,
    benches: impl IntoIterator<Item = (f64, u64, &'a Bench)>,
) -> Result<Vec<u8>> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    let headings = "model stage gpu_ms gpu_ms_low gpu_ms_high ratio ratio_low ratio_high verdict wall_ms floor_ms \
        samples vertex_invocations fragment_invocations covered_pixels triangles device";
    writer.write_record(axis.iter().flat_map(|_| ["over", "value"]).chain(headings.split(' ')))?;
    for (value, triangles, bench) in benches {
        for timing in &bench.results {
            let comparison = bench
                .comparisons
                .iter()
                .find(|it| it.model == timing.model && it.candidate == timing.stage);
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
                triangles.to_string(),
                as_text(&header.device.name),
            ]);
            writer.write_record(row)?;
        }
    }
    Ok(writer.into_inner()?)
}

/// A row for each frame rate.
pub fn frame_rates(header: &Header, rates: &[FrameRate]) -> Result<Vec<u8>> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(["model", "stage", "fps", "frames", "device"])?;
    for rate in rates {
        writer.serialize((
            as_text(&rate.model),
            rate.stage,
            rate.fps,
            rate.frames,
            as_text(&header.device.name),
        ))?;
    }
    Ok(writer.into_inner()?)
}
