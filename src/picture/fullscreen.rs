//! A pass that runs a fragment shader at every pixel, by drawing one triangle over the whole image.

use ash::vk;

use crate::gpu::descriptor::DescriptorSets;
use crate::gpu::pipeline::GRAPHICS_STAGES;
use crate::gpu::{CommandBuffer, Pipeline, rendering};

/// Records the pass, into `color`.
///
/// # Safety
/// `cmd` is outside a pass, and keeps all of these. The image has this `extent`, and is a colour
/// attachment. The `set` and the push `constants` are those that the `pipeline` reads.
pub unsafe fn draw(
    cmd: &CommandBuffer,
    (color, extent): (vk::RenderingAttachmentInfo, vk::Extent2D),
    pipeline: &Pipeline,
    set: &DescriptorSets,
    constants: &[u32],
) {
    let (device, raw, layout) = (&cmd.device().raw, cmd.raw(), pipeline.layout().raw());
    let graphics = vk::PipelineBindPoint::GRAPHICS;
    // SAFETY: the caller's promise.
    unsafe {
        rendering::begin(cmd, extent, &[color], None);
        device.cmd_bind_pipeline(raw, graphics, pipeline.raw());
        device.cmd_bind_descriptor_sets(raw, graphics, layout, 0, &[set.raw(0)], &[]);
        device.cmd_push_constants(raw, layout, GRAPHICS_STAGES, 0, bytemuck::cast_slice(constants));
        device.cmd_draw(raw, 3, 1, 0, 0);
        device.cmd_end_rendering(raw);
    }
}
