//! The instance: our connection to the Vulkan loader, which finds the drivers and layers.

use std::ffi::CStr;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use ash::{ext, khr, vk};

use super::validation::{self, ValidationLog};

/// What to tell someone who has no working Vulkan.
pub(super) const DRIVER_ADVICE: &str = "Install your GPU's Vulkan driver. On Debian or Ubuntu, \
    `apt-get install libvulkan1 mesa-vulkan-drivers` also brings one that runs on the CPU";

/// A Vulkan instance.
pub struct Instance {
    /// The instance's functions.
    pub raw: ash::Instance,
    /// The loader. Dropping it unloads the library, so it lives as long as we do.
    pub entry: ash::Entry,
    /// Whether objects can be given names, for the validation layer and for RenderDoc.
    pub has_debug_utils: bool,
    messenger: Option<(vk::DebugUtilsMessengerEXT, ValidationLog)>,
}

impl Instance {
    /// Opens the loader. `window_extensions` are those that a surface needs, and are empty without
    /// a window. With a `log`, the validation layer runs, synchronization checks included.
    pub fn new(window_extensions: &[&CStr], log: Option<&ValidationLog>) -> Result<Arc<Self>> {
        let entry =
            load().with_context(|| format!("no Vulkan loader was found. {DRIVER_ADVICE}"))?;
        // SAFETY: a query with no preconditions.
        let version = unsafe { entry.try_enumerate_instance_version() }?;
        ensure!(
            version.is_some_and(|version| version >= vk::API_VERSION_1_2),
            "the Vulkan loader is older than version 1.2: update it. {DRIVER_ADVICE}"
        );
        // SAFETY: a query with no preconditions.
        let available = unsafe { entry.enumerate_instance_extension_properties(None) }?;

        let mut extensions: Vec<_> = window_extensions.iter().map(|name| name.as_ptr()).collect();
        let has_debug_utils = lists(&available, ext::debug_utils::NAME);
        if has_debug_utils {
            extensions.push(ext::debug_utils::NAME.as_ptr());
        }
        // The loader hides MoltenVK from programs that do not ask for it.
        let mut flags = vk::InstanceCreateFlags::empty();
        if lists(&available, khr::portability_enumeration::NAME) {
            extensions.push(khr::portability_enumeration::NAME.as_ptr());
            flags |= vk::InstanceCreateFlags::ENUMERATE_PORTABILITY_KHR;
        }

        let application = vk::ApplicationInfo::default()
            .application_name(c"shadelab")
            .api_version(vk::API_VERSION_1_3);
        let mut info =
            vk::InstanceCreateInfo::default().application_info(&application).flags(flags);

        let layers = [validation::LAYER.as_ptr()];
        let checks = [vk::ValidationFeatureEnableEXT::SYNCHRONIZATION_VALIDATION];
        let mut features =
            vk::ValidationFeaturesEXT::default().enabled_validation_features(&checks);
        // Chained here, a messenger also hears about creating and destroying the instance.
        let mut messenger_info = log.map(ValidationLog::messenger_info);
        if let Some(messenger_info) = &mut messenger_info {
            ensure!(has_debug_utils, "validation needs VK_EXT_debug_utils: update the loader");
            extensions.push(ext::validation_features::NAME.as_ptr());
            info = info
                .enabled_layer_names(&layers)
                .push_next(&mut features)
                .push_next(messenger_info);
        }

        // SAFETY: all that `info` points to outlives the call.
        let raw = match unsafe {
            entry.create_instance(&info.enabled_extension_names(&extensions), None)
        } {
            Ok(raw) => raw,
            Err(vk::Result::ERROR_LAYER_NOT_PRESENT) => bail!(
                "the Khronos validation layer is not installed. Install the Vulkan SDK or \
                 `vulkan-validationlayers`, or run without --validate"
            ),
            Err(error) => bail!("no usable Vulkan driver was found ({error:?}). {DRIVER_ADVICE}"),
        };
        let mut instance = Self { raw, entry, has_debug_utils, messenger: None };
        if let Some(log) = log {
            // SAFETY: the log is stored beside the messenger, so it outlives it.
            let messenger = unsafe {
                instance.debug_utils().create_debug_utils_messenger(&log.messenger_info(), None)
            }?;
            instance.messenger = Some((messenger, log.clone()));
        }
        Ok(Arc::new(instance))
    }

    /// Whether the validation layer is running.
    pub fn is_validating(&self) -> bool {
        self.messenger.is_some()
    }

    fn debug_utils(&self) -> ext::debug_utils::Instance {
        ext::debug_utils::Instance::new(&self.entry, &self.raw)
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        // SAFETY: every child holds an `Arc` to us, so none is left.
        unsafe {
            if let Some((messenger, _)) = &self.messenger {
                self.debug_utils().destroy_debug_utils_messenger(*messenger, None);
            }
            self.raw.destroy_instance(None);
        }
    }
}

/// Opens the loader's library. macOS has none of its own, and does not search the folders that the
/// Vulkan SDK, Homebrew and MacPorts put it in.
fn load() -> Result<ash::Entry, ash::LoadingError> {
    let mut folders = Vec::new();
    if cfg!(target_os = "macos") {
        folders.extend(std::env::var_os("VULKAN_SDK").map(|sdk| PathBuf::from(sdk).join("lib")));
        folders
            .extend(["/usr/local/lib", "/opt/homebrew/lib", "/opt/local/lib"].map(PathBuf::from));
    }
    let mut paths = folders.iter().map(|folder| folder.join("libvulkan.1.dylib"));
    // SAFETY: this runs the loader's initializers, which we have to trust.
    unsafe {
        ash::Entry::load()
            .or_else(|error| paths.find_map(|path| ash::Entry::load_from(path).ok()).ok_or(error))
    }
}

/// Whether `name` is among `extensions`.
pub(super) fn lists(extensions: &[vk::ExtensionProperties], name: &CStr) -> bool {
    extensions.iter().any(|extension| extension.extension_name_as_c_str() == Ok(name))
}
