//! The lobes of the last model on screen, worked out on another thread whenever they change.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;

use super::Wake;
use super::job::Job;
use crate::lab::Lab;
use crate::measure::brdf::{self, Lobe};
use crate::render::brdf::BrdfPipeline;
use crate::scene::maps::MapChoice;
use crate::scene::material::ResolvedMaterial;
use crate::scene::{ColorSpace, LightingModel};

/// All that a lobe depends on: the model, its material and the ramp.
type Subject = (LightingModel, ResolvedMaterial, Option<PathBuf>, ColorSpace);

/// One model's lobes.
pub struct Plotted {
    pub model: LightingModel,
    pub lobes: Vec<Lobe>,
    pipeline: Arc<BrdfPipeline>,
}

#[derive(Default)]
pub struct Lobes {
    /// `None` until the first are known.
    pub latest: Option<Result<Plotted>>,
    subject: Option<Subject>,
    job: Option<Job<Plotted>>,
}

impl Lobes {
    pub fn update(&mut self, lab: &Lab, wake: &Wake) -> Result<()> {
        self.latest = Job::finished(&mut self.job).or(self.latest.take());
        let setup = lab.experiment.setups().last().unwrap_or(&lab.experiment.first().setup).clone();
        let (model, material) = (
            setup.settings.model.clone(),
            lab.assets(&setup)?.content.first_material(&setup, MapChoice::NONE)?,
        );
        let subject = (
            model.clone(),
            material,
            setup.world.material.ramp.clone(),
            setup.settings.color_space,
        );
        if self.job.is_some() || self.subject.as_ref() == Some(&subject) {
            return Ok(());
        }
        let known = self
            .latest
            .iter()
            .flatten()
            .find(|old| old.model == model)
            .map(|old| old.pipeline.clone());
        let lab = lab.clone();
        let job = Job::start(wake, move || {
            let pipeline =
                known.map_or_else(|| BrdfPipeline::new(lab.device(), &model).map(Arc::new), Ok)?;
            Ok(Plotted { lobes: brdf::lobes(&pipeline, &lab, &setup)?, model, pipeline })
        });
        self.subject = Some(subject);
        // A slider is followed within the frame.
        match job.wait(Duration::from_millis(20)) {
            Some(result) => self.latest = Some(result),
            None => self.job = Some(job),
        }
        Ok(())
    }
}
