//! Where the cells and labels of a picture go, in pixels.

use anyhow::{Result, ensure};
use glam::{UVec2, uvec2};

use super::Arrangement;
use crate::scene::{Compare, Presentation, Term, limits};

/// The room for labels, in points.
const MARGIN: f32 = 12.0;
const GAP: f32 = 6.0;
const TITLE: f32 = 56.0;
const COLUMN_LABEL: f32 = 32.0;
pub(super) const CAPTION: f32 = 56.0;
const LEGEND: f32 = 26.0;

/// A grid of equal cells.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Layout {
    /// Columns and rows.
    pub count: UVec2,
    /// The size of a cell.
    pub cell: UVec2,
    /// Pixels a point.
    pub scale: f32,
    /// The top left of the whole picture.
    pub origin: UVec2,
    /// How the set-ups are presented.
    pub presentation: Presentation,
    /// The room beside the rows for their titles, in points.
    pub row_label: f32,
    /// Whether one title stands above all the rows, instead of one beside each.
    pub one_title: bool,
    /// Whether each row has its own headings, instead of sharing the first one's.
    pub headings_on_each_row: bool,
}

impl Layout {
    /// The room for the rows' titles, unless the picture is narrow.
    pub const ROW_LABEL: f32 = 176.0;

    /// The layout of `arrangement`, with cells of its own size.
    pub fn new(arrangement: &Arrangement, scale: f32) -> Self {
        let Arrangement { rows, presentation } = arrangement;
        let columns = match presentation.compare {
            Compare::Grid => rows.iter().map(|row| row.subjects.len()).max().unwrap_or(1) as u32,
            Compare::Wipe => 1,
            Compare::Difference => 3,
        };
        let headings = |row: usize| rows[row].subjects.iter().map(|subject| &subject.heading);
        Self {
            count: uvec2(columns, rows.len() as u32),
            cell: arrangement.cell_size(),
            scale,
            origin: UVec2::ZERO,
            presentation: *presentation,
            row_label: Self::ROW_LABEL,
            one_title: rows.iter().all(|row| row.title == rows[0].title),
            headings_on_each_row: (0..rows.len()).any(|row| !headings(row).eq(headings(0))),
        }
    }

    /// The same grid, as large as fits an area and centred in it. Cells are at least square, so
    /// that a mesh that fits their height fits their width.
    pub fn fitted(mut self, corner: UVec2, area: UVec2) -> Self {
        self.row_label = (0.25 * area.x as f32 / self.scale).clamp(0.0, Self::ROW_LABEL).round();
        let room = self.filled(corner, area).cell;
        let fitted = Self { cell: room.min(uvec2(room.y * 7 / 4, room.x)), ..self };
        Self { origin: corner + area.saturating_sub(fitted.size()) / 2, ..fitted }
    }

    /// The same grid over all of an area, whatever shape that gives the cells.
    pub fn filled(self, corner: UVec2, area: UVec2) -> Self {
        let labels = Self { cell: UVec2::ZERO, ..self }.size();
        Self {
            cell: (area.saturating_sub(labels) / self.count).max(UVec2::ONE),
            origin: corner,
            ..self
        }
    }

    /// Whether a PNG of it is one cell with no label or border.
    pub fn is_bare(&self) -> bool {
        self.count == UVec2::ONE && self.presentation.compare == Compare::Grid
    }

    /// Refuses a picture that is too large as a whole.
    pub fn check(&self) -> Result<()> {
        let UVec2 { x, y } = self.size();
        ensure!(
            self.is_bare() || x.max(y) <= limits::MAX_SIDE,
            "the whole picture would be {x}x{y}, past the limit of 16,384 pixels a side: choose a smaller --size"
        );
        Ok(())
    }

    /// The size of the whole picture.
    pub fn size(&self) -> UVec2 {
        let below = match self.presentation {
            Presentation { mistake: Some(_), .. } => CAPTION,
            Presentation { term: Term::Overdraw, .. } => LEGEND,
            _ => 0.0,
        };
        self.corner(self.count - 1) - self.origin + self.cell + self.pixels(MARGIN, MARGIN + below)
    }

    /// The top left of the cell at this column and row.
    pub fn corner(&self, place: UVec2) -> UVec2 {
        let (left, above) = if self.one_title { (0.0, TITLE) } else { (self.row_label, 0.0) };
        let labels = self.pixels(MARGIN + left, MARGIN + above + COLUMN_LABEL);
        let between_rows = if self.headings_on_each_row { GAP + COLUMN_LABEL } else { GAP };
        self.origin + labels + place * (self.cell + self.pixels(GAP, between_rows))
    }

    /// A cell, in egui's points.
    pub fn rect(&self, column: u32, row: u32) -> egui::Rect {
        let points = |pixels: UVec2| egui::vec2(pixels.x as f32, pixels.y as f32) / self.scale;
        egui::Rect::from_min_size(
            points(self.corner(uvec2(column, row))).to_pos2(),
            points(self.cell),
        )
    }

    /// The room for a row's label, in points.
    pub fn label_rect(&self, row: u32) -> egui::Rect {
        let (first, last) = (self.rect(0, row), self.rect(self.count.x - 1, row));
        if self.one_title {
            let top = first.top() - COLUMN_LABEL - TITLE;
            egui::Rect::from_x_y_ranges(first.left()..=last.right(), top..=top + TITLE)
        } else {
            egui::Rect::from_x_y_ranges(
                first.left() - self.row_label + 6.0..=first.left() - MARGIN,
                first.y_range(),
            )
        }
    }

    fn pixels(&self, x: f32, y: f32) -> UVec2 {
        (glam::vec2(x, y) * self.scale).round().as_uvec2()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::options::{Pairing, Plan};

    #[test]
    fn a_fitted_grid_fits_and_never_has_an_empty_cell() {
        let mut rng = fastrand::Rng::with_seed(6);
        let demo = Arrangement::new(&Plan::demo().experiment(Pairing::ByModel), Default::default());
        for _ in 0..2000 {
            let area = uvec2(rng.u32(1..4000), rng.u32(1..3000));
            let layout = Layout::new(&demo, 1.0 + rng.f32()).fitted(UVec2::ZERO, area);
            assert!(layout.cell.min_element() >= 1);
            assert!(area.min_element() < 500 || (layout.origin + layout.size()).cmple(area).all());
        }
    }
}
