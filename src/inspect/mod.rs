//! What GPUs' own compilers make of an experiment's pipelines, and the work that this implies.
//!
//! The device at hand draws each set-up once, to count its shader runs. The pipelines that it drew
//! with are then built again by each other GPU's driver, in a process of its own.

pub mod child;
mod estimate;
mod gpus;
mod recipe;
mod shaders;
mod usage;

use anyhow::Result;
use serde::Serialize;

pub use self::gpus::{GPUS, Gpu};
pub use self::shaders::{FIGURES, Shader};
use self::usage::Usage;
use crate::gpu::Device;
use crate::lab::Lab;
use crate::scene::Setup;

/// One GPU's view of an experiment.
#[derive(Clone, Debug, Serialize)]
pub struct Target {
    /// Its name for `--gpu`, or else the device's own.
    pub gpu: String,
    /// What people call it.
    pub title: String,
    /// The driver whose compiler gave the figures, and its version.
    pub driver: Option<String>,
    /// Whether that is the compiler that the GPU's owners run.
    pub ships_with_it: bool,
    /// Each set-up, unless there was an error.
    pub setups: Vec<Inspected>,
    /// What kept the driver from answering.
    pub error: Option<String>,
}

/// One set-up on one GPU.
#[derive(Clone, Debug, Serialize)]
pub struct Inspected {
    /// What tells it from the others.
    pub label: String,
    /// The instructions that a frame runs, over the first set-up's. It is no time.
    pub estimate: Option<f64>,
    /// The pixels a triangle at which it would run as many as the first set-up.
    pub break_even_px: Option<f64>,
    /// The compiled shaders of each of its pipelines.
    pub shaders: Vec<Shader>,
}

/// Compiles every set-up for each of `gpus` or, if there are none, for the lab's own device.
pub fn run(lab: &Lab, gpus: &[&Gpu], with_isa: bool) -> Result<Vec<Target>> {
    let usages: Vec<Usage> =
        lab.experiment.setups().map(|setup| Usage::count(lab, setup)).collect::<Result<_>>()?;
    let request = child::Request {
        recipes: usages
            .iter()
            .flat_map(|usage| &usage.pipelines)
            .map(|used| used.recipe.clone())
            .collect(),
        with_isa,
    };
    let target = |gpu: &str, title: &str, ships_with_it: bool, answer: Result<child::Answer>| {
        let (answer, error) = match answer {
            Ok(answer) => (Some(answer), None),
            Err(error) => (None, Some(format!("{error:#}"))),
        };
        let driver = answer.as_ref().map(|answer| answer.driver.clone());
        let setups = answer
            .map(|answer| estimate::weigh(&lab.experiment, &usages, answer.pipelines))
            .unwrap_or_default();
        Target { gpu: gpu.into(), title: title.into(), driver, ships_with_it, setups, error }
    };
    if gpus.is_empty() {
        let name = &lab.device().adapter.name;
        return Ok(vec![target(name, name, true, Ok(child::compile(lab.device(), &request)?))]);
    }
    let (request, validate) = (&request, lab.device().instance.is_validating());
    let answers: Vec<Result<child::Answer>> = std::thread::scope(|scope| {
        let asked: Vec<_> = gpus
            .iter()
            .map(|gpu| scope.spawn(move || child::ask(gpu, request, validate)))
            .collect();
        asked
            .into_iter()
            .map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .collect()
    });
    Ok(gpus
        .iter()
        .zip(answers)
        .map(|(gpu, answer)| target(gpu.name, gpu.title, gpu.ships_mesa, answer))
        .collect())
}

/// Whether the driver of `device` tells what it compiled.
pub fn can_inspect(device: &Device) -> bool {
    device.adapter.optional.executable_info
}

/// The shaders of `setup` as the lab's own device compiles them, if it tells.
pub fn own_shaders(lab: &Lab, setup: &Setup) -> Result<Option<Vec<Shader>>> {
    if !can_inspect(lab.device()) {
        return Ok(None);
    }
    let recipes = usage::record_pass(lab, setup)?.1.into_iter().map(|(_, recipe)| recipe).collect();
    Ok(Some(
        child::compile(lab.device(), &child::Request { recipes, with_isa: false })?
            .pipelines
            .concat(),
    ))
}
