//! What we use of Vulkan 1.3 began as three extensions, which were *promoted* into it. A Vulkan 1.2
//! device that has those will do. RenderDoc, for one, shows a CPU driver that way.

use std::ffi::{CStr, CString};

use ash::{ext, khr, vk};

/// The extensions that stand in for Vulkan 1.3.
pub(super) const EXTENSIONS: [&CStr; 3] =
    [khr::dynamic_rendering::NAME, khr::synchronization2::NAME, ext::extended_dynamic_state::NAME];

/// Loads the device's functions, taking each that is missing from its extension.
///
/// # Safety
/// `instance` made `device`.
pub(super) unsafe fn load(instance: &ash::Instance, device: vk::Device) -> ash::Device {
    let find = |name: &CStr| {
        let function = ["", "KHR", "EXT"].iter().find_map(|suffix| {
            let name = CString::new([name.to_bytes(), suffix.as_bytes()].concat()).ok()?;
            // SAFETY: the caller's promise.
            unsafe { instance.get_device_proc_addr(device, name.as_ptr()) }
        });
        function.map_or(std::ptr::null(), |function| function as _)
    };
    // SAFETY: a promoted function keeps its extension's signature.
    unsafe { ash::Device::load_with(find, device) }
}
