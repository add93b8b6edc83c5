//! Files that the user drops or types, and models that are saved again.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::state::EditorState;
use crate::import::{self, IMAGE_EXTENSIONS};
use crate::options::{Plan, scene_file};
use crate::scene::lightmap::Encoding;
use crate::scene::{EnvironmentSource, LightingModel, MeshSource, TextureSource};

/// Opens files into an [`EditorState`], and knows which ones to watch.
#[derive(Default)]
pub struct Files {
    /// The model that was last opened. It is watched even while it does not compile.
    pending_model: Option<String>,
    /// For each model, the files that its latest version names, even if that one failed.
    latest_files: BTreeMap<String, Vec<PathBuf>>,
    /// Every file that was opened.
    pub opened: BTreeSet<PathBuf>,
}

impl Files {
    /// Takes a scene, a mesh, a model, an environment, or an image for the texture or the ramp.
    pub fn open(&mut self, state: &mut EditorState, path: &Path, as_ramp: bool) -> Result<()> {
        self.opened.insert(path.into());
        let kind = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let is_image = IMAGE_EXTENSIONS.contains(&kind.as_str());
        match kind.as_str() {
            "toml" => state.open_plan(Plan::demo().with(&[scene_file::read(path)?])?),
            "glsl" => {
                let name = path.to_string_lossy().into_owned();
                self.pending_model = Some(name.clone());
                let file = self.read_model(&name)?;
                Self::show(state, file)?;
            }
            "exr" => state.set_lightmap(vec![path.into()]),
            "hdr" => {
                state.edited_mut().world.environment = Some(EnvironmentSource::File(path.into()))
            }
            _ if is_image && as_ramp => state.edited_mut().world.material.ramp = Some(path.into()),
            _ if is_image => {
                state.edited_mut().world.material.texture = Some(TextureSource::File(path.into()))
            }
            kind if import::EXTENSIONS.contains(&kind) => {
                state.set_mesh(MeshSource::File(path.into()))
            }
            _ => bail!(
                "cannot open {}: it is not a mesh (.{}), an image (.{}), an environment (.hdr), a lightmap (.exr), a model or an encoding (.glsl) or a scene (.toml)",
                path.display(),
                import::EXTENSIONS.join(", ."),
                IMAGE_EXTENSIONS.join(", .")
            ),
        }
        Ok(())
    }

    /// Puts a GLSL `file` to use as what it is: an encoding or a model.
    fn show(state: &mut EditorState, file: LightingModel) -> Result<()> {
        match Encoding::is_in(&file) {
            true => state.edited_mut().settings.bake.encoding = Encoding::new(file)?,
            false => state.add_model(file),
        }
        Ok(())
    }

    fn read_model(&mut self, name: &str) -> Result<LightingModel> {
        let files = self.latest_files.entry(name.into()).or_default();
        files.clear();
        import::model_noting_files(name, files)
    }

    /// Reads the models' files again. One that fails keeps its old text.
    pub fn reload_models(&mut self, state: &mut EditorState) -> Result<()> {
        let mut names: BTreeSet<String> =
            state.plan.models_mut().map(|model| model.name.clone()).collect();
        names.extend(state.plan.setups_mut().map(|it| it.settings.bake.encoding.file.name.clone()));
        names.extend(self.pending_model.clone());
        let mut outcome = Ok(());
        // Between an editor's two renames there is no file. Its return is another change.
        for name in
            names.iter().filter(|name| LightingModel::is_file(name) && Path::new(name).exists())
        {
            let reloaded = self.read_model(name).and_then(|file| {
                if self.pending_model.as_ref() == Some(name) {
                    return Self::show(state, file);
                }
                let encodings = state.plan.setups_mut().map(|it| &mut it.settings.bake.encoding);
                for encoding in encodings.filter(|encoding| encoding.file.name == *name) {
                    *encoding = Encoding::new(file.clone())?;
                }
                state.replace_model(&file);
                Ok(())
            });
            outcome = outcome.and(reloaded);
        }
        outcome
    }

    /// The files to watch while `shown` is on the screen.
    pub fn watched(&mut self, shown: &Plan) -> BTreeSet<PathBuf> {
        let models: Vec<LightingModel> = shown
            .setups()
            .into_iter()
            .flat_map(|it| [it.settings.model, it.settings.bake.encoding.file])
            .collect();
        let is_shown = |name: &String| models.iter().any(|model| model.name == *name);
        self.pending_model.take_if(|name| is_shown(name));
        self.latest_files
            .retain(|name, _| is_shown(name) || self.pending_model.as_ref() == Some(name));
        let own = models.iter().flat_map(LightingModel::files).map(Path::to_owned);
        own.chain(self.latest_files.values().flatten().cloned()).collect()
    }
}
