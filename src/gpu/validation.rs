//! Messages from the Khronos validation layer. Vulkan itself checks almost nothing; the layer
//! sits between us and the driver and checks every call.

use std::ffi::{CStr, c_void};
use std::io::Write;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use ash::vk;

/// The layer's name.
pub const LAYER: &CStr = c"VK_LAYER_KHRONOS_validation";

/// Prints and counts the layer's errors and warnings. Clones share the count, so it can be read
/// after the instance is gone, when leaks have been reported too.
#[derive(Clone, Debug, Default)]
pub struct ValidationLog(Arc<AtomicUsize>);

impl ValidationLog {
    /// How many messages have arrived.
    pub fn count(&self) -> usize {
        self.0.load(Ordering::Relaxed)
    }

    /// Describes a messenger that reports here. It must not outlive `self`.
    pub(super) fn messenger_info(&self) -> vk::DebugUtilsMessengerCreateInfoEXT<'static> {
        use vk::DebugUtilsMessageSeverityFlagsEXT as Severity;
        vk::DebugUtilsMessengerCreateInfoEXT::default()
            .message_severity(Severity::WARNING | Severity::ERROR)
            .message_type(vk::DebugUtilsMessageTypeFlagsEXT::VALIDATION)
            .pfn_user_callback(Some(on_message))
            .user_data(Arc::as_ptr(&self.0).cast_mut().cast())
    }
}

unsafe extern "system" fn on_message(
    _severity: vk::DebugUtilsMessageSeverityFlagsEXT,
    _kind: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT<'_>,
    count: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: the layer lends `data` for this call, and `count` is from `messenger_info`.
    let (message, count) = unsafe { ((*data).message_as_c_str(), &*count.cast::<AtomicUsize>()) };
    count.fetch_add(1, Ordering::Relaxed);
    let message = message.unwrap_or_default().to_string_lossy();
    // Not `eprintln!`, which can panic, and a panic must not unwind into C.
    let _ = writeln!(std::io::stderr(), "validation: {message}");
    vk::FALSE
}
