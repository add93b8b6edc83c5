//! What to draw, as plain data. Nothing here knows Vulkan.

pub mod limits;
pub mod material;
pub mod mesh;
pub mod order;
pub mod texture;
