//! The set-ups that a command line, a scene file or the window asks for.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use anyhow::{Error, Result, anyhow, ensure};

use super::given::{apply, difference};
use super::value::Value;
use super::{Given, Request, SceneOption, label, shell, table, usage};
use crate::scene::experiment::{Entry, Group, SetupId};
use crate::scene::{
    Compare, Experiment, LightingModel, LightingStage, Presentation, Setup, limits, parse,
};

/// Which set-ups are compared with which.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pairing {
    /// Each model's later stages with its first. With one stage, or with `--vs`, all with the first.
    ByModel,
    /// All with the first.
    WithFirst,
}

/// Every model at every stage, and then any further set-ups.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Plan {
    /// The first model at the first stage.
    pub first: Setup,
    /// The further models.
    pub other_models: Vec<LightingModel>,
    /// The further stages.
    pub other_stages: Vec<LightingStage>,
    /// The set-ups of `--vs`.
    pub versus: Vec<Setup>,
    /// How they are shown.
    pub presentation: Presentation,
}

impl Plan {
    /// The default world, with the built-in models of these names at these `stages`.
    pub fn grid(models: &[&str], stages: &[LightingStage]) -> Self {
        let mut plan = Self::default();
        plan.set_models(models.iter().copied().flat_map(LightingModel::named).collect());
        plan.set_stages(stages.to_vec());
        plan
    }

    /// What the demo shows.
    pub fn demo() -> Self {
        let stages = [LightingStage::Vertex, LightingStage::Pixel];
        Self::grid(&["lambert", "half-lambert", "blinn-phong"], &stages)
    }

    /// One set-up alone.
    pub fn of(setup: &Setup) -> Self {
        Self { first: setup.clone(), ..Default::default() }
    }

    /// The models.
    pub fn models(&self) -> Vec<LightingModel> {
        [&self.first.settings.model].into_iter().chain(&self.other_models).cloned().collect()
    }

    /// The stages.
    pub fn stages(&self) -> Vec<LightingStage> {
        [&[self.first.settings.stage], &self.other_stages[..]].concat()
    }

    /// Sets the models, unless there are none.
    pub fn set_models(&mut self, mut models: Vec<LightingModel>) {
        if !models.is_empty() {
            (self.first.settings.model, self.other_models) = (models.remove(0), models);
        }
    }

    /// Sets the stages, unless there are none.
    pub fn set_stages(&mut self, mut stages: Vec<LightingStage>) {
        if !stages.is_empty() {
            (self.first.settings.stage, self.other_stages) = (stages.remove(0), stages);
        }
    }

    /// The first set-up, and those of `--vs`.
    pub fn setups_mut(&mut self) -> impl Iterator<Item = &mut Setup> {
        [&mut self.first].into_iter().chain(&mut self.versus)
    }

    /// Every model that it names, as often as it does.
    pub fn models_mut(&mut self) -> impl Iterator<Item = &mut LightingModel> {
        let setups = [&mut self.first].into_iter().chain(&mut self.versus);
        setups.map(|setup| &mut setup.settings.model).chain(&mut self.other_models)
    }

    /// How many set-ups it makes.
    pub fn count(&self) -> usize {
        (1 + self.other_models.len()) * (1 + self.other_stages.len()) + self.versus.len()
    }

    /// This plan with each of the `requests` applied in turn, and checked. The set-ups of `--vs`
    /// are the last ones asked for, and start from the first set-up as it is in the end. Where
    /// there are any, the default is only this plan's last model, per pixel.
    pub fn with(mut self, requests: &[Request]) -> Result<Self> {
        let versus =
            requests.iter().rev().map(|request| &request.versus).find(|list| !list.is_empty());
        if versus.is_some() {
            self.set_models(self.models().pop().into_iter().collect());
            self.set_stages(vec![LightingStage::Pixel]);
        }
        for Request { options, .. } in requests {
            self.set_models(list(options, "model")?);
            self.set_stages(list(options, "stage")?);
            apply(table::SETUP.iter().filter(|it| !is_list(it)), options, &mut self.first)?;
            apply(&*table::PRESENTATION, options, &mut self.presentation)?;
        }
        let all_given = || requests.iter().rev().flat_map(|request| &request.options);
        self.grid_setups()
            .iter()
            .try_for_each(Setup::check)
            .map_err(|error| locate(error, all_given()))?;

        if let Some(versus) = versus {
            self.versus =
                versus.iter().map(|options| self.further_setup(options)).collect::<Result<_>>()?;
            self.fit_first_as_the_others();
        }
        self.check().map_err(|error| locate(error, all_given()))?;
        Ok(self)
    }

