//! A report's content, and how it looks in a terminal.

use std::fmt;

use crate::measure::Header;
use crate::measure::statistics::Interval;
use crate::picture::labels::{self, count};
use crate::scene::text::printable;

/// Stands where there is no figure.
pub const NONE: &str = "–";

/// Rows under headings.
#[derive(Clone, Debug, Default)]
pub struct Table {
    pub headings: Vec<String>,
    pub rows: Vec<Vec<String>>,
    /// How many of the first columns are words. The rest are figures, and align right.
    pub word_columns: usize,
    /// The headings of the columns that a terminal shows only on request.
    pub detail_columns: &'static [&'static str],
}

impl Table {
    pub fn new(headings: &[&str], word_columns: usize) -> Self {
        Self {
            headings: headings.iter().map(|&heading| heading.into()).collect(),
            rows: Vec::new(),
            word_columns,
            detail_columns: &[],
        }
    }

    /// The table without the columns in which nothing was measured.
    pub fn without_empty_columns(&self) -> Self {
        self.without(|column| self.rows.iter().all(|row| row[column] == NONE))
    }

    fn without_details(&self) -> Self {
        self.without(|column| self.detail_columns.contains(&self.headings[column].as_str()))
    }

    fn without(&self, is_dropped: impl Fn(usize) -> bool) -> Self {
        let mut table = self.clone();
        for column in (self.word_columns..self.headings.len()).rev().filter(|&it| is_dropped(it)) {
            table.headings.remove(column);
            table.rows.iter_mut().for_each(|row| drop(row.remove(column)));
        }
        table
    }
}

impl fmt::Display for Table {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let lines = || std::iter::once(&self.headings).chain(&self.rows);
        for line in lines() {
            let mut text = String::new();
            for (column, cell) in line.iter().enumerate() {
                let width =
                    lines().map(|line| printable(&line[column]).chars().count()).max().unwrap_or(0);
                let cell = printable(cell);
                text += &if column < self.word_columns {
                    format!("{cell:<width$}  ")
                } else {
                    format!("{cell:>width$}  ")
                };
            }
            writeln!(out, "{}", text.trim_end())?;
        }
        Ok(())
    }
}

/// What a command has to say, for the terminal or for a page.
#[derive(Clone, Debug)]
pub struct Report {
    /// With the mesh's name.
    pub(super) title: String,
    /// The device and the scene.
    pub(super) context: Vec<String>,
    /// What was left out or guessed on loading.
    pub(super) warnings: Vec<String>,
    pub(super) tables: Vec<Table>,
    /// What a reader needs to understand the tables, or to distrust them.
    pub(super) notes: Vec<String>,
    /// Further figures, which a terminal shows only on request.
    pub(super) details: Vec<String>,
    /// The answer.
    pub(super) findings: Vec<String>,
    pub(super) command: String,
}

impl Report {
    pub(super) fn new(
        title: &str,
        Header { device, scene, warnings, asset, bakes, .. }: &Header,
    ) -> Self {
        let faces = if scene.faces == "both" {
            "both faces lit, which costs more per vertex"
        } else {
            "back faces culled"
        };
        let (triangles, vertices) = (count(scene.triangles), count(scene.vertices));
        let mut context = vec![
            format!("Device: {}, {} ({})", device.name, device.driver, device.kind),
            format!(
                "Scene:  {asset}, {triangles} triangles, {vertices} vertices, {}x{}, {faces}",
                scene.width, scene.height
            ),
        ];
        context.extend(scene.file_lights_factor.map(|it| format!("Lights: the file's, ×{it}")));
        context.extend(
            bakes
                .iter()
                .map(|bake| format!("Baked:  {}: {}", bake.label, labels::bake(&bake.cost))),
        );
        Self {
            title: format!("{asset}: {title}"),
            context,
            warnings: warnings.clone(),
            tables: Vec::new(),
            notes: Vec::new(),
            details: Vec::new(),
            findings: Vec::new(),
            command: scene.command.clone(),
        }
    }

    /// A report of timings, with what colours them.
    pub(super) fn timed(title: &str, header: &Header) -> Self {
        let mut report = Self::new(title, header);
        report.context.extend(header.cautions.iter().map(|&caution| caution.into()));
        report
    }

    /// For a terminal: the answer first, then the tables, and last what was measured on.
    pub fn text(&self, with_details: bool) -> String {
        let lines = |lines: &[String]| {
            lines.iter().map(|line| format!("{}\n", printable(line))).collect::<String>()
        };
        let warnings: Vec<String> =
            self.warnings.iter().map(|line| format!("Warning: {line}")).collect();
        let shown = |table: &Table| match with_details {
            true => table.to_string(),
            false => table.without_details().to_string(),
        };
        let mut blocks = vec![lines(&self.findings), lines(&warnings)];
        blocks.extend(self.tables.iter().filter(|table| !table.rows.is_empty()).map(shown));
        blocks.push(lines(&self.notes) + &lines(if with_details { &self.details } else { &[] }));
        blocks.push(lines(&self.context));
        blocks.retain(|block| !block.is_empty());
        blocks.join("\n")
    }
}

/// `value` in words, or a dash.
pub fn or_none<T>(value: Option<T>, text: impl FnOnce(T) -> String) -> String {
    value.map_or(NONE.into(), text)
}

/// A ratio with its interval, such as "1.280× (1.271–1.289)".
pub fn ratio(ratio: Interval) -> String {
    format!("{:.3}× ({:.3}–{:.3})", ratio.estimate, ratio.low, ratio.high)
}

/// A number of any size, to about three figures.
pub fn number(value: f64) -> String {
    match value {
        100.0.. => count(value.round() as u64),
        _ if value.fract() == 0.0 => value.to_string(),
        _ => format!("{value:.*}", (2.0 - value.log10().floor()).min(9.0) as usize),
    }
}

/// A ratio's estimate and its interval, each with as many decimals as tell its ends apart.
pub fn ratio_parts(Interval { estimate, low, high }: Interval) -> [String; 2] {
    let digits = if high - low < 0.02 || (estimate - 1.0).abs() < 0.03 { 3 } else { 2 };
    [format!("{estimate:.digits$}×"), format!("{low:.digits$}–{high:.digits$}")]
}

/// Today's date, where the user is.
pub fn today() -> String {
    jiff::ZonedDateTime::now().date().to_string()
}
