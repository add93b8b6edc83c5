//! What the commands share: opening a device, and delivering results.

use std::path::{Path, PathBuf};

use anyhow::Result;
use shadelab::gpu::validation::ValidationLog;
use shadelab::gpu::{Device, Instance};
use shadelab::import;
use shadelab::measure::{Lab, one_core};
use shadelab::report::output::Output;
use shadelab::scene::Scene;

use super::{terminal, usage};

/// The flags that every command takes.
pub struct Session {
    pub device: Option<String>,
    pub log: Option<ValidationLog>,
}

impl Session {
    /// Loads `scene` onto the chosen device.
    pub fn open(&self, scene: Scene) -> Result<Lab> {
        self.open_to_time(scene, true)
    }

    /// The same, with a CPU driver held to one core unless `all_cores` is set.
    pub fn open_to_time(&self, scene: Scene, all_cores: bool) -> Result<Lab> {
        // Starting a driver and reading a mesh each take a while, so they overlap.
        let open =
            || Device::open(&Instance::new(&[], self.log.as_ref())?, None, self.device.as_deref());
        let open = || if all_cores { Ok((open()?, false)) } else { one_core::open(open) };
        let (content, device) = rayon::join(|| import::content(&scene, None), open);
        let (content, (device, one_core)) = (content?, device?);
        device.remarks.iter().for_each(|line| terminal::note(&format!("note: {line}")));
        content.warnings().iter().for_each(|line| terminal::note(&format!("warning: {line}")));
        Ok(Lab { one_core, ..Lab::new(&device, scene, content)? })
    }
}

/// Where a command's results go. All are checked before the work begins.
pub struct Outputs {
    /// Each with its extension, in lower case.
    files: Vec<(String, Output)>,
    json_file: Option<Output>,
    json_alone: bool,
}

impl Outputs {
    /// Checks `files`, whose extensions must be among `kinds`, and `json`.
    pub fn check(files: &[PathBuf], kinds: &[&str], json: Option<&Path>) -> Result<Self> {
        let file = |path: &PathBuf| {
            let kind = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
            if !kinds.contains(&kind.as_str()) {
                return Err(usage(format!(
                    "cannot write {}: the name must end in .{}",
                    path.display(),
                    kinds.join(" or .")
                )));
            }
            Ok((kind, Output::check(path)?))
        };
        let json_alone = json == Some(Path::new("-"));
        Ok(Self {
            files: files.iter().map(file).collect::<Result<_>>()?,
            json_file: json.filter(|_| !json_alone).map(Output::check).transpose()?,
            json_alone,
        })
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
        self.files.iter().try_for_each(|(kind, file)| file.write(&make(kind)?))
    }
}
