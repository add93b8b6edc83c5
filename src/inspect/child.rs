//! Has a driver compile some pipelines. Another GPU's driver runs in a child process, so that its
//! crash costs only its own figures.

use std::io::{Read, Seek};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::gpus::Gpu;
use super::recipe::Recipe;
use super::shaders::Shader;
use crate::gpu::pipeline::Capture;
use crate::gpu::{Device, executables};

/// The hidden command with which the program calls [`serve`].
pub const COMMAND: &str = "compile-for-inspect";

#[derive(Serialize, Deserialize)]
pub(super) struct Request {
    pub recipes: Vec<Recipe>,
    pub with_isa: bool,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Answer {
    pub driver: String,
    /// For each recipe, its shaders.
    pub pipelines: Vec<Vec<Shader>>,
}

pub(super) fn compile(device: &Arc<Device>, request: &Request) -> Result<Answer> {
    let capture =
        if request.with_isa { Capture::InternalRepresentations } else { Capture::Statistics };
    let shaders = |recipe: &Recipe| {
        Ok(Shader::of_pipeline(executables::of(&*recipe.build(device, capture)?)?))
    };
    let pipelines = request.recipes.par_iter().map(shaders).collect::<Result<_>>()?;
    Ok(Answer { driver: device.adapter.driver.clone(), pipelines })
}

/// The child's side: reads what [`super::run`] sends, and gives the line to print in reply.
pub fn serve(device: &Arc<Device>, mut input: impl Read) -> Result<String> {
    let mut request = Vec::new();
    input.read_to_end(&mut request)?;
    Ok(serde_json::to_string(&compile(device, &serde_json::from_slice(&request)?)?)?)
}

/// The parent's side.
pub(super) fn ask(gpu: &Gpu, request: &Request, validate: bool) -> Result<Answer> {
    let mut input = tempfile::tempfile()?;
    std::io::Write::write_all(&mut input, &serde_json::to_vec(request)?)?;
    input.rewind()?;
    let mut command = gpu.command(&std::env::current_exe()?)?;
    command.args(validate.then_some("--validate")).arg(COMMAND).stdin(input);
    let output = command.output().context("cannot start its driver")?;

    // Drivers chatter on both streams, and our own line comes last.
    let last_line =
        |bytes: &[u8]| String::from_utf8_lossy(bytes).lines().last().unwrap_or_default().to_owned();
    let complaint = last_line(&output.stderr);
    ensure!(output.status.code().is_some(), "its driver crashed ({}). {complaint}", output.status);
    ensure!(output.status.success(), "{}", complaint.trim_start_matches("error: "));
    serde_json::from_str(&last_line(&output.stdout)).context("its driver gave no answer")
}
