//! The words around a picture's cells.

use egui::{Align2, Color32, FontId, Painter, Rect, Stroke, pos2, vec2};

use super::difference::GAIN;
use super::theme::{ACCENT, INK, SOFT_INK};
use super::{Layout, Picture};
use crate::scene::{Compare, LightingStage};

/// Paints the labels, and each cell's time where `times` has one.
pub fn paint(painter: &Painter, picture: &Picture, layout: &Layout, times: &[Option<f64>]) {
    let look = picture.scene.look;
    for ((row, model), cells) in (0..).zip(&picture.scene.models).zip(picture.rows()) {
        let summary = model.tag("summary").unwrap_or_default();
        row_label(painter, layout.label_rect(row), model.title(), summary, !layout.has_title());
        for (column, cell) in cells.iter().enumerate() {
            // A wipe puts its two columns at the two ends of one cell.
            let (rect, right) = match look.compare {
                Compare::Wipe => (layout.rect(0, row), column == 1),
                _ => (layout.rect(column as u32, row), false),
            };
            let color = picture.color_of(column);
            if row == 0 {
                let (title, detail) = match look.mistake {
                    Some(_) if column == 0 => ("Right", String::new()),
                    Some(mistake) => ("Wrong", mistake.explanation()[0].into()),
                    None => stage_label(cell.stage, picture),
                };
                let half = if look.compare == Compare::Wipe { rect.width() / 2.0 } else { 0.0 };
                let room = if right {
                    rect.with_min_x(rect.left() + half)
                } else {
                    rect.with_max_x(rect.right() - half)
                };
                column_label(painter, room, title, &detail, color, right);
            }
            if let Some(Some(ms)) = times.get(row as usize * cells.len() + column) {
                let (at, align) = match right {
                    true => (rect.right_bottom() + vec2(-8.0, -5.0), Align2::RIGHT_BOTTOM),
                    false => (rect.left_bottom() + vec2(8.0, -5.0), Align2::LEFT_BOTTOM),
                };
                painter.with_clip_rect(rect).text(
                    at,
                    align,
                    duration(*ms),
                    FontId::monospace(13.0),
                    color,
                );
            }
        }
        if look.compare == Compare::Wipe {
            let rect = layout.rect(0, row);
            let x = rect.left() + look.wipe * rect.width();
            painter.vline(x, rect.y_range(), Stroke::new(1.0, INK));
            painter.circle(pos2(x, rect.bottom() - 16.0), 7.0, ACCENT, Stroke::new(1.5, INK));
        }
    }
    if look.compare == Compare::Difference {
        let title = format!("Difference ×{GAIN}");
        column_label(painter, layout.rect(2, 0), &title, "orange is brighter", INK, false);
    }
    if let Some(mistake) = look.mistake {
        let last = layout.count - 1;
        let row = layout.rect(0, last.y).union(layout.rect(last.x, last.y));
        let text = mistake.explanation()[1..].join("\n");
        let galley = painter.layout(text, FontId::proportional(16.0), INK, row.width());
        painter.galley(row.left_bottom() + vec2(2.0, 12.0), galley, INK);
    }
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
    let title = painter.layout_no_wrap(title.into(), FontId::proportional(19.0), color);
    let detail = painter.layout_no_wrap(detail.into(), FontId::proportional(13.5), SOFT_INK);
    let with_detail = title.size().x + 10.0 + detail.size().x;
    let fits = with_detail + 24.0 < cell.width();
    let width = if fits { with_detail } else { title.size().x };
    let corner =
        pos2(if right { cell.right() - width - 2.0 } else { cell.left() + 2.0 }, cell.top() - 29.0);
    let painter =
        painter.with_clip_rect(Rect::from_x_y_ranges(cell.x_range(), corner.y..=cell.top()));
    if fits {
        painter.galley(corner + vec2(title.size().x + 10.0, 5.0), detail, SOFT_INK);
    }
    painter.galley(corner, title, color);
}

fn stage_label(stage: LightingStage, picture: &Picture) -> (&'static str, String) {
    let vertices = count(picture.assets.content.mesh.positions.len() as u64);
    match stage {
        LightingStage::Vertex => ("Per vertex", format!("lit at {vertices} points")),
        LightingStage::Pixel => ("Per pixel", "lit at every pixel".into()),
        LightingStage::Deferred => ("Deferred", "lit from a G-buffer".into()),
    }
}

/// Paints a `title` over its `summary`, at the top of `room` or `centred` in its height.
pub fn row_label(painter: &Painter, room: Rect, title: &str, summary: &str, centred: bool) {
    let title = painter.layout(title.into(), FontId::proportional(21.0), INK, room.width());
    let summary =
        painter.layout(summary.into(), FontId::proportional(14.0), SOFT_INK, room.width());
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
