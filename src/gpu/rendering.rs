//! Dynamic rendering: a pass names its attachments as it begins, with no `VkRenderPass` or
//! `VkFramebuffer`. Load and store operations tell the GPU which memory traffic it can skip.

use ash::vk;

use super::CommandBuffer;
use super::image::ImageRef;

/// A colour attachment that starts as it was, and is stored.
pub fn loaded(image: &ImageRef) -> vk::RenderingAttachmentInfo<'static> {
    vk::RenderingAttachmentInfo::default()
        .image_view(image.view)
        .image_layout(vk::ImageLayout::COLOR_ATTACHMENT_OPTIMAL)
        .load_op(vk::AttachmentLoadOp::LOAD)
        .store_op(vk::AttachmentStoreOp::STORE)
}

/// A colour attachment that starts as `color`, and is stored.
pub fn cleared(image: &ImageRef, color: [f32; 4]) -> vk::RenderingAttachmentInfo<'static> {
    loaded(image)
        .load_op(vk::AttachmentLoadOp::CLEAR)
        .clear_value(vk::ClearValue { color: vk::ClearColorValue { float32: color } })
}

/// A depth attachment that starts at the far plane, and is thrown away after the pass.
pub fn depth(image: &ImageRef) -> vk::RenderingAttachmentInfo<'static> {
    let depth_stencil = vk::ClearDepthStencilValue { depth: 1.0, stencil: 0 };
    vk::RenderingAttachmentInfo::default()
        .image_view(image.view)
        .image_layout(vk::ImageLayout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL)
        .load_op(vk::AttachmentLoadOp::CLEAR)
        .store_op(vk::AttachmentStoreOp::DONT_CARE)
        .clear_value(vk::ClearValue { depth_stencil })
}

/// A viewport over all of `extent` and all depths.
pub fn viewport(extent: vk::Extent2D) -> vk::Viewport {
    vk::Viewport::default().width(extent.width as f32).height(extent.height as f32).max_depth(1.0)
}

/// Begins a pass over all of `extent`, and sets the state that our pipelines leave dynamic.
/// `cmd_end_rendering` ends it.
///
/// # Safety
/// `cmd` is outside a pass. The attachments are at least this large, and in the layouts they name.
pub unsafe fn begin(
    cmd: &CommandBuffer,
    extent: vk::Extent2D,
    colors: &[vk::RenderingAttachmentInfo],
    depth: Option<vk::RenderingAttachmentInfo>,
) {
    let mut info = vk::RenderingInfo::default()
        .render_area(extent.into())
        .layer_count(1)
        .color_attachments(colors);
    if let Some(depth) = &depth {
        info = info.depth_attachment(depth);
    }
    let (device, cmd) = (&cmd.device().raw, cmd.raw());
    // SAFETY: the caller's promise.
    unsafe {
        device.cmd_begin_rendering(cmd, &info);
        device.cmd_set_viewport(cmd, 0, &[viewport(extent)]);
        device.cmd_set_scissor(cmd, 0, &[extent.into()]);
        device.cmd_set_front_face(cmd, vk::FrontFace::COUNTER_CLOCKWISE);
    }
}