    fn further_setup(&self, options: &[Given]) -> Result<Setup> {
        for given in options.iter().filter(|given| matches!(given.name, "model" | "stage")) {
            if items(given).len() > 1 || given.value.eq_ignore_ascii_case("all") {
                return Err(given.blame(anyhow!("each further set-up needs a --vs of its own")));
            }
        }
        let mut setup = self.first.clone();
        apply(&*table::SETUP, options, &mut setup)?;
        if options.iter().all(|given| given.name != "fit-to") {
            self.line_up(&mut setup);
        }
        setup.check().map_err(|error| locate(error, options.iter()))?;
        Ok(setup)
    }

    /// Has another mesh file, or other nodes, centred and scaled as the first file is, so that
    /// levels of detail line up.
    pub fn line_up(&self, setup: &mut Setup) {
        let (first, mesh) = (&self.first.world.mesh, &mut setup.world.mesh);
        if mesh.file().is_some() && !mesh.has_nodes_of(first) {
            mesh.fit_to = first.fit_to.as_ref().or(first.file()).cloned();
        }
    }

    /// Meshes are lined up by the whole of the first file, so then its own nodes must be too.
    pub fn fit_first_as_the_others(&mut self) {
        let first = self.first.world.mesh.clone();
        let is_lined_up = |it: &Setup| it.world.mesh.fit_to.as_ref() == first.file();
        if first.chooses_nodes() && first.fit_to.is_none() && self.versus.iter().any(is_lined_up) {
            let meshes = self.setups_mut().map(|setup| &mut setup.world.mesh);
            for mesh in meshes.filter(|mesh| mesh.has_nodes_of(&first) && mesh.fit_to.is_none()) {
                mesh.fit_to = first.file().cloned();
            }
        }
    }

    /// Refuses a plan that cannot be drawn, naming the flag at fault.
    pub fn check(&self) -> Result<()> {
        let count = self.count();
        ensure!(
            count <= limits::MAX_SETUPS,
            "{count} set-ups is past the limit of {}",
            limits::MAX_SETUPS
        );
        let setups = self.setups();
        setups.iter().try_for_each(Setup::check)?;
        let mut meshes = Vec::new();
        for mesh in setups.iter().map(|setup| &setup.world.mesh) {
            meshes.extend((!meshes.contains(&mesh)).then_some(mesh));
        }
        let triangles = meshes
            .iter()
            .map(|mesh| u64::from(mesh.known_triangles().unwrap_or(0)) << (2 * mesh.subdivide));
        limits::check_all_triangles(triangles.sum())?;

        let Presentation { compare, wipe, mistake, .. } = self.presentation;
        ensure!((0.0..=1.0).contains(&wipe), "--wipe is from 0 to 1");
        ensure!(
            compare == Compare::Grid || mistake.is_some() || count >= 2,
            "--compare needs two set-ups, such as --stage vertex,pixel"
        );
        Ok(())
    }

    fn grid_setups(&self) -> Vec<Setup> {
        let mut setups = Vec::new();
        for model in self.models() {
            for stage in self.stages() {
                setups.push(
                    self.first.changed(|it| {
                        (it.settings.model, it.settings.stage) = (model.clone(), stage)
                    }),
                );
            }
        }
        setups
    }

    /// All of its set-ups, in order.
    pub fn setups(&self) -> Vec<Setup> {
        [self.grid_setups(), self.versus.clone()].concat()
    }

    /// The labelled set-ups, and the pairs to compare.
    pub fn experiment(&self, pairing: Pairing) -> Experiment {
        let setups = self.setups();
        let by_model =
            pairing == Pairing::ByModel && self.versus.is_empty() && !self.other_stages.is_empty();
        let group_size = if by_model { self.stages().len() } else { setups.len() };
        let mut labels = label::labels(&setups, "model").into_iter().enumerate();
        let group = |setups: &[Setup]| {
            let names = label::labels(
                setups,
                if by_model || setups.len() == 1 { "stage" } else { "model" },
            );
            let entry = |((setup, name), (index, label)): ((&Setup, String), (usize, String))| {
                Entry { id: SetupId(index), label, name, setup: setup.clone() }
            };
            Group { entries: setups.iter().zip(names).zip(&mut labels).map(entry).collect() }
        };
        Experiment { groups: setups.chunks(group_size).map(group).collect() }
    }

