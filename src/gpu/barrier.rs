//! Barriers. The GPU overlaps commands and caches their writes, unless a barrier says "finish
//! this kind of access before starting that kind". An image also has a layout, an arrangement in
//! memory that suits one use, and a barrier changes it.

use ash::vk::{self, AccessFlags2 as Flags, ImageLayout as Layout, PipelineStageFlags2 as Stage};

use super::CommandBuffer;

/// One way to use a resource: when, how, and in which layout.
#[derive(Clone, Copy, Debug)]
pub struct Access {
    stage: Stage,
    flags: Flags,
    layout: Layout,
}

impl Access {
    /// Not used yet.
    pub const NOTHING: Self = Self::new(Stage::NONE, Flags::NONE, Layout::UNDEFINED);
    /// Any use by any command.
    pub const EVERYTHING: Self = Self::new(
        Stage::ALL_COMMANDS,
        Flags::from_raw(Flags::MEMORY_READ.as_raw() | Flags::MEMORY_WRITE.as_raw()),
        Layout::GENERAL,
    );
    /// Drawn into.
    pub const COLOR_ATTACHMENT: Self = Self::new(
        Stage::COLOR_ATTACHMENT_OUTPUT,
        Flags::from_raw(
            Flags::COLOR_ATTACHMENT_READ.as_raw() | Flags::COLOR_ATTACHMENT_WRITE.as_raw(),
        ),
        Layout::COLOR_ATTACHMENT_OPTIMAL,
    );
    /// Tested and written as the depth buffer, before or after the fragment shader.
    pub const DEPTH_ATTACHMENT: Self = Self::new(
        Stage::from_raw(Stage::EARLY_FRAGMENT_TESTS.as_raw() | Stage::LATE_FRAGMENT_TESTS.as_raw()),
        Flags::from_raw(
            Flags::DEPTH_STENCIL_ATTACHMENT_READ.as_raw()
                | Flags::DEPTH_STENCIL_ATTACHMENT_WRITE.as_raw(),
        ),
        Layout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL,
    );
    /// Read by a fragment shader.
    pub const SAMPLED: Self =
        Self::new(Stage::FRAGMENT_SHADER, Flags::SHADER_READ, Layout::READ_ONLY_OPTIMAL);
    /// A depth buffer that is tested and sampled, and not written.
    pub const DEPTH_READ: Self = Self::new(
        Stage::from_raw(Self::DEPTH_ATTACHMENT.stage.as_raw() | Stage::FRAGMENT_SHADER.as_raw()),
        Flags::from_raw(
            Flags::DEPTH_STENCIL_ATTACHMENT_READ.as_raw() | Flags::SHADER_READ.as_raw(),
        ),
        Layout::READ_ONLY_OPTIMAL,
    );
    /// Read by any shader.
    pub const TEXTURE: Self = Self { stage: Stage::ALL_COMMANDS, ..Self::SAMPLED };
    /// Read by a copy or a blit.
    pub const COPY_SOURCE: Self =
        Self::new(Stage::ALL_TRANSFER, Flags::TRANSFER_READ, Layout::TRANSFER_SRC_OPTIMAL);
    /// Written by a copy, a blit or a clear.
    pub const COPY_DESTINATION: Self =
        Self::new(Stage::ALL_TRANSFER, Flags::TRANSFER_WRITE, Layout::TRANSFER_DST_OPTIMAL);
    /// Read by the CPU.
    pub const HOST_READ: Self = Self::new(Stage::HOST, Flags::HOST_READ, Layout::GENERAL);
    /// Fresh from the swapchain. The submission waits for the image at these same stages, which
    /// puts the barrier after the wait.
    pub const ACQUIRED: Self = Self::new(Self::ACQUIRE_STAGES, Flags::NONE, Layout::UNDEFINED);
    /// Handed to the screen, by a semaphore that is signalled after all commands.
    pub const PRESENT: Self = Self::new(Stage::ALL_COMMANDS, Flags::NONE, Layout::PRESENT_SRC_KHR);

    pub(super) const ACQUIRE_STAGES: Stage =
        Stage::from_raw(Stage::COLOR_ATTACHMENT_OUTPUT.as_raw() | Stage::ALL_TRANSFER.as_raw());

    const fn new(stage: Stage, flags: Flags, layout: Layout) -> Self {
        Self { stage, flags, layout }
    }

    /// "It was last used in one of these ways, and its contents may be thrown away."
    pub fn discard(uses: &[Self]) -> Self {
        uses.iter().fold(Self::NOTHING, |all, one| Self {
            stage: all.stage | one.stage,
            flags: all.flags | one.flags,
            layout: Layout::UNDEFINED,
        })
    }

    /// Describes moving `range` of `image` from this use to the next.
    pub fn to(
        self,
        next: Self,
        image: vk::Image,
        range: vk::ImageSubresourceRange,
    ) -> vk::ImageMemoryBarrier2<'static> {
        vk::ImageMemoryBarrier2::default()
            .src_stage_mask(self.stage)
            .src_access_mask(self.flags)
            .old_layout(self.layout)
            .dst_stage_mask(next.stage)
            .dst_access_mask(next.flags)
            .new_layout(next.layout)
            .src_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
            .dst_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
            .image(image)
            .subresource_range(range)
    }
}

/// Records image transitions. Several make one barrier, so that the GPU drains once.
///
/// # Safety
/// `cmd` is outside a pass. Each image is in its old layout when the barrier runs, and was made
/// for the use that comes next.
pub unsafe fn images(cmd: &CommandBuffer, transitions: &[vk::ImageMemoryBarrier2]) {
    let info = vk::DependencyInfo::default().image_memory_barriers(transitions);
    // SAFETY: the caller's promise.
    unsafe { cmd.device().raw.cmd_pipeline_barrier2(cmd.raw(), &info) };
}

/// Records a barrier over all memory. Buffers have no layout, so this serves for them.
pub fn memory(cmd: &CommandBuffer, from: Access, to: Access) {
    let barriers = [vk::MemoryBarrier2::default()
        .src_stage_mask(from.stage)
        .src_access_mask(from.flags)
        .dst_stage_mask(to.stage)
        .dst_access_mask(to.flags)];
    let info = vk::DependencyInfo::default().memory_barriers(&barriers);
    // SAFETY: every `Access` is valid, and safe code is never inside a pass.
    unsafe { cmd.device().raw.cmd_pipeline_barrier2(cmd.raw(), &info) };
}
