//! The words around a picture's cells.

use egui::text::{LayoutJob, TextWrapping};
use egui::{Align2, Color32, FontId, Painter, Pos2, Rect, Stroke, pos2, vec2};

use super::arrangement::Subject;
use super::difference::GAIN;
use super::heat_map::LEGEND;
use super::layout::CAPTION;
use super::theme::{ACCENT, INK, PAPER, SOFT_INK};
use super::{Arrangement, Layout};
use crate::render::baked_light::{BakeCost, UvSource};
use crate::scene::{Compare, Term};

/// Paints the labels, and each cell's time where `times` has one.
pub fn paint(painter: &Painter, arrangement: &Arrangement, layout: &Layout, times: &[Option<f64>]) {
    let (presentation, mut times) = (arrangement.presentation, times.iter());
    let wiped = presentation.compare == Compare::Wipe;
    for (index, row) in (0..).zip(&arrangement.rows) {
        if index == 0 || !layout.one_title {
            row_label(
                painter,
                layout.label_rect(index),
                &row.title,
                &row.summary,
                !layout.one_title,
            );
        }
        let has_headings = index == 0 || layout.headings_on_each_row;
        for (column, subject) in (0..).zip(&row.subjects) {
            // A wipe gives each of its two set-ups one half of one cell.
            let cell = layout.rect(if wiped { 0 } else { column }, index);
            let (left, right) = cell.split_left_right_at_fraction(0.5);
            let on_right = wiped && column == 1;
            let room = if on_right {
                right
            } else if wiped {
                left
            } else {
                cell
            };
            if has_headings {
                column_label(
                    painter,
                    room,
                    &subject.heading,
                    subject.detail,
                    subject.color,
                    on_right,
                );
            }
            over_cell(painter, room, subject, times.next().copied().flatten(), on_right);
        }
        if wiped {
            let cell = layout.rect(0, index);
            let x = cell.left() + presentation.wipe * cell.width();
            painter.vline(x, cell.y_range(), Stroke::new(1.0, INK));
            painter.circle(pos2(x, cell.bottom() - 16.0), 7.0, ACCENT, Stroke::new(1.5, INK));
        }
        if presentation.compare == Compare::Difference && has_headings {
            let title = format!("Difference ×{GAIN}");
            column_label(painter, layout.rect(2, index), &title, "orange is brighter", INK, false);
        }
    }
    if let Some(mistake) = presentation.mistake {
        let last = layout.count - 1;
        let row = layout.rect(0, last.y).union(layout.rect(last.x, last.y));
        let text = mistake.explanation()[1..].join("\n");
        let sized =
            |size| painter.layout(text.clone(), FontId::proportional(size), INK, row.width());
        let fitting = [16.0, 14.0, 12.0].map(sized).into_iter().find(|it| it.size().y <= CAPTION);
        let galley = fitting.unwrap_or_else(|| sized(11.0));
        painter.galley(row.left_bottom() + vec2(2.0, 12.0), galley, INK);
    } else if presentation.term == Term::Overdraw {
        heat_legend(painter, layout.rect(0, layout.count.y - 1).left_bottom() + vec2(2.0, 18.0));
    }
}

fn heat_legend(painter: &Painter, mut at: Pos2) {
    let write = |at: Pos2, text: &str| {
        painter.text(at, Align2::LEFT_CENTER, text, FontId::proportional(14.0), INK).right()
    };
    at.x = write(at, "Shader runs a pixel:");
    for &(runs, color) in &LEGEND[1..] {
        painter.rect_filled(
            Rect::from_center_size(at + vec2(18.0, 0.0), vec2(13.0, 13.0)),
            2.0,
            color,
        );
        at.x = write(at + vec2(29.0, 0.0), runs);
    }
}

/// Paints a subject's note at the top of its `cell`, and its time at the foot.
fn over_cell(painter: &Painter, cell: Rect, subject: &Subject, ms: Option<f64>, on_right: bool) {
    let painter = painter.with_clip_rect(cell);
    if let Some(note) = &subject.note {
        let galley =
            painter.layout(note.clone(), FontId::proportional(14.0), INK, cell.width() - 16.0);
        let back = Rect::from_min_size(cell.min, vec2(cell.width(), galley.size().y + 12.0));
        painter.rect_filled(back, 0.0, Color32::from_black_alpha(170));
        painter.galley(cell.min + vec2(8.0, 6.0), galley, INK);
    }
    if let Some(ms) = ms {
        let (at, align) = match on_right {
            true => (cell.right_bottom() + vec2(-8.0, -5.0), Align2::RIGHT_BOTTOM),
            false => (cell.left_bottom() + vec2(8.0, -5.0), Align2::LEFT_BOTTOM),
        };
        figure(&painter, (at, align), duration(ms), FontId::monospace(13.0), subject.color);
    }
}