    /// The models and stages, and whatever else differs from its default.
    pub fn request(&self) -> Request {
        let names: Vec<String> = self.models().into_iter().map(|model| model.name).collect();
        let mut options: Vec<Given> = match names.iter().any(|name| name.contains(',')) {
            true => names.iter().map(|name| Given::new("model", name)).collect(),
            false => vec![Given::new("model", names.join(","))],
        };
        let stages: Vec<&str> = self.stages().into_iter().map(LightingStage::name).collect();
        options.push(Given::new("stage", stages.join(",")));
        options.extend(difference(
            table::SETUP.iter().filter(|it| !is_list(it)),
            &Setup::default(),
            &self.first,
        ));
        options.extend(difference(
            &*table::PRESENTATION,
            &Presentation::default(),
            &self.presentation,
        ));
        Request {
            options,
            versus: self.versus.iter().map(|setup| self.changes_for(setup)).collect(),
        }
    }

    /// The value of `--vs` that gives `setup`.
    pub fn versus_for(&self, setup: &Setup) -> String {
        shell::versus(&self.changes_for(setup))
    }

    /// The options of the `--vs` that gives `setup`.
    fn changes_for(&self, setup: &Setup) -> Vec<Given> {
        let mut options = difference(&*table::SETUP, &self.first, setup);
        options.retain(|given| given.name != "fit-to");
        let mesh = &setup.world.mesh;
        let unasked = self.first.changed(|it| {
            if it.world.mesh.source != mesh.source {
                it.world.mesh.set_source(mesh.source.clone());
            }
            it.world.mesh.nodes = mesh.nodes.clone();
            it.world.mesh.without_nodes = mesh.without_nodes.clone();
            self.line_up(it);
        });
        if unasked.world.mesh.fit_to != mesh.fit_to {
            options.push(Given::new("fit-to", mesh.fit_to.text()));
        }
        options
    }

    /// `shadelab`, then `words`, then the flags that give this plan again.
    pub fn command(&self, words: &[&str]) -> String {
        shell::command(words, &self.request())
    }

    /// The files that it names itself. Its meshes may name more.
    pub fn files(&self) -> Vec<PathBuf> {
        let mut files = Vec::new();
        for setup in self.setups() {
            files.extend(setup.settings.model.files().map(Path::to_owned));
            files.extend(setup.settings.bake.encoding.file.files().map(Path::to_owned));
            for option in table::SETUP.iter() {
                files.extend(
                    option
                        .get(&setup)
                        .into_iter()
                        .filter(|it| (option.about.is_path)(it))
                        .map(PathBuf::from),
                );
            }
        }
        files
    }
}

/// Whether the first set-up's `option` takes a list, and so makes several set-ups.
fn is_list(option: &SceneOption<Setup>) -> bool {
    matches!(option.about.name, "model" | "stage")
}

/// The items of a list with commas between them.
pub(super) fn items(given: &Given) -> Vec<Given> {
    // A file's name may have a comma in it.
    if Path::new(&given.value).is_file() {
        return vec![given.clone()];
    }
    let text = given.value.to_string_lossy();
    let item = |item: &str| Given { value: item.trim().into(), ..given.clone() };
    text.trim().trim_end_matches(',').split(',').map(item).collect()
}

/// All that is listed under the option `name`.
fn list<V: Value>(options: &[Given], name: &str) -> Result<Vec<V>> {
    let mut values = Vec::new();
    for item in options.iter().filter(|given| given.name == name).flat_map(items) {
        let names: Vec<String> = match name {
            _ if !parse::is_name(&item.value.to_string_lossy(), "all") => {
                vec![item.value.to_string_lossy().into()]
            }
            "model" => LightingModel::built_in().into_iter().map(|model| model.name).collect(),
            _ => V::choices().into_iter().map(String::from).collect(),
        };
        for name in names {
            values.push(V::parse(OsStr::new(&name)).map_err(|error| item.blame(error))?);
        }
    }
    Ok(values)
}

/// Adds to a failed check the place of the flag that it names, or failing that of any that was given.
fn locate<'a>(error: Error, given: impl Iterator<Item = &'a Given>) -> Error {
    let (message, given) = (format!("{error:#}"), given.collect::<Vec<_>>());
    let named = given.iter().filter_map(|it| Some((message.find(&format!("--{} ", it.name))?, it)));
    let culprit = named.min_by_key(|&(position, _)| position).map(|(_, it)| it).or(given.last());
    match culprit.and_then(|given| given.place.as_ref()) {
        Some(place) => usage(format!("{place}: {message}")),
        None => usage(message),
    }
}
