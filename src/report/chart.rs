//! What our SVG charts share: the sheet, the axes and the colours.

use std::ops::Range;

use anyhow::Result;
use plotters::coord::Shift;
use plotters::coord::ranged1d::ValueFormatter;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::text::{number, today};
use crate::measure::Header;
use crate::measure::statistics::Interval;
use crate::picture::theme;
use crate::scene::experiment::Entry;
use crate::scene::text::printable;

pub type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
pub type Chart<'a, 'b, X, Y> = ChartContext<'a, SVGBackend<'b>, Cartesian2d<X, Y>>;

pub const WIDTH: u32 = 1000;
pub const INK: RGBColor = rgb(theme::INK);
pub const SOFT_INK: RGBColor = rgb(theme::SOFT_INK);

pub const fn rgb(color: egui::Color32) -> RGBColor {
    RGBColor(color.r(), color.g(), color.b())
}

pub fn color_of(entry: &Entry) -> RGBColor {
    rgb(theme::color_of(entry))
}

pub fn font(size: u32, color: &'static RGBColor) -> TextStyle<'static> {
    ("sans-serif", size).into_font().color(color)
}

/// An SVG of this `height`, filled by `draw`, with the mesh, the date, the device and any
/// warnings at its foot.
pub fn sheet(
    header: &Header,
    height: u32,
    draw: impl FnOnce(&Area) -> Result<()>,
) -> Result<String> {
    const LINE_HEIGHT: u32 = 22;
    const LINE_LETTERS: usize = 140;
    let Header { asset, device, warnings, .. } = header;
    let mut foot =
        vec![format!("{asset}, {}. {}, {} ({})", today(), device.name, device.driver, device.kind)];
    for warning in warnings {
        let letters: Vec<char> = format!("Warning: {warning}").chars().collect();
        foot.extend(letters.chunks(LINE_LETTERS).map(String::from_iter));
    }
    let mut svg = String::new();
    {
        let size = (WIDTH, height + 8 + LINE_HEIGHT * foot.len() as u32);
        let root = SVGBackend::with_string(&mut svg, size).into_drawing_area();
        root.fill(&rgb(theme::PAPER))?;
        for (line, top) in foot.iter().zip((height + 6..).step_by(LINE_HEIGHT as usize)) {
            root.draw_text(&printable(line), &font(15, &SOFT_INK), (16, top as i32))?;
        }
        draw(&root.split_vertically(height).0)?;
        root.present()?;
    }
    Ok(svg)
}

/// Begins a chart with room for its axes.
pub fn titled<'a, 'b>(
    area: &'a Area<'b>,
    title: &str,
) -> ChartBuilder<'a, 'static, SVGBackend<'b>> {
    let mut builder = ChartBuilder::on(area);
    builder
        .caption(printable(title), font(20, &INK))
        .margin(16)
        .margin_right(30)
        .x_label_area_size(44)
        .y_label_area_size(56);
    builder
}

/// Draws the grid, with at most so many labels across and up.
pub fn axes<X, Y>(chart: &mut Chart<X, Y>, x_name: &str, [across, up]: [usize; 2]) -> Result<()>
where
    X: Ranged<ValueType = f64> + ValueFormatter<f64>,
    Y: Ranged<ValueType = f64> + ValueFormatter<f64>,
{
    let label = |value: &f64| {
        let short = format!("{value:.4}").parse::<f64>().unwrap_or(*value);
        if short >= 1000.0 { number(short) } else { short.to_string() }
    };
    let mut mesh = chart.configure_mesh();
    mesh.light_line_style(TRANSPARENT).bold_line_style(INK.mix(0.1)).axis_style(INK.mix(0.3));
    mesh.label_style(font(15, &SOFT_INK))
        .x_desc(x_name)
        .x_label_formatter(&label)
        .y_label_formatter(&label);
    Ok(mesh.x_labels(across).y_labels(up).draw()?)
}

/// Writes names in their colours along the top of a chart's `area`.
pub fn legend(area: &Area, entries: &[(String, RGBColor)]) -> Result<()> {
    let mut x = 84;
    for (name, color) in entries {
        area.draw_text(&printable(name), &font(16, &INK).color(color), (x, 52))?;
        x += 7 * name.chars().count() as i32 + 18;
    }
    Ok(())
}

/// The range that holds all of some positive `values`, with this factor of `room` at each end.
pub fn span(values: impl Iterator<Item = f64>, room: f64) -> Range<f64> {
    let ends = values.map(|value| (value, value)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
    let (least, most) = ends.unwrap_or((1.0, 1.0));
    least / room..most * room
}

/// A horizontal bar for each set-up.
pub fn bars(header: &Header, title: &str, bars: &[(&Entry, Interval)]) -> Result<String> {
    let longest_label =
        bars.iter().map(|(entry, _)| entry.label.chars().count()).max().unwrap_or(0);
    let rows = bars.len().max(1);
    sheet(header, 110 + 34 * rows as u32, |area| {
        let most = span(bars.iter().map(|(_, value)| value.high), 1.12).end;
        let mut chart = titled(area, title)
            .margin_left((30 + 8 * longest_label as u32).min(WIDTH / 2))
            .y_label_area_size(0)
            .x_label_area_size(28)
            .build_cartesian_2d(0.0..most, 0.0..rows as f64)?;
        axes(&mut chart, "", [10, 0])?;
        for (row, &(entry, value)) in bars.iter().rev().enumerate() {
            let y = row as f64 + 0.5;
            let bar = Rectangle::new(
                [(0.0, y - 0.34), (value.estimate, y + 0.34)],
                color_of(entry).filled(),
            );
            let band = Rectangle::new([(value.low, y - 0.1), (value.high, y + 0.1)], INK.filled());
            chart.draw_series([bar, band])?;
            let beside = |side: HPos| font(17, &INK).pos(Pos::new(side, VPos::Center));
            let ((left, middle), (right, _)) =
                (chart.backend_coord(&(0.0, y)), chart.backend_coord(&(value.high, y)));
            area.draw_text(&entry.label, &beside(HPos::Right), (left - 10, middle))?;
            area.draw_text(&number(value.estimate), &beside(HPos::Left), (right + 8, middle))?;
        }
        Ok(())
    })
}
