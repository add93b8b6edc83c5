//! What to draw, as plain data. Nothing here knows Vulkan.

mod file;
#[cfg(feature = "lab")]
pub mod import;
pub mod limits;
pub mod material;
pub mod mesh;
pub mod order;
pub mod texture;
