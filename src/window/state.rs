//! All that the user has chosen, as plain data.

use std::path::PathBuf;

use glam::DQuat;

use super::lessons;
use crate::measure::advice::Question;
use crate::options::Plan;
use crate::scene::lightmap::BakeTarget;
use crate::scene::mesh::Units;
use crate::scene::{
    Camera, CameraChoice, Compare, Light, LightKind, LightingModel, LightingStage, MeshSource,
    Mistake, Setup, World,
};

/// What the interface asks for that is more than a change to the state.
#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    Open {
        path: PathBuf,
        as_ramp: bool,
    },
    /// An earlier plan has come back, and its models may have been saved since.
    ReloadModels,
    /// Start the search for cheaper lighting, or stop it.
    Advise,
    SavePng,
    SaveScene,
    CopyCommand,
}

/// A message for the user.
#[derive(Clone)]
pub struct Notice {
    pub text: String,
    pub is_error: bool,
}

#[derive(Clone, Default)]
pub struct EditorState {
    /// What the user wants to see. The picture lags behind it while it loads.
    pub plan: Plan,
    /// Which set-up the controls change: 0 for the first, and then those of `plan.versus`.
    pub editing: usize,
    pub paused: bool,
    pub vsync: bool,
    pub quit: bool,
    pub hide_panel: bool,
    pub show_keys: bool,
    pub show_lobes: bool,
    pub question: Question,
    /// Whether W, A, S, D, Q and E move the camera, and a drag turns it where it stands.
    pub flying: bool,
    pub lesson: Option<usize>,
    /// The path being typed.
    pub path: String,
    /// The text that the listed nodes' names must contain.
    pub node_filter: String,
    pub notice: Option<Notice>,
    /// What is still to be done for this frame.
    pub actions: Vec<Action>,
    /// The camera as it was before the user moved it.
    before_moving: Option<CameraChoice>,
    /// The user's own plan, while the tour shows others.
    before_tour: Option<Plan>,
    /// The same, while a mistake is shown.
    before_mistake: Option<Plan>,
    /// The models and stages that made way for a pinned pair.
    before_pin: Option<(Vec<LightingModel>, Vec<LightingStage>)>,
    /// The models that made way for a wipe.
    shelved_models: Vec<LightingModel>,
}

impl EditorState {
    /// Starts afresh from `plan`, and edits its last set-up.
    pub fn open_plan(&mut self, plan: Plan) {
        (self.editing, self.plan, self.lesson) = (plan.versus.len(), plan, None);
        (self.before_tour, self.before_mistake, self.before_pin) = (None, None, None);
        self.before_moving = None;
        self.shelved_models.clear();
    }

    /// Whether the plan has set-ups that were pinned or given by `--vs`.
    pub fn is_pinned(&self) -> bool {
        !self.plan.versus.is_empty()
    }

    /// The set-up that the controls change.
    pub fn edited_mut(&mut self) -> &mut Setup {
        let index = self.editing.min(self.plan.versus.len());
        self.plan.setups_mut().nth(index).expect("the first set-up is always there")
    }

    /// Keeps the last cell as A, and starts to edit a copy of it as B.
    pub fn pin(&mut self) {
        let plan = &mut self.plan;
        let (models, stages) = (plan.models(), plan.stages());
        plan.set_models(models.last().cloned().into_iter().collect());
        plan.set_stages(stages.last().copied().into_iter().collect());
        (plan.versus, plan.presentation.mistake) = (vec![plan.first.clone()], None);
        (self.editing, self.before_pin) = (1, Some((models, stages)));
    }

    /// Pins these two as A and B, and wipes between them.
    pub fn show_in_wipe(&mut self, [a, b]: [Setup; 2]) {
        if !self.is_pinned() {
            self.pin();
        }
        (self.plan.first, self.plan.versus, self.editing) = (a, vec![b], 1);
        (self.plan.presentation.compare, self.paused) = (Compare::Wipe, true);
    }

    /// Goes on with the edited set-up alone, in the grid that there was before.
    pub fn unpin(&mut self) {
        let kept = self.edited_mut().clone();
        let (mut models, stages) = self.before_pin.take().unwrap_or_default();
        if !models.iter().any(|model| model.name == kept.settings.model.name) {
            models.push(kept.settings.model.clone());
        }
        self.plan = Plan { first: kept, versus: Vec::new(), ..self.plan.clone() };
        self.plan.set_models(models);
        self.plan.set_stages(stages);
        self.leave_pair_view_if_alone();
        self.actions.push(Action::ReloadModels);
    }

