//! A thin layer over Vulkan, one file a concept. It knows nothing of lighting.
//!
//! Three rules hold throughout, and the `SAFETY` comments lean on them:
//!
//! 1. Every object shares ownership of what it depends on and destroys itself in `Drop`, so a
//!    parent is always destroyed last and `?` cannot leak.
//! 2. A [`CommandBuffer`] shares ownership of what is recorded into it, and waits for the GPU before
//!    it lets go. So nothing in use is freed, and nothing in use can be had as `&mut`.
//! 3. What we do not check, such as an image's layout, makes a function `unsafe`. Whoever records a
//!    command that way also promises what [`CommandBuffer::raw`] lists.

pub mod adapter;
pub mod barrier;
pub mod buffer;
pub mod commands;
pub mod compute;
pub mod cube_map;
pub mod descriptor;
pub mod device;
pub mod executables;
pub mod features;
pub mod float_texture;
pub mod format;
pub mod frames;
pub mod image;
pub mod instance;
pub mod memory;
pub mod owned;
pub mod pipeline;
mod promoted;
pub mod queries;
mod queue;
pub mod rendering;
mod shader_module;
pub mod surface;
pub mod swapchain;
pub mod texture;
pub mod validation;

pub use self::{
    barrier::Access, buffer::Buffer, commands::CommandBuffer, device::Device, frames::Frames,
    image::Image, instance::Instance, owned::Owned, pipeline::Pipeline,
};
