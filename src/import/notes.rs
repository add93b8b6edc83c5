//! Collects what the user should hear about a file that did load.

use std::collections::BTreeSet;

/// Warnings, each kept once.
#[derive(Default)]
pub struct Notes {
    warnings: BTreeSet<String>,
    not_drawn: BTreeSet<String>,
    stand_ins: BTreeSet<String>,
}

impl Notes {
    /// Adds a line of its own.
    pub fn warn(&mut self, warning: String) {
        self.warnings.insert(warning);
    }

    /// Adds to the one line that lists what the file holds and the picture lacks.
    pub fn not_drawn(&mut self, what: &str) {
        if !self.not_drawn.contains(what) {
            self.not_drawn.insert(what.to_owned());
        }
    }

    /// Records what is drawn for something that is missing or unreadable.
    pub fn stand_in(&mut self, drawn: &str, missing: &str) {
        self.stand_ins.insert(format!("{drawn} in place of {missing}"));
    }

    /// A phrase for each stand-in.
    pub fn stand_ins(&self) -> Vec<String> {
        self.stand_ins.iter().cloned().collect()
    }

    /// The warnings, then the list of what is not drawn.
    pub fn into_lines(self) -> Vec<String> {
        let mut lines = Vec::from_iter(self.warnings);
        if !self.not_drawn.is_empty() {
            let list = Vec::from_iter(self.not_drawn).join(", ");
            lines.push(format!("not drawn: {list}"));
        }
        lines
    }
}
