//! What the interface may read, and cannot change.

use super::advisor::Advisor;
use super::live_cost::LiveCost;
use super::lobes::Lobes;
use super::viewer::Shown;
use crate::picture::Layout;
use crate::report;
use crate::scene::{Camera, Content, Light, Setup, World};

/// The camera and the lights of a set-up, with all that its mesh decides filled in.
pub struct Viewpoint<'a> {
    pub content: &'a Content,
    pub world: World,
    pub camera: Camera,
    pub lights: Vec<Light>,
}

impl Viewpoint<'_> {
    /// The mesh's radius, in the camera's units.
    pub fn radius(&self) -> f64 {
        self.content.placement(&self.world).radius * self.content.radius * self.world.radius()
    }
}

pub struct Displayed<'a> {
    pub shown: &'a Shown,
    pub layout: Layout,
    pub cost: &'a LiveCost,
    pub lobes: &'a Lobes,
    pub advisor: &'a Advisor,
    /// What the meshes have left out.
    pub warnings: &'a [String],
    pub is_loading: bool,
    /// How much of a bake that is under way is done.
    pub baked_share: Option<f64>,
}

impl<'a> Displayed<'a> {
    /// The mesh of `setup`, or the same one as it was before a change that is still loading.
    pub fn content(&self, setup: &Setup) -> Option<&'a Content> {
        let lab = &self.shown.lab;
        let same_mesh = |shown: &&Setup| shown.world.mesh.source == setup.world.mesh.source;
        lab.content(setup).or_else(|| lab.content(lab.experiment.setups().find(same_mesh)?))
    }

    /// The camera and the lights of `setup`, once its mesh has loaded.
    pub fn viewpoint(&self, setup: &Setup) -> Option<Viewpoint<'a>> {
        let content = self.content(setup)?;
        let (camera, lights) = (content.camera(&setup.world).ok()?, content.lights(setup));
        Some(Viewpoint { content, world: setup.world.clone(), camera, lights })
    }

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