    /// A wipe or a difference needs two set-ups.
    pub fn leave_pair_view_if_alone(&mut self) {
        if self.plan.count() < 2 {
            self.plan.presentation.compare = Compare::Grid;
        }
    }

    /// Changes the edited set-up's mesh. Unless it is to line up with another, it is framed afresh.
    pub fn set_mesh(&mut self, source: MeshSource) {
        let mut setup = self.edited_mut().clone();
        setup.world.mesh.set_source(source);
        (setup.world.mesh.subdivide, setup.world.mesh.max_edge) = (0, None);
        if self.is_pinned() && self.editing > 0 {
            self.plan.line_up(&mut setup);
        }
        let world = &mut setup.world;
        let is_same = world.mesh.source == self.edited_mut().world.mesh.source;
        let both_built_in =
            world.mesh.file().is_none() && self.edited_mut().world.mesh.file().is_none();
        if !is_same {
            setup.settings.stage_of.clear();
        }
        // A pinned pair of built-in meshes keeps its common view, as a mesh that is read again does.
        if !(is_same || world.mesh.fit_to.is_some() || both_built_in && self.is_pinned()) {
            if world.units == Units::File || world.file_lights {
                world.set_lights(World::default().lights);
            }
            (world.camera, world.units) = Default::default();
            setup.settings.bake.lightmap.clear();
            (self.before_moving, self.node_filter) = Default::default();
        }
        *self.edited_mut() = setup;
        self.plan.fit_first_as_the_others();
    }

    /// Whether the controls change a set-up, or a column of the grid, that has the baked stage.
    pub fn edits_baked_stage(&mut self) -> bool {
        let in_grid = !self.is_pinned() && self.plan.stages().contains(&LightingStage::Baked);
        in_grid || self.edited_mut().settings.has_baked_stage()
    }

    /// Gives the edited set-up a lightmap of the user's, and the stage that shows it.
    pub fn set_lightmap(&mut self, images: Vec<PathBuf>) {
        let bake = &mut self.edited_mut().settings.bake;
        if images.len() == 1 && bake.encoding.reads_second_image() {
            bake.encoding = Default::default();
        }
        (bake.lightmap, bake.target) = (images, BakeTarget::Lightmap);
        if self.is_pinned() {
            self.edited_mut().settings.stage = LightingStage::Baked;
        } else if !self.plan.stages().contains(&LightingStage::Baked) {
            self.plan.other_stages.push(LightingStage::Baked);
        }
    }

    /// Puts `model` wherever one of its name is. Returns whether there was one.
    pub fn replace_model(&mut self, model: &LightingModel) -> bool {
        let same_name = self.plan.models_mut().filter(|old| old.name == model.name);
        same_name.map(|old| *old = model.clone()).count() > 0
    }

    /// Shows `model`: in the edited set-up if one is pinned, and otherwise in a row of its own.
    pub fn add_model(&mut self, model: LightingModel) {
        let was_there = self.replace_model(&model);
        if self.is_pinned() {
            self.edited_mut().settings.model = model;
        } else if !was_there {
            self.plan.other_models.push(model);
        }
    }

    /// Gives the edited set-up this `camera`. Every set-up that had the same one follows, so that a
    /// pair stays comparable.
    pub fn choose_camera(&mut self, camera: CameraChoice) {
        let before = self.edited_mut().world.clone();
        for Setup { world, .. } in self.plan.setups_mut() {
            // One that differs only in its field of view keeps that.
            let fov =
                if world.camera.fov == before.camera.fov { camera.fov } else { world.camera.fov };
            let is_alike =
                CameraChoice { fov: before.camera.fov, ..world.camera.clone() } == before.camera;
            let has_file = world.mesh.file().is_some() || camera.from_file.is_none();
            if is_alike && has_file && world.units == before.units {
                world.camera = CameraChoice { fov, ..camera.clone() };
            }
        }
        self.before_moving = None;
    }

