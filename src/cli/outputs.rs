//! Where a command's results go. All are checked before the work begins, and none may replace
//! anything that the user would miss.

use std::io::{BufReader, Read};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde::de::IgnoredAny;
use shadelab::import;
use shadelab::options::{Plan, scene_file, usage};
use shadelab::report::output::Output;

use super::flags::SceneFlags;
use super::terminal;

#[derive(Default)]
pub struct Outputs {
    /// Each with its extension, in lower case.
    files: Vec<(String, Output)>,
    json_file: Option<Output>,
    json_alone: bool,
    /// With its text.
    scene_file: Option<(Output, String)>,
}

fn checked(path: &Path, kinds: &[&str]) -> Result<(String, Output)> {
    let kind = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    ensure!(
        kinds.contains(&kind.as_str()),
        usage(format!(
            "cannot write {}: the name must end in .{}",
            path.display(),
            kinds.join(" or .")
        ))
    );
    Ok((kind, Output::check(path)?))
}

impl Outputs {
    /// Checks `files`, whose extensions must be among `kinds`, and `json`.
    pub fn new(files: &[PathBuf], kinds: &[&str], json: Option<&Path>) -> Result<Self> {
        let json_alone = json == Some(Path::new("-"));
        Ok(Self {
            files: files.iter().map(|path| checked(path, kinds)).collect::<Result<_>>()?,
            json_file: json.filter(|_| !json_alone).map(Output::check).transpose()?,
            json_alone,
            scene_file: None,
        })
    }

    /// Adds the scene file that `flags` ask for, and checks all against the files that `plan` reads.
    pub fn for_plan(mut self, plan: &Plan, flags: &SceneFlags) -> Result<Self> {
        if let Some(path) = &flags.save_scene {
            let (_, output) = checked(path, &["toml"])?;
            let text = scene_file::write(&plan.request(), output.folder())?;
            self.scene_file = Some((output, text));
        }
        self.spare(plan.files().iter().chain(&flags.scene))?;
        self.spare_other_files()?;
        Ok(self)
    }

    /// Has the scene file, if one was asked for, hold `plan` instead.
    pub fn change_scene(&mut self, plan: &Plan) -> Result<()> {
        if let Some((output, text)) = &mut self.scene_file {
            *text = scene_file::write(&plan.request(), output.folder())?;
        }
        Ok(())
    }

    fn all(&self) -> impl Iterator<Item = &Output> {
        let files = self.files.iter().map(|(_, output)| output);
        files.chain(&self.json_file).chain(self.scene_file.iter().map(|(output, _)| output))
    }

    /// Refuses any output that is one of the `inputs`, under whatever name.
    pub fn spare<'a>(&self, inputs: impl IntoIterator<Item = &'a PathBuf>) -> Result<()> {
        for input in inputs {
            if let Some(output) = self.all().find(|output| output.is_file_at(input)) {
                let (output, input) = (output.name.display(), input.display());
                return Err(usage(format!(
                    "cannot write {output}: that would destroy the input {input}. Choose another name"
                )));
            }
        }
        Ok(())
    }

    /// Refuses two outputs in one place, and JSON or a scene over a file that holds something else.
    pub fn spare_other_files(&self) -> Result<()> {
        let refuse = |output: &Output, cause: &str| {
            usage(format!("cannot write {}: {cause}. Choose another name", output.name.display()))
        };
        for (index, output) in self.all().enumerate() {
            if self.all().take(index).any(|earlier| earlier.is_file_at(&output.name)) {
                return Err(refuse(output, "another output goes there too"));
            }
        }
        if let Some(output) = &self.json_file
            && let Some(old) = output.replaced_file()
        {
            let values =
                serde_json::Deserializer::from_reader(BufReader::new(import::decoded(old)));
            let mut values = values.into_iter::<IgnoredAny>();
            // A second value makes it a log or a list of numbers, and not one document.
            if values.next().is_some_and(|first| first.is_err()) || values.next().is_some() {
                return Err(refuse(output, "that would destroy a file that is not JSON"));
            }
        }
        if let Some((output, _)) = &self.scene_file
            && let Some(old) = output.replaced_file()
        {
            let mut text = String::new();
            if import::decoded(old).read_to_string(&mut text).is_err()
                || !scene_file::is_scene(&text)
            {
                return Err(refuse(output, "that would destroy a file that is not a scene"));
            }
        }
        Ok(())
    }

    /// Writes the scene file, if one was asked for.
    fn save_scene(&self) -> Result<()> {
        self.scene_file.iter().try_for_each(|(file, text)| file.write(text.as_bytes()))
    }

    /// Prints `text` or `json`, then writes each file with what `make` gives for its extension.
    /// Printing comes first, so that figures are not lost with a file that fails.
    pub fn deliver(
        &self,
        text: &str,
        json: &[u8],
        make: impl Fn(&str) -> Result<Vec<u8>>,
    ) -> Result<()> {
        terminal::print(if self.json_alone { json } else { text.as_bytes() })?;
        self.json_file.iter().try_for_each(|file| file.write(json))?;
        self.files.iter().try_for_each(|(kind, file)| file.write(&make(kind)?))?;
        self.save_scene()
    }
}
