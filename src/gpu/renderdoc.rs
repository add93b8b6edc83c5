//! RenderDoc reports a Vulkan 1.3 device as 1.2 if it cannot replay buffer addresses, as CPU
//! drivers cannot. What we use of 1.3 began as three extensions, so there we ask for those.

use std::ffi::{CStr, CString, c_char};

use ash::{ext, khr, vk};

use super::instance::lists;

const EXTENSIONS: [&CStr; 3] =
    [khr::dynamic_rendering::NAME, khr::synchronization2::NAME, ext::extended_dynamic_state::NAME];

/// Whether a device of this `version`, with the `offered` extensions, is such a one.
pub(super) fn has_lowered(version: u32, offered: &[vk::ExtensionProperties]) -> bool {
    // RenderDoc sets this variable to turn its layer on.
    std::env::var_os("ENABLE_VULKAN_RENDERDOC_CAPTURE").is_some_and(|value| value == "1")
        && (vk::API_VERSION_1_2..vk::API_VERSION_1_3).contains(&version)
        && EXTENSIONS.iter().all(|name| lists(offered, name))
}

/// Makes the device that `info` and `extensions` describe, with those three added.
pub(super) fn create_device(
    instance: &ash::Instance,
    adapter: vk::PhysicalDevice,
    info: vk::DeviceCreateInfo,
    mut extensions: Vec<*const c_char>,
) -> Result<ash::Device, vk::Result> {
    extensions.extend(EXTENSIONS.map(CStr::as_ptr));
    let mut dynamic_state =
        vk::PhysicalDeviceExtendedDynamicStateFeaturesEXT::default().extended_dynamic_state(true);
    let info = info.enabled_extension_names(&extensions).push_next(&mut dynamic_state);
    // SAFETY: the adapter is this instance's, and has all that `info` asks for.
    let device = unsafe { instance.create_device(adapter, &info, None) }?;
    Ok(load(instance, device.handle()))
}

/// Loads the device's functions, taking each that is missing from its extension.
fn load(instance: &ash::Instance, device: vk::Device) -> ash::Device {
    let find = |name: &CStr| {
        let function = ["", "KHR", "EXT"].iter().find_map(|suffix| {
            let name = CString::new([name.to_bytes(), suffix.as_bytes()].concat()).ok()?;
            // SAFETY: the device is this instance's.
            unsafe { instance.get_device_proc_addr(device, name.as_ptr()) }
        });
        function.map_or(std::ptr::null(), |function| function as _)
    };
    // SAFETY: a promoted function keeps its extension's signature.
    unsafe { ash::Device::load_with(find, device) }
}