    /// The same, in a way that [`Self::reset_camera`] undoes.
    pub fn move_camera(&mut self, camera: CameraChoice) {
        let start = self.before_moving.take().unwrap_or(self.edited_mut().world.camera.clone());
        self.choose_camera(camera);
        self.before_moving = Some(start);
    }

    /// Takes the camera back to where it started, or from there to where it frames the mesh.
    pub fn reset_camera(&mut self) {
        let start = self.before_moving.take().unwrap_or_default();
        self.choose_camera(start);
    }

    /// Gives the edited set-up these `lights`: its own, moved. Those of the others that stood in the
    /// same places follow.
    pub fn move_lights(&mut self, lights: Vec<Light>) {
        let before = self.edited_mut().world.clone();
        for Setup { world, .. } in self.plan.setups_mut() {
            if (world.file_lights, &world.lights) == (before.file_lights, &before.lights) {
                world.set_lights(lights.clone());
            } else if !world.file_lights && !before.file_lights {
                for ((own, before), after) in
                    world.lights.iter_mut().zip(&before.lights).zip(&lights)
                {
                    if own.vector == before.vector {
                        own.vector = after.vector;
                    }
                }
            }
        }
    }

    /// Turns the lights about the line of sight of `camera`, so that the side we see stays lit. A
    /// file's lights belong to its mesh, and stay. So do all lights while any are baked.
    pub fn circle_lights(&mut self, camera: &Camera, angle: f32) {
        if self.plan.setups().iter().any(|setup| setup.settings.bakes()) {
            return;
        }
        let turn = DQuat::from_axis_angle(-camera.forward(), angle.into());
        let units = self.edited_mut().world.units;
        for Setup { world, .. } in self.plan.setups_mut().filter(|it| !it.world.file_lights) {
            for light in &mut world.lights {
                let vector = light.vector.as_dvec3();
                light.vector = match light.kind {
                    LightKind::Directional => turn * vector,
                    _ if world.units == units => camera.target + turn * (vector - camera.target),
                    _ => continue,
                }
                .as_vec3();
                if light.kind == LightKind::Spot {
                    light.cone.direction = turn.as_quat() * light.cone.direction;
                }
            }
        }
    }

    /// Opens a step of the tour, or leaves the tour.
    pub fn go_to(&mut self, lesson: Option<usize>) {
        if let Some(lesson) = lesson {
            let own = std::mem::replace(&mut self.plan, lessons::plan(lesson));
            if self.lesson.is_none() {
                self.before_tour = Some(own);
            }
        } else if let Some(own) = self.before_tour.take() {
            self.plan = own;
            self.actions.push(Action::ReloadModels);
        }
        (self.lesson, self.hide_panel, self.notice) = (lesson, false, None);
        self.before_moving = None;
    }

    /// Brings the plan that shows `mistake` best, or if it is shown, gives the user's own back.
    pub fn toggle_mistake(&mut self, mistake: Mistake) {
        let shown = self.plan.presentation.mistake.take();
        if shown.is_none() {
            self.before_mistake = Some(self.plan.clone());
        }
        if shown != Some(mistake) {
            self.plan = lessons::mistake_plan(mistake);
        } else if let Some(own) = self.before_mistake.take() {
            self.plan = own;
            self.actions.push(Action::ReloadModels);
        }
        self.leave_pair_view_if_alone();
    }

    /// Changes the comparison, and gives it the two set-ups that it needs.
    pub fn set_compare(&mut self, compare: Compare) {
        let (plan, mut models) = (&mut self.plan, Vec::new());
        if plan.presentation.compare == Compare::Wipe {
            models = std::mem::take(&mut self.shelved_models);
            models.retain(|shelved| plan.models().iter().all(|model| model.name != shelved.name));
        }
        models.extend(plan.models());
        plan.set_models(models.clone());
        if compare != Compare::Grid && plan.count() < 2 {
            plan.set_stages(Plan::demo().stages());
        }
        // A wipe is for looking closely at one mesh.
        self.shelved_models.clear();
        if compare == Compare::Wipe && !plan.other_stages.is_empty() && plan.versus.is_empty() {
            plan.set_models(models.split_off(models.len() - 1));
            self.shelved_models = models;
        }
        plan.presentation.compare = compare;
        self.actions.push(Action::ReloadModels);
    }
}
