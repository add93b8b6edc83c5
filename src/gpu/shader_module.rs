//! Shader modules. SPIR-V opens by declaring the *capabilities* and extensions that it uses, and
//! each is allowed only on a device where some feature is turned on. A driver need not check that,
//! and users write shaders of their own, so we do.

use std::ffi::CStr;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use ash::vk::{self, ShaderStageFlags as Stage, SubgroupFeatureFlags as Subgroup};
use spirv::{Capability, Op};

use super::adapter::Adapter;
use super::{Device, Owned};

const HEADER_WORDS: usize = 5;

/// Makes a module, unless it needs what the device lacks.
///
/// # Safety
/// `spirv` is otherwise valid for `stage`.
pub(super) unsafe fn new(
    device: &Arc<Device>,
    name: &str,
    stage: Stage,
    spirv: &[u8],
) -> Result<Owned<vk::ShaderModule>> {
    // Vulkan wants aligned 32-bit words, which embedded bytes need not be.
    let words = ash::util::read_spv(&mut std::io::Cursor::new(spirv))?;
    check(&device.adapter, stage, &words).with_context(|| format!("cannot use {name}"))?;
    let info = vk::ShaderModuleCreateInfo::default().code(&words);
    // SAFETY: the caller's promise, and the check above.
    Ok(Owned::new(device, unsafe { device.raw.create_shader_module(&info, None) }?, name))
}

fn check(adapter: &Adapter, stage: Stage, words: &[u32]) -> Result<()> {
    let mut rest = words.get(HEADER_WORDS..).unwrap_or_default();
    while let Some(&first) = rest.first() {
        // An instruction's first word holds its opcode, and above that its length in words.
        let operands = rest.get(1..(first >> 16) as usize).context("its SPIR-V is damaged")?;
        rest = &rest[1 + operands.len()..];
        match (Op::from_u32(first & 0xffff), operands) {
            (Some(Op::Capability), &[number]) => {
                let capability = Capability::from_u32(number).with_context(|| {
                    format!("it needs SPIR-V's capability {number}, which shadelab does not know")
                })?;
                check_capability(adapter, stage, capability)?;
            }
            (Some(Op::Extension), name) => {
                let name = CStr::from_bytes_until_nul(bytemuck::cast_slice(name))?;
                check_extension(adapter, &name.to_string_lossy())?;
            }
            _ => {}
        }
    }
    Ok(())
}

/// Follows the table of capabilities in the Vulkan specification's appendix on SPIR-V.
fn check_capability(adapter: &Adapter, stage: Stage, capability: Capability) -> Result<()> {
    use Capability::*;
    let Adapter { features, optional, .. } = adapter;
    let subgroup = |operations: Subgroup| {
        let has = adapter.subgroup_operations.contains(operations)
            && adapter.subgroup_stages.contains(stage);
        (has, format!("{operations:?} subgroup operations in a {stage:?} shader").to_lowercase())
    };
    let feature =
        |has: bool, name: &str, glsl: &str| (has, format!("the feature {name}, for `{glsl}`"));
    let (has, needed) = match capability {
        // Every device has these.
        Matrix
        | Shader
        | InputAttachment
        | Sampled1D
        | Image1D
        | SampledBuffer
        | ImageBuffer
        | ImageQuery
        | DerivativeControl
        | StorageImageExtendedFormats
        | DeviceGroup => return Ok(()),
        Float16 => feature(optional.float16, "shaderFloat16", "float16_t"),
        Float64 => feature(features.shader_float64 == vk::TRUE, "shaderFloat64", "double"),
        Int8 => feature(optional.int8, "shaderInt8", "int8_t"),
        Int16 => feature(features.shader_int16 == vk::TRUE, "shaderInt16", "int16_t"),
        Int64 => feature(features.shader_int64 == vk::TRUE, "shaderInt64", "int64_t"),
        DemoteToHelperInvocation => {
            feature(optional.demote, "shaderDemoteToHelperInvocation", "demote")
        }
        GroupNonUniform => subgroup(Subgroup::BASIC),
        GroupNonUniformVote => subgroup(Subgroup::VOTE),
        GroupNonUniformArithmetic => subgroup(Subgroup::ARITHMETIC),
        GroupNonUniformBallot => subgroup(Subgroup::BALLOT),
        GroupNonUniformShuffle => subgroup(Subgroup::SHUFFLE),
        GroupNonUniformShuffleRelative => subgroup(Subgroup::SHUFFLE_RELATIVE),
        GroupNonUniformClustered => subgroup(Subgroup::CLUSTERED),
        GroupNonUniformQuad => {
            let (has, needed) = subgroup(Subgroup::QUAD);
            (has && (stage != Stage::VERTEX || adapter.quads_in_all_stages), needed)
        }
        _ => bail!(
            "it needs SPIR-V's capability {capability:?}, whose Vulkan feature shadelab does not turn on"
        ),
    };
    ensure!(has, "it needs {needed}, which {} lacks", adapter.name);
    Ok(())
}

fn check_extension(adapter: &Adapter, name: &str) -> Result<()> {
    let has = match name {
        "SPV_EXT_demote_to_helper_invocation" => adapter.optional.demote,
        "SPV_KHR_terminate_invocation" => adapter.optional.terminate,
        "SPV_KHR_non_semantic_info" => adapter.has_1_3(),
        _ => bail!("it needs {name}, whose Vulkan extension shadelab does not turn on"),
    };
    ensure!(has, "it needs {name}, which {} lacks", adapter.name);
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn declaring(capability: Capability) -> [u32; 7] {
        [spirv::MAGIC_NUMBER, 0, 0, 0, 0, 2 << 16 | Op::Capability as u32, capability as u32]
    }

    #[test]
    fn a_capability_needs_its_feature_in_its_stage() {
        let mut adapter = Adapter::default();
        let error = check(&adapter, Stage::VERTEX, &declaring(Capability::Float16));
        assert!(error.unwrap_err().to_string().contains("shaderFloat16"));
        adapter.optional.float16 = true;
        check(&adapter, Stage::VERTEX, &declaring(Capability::Float16)).unwrap();

        (adapter.subgroup_operations, adapter.subgroup_stages) = (Subgroup::VOTE, Stage::FRAGMENT);
        let vote = declaring(Capability::GroupNonUniformVote);
        check(&adapter, Stage::FRAGMENT, &vote).unwrap();
        let error = check(&adapter, Stage::VERTEX, &vote).unwrap_err().to_string();
        assert!(error.contains("vote subgroup operations in a vertex shader"), "{error}");
    }

    #[test]
    fn an_instruction_of_a_wrong_length_is_an_error() {
        for length in [0, 3] {
            let mut words = declaring(Capability::Shader);
            words[HEADER_WORDS] = length << 16 | Op::Capability as u32;
            assert!(check(&Adapter::default(), Stage::VERTEX, &words).is_err());
        }
    }
}
