//! Ownership for plain handles: Vulkan frees nothing by itself.

use std::sync::Arc;

use ash::vk;

use super::Device;

/// A kind of handle that a device destroys.
pub trait Destroy: vk::Handle + Copy {
    /// Destroys the object.
    ///
    /// # Safety
    /// It must be `device`'s, and no longer in use.
    unsafe fn destroy(self, device: &ash::Device);
}

macro_rules! destroyed_by {
    ($($handle:ident => $function:ident,)*) => {$(
        impl Destroy for vk::$handle {
            unsafe fn destroy(self, device: &ash::Device) {
                // SAFETY: the caller's promise.
                unsafe { device.$function(self, None) }
            }
        }
    )*};
}

destroyed_by! {
    Buffer => destroy_buffer,
    CommandPool => destroy_command_pool,
    DescriptorPool => destroy_descriptor_pool,
    DescriptorSetLayout => destroy_descriptor_set_layout,
    Image => destroy_image,
    ImageView => destroy_image_view,
    Pipeline => destroy_pipeline,
    PipelineLayout => destroy_pipeline_layout,
    QueryPool => destroy_query_pool,
    Sampler => destroy_sampler,
    Semaphore => destroy_semaphore,
    ShaderModule => destroy_shader_module,
}

/// A named handle that is destroyed when dropped.
pub struct Owned<H: Destroy> {
    raw: H,
    device: Arc<Device>,
}

impl<H: Destroy> Owned<H> {
    /// Takes over a handle that `device` has just made.
    pub(super) fn new(device: &Arc<Device>, raw: H, name: &str) -> Self {
        device.name(raw, name);
        Self { raw, device: device.clone() }
    }

    /// The handle.
    pub fn raw(&self) -> H {
        self.raw
    }

    /// The device that made it.
    pub fn device(&self) -> &Arc<Device> {
        &self.device
    }
}

impl<H: Destroy> Drop for Owned<H> {
    fn drop(&mut self) {
        // SAFETY: we are its one owner, so no command buffer keeps it.
        unsafe { self.raw.destroy(&self.device.raw) };
    }
}
