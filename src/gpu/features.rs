//! Features: what a device can do, and what of that we turn on. A feature is off until it is asked
//! for, even one that every device has.

use std::ffi::CStr;

use ash::{khr, vk};

use super::instance::lists;
use super::promoted;

/// The optional features that a device has and we use, beyond those of Vulkan 1.0.
#[derive(Clone, Copy, Debug, Default)]
pub struct Optional {
    /// `shaderFloat16`: `float16_t` in shaders.
    pub float16: bool,
    /// `shaderInt8`: `int8_t` in shaders.
    pub int8: bool,
    /// `shaderSubgroupExtendedTypes`: subgroup operations on types that are not 32 bits wide.
    pub subgroup_extended_types: bool,
    /// `shaderDemoteToHelperInvocation`: `demote` in shaders.
    pub demote: bool,
    /// `shaderTerminateInvocation`: `terminateInvocation` in shaders.
    pub terminate: bool,
    /// `pipelineExecutableInfo`: the driver tells what it compiled a pipeline into.
    pub executable_info: bool,
    /// `mutableComparisonSamplers`: samplers that compare depths. It is a feature only on a device
    /// with the portability subset, such as MoltenVK's; all others simply have them.
    pub portable_comparison: bool,
}

/// Asks a device for its features. An error says what it lacks that we need.
///
/// # Safety
/// `adapter` is `instance`'s, and both know Vulkan `version`, which is at least 1.2.
pub(super) unsafe fn query(
    instance: &ash::Instance,
    adapter: vk::PhysicalDevice,
    version: u32,
    extensions: &[vk::ExtensionProperties],
) -> Result<Optional, String> {
    let has_1_3 = version >= vk::API_VERSION_1_3;
    let mut missing =
        promoted::EXTENSIONS.iter().filter(|name| !has_1_3 && !lists(extensions, name));
    if let Some(name) = missing.next() {
        return Err(format!("it has Vulkan 1.2 without {}", name.to_string_lossy()));
    }
    let mut all = Structs::default();
    let has_executables = lists(extensions, khr::pipeline_executable_properties::NAME);
    let is_subset = lists(extensions, khr::portability_subset::NAME);
    let mut chain = all.chain(has_1_3, has_executables, is_subset);
    // SAFETY: the device knows every struct in the chain.
    unsafe { instance.get_physical_device_features2(adapter, &mut chain) };

    let needed = [
        ("timelineSemaphore", all.vulkan_1_2.timeline_semaphore),
        ("dynamicRendering", all.rendering.dynamic_rendering),
        ("synchronization2", all.barriers.synchronization2),
        // Vulkan 1.3 always has this, and no longer calls it a feature.
        ("extendedDynamicState", all.dynamic_state.extended_dynamic_state | u32::from(has_1_3)),
    ];
    if let Some((name, _)) = needed.iter().find(|(_, has)| *has == vk::FALSE) {
        return Err(format!("it lacks the feature {name}"));
    }
    Ok(Optional {
        float16: all.vulkan_1_2.shader_float16 == vk::TRUE,
        int8: all.vulkan_1_2.shader_int8 == vk::TRUE,
        subgroup_extended_types: all.vulkan_1_2.shader_subgroup_extended_types == vk::TRUE,
        demote: all.demote.shader_demote_to_helper_invocation == vk::TRUE,
        terminate: all.terminate.shader_terminate_invocation == vk::TRUE,
        executable_info: all.executables.pipeline_executable_info == vk::TRUE,
        portable_comparison: all.subset.mutable_comparison_samplers == vk::TRUE,
    })
}

/// The structs in which Vulkan lists features, both when we ask and when we turn them on.
#[derive(Default)]
pub(super) struct Structs<'a> {
    vulkan_1_0: vk::PhysicalDeviceFeatures,
    vulkan_1_2: vk::PhysicalDeviceVulkan12Features<'a>,
    rendering: vk::PhysicalDeviceDynamicRenderingFeatures<'a>,
    barriers: vk::PhysicalDeviceSynchronization2Features<'a>,
    dynamic_state: vk::PhysicalDeviceExtendedDynamicStateFeaturesEXT<'a>,
    demote: vk::PhysicalDeviceShaderDemoteToHelperInvocationFeatures<'a>,
    terminate: vk::PhysicalDeviceShaderTerminateInvocationFeatures<'a>,
    executables: vk::PhysicalDevicePipelineExecutablePropertiesFeaturesKHR<'a>,
    subset: vk::PhysicalDevicePortabilitySubsetFeaturesKHR<'a>,
}

impl Structs<'_> {
    /// Turns on what we need, and what we can use of the `basic` and `optional` features on offer.
    pub fn enabling(basic: &vk::PhysicalDeviceFeatures, optional: Optional) -> Self {
        let off = Self::default();
        Self {
            vulkan_1_0: vk::PhysicalDeviceFeatures {
                pipeline_statistics_query: basic.pipeline_statistics_query,
                fill_mode_non_solid: basic.fill_mode_non_solid,
                fragment_stores_and_atomics: basic.fragment_stores_and_atomics,
                full_draw_index_uint32: basic.full_draw_index_uint32,
                shader_float64: basic.shader_float64,
                shader_int16: basic.shader_int16,
                shader_int64: basic.shader_int64,
                ..Default::default()
            },
            vulkan_1_2: (off.vulkan_1_2.timeline_semaphore(true))
                .shader_float16(optional.float16)
                .shader_int8(optional.int8)
                .shader_subgroup_extended_types(optional.subgroup_extended_types),
            rendering: off.rendering.dynamic_rendering(true),
            barriers: off.barriers.synchronization2(true),
            dynamic_state: off.dynamic_state.extended_dynamic_state(true),
            demote: off.demote.shader_demote_to_helper_invocation(optional.demote),
            terminate: off.terminate.shader_terminate_invocation(optional.terminate),
            executables: off.executables.pipeline_executable_info(optional.executable_info),
            subset: off.subset.mutable_comparison_samplers(optional.portable_comparison),
        }
    }

    /// Links, through their `pNext`, the structs that a device knows.
    pub fn chain(
        &mut self,
        has_1_3: bool,
        has_executables: bool,
        is_subset: bool,
    ) -> vk::PhysicalDeviceFeatures2<'_> {
        let mut chain = vk::PhysicalDeviceFeatures2::default()
            .features(self.vulkan_1_0)
            .push_next(&mut self.vulkan_1_2)
            .push_next(&mut self.rendering)
            .push_next(&mut self.barriers);
        chain = match has_1_3 {
            true => chain.push_next(&mut self.demote).push_next(&mut self.terminate),
            false => chain.push_next(&mut self.dynamic_state),
        };
        if is_subset {
            chain = chain.push_next(&mut self.subset);
        }
        if has_executables { chain.push_next(&mut self.executables) } else { chain }
    }
}

/// The extensions that those features come from, on such a device.
pub(super) fn extensions(has_1_3: bool, optional: Optional) -> Vec<&'static CStr> {
    let mut names = if has_1_3 { Vec::new() } else { promoted::EXTENSIONS.to_vec() };
    names.extend(optional.executable_info.then_some(khr::pipeline_executable_properties::NAME));
    names
}
