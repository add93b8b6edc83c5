//! A compiled shader's figures, under one set of names.

use ash::vk::ShaderStageFlags as Stage;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use crate::gpu::executables::{Executable, Value};

/// Our name for each figure, and the names that drivers give it, in lower case.
pub const FIGURES: [(&str, &[&str]); 5] = [
    ("instructions", &["instructions", "instruction count"]),
    ("registers", &["vgprs", "registers used", "gprs", "number of gprs", "register count"]),
    ("occupancy", &["subgroups per simd", "max waves per core", "threads", "max warps/sm"]),
    ("cycles", &["inverse throughput", "alu", "static cycle count", "cycle count"]),
    ("spills", &["spilled vgprs", "spills", "spills to memory", "spill count"]),
];

/// One figure as the driver gives it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RawFigure {
    /// Its name.
    pub name: String,
    /// What the driver says that it means.
    pub description: String,
    /// A number, or yes or no.
    pub value: Json,
}

/// One program for the GPU. Each figure is in the driver's own unit, or `None` if it gives none.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Shader {
    /// `vertex`, `fragment`, or the driver's word for another program.
    pub stage: String,
    /// Its length.
    pub instructions: Option<u64>,
    /// The registers that each lane needs.
    pub registers: Option<u64>,
    /// How many runs can be in flight at once, to hide the wait for memory.
    pub occupancy: Option<u64>,
    /// The compiler's guess at its cycles.
    pub cycles: Option<u64>,
    /// Values that did not fit in registers.
    pub spills: Option<u64>,
    /// How often a frame runs it, helper lanes included, if that was counted.
    pub runs: Option<u64>,
    /// The driver's own list.
    pub raw: Vec<RawFigure>,
    /// Its disassembly, if that was asked for and the driver gives it.
    pub isa: Option<String>,
    /// Whether it runs for each pixel, and not for each vertex.
    pub per_pixel: bool,
}

impl Shader {
    pub(super) fn of_pipeline(executables: Vec<Executable>) -> Vec<Self> {
        let mut shaders = Vec::<Self>::new();
        for Executable { name, stages, statistics, representations, .. } in executables {
            let per_pixel = stages.contains(Stage::FRAGMENT);
            let usual = if per_pixel { "fragment" } else { "vertex" };
            // A tile-based GPU has a second vertex shader, which only sorts triangles into tiles.
            let is_usual = stages.intersects(Stage::VERTEX | Stage::FRAGMENT)
                && shaders.iter().all(|it| it.stage != usual);
            let raw: Vec<RawFigure> = statistics
                .into_iter()
                .map(|it| RawFigure {
                    name: it.name,
                    description: it.description,
                    value: json(it.value),
                })
                .collect();
            let [instructions, registers, occupancy, cycles, spills] =
                FIGURES.map(|(_, names)| find(&raw, names)?.value.as_u64());
            let is_assembly = |name: &str| {
                ["assembly", "isa"].iter().any(|word| name.to_lowercase().contains(word))
            };
            let isa =
                representations.into_iter().rfind(|it| is_assembly(&it.name)).map(|it| it.text);
            let stage = if is_usual { usual.into() } else { name };
            shaders.push(Self {
                stage,
                instructions,
                registers,
                occupancy,
                cycles,
                spills,
                runs: None,
                raw,
                isa,
                per_pixel,
            });
        }
        shaders
    }

    /// Its figures, in the order of [`FIGURES`].
    pub fn figures(&self) -> [Option<u64>; 5] {
        [self.instructions, self.registers, self.occupancy, self.cycles, self.spills]
    }

    /// The driver's own name for each of them.
    pub fn sources(&self) -> [Option<&str>; 5] {
        FIGURES.map(|(_, names)| find(&self.raw, names).map(|figure| figure.name.as_str()))
    }
}

fn find<'a>(raw: &'a [RawFigure], names: &[&str]) -> Option<&'a RawFigure> {
    raw.iter().find(|figure| names.contains(&figure.name.to_lowercase().as_str()))
}

fn json(value: Value) -> Json {
    match value {
        Value::Bool(value) => value.into(),
        Value::Int(value) => value.into(),
        Value::Uint(value) => value.into(),
        Value::Float(value) => value.into(),
    }
}
