//! Which set-up goes in which cell, and under which words.

use egui::Color32;
use glam::{UVec2, uvec2};

use super::theme::{self, ALARM, SERIES, SOFT_INK};
use crate::options::asset_name;
use crate::scene::experiment::{Entry, Group, SetupId};
use crate::scene::text::printable;
use crate::scene::{Compare, Experiment, LightingStage, Mistake, Presentation, Setup};

/// A longer row of set-ups is wrapped.
const MOST_COLUMNS: usize = 4;

/// What one cell shows.
#[derive(Clone, Debug)]
pub struct Subject {
    /// The experiment's set-up that it is, unless it shows a mistake.
    pub id: Option<SetupId>,
    /// What is drawn, with any term or mistake applied.
    pub setup: Setup,
    /// The words above it.
    pub heading: String,
    /// Smaller words after those.
    pub detail: &'static str,
    /// The colour of its heading and its time.
    pub color: Color32,
    /// Words over the cell itself.
    pub note: Option<String>,
}

/// Cells side by side.
#[derive(Clone, Debug)]
pub struct Row {
    /// Its name.
    pub title: String,
    /// A sentence under that.
    pub summary: String,
    /// Its cells. A wipe or a difference has two.
    pub subjects: Vec<Subject>,
}

impl Row {
    /// Says that the mistake in this row's second cell changes nothing.
    pub fn mark_unchanged(&mut self, mistake: Mistake) {
        let wrong = &mut self.subjects[1];
        (wrong.heading, wrong.detail, wrong.color) = ("No change".into(), "", SOFT_INK);
        wrong.note = Some(format!("To show, this mistake needs {}.", mistake.needs()));
    }
}

/// An experiment as rows of cells.
#[derive(Clone, Debug)]
pub struct Arrangement {
    /// The rows.
    pub rows: Vec<Row>,
    /// How they are presented.
    pub presentation: Presentation,
}

impl Arrangement {
    /// A row for each group, or for each pair that is wiped or subtracted.
    pub fn new(experiment: &Experiment, presentation: Presentation) -> Self {
        let mut rows = match presentation.mistake {
            Some(mistake) => mistake_rows(experiment, mistake),
            None => {
                let rows = |group| group_rows(experiment, group, presentation.compare);
                experiment.groups.iter().flat_map(rows).collect()
            }
        };
        for subject in rows.iter_mut().flat_map(|row| &mut row.subjects) {
            presentation.term.isolate(&mut subject.setup);
        }
        Self { rows, presentation }
    }

    /// The cells, row by row.
    pub fn subjects(&self) -> impl Iterator<Item = &Subject> {
        self.rows.iter().flat_map(|row| &row.subjects)
    }

    /// Whether its passes can draw `other` too: the two differ only in what can change each frame.
    pub fn serves(&self, other: &Self) -> bool {
        let moves_into = |(own, other): (&Subject, &Subject)| {
            own.setup.changed(|it| it.move_as(&other.setup)) == other.setup
        };
        self.has_shape_of(other)
            && Presentation { wipe: other.presentation.wipe, ..self.presentation }
                == other.presentation
            && self.subjects().zip(other.subjects()).all(moves_into)
    }

    /// Whether each of its rows has as many cells as that of `other`.
    pub(super) fn has_shape_of(&self, other: &Self) -> bool {
        let length = |row: &Row| row.subjects.len();
        self.rows.iter().map(length).eq(other.rows.iter().map(length))
    }

    /// The size of a cell: as high as the highest picture, and as wide as the widest at that height.
    pub fn cell_size(&self) -> UVec2 {
        let sizes = || self.subjects().map(|subject| subject.setup.settings.size());
        let height = sizes().map(|size| size.y).max().unwrap_or(1);
        uvec2(sizes().map(|size| width_at(size, height)).max().unwrap_or(1), height)
    }
}

/// The width of a picture of `size`, once it is scaled to `height`.
pub(super) fn width_at(size: UVec2, height: u32) -> u32 {
    (f64::from(size.x) * f64::from(height) / f64::from(size.y)).round().max(1.0) as u32
}

