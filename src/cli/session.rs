//! Opening a device, and loading an experiment onto it.

use std::sync::Arc;

use anyhow::Result;
use shadelab::gpu::validation::ValidationLog;
use shadelab::gpu::{Device, Instance};
use shadelab::import;
use shadelab::lab::Lab;
use shadelab::measure::one_core;
use shadelab::scene::Experiment;

use super::outputs::Outputs;
use super::terminal;

/// The flags that every command takes.
pub struct Session {
    pub device: Option<String>,
    pub log: Option<ValidationLog>,
}

impl Session {
    /// Opens the chosen device.
    pub fn open_device(&self) -> Result<Arc<Device>> {
        Device::open(&Instance::new(&[], self.log.as_ref())?, None, self.device.as_deref())
    }

    /// Loads `experiment` onto the chosen device. Only now are all the files known that the
    /// `outputs` must spare.
    pub fn open(&self, experiment: Experiment, outputs: &Outputs) -> Result<Lab> {
        self.open_to_time(experiment, outputs, true)
    }

    /// The same, with a CPU driver held to one core unless `all_cores` is set.
    pub fn open_to_time(
        &self,
        experiment: Experiment,
        outputs: &Outputs,
        all_cores: bool,
    ) -> Result<Lab> {
        // Starting a driver and reading a mesh each take a while, so they overlap.
        let open = || self.open_device();
        let open = || if all_cores { Ok((open()?, false)) } else { one_core::open(open) };
        let (contents, device) = rayon::join(|| import::contents(&experiment, &[]), open);
        let (contents, (device, one_core)) = (contents?, device?);
        outputs.spare(contents.iter().flat_map(|content| &content.original.files))?;
        device.remarks.iter().for_each(|line| terminal::note(&format!("note: {line}")));
        let mut lab = Lab::new(&device, experiment, contents)?;
        lab.one_core = one_core;
        lab.warnings().iter().for_each(|line| terminal::note(&format!("warning: {line}")));
        if let Some(factor) = lab.exposure() {
            terminal::note(&format!("note: the file's lights are scaled by {factor}"));
        }
        lab.bake(lab.experiment.setups(), &terminal::progress("baking")?)?;
        Ok(lab)
    }
}
