//! A report as Markdown, fit for a comment on a pull request.

use super::text::{self, Report, Table};
use crate::scene::text::printable;

/// Keeps a name from being taken for formatting, a link, HTML or a mention.
fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for letter in printable(text).chars() {
        match letter {
            '&' => escaped += "&amp;",
            '<' => escaped += "&lt;",
            '>' => escaped += "&gt;",
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '#' | '$' | '@' => {
                escaped.extend(['\\', letter])
            }
            _ => escaped.push(letter),
        }
    }
    escaped
}

fn table(table: &Table) -> String {
    let row = |cells: &[String]| {
        format!("| {} |\n", cells.iter().map(|cell| escape(cell)).collect::<Vec<_>>().join(" | "))
    };
    let rule = (0..table.headings.len())
        .map(|column| if column < table.word_columns { "| --- " } else { "| ---: " });
    let body: String = table.rows.iter().map(|cells| row(cells)).collect();
    format!("{}{}|\n{body}\n", row(&table.headings), rule.collect::<String>())
}

impl Report {
    /// The answer, the tables and any warnings, with the rest folded away.
    pub fn markdown(&self) -> String {
        let list = |prefix: &str, lines: &[String]| -> String {
            lines.iter().map(|line| format!("- {prefix}{}\n", escape(line))).collect()
        };
        // An indented block cannot be closed by anything that the command holds.
        format!(
            "### {} ({})\n\n{}{}\n{}<details><summary>How it was measured</summary>\n\n{}{}\nTo reproduce it:\n\n    {}\n\n</details>\n",
            escape(&self.title),
            text::today(),
            list("", &self.findings),
            list("**Warning:** ", &self.warnings),
            self.tables.iter().map(table).collect::<String>(),
            list("", &self.context),
            list("", &self.notes) + &list("", &self.details),
            self.command,
        )
    }
}
