//! What a driver compiled a pipeline into, through `VK_KHR_pipeline_executable_properties`. An
//! *executable* is one program for the GPU. It may serve several stages, and a stage may have
//! several. Each driver chooses its own figures, and its own names for them.

use std::ffi::CStr;

use anyhow::{Result, ensure};
use ash::khr::pipeline_executable_properties::Device as Functions;
use ash::vk::{self, PipelineExecutableStatisticFormatKHR as Format};

use super::Pipeline;
use super::pipeline::Capture;

/// One compiled program of a pipeline.
#[derive(Clone, Debug)]
pub struct Executable {
    /// The driver's name for it.
    pub name: String,
    /// The shader stages that it was made from.
    pub stages: vk::ShaderStageFlags,
    /// How many invocations run in step, or 0 if the driver does not say.
    pub subgroup_size: u32,
    /// Its figures.
    pub statistics: Vec<Statistic>,
    /// Its texts, such as the disassembly, under [`Capture::InternalRepresentations`].
    pub representations: Vec<Representation>,
}

/// One figure, such as the number of instructions.
#[derive(Clone, Debug)]
pub struct Statistic {
    /// The driver's name for it.
    pub name: String,
    /// What the driver says that it means.
    pub description: String,
    /// Its value.
    pub value: Value,
}

/// The value of a [`Statistic`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value {
    /// Yes or no.
    Bool(bool),
    /// A signed number.
    Int(i64),
    /// A count.
    Uint(u64),
    /// A fraction.
    Float(f64),
}

/// The program at one step of the driver's compiler.
#[derive(Clone, Debug)]
pub struct Representation {
    /// The driver's name for it.
    pub name: String,
    /// What the driver says that it is.
    pub description: String,
    /// The text.
    pub text: String,
}

/// The executables of a pipeline that was built with a [`Capture`].
pub fn of(pipeline: &Pipeline) -> Result<Vec<Executable>> {
    ensure!(pipeline.capture != Capture::Nothing, "the pipeline was built without a capture");
    let device = pipeline.layout().device();
    let functions = Functions::new(&device.instance.raw, &device.raw);
    let info = vk::PipelineInfoKHR::default().pipeline(pipeline.raw());
    // SAFETY: only a device with the feature builds a pipeline with a capture.
    let all = unsafe { functions.get_pipeline_executable_properties(&info) }?;
    let mut executables = Vec::new();
    for (index, properties) in (0..).zip(all) {
        let info = vk::PipelineExecutableInfoKHR::default()
            .pipeline(pipeline.raw())
            .executable_index(index);
        // SAFETY: the executable exists, and the pipeline captured its statistics.
        let statistics = unsafe { functions.get_pipeline_executable_statistics(&info) }?;
        executables.push(Executable {
            name: text(properties.name_as_c_str()),
            stages: properties.stages,
            subgroup_size: properties.subgroup_size,
            statistics: statistics.iter().filter_map(statistic).collect(),
            representations: match pipeline.capture {
                // SAFETY: it captured these too.
                Capture::InternalRepresentations => unsafe { representations(&functions, &info) }?,
                _ => Vec::new(),
            },
        });
    }
    Ok(executables)
}

fn statistic(raw: &vk::PipelineExecutableStatisticKHR) -> Option<Statistic> {
    // SAFETY: the format says which member of the union the driver wrote.
    let value = unsafe {
        match raw.format {
            Format::BOOL32 => Value::Bool(raw.value.b32 != vk::FALSE),
            Format::INT64 => Value::Int(raw.value.i64),
            Format::UINT64 => Value::Uint(raw.value.u64),
            Format::FLOAT64 => Value::Float(raw.value.f64),
            _ => return None,
        }
    };
    Some(Statistic {
        name: text(raw.name_as_c_str()),
        description: text(raw.description_as_c_str()),
        value,
    })
}

/// The representations that are text.
///
/// # Safety
/// The executable exists, and its pipeline captured them.
unsafe fn representations(
    functions: &Functions,
    info: &vk::PipelineExecutableInfoKHR,
) -> Result<Vec<Representation>> {
    // ash's call only learns their sizes. A second, given room, fetches the contents.
    // SAFETY: the caller's promise.
    let mut all = unsafe { functions.get_pipeline_executable_internal_representations(info) }?;
    let mut contents: Vec<Vec<u8>> = all.iter().map(|one| vec![0; one.data_size]).collect();
    for (one, bytes) in all.iter_mut().zip(&mut contents) {
        one.p_data = bytes.as_mut_ptr().cast();
    }
    let fetch = functions.fp().get_pipeline_executable_internal_representations_khr;
    let mut count = all.len() as u32;
    // SAFETY: each item points at as many bytes as it says.
    unsafe { fetch(functions.device(), info, &mut count, all.as_mut_ptr()) }.result()?;
    let texts = all.iter().zip(&contents).filter(|(one, _)| one.is_text == vk::TRUE);
    let texts = texts.map(|(one, bytes)| Representation {
        name: text(one.name_as_c_str()),
        description: text(one.description_as_c_str()),
        text: String::from_utf8_lossy(bytes).trim_end_matches('\0').into(),
    });
    Ok(texts.collect())
}

fn text<E>(string: Result<&CStr, E>) -> String {
    string.unwrap_or_default().to_string_lossy().into_owned()
}
