//! From GLSL to SPIR-V, with no Vulkan. `build.rs` shares these files, so a model that is loaded
//! at run time is compiled exactly as the built-in ones are.

#[cfg(feature = "lab")]
mod compiler;
#[cfg(feature = "lab")]
mod errors;
#[cfg(feature = "lab")]
mod half;
#[cfg(feature = "lab")]
pub mod live;
#[cfg(feature = "lab")]
mod names;
pub mod needs;
pub mod variant;
