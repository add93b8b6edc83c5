//! What the interface may read, and cannot change.

use super::live_cost::LiveCost;
use super::lobes::Lobes;
use super::viewer::Shown;
use crate::picture::Layout;
use crate::report;

pub struct Displayed<'a> {
    pub shown: &'a Shown,
    pub layout: Layout,
    pub cost: &'a LiveCost,
    pub lobes: &'a Lobes,
    /// What the meshes have left out.
    pub warnings: &'a [String],
    pub is_loading: bool,
}

impl Displayed<'_> {
    /// The last comparison of the paired run, in words.
    pub fn cost_sentence(&self) -> String {
        match &self.cost.bench {
            None => "Measuring…".into(),
            Some(Err(error)) => format!("{error:#}"),
            Some(Ok(bench)) => match bench.comparisons.last() {
                Some(last) => report::bench::sentence(&self.shown.lab.experiment, last),
                None => {
                    "Choose two stages or models, or pin this one, to compare their cost.".into()
                }
            },
        }
    }
}
