//! An explicit Vulkan renderer that shows and times per-vertex against per-pixel lighting.

pub mod scene;