fn group_rows(experiment: &Experiment, group: &Group, compare: Compare) -> Vec<Row> {
    let (entries, baseline) = (&group.entries, group.baseline());
    let row = |entries: &[&Entry]| {
        let subjects = entries.iter().map(|entry| subject(entry)).collect();
        match group.shares_model() {
            true => model_row(&baseline.setup, subjects),
            false => Row { title: asset_name(experiment), summary: String::new(), subjects },
        }
    };
    let only_models_differ = entries.iter().all(|entry| {
        entry.setup.changed(|it| it.settings.model = baseline.setup.settings.model.clone())
            == baseline.setup
    });
    let only_stages_differ = entries.iter().all(is_named_by_stage);
    match compare {
        // Models run down the page, as they do when there are several stages.
        Compare::Grid if only_models_differ && !group.shares_model() => {
            let own_row = |entry: &Entry| {
                let (heading, detail) = stage_heading(entry.setup.settings.stage);
                let color = SERIES[entry.setup.settings.stage as usize];
                let row = model_row(
                    &entry.setup,
                    vec![Subject { heading, detail, color, ..subject(entry) }],
                );
                Row { title: entry.name.clone(), ..row }
            };
            entries.iter().map(own_row).collect()
        }
        Compare::Grid => {
            let columns = entries.len().div_ceil(entries.len().div_ceil(MOST_COLUMNS));
            entries.chunks(columns).map(|chunk| row(&Vec::from_iter(chunk))).collect()
        }
        _ => {
            let candidates =
                entries[1..].iter().take(if only_stages_differ { 1 } else { usize::MAX });
            candidates.map(|candidate| row(&[baseline, candidate])).collect()
        }
    }
}

/// For each set-up, per pixel: the right picture, and then the wrong one.
fn mistake_rows(experiment: &Experiment, mistake: Mistake) -> Vec<Row> {
    let mut rows: Vec<Row> = Vec::new();
    for entry in experiment.entries() {
        let setup = entry.setup.changed(|it| it.settings.stage = LightingStage::Pixel);
        if rows.iter().any(|row| row.subjects[0].setup == setup) {
            continue;
        }
        let right = Subject {
            id: None,
            setup,
            heading: "Right".into(),
            detail: "",
            color: SERIES[2],
            note: None,
        };
        let wrong = Subject {
            setup: right.setup.changed(|it| mistake.commit(it)),
            heading: "Wrong".into(),
            detail: mistake.explanation()[0],
            color: ALARM,
            ..right.clone()
        };
        let mut row = model_row(&entry.setup, vec![right, wrong]);
        if !is_named_by_stage(entry) {
            row.title = entry.label.clone();
        }
        if !mistake.applies_to(&entry.setup) {
            row.mark_unchanged(mistake);
        }
        rows.push(row);
    }
    rows
}

fn model_row(setup: &Setup, subjects: Vec<Subject>) -> Row {
    let model = &setup.settings.model;
    let summary = printable(model.tag("summary").unwrap_or_default()).into_owned();
    Row { title: printable(model.title()).into_owned(), summary, subjects }
}

fn is_named_by_stage(entry: &Entry) -> bool {
    entry.name == entry.setup.settings.stage.name()
}

fn subject(entry: &Entry) -> Subject {
    let (heading, detail) = match is_named_by_stage(entry) {
        true => stage_heading(entry.setup.settings.stage),
        false => (entry.name.clone(), ""),
    };
    let (id, setup, color) = (Some(entry.id), entry.setup.clone(), theme::color_of(entry));
    Subject { id, setup, heading, detail, color, note: None }
}

fn stage_heading(stage: LightingStage) -> (String, &'static str) {
    let (heading, detail) = match stage {
        LightingStage::Vertex => ("Per vertex", "lit at each vertex"),
        LightingStage::Pixel => ("Per pixel", "lit at each pixel"),
        LightingStage::Baked => ("Baked", "lit beforehand"),
        LightingStage::Mixed => ("Mixed", "lesser lights per vertex"),
        LightingStage::Deferred => ("Deferred", "lit from a G-buffer"),
    };
    (heading.into(), detail)
}
