//! A report as one page that needs no other file.

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use image::RgbImage;

use super::text::{Report, Table};

const STYLE: &str = include_str!("../../assets/report.css");

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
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
    /// The page: the answer, then the `chart`, the tables, the `picture` and the command.
    pub fn html(&self, chart: &str, picture: &RgbImage) -> Result<Vec<u8>> {
        let page = format!(
            "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
             <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
             <title>shadelab: {title}</title>\n<style>\n{STYLE}</style>\n<main>\n<h1>{title}</h1>\n\
             {findings}{context}{chart}\n{tables}\
             <img alt=\"The scene at each stage\" src=\"data:image/png;base64,{picture}\">\n\
             {notes}<h2>To reproduce it</h2>\n<pre>{command}</pre>\n</main>\n</html>\n",
            title = self.title,
            findings = paragraphs("finding", &self.findings),
            context = paragraphs("note", &self.context),
            tables = self.tables.iter().map(table).collect::<String>(),
            notes = paragraphs("note", &self.notes),
            picture = BASE64_STANDARD.encode(super::png(picture)?),
            command = escape(&self.command),
        );
        Ok(page.into_bytes())
    }
}