/// Paints `text` on a dark ground, since a level fills its cell with any colour.
pub fn figure(
    painter: &Painter,
    (at, align): (Pos2, Align2),
    text: String,
    font: FontId,
    color: Color32,
) {
    let galley = painter.layout_no_wrap(text, font, color);
    let rect = align.anchor_size(at, galley.size());
    painter.rect_filled(rect.expand2(vec2(4.0, 1.0)), 4.0, PAPER.gamma_multiply(0.7));
    painter.galley(rect.min, galley, color);
}

/// A time with three or four figures, in the unit that suits it.
pub fn duration(ms: f64) -> String {
    match ms.abs() {
        ..0.01 => format!("{:.2} µs", ms * 1e3),
        ..0.1 => format!("{:.1} µs", ms * 1e3),
        ..1.0 => format!("{:.0} µs", ms * 1e3),
        ..100.0 => format!("{ms:.2} ms"),
        _ => format!("{ms:.0} ms"),
    }
}

/// What a bake made, and what it cost.
pub fn bake(cost: &BakeCost) -> String {
    let [unwrap, bake] =
        [cost.unwrap_time, cost.bake_time].map(|it| duration(1e3 * it.as_secs_f64()));
    let made = match cost.lightmap {
        None => "into the vertices".into(),
        Some((size, UvSource::File)) => format!("{}x{} on the file's second UVs", size.x, size.y),
        Some((size, UvSource::Unwrapped)) => {
            format!("{}x{}, unwrapped in {unwrap}", size.x, size.y)
        }
    };
    format!("{made}, baked once in {bake}, {}", indicatif::HumanBytes(cost.bytes as u64))
}

/// A count with commas between the thousands.
pub fn count(number: u64) -> String {
    indicatif::HumanCount(number).to_string()
}

/// Paints a title just above `cell`, with a `detail` after it if there is room.
pub fn column_label(
    painter: &Painter,
    cell: Rect,
    title: &str,
    detail: &str,
    color: Color32,
    right: bool,
) {
    // A long label is set smaller, so that it is not cut off.
    let sized = |size: f32| painter.layout_no_wrap(title.into(), FontId::proportional(size), color);
    let title = [19.0, 16.0, 13.5]
        .map(sized)
        .into_iter()
        .find(|it| it.size().x < cell.width() - 4.0)
        .unwrap_or_else(|| {
            let mut job =
                LayoutJob::simple_singleline(title.into(), FontId::proportional(12.0), color);
            job.wrap = TextWrapping::truncate_at_width(cell.width() - 4.0);
            painter.layout_job(job)
        });
    let detail = painter.layout_no_wrap(detail.into(), FontId::proportional(13.5), SOFT_INK);
    let with_detail = title.size().x + 10.0 + detail.size().x;
    let fits = with_detail + 24.0 < cell.width();
    let width = if fits { with_detail } else { title.size().x };
    let left =
        if right { (cell.right() - width - 2.0).max(cell.left()) } else { cell.left() + 2.0 };
    let corner = pos2(left, cell.top() - 7.0 - title.size().y);
    let painter =
        painter.with_clip_rect(Rect::from_x_y_ranges(cell.x_range(), corner.y..=cell.top()));
    if fits {
        painter.galley(corner + vec2(title.size().x + 10.0, 5.0), detail, SOFT_INK);
    }
    painter.galley(corner, title, color);
}

/// Paints a `title` over its `summary`, at the top of `room` or `centred` in its height.
pub fn row_label(painter: &Painter, room: Rect, title: &str, summary: &str, centred: bool) {
    // The title is set smaller until its longest word fits, and the summary with it.
    let width =
        |word: &str| painter.layout_no_wrap(word.into(), FontId::proportional(21.0), INK).size().x;
    let longest = title.split(' ').map(width).fold(1.0, f32::max);
    let size = (21.0 * (room.width() - 4.0) / longest).floor().clamp(13.0, 21.0);
    let title = painter.layout(title.into(), FontId::proportional(size), INK, room.width());
    let font = FontId::proportional(if room.width() < 130.0 { 12.0 } else { 14.0 });
    let summary = painter.layout(summary.into(), font, SOFT_INK, room.width());
    let with_summary = title.size().y + 4.0 + summary.size().y;
    let fits = with_summary <= room.height();
    let height = if fits { with_summary } else { title.size().y };
    let corner = room.min + vec2(2.0, if centred { (room.height() - height) / 2.0 } else { 0.0 });
    let painter = painter.with_clip_rect(room.expand2(vec2(4.0, 0.0)));
    if fits {
        painter.galley(corner + vec2(0.0, title.size().y + 4.0), summary, SOFT_INK);
    }
    painter.galley(corner, title, INK);
}
