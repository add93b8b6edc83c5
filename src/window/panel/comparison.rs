//! Which set-ups are shown, and how they are set against each other.

use egui::Ui;

use crate::scene::{Compare, LightingModel, LightingStage, Mistake, Term};
use crate::window::state::EditorState;
use crate::window::widgets::{chip, choice, tight};

pub fn pin(ui: &mut Ui, state: &mut EditorState) {
    if !state.is_pinned() {
        if chip(ui, false, "Pin as A, and edit B") {
            state.pin();
        }
        return;
    }
    let editing = state.editing.min(state.plan.versus.len());
    for (index, letter) in (0..=state.plan.versus.len()).zip('A'..='Z') {
        if chip(ui, index == editing, &format!("Edit {letter}")) {
            state.editing = index;
        }
    }
    if chip(ui, false, "Unpin") {
        state.unpin();
    }
}

/// Adds `item` in its place among `all`, or removes it unless it is the last.
fn toggle<T: PartialEq + Clone>(chosen: &mut Vec<T>, item: &T, all: &[T]) {
    if !chosen.contains(item) {
        chosen.push(item.clone());
        chosen.sort_by_key(|one| all.iter().position(|other| other == one));
    } else if chosen.iter().any(|one| one != item) {
        chosen.retain(|one| one != item);
    }
}

/// Each chip adds or removes a row or a column. For a pinned set-up, it chooses the one it has.
pub fn models_and_stages(ui: &mut Ui, state: &mut EditorState) {
    let mut all = LightingModel::built_in();
    all.push(LightingModel::unlit());
    for model in state.plan.models_mut() {
        all.extend((!all.contains(model)).then(|| model.clone()));
    }
    let (pinned, edited) = (state.is_pinned(), state.edited_mut().settings.clone());
    let (mut models, mut stages) = match pinned {
        true => (vec![edited.model], vec![edited.stage]),
        false => (state.plan.models(), state.plan.stages()),
    };
    let model = ui.horizontal_wrapped(|ui| {
        all.iter().filter(|it| chip(ui, models.contains(it), it.title())).last()
    });
    let all_stages = LightingStage::NAMED.map(|(stage, _)| stage);
    let stage = tight(ui, |ui| {
        all_stages.iter().filter(|it| chip(ui, stages.contains(it), it.phrase())).last()
    });
    match (model.inner, stage) {
        (None, None) => return,
        (Some(model), _) if pinned => state.edited_mut().settings.model = model.clone(),
        (_, Some(&stage)) if pinned => state.edited_mut().settings.stage = stage,
        (Some(model), _) => {
            toggle(&mut models, model, &all);
            state.plan.set_models(models);
        }
        (_, Some(stage)) => {
            toggle(&mut stages, stage, &all_stages);
            state.plan.set_stages(stages);
            state.plan.presentation.mistake = None;
        }
    }
    state.leave_pair_view_if_alone();
}

pub fn view(ui: &mut Ui, state: &mut EditorState) {
    ui.horizontal(|ui| {
        if let Some(compare) = choice(ui, &Compare::NAMED, Some(state.plan.presentation.compare)) {
            state.set_compare(compare);
        }
        state.plan.presentation.wireframe ^=
            chip(ui, state.plan.presentation.wireframe, "wireframe");
    });
    tight(ui, |ui| {
        let term = &mut state.plan.presentation.term;
        *term = choice(ui, &Term::NAMED, Some(*term)).unwrap_or(*term);
    });
}

pub fn mistakes(ui: &mut Ui, state: &mut EditorState) {
    for (mistake, _) in Mistake::NAMED {
        if chip(ui, state.plan.presentation.mistake == Some(mistake), mistake.explanation()[0]) {
            state.toggle_mistake(mistake);
        }
    }
}
