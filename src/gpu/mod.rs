//! A thin layer over Vulkan, one file a concept. It knows nothing of lighting.
//!
//! Two rules hold throughout, and the `SAFETY` comments lean on them:
//!
//! 1. Every object shares ownership of its parent and destroys itself in `Drop`, so a parent is
//!    always destroyed last and `?` cannot leak.
//! 2. A function that takes a `vk::CommandBuffer` records into it. The caller keeps whatever was
//!    recorded alive until the GPU is done: [`commands::run`] by waiting, [`Frames::keep`] by
//!    holding on to it.

pub mod adapter;
pub mod barrier;
pub mod buffer;
pub mod commands;
pub mod compute;
mod cpu_heap;
pub mod descriptor;
pub mod device;
pub mod frames;
pub mod image;
pub mod instance;
pub mod memory;
pub mod owned;
pub mod pipeline;
pub mod queries;
mod renderdoc;
pub mod rendering;
pub mod surface;
pub mod swapchain;
pub mod sync;
pub mod texture;
pub mod uniform;
pub mod validation;

pub use self::{
    barrier::Access, buffer::Buffer, device::Device, frames::Frames, image::Image,
    instance::Instance, owned::Owned,
};
