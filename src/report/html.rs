//! A report as one page that needs no other file.

use std::sync::Arc;

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use glam::UVec2;
use image::RgbImage;

use super::text::{self, Report, Table};
use crate::lab::Lab;
use crate::measure::diff::Diff;
use crate::scene::experiment::Entry;
use crate::scene::text::printable;

const STYLE: &str = include_str!("../../assets/report.css");
const SCRIPT: &str = include_str!("../../assets/report.js");

/// A picture on a page. Its labels are the page's own text, so they can be read at any width.
pub enum Figure {
    /// One picture and its label.
    Picture(String, Arc<RgbImage>),
    /// Two, with a line between them that the reader can move.
    Wipe([(String, Arc<RgbImage>); 2]),
}

impl Figure {
    /// The wipe between the two sides of `diff`, and a heat map of its error.
    pub fn of_diff(diff: &Diff) -> Vec<Self> {
        let wipe = Self::Wipe(
            [&diff.baseline, &diff.candidate].map(|side| (side.phrase.clone(), side.image.clone())),
        );
        let label = "Where they differ, by FLIP: from black (not at all) through purple to yellow";
        let map = super::diff::heat_map(diff).map(|map| Self::Picture(label.into(), Arc::new(map)));
        [wipe].into_iter().chain(map).collect()
    }

    /// A wipe for each of the lab's first pairs, or its only set-up, no larger than a page needs.
    pub fn of_lab(lab: &Lab) -> Result<Vec<Self>> {
        const MOST_PAIRS: usize = 12;
        const LONGEST_SIDE: u32 = 1280;
        let largest =
            lab.experiment.setups().map(|it| it.settings.size().max_element()).max().unwrap_or(1);
        let side = |entry: &Entry| -> Result<(String, Arc<RgbImage>)> {
            let size = entry.setup.settings.size() * LONGEST_SIDE.min(largest) / largest;
            let setup = entry.setup.changed(|it| it.settings.size = Some(size.max(UVec2::ONE)));
            Ok((entry.label.clone(), Arc::new(lab.snapshot(&setup)?)))
        };
        if lab.experiment.pairs().next().is_none() {
            let (label, picture) = side(lab.experiment.first())?;
            return Ok(vec![Self::Picture(label, picture)]);
        }
        lab.experiment
            .pairs()
            .take(MOST_PAIRS)
            .map(|pair| Ok(Self::Wipe([side(pair.baseline)?, side(pair.candidate)?])))
            .collect()
    }

    pub(super) fn html(&self) -> Result<String> {
        let image = |label: &str, picture: &RgbImage| -> Result<String> {
            let data = BASE64_STANDARD.encode(super::png(picture)?);
            Ok(format!("<img alt=\"{}\" src=\"data:image/png;base64,{data}\">", escape(label)))
        };
        Ok(match self {
            Self::Picture(label, picture) => {
                format!(
                    "<figure><figcaption>{}</figcaption>{}</figure>\n",
                    escape(label),
                    image(label, picture)?
                )
            }
            Self::Wipe([(left, first), (right, second)]) => format!(
                "<figure><figcaption><span class=\"a\">◀ {}</span><span class=\"b\">{} ▶</span></figcaption>\
                 <div class=\"wipe\">{}{}<input type=\"range\" max=\"1000\" value=\"500\" aria-label=\"Where the wipe stands\"></div></figure>\n",
                escape(left),
                escape(right),
                image(left, first)?,
                image(right, second)?,
            ),
        })
    }
}

pub(super) fn escape(text: &str) -> String {
    printable(text)
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
}

fn paragraphs(class: &str, lines: &[String]) -> String {
    lines.iter().map(|line| format!("<p class=\"{class}\">{}</p>\n", escape(line))).collect()
}

fn table(table: &Table) -> String {
    let row = |tag: &str, cells: &[String]| {
        let cell = |(column, text): (usize, &String)| {
            let class = if column < table.word_columns { "word" } else { "figure" };
            format!("<{tag} class=\"{class}\">{}</{tag}>", escape(text))
        };
        format!("<tr>{}</tr>\n", cells.iter().enumerate().map(cell).collect::<String>())
    };
    let body: String = table.rows.iter().map(|cells| row("td", cells)).collect();
    format!("<div class=\"wide\"><table>\n{}{body}</table></div>\n", row("th", &table.headings))
}

impl Report {
    /// The page: the answer, then the `chart`, the tables, the `figures` and the command.
    pub fn html(&self, chart: &str, figures: &[Figure]) -> Result<Vec<u8>> {
        let page = format!(
            "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
             <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
             <title>{title}, {date} (shadelab)</title>\n<style>\n{STYLE}</style>\n<main>\n\
             <h1>{title} <time>{date}</time></h1>\n\
             {findings}{warnings}{context}{chart}\n{tables}<div class=\"figures\">\n{figures}</div>\n\
             {notes}<h2>To reproduce it</h2>\n<pre>{command}</pre>\n</main>\n\
             <script>\n{SCRIPT}</script>\n</html>\n",
            title = escape(&self.title),
            date = text::today(),
            findings = paragraphs("finding", &self.findings),
            warnings = paragraphs("warning", &self.warnings),
            context = paragraphs("note", &self.context),
            tables = self.tables.iter().map(table).collect::<String>(),
            notes = paragraphs("note", &self.notes) + &paragraphs("note", &self.details),
            figures = figures.iter().map(Figure::html).collect::<Result<String>>()?,
            command = escape(&self.command),
        );
        Ok(page.into_bytes())
    }
}
